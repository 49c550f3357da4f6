"""Probability models: how a window scores, and how cases fall by chance.

A window holds c of the C cases and n of the total size N, so E = nC/N cases are
expected in it. Size is expected cases under Poisson and people under Bernoulli.
With f(o, e) = o log(o / e), the log likelihood ratios are

    Poisson    f(c, E) + f(C - c, C - E)
    Bernoulli  the same, plus f(n - c, n - E) + f(N - n - C + c, N - n - C + E).

Both are convex in (n, c), which is all that `null.py` assumes of them.

References
----------
Kulldorff (1997). A spatial scan statistic. Communications in Statistics -
Theory and Methods 26(6), 1481-1496.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from analysis.sampling import multinomial

POISSON, BERNOULLI = 0, 1
MIN_HIGH_CASES = 2  # one case is not a cluster


class Scoring(NamedTuple):
    """What the kernels know of a model."""

    kind: int
    high: bool
    low: bool
    cases: float
    size: float


@dataclass(frozen=True, eq=False)
class Model:
    """Cases and size at each location, under one probability model."""

    scoring: Scoring
    cases: np.ndarray
    size: np.ndarray

    @classmethod
    def of(cls, name: str, direction: str, cases: np.ndarray, size: np.ndarray) -> Self:
        kind = {"poisson": POISSON, "bernoulli": BERNOULLI}[name]
        high, low = direction != "low", direction != "high"
        return cls(Scoring(kind, high, low, float(cases.sum()), float(size.sum())), cases, size)

    def in_whole_numbers(self) -> Self:
        """The model that null maps follow: only whole cases and people can be drawn."""
        size = self.size
        if self.scoring.kind == BERNOULLI:
            # Rounding the running total keeps the total, which rounding each would not.
            size = np.diff(np.floor(np.cumsum(size) + 0.5), prepend=0)
        cases = float(np.floor(self.scoring.cases + 0.5))
        return replace(
            self, scoring=self.scoring._replace(cases=cases, size=float(size.sum())), size=size
        )

    def draw(self, rng: np.random.Generator, maps: int) -> np.ndarray:
        """Cases by location and null map, for a model in whole numbers."""
        cases = int(self.scoring.cases)
        if self.scoring.kind == POISSON:
            return multinomial(rng, cases, self.size, maps)
        # "count" draws person by person, "marginals" location by location.
        few = cases < 8 * len(self.size) and self.scoring.size < 1e7
        return rng.multivariate_hypergeometric(
            self.size.astype(np.int64), cases, maps, method="count" if few else "marginals"
        ).T


@njit(cache=True, inline="always")
def _term(expected: float, excess: float) -> float:
    """f(expected + excess, expected), accurate for a small excess over a large number."""
    if expected + excess <= 0 or expected <= 0:
        return 0.0
    return (expected + excess) * np.log1p(excess / expected)


@njit(cache=True, nogil=True, error_model="numpy")
def log_likelihood_ratio(scoring: Scoring, size: float, excess: float) -> float:
    """Of a window with `excess` more cases than expected, whatever the direction."""
    expected = size * (scoring.cases / scoring.size)
    outside = scoring.cases - expected
    llr = _term(expected, excess) + _term(outside, -excess)
    if scoring.kind == BERNOULLI:
        llr += _term(size - expected, -excess) + _term(scoring.size - size - outside, excess)
    return llr


@njit(cache=True, nogil=True, error_model="numpy")
def score(scoring: Scoring, size: float, cases: float) -> float:
    """The log likelihood ratio, or zero for a window of the kind not looked for."""
    excess = cases - size * (scoring.cases / scoring.size)
    wanted = (scoring.high and cases >= MIN_HIGH_CASES - 1e-9) if excess > 0 else scoring.low
    return log_likelihood_ratio(scoring, size, excess) if wanted else 0.0


@njit(cache=True, nogil=True, error_model="numpy")
def largest_departure(scoring: Scoring, size: float, sign: int) -> float:
    """How far above (sign 1) or below (sign -1) expectation a window's cases can lie."""
    fewest, most = 0.0, scoring.cases
    if scoring.kind == BERNOULLI:
        fewest, most = max(0.0, scoring.cases - (scoring.size - size)), min(size, scoring.cases)
    expected = size * (scoring.cases / scoring.size)
    return most - expected if sign > 0 else expected - fewest


def kinks(scoring: Scoring) -> list[float]:
    """The sizes between which `largest_departure` is linear."""
    return [scoring.cases, scoring.size - scoring.cases] if scoring.kind == BERNOULLI else []
