"""P-values from simulated null statistics, and resampling in blocks."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammainc, gammaincc
from scipy.stats import false_discovery_control

TIE = 1e-9
"""Statistics this close count as equal."""


def monte_carlo_p(observed: ArrayLike, null: np.ndarray) -> np.ndarray:
    """(1 + number of null values at least as large) / (1 + number of null values)."""
    smaller = np.searchsorted(np.sort(null), np.asarray(observed) - TIE)
    return (1 + len(null) - smaller) / (1 + len(null))


def gumbel_p(observed: ArrayLike, null: np.ndarray) -> np.ndarray:
    """Upper tail of the Gumbel distribution with the mean and variance of `null`.

    Undefined (NaN) when the null values do not vary.
    """
    scale = null.std() * np.sqrt(6) / np.pi
    if scale < TIE:
        return np.full(np.shape(observed), np.nan)
    mode = null.mean() - np.euler_gamma * scale
    with np.errstate(over="ignore"):
        return -np.expm1(-np.exp((mode - np.asarray(observed)) / scale))


def critical_value(null: np.ndarray, level: float) -> float:
    """The value that a statistic must exceed for `monte_carlo_p` to be at most `level`."""
    rank = int(level * (len(null) + 1) + TIE)
    return float(np.sort(null)[-rank]) if rank else np.inf


def poisson_tails(cases: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """P(X ≥ cases) and P(X ≤ cases), also for fractional counts. The first is 1 without a mean."""
    high = np.where((cases > 0) & (expected > 0), gammainc(np.maximum(cases, 1e-300), expected), 1)
    return high, gammaincc(cases + 1, expected)


def adjusted(p_values: np.ndarray, method: str) -> np.ndarray:
    """By Benjamini and Hochberg ('fdr'), by 'bonferroni', or not at all."""
    if method == "fdr":
        return false_discovery_control(p_values)
    return np.minimum(p_values * (len(p_values) if method == "bonferroni" else 1), 1)


def circular_blocks(
    rng: np.random.Generator, source: int, block: int, shape: tuple[int, int]
) -> np.ndarray:
    """Rows of positions below `source`, in runs of `block` that start at random and wrap round."""
    count, length = shape
    starts = rng.integers(source, size=(count, -(-length // block), 1))
    return (starts + np.arange(block)).reshape(count, -1)[:, :length] % source
