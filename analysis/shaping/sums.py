"""Which columns can be added up, and their sums where parts are repeated or suppressed."""

import re
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.reading.cells import KINDS, words
from analysis.reading.labels import PLACES
from analysis.reading.meanings import is_count, is_population
from analysis.reading.upload import Upload
from analysis.results import Caution
from analysis.series.dates import years_by_row
from analysis.series.groups import AGE_HEADINGS, RACE_WORDS, SEX_WORDS
from analysis.shaping.settings import ROWS, Shaping
from analysis.table import Table

RATE = re.compile(r"(?i)%|(\b|_)(rates?|asr|percent|pct|ratio|share|median|per|taux|tasa)(\b|_)")
RATE_IF_FRACTIONAL = {"incidence", "inzidenz", "prevalence", "mortality", "lower", "upper", "mean"}
PERSON_TIME = re.compile(r"(?i)years|months|weeks|days|time")
WITHIN_YEAR = {"date", "datum", "day", "week", "month", "quarter"}
OF_PEOPLE = PLACES | AGE_HEADINGS | SEX_WORDS
OF_PEOPLE |= RACE_WORDS | {"origin", "fips", "geoid", "tract", "zip", "kreis"}
OF_CASES = (
    OF_PEOPLE | WITHIN_YEAR | {"year", "jahr", "lat", "latitude", "lon", "longitude", "x", "y"}
)
GAPS = ("suppressed", "withheld", "absent")


def summed(table: Table, shaping: Shaping) -> list[str]:
    """The columns to add; none if the rows are to be counted."""
    if ROWS in shaping.add and len(shaping.add) > 1:
        raise InputError("Count the rows or add columns, but not both.", "add")
    used = {*shaping.by, shaping.age, shaping.date}
    amounts = [
        name
        for name in table.data.select_dtypes("number")
        if name not in used and (is_count(name) or not OF_CASES.intersection(words(name)))
    ]
    if amounts and not shaping.add:
        raise InputError(
            f"The table has {listed(amounts, 3)}. Choose the columns to add, or say that each row "
            "is one case.",
            "add",
        )
    names = [str(table.column(name, "add").name) for name in shaping.add if name != ROWS]
    for name in names:
        doubtful = RATE_IF_FRACTIONAL.intersection(words(name)) and not is_count(name)
        if RATE.search(name) or (doubtful and (table.numbers(name, "add") % 1 > 0).any()):
            raise InputError(
                f"'{name}' is a rate or the like, which cannot be added up. Add the counts and "
                "the populations.",
                "add",
            )
    return list(dict.fromkeys(names))


def people_once(
    table: Table, name: str, group: np.ndarray, dated: bool, notices: list[str]
) -> np.ndarray:
    """The column, such that its sum counts nobody twice in a year, or in a `dated` group."""
    values = table.amounts(name, "add")
    if not is_population(name):
        return values
    headings = {each: {*words(each)} for each in table.data if each != name}
    fine = [each for each in headings if headings[each] & WITHIN_YEAR]
    years = None if dated else years_by_row(table)
    keys = [group, *([] if years is None else [years])]
    own = [table.data[each] for each in headings if headings[each] & OF_PEOPLE or each in fine]
    people = pd.Series(values).groupby([*keys, *own], dropna=False)
    size, different = people.size(), people.nunique()
    if size.max() > 1 >= different.max():  # as for each cancer site
        notices.append(f"'{name}' is repeated in rows of the same people, and counts once.")
        values = np.where(people.cumcount() == 0, people.transform("max"), 0)
    elif (different < people.count())[(size > 1) & (people.max() >= 100)].mean() > 0.5:
        raise InputError(
            f"'{name}' is repeated in some rows of a place and differs in others, so it is "
            "unclear how many people there are. Keep rows that share one population.",
            "where",
        )
    if not fine or PERSON_TIME.search(name):
        return values
    labels = [table.data[each] for each in table.worded if each not in fine and each != name]
    periods = table.data.groupby(fine, dropna=False).ngroup()
    repeats = periods.groupby([*keys, *labels], dropna=False).transform("nunique").to_numpy()
    if repeats.max() > 1:
        notices.append(f"'{name}' is averaged over '{fine[0]}', as the people are the same.")
    return values / repeats


def sum_of(
    upload: Upload, values: np.ndarray, name: str, group: np.ndarray, known_parts: bool
) -> tuple[np.ndarray, dict[str, Any]]:
    """A sum with a missing part is missing, or else that of its `known_parts` and flagged.

    It has bounds if the part is suppressed, and is provisional if any of its rows is.
    """
    size, status, gap = group.max() + 1, upload.status, np.isnan(values)
    own = status[status["column"] == name]
    own = own[own["status"].isin(GAPS).to_numpy() == gap[own["row"]]]
    rows, hidden = own["row"].to_numpy(), gap[own["row"]]
    # Gaps outrank flags; among either, the first of `KINDS` is the most telling.
    rank = np.full(len(values), 2 * len(KINDS))
    rank[status["row"][status["status"] == "provisional"]] = len(KINDS) + KINDS.index("provisional")
    rank[gap] = KINDS.index("absent")
    rank[rows] = own["status"].cat.codes.to_numpy() + len(KINDS) * ~hidden
    first = pd.Series(rank).groupby(group).min().to_numpy()
    marked = np.flatnonzero(first < 2 * len(KINDS))
    lower, upper = np.nan_to_num(values), values.copy()
    lower[rows[hidden]], upper[rows[hidden]] = own["lower"].fillna(0)[hidden], own["upper"][hidden]
    sums, kinds = np.bincount(group, values, size).round(9), first % len(KINDS)
    if known_parts:
        short = np.isnan(sums) & (np.bincount(group, ~gap, size) > 0)
        sums[short] = np.bincount(group, np.nan_to_num(values), size)[short]
        kinds[short] = KINDS.index("flagged")
    bounded = first[marked] == KINDS.index("suppressed")
    return sums, {
        "row": marked,
        "status": kinds[marked],
        "lower": np.where(bounded, np.bincount(group, lower, size)[marked], np.nan),
        "upper": np.where(bounded, np.bincount(group, upper, size)[marked], np.nan),
    }


def account_gaps(name: str, values: np.ndarray, group: np.ndarray, known_parts: bool) -> list[str]:
    if not (sums := len(np.unique(group[np.isnan(values)]))):
        return []
    outcome = (
        "Their known parts are taken, as chosen, so they may be too low."
        if known_parts
        else f"They are missing too, unless you choose to take their known parts: with those, the "
        f"total is {np.nansum(values):,.10g}."
    )
    return [
        Caution(f"{counted(sums, 'sum')} of '{name}' had a suppressed or missing part. {outcome}")
    ]
