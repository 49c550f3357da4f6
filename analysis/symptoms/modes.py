"""A fast search for the modes that the fewest answers differ from.

k-modes alternates between assigning patients and taking majorities, and so stops at the first
tie. This search also knows the exact gain from changing one answer of one mode, reassignment
included: those who give the new answer and are as near to this mode as to any other come one
closer, and those who give the old one and are strictly nearest go one further.
"""

import numpy as np
from numba import njit

from analysis.symptoms.patterns import Patterns

STARTS, FINISHED, SCREENED_ON = 200, 6, 3000


def search(rng: np.random.Generator, patterns: Patterns, clusters: int) -> np.ndarray:
    """The best modes found, a row for each. Large tables try their starts on a part."""
    part = patterns.thinned(SCREENED_ON) if len(patterns) > SCREENED_ON else patterns
    chance = part.weights / part.patients
    modes = part.codes[rng.choice(len(part), (STARTS, clusters), p=chance)]
    costs = _descend(*_arrays(part), modes)
    if part is not patterns:
        modes = modes[np.unique(costs, return_index=True)[1][:FINISHED]]
        costs = _descend(*_arrays(patterns), modes)
    return modes[costs.argmin()]


def nearest(patterns: Patterns, modes: np.ndarray) -> np.ndarray:
    """Each pattern's mode; the first of those that are equally near."""
    agrees = np.zeros((len(patterns.item), len(modes)))
    agrees[patterns.edges[:-1] + modes, np.arange(len(modes))[:, None]] = 1
    return patterns.gather(agrees).argmax(axis=1)


def _arrays(patterns: Patterns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        np.ascontiguousarray(patterns.codes.T),
        patterns.weights.astype(np.int32),
        patterns.levels,
    )


@njit(cache=True, nogil=True)
def _count(column: np.ndarray, weights: np.ndarray, level: int) -> np.int32:
    total, wanted = np.int32(0), np.int8(level)
    for i in range(len(column)):
        total = np.int32(total + weights[i] * np.int32(column[i] == wanted))
    return total


@njit(cache=True, nogil=True)
def _change(column: np.ndarray, distance: np.ndarray, old: int, new: int) -> None:
    before, after = np.int8(old), np.int8(new)
    for i in range(len(column)):
        distance[i] += np.int16(column[i] == before) - np.int16(column[i] == after)


@njit(cache=True, nogil=True)
def _descend(
    columns: np.ndarray, weights: np.ndarray, levels: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Improve each of `starts` in place until no change helps. Gives their mismatches."""
    (items, count), clusters = columns.shape, starts.shape[1]
    costs = np.zeros(len(starts), np.int64)
    other, tied, own = np.empty(count, np.int16), np.empty_like(weights), np.empty_like(weights)
    rival, support = np.empty(items, np.int8), np.empty(items, np.int64)
    for start, modes in enumerate(starts):
        distances = np.full((clusters, count), items, np.int16)
        for k in range(clusters):
            for j in range(items):
                _change(columns[j], distances[k], -1, modes[k, j])
        k = settled = 0
        while settled < clusters:
            k, settled = (k + 1) % clusters, settled + 1
            mode, distance = modes[k], distances[k]
            other[:] = items + 1
            for rest in range(clusters):
                if rest != k:
                    away = distances[rest]
                    for i in range(count):
                        other[i] = min(other[i], away[i])
            near = members = 0
            for i in range(count):
                tied[i] = weights[i] * np.int32(distance[i] <= other[i])
                own[i] = weights[i] * np.int32(distance[i] < other[i])
                near, members = near + tied[i], members + own[i]
            if not members and other.max():  # a mode that nobody needs goes to the worst served
                worst = np.argmax(other.astype(np.int64) * weights)
                for j in range(items):
                    _change(columns[j], distance, mode[j], columns[j, worst])
                    mode[j], settled = columns[j, worst], 0
                continue
            for j in range(items):
                loyal, support[j] = near, -1
                for level in range(levels[j]):
                    if level != mode[j]:
                        votes = _count(columns[j], tied, level)
                        loyal -= votes
                        if votes > support[j]:
                            rival[j], support[j] = level, votes
                if support[j] > loyal:
                    _change(columns[j], distance, mode[j], rival[j])
                    mode[j], settled = rival[j], 0
            if settled:
                best, gain = 0, 0
                for j in range(items):
                    net = support[j] - _count(columns[j], own, mode[j])
                    if net > gain:
                        best, gain = j, net
                if gain:
                    _change(columns[best], distance, mode[best], rival[best])
                    mode[best], settled = rival[best], 0
        for i in range(count):
            costs[start] += np.int64(weights[i]) * min(other[i], distances[k, i])
    return costs
