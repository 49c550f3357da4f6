"""From weighted runs to the posterior that acceptance sampling would give."""

import numpy as np

from analysis.calibration.runs import Runs

FEWEST_EFFECTIVE = 20


def effective(weights: np.ndarray) -> float:
    """The number of equally weighted runs that would be as precise (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def posterior_weights(runs: Runs, threshold: float) -> np.ndarray:
    """Each run's share of the posterior; zero if it is infeasible or was chosen without a weight.

    Every wave estimates the same posterior, and counts in proportion to its effective size.
    """
    weights = np.where(runs.scores <= threshold, np.nan_to_num(runs.weights), 0)
    sums, squares = (np.bincount(runs.wave, weights**power) for power in (1, 2))
    weights *= (sums / np.where(squares, squares, 1))[runs.wave]
    return weights / (weights.sum() or 1)


def feasible_share(runs: Runs, threshold: float) -> float:
    """Of uniform draws. Waves of the search's second half count, in proportion to their runs."""
    weighted = runs[np.isfinite(runs.weights)]
    if not len(weighted):
        return np.nan
    later = weighted[weighted.wave >= weighted.wave[len(weighted) // 2]]
    found = later.weights * (later.scores <= threshold)
    return float(found @ np.bincount(later.wave)[later.wave] / len(later))


def quantiles(values: np.ndarray, weights: np.ndarray, levels: list[float]) -> np.ndarray:
    return np.quantile(values, levels, axis=0, weights=weights, method="inverted_cdf")


def resampled(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows that make an equally weighted sample, drawn systematically."""
    marks = (rng.random() + np.arange(count)) / count * weights.sum()
    return np.searchsorted(np.cumsum(weights), marks).clip(0, np.flatnonzero(weights)[-1])
