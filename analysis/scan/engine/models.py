"""Data under a probability model, and how they fall by chance.

A cell is one location in one slab of time; cells run through the locations slab by slab.
`scores.py` says what each model sums.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from analysis.sampling import contingency, multinomial, shuffled_sums
from analysis.scan.engine.scores import BERNOULLI, POISSON, Scoring


def rounded(amounts: np.ndarray) -> np.ndarray:
    """Whole numbers. Rounding the running total keeps the total, which rounding each would not."""
    return np.diff(np.floor(np.cumsum(amounts) + 0.5), prepend=0)


def scoring_of(kind: int, direction: str, cases: float, size: float) -> Scoring:
    return Scoring(kind, direction != "low", direction != "high", float(cases), float(size))


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """Counts under the Poisson or the Bernoulli model; subclasses draw their null maps otherwise.

    `periods` are the windows in time, as rows of first slab and of last slab plus one.
    """

    scoring: Scoring
    sums: np.ndarray  # by sum and cell
    size: np.ndarray  # by cell
    periods: np.ndarray = field(default_factory=lambda: np.array([[0, 1]]))
    totals: np.ndarray = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def of(cls, name: str, direction: str, cases: np.ndarray, size: np.ndarray) -> Self:
        kind = BERNOULLI if name == "bernoulli" else POISSON
        scoring = scoring_of(kind, direction, cases.sum(), size.sum())
        return cls(scoring=scoring, sums=cases[None], size=size)

    @property
    def is_count(self) -> bool:
        return self.scoring.kind in (POISSON, BERNOULLI)

    @cached_property
    def slabs(self) -> int:
        return int(self.periods[:, 1].max())

    @cached_property
    def running_size(self) -> np.ndarray:
        """The size of each location before each slab, and in all."""
        return running(self.size.reshape(self.slabs, -1))

    @cached_property
    def running_sums(self) -> np.ndarray:
        """The same, by slab, location and sum."""
        return running(self.sums.T.reshape(self.slabs, -1, len(self.sums)))

    def in_whole_numbers(self) -> Self:
        """The model that null maps follow: only whole cases and people can be drawn."""
        size = rounded(self.size) if self.scoring.kind == BERNOULLI else self.size
        cases = float(np.floor(self.scoring.cases + 0.5))
        return replace(
            self, scoring=self.scoring._replace(cases=cases, size=float(size.sum())), size=size
        )

    def draw(self, rng: np.random.Generator, maps: int) -> np.ndarray:
        """For a model in whole numbers: cases by cell and map, or sums by sum, cell and map."""
        cases = int(self.scoring.cases)
        if self.scoring.kind == POISSON:
            return multinomial(rng, cases, self.size, maps)
        # "count" draws person by person, "marginals" location by location.
        few = cases < 8 * len(self.size) and self.scoring.size < 1e7
        return rng.multivariate_hypergeometric(
            self.size.astype(np.int64), cases, maps, method="count" if few else "marginals"
        ).T


def running(amounts: np.ndarray) -> np.ndarray:
    totals = np.zeros((len(amounts) + 1, *amounts.shape[1:]))
    np.cumsum(amounts, axis=0, out=totals[1:])
    return totals


@dataclass(frozen=True, eq=False, kw_only=True)
class WithinPeriods(Model):
    """Poisson, with each slab keeping its number of cases."""

    def draw(self, rng: np.random.Generator, maps: int) -> np.ndarray:
        totals = rounded(self.sums.reshape(self.slabs, -1).sum(axis=1))
        return np.concatenate(
            [
                multinomial(rng, int(total), size, maps)
                if total
                else np.zeros((len(size), maps), np.int32)
                for total, size in zip(totals, self.size.reshape(self.slabs, -1), strict=True)
            ]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ShuffledDates(Model):
    """Space-time permutation: within each stratum, the cases exchange their dates."""

    by_place: np.ndarray  # cases by stratum and location
    by_slab: np.ndarray

    def draw(self, rng: np.random.Generator, maps: int) -> np.ndarray:
        counts = np.zeros((self.slabs, self.by_place.shape[1], maps), np.int32)
        for places, slabs in zip(self.by_place, self.by_slab, strict=True):
            contingency(rng, slabs.astype(np.int64), places.astype(np.int64), counts)
        return counts.reshape(-1, maps)


@dataclass(frozen=True, eq=False, kw_only=True)
class ShuffledCategories(Model):
    """People exchange their categories."""

    def draw(self, rng: np.random.Generator, maps: int) -> np.ndarray:
        counts = np.zeros((len(self.totals), len(self.size), maps), np.int32)
        contingency(rng, self.totals.astype(np.int64), self.size.astype(np.int64), counts)
        return counts - np.outer(self.totals, self.size / self.scoring.size)[:, :, None]


@dataclass(frozen=True, eq=False, kw_only=True)
class ShuffledValues(Model):
    """People exchange their values, each with its weight or its censoring."""

    people: np.ndarray  # by person and sum

    def draw(self, rng: np.random.Generator, maps: int) -> np.ndarray:
        return shuffled_sums(rng, self.people.copy(), self.size.astype(np.int64), maps)
