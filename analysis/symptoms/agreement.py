"""How far two groupings of the same patients agree."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment


def cross_table(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray, size: int
) -> np.ndarray:
    return np.bincount(first * size + second, weights, size**2).reshape(size, size)


def matching(table: np.ndarray) -> np.ndarray:
    """For each row, the column that goes with it, so that the most patients agree."""
    return linear_sum_assignment(table, maximize=True)[1]


@dataclass(frozen=True)
class Agreement:
    share: float
    kappa: float
    adjusted_rand: float


def agreement(table: np.ndarray) -> Agreement:
    """The share and Cohen's κ after matching; Hubert and Arabie's index needs none."""
    table, total = table[:, matching(table)], table.sum()
    share = np.trace(table) / total
    chance = table.sum(axis=0) @ table.sum(axis=1) / total**2
    both, first, second, pairs = (
        np.sum(counts * (counts - 1) / 2)
        for counts in (table, table.sum(axis=1), table.sum(axis=0), total)
    )
    expected, most = first * second / max(pairs, 1), (first + second) / 2
    return Agreement(
        float(share),
        float((share - chance) / (1 - chance)) if chance < 1 else np.nan,
        float((both - expected) / (most - expected)) if most > expected else 1.0,
    )


def best_overlaps(table: np.ndarray) -> np.ndarray:
    """Each row's largest Jaccard overlap with a column; NaN for an empty row."""
    either = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return np.where(table.any(axis=1), (table / np.maximum(either, 1)).max(axis=1), np.nan)
