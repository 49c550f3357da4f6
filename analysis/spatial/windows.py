"""Tests on windows that grow around each area, nearest first and starting with itself.

Cuzick-Edwards and Turnbull use windows of a fixed expected count, with the last area in part.
Besag-Newell's window of k other cases is significant exactly when the largest window that
expects less than a critical count holds them. So all three read running sums at fixed points.
"""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import gammaincinv

from analysis.scan.engine.windows import Circles

LOCAL_LEVEL = 0.05  # of each window, in Besag and Newell's R
SPARE = 32  # locations looked at beyond the k-th, for ties


def critical_expected(cases: np.ndarray) -> np.ndarray:
    """Below this expected count, so many cases are significant."""
    return gammaincinv(cases, LOCAL_LEVEL)


def in_order(circles: Circles, centre: int) -> np.ndarray:
    others = circles.paths(np.array([centre])).location.astype(int)
    return np.append(centre, others[others != centre])


def window_sums(
    circles: Circles, centres: np.ndarray, maps: np.ndarray, sizes: np.ndarray, cases: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Chunk: these centres' part of Cuzick-Edwards, Turnbull and Besag-Newell, each by map.

    Then, for the first map and each centre: the cases in its window of each size, and what is
    expected in its window of each number of cases (infinite if that is not significant).
    """
    paths = circles.paths(centres)
    limits = critical_expected(cases)
    return _walk(maps, circles.size, centres, paths.offsets, paths.location, sizes, cases, limits)


@njit(cache=True, nogil=True)
def _walk(
    maps: np.ndarray,
    expected: np.ndarray,
    centres: np.ndarray,
    offsets: np.ndarray,
    location: np.ndarray,
    sizes: np.ndarray,
    cases: np.ndarray,
    limits: np.ndarray,
) -> tuple[np.ndarray, ...]:
    count = maps.shape[1]
    pairs, fullest = np.zeros((len(sizes), count)), np.zeros((len(sizes), count))
    flagged = np.zeros((len(cases), count))
    held, needed = np.zeros((len(sizes), len(centres))), np.full((len(cases), len(centres)), np.inf)
    running = np.empty(count, maps.dtype)
    for i, centre in enumerate(centres):
        own, total = maps[centre], 0.0
        running[:] = 0
        size = limit = reached = 0
        for step in range(offsets[i] - 1, offsets[i + 1] + 1):
            ended = step == offsets[i + 1]
            area = centre if step < offsets[i] or ended else np.int64(location[step])
            if area == centre and step >= offsets[i] and not ended:
                continue
            joining, grown = maps[area], np.inf if ended else total + expected[area]
            while size < len(sizes) and grown >= sizes[size]:
                part = 0.0 if ended else (sizes[size] - total) / expected[area]
                summed, top = pairs[size], fullest[size]
                for m in range(count):
                    inside = running[m] + part * joining[m]
                    summed[m] += own[m] * inside
                    top[m] = max(top[m], inside)
                held[size, i], size = running[0] + part * joining[0], size + 1
            while limit < len(limits) and grown >= limits[limit]:
                summed, enough = flagged[limit], cases[limit] + 1 - 1e-6
                for m in range(count):
                    summed[m] += own[m] * (running[m] >= enough)
                limit += 1
            if size == len(sizes) and limit == len(limits):
                break
            for m in range(count):
                running[m] += joining[m]
            total = grown
            while reached < len(cases) and running[0] >= cases[reached] - 1e-6:
                needed[reached, i] = total if total < limits[reached] else np.inf
                reached += 1
    return pairs, fullest, flagged, held, needed


def nearest_people(
    places: np.ndarray, people: np.ndarray, maps: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Cuzick-Edwards for cases and controls, the cases among each case's nearest others.

    The places are distinct. People at the same distance share the remaining places equally.
    """
    tree = KDTree(places)
    most = min(len(places), int(counts.max()) + SPARE)
    found, step = (
        np.zeros((len(counts), maps.shape[1])),
        max(1, 1_000_000 // max(most, maps.shape[1])),
    )
    for start in range(0, len(places), step):
        rows = np.arange(start, min(start + step, len(places)))
        distances, near = tree.query(places[rows], k=list(range(1, most + 1)))
        others = people[near] - (near == rows[:, None])
        apart = np.diff(distances, prepend=-1) > 1e-9 * distances
        ring = np.cumsum(apart.ravel()) - 1
        in_ring = np.bincount(ring, others.ravel())[ring].reshape(near.shape)
        before = (np.cumsum(others, axis=1) - others)[apart][ring].reshape(near.shape)
        for at, count in enumerate(counts):
            share = np.clip((count - before) / np.maximum(in_ring, 1), 0, 1) * (in_ring > 0)
            offsets = np.arange(len(rows) + 1) * most
            weights = sparse.csr_array(
                (share.ravel(), near.ravel(), offsets), (len(rows), len(places)), copy=True
            )
            weights.eliminate_zeros()
            found[at] += np.einsum("im,im->m", maps[rows], weights @ maps - share[:, :1])
    return found
