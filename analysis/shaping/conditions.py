"""Choosing rows by conditions such as 'sex = F' and 'year >= 2010'."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from analysis.errors import InputError, counted, listed, shortened
from analysis.reading.cells import is_number
from analysis.series.axis import Clock
from analysis.series.dates import is_dated, read_dates
from analysis.series.groups import ages, are_ages, canonical
from analysis.table import Table, as_text

EQUALS = " = "
SIGNS = {
    "=": "is",
    "!=": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is over",
    "<": "is under",
}
SIGN = re.compile(r"!=|>=|<=|[=<>]")
SIDES = {">=": (0, 1), "<=": (-1, 0), ">": (1,), "<": (-1,)}
MOST_LEVELS, MOST_COLUMNS = 300, 30


def _conditions(value: Any) -> Any:
    """{'sex': 'F', 'site': ['a', 'b']} as ('sex = F', 'site = a', 'site = b')."""
    if not isinstance(value, Mapping):
        return [value] if isinstance(value, str) else value
    return [f"{name}{EQUALS}{level}" for name in value for level in np.ravel(value[name])]


Where = Annotated[
    tuple[str, ...],
    BeforeValidator(_conditions),
    Field(title="Only rows where", description="To analyse one sex or site of several."),
]


def suggestions(data: pd.DataFrame) -> list[str]:
    """Conditions to choose from: each value of each column that has a few, and repeats them."""
    entries = []
    for name in data.columns[:MOST_COLUMNS]:
        if data[name].dtype.kind == "f" or data[name].head(5000).nunique() > MOST_LEVELS:
            continue
        levels = data[name].drop_duplicates()
        named = data[name].dtype.kind != "i" or len(levels) <= 9 or levels.between(1900, 2100).all()
        if named and 1 < len(levels) <= min(MOST_LEVELS, len(data) / 2):
            entries += [f"{name}{EQUALS}{level}" for level in sorted(as_text(levels)) if level]
    return entries


def grouped(table: Table, where: Sequence[str]) -> dict[tuple[str, str], list[str]]:
    """The values that go with each column and sign. Headings and values may hold signs too."""
    found: dict[tuple[str, str], list[str]] = {}
    for entry in where:
        splits = [
            (entry[: sign.start()].strip(), sign[0], entry[sign.end() :].strip())
            for sign in SIGN.finditer(entry)
        ]
        if not splits:
            raise InputError(
                f"'{shortened(entry)}' is no condition. Pick one from the list, or write it like "
                "'Sex = Female' or 'Year >= 2010'.",
                "where",
            )
        column, sign, value = next((each for each in splits if table.find(each[0])), splits[0])
        found.setdefault((column, sign), []).append(value)
    return found


def matching(
    table: Table, column: str, sign: str, values: list[str], notices: list[str]
) -> np.ndarray:
    """Rows with any of the values, with none of them, or within every bound."""
    if sign in SIDES:
        sides = [_side(table, column, bound, sign) for bound in values]
        kept = np.logical_and.reduce(np.isin(sides, SIDES[sign]))
        blank = int(np.isnan(sides[0]).sum())
    else:
        position, distinct = pd.factorize(table.column(column, "where"), use_na_sentinel=False)
        levels = as_text(pd.Series(distinct))
        keys, blank = levels.map(canonical), 0
        if unknown := [value for value in values if not keys.eq(canonical(value)).any()]:
            raise InputError(
                f"No row of the {table.name} has '{shortened(unknown[0])}' in '{column}'. "
                f"There are {listed(levels)}."
                + " To have totals, keep them in the reading."
                * ("total" in unknown[0].lower()),
                "where",
            )
        kept = keys.isin(map(canonical, values)).to_numpy()[position] == (sign == "=")
    condition = f"'{column}' {SIGNS[sign]} {listed(values)}"
    if not kept.any():
        raise InputError(f"No row is left where {condition}. Remove a condition.", "where")
    without = f"; {counted(blank, 'row')} without a value went too" * bool(blank)
    notices.append(f"Kept {counted(kept.sum(), 'row')} where {condition}{without}.")
    return kept


def _side(table: Table, column: str, bound: str, sign: str) -> np.ndarray:
    """-1, 0 or 1 for a row below, at or above `bound`; NaN for a blank."""
    values = table.column(column, "where")
    if values.dtype.kind in "iuf" or is_number(as_text(values.dropna().drop_duplicates())).all():
        if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", bound):
            raise InputError(
                f"'{column}' holds numbers, but '{shortened(bound)}' is none.", "where"
            )
        return np.sign(table.numbers(column, "where") - float(bound))
    position, distinct = table.text(column, "where").factorize()
    if bound.isdecimal() and are_ages(distinct.tolist(), column):
        ends = np.sign(np.array([ages(each) or (np.nan,) * 2 for each in distinct]) - int(bound))
        if (split := np.isin(ends, SIDES[sign]).sum(axis=1) == 1).any():
            raise InputError(
                f"'{column} {sign} {bound}' would split '{shortened(distinct[split][0])}'. "
                "Follow the boundaries of the groups.",
                "where",
            )
        return ends[position, 0]
    dates = read_dates(table, column, "where")
    side = np.full(len(values), np.nan)
    side[dates.known] = dates.clock.side(dates.ticks[dates.known], bound, "where")
    return side


def days_kept(kept: Mapping[tuple[str, str], list[str]], days: np.ndarray) -> np.ndarray:
    """Which `days`, counted from 1970, meet the conditions that name a year, month or date."""
    passed = np.ones(len(days), bool)
    for (column, sign), values in kept.items():
        with suppress(InputError):
            if is_dated(column):
                sides = np.array([Clock("day").side(days, each, "where") for each in values])
                within = (sides == 0).any(axis=0) == (sign == "=")
                passed &= np.isin(sides, SIDES[sign]).all(axis=0) if sign in SIDES else within
    return passed


def year_shares(kept: Mapping[tuple[str, str], list[str]], years: np.ndarray) -> pd.Series:
    """The share of each year that the conditions keep."""
    first, last = np.array([years.min() - 1970, years.max() - 1969], "datetime64[Y]")
    days = np.arange(first, last, dtype="datetime64[D]")
    passed = pd.Series(days_kept(kept, days.astype(np.int64)))
    return passed.groupby(days.astype("datetime64[Y]").astype(int) + 1970).mean()[years]
