"""Latent class regression in one step: the covariates help to form the classes."""

import numpy as np
import pandas as pd

from analysis.chunks import Runner, stream
from analysis.errors import InputError
from analysis.results import Result, safe
from analysis.symptoms import covariates, em, latent, three_step
from analysis.symptoms.information import information, inverse, membership_information
from analysis.symptoms.patterns import Patterns
from analysis.symptoms.settings import SymptomSettings
from analysis.symptoms.shown import Shown
from analysis.symptoms.variables import design

STARTS, STEPS, TOLERANCE = 12, 5000, 1e-9
SCHEMA = {
    "fit": safe(classes="Classes", loglik="Log-likelihood", parameters="Parameters", bic="BIC"),
    "predictors": covariates.ODDS,
    "probabilities": safe(item="Item", answer="Answer", cluster="Class", probability="Probability"),
}


def _patients(shown: Shown) -> tuple[Patterns, np.ndarray, np.ndarray]:
    """A pattern for each patient who has every covariate, the design, and its way back."""
    if not shown.study.covariates or shown.count < 2:
        raise InputError("A regression needs covariates, and at least two classes.", "covariates")
    matrix, pattern = covariates.usable(shown, design(shown.study.covariates))
    patterns = shown.selection.patterns
    each = Patterns(patterns.codes[pattern], np.ones(len(pattern), int), patterns.levels)
    return each, *three_step.standardised(matrix)


def compute(shown: Shown, runner: Runner) -> None:
    """Start from the best model without covariates, and from others that fit less well."""
    patients, matrix, _ = _patients(shown)
    models = [shown.solutions.latent(shown.settings, shown.count).model] + [
        latent.try_starts(
            stream(shown.settings.seed, "regression", block), patients, shown.count, 2, 2
        ).model
        for block in range(STARTS)
    ]
    fits = runner.gather(_fit, [(patients, matrix, model) for model in models], "Fitting")
    _, probabilities, coefficients = max(fits, key=lambda fit: fit[0])
    scores = np.nan_to_num(np.concatenate([item.scores for item in shown.selection.items]))
    order = np.argsort(scores @ probabilities, kind="stable")
    logits = np.pad(coefficients.reshape(shown.count - 1, -1), ((1, 0), (0, 0)))[order]
    stored = shown.solutions.arrays
    stored["probabilities"], stored["coefficients"] = (
        probabilities[:, order],
        logits[1:] - logits[0],
    )


def _fit(
    patients: Patterns, matrix: np.ndarray, model: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """EM, with one damped Newton step for the coefficients in each."""
    probabilities, last = model[:-1], -np.inf
    coefficients = np.outer(
        np.log(model[-1, 1:] / model[-1, 0]), np.eye(matrix.shape[1])[0]
    ).ravel()
    for _ in range(STEPS):
        prior = three_step.log_prior(matrix, coefficients)
        logs, posterior = latent.mixture(prior + patients.gather(np.log(probabilities)))
        if abs(logs.sum() - last) < TOLERANCE:
            break
        last, prior = logs.sum(), np.exp(prior)
        probabilities = patients.shares(patients.tally(posterior) + em.TINY).clip(em.FLOOR)
        curvature = membership_information(matrix, prior, patients.weights)
        slope = ((posterior - prior).T[1:] @ matrix).ravel()
        step = np.linalg.solve(curvature + 1e-6 * np.eye(len(slope)), slope)
        coefficients = coefficients + step / max(1, np.abs(step).max())
    return last, probabilities, coefficients


def result(shown: Shown) -> Result[SymptomSettings]:
    patients, matrix, back = _patients(shown)
    stored = shown.solutions.arrays
    probabilities, coefficients = stored["probabilities"], stored["coefficients"].ravel()
    prior = three_step.log_prior(matrix, coefficients)
    logs, posterior = latent.mixture(prior + patients.gather(np.log(probabilities)))
    free = latent.parameters(patients.levels, shown.count) + len(coefficients) - shown.count + 1
    fit = (shown.count, logs.sum(), free, free * np.log(len(logs)) - 2 * logs.sum())

    def predictors() -> pd.DataFrame:
        scores = shown.settings.errors == "scores"
        known, _ = information(patients, probabilities, posterior, matrix, np.exp(prior), scores)
        known[np.diag_indices(len(coefficients))] += three_step.RIDGE
        covariance = inverse(known)[: len(coefficients), : len(coefficients)]
        return covariates.odds_table(shown, three_step.rescaled(coefficients, covariance, back))

    answers = [(item.name, label) for item in shown.selection.items for label in item.labels]
    rows = [(*answers[a], k + 1, value) for (k, a), value in np.ndenumerate(probabilities.T)]
    tables = {
        "fit": pd.DataFrame([fit], columns=list(SCHEMA["fit"])),
        "predictors": predictors(),
        "probabilities": pd.DataFrame(rows, columns=list(SCHEMA["probabilities"])),
    }
    return Result(tables, SCHEMA, shown.study.notices, shown.settings)
