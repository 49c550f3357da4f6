"""Coordinates that stand for "unknown": blanks, 0, 0 and codes such as -999."""

import numpy as np
from scipy.spatial import KDTree

NINES = [round(10**whole - 10.0**-part, part) for whole in range(2, 10) for part in range(7)]
SAMPLE = 20_000


def unlocated(points: np.ndarray, spherical: bool) -> np.ndarray:
    """Which rows of x and y, or of longitude and latitude, are blank or placeholders."""
    unknown = np.isnan(points).any(axis=1)
    if spherical:
        # -99 alone is a longitude of Mexico City, perhaps in the wrong column.
        coded = np.isin(np.abs(points), NINES)
        unknown |= coded.all(axis=1) | (coded & (np.abs(points) > 360)).any(axis=1)
        unknown |= (points == 0).all(axis=1)
    suspect = _suspect(points) & ~unknown
    rest = points[~suspect & ~unknown]
    if suspect.any() and len(rest):
        for point in np.unique(points[suspect], axis=0):
            if _far_outside(point, rest):
                unknown |= (points == point).all(axis=1)
    return unknown


def doubtful(points: np.ndarray) -> np.ndarray:
    """Of planar points that were kept, those that may be placeholders all the same."""
    suspect = _suspect(points)
    if suspect.all() or not suspect.any():
        return np.zeros(len(points), np.bool_)
    rest = points[~suspect]
    outside = ((points < rest.min(axis=0)) | (points > rest.max(axis=0))).all(axis=1)
    return suspect & ((outside & (len(rest) >= 10)) | (np.abs(points) > 100).all(axis=1))


def _suspect(points: np.ndarray) -> np.ndarray:
    """Pairs that are often placeholders, but could be real."""
    x, y = points.T
    return ((x == y) & np.isin(x, (0, -1, -9))) | np.isin(np.abs(points), NINES).all(axis=1)


def _far_outside(point: np.ndarray, rest: np.ndarray) -> bool:
    """Far by the extent of the `rest` or, if they are many, by the gaps between them."""
    low, high = rest.min(axis=0), rest.max(axis=0)
    beyond = np.maximum(low - point, point - high).clip(0)
    if not point.any() and not beyond.all():  # the origin of axes that the others lie along
        return False
    if (point <= -99).all() and (low >= 0).all():
        return True
    sample = np.unique(rest[:: len(rest) // SAMPLE + 1], axis=0)
    extent = np.linalg.norm(high - low)
    if len(sample) > 1 and np.linalg.norm(beyond) > extent * max(1, 20 / len(sample)):
        return True
    if len(sample) < 30 or not beyond.all():
        return False
    spacing = np.quantile(KDTree(sample).query(sample, [2])[0], 0.95)
    return bool(np.linalg.norm(rest - point, axis=1).min() > max(extent / 10, 10 * spacing))
