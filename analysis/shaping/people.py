"""Keeping a population to the people, places and years whose cases were kept."""

import numpy as np

from analysis.errors import InputError, listed
from analysis.reading.cells import CODE_WORDS, words
from analysis.reading.labels import PLACES
from analysis.results import Caution
from analysis.series.dates import is_dated, period_column, years_by_row
from analysis.series.groups import AGE_HEADINGS, RACE_WORDS, SEX_WORDS, SEXES, canonical
from analysis.shaping.conditions import SIDES, matching, year_shares
from analysis.table import Table

TRAITS = {"age": AGE_HEADINGS, "sex": SEX_WORDS, "race": RACE_WORDS}
Conditions = dict[tuple[str, str], list[str]]


def of_same_people(cases: Table, people: Table, notices: list[str]) -> Table:
    """`people` under the conditions that `cases` were shaped by, as far as it has the columns."""
    rest = {each: values for each, values in cases.kept.items() if not is_dated(each[0])}
    for trait, said in TRAITS.items():
        ours, theirs = _about(cases.kept, said), _about(people.kept, said)
        rest = {each: values for each, values in rest.items() if each not in ours}
        if ours and not theirs and (column := people.heading(said)):
            people = _applied(
                people, {(column, sign): ours[name, sign] for name, sign in ours}, notices
            )
        elif _spelled(ours) != _spelled(theirs):
            chosen = [listed(_spelled(each)) or "not at all" for each in (ours, theirs)]
            notices.append(
                Caution(
                    f"The cases were chosen by {trait} ({chosen[0]}) otherwise than the population "
                    f"({chosen[1]}). Rates are right only if both are of the same people."
                )
            )
    shared = {each: values for each, values in rest.items() if people.find(each[0])}
    people = _applied(people, shared, notices)
    if cases.kept and period_column(people.data) and (years := years_by_row(people)) is not None:
        shares = year_shares(cases.kept, np.unique(years[~np.isnan(years)]).astype(int))
        unwanted = np.isin(years, shares.index[shares == 0])
        if 0 < unwanted.sum() < len(years):
            notices.append(
                f"Left out the population of {listed(shares.index[shares == 0])}, as for the cases."
            )
            people = people.without(unwanted)
    return people


def refuse_other_places(cases: Table, people: Table) -> None:
    """Areas that a condition removed must not come back as having had no cases."""
    if any((PLACES | {"fips", "geoid"}).intersection(words(name)) for name, _ in people.kept):
        return
    for name, _ in cases.kept:
        if (PLACES | CODE_WORDS - {"id", "code"}).intersection(words(name)) and not people.find(
            name
        ):
            raise InputError(
                f"The cases were chosen by '{name}', which the population table lacks, so its "
                "other areas may have had cases. Leave those out, or choose its rows too.",
                "unlisted",
            )


def _about(conditions: Conditions, said: set[str]) -> Conditions:
    return {
        each: values for each, values in conditions.items() if said.intersection(words(each[0]))
    }


def _level(label: str) -> str:
    return SEXES.get(canonical(label), canonical(label))


def _spelled(conditions: Conditions) -> list[str]:
    return sorted(
        f"{sign} {_level(each)}" for (_, sign), values in conditions.items() for each in values
    )


def _applied(people: Table, conditions: Conditions, notices: list[str]) -> Table:
    for (column, sign), values in conditions.items():
        if sign not in SIDES:
            own = {_level(label): label for label in people.text(column, "where").unique()}
            values = [
                own.get(_level(each), each) for each in values if sign == "=" or _level(each) in own
            ]
        said = list[str]()
        try:
            people = (
                people.without(~matching(people, column, sign, values, said)) if values else people
            )
        except InputError as error:
            raise InputError(
                f"The population must be of the same people as the cases, so choose its rows "
                f"too. {error.message}",
                "population.where",
            ) from error
        notices += [f"In the population, as for the cases: {each}" for each in said]
    return people
