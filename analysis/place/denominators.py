"""Making a population table cover the same kinds of people as the table of cases."""

import numpy as np
import pandas as pd

from analysis.errors import listed
from analysis.place.amounts import Amounts
from analysis.place.join import loose
from analysis.reading.cells import relabelled, words
from analysis.results import Caution
from analysis.series.groups import RACE_WORDS, SEX_WORDS, SEXES
from analysis.table import UNKNOWN, Table

TOO_MANY = 20  # a group that would have had so many cases, and has no row, was not studied


def same_people(cases: Amounts, people: Amounts, notices: list[str]) -> Amounts:
    """The population without a sex or race that the cases lack."""
    for name in cases.table.data.columns:
        heading = set(words(name))
        theirs = people.table.find(name) if heading & (SEX_WORDS | RACE_WORDS) else []
        if heading & SEX_WORDS and not theirs:
            theirs = [other for other in people.table.data if SEX_WORDS.intersection(words(other))]
        if theirs:
            people = _studied(cases, people, (name, theirs[0]), notices)
    return people


def labels_of(table: Table, column: str) -> pd.Series:
    return relabelled(table.text(column, "covariates"), loose)


def _studied(
    cases: Amounts, people: Amounts, columns: tuple[str, str], notices: list[str]
) -> Amounts:
    column = columns[0]
    ours = set(labels_of(cases.table, column).replace(SEXES)) - set(UNKNOWN)
    theirs = labels_of(people.table, columns[1]).replace(SEXES)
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
