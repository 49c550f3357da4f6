"""Clustered maps: a hot spot, or twins along a chain (Kulldorff, Tango and Park 2003)."""

import numpy as np
from numba import njit
from scipy.spatial import KDTree

from analysis.chunks import stream
from analysis.sampling import multinomial
from analysis.spatial.region import BLOCK

EXCESS_Z = (0.75, 1.5, 2.25, 3, 3.75, 4.5, 5.5, 7, 9, 12)
TWIN_DISTANCES = (0, 0.0025, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16)
REVERSAL = 400  # the longest stretch of the chain that is tried the other way round


def risks(inside: float, total: float) -> list[float]:
    """Round relative risks, from 1 to where the hot spot's excess is beyond doubt."""
    share = inside / total
    angles = np.arcsin(np.sqrt(share)) + np.array(EXCESS_Z) / (2 * np.sqrt(total))
    raised = np.sin(np.minimum(angles, 1.5)) ** 2
    excess = np.maximum(raised / (1 - raised) * (1 - share) / share - 1, 0).clip(max=9e5)
    return sorted(
        {
            1.0,
            *(round(1 + float(f"{x:.2g}"), 6) if x < 9 else float(f"{x + 1:.2g}") for x in excess),
        }
    )


def cases_inside(inside: float, total: float, risk: np.ndarray) -> np.ndarray:
    return total * inside * risk / (inside * risk + total - inside)


def hot_spot(
    expected: np.ndarray, members: np.ndarray, risk: float, seed: int, block: int
) -> np.ndarray:
    """Chunk: areas by maps."""
    weights = expected.copy()
    weights[members] *= risk
    return multinomial(
        stream(seed, f"hot spot {risk}", block), round(expected.sum()), weights, BLOCK
    )


def twins(
    expected: np.ndarray, chain: np.ndarray, distance: float, seed: int, block: int
) -> np.ndarray:
    """Chunk: half the cases anywhere on a circle of everybody, each with a twin further round."""
    rng, total = stream(seed, f"twins {distance}", block), round(expected.sum())
    ends = np.cumsum(expected[chain])[:-1] / expected.sum()
    maps = np.zeros((len(chain), BLOCK), np.int32)
    for column in maps.T:
        first = rng.random(total - total // 2)
        second = (first[: total // 2] + distance * rng.standard_exponential(total // 2)) % 1
        places = np.sort(np.append(first, second))
        column[chain] = np.diff(np.searchsorted(places, ends), prepend=0, append=total)
    return maps


def round_trip(points: np.ndarray) -> np.ndarray:
    """A short tour of the areas: near ones together, then uncrossed."""
    order = KDTree(points, leafsize=1).indices.astype(np.int64)
    _uncross(points, order)
    return order


@njit(cache=True, nogil=True)
def _apart(points: np.ndarray, a: int, b: int) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        total += (points[a, axis] - points[b, axis]) ** 2
    return np.sqrt(total)


@njit(cache=True, nogil=True)
def _uncross(points: np.ndarray, order: np.ndarray) -> None:
    for _ in range(30):
        changed = False
        for i in range(len(order) - 2):
            for j in range(i + 2, min(i + REVERSAL, len(order))):
                a, b, c, d = order[i], order[i + 1], order[j], order[(j + 1) % len(order)]
                before = _apart(points, a, b) + _apart(points, c, d)
                if _apart(points, a, c) + _apart(points, b, d) < before * (1 - 1e-12):
                    order[i + 1 : j + 1], changed = order[i + 1 : j + 1][::-1].copy(), True
        if not changed:
            break
