"""Making a population table cover the same people and years as the table of cases."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import listed
from analysis.place.amounts import Amounts
from analysis.place.join import loose
from analysis.place.strata import UNKNOWN
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.table import Table, as_text

PERIOD_WORDS = {"year", "years", "yr", "period", "jahr", "año", "ano", "année", "anno", "jaar"}
GROUP_WORDS = {"sex", "gender", "race", "ethnicity", "geschlecht", "sexo", "sexe"}
YEARS = r"(19|20)\d\d( ?[-–/] ?\d{2,4})?"
TOO_MANY = 20  # a group that would have had so many cases, and has no row, was not studied


def period_column(data: pd.DataFrame) -> str | None:
    """The first column that is headed like a period and holds years."""
    for name in data.columns[:100]:
        heading = set(words(name))
        if heading & PERIOD_WORDS and not heading & {"birth", "born", "person"}:
            labels = as_text(data[name].drop_duplicates().head(500))
            if labels[labels != ""].str.fullmatch(YEARS).all() and (labels != "").any():
                return str(name)
    return None


def matching_population(
    cases: Amounts, people: Amounts, by_period: bool, notices: list[str]
) -> Amounts:
    """Without the sexes and years that the cases lack, and for as many years as they have.

    With `by_period`, the caller takes the years one at a time.
    """
    for name in cases.table.data.columns:
        if GROUP_WORDS.intersection(words(name)) and people.table.find(name):
            people = _studied(cases, people, name, notices)
    ours, theirs = period_column(cases.table.data), period_column(people.table.data)
    if by_period or not (ours or theirs):
        return people
    years = _labels(cases.table, ours).unique() if ours else []
    if not theirs:
        if len(years) > 1:
            notices.append(
                f"The population is counted once for each of the {len(years)} periods in '{ours}'."
            )
        return replace(people, values=people.values * len(years))
    known = _labels(people.table, theirs)
    if not ours:
        if known.nunique() > 1:
            notices.append(
                Caution(
                    f"The population is added up over the {known.nunique()} periods in '{theirs}'. "
                    "Rates are right only if the cases are of the same periods."
                )
            )
        return people
    if not set(years) <= set(known):
        if known.nunique() == 1 and len(years) > 1:
            notices.append(
                f"The population of {known[0]} is counted once for each of {len(years)} periods."
            )
            return replace(people, values=people.values * len(years))
        if known.nunique() > 1:
            notices.append(
                Caution(
                    f"The periods in '{ours}' are not all in the population table, so rates may "
                    "be off."
                )
            )
        return people
    within = known.between(min(years), max(years)).to_numpy()
    if not within.all():
        notices.append(
            f"Left out the population of {listed(known[~within].unique())}, outside the cases' "
            "years."
        )
    return people.only(within)


def _labels(table: Table, column: str) -> pd.Series:
    position, distinct = table.text(column, "covariates").factorize()
    return loose(pd.Series(distinct)).take(position).reset_index(drop=True)


def _studied(cases: Amounts, people: Amounts, column: str, notices: list[str]) -> Amounts:
    ours, theirs = set(_labels(cases.table, column)) - set(UNKNOWN), _labels(people.table, column)
    sizes = pd.Series(np.nan_to_num(people.values)).groupby(theirs).sum()
    if not ours or not ours <= set(sizes.index):
        return people
    expected = sizes * np.nansum(cases.values) / (sizes.sum() or 1)
    absent = [
        level
        for level in sizes.index
        if level not in ours and (len(ours) == 1 or expected[level] > TOO_MANY)
    ]
    if absent:
        notices.append(
            Caution(
                f"No row of cases has '{column}' {listed(absent)}, so those people are left out "
                "of the population."
            )
        )
    return people.only(~theirs.isin(absent).to_numpy())
