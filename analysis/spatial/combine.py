"""P-values that allow for having tried several statistics, by their smallest (Tango 2000).

Scores have a row for each statistic, large where they reject, and a column for each map.
All maps are ranked together, so any combination of ranks is itself an exact Monte Carlo test.
"""

from collections.abc import Sequence

import numpy as np


def at_least(null: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How many of `null` are as large as each value, but for rounding."""
    tie = 1e-7 * null.std() + 1e-13 * np.abs(null).max()
    return len(null) - np.searchsorted(np.sort(null), values - tie)


def p_values(scores: np.ndarray) -> np.ndarray:
    """Each map's p-value among all of them, for each statistic."""
    return np.array([at_least(row, row) for row in scores]).reshape(scores.shape) / scores.shape[1]


def allowing_for(single: np.ndarray, p: np.ndarray) -> np.ndarray:
    """For each of `p`, the share of maps whose smallest `single` p-value is as small."""
    return at_least(-single.min(axis=0), -p) / single.shape[1]


def families(tests: Sequence[str]) -> dict[str, np.ndarray]:
    """The rows of each test."""
    return {test: np.flatnonzero(np.array(tests) == test) for test in dict.fromkeys(tests)}


def together(scores: np.ndarray, tests: Sequence[str]) -> np.ndarray:
    """One score for all tests: the best of their p-values, each allowing for its own parameter.

    Many maps are the most extreme in some test. Among those, the furthest out comes first.
    """
    single = p_values(scores)
    own = [
        allowing_for(single[rows], single[rows].min(axis=0)) for rows in families(tests).values()
    ]
    return -np.min(own, axis=0) * scores.shape[1] + furthest(scores, scores)


def furthest(null: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each map's largest standard score, squeezed to lie within a half of zero."""
    spread = null.std(axis=1, keepdims=True)
    varied = spread > 1e-12 * np.abs(null).max(axis=1, keepdims=True)
    z = (scores - null.mean(axis=1, keepdims=True)) / np.where(varied, spread, np.inf)
    return np.arctan(z.max(axis=0) / 10) / np.pi
