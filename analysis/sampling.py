"""Null maps: cases scattered by weight, tables with fixed totals, shuffles."""

import numpy as np
from numba import njit
from scipy.stats import random_table

TABLE_MEAN = 200.0  # above this, building a table costs more than it saves
DEALT_PER_CELL, MOST_DEALT = 20, 50_000_000  # up to these, people are dealt one by one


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


def contingency(
    rng: np.random.Generator, rows: np.ndarray, columns: np.ndarray, counts: np.ndarray
) -> None:
    """Add random tables with these totals to `counts`, which is by row, column and table."""
    used_rows, used_columns = np.flatnonzero(rows), np.flatnonzero(columns)
    cells = len(used_rows) * len(used_columns)
    if len(used_rows) < 2 or len(used_columns) < 2:
        counts += (np.outer(rows, columns) // max(rows.sum(), 1))[:, :, None]
    elif rows.sum() - rows.max() <= DEALT_PER_CELL * cells and rows.sum() <= MOST_DEALT:
        counts[rows.argmax()] += columns[:, None]
        _deal(rng, rows, np.repeat(np.arange(len(columns), dtype=np.int32), columns), counts)
    else:
        tables = random_table.rvs(
            rows[used_rows],
            columns[used_columns],
            size=counts.shape[2],
            method="patefield",
            random_state=rng,
        )
        counts[np.ix_(used_rows, used_columns)] += np.moveaxis(tables, 0, 2)


@njit(cache=True, nogil=True)
def _deal(rng: np.random.Generator, rows: np.ndarray, deck: np.ndarray, counts: np.ndarray) -> None:
    """`deck` holds each person's column. The largest row starts with them all."""
    largest = rows.argmax()
    for table in range(counts.shape[2]):
        left = len(deck)
        for row in range(len(rows)):
            for _ in range(0 if row == largest else rows[row]):
                pick = int(rng.random() * left)
                left -= 1
                column = deck[pick]
                deck[pick], deck[left] = deck[left], column
                counts[row, column, table] += 1
                counts[largest, column, table] -= 1


@njit(cache=True, nogil=True)
def shuffled_sums(
    rng: np.random.Generator, deck: np.ndarray, sizes: np.ndarray, maps: int
) -> np.ndarray:
    """Deal the rows of `deck`, which is reordered, into groups: sums by column, group and map."""
    sums = np.zeros((deck.shape[1], len(sizes), maps))
    for each in range(maps):
        left = len(deck)
        for group, size in enumerate(sizes):
            for _ in range(size):
                pick = int(rng.random() * left)
                left -= 1
                for column in range(deck.shape[1]):
                    value = deck[pick, column]
                    deck[pick, column], deck[left, column] = deck[left, column], value
                    sums[column, group, each] += value
    return sums
