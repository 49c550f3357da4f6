"""Covariates and outcomes: measurements, or categories."""

from dataclasses import dataclass

import numpy as np

from analysis.errors import InputError, counted, listed
from analysis.results import Caution
from analysis.symptoms.answers import Answers, key_of
from analysis.symptoms.settings import AnswerSettings
from analysis.table import Table

MOST_CATEGORIES, MOST_TERMS = 30, 60


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` has a column for each of `terms`, and NaN for blanks.

    Categories are columns of 0 and 1, the commonest first. A measurement has the one term ''.
    """

    name: str
    terms: list[str]
    values: np.ndarray

    @property
    def contrasts(self) -> np.ndarray:
        """The columns without the reference category."""
        return self.values[:, len(self.terms) > 1 :]


def read_variables(
    table: Table, settings: AnswerSettings, notices: list[str]
) -> tuple[list[Variable], list[Variable]]:
    covariates, outcomes = (
        [_variable(table, name, role) for name in dict.fromkeys(getattr(settings, role))]
        for role in ("covariates", "outcomes")
    )
    codes = [key for key in map(key_of, settings.missing) if isinstance(key, float)]
    for each in {each.name: each for each in covariates + outcomes}.values():
        if blank := np.count_nonzero(np.isnan(each.values[:, 0])):
            notices.append(
                f"'{each.name}' is blank for {counted(blank, 'patient')}, who are left out of "
                "the comparisons that use it."
            )
        if each.terms == [""] and (odd := _far_codes(each.values[:, 0], codes)):
            notices.append(
                Caution(
                    f"'{each.name}' holds {listed(f'{code:g}' for code in odd)}, taken as a value. "
                    "If that is a code for no answer, clear those cells."
                )
            )
    if covariates:
        _refuse_collinear(covariates)
    return covariates, outcomes


def design(covariates: list[Variable]) -> np.ndarray:
    """An intercept and the covariates' contrasts."""
    return np.hstack([np.ones((len(covariates[0].values), 1)), *(c.contrasts for c in covariates)])


def _variable(table: Table, name: str, role: str) -> Variable:
    column = table.column(name, role)
    distinct = column.nunique()
    answers = Answers.of(column if distinct <= 1000 else column.dropna().head(1000))
    numbers = np.array([*(isinstance(key, float) for key in answers.keys), False, False])
    if len(answers.keys) < 2:
        raise InputError(f"'{name}' is the same for everyone, so it cannot be compared.", role)
    if answers.numeric and len(answers.keys) > 2 and distinct <= 1000:
        values = np.array([*answers.keys, np.nan, np.nan])[answers.codes]
        table.refuse(np.abs(values) > 1e15, name, role, "is too large", "Correct it.")
        return Variable(name, [""], values[:, None])
    if len(answers.keys) > 2 and numbers.sum() > 0.8 * len(answers.keys):
        return Variable(name, [""], table.numbers(name, role)[:, None])
    if len(answers.keys) > MOST_CATEGORIES or distinct > 1000:
        raise InputError(
            f"'{name}' has {distinct:,} different values, and the limit is {MOST_CATEGORIES} "
            "categories. Merge some, or take it out.",
            role,
        )
    codes, labels = answers.codes, answers.labels
    if answers.yes_no and len(set(answers.affirmed)) == 2:
        codes = np.array([*answers.affirmed, -1, -1])[codes]
        labels, order = ["0", "1"] if answers.numeric else ["No", "Yes"], np.arange(2)
    else:
        order = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
    values = np.where(codes[:, None] < 0, np.nan, codes[:, None] == order)
    return Variable(name, [labels[at] for at in order], values)


def _far_codes(values: np.ndarray, declared: list[float]) -> list[float]:
    """The declared or usual codes for no answer that lie well outside the other values."""
    known = np.unique(values[~np.isnan(values)])
    coded = np.isin(known, [*declared, -999, -99, -9, -1, 99, 888, 999, 9999])
    if coded.all():
        return []
    low, high = known[~coded][[0, -1]]
    far = np.abs(known - (low + high) / 2) > high - low
    return list(known[coded & (far | ((known < 0) & (low > 0)))])


def _refuse_collinear(covariates: list[Variable]) -> None:
    matrix = design(covariates)
    matrix = matrix[~np.isnan(matrix).any(axis=1)]
    if matrix.shape[1] > min(MOST_TERMS, len(matrix) - 1):
        raise InputError(
            f"The covariates make {counted(matrix.shape[1] - 1, 'term')} for the "
            f"{counted(len(matrix), 'patient')} who have them all. There can be at most "
            f"{MOST_TERMS - 1}, and fewer than patients. Take some out.",
            "covariates",
        )
    centred = matrix[:, 1:] - matrix[:, 1:].mean(axis=0)
    own = np.abs(np.diag(np.linalg.qr(centred, mode="r")))
    if len(empty := np.flatnonzero(own <= 1e-7 * np.linalg.norm(centred, axis=0))):
        names = [each.name for each in covariates for _ in each.contrasts.T]
        raise InputError(
            f"Among the patients who have every covariate, '{names[empty[0]]}' follows from the "
            "others or lacks a category, so its effect cannot be told apart. Take it out.",
            "covariates",
        )
