"""Null maps: cases scattered over areas in proportion to their weights."""

import numpy as np
from numba import njit

TABLE_MEAN = 200.0  # above this, building a table costs more than it saves


def multinomial(rng: np.random.Generator, total: int, weights: np.ndarray, maps: int) -> np.ndarray:
    """Multinomial counts, areas by maps.

    Independent Poisson counts are multinomial given their sum. So each area gets
    Poisson counts whose sum falls a little short of `total`, read from one table
    for all maps, and the few remaining cases are placed one by one. A map that
    overshoots is drawn again the ordinary way. The distribution is exact.
    """
    share = weights / weights.sum()
    counts = _poisson(rng, share * max(total - 2 * np.sqrt(total), 0), maps)
    missing = total - counts.sum(axis=0)
    for overshot in np.flatnonzero(missing < 0):
        counts[:, overshot] = 0
        possible = share > 0
        counts[possible, overshot] = rng.multinomial(total, share[possible])
    cumulative = np.cumsum(share)
    uniforms = rng.random(missing[missing > 0].sum())
    _top_up(counts, missing, uniforms, cumulative / cumulative[-1])
    return counts


@njit(cache=True, nogil=True)
def _poisson(rng: np.random.Generator, means: np.ndarray, maps: int) -> np.ndarray:
    counts = np.empty((len(means), maps), np.int32)
    cdf = np.empty(int(4 * TABLE_MEAN))
    uniform = np.empty(maps)
    for area, mean in enumerate(means):
        row = counts[area]
        if mean > TABLE_MEAN:
            for i in range(maps):
                row[i] = rng.poisson(mean)
            continue
        lowest, highest = 1.0, 0.0
        for i in range(maps):
            uniform[i] = rng.random()
            lowest, highest = min(lowest, uniform[i]), max(highest, uniform[i])
        # A draw is the number of cumulative probabilities that its uniform reaches.
        mass = cdf[0] = np.exp(-mean)
        first = last = 0
        while cdf[last] <= highest and last < len(cdf) - 1:
            first += cdf[last] <= lowest
            last += 1
            mass *= mean / last
            cdf[last] = cdf[last - 1] + mass
        row[:] = first
        for step in cdf[first:last]:
            for i in range(maps):
                row[i] += step <= uniform[i]
    return counts


@njit(cache=True, nogil=True)
def _top_up(
    counts: np.ndarray, missing: np.ndarray, uniforms: np.ndarray, cumulative: np.ndarray
) -> None:
    cells = len(uniforms) // 8 + len(cumulative)
    guide = np.empty(cells + 1, np.int64)  # where to start looking, by leading digits
    area = 0
    for cell in range(cells + 1):
        while cumulative[area] < (cell - 1) / cells:
            area += 1
        guide[cell] = area
    used = 0
    for i in range(len(missing)):
        for _ in range(missing[i]):
            area = guide[int(uniforms[used] * cells)]
            while cumulative[area] <= uniforms[used]:
                area += 1
            counts[area, i] += 1
            used += 1
