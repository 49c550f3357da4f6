"""The best connected set of a few locations, by branch and bound.

The score is convex in (size, cases). So of all ways to add to a set, connected or not, the
best takes the locations in order of their rate, up to some point. That bounds every branch.
Sets are bit masks over a centre's nearest locations, of which the centre is the first.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from analysis.inference import TIE
from analysis.scan.engine.lanes import LANES
from analysis.scan.engine.scores import (
    SLACK,
    Scoring,
    count_ceiling,
    kernel,
    log_likelihood_ratio,
    score,
)

MOST_NEAREST = 30
CASES, SIZE, RATE = range(3)
ORDER, RANK, LINKS, SET, FRINGE, OPEN = range(6)


@njit(cache=True, nogil=True)
def room() -> tuple[np.ndarray, np.ndarray]:
    """The working memory of `best_set`."""
    return np.empty((5, MOST_NEAREST + 2)), np.empty((6, MOST_NEAREST + 2), np.int64)


@kernel
def _may_beat(
    scoring: Scoring,
    sign: int,
    cases: float,
    size: float,
    rest: int,
    reals: np.ndarray,
    floor: float,
) -> bool:
    """Whether a set could pass `floor`, as it is or with any of `rest`."""
    while True:
        excess = cases - size * (scoring.cases / scoring.size)
        hopeful = sign * excess > 0 and count_ceiling(scoring, size, excess) > floor
        if hopeful and SLACK * log_likelihood_ratio(scoring, size, excess) > floor:
            return True
        if not rest:
            return False
        joining = trailing_zeros(rest)
        cases, size, rest = (
            cases + reals[CASES, joining],
            size + reals[SIZE, joining],
            rest & rest - 1,
        )


@kernel
def best_set(
    scoring: Scoring,
    cases: np.ndarray,
    size: np.ndarray,
    bounds: np.ndarray,
    near: np.ndarray,
    links: np.ndarray,
    allowed: int,
    max_size: float,
    floor: float,
    reals: np.ndarray,
    masks: np.ndarray,
) -> tuple[float, int]:
    """The best score above `floor` and its set, or else `floor` and 0.

    A location takes part in high sets from `bounds[0]` cases, and in low sets below `bounds[1]`.
    """
    best, best_members = floor, 0
    for sign in (1, -1):
        if not (scoring.high if sign > 0 else scoring.low):
            continue
        # Number the usable locations: the centre, then the others by rate.
        count = 0
        for j, location in enumerate(near):
            own = cases[location]
            usable = own >= bounds[0, location] if sign > 0 else own < bounds[1, location]
            if not (usable and allowed >> j & 1):
                if not j:
                    break
                continue
            rate, at = sign * own / size[location], count
            while at > 1 and reals[RATE, at - 1] < rate:
                reals[RATE, at], masks[ORDER, at] = reals[RATE, at - 1], masks[ORDER, at - 1]
                at -= 1
            reals[RATE, at], masks[ORDER, at] = rate, j
            count += 1
        for at in range(count):
            location = near[masks[ORDER, at]]
            reals[CASES, at], reals[SIZE, at] = cases[location], size[location]
        if not count or reals[SIZE, 0] > max_size:
            continue
        others = (1 << count) - 2
        if _may_beat(scoring, sign, reals[CASES, 0], reals[SIZE, 0], others, reals, best):
            _relink(links, count, masks)
            best, members = _branch(scoring, sign, others, max_size, best, reals, masks)
            best_members = 0 if members else best_members
            for at in range(count):
                best_members |= (members >> at & 1) << masks[ORDER, at]
    return best, best_members


@njit(cache=True, inline="always")
def _relink(links: np.ndarray, count: int, masks: np.ndarray) -> None:
    masks[RANK] = 0
    for at in range(count):
        masks[RANK, masks[ORDER, at]] = 1 << at
    for at in range(count):
        old, masks[LINKS, at] = links[masks[ORDER, at]], 0
        while old:
            masks[LINKS, at] |= masks[RANK, trailing_zeros(old)]
            old &= old - 1


@kernel
def _branch(
    scoring: Scoring,
    sign: int,
    others: int,
    max_size: float,
    best: float,
    reals: np.ndarray,
    masks: np.ndarray,
) -> tuple[float, int]:
    """Each level of the stack is a set, the locations that border it, and those still open."""
    held_cases, held_size = 3, 4  # the stack's rows of `reals`
    masks[SET, 0], masks[FRINGE, 0], masks[OPEN, 0] = 0, 1, others | 1
    reals[held_cases, 0] = reals[held_size, 0] = 0
    members = level = 0
    while level >= 0:
        choices = masks[FRINGE, level] & masks[OPEN, level]
        reach, fresh = choices, choices
        while fresh:
            more = masks[LINKS, trailing_zeros(fresh)] & masks[OPEN, level] & ~reach
            reach, fresh = reach | more, fresh & fresh - 1 | more
        cases, size = reals[held_cases, level], reals[held_size, level]
        if not choices or (level and not _may_beat(scoring, sign, cases, size, reach, reals, best)):
            level -= 1
            continue
        joining = trailing_zeros(choices)
        masks[OPEN, level] &= ~(1 << joining)  # this level goes on without it
        cases, size = cases + reals[CASES, joining], size + reals[SIZE, joining]
        if size > max_size:
            continue
        level += 1
        masks[SET, level] = masks[SET, level - 1] | 1 << joining
        masks[FRINGE, level] = masks[FRINGE, level - 1] | masks[LINKS, joining]
        masks[OPEN, level] = masks[OPEN, level - 1]
        reals[held_cases, level], reals[held_size, level] = cases, size
        if sign * (cases - size * (scoring.cases / scoring.size)) > 0:
            llr = score(scoring, size, cases, best)
            if llr > best:
                best, members = llr, masks[SET, level]
    return best, members


@njit(cache=True, nogil=True)
def raise_best(
    scoring: Scoring,
    maps: np.ndarray,
    size: np.ndarray,
    bounds: np.ndarray,
    near: np.ndarray,
    links: np.ndarray,
    allowed: np.ndarray,
    max_size: float,
    best: np.ndarray,
) -> None:
    """Raise `best` to each map's best score around these centres."""
    reals, masks = room()
    for lane in range(LANES):
        for i in range(len(near)):
            best[lane] = best_set(
                scoring, maps[lane], size, bounds, near[i], links[i], allowed[i], max_size,
                best[lane], reals, masks,
            )[0]  # fmt: skip


@njit(cache=True, nogil=True)
def best_sets(
    scoring: Scoring,
    cases: np.ndarray,
    size: np.ndarray,
    bounds: np.ndarray,
    near: np.ndarray,
    links: np.ndarray,
    allowed: np.ndarray,
    max_size: float,
    floor: float,
    widening: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """By centre and number of nearest locations: the set that beats all narrower ones, or 0.

    Unless `widening`, only the widest is tried.
    """
    reals, masks = room()
    scores, sets = np.zeros(near.shape), np.zeros(near.shape, np.int64)
    for i in range(len(near)):
        best = floor
        for j in range(0 if widening else near.shape[1] - 1, near.shape[1]):
            within = allowed[i] & (2 << j) - 1
            scores[i, j], sets[i, j] = best_set(
                scoring,
                cases,
                size,
                bounds,
                near[i],
                links[i],
                within,
                max_size,
                best,
                reals,
                masks,
            )
            best = scores[i, j] + TIE * (sets[i, j] > 0)
    return scores, sets
