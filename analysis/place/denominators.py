"""Making a population table cover the same people and years as the table of cases."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed
from analysis.place.amounts import Amounts
from analysis.place.join import loose
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.dates import period_column
from analysis.table import UNKNOWN, Table

SEX_WORDS, GROUP_WORDS = {"sex", "gender", "geschlecht", "sexo", "sexe"}, {"race", "ethnicity"}
SEXES = dict.fromkeys(("f", "females", "woman", "women"), "female") | dict.fromkeys(
    ("m", "males", "man", "men"), "male"
)
SUMMED_WORDS = {"years", "pyears", "personyears", "py", "pyrs"}
TOO_MANY = 20  # a group that would have had so many cases, and has no row, was not studied


def same_people(cases: Amounts, people: Amounts, notices: list[str]) -> Amounts:
    """The population without a sex or race that the cases lack."""
    for name in cases.table.data.columns:
        heading = set(words(name))
        theirs = people.table.find(name) if heading & (SEX_WORDS | GROUP_WORDS) else []
        if heading & SEX_WORDS and not theirs:
            theirs = [other for other in people.table.data if SEX_WORDS.intersection(words(other))]
        if theirs:
            people = _studied(cases, people, (name, theirs[0]), notices)
    return people


def same_years(
    cases: Amounts, people: Amounts, time: str | None, gaps_count: bool, notices: list[str]
) -> Amounts:
    """The population for as many years as the cases have.

    With `time`, the caller takes the periods one at a time. With `gaps_count`, a year
    between the cases' first and last that has no row had no cases.
    """
    ours, theirs = time or period_column(cases.table.data), period_column(people.table.data)
    years = sorted(_labels(cases.table, ours).unique()) if ours else []
    known = _labels(people.table, theirs) if theirs else pd.Series([""])
    if (
        known.nunique() == 1
        and len(years) > 1
        and not (time and people.table.find(time) and not theirs)
    ):
        if SUMMED_WORDS.intersection(words(people.column)) or len(known[0]) > 4:
            notices.append(
                f"'{people.column}' is taken as the total over all {len(years)} periods."
            )
            return replace(people, values=people.values / (len(years) if time else 1))
        notices.append(
            Caution(
                f"'{people.column}' is counted once for each of the {len(years)} periods in "
                f"'{ours}'. If it is their total already, head it 'person-years'."
            )
        )
        return replace(people, values=people.values * (1 if time else len(years)))
    if time or known.nunique() == 1:
        return people
    if not set(years) <= set(known) or not years:
        notices.append(
            Caution(
                f"The population is added up over the {known.nunique()} periods in '{theirs}'. "
                "Rates are right only if the cases are of the same periods."
            )
        )
        return people
    kept = (known.between(years[0], years[-1]) if gaps_count else known.isin(years)).to_numpy()
    if not kept.all():
        notices.append(
            Caution(
                f"No row of cases is of {listed(known[~kept].unique())}, so that population is "
                "left out."
            )
        )
    return people.only(kept)


def refuse_other_years(cases: Amounts, people: Amounts) -> None:
    """Censuses of other years still place the people, but added up they give no rate."""
    ours, theirs = period_column(cases.table.data), period_column(people.table.data)
    if ours and theirs:
        known = set(_labels(people.table, theirs))
        if len(known) > 1 and (lacking := sorted(set(_labels(cases.table, ours)) - known)):
            raise InputError(
                f"The population table has no rows for {listed(lacking)}. Add them, or give one "
                "population for all periods.",
                "population",
            )


def _labels(table: Table, column: str) -> pd.Series:
    position, distinct = table.text(column, "covariates").factorize()
    return loose(pd.Series(distinct)).take(position).reset_index(drop=True)


def _studied(
    cases: Amounts, people: Amounts, columns: tuple[str, str], notices: list[str]
) -> Amounts:
    column = columns[0]
    ours = set(_labels(cases.table, column).replace(SEXES)) - set(UNKNOWN)
    theirs = _labels(people.table, columns[1]).replace(SEXES)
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
