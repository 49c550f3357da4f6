"""What is calibrated, and the one place where it is simulated."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from analysis.calibration.space import Ranges, Space
from analysis.chunks import Runner, stream
from analysis.journal import Batch, Journal

Score = Callable[[Mapping[str, float], int], float]
"""From the parameters and a seed to a score, lower being better. NaN marks a failed run."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A run is feasible if it scores at most `threshold`. Without `score`, nothing can be run.

    `identity` tells this simulator's runs from another's. The rest is optional: `titles` for the
    parameters, other `regions` to sample for comparison, ranges for parameters that are `held`
    during the search, and a `reference` point.
    """

    space: Space
    score: Score | None
    threshold: float
    identity: str = ""
    titles: Mapping[str, str] = field(default_factory=dict)
    regions: Mapping[str, Ranges] = field(default_factory=dict)
    held: Ranges = field(default_factory=dict)
    reference: np.ndarray | None = None

    def stamp(self, seed: int) -> str:
        text = json.dumps([self.identity, self.space.ranges, float(self.threshold), seed])
        return hashlib.sha256(text.encode()).hexdigest()[:16]


class Plan(NamedTuple):
    """Points to run; see `Batch`."""

    points: np.ndarray
    weights: np.ndarray | float = math.nan
    predicted: np.ndarray | float = math.nan


@dataclass(frozen=True, eq=False)
class Lab:
    """Runs batches and keeps them by name, which must say all that their plan depends on.

    `known` are finished batches from elsewhere.
    """

    problem: Problem
    seed: int
    runner: Runner
    journal: Journal
    known: Mapping[str, Batch]

    def part(self, number: float, of: float) -> Self:
        return replace(self, runner=self.runner.part(number, of))

    def rng(self, name: str) -> np.random.Generator:
        return stream(self.seed, name, 0)

    def kept(self, name: str) -> Batch | None:
        return self.known.get(name) or self.journal.read(name)

    def run(self, name: str, plan: Callable[[np.random.Generator], Plan], doing: str) -> Batch:
        """The finished batch. Only runs that have not been kept are simulated."""
        self.runner.progress(0, doing)
        if (batch := self.kept(name)) is None:
            points, weights, predicted = plan(self.rng(name))
            count = len(points)
            seeds = stream(self.seed, name, 1).integers(2**32, size=count)
            notes = (np.zeros(count) + weights, np.zeros(count) + predicted)
            batch = Batch(points, *notes, seeds, np.full(count, np.nan))
            if count:
                self.journal.begin(name, batch)
        if (score := self.problem.score) is None:
            return batch
        space, waiting = self.problem.space, np.flatnonzero(np.isnan(batch.scores)).tolist()
        runs = ((space.named(batch.points[at]), int(batch.seeds[at])) for at in waiting)
        for at, found in zip(waiting, self.runner.map(score, runs), strict=True):
            batch.scores[at] = found if math.isfinite(found) else math.inf
            self.journal.record(name, at, batch.scores[at])
            self.runner.progress((at + 1) / len(batch.scores), doing)
        return batch

    def scores(self, name: str, points: np.ndarray, doing: str, times: int = 1) -> np.ndarray:
        """A row of `times` scores for each point."""
        repeated = np.repeat(points, times, axis=0)
        name += f" {times} " + hashlib.sha256(points.tobytes()).hexdigest()[:12]
        return self.run(name, lambda _: Plan(repeated), doing).scores.reshape(-1, times)
