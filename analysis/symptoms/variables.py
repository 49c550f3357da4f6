"""Covariates and outcomes: measurements, or categories."""

from dataclasses import dataclass

import numpy as np

from analysis.errors import InputError, counted, listed
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.symptoms.answers import Answers, codes_for
from analysis.symptoms.settings import AnswerSettings
from analysis.table import LARGEST, Table

MOST_CATEGORIES, MOST_TERMS = 30, 60
NOMINAL = {
    *("race", "ethnicity", "ethnic", "sex", "gender", "marital", "religion", "language", "type"),
    *("site", "centre", "center", "clinic", "hospital", "region", "country", "arm", "diagnosis"),
}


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
    roles = dict.fromkeys(settings.outcomes, "outcomes") | dict.fromkeys(
        settings.covariates, "covariates"
    )
    read = {name: _variable(table, name, role, settings, notices) for name, role in roles.items()}
    covariates, outcomes = (
        [read[name] for name in dict.fromkeys(names)]
        for names in (settings.covariates, settings.outcomes)
    )
    for each in read.values():
        if blank := np.count_nonzero(np.isnan(each.values[:, 0])):
            notices.append(
                f"'{each.name}' is blank for {counted(blank, 'patient')}, who are left out of "
                "the comparisons that use it."
            )
    if covariates:
        _refuse_collinear(covariates)
    return covariates, outcomes


def design(covariates: list[Variable]) -> np.ndarray:
    """An intercept and the covariates' contrasts."""
    return np.hstack([np.ones((len(covariates[0].values), 1)), *(c.contrasts for c in covariates)])


def _variable(
    table: Table, name: str, role: str, settings: AnswerSettings, notices: list[str]
) -> Variable:
    column = table.column(name, role)
    name, distinct = str(column.name), column.nunique()
    answers = Answers.of(column if distinct <= 1000 else column.dropna().head(1000))
    if (numbers := sum(isinstance(key, float) for key in answers.keys)) > 0.8 * len(answers.keys):
        plain = numbers == len(answers.keys) and distinct <= 1000
        values = (
            np.array([*answers.keys, np.nan, np.nan])[answers.codes]
            if plain
            else table.numbers(name, role)
        )
        table.refuse(np.abs(values) > LARGEST, name, role, "is too large", "Correct it.")
        values = _without_codes(table, name, values, settings, notices)
        levels = np.unique(values[~np.isnan(values)])
        chosen = any(name in table.find(each) for each in settings.categories)
        few = len(levels) <= 12 and not (levels % 1).any()
        labelled = any(letter.isalpha() for letter in answers.labels[0])
        if (
            len(levels) > 2
            and not chosen
            and not (few and (labelled or NOMINAL.intersection(words(name))))
        ):
            if few and levels[0] == 1:
                notices.append(
                    Caution(
                        f"'{name}' is taken as an amount. If its numbers stand for categories, "
                        "choose it under 'Numbers that are categories'."
                    )
                )
            return Variable(name, [""], values[:, None])
        answers = Answers.of(column.mask(np.isnan(values)))
    elif distinct <= 1000:
        answers = Answers.of(column, codes_for(name, settings.missing))
    if len(answers.keys) < 2:
        raise InputError(f"'{name}' is the same for everyone, so it cannot be compared.", role)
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
    if single := [labels[at] for at in order if np.count_nonzero(codes == at) == 1]:
        notices.append(
            Caution(f"In '{name}', only one patient has {listed(single)}. Is it a slip?")
        )
    values = np.where(codes[:, None] < 0, np.nan, codes[:, None] == order)
    return Variable(name, [labels[at] for at in order], values)


def _without_codes(
    table: Table, name: str, values: np.ndarray, settings: AnswerSettings, notices: list[str]
) -> np.ndarray:
    """Blank the column's own codes for no answer, and general ones that lie outside its range."""
    own, declared = (
        [key for key in codes_for(name, settings.missing, general) if isinstance(key, float)]
        for general in (False, True)
    )
    values = np.where(np.isin(values, own), np.nan, values)
    known, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    coded = np.isin(known, [*declared, -999, -99, -9, -1, 9, 99, 888, 999, 9999])
    if np.count_nonzero(~coded) < 2:
        return values
    low, high = known[~coded][[0, -1]]
    far = (np.abs(known - (low + high) / 2) > high - low) | ((known < 0) & (low > 0))
    for code, count, outside in zip(known[coded], counts[coded], far[coded], strict=True):
        remedy = f"If it stands for no answer, add '{name} = {code:g}' to 'Codes for no answer'."
        if outside and code in declared:
            values = np.where(values == code, np.nan, values)
        elif outside and count > 1 and code != 9:
            table.refuse(values == code, name, "missing", "lies far from the other values", remedy)
        elif outside or (code in declared and not low < code < high):
            notices.append(Caution(f"{code:g} in '{name}' is taken as a value. {remedy}"))
    return values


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
