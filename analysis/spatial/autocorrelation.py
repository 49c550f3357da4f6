"""Statistics that take one map at a time: of uneven counts, and of likeness between neighbours.

Maps are the columns of a matrix of areas by maps.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import gammaln

UNEVEN = ("pearson", "potthoff_whittinghill", "swartz")
ADJACENT = ("moran", "geary", "assuncao_reis", "moran_constant_risk")
SHUFFLED = ADJACENT[:3]


def standardised(maps: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Assunção and Reis's (1999) z = (r − b) / √(a + b/e), with Marshall's moments a and b."""
    size, ratios = expected.sum(), maps / expected[:, None]
    mean = maps.sum(axis=0) / size
    variance = np.maximum(expected @ (ratios - mean) ** 2 / size - mean * len(expected) / size, 0)
    return (ratios - mean) / np.sqrt(variance + mean / expected[:, None])


def statistics(
    maps: np.ndarray, expected: np.ndarray, weights: sparse.coo_array | None, tests: Sequence[str]
) -> dict[str, np.ndarray]:
    found, column = {}, expected[:, None]
    if "pearson" in tests:
        found["pearson"] = (1 / expected) @ (maps - column) ** 2
    if "potthoff_whittinghill" in tests:
        found["potthoff_whittinghill"] = expected.sum() / expected @ (maps * (maps - 1.0))
    if "swartz" in tests:  # the entropy's form for a rare disease, which takes any expected counts
        small = maps.dtype.kind == "i" and maps.max() < maps.size
        logs = gammaln(np.arange(maps.max() + 1) + 1)[maps] if small else gammaln(maps + 1.0)
        found["swartz"] = logs.sum(axis=0) - np.log(expected) @ maps
    if weights is None:
        return found
    if "moran" in tests or "geary" in tests:
        found["moran"], found["geary"] = moran_and_geary(maps * (1 / column), weights)
    if "assuncao_reis" in tests:
        found["assuncao_reis"] = moran_and_geary(standardised(maps, expected), weights)[0]
    if "moran_constant_risk" in tests:
        residuals = (maps - column) * column**-0.5
        products = _pairs(residuals, weights.row, weights.col, weights.data)[0]
        found["moran_constant_risk"] = products / weights.data.sum()
    return {name: found[name] for name in found if name in tests}


def shuffled(
    rng: np.random.Generator, maps: int, values: np.ndarray, weights: sparse.coo_array
) -> np.ndarray:
    """Chunk: Moran's I and Geary's c with `values` dealt out to the areas again, as GeoDa tests."""
    centred = values - values.mean()
    dealt = _dealt(rng, centred, maps)
    return np.array(_scaled(dealt, np.array(centred @ centred), weights))


def moran_and_geary(values: np.ndarray, weights: sparse.coo_array) -> tuple[np.ndarray, np.ndarray]:
    """Areas without neighbours count in the mean and the variance. Equal values give 0 and 1."""
    values -= values.mean(axis=0)
    return _scaled(values, np.einsum("ij,ij->j", values, values), weights)


def _scaled(
    values: np.ndarray, squares: np.ndarray, weights: sparse.coo_array
) -> tuple[np.ndarray, np.ndarray]:
    varied, total = squares > 1e-20 * len(values), weights.data.sum()
    products, differences = _pairs(values, weights.row, weights.col, weights.data)
    scale = total * np.where(varied, squares, np.inf)
    return len(values) * products / scale, np.where(
        varied, (len(values) - 1) * differences / (2 * scale), 1
    )


def pair_weights(neighbours: sparse.csr_array, by_rows: bool) -> sparse.coo_array:
    """Each pair once, with its weight in both directions added up."""
    if by_rows:
        neighbours = sparse.diags_array(1 / np.maximum(neighbours.sum(axis=1), 1)) @ neighbours
    return sparse.triu(neighbours + neighbours.T, format="coo")


@njit(cache=True, nogil=True)
def _pairs(
    values: np.ndarray, first: np.ndarray, second: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    products, differences = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for pair, weight in enumerate(weights):
        a, b = values[first[pair]], values[second[pair]]
        for m in range(len(a)):
            products[m] += weight * a[m] * b[m]
            differences[m] += weight * (a[m] - b[m]) ** 2
    return products, differences


@njit(cache=True, nogil=True)
def _dealt(rng: np.random.Generator, values: np.ndarray, maps: int) -> np.ndarray:
    dealt = np.zeros((len(values), maps))
    for i, value in enumerate(values):
        for m in range(maps):
            j = int(rng.random() * (i + 1))
            dealt[i, m] = dealt[j, m]
            dealt[j, m] = value
    return dealt
