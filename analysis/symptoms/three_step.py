"""Classes against covariates and outcomes, allowing for patients who were assigned wrongly.

D_ks is the chance that a patient of class k is assigned to class s. It is taken as known.

References
----------
Vermunt (2010), Political Analysis 18(4): predictors, by maximum likelihood.
Bolck, Croon and Hagenaars (2004), Political Analysis 12(1): outcomes, by the weights D⁻¹.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc

from analysis.symptoms.information import inverse, membership_information
from analysis.symptoms.latent import Latent, mixture

WORST_CONDITION = 100
RIDGE = 1e-4  # leaves the other terms their errors when one runs away
RUNAWAY = 10  # a standard error, on the logit of one standard deviation, that shows separation


def misclassification(latent: Latent) -> np.ndarray | None:
    """D, or None if it is nearly singular: the classes are then too blurred to compare."""
    confusion = latent.confusion
    errors = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1e-300)
    strengths = np.linalg.svd(errors, compute_uv=False)
    return errors if latent.classes > 1 and strengths[0] < WORST_CONDITION * strengths[-1] else None


def standardised(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The design with standard covariates, and the matrix that takes its coefficients back."""
    back = np.diag(np.append(1, 1 / np.maximum(design[:, 1:].std(axis=0), 1e-150)))
    back[0, 1:] = -design[:, 1:].mean(axis=0) * np.diag(back)[1:]
    return design @ back, back


def log_prior(design: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """log P(class | covariates), for coefficients by class (from 2) and then term."""
    logits = np.pad(design @ coefficients.reshape(-1, design.shape[1]).T, ((0, 0), (1, 0)))
    return logits - mixture(logits)[0][:, None]


@dataclass(frozen=True, eq=False)
class Estimates:
    """`values` by class and term, and the covariance of their flattened form."""

    values: np.ndarray
    covariance: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0)).reshape(self.values.shape)

    def wald(self, contrasts: np.ndarray) -> float:
        """The p-value for these combinations of the values all being zero."""
        if not len(contrasts) or np.isnan(self.errors.ravel()[contrasts.any(axis=0)]).any():
            return np.nan
        found = contrasts @ np.nan_to_num(self.values.ravel())
        spread = contrasts @ np.nan_to_num(self.covariance) @ contrasts.T
        return float(chdtrc(len(found), found @ inverse(spread) @ found))


def rescaled(coefficients: np.ndarray, covariance: np.ndarray, back: np.ndarray) -> Estimates:
    """Coefficients of a standardised design in the covariates' units. Runaway ones are NaN."""
    whole = np.kron(np.eye(len(coefficients) // len(back)), back)
    lost = np.where(np.diag(covariance) < RUNAWAY**2, 1, np.nan)
    values = (whole @ coefficients * lost).reshape(-1, len(back))
    return Estimates(values, whole @ covariance @ whole.T * np.outer(lost, lost))


def predictors(design: np.ndarray, assigned: np.ndarray, errors: np.ndarray) -> Estimates:
    """Log odds against class 1, maximising Σ_i log Σ_k P(k | x_i) D[k, assigned_i]."""
    design, back = standardised(design)
    evidence, ones = np.log(np.maximum(errors, 1e-300)).T[assigned], np.ones(len(design))

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        prior = log_prior(design, coefficients)
        logs, posterior = mixture(prior + evidence)
        return -logs.sum(), ((np.exp(prior) - posterior).T[1:] @ design).ravel()

    def curvature(coefficients: np.ndarray) -> np.ndarray:
        prior = log_prior(design, coefficients)
        hidden = membership_information(design, mixture(prior + evidence)[1], ones)
        return membership_information(design, np.exp(prior), ones) - hidden

    start = np.zeros(design.shape[1] * (len(errors) - 1))
    options = {"gtol": 1e-6, "maxiter": 100}
    found = minimize(loss, start, jac=True, hess=curvature, method="trust-exact", options=options).x
    return rescaled(found, inverse(curvature(found) + RIDGE * np.eye(len(found))), back)


def class_means(
    values: np.ndarray, assigned: np.ndarray, errors: np.ndarray
) -> tuple[Estimates, Estimates]:
    """Each class's mean of each column of `values`: with sandwich errors, and with pooled ones.

    The sandwich allows unequal variances, but is far too small in a class with hardly any
    events. Pooled errors hold there. A test takes the larger p-value of the two.
    """
    weights = np.linalg.inv(errors)[assigned]
    totals = weights.sum(axis=0)
    weights = weights / np.where(totals >= 1, totals, np.nan)
    means = weights.T @ values
    influence = (weights[:, :, None] * (values[:, None, :] - means)).reshape(len(values), -1)
    pooled = np.kron(weights.T @ weights, np.atleast_2d(np.cov(values.T)))
    return Estimates(means, influence.T @ influence), Estimates(means, pooled)


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values adjusted for their number, NaN counted in."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
