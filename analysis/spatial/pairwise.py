"""Quadratic forms in the distances between all areas, a tile at a time.

Whittemore's statistic is ΣΣ d_ij c_i c_j / (C (C − 1)). Tango's is ΣΣ A_ij (c_i − e_i)(c_j − e_j),
with A = exp(−4d²/λ²) or exp(−d/λ), and the identity at λ = 0.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import chdtrc

from analysis.scan.engine.windows import Circles

MOST_FOR_APPROXIMATION = 1000


def exponent(distances: np.ndarray, scale: float, kernel: str) -> np.ndarray:
    return 4 * (distances / scale) ** 2 if kernel == "gaussian" else distances / scale


def forms(
    circles: Circles,
    groups: Sequence[np.ndarray],
    residuals: Sequence[np.ndarray],
    scales: Sequence[float],
    kernel: str,
    whittemore: bool,
) -> np.ndarray:
    """Chunk: the first group's part of ΣΣ d c c and of Tango's sums, with itself and the others.

    Each group's `residuals` are c − e, areas by maps, with e itself as a last column.
    """
    own = residuals[0]
    faint = -np.log(np.finfo(own.dtype).eps)
    spread = np.zeros((1 + len(scales), *own.shape))
    for at, (group, others) in enumerate(zip(groups, residuals, strict=True)):
        distances = circles.radius(cdist(circles.points[groups[0]], circles.points[group]))
        distances, twice = distances.astype(own.dtype), 2 if at else 1
        if whittemore:
            spread[0] += (twice * distances) @ others
        for row, scale in enumerate(scales, 1):
            if not scale:
                spread[row] += own if not at else 0
            elif exponent(distances.min(), scale, kernel) < faint:
                closeness = np.exp(-np.minimum(exponent(distances, scale, kernel), 2 * faint))
                spread[row] += (twice * closeness) @ others
    sums = np.einsum("im,sim->sm", own, spread)
    sums[0] = np.einsum("im,im->m", own + own[:, -1:].astype(float), spread[0] + spread[0][:, -1:])
    return sums[:, :-1]


def tango_approximation(circles: Circles, statistic: float, scale: float, kernel: str) -> float:
    """Tango's (1995) χ² p-value, which needs the whole matrix and so a small map."""
    expected = circles.size
    if len(expected) > MOST_FOR_APPROXIMATION:
        return np.nan
    distances = circles.radius(cdist(circles.points, circles.points))
    closeness = (
        np.exp(-exponent(distances, scale, kernel).clip(max=80)) if scale else np.eye(len(expected))
    )
    b = closeness * expected - np.outer(closeness @ expected, expected) / expected.sum()
    squared = b @ b
    second, third = np.trace(squared), (squared * b.T).sum()
    if not third > 0:
        return np.nan
    freedom = second**3 / third**2
    return float(
        chdtrc(freedom, max(freedom + (statistic - np.trace(b)) * np.sqrt(freedom / second), 0))
    )
