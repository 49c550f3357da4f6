"""Training sets for classifiers, when feasible points are rare (Kubat and Matwin 1997).

Each function takes points in the unit cube with their labels, and gives rows.
"""

import numpy as np
from scipy.spatial import KDTree

TEST_SHARE = 0.3
MOST_OF_A_CLASS = 6000
NEGATIVES_EACH = 3


def split(good: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows to train on and rows held out, each class in the same proportion."""
    classes = [rng.permutation(np.flatnonzero(each))[:MOST_OF_A_CLASS] for each in (good, ~good)]
    held, kept = zip(
        *(np.split(rows, [round(TEST_SHARE * len(rows))]) for rows in classes), strict=True
    )
    return np.concatenate(kept), np.concatenate(held)


def one_sided(x: np.ndarray, good: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """All good points and, in random order, each other that its nearest kept point mislabels."""
    others = rng.permutation(np.flatnonzero(~good))
    to_good, to_other = KDTree(x[good]).query(x[others])[0], np.full(len(others), np.inf)
    kept = np.flatnonzero(good).tolist()
    for at, row in enumerate(others):
        if to_good[at] <= to_other[at]:
            kept.append(row)
            later = np.linalg.norm(x[others[at:]] - x[row], axis=1)
            to_other[at:] = np.minimum(to_other[at:], later)
    return np.array(kept)


def without_tomek_links(x: np.ndarray, good: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Where a good point and another are each other's nearest, drop the other.

    This is repeated while links remain and the others outnumber the good three to one.
    """
    while True:
        nearest = KDTree(x[rows]).query(x[rows], [2])[1][:, 0]
        linked = ~good[rows] & good[rows][nearest] & (nearest[nearest] == np.arange(len(rows)))
        if linked.sum() == (~good[rows]).sum():
            return rows
        rows = rows[~linked]
        if not linked.any() or (~good[rows]).sum() <= NEGATIVES_EACH * good[rows].sum():
            return rows


def rebalanced(
    scores: np.ndarray, threshold: float, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """As many good rows as others, drawn with replacement. The slides weigh a score s by 11 - s."""
    good = scores[rows] <= threshold
    merit = threshold - scores[rows[good]] + (0.1 * (threshold - min(0, scores.min())) or 1)
    drawn = rng.choice(rows[good], max(good.sum(), (~good).sum()), p=merit / merit.sum())
    return np.concatenate([drawn, rows[~good]])


def refined(
    x: np.ndarray, scores: np.ndarray, threshold: float, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """The rows after each stage of refinement."""
    good = scores <= threshold
    condensed = one_sided(x, good, rng)
    cleaned = without_tomek_links(x, good, condensed)
    return {
        "All runs": np.arange(len(x)),
        "One-sided": condensed,
        "Without Tomek links": cleaned,
        "Resampled": rebalanced(scores, threshold, cleaned, rng),
    }
