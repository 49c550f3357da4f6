"""The tables that compare latent classes on covariates and outcomes."""

from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from analysis.results import Column, no_rows, safe
from analysis.symptoms import three_step
from analysis.symptoms.shown import CLUSTER, Makers, Shown
from analysis.symptoms.three_step import Estimates, holm
from analysis.symptoms.variables import Variable, design

FEWEST = 5  # patients in each class, for a comparison
TERM = safe(variable="Variable", term="Term")
INTERVAL = safe(lower="From", upper="To")
ADJUSTED = {
    "p_adjusted": Column("Adjusted p", "safe", help="By Holm's method, within the variable.")
}
ODDS = {
    **TERM,
    **CLUSTER,
    "odds_ratio": Column("Odds ratio", "safe", help="Against class 1, given the other covariates."),
    **INTERVAL,
    **safe(coefficient="Log odds", error="Standard error", p_value="p"),
    **ADJUSTED,
}
SCHEMA = {
    "predictors": ODDS,
    "means": {
        **TERM,
        **CLUSTER,
        "patients": Column("Patients assigned", "count"),
        **{
            name: Column(label, "derived", "patients")
            for name, label in (
                ("mean", "Mean or share"),
                ("error", "Standard error"),
                ("lower", "From"),
                ("upper", "To"),
            )
        },
    },
    "differences": {
        **TERM,
        **safe(name="Class", other="Less", difference="Difference", p_value="p"),
        **ADJUSTED,
    },
    "associations": {
        **safe(variable="Variable", role="Role"),
        "patients": Column("Patients", "count"),
        "p_value": Column("p", "safe", help="Wald's test of no difference between the classes."),
        "p_adjusted": Column("Adjusted p", "safe", help="By Holm's method, over the variables."),
    },
}
Means = list[tuple[Variable, np.ndarray, tuple[Estimates, Estimates]]]


def makers(shown: Shown) -> Makers:
    shown = shown.by("lca")
    means, odds = cache(partial(_class_means, shown)), cache(partial(_odds, shown))
    return {
        "predictors": lambda: odds_table(shown, odds()[1]),
        "means": lambda: _means(shown, means()),
        "differences": lambda: _differences(shown, means()),
        "associations": lambda: _associations(shown, means(), *odds()),
    }


def usable(shown: Shown, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of `values` that are classified and whole, in a fixed order, and their patterns."""
    pattern = shown.selection.pattern
    rows = np.flatnonzero((pattern >= 0) & ~np.isnan(values).any(axis=1))
    rows = rows[np.lexsort((*values[rows].T, pattern[rows]))]
    return values[rows], pattern[rows]


def _errors(shown: Shown, assigned: np.ndarray) -> np.ndarray | None:
    assert shown.grouping.latent is not None
    enough = np.bincount(assigned, minlength=shown.count).min() >= FEWEST
    return three_step.misclassification(shown.grouping.latent) if enough else None


def _unknown(classes: int, terms: int) -> Estimates:
    return Estimates(np.full((classes, terms), np.nan), np.full((classes * terms,) * 2, np.nan))


def _odds(shown: Shown) -> tuple[int, Estimates]:
    """The patients who have every covariate, and the log odds."""
    if not shown.study.covariates:
        return 0, _unknown(shown.count - 1, 1)
    matrix, pattern = usable(shown, design(shown.study.covariates))
    if (errors := _errors(shown, assigned := shown.grouping.labels[pattern])) is None:
        return len(matrix), _unknown(shown.count - 1, matrix.shape[1])
    return len(matrix), three_step.predictors(matrix, assigned, errors)


def _class_means(shown: Shown) -> Means:
    found = []
    for each in {
        each.name: each for each in shown.study.outcomes + shown.study.covariates
    }.values():
        values, pattern = usable(shown, each.values)
        assigned = shown.grouping.labels[pattern]
        if (errors := _errors(shown, assigned)) is None:
            means = (_unknown(shown.count, len(each.terms)),) * 2
        else:
            means = three_step.class_means(values, assigned, errors)
        found.append((each, np.bincount(assigned, minlength=shown.count), means))
    return found


def _two_sided(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    return 2 * ndtr(-np.abs(values) / np.where(errors > 0, errors, np.nan))


def _frame(rows: list[tuple[object, ...]], name: str, labels: int) -> pd.DataFrame:
    """A table whose columns after the first `labels` are numbers, even if it has no rows."""
    columns = list(SCHEMA[name])
    return pd.DataFrame(rows, columns=columns) if rows else no_rows(columns, *columns[:labels])


def odds_table(shown: Shown, odds: Estimates) -> pd.DataFrame:
    z, rows, first = ndtri(1 - shown.settings.level / 2), [], 1
    for each in shown.study.covariates:
        terms = [f"{term} against {each.terms[0]}" for term in each.terms[1:]] or ["per unit"]
        values, errors = (
            part[:, first : first + len(terms)].T for part in (odds.values, odds.errors)
        )
        p_values, first = _two_sided(values, errors), first + len(terms)
        adjusted = holm(p_values.ravel()).reshape(values.shape)
        for (t, k), value in np.ndenumerate(values):
            ratios = np.exp((value + z * errors[t, k] * np.array([0, -1, 1])).clip(-700, 700))
            numbers = (*ratios, value, errors[t, k], p_values[t, k], adjusted[t, k])
            rows.append((each.name, terms[t], k + 2, shown.names[k + 1], *numbers))
    return _frame(rows, "predictors", 4)


def _shown_terms(variable: Variable) -> range:
    """Of two categories, one says it all."""
    return range(len(variable.terms) == 2, len(variable.terms))


def _means(shown: Shown, found: Means) -> pd.DataFrame:
    """The weights can carry a share past 0 or 1, where it is cut off."""
    z, rows = ndtri(1 - shown.settings.level / 2), list[tuple[object, ...]]()
    for each, sizes, (means, _) in found:
        errors = means.errors
        if len(each.terms) > 1:  # no smaller than Agresti and Coull's, which holds without events
            padded = sizes[:, None] + z**2
            share = (means.values.clip(0, 1) * sizes[:, None] + z**2 / 2) / padded
            errors = np.maximum(errors, np.sqrt(share * (1 - share) / padded))
        limits = (0, 1) if len(each.terms) > 1 else (-np.inf, np.inf)
        for t in _shown_terms(each):
            for k, (mean, error) in enumerate(zip(means.values[:, t], errors[:, t], strict=True)):
                mean, lower, upper = (mean + z * error * np.array([0, -1, 1])).clip(*limits)
                named = (each.name, each.terms[t] or "mean", k + 1, shown.names[k])
                rows.append((*named, sizes[k], mean, error, lower, upper))
    return _frame(rows, "means", 4)


def _differences(shown: Shown, found: Means) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = []
    for each, _, means in found:
        pairs = [
            (t, b, a) for t in _shown_terms(each) for a, b in combinations(range(shown.count), 2)
        ]
        term, later, earlier = np.array(pairs, int).reshape(-1, 3).T
        first, second = later * len(each.terms) + term, earlier * len(each.terms) + term
        values, spreads = means[0].values.ravel(), (kind.covariance for kind in means)
        variance = np.max(
            [c[first, first] + c[second, second] - 2 * c[first, second] for c in spreads], axis=0
        )
        differences = values[first] - values[second]
        p_values = _two_sided(differences, np.sqrt(variance.clip(0)))
        for (t, b, a), *numbers in zip(pairs, differences, p_values, holm(p_values), strict=True):
            rows.append(
                (each.name, each.terms[t] or "mean", shown.names[b], shown.names[a], *numbers)
            )
    return _frame(rows, "differences", 4)


def _associations(shown: Shown, found: Means, patients: int, odds: Estimates) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = []
    others, first = np.eye(shown.count - 1), 1
    for each in shown.study.covariates:
        terms = np.eye(odds.values.shape[1])[first : (first := first + each.contrasts.shape[1])]
        rows.append((each.name, "Covariate", patients, odds.wald(np.kron(others, terms)), np.nan))
    outcomes = {each.name for each in shown.study.outcomes}
    for each, sizes, means in found:
        if each.name in outcomes:
            terms = np.eye(len(each.terms))[len(each.terms) > 1 :]
            contrasts = np.kron(np.diff(np.eye(shown.count), axis=0), terms)
            p_value = np.fmax(means[0].wald(contrasts), means[1].wald(contrasts))
            rows.append((each.name, "Outcome", sizes.sum(), p_value, np.nan))
    table = _frame(rows, "associations", 2)
    return table.assign(p_adjusted=holm(table["p_value"].to_numpy()))
