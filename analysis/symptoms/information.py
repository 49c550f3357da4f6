"""The covariance of a latent class model's estimates, by Louis's (1982) identity.

With z_ik the score of patient i if known to be in class k, τ the posterior and s_i = Σ_k τ_ik z_ik,

    information = Σ_i [ Σ_k τ_ik (complete information_ik − z_ik z_ik') + s_i s_i' ].

Parameters are logits: first the classes' against class 1 for each column of a design matrix,
then each class's answers against the item's likeliest. Those at the boundary are held fixed.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from analysis.symptoms.latent import Latent, identified
from analysis.symptoms.patterns import Patterns

BOUNDARY = 1e-6
MOST_PARAMETERS = 2500


def membership_information(
    design: np.ndarray, prior: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Σ_i w_i (diag(p_i) − p_i p_i') ⊗ x_i x_i', without class 1."""
    spread = (prior[:, 1:, None] * design[:, None, :]).reshape(len(design), -1)
    own = [(design.T * (weights * column)) @ design for column in prior.T[1:]]
    return block_diag(*own) - (spread.T * weights) @ spread


def information(
    patterns: Patterns,
    probabilities: np.ndarray,
    posterior: np.ndarray,
    design: np.ndarray,
    prior: np.ndarray,
    from_scores: bool,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The information matrix, and each class's free answers, in the matrix's order."""
    classes, weights = posterior.shape[1], patterns.weights
    free = [_free_answers(patterns, column) for column in probabilities.T]
    logits = design.shape[1] * (classes - 1)
    edges = logits + np.cumsum([0, *map(len, free)])
    matrix = np.zeros((edges[-1], edges[-1]))
    for part, given, asked in patterns.indicators():
        scores = np.zeros((len(given), edges[-1]))
        for k, answers in enumerate(free):
            at = np.r_[:logits, edges[k] : edges[k + 1]]
            surprise = (np.eye(classes)[k] - prior[part])[:, 1:, None] * design[part][:, None, :]
            residual = given[:, answers] - asked[:, answers] * probabilities[answers, k]
            known = np.hstack([surprise.reshape(len(given), logits), residual])
            scores[:, at] += known * posterior[part, k, None]
            if not from_scores:
                matrix[np.ix_(at, at)] -= (known.T * (weights[part] * posterior[part, k])) @ known
        matrix += (scores.T * weights[part]) @ scores
    if not from_scores:
        answered = np.add.reduceat(
            patterns.tally(posterior * weights[:, None]), patterns.edges[:-1]
        )
        blocks = [
            (answered[patterns.item, k, None] * _spread(column, patterns.item))[np.ix_(at, at)]
            for k, (column, at) in enumerate(zip(probabilities.T, free, strict=True))
        ]
        if logits:
            blocks.insert(0, membership_information(design, prior, weights))
        matrix += block_diag(*blocks)
    return matrix, free


def inverse(matrix: np.ndarray) -> np.ndarray:
    """The inverse of an information matrix; NaN if the data do not fix every parameter."""
    diagonal = np.diag(matrix)
    if (diagonal > 0).all():
        scale = np.outer(diagonal**-0.5, diagonal**-0.5)
        values, vectors = np.linalg.eigh(matrix * scale)
        if values.min(initial=1) > 1e-7:
            return (vectors / values) @ vectors.T * scale
    return np.full_like(matrix, np.nan)


@dataclass(frozen=True, eq=False)
class Errors:
    """Standard errors, laid out like a model. NaN at the boundary, or everywhere with a `cause`."""

    model: np.ndarray
    cause: str = ""


def standard_errors(latent: Latent, from_scores: bool) -> Errors:
    patterns, classes = latent.patterns, latent.classes
    errors = np.full_like(latent.model, np.nan)
    if classes * int((patterns.levels - 1).sum()) > MOST_PARAMETERS:
        return Errors(errors, f"the model has over {MOST_PARAMETERS:,} parameters")
    prior = np.broadcast_to(latent.shares, latent.posterior.shape)
    design = np.ones((len(patterns), 1))
    matrix, free = information(
        patterns, latent.probabilities, latent.posterior, design, prior, from_scores
    )
    covariance = inverse(matrix)
    if np.isnan(covariance).any() or not identified(tuple(patterns.levels.tolist()), classes):
        return Errors(errors, "the data do not fix every parameter, so other estimates fit as well")

    def delta(jacobian: np.ndarray, start: int) -> np.ndarray:
        at = slice(start, start + jacobian.shape[1])
        return np.sqrt(((jacobian @ covariance[at, at]) * jacobian).sum(axis=1))

    errors[-1], start = delta(_spread(latent.shares, np.zeros(classes))[:, 1:], 0), classes - 1
    for k, answers in enumerate(free):
        errors[:-1, k] = delta(
            _spread(latent.probabilities[:, k], patterns.item)[:, answers], start
        )
        start += len(answers)
    return Errors(np.where(np.abs(latent.model - 0.5) < 0.5 - BOUNDARY, errors, np.nan))


def _spread(probabilities: np.ndarray, item: np.ndarray) -> np.ndarray:
    """The derivative of probabilities by their logits."""
    return np.diag(probabilities) - np.outer(probabilities, probabilities) * (item[:, None] == item)


def _free_answers(patterns: Patterns, probabilities: np.ndarray) -> np.ndarray:
    free = probabilities > BOUNDARY
    free[np.lexsort((-probabilities, patterns.item))[patterns.edges[:-1]]] = False
    return np.flatnonzero(free)
