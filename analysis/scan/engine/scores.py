"""How a window scores under each probability model, and cheap ceilings on that score.

A window holds n of the total size N: expected cases under Poisson, else people. With c of the
C cases, where E = nC/N are expected, and f(o, e) = o log(o / e), the log likelihood ratios are

    Poisson      P = f(c, E) + f(C - c, C - E)
    Bernoulli    P for the cases, plus P for the controls
    multinomial  the sum of P over the categories
    ordinal      the same, once adjacent categories are pooled until their c / C rise (or fall)
    exponential  P for the deaths, with E in proportion to the time followed
    normal       -(N / 2) log(1 - B), where B is the share of the weighted sum of squares that
                 lies between the inside and the outside.

The count models score a window from its cases. The others score it from sums over its people:

    categories   each category's c - E; `totals` are the categories' C
    exponential  c - E, then E
    normal       weight times (value - mean), then any weights; `totals` are the sum of squares
                 and of the weights.

References
----------
Kulldorff (1997). A spatial scan statistic. Communications in Statistics -
Theory and Methods 26(6), 1481-1496.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

POISSON, BERNOULLI, MULTINOMIAL, ORDINAL, EXPONENTIAL, NORMAL, WEIGHTED = range(7)
PAIR = 2 - 1e-9  # one case is not a cluster
SLACK = 1 + 1e-9  # of a ceiling, for rounding
TINY = 1e-300
ALL_EXPLAINED = 1 - 1e-12  # B for two groups that are each constant, which keeps the score finite

kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
"""For inner loops that allocate nothing. Without the runtime, no references are counted."""


class Scoring(NamedTuple):
    """What the kernels know of a model."""

    kind: int
    high: bool
    low: bool
    cases: float
    size: float


@njit(cache=True, inline="always")
def _term(expected: float, excess: float) -> float:
    """f(expected + excess, expected), accurate for a small excess over a large number."""
    if expected + excess <= 0 or expected <= 0:
        return 0.0
    return (expected + excess) * np.log1p(excess / expected)


@kernel
def poisson(excess: float, inside: float, outside: float) -> float:
    """P, where `inside` and `outside` cases are expected."""
    return _term(inside, excess) + _term(outside, -excess)


@njit(cache=True, inline="always")
def poisson_ceiling(excess: float, inside: float, outside: float) -> float:
    """At least P, for any smaller excess of the same sign and any larger expectations.

    f(E + e, E) - e is at most e² / 2E for a gain, and e² / (2E - |e|) for a loss, as
    log(1 + x) <= 2x / (2 + x) for x <= 0. No loss exceeds its E.
    """
    gaining, losing = (inside, outside) if excess > 0 else (outside, inside)
    first, second = 2 * gaining, max(2 * losing - abs(excess), abs(excess))
    return SLACK * excess * excess * (first + second) / max(first * second, TINY)


@kernel
def log_likelihood_ratio(scoring: Scoring, size: float, excess: float) -> float:
    """Of a count model's window with `excess` more cases than expected, whatever the direction."""
    expected = size * (scoring.cases / scoring.size)
    outside = scoring.cases - expected
    llr = poisson(excess, expected, outside)
    if scoring.kind == BERNOULLI:
        llr += poisson(-excess, size - expected, scoring.size - size - outside)
    return llr


@njit(cache=True, inline="always")
def count_ceiling(scoring: Scoring, size: float, excess: float) -> float:
    expected = size * (scoring.cases / scoring.size)
    outside = scoring.cases - expected
    ceiling = poisson_ceiling(excess, expected, outside)
    if scoring.kind == BERNOULLI:
        ceiling += poisson_ceiling(-excess, size - expected, scoring.size - size - outside)
    return ceiling


@njit(cache=True, inline="always")
def _wanted(scoring: Scoring, excess: float, cases: float) -> bool:
    return (scoring.high and cases >= PAIR) if excess > 0 else scoring.low


@njit(cache=True, inline="always")
def score(scoring: Scoring, size: float, cases: float, floor: float) -> float:
    """A count model's score: zero if not of the kind looked for, or clearly not above `floor`."""
    excess = cases - size * (scoring.cases / scoring.size)
    if not _wanted(scoring, excess, cases) or count_ceiling(scoring, size, excess) <= floor:
        return 0.0
    return log_likelihood_ratio(scoring, size, excess)


@njit(cache=True, inline="always")
def leverage(squares: float, weights: float, least: float, most: float) -> float:
    """At least B over the squared sum, for a window of a weight between `least` and `most`."""
    inside, outside = max(least, 1e-100), max(weights - most, 1e-100)
    return (inside + outside) / (inside * outside * squares)


@kernel
def pool(totals: np.ndarray, excess: np.ndarray, sign: int, pools: np.ndarray) -> int:
    """Pool adjacent categories until c / C rises (sign 1) or falls (sign -1); count the pools.

    Fills the rows of `pools` with each pool's c - E, its C and its last category.
    """
    count = 0
    for category in range(len(totals)):
        gain, total = excess[category], totals[category]
        while count and sign * (gain * pools[1, count - 1] - pools[0, count - 1] * total) <= 0:
            count -= 1
            gain, total = gain + pools[0, count], total + pools[1, count]
        pools[0, count], pools[1, count], pools[2, count] = gain, total, category
        count += 1
    return count


@kernel
def _over_categories(pools: np.ndarray, count: int, share: float, floor: float) -> float:
    ceiling = llr = 0.0
    for k in range(count):
        ceiling += poisson_ceiling(pools[0, k], share * pools[1, k], (1 - share) * pools[1, k])
    if ceiling > floor and count > 1:
        for k in range(count):
            llr += poisson(pools[0, k], share * pools[1, k], (1 - share) * pools[1, k])
    return llr


@kernel
def score_sums(
    scoring: Scoring,
    totals: np.ndarray,
    size: float,
    sums: np.ndarray,
    floor: float,
    pools: np.ndarray,
) -> float:
    """`score` for the other models. `pools` is room for `pool`."""
    share, llr = size / scoring.size, 0.0
    if not 0 < share < 1 - 1e-12:
        return 0.0
    if scoring.kind == MULTINOMIAL:
        for k in range(len(totals)):
            pools[0, k], pools[1, k] = sums[k], totals[k]
        llr = _over_categories(pools, len(totals), share, floor)
    elif scoring.kind == ORDINAL:
        for sign in (1, -1):
            if scoring.high if sign > 0 else scoring.low:
                count = pool(totals, sums, sign, pools)
                llr = max(llr, _over_categories(pools, count, share, floor))
    elif scoring.kind == EXPONENTIAL:
        excess, inside, outside = sums[0], sums[1], scoring.cases - sums[1]
        wanted = _wanted(scoring, excess, inside + excess)
        if wanted and poisson_ceiling(excess, inside, outside) > floor:
            llr = poisson(excess, inside, outside)
    else:
        # As in SaTScan, one person is a cluster only in an unweighted search for high values.
        weighted = scoring.kind == WEIGHTED
        enough = size >= PAIR or not (weighted or scoring.low)
        if (scoring.high if sums[0] > 0 else scoring.low) and enough:
            weight = sums[1] if weighted else size
            between = min(
                sums[0] ** 2 * leverage(totals[0], totals[1], weight, weight), ALL_EXPLAINED
            )
            if SLACK * scoring.size / 2 * between > floor * (1 - between):
                llr = -scoring.size / 2 * np.log1p(-between)
    return llr
