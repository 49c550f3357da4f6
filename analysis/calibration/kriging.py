"""A kriging surrogate: a constant trend, anisotropic Gaussian correlation and a nugget.

As in DACE (Lophaven, Nielsen and Søndergaard 2002), but for the nugget. The correlation of x
and x' is exp(-Σ ((x - x') / length)² / 2), with the lengths found by maximum likelihood.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize

TUNED_ON, CENTRES, AT_ONCE = 400, 600, 512
LENGTHS, NUGGETS = (0.05, 50.0), (1e-6, 10.0)


def correlation(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of points that are already divided by the lengths."""
    exponent = one @ other.T
    exponent -= np.einsum("ij,ij->i", one, one)[:, None] / 2
    exponent -= np.einsum("ij,ij->i", other, other) / 2
    return np.exp(exponent, out=exponent)


def deviance(logs: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """n ln σ² + ln det R, and its gradient in the log lengths and the log nugget."""
    scaled, nugget = x / np.exp(logs[:-1]), np.exp(logs[-1])
    smooth = correlation(scaled, scaled)
    factor, _ = cho_factor(smooth + nugget * np.eye(len(y)), lower=True)
    half = np.tril(dpotri(factor, lower=True)[0])
    inverse = half + np.tril(half, -1).T
    residuals = y - inverse.sum(axis=0) @ y / inverse.sum()
    solved = inverse @ residuals
    variance = max(residuals @ solved / len(y), 1e-300)
    slope = inverse - np.outer(solved, solved / variance)
    pairs = slope * smooth
    by_length = 2 * (pairs.sum(axis=0) @ scaled**2 - np.einsum("ij,ij->j", scaled, pairs @ scaled))
    value = len(y) * np.log(variance) + 2 * np.log(np.diag(factor)).sum()
    return value, np.append(by_length, nugget * np.trace(slope))


def tuned(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The log lengths and log nugget of greatest likelihood, for a sample of the points."""
    some, sides = rng.permutation(len(y))[:TUNED_ON], x.shape[1]
    start = np.log([0.3 * sides**0.5] * sides + [0.02])
    bounds = np.log([LENGTHS] * sides + [NUGGETS])
    options = {"maxiter": 40, "ftol": 1e-5}
    found = minimize(deviance, start, (x[some], y[some]), jac=True, bounds=bounds, options=options)
    return np.asarray(found.x)


@dataclass(frozen=True, eq=False)
class Kriging:
    """Past `CENTRES` points, all are fitted through the correlations with a sample of them."""

    lengths: np.ndarray
    centres: np.ndarray
    trend: float
    coefficients: np.ndarray
    left_out: np.ndarray  # each point's prediction from all the others

    @classmethod
    def fit(
        cls, x: np.ndarray, y: np.ndarray, rng: np.random.Generator, logs: np.ndarray | None = None
    ) -> Self:
        logs = tuned(x, y, rng) if logs is None else logs
        lengths, nugget = np.exp(logs[:-1]), np.exp(logs[-1])
        centres = x[rng.permutation(len(y))[:CENTRES]] / lengths
        values, vectors = eigh(correlation(centres, centres))
        basis = vectors[:, values > 1e-10] / np.sqrt(values[values > 1e-10])
        # Kriging is ridge regression on these features, with the trend unpenalised.
        features = np.column_stack([correlation(x / lengths, centres) @ basis, np.ones(len(y))])
        penalty = np.diag([nugget] * basis.shape[1] + [0])
        solved = cho_solve(cho_factor(features.T @ features + penalty), features.T)
        weights, leverage = solved @ y, np.einsum("ij,ji->i", features, solved)
        left_out = y - (y - features @ weights) / np.maximum(1 - leverage, 1e-9)
        return cls(lengths, centres, weights[-1], basis @ weights[:-1], left_out)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        parts = np.array_split(x / self.lengths, 1 + len(x) // AT_ONCE)
        return self.trend + np.concatenate(
            [correlation(part, self.centres) @ self.coefficients for part in parts]
        )
