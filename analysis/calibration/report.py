"""A calibration's tables: those of its search, and those of any step."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from analysis.calibration import posterior
from analysis.calibration.cascade import hull
from analysis.calibration.lab import Problem
from analysis.calibration.runs import FRESH, KINDS, SUREST, Runs
from analysis.calibration.settings import CalibrationSettings
from analysis.calibration.study import Found
from analysis.errors import counted, listed
from analysis.results import Caution, Column, Result, Tables, safe

COLUMNS = safe(
    run="Run", wave="Wave", weight="Weight", seed="Seed", score="Score", feasible="Feasible",
    predicted="Predicted", group="Group", kind="Chosen", runs="Runs", points="Points",
    feasible_share="Share feasible", found="Distinct so far", best="Best", median="Median",
    parameter="Parameter", title="Parameter", lowest="Range from", highest="Range to", step="Step",
    mean="Mean", lower="2.5%", upper="97.5%", reference="Published", maximum="Maximum",
    pair="Pair", across="Across", up="Up", correlation="Correlation", x="x", y="y",
    classifier="Classifier", training="Training set", others="Others", tp_share="True positive",
    tn_share="True negative", uniform_tn_share="True negative, uniform runs", stage="Stage",
    given="Given", objective="Trained on", refinement="Refinement", error="Standard error",
    value="Value", unit="Grid unit", islands="Islands", largest_share="In the largest",
    island="Island", inside_share="Feasible inside", gap_share="Feasible in the gap",
    alone="Alone", always="Always feasible", importance="Rise in error", rmse="Error",
    parameters="Parameters", dropped="Last dropped", planned="Planned", threshold="Threshold",
    limit="Limit", waves="Waves", effective="Effective size", uniform_share="Feasible if uniform",
    surest="Surest points", surest_feasible="Of them feasible", fresh="Rerun",
    fresh_feasible="Still feasible", can_run="Can be run", lowest_score="Lowest score",
)  # fmt: skip
EDGE_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Report:
    """`planned` is the number of runs that the search will have when it is finished."""

    problem: Problem
    runs: Runs
    planned: int
    found: Found
    notices: list[str]
    columns: dict[str, Column]

    def __call__(self, settings: CalibrationSettings) -> Result[Any]:
        limit = min(self.problem.threshold, np.inf if settings.cutoff is None else settings.cutoff)
        runs = self.runs[self.runs.wave <= (settings.through or np.inf)] or self.runs
        view = _View(self, runs, limit, settings)
        names = ("feasible", "runs", "waves", "parameters", "pairs", "outlines", "summary")
        makers = {name: getattr(view, f"_{name}") for name in names}
        makers |= {name: table.copy for name, table in self.found.items()}
        titles = {name: self.problem.titles.get(name, name) for name in self.problem.space.names}
        schema = dict.fromkeys(makers, COLUMNS | self.columns | safe(**titles))
        return Result(Tables(makers), schema, [*self.notices, *self._cautions], settings)

    @cached_property
    def _cautions(self) -> list[str]:
        runs, space, threshold = self.runs, self.problem.space, self.problem.threshold
        said = []
        if failed := int(np.isinf(runs.scores).sum()):
            said.append(f"{counted(failed, 'run')} failed, and count as infeasible.")
        if len(runs) < self.planned:
            return list(map(Caution, said))
        if not (feasible := runs.feasible(threshold)):
            said.append(
                f"No run scored {threshold:g} or less; the best scored {runs.scores.min():.4g}. "
                "The runs are kept. Continue the search, or check the ranges and the targets: "
                "the model may be unable to fit them."
            )
        elif len(feasible) >= posterior.FEWEST_EFFECTIVE:
            unit, reach = space.to_unit(feasible.points), np.maximum(space.unit_steps, 0.05)
            crowded = np.maximum((unit < reach).mean(axis=0), (unit > 1 - reach).mean(axis=0))
            pressed = np.flatnonzero((crowded > EDGE_SHARE + reach) & (reach < 0.5))
            if len(pressed):
                names = [space.free_names[at] for at in pressed]
                titles = listed(self.problem.titles.get(name, name) for name in names)
                said.append(f"The fits crowd against an end of the range of: {titles}.")
        return list(map(Caution, said))

    @cached_property
    def links(self) -> list[tuple[int, int]]:
        """Pairs of free parameters, the most correlated among the good runs first."""
        feasible = self.runs.feasible(self.problem.threshold)
        good = feasible if len(feasible) > 9 else self.runs[np.argsort(self.runs.scores)[:30]]
        strength = np.abs(_correlations(self.problem.space.to_unit(good.points), None))
        pairs = list(combinations(range(len(strength)), 2)) or [(0, 0)]
        return sorted(pairs, key=lambda pair: -strength[pair])


def _correlations(unit: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Zero for a parameter that does not vary."""
    spread = np.atleast_2d(np.cov(unit.T, aweights=weights, ddof=0))
    sizes = np.sqrt(np.diag(spread)).clip(1e-9)
    return np.asarray(spread / sizes / sizes[:, None])


@dataclass(frozen=True, eq=False)
class _View:
    """The search as far as the settings show it."""

    report: Report
    runs: Runs
    limit: float
    settings: CalibrationSettings

    @cached_property
    def weights(self) -> np.ndarray:
        return posterior.posterior_weights(self.runs, self.limit)

    @cached_property
    def fits(self) -> tuple[Runs, np.ndarray]:
        """Each feasible point's first feasible run, and the point's share of the posterior."""
        good = self.runs.scores <= self.limit
        point = pd.MultiIndex.from_arrays(self.runs.points[good].T).factorize()[0]
        return self.runs.feasible(self.limit), np.bincount(point, self.weights[good])

    @cached_property
    def is_posterior(self) -> bool:
        return posterior.effective(self.weights) >= posterior.FEWEST_EFFECTIVE

    def _table(self, runs: Runs, weights: np.ndarray) -> pd.DataFrame:
        columns = dict(zip(self.report.problem.space.names, runs.points.T, strict=True))
        more = {"score": runs.scores, "wave": runs.wave, "weight": weights, "seed": runs.seeds}
        return pd.DataFrame(columns | more)

    def _feasible(self) -> pd.DataFrame:
        return self._table(*self.fits).sort_values("score", kind="stable", ignore_index=True)

    def _runs(self) -> pd.DataFrame:
        return self._table(self.runs, self.runs.weights)

    def _waves(self) -> pd.DataFrame:
        runs = self.runs
        numbers, starts, sizes = np.unique(runs.wave, return_index=True, return_counts=True)
        parts = np.split(runs.capped(), starts[1:])
        feasible = np.add.reduceat((runs.scores <= self.limit).astype(int), starts)
        lower, median, upper = np.array(
            [np.quantile(each, [0.025, 0.5, 0.975]) for each in parts]
        ).T
        return pd.DataFrame(
            {
                "wave": numbers,
                "kind": np.array(KINDS)[runs.kind[starts]],
                "runs": sizes,
                "feasible": feasible,
                "feasible_share": feasible / sizes,
                "found": np.searchsorted(self.fits[0].wave, numbers, "right"),
                "lower": lower,
                "median": median,
                "upper": upper,
            }
        )

    def _parameters(self) -> pd.DataFrame:
        problem = self.report.problem
        space, free = problem.space, problem.space.free
        summaries = np.full((3, len(free)), np.nan)
        if self.is_posterior:
            values, weights = self.fits[0].points[:, free], self.fits[1]
            summaries[0], summaries[1:] = (
                weights @ values,
                posterior.quantiles(values, weights, [0.025, 0.975]),
            )
        table = {
            "parameter": space.free_names,
            "title": [problem.titles.get(name, name) for name in space.free_names],
            "lowest": space.lower[free],
            "highest": space.upper[free],
            "step": space.step[free],
            **dict(zip(("mean", "lower", "upper"), summaries, strict=True)),
        }
        given = {} if problem.reference is None else {"reference": problem.reference[free]}
        return pd.DataFrame(table | given)

    @cached_property
    def shown_pairs(self) -> list[tuple[int, int]]:
        """The pair that the settings choose, and the most closely linked of the others."""
        names, links = self.report.problem.space.free_names, self.report.links
        wanted = [
            names.index(each) if each in names else None
            for each in (self.settings.across, self.settings.up)
        ]
        both = [*links, *(pair[::-1] for pair in links)]
        fitting = [
            pair
            for pair in both
            if all(want in (None, at) for want, at in zip(wanted, pair, strict=True))
        ]
        first = min(fitting, key=lambda pair: both.index(pair) % len(links), default=links[0])
        return [first, *[pair for pair in links if not {*pair} & {*first}][:1]]

    def _pairs(self) -> pd.DataFrame:
        """Every pair of parameters. Those that are shown are numbered."""
        space = self.report.problem.space
        names, matrix = np.array(space.free_names), np.full((len(space.free),) * 2, np.nan)
        if self.is_posterior:
            matrix = _correlations(space.to_unit(self.fits[0].points), self.fits[1])
        shown = np.zeros(matrix.shape, int)
        shown[tuple(np.transpose(self.shown_pairs))] = range(1, len(self.shown_pairs) + 1)
        across, up = np.indices(matrix.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "across": names[across],
                "up": names[up],
                "correlation": matrix.ravel(),
                "pair": shown.ravel(),
            }
        )

    def _outlines(self) -> pd.DataFrame:
        """The cutting planes around the feasible points, for the shown pairs."""
        space, points, rows = self.report.problem.space, self.fits[0].points, []
        sides = (space.upper - space.lower + space.step)[space.free]
        for number, pair in enumerate(map(list, self.shown_pairs if len(points) else []), 1):
            around = hull(points[:, space.free[pair]] / sides[pair], space.unit_steps[pair])
            rows += [(number, *each) for each in around.points[around.vertices] * sides[pair]]
        return pd.DataFrame(rows, columns=["pair", "x", "y"])

    def _summary(self) -> pd.DataFrame:
        runs, report = self.runs, self.report
        figures = {
            "runs": len(runs),
            "planned": report.planned,
            "waves": int(report.runs.wave.max()),
            "threshold": report.problem.threshold,
            "limit": self.limit,
            "lowest_score": runs.scores.min(),
            "feasible": len(self.fits[0]),
            "effective": posterior.effective(self.weights),
            "uniform_share": posterior.feasible_share(runs, self.limit),
            "can_run": report.problem.score is not None,
        }
        for name, kind in (("surest", SUREST), ("fresh", FRESH)):
            last = runs.scores[runs.wave == runs.wave[runs.kind == kind].max(initial=0)]
            figures |= {name: len(last), f"{name}_feasible": int((last <= self.limit).sum())}
        return pd.DataFrame([figures])
