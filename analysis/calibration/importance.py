"""Which parameters matter: permutation importance and backward elimination, on held-out runs."""

import numpy as np
import pandas as pd

from analysis.calibration import training
from analysis.calibration.runs import Surrogate
from analysis.calibration.study import Found, Study
from analysis.errors import InputError

SHUFFLES, FEWEST_POINTS, MOST_STAGES = 5, 20, 12


def _error(surrogate: Surrogate, x: np.ndarray, scores: np.ndarray) -> float:
    return float(np.sqrt(np.mean((surrogate(x) - scores) ** 2)))


def _shuffled(
    surrogate: Surrogate, x: np.ndarray, scores: np.ndarray, side: int, rng: np.random.Generator
) -> float:
    mixed = np.tile(x, (SHUFFLES, 1))
    mixed[:, side] = rng.permutation(mixed[:, side])
    return _error(surrogate, mixed, np.tile(scores, SHUFFLES))


def importance(study: Study) -> Found:
    runs, space, rng = study.firsts, study.space, study.lab.rng("importance")
    if len(runs) < FEWEST_POINTS:
        raise InputError(f"Judging the parameters needs runs at {FEWEST_POINTS} different points.")
    train, test = training.split(runs.scores <= study.threshold, rng)
    x, scores = space.to_unit(runs.points), runs.capped()
    titles = [study.lab.problem.titles.get(name, name) for name in space.free_names]
    sides, stages, dropped = list(range(len(titles))), list[tuple[int, str, float]](), "None"
    while sides:
        study.lab.runner.progress(1 - len(sides) / len(titles), "Dropping parameters")
        surrogate, held = Surrogate.fit(x[train][:, sides], scores[train], rng), x[test][:, sides]
        error = _error(surrogate, held, scores[test])
        rises = [
            _shuffled(surrogate, held, scores[test], at, rng) - error for at in range(len(sides))
        ]
        if not stages:
            ranking = pd.DataFrame({"parameter": titles, "importance": rises})
        stages.append((len(sides), dropped, error))
        weakest = [sides[at] for at in np.argsort(rises)[: 1 + len(sides) // MOST_STAGES]]
        dropped = ", ".join(titles[at] for at in weakest)
        sides = [at for at in sides if at not in weakest]
    stages.append((0, dropped, float(np.sqrt(np.mean((scores[test] - scores[train].mean()) ** 2)))))
    return {
        "importance": ranking.sort_values("importance", ascending=False, ignore_index=True),
        "elimination": pd.DataFrame(stages, columns=["parameters", "dropped", "rmse"]),
    }
