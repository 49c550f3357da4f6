"""Minimising a kriging surrogate by Nelder-Mead, with every proposal confirmed by simulation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from analysis.calibration.kriging import Kriging, tuned
from analysis.calibration.lab import Lab
from analysis.calibration.sampling import rerun
from analysis.calibration.space import Space, distinct
from analysis.calibration.study import Found, Study, outcome

Objective = Callable[[np.ndarray], np.ndarray]
"""From a row of replicated scores for each point, to what the surrogate is trained on."""


def _worst(scores: np.ndarray) -> np.ndarray:
    return np.asarray(scores.max(axis=1))


def _mean(scores: np.ndarray) -> np.ndarray:
    return np.asarray(scores.mean(axis=1))


OBJECTIVES: dict[str, tuple[Objective, ...]] = {
    "Maximum": (_worst,),
    "Mean": (_mean,),
    "Maximum + 0.1 mean": (lambda scores: _worst(scores) + 0.1 * _mean(scores),),
    "Maximum, then mean": (_worst, _mean),
}
FEWER = (2, 4, 8)  # the trade-off starts from these fractions of the points as well
DESCENTS, SLICE = 3, 25


@dataclass(frozen=True, eq=False)
class Path:
    """The proposed points, the surrogate's value for each, their scores, and the last surrogate."""

    points: np.ndarray
    predicted: list[float]
    scores: np.ndarray
    surrogate: Kriging


def descend(
    surface: Callable[[np.ndarray], np.ndarray], start: np.ndarray, reach: float
) -> np.ndarray:
    """A minimum within the unit cube, from a simplex whose edges point inwards."""
    simplex = np.vstack([start, start + np.diag(np.where(start < 0.5, reach, -reach))])
    options = {
        "initial_simplex": simplex,
        "xatol": 0.01,
        "fatol": np.inf,
        "maxfev": 40 * len(start),
    }
    found = minimize(
        lambda x: surface(x[None])[0],
        start,
        method="Nelder-Mead",
        bounds=[(0, 1)] * len(start),
        options=options,
    )
    return np.asarray(found.x)


def _proposal(
    space: Space, surrogates: list[Kriging], known: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The best new point of the grid at or beside the minima. A later surrogate refines locally."""
    unit = space.to_unit(known)
    ends = unit[np.argsort(surrogates[0](unit))[:DESCENTS]].clip(0, 1)
    for number, each in enumerate(surrogates):
        ends = np.array([descend(each, start, 0.05 if number else 0.2) for start in ends])
    beside = np.repeat(ends, 20, axis=0)
    beside += rng.normal(0, 0.4 * space.unit_steps, beside.shape)
    options = space.from_unit(np.vstack([ends, beside]))
    options = options[np.argsort(surrogates[-1](space.to_unit(options)), kind="stable")]
    new = distinct(np.vstack([known, options])) - len(known)
    return np.asarray(options[new[new >= 0][0] if (new >= 0).any() else 0])


def _refine(
    study: Study,
    lab: Lab,
    points: np.ndarray,
    scores: np.ndarray,
    objectives: tuple[Objective, ...],
) -> Path:
    space, settings, rng = study.space, study.settings, lab.rng("surrogate")
    worst = study.runs.capped().max()
    scores, first = np.minimum(scores, worst), len(points)
    logs = [tuned(space.to_unit(points), each(scores), rng) for each in objectives]
    predicted, confirmed = [], []
    for number in range(settings.refinements):
        surrogates = [
            Kriging.fit(space.to_unit(points), each(scores), rng, own)
            for each, own in zip(objectives, logs, strict=True)
        ]
        point = _proposal(space, surrogates, points, rng)[None]
        predicted.append(surrogates[-1](space.to_unit(point))[0])
        part = lab.part(number, settings.refinements)
        confirmed.append(part.scores("confirm", point, "Confirming", settings.confirmations)[0])
        # A maximum grows with the number of runs, so every point is trained on as many.
        own = np.minimum(np.resize(confirmed[-1], scores.shape[1]), worst)
        points, scores = np.vstack([points, point]), np.vstack([scores, own])
    return Path(points[first:], predicted, np.array(confirmed), surrogates[-1])


def optimise(study: Study) -> Found:
    study.need_simulator()
    lab, settings = study.lab, study.settings
    chosen, scores = rerun(study, lab.part(0, 2))
    tried = [(name, len(chosen)) for name in OBJECTIVES]
    tried += [("Mean", size) for part in FEWER if (size := len(chosen) // part) >= 5]
    paths = {
        (name, size): _refine(
            study,
            lab.part(len(tried) + number, 2 * len(tried)),
            chosen.points[:size],
            scores[:size],
            OBJECTIVES[name],
        )
        for number, (name, size) in enumerate(tried)
    }
    proposals = pd.concat(
        [
            pd.DataFrame(
                {
                    "objective": name,
                    "points": size,
                    "refinement": (number := np.arange(1, settings.refinements + 1)),
                    "runs": size * settings.reruns + number * settings.confirmations,
                    "predicted": path.predicted,
                    "mean": _mean(path.scores),
                    "maximum": _worst(path.scores),
                }
            )
            for (name, size), path in paths.items()
        ],
        ignore_index=True,
    )
    whole = proposals[proposals["points"] == len(chosen)].groupby("objective", sort=False)
    winner = np.vstack([path.points for path in paths.values()])[proposals["mean"].argmin()]
    rivals = {"Best proposal": winner, "Best starting point": chosen.points[_mean(scores).argmin()]}
    if lab.problem.reference is not None:
        rivals["Published"] = lab.problem.reference
    # Each was picked for its low scores, so they are compared on new ones.
    points = np.array(list(rivals.values()))
    again = lab.part(99, 100).scores("final", points, "Comparing", 3 * settings.confirmations)
    final = study.rates(dict(zip(rivals, again, strict=True)))
    with np.errstate(invalid="ignore"):
        final["mean"], final["error"] = (
            _mean(again),
            again.std(axis=1, ddof=1) / again.shape[1] ** 0.5,
        )
    return {
        "proposals": proposals,
        "objectives": whole[["maximum", "mean"]].mean().reset_index(),
        "groups": final,
        "optima": study.space.table(points, group=list(rivals)),
        "slices": _slices(study.space, paths["Mean", len(chosen)].surrogate, winner),
    } | outcome(points=len(chosen))


def _slices(space: Space, surrogate: Kriging, point: np.ndarray) -> pd.DataFrame:
    """The surrogate along each axis through `point`."""
    parts = []
    for side, name in enumerate(space.free_names):
        unit = np.repeat(space.to_unit(point[None]), SLICE, axis=0)
        unit[:, side] = np.linspace(0, 1, SLICE)
        points = space.from_unit(unit)
        points = points[distinct(points)]
        along = {
            "value": points[:, space.free[side]],
            "predicted": surrogate(space.to_unit(points)),
        }
        parts.append(pd.DataFrame({"parameter": name} | along))
    return pd.concat(parts, ignore_index=True)
