"""The runs of a search, and what a surrogate makes of them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from analysis.calibration.kriging import Kriging
from analysis.calibration.space import Space, distinct
from analysis.journal import Batch

UNIFORM, WEIGHTED, SUREST, FRESH, GIVEN, SCOUTING = range(6)
KINDS = ("Uniform", "Weighted", "Surest", "Fresh seeds", "As given", "Scouting")
"""How a wave's points were chosen. Only the first two carry weights."""

MOST_FITTED = 20_000
UNLIKELY = -2.5  # the margin where most runs fail
GAP = 4  # a score so many times as far from the best as the one before it is a code
FAR = 6  # interquartile ranges, beyond which all scores are equally bad


@dataclass(frozen=True, eq=False)
class Runs:
    """One run in each row. Waves count from 1. A failed run scores infinity."""

    points: np.ndarray
    scores: np.ndarray
    weights: np.ndarray
    seeds: np.ndarray
    wave: np.ndarray
    kind: np.ndarray

    @classmethod
    def of(cls, waves: list[tuple[int, Batch]]) -> Self:
        """The finished runs of waves, each with its kind."""
        columns = [
            (each.points, each.scores, each.weights, each.seeds)
            + tuple(np.full(len(each.scores), value) for value in (number, kind))
            for number, (kind, each) in enumerate(waves, 1)
        ]
        runs = cls(*map(np.concatenate, zip(*columns, strict=True)))
        runs.kind[(runs.kind == WEIGHTED) & np.isnan(runs.weights)] = SCOUTING
        return runs[~np.isnan(runs.scores)]

    def arrays(self) -> dict[str, np.ndarray]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def among(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(*(arrays[each.name] for each in fields(cls)))

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(each[rows] for each in self.arrays().values()))

    def __len__(self) -> int:
        return len(self.scores)

    def feasible(self, threshold: float) -> Self:
        """The first feasible run of each point."""
        found = self[self.scores <= threshold]
        return found[distinct(found.points)]

    def capped(self) -> np.ndarray:
        """The scores, with failed runs as bad as the worst of the others."""
        worked = ~failed(self.scores)
        return np.minimum(self.scores, self.scores[worked].max() if worked.any() else 0)


def failed(scores: np.ndarray) -> np.ndarray:
    """Runs without a score, or with a code such as 9999: beyond a wide gap in the scores."""
    levels = np.unique(scores[np.isfinite(scores)])
    heights, rank = levels - levels[:1], np.arange(len(levels))
    gaps = (heights[1:] > GAP * heights[:-1]) & (rank[1:] > max(10, 0.9 * len(levels)))
    return scores >= levels[1:][gaps].min(initial=np.inf)


@dataclass(frozen=True, eq=False)
class Surrogate:
    """Kriging of the root of the score, whose scatter is then about the same at all heights.

    Failed runs would bend it, so their share has a kriging of its own.
    """

    kriging: Kriging
    floor: float
    scatter: float  # of its errors, among the better runs
    failing: Kriging | None

    @classmethod
    def fit(cls, unit: np.ndarray, scores: np.ndarray, rng: np.random.Generator) -> Self:
        some = np.sort(rng.permutation(len(scores))[:MOST_FITTED])
        unit, lost = unit[some], failed(scores[some])
        if (~lost).sum() < 2:
            return cls.fit(unit, lost.astype(float), rng)
        scores = scores[some][~lost]
        lowest, low = np.quantile(scores, [0, 0.25])
        floor = lowest - 0.05 * ((low - lowest) or np.ptp(scores) or 1)
        height = np.sqrt(scores - floor)
        lower, upper = np.quantile(height, [0.25, 0.75])
        height = np.minimum(height, upper + FAR * ((upper - lower) or np.inf))
        kriging = Kriging.fit(unit[~lost], height, rng)
        better = kriging.left_out <= np.median(kriging.left_out)
        scatter = np.sqrt(np.mean((height - kriging.left_out)[better] ** 2))
        failing = Kriging.fit(unit, lost.astype(float), rng) if lost.any() else None
        return cls(kriging, floor, max(scatter, 1e-3 * height.std(), 1e-20), failing)

    @classmethod
    def of(cls, space: Space, runs: Runs, rng: np.random.Generator) -> Self:
        return cls.fit(space.to_unit(runs.points), runs.scores, rng)

    def __call__(self, unit: np.ndarray) -> np.ndarray:
        """The typical score of a run that does not fail."""
        return self.floor + np.maximum(self.kriging(unit), 0) ** 2

    def margin(self, unit: np.ndarray, goal: float) -> np.ndarray:
        """By how many standard errors a run is expected to score below `goal`."""
        margin = (np.sqrt(max(goal - self.floor, 0)) - self.kriging(unit)) / self.scatter
        if self.failing is None:
            return margin
        return np.where(self.failing(unit) > 0.5, np.minimum(margin, UNLIKELY), margin)
