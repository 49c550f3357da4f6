"""Local Moran's I and Getis and Ord's Gi*, on empirical Bayes standardised ratios.

An area is flagged only if its surroundings are extreme under two nulls: the other areas' values
shuffled (Anselin 1995), and Poisson counts at the map's overall ratio. The first alone is
misled by small populations, and the second by areas that differ without any pattern.
"""

import numpy as np
from numba import njit
from scipy import sparse

from analysis.chunks import stream
from analysis.inference import poisson_tails
from analysis.spatial.autocorrelation import standardised


def local_statistics(
    cases: np.ndarray,
    expected: np.ndarray,
    neighbours: sparse.csr_array,
    replicates: int,
    seed: int,
) -> dict[str, np.ndarray]:
    """P-values are two-sided; 1 for an area without neighbours."""
    areas, count = len(cases), np.diff(neighbours.indptr)
    z = standardised(cases[:, None], expected)[:, 0]
    z = (z - z.mean()) / (z.std() if z.std() > 1e-9 else np.inf)
    around = neighbours @ z
    beyond = _shuffled(stream(seed, "local", 0), z, around, count, replicates)
    shuffled = np.where(around > 0, *(1 + beyond) / (1 + replicates))
    expected = expected * cases.sum() / expected.sum()

    def p_value(own: int, high: np.ndarray) -> np.ndarray:
        tails = poisson_tails(
            neighbours @ cases + own * cases, neighbours @ expected + own * expected
        )
        agreed = (count > 0) & (high == (around > 0))
        return np.where(agreed, np.minimum(2 * np.maximum(shuffled, np.where(high, *tails)), 1), 1)

    spread = np.sqrt((count + 1) * (areas - count - 1) / (areas - 1))
    gi = (around + z) / np.where(spread > 0, spread, np.inf)
    return {
        "z": z,
        "lag": around / np.maximum(count, 1),
        "local_moran": z * around / np.maximum(count, 1) * (areas - 1) / areas,
        "p_moran": p_value(0, around > 0),
        "getis_ord": gi,
        "p_getis_ord": p_value(1, gi > 0),
    }


@njit(cache=True, nogil=True)
def _shuffled(
    rng: np.random.Generator, z: np.ndarray, around: np.ndarray, count: np.ndarray, replicates: int
) -> np.ndarray:
    """How often as many other areas sum to at least, and to at most, each area's neighbours."""
    areas, most = len(z), count.max()
    counts = np.unique(count)
    order, sums, drawn = np.arange(areas), np.zeros(most + 2), np.empty((len(counts), replicates))
    beyond = np.zeros((2, areas))
    for r in range(replicates):
        for k in range(most + 1):
            swap = k + int(rng.random() * (areas - k))
            order[k], order[swap] = order[swap], order[k]
            sums[k + 1] = sums[k] + z[order[k]]
        for at, k in enumerate(counts):
            drawn[at, r] = sums[k]
        for k in range(most):  # an area that was drawn for itself takes the next one
            i = order[k]
            if k < count[i]:
                for total, sign in ((sums[count[i] + 1] - z[i], 1), (sums[count[i]], -1)):
                    beyond[0, i] += sign * (total >= around[i] - 1e-9)
                    beyond[1, i] += sign * (total <= around[i] + 1e-9)
    for at, k in enumerate(counts):
        ranked = np.sort(drawn[at])
        for i in np.flatnonzero(count == k):
            beyond[0, i] += replicates - np.searchsorted(ranked, around[i] - 1e-9)
            beyond[1, i] += np.searchsorted(ranked, around[i] + 1e-9, side="right")
    return beyond
