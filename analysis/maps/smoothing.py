"""Smoothed ratios of observed to expected cases. Each comes with a gamma posterior.

No prior is taken to be more certain than the mean that it shrinks to, which rests on all of
its cases. Without that floor, areas that do not differ would exceed any ratio with certainty.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import digamma, gammaincc


@dataclass(frozen=True, eq=False)
class Smoothed:
    ratio: np.ndarray
    shape: np.ndarray
    rate: np.ndarray

    def exceedance(self, threshold: float) -> np.ndarray:
        return gammaincc(self.shape, self.rate * threshold)


def pooled(cases: np.ndarray, expected: np.ndarray, around: sparse.csr_array) -> Smoothed:
    """Each area with its neighbours, under Jeffreys's prior."""
    cases, expected = around @ cases, around @ expected
    return Smoothed(cases / expected, cases + 0.5, expected)


def empirical_bayes(
    cases: np.ndarray, expected: np.ndarray, around: sparse.csr_array | None
) -> Smoothed:
    """Marshall's (1991) estimate, over the whole map or over each area's neighbourhood."""
    terms = np.column_stack([cases, expected, cases**2 / expected, np.ones(len(cases))])
    total, size, squares, areas = terms.sum(axis=0) if around is None else (around @ terms).T
    mean = total / size
    variance = np.maximum(squares / size - mean**2 - mean * areas / size, 0)
    kept = variance * expected / np.maximum(variance * expected + mean, 1e-300)
    # The posterior's prior rests on the others, so that an island's cases count once.
    others = np.maximum(size - expected, 0)
    rate = np.where(variance > 0, np.minimum(mean / np.maximum(variance, 1e-100), others), others)
    shape = np.maximum(cases + mean * rate, 0.5)
    return Smoothed(mean + (cases / expected - mean) * kept, shape, expected + rate)


def gamma_prior(cases: np.ndarray, expected: np.ndarray) -> tuple[float, float]:
    """The shape and mean that maximise the negative binomial likelihood."""
    total = cases.sum()
    distinct, counts = np.unique(cases, return_counts=True)

    def excess(mean: float, shape: float) -> float:
        return float(((cases - mean * expected) / (shape + mean * expected)).sum())

    def mean_at(shape: float) -> float:
        ratios = cases / expected
        if np.ptp(ratios) < 1e-12:
            return float(ratios[0])
        return float(brentq(excess, ratios.min(), ratios.max(), (shape,), 1e-300, 1e-10))

    def slope(log_shape: float) -> float:
        shape = np.exp(log_shape)
        gain = counts @ (digamma(distinct + shape) - digamma(shape))
        return float(gain - np.log1p(mean_at(shape) * expected / shape).sum())

    low, high = np.log(1e-3), np.log(max(total, 1))
    if slope(high) >= 0:
        return max(total, 1), total / expected.sum()
    shape = np.exp(low if slope(low) <= 0 else brentq(slope, low, high, xtol=1e-7))
    return shape, mean_at(shape)


def poisson_gamma(cases: np.ndarray, expected: np.ndarray) -> Smoothed:
    shape, mean = gamma_prior(cases, expected)
    rate = expected + shape / max(mean, 1e-300)
    return Smoothed((cases + shape) / rate, cases + shape, rate)
