"""The fixed inputs: tables of a quantity by age and year, bundled or a registry's own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.place.bundled import DATA
from analysis.place.standards import overlap
from analysis.reading.cells import words
from analysis.series.groups import AGE_HEADINGS, ages
from analysis.table import Table

FOLDER = DATA / "breast"
AGES = np.arange(20, 100)
YEAR_WORDS = {"year", "years", "yr", "jahr", "año", "annee", "année", "period"}
RATE_WORDS = {"rate", "rates", "incidence", "per", "hazard"}
COUNT_WORDS = {"count", "counts", "cases", "deaths", "number", "n"}
ALL_AGES = "(?i)all( ages)?|total|unknown( age)?|not stated"
FIRST_YEAR, LAST_YEAR = 1900, 2100


@dataclass(frozen=True)
class Kind:
    """What an input holds. Its largest value lies between the `usual` bounds in the right unit."""

    unit: str
    usual: tuple[float, float]
    headings: set[str]  # words that tell its column from others


KINDS = {
    "population": Kind("women", (0, math.inf), {"population", "pop", "women", "female", "females"}),
    "background": Kind("cases per 100,000 women a year", (5, 3000), RATE_WORDS),
    "deaths": Kind("deaths per 100,000 women a year", (1000, 200_000), RATE_WORDS),
    "screening": Kind(
        "percent with a mammogram in the last two years", (1, 100), {"percent", "pct", "percentage"}
    ),
}


@dataclass(frozen=True, eq=False)
class Grid:
    """Values by age group and year. Group g covers the ages from `edges[g]` to `edges[g + 1]`."""

    edges: np.ndarray
    middles: np.ndarray
    years: np.ndarray
    values: np.ndarray

    def at(self, years: np.ndarray, before: float | None = None) -> np.ndarray:
        """Each group's values, interpolated between the years and flat beyond them."""
        return np.array([np.interp(years, self.years, row, left=before) for row in self.values])

    def groups(self) -> np.ndarray:
        """The group of each of `AGES`; -1 where there is none."""
        found = np.searchsorted(self.edges, AGES, "right") - 1
        return np.where(found < len(self.values), found, -1)


@dataclass(frozen=True)
class Inputs:
    population: Grid
    background: Grid
    deaths: Grid
    screening: Grid
    own: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    @classmethod
    def of(cls, tables: Mapping[str, object]) -> Self:
        notices = list[str]()
        own = {
            key: _read(Table.of(tables[key], key), key, notices)
            for key in KINDS
            if tables.get(key) is not None
        }
        return cls(**_bundled() | own, own=tuple(own), notices=tuple(notices))


@cache
def _bundled() -> dict[str, Grid]:
    return {key: _read(Table.of(pd.read_csv(FOLDER / f"{key}.csv"), key), key, []) for key in KINDS}


def years_of(table: Table, column: str, role: str) -> np.ndarray:
    years = table.numbers(column, role)
    usable = (years >= FIRST_YEAR) & (years <= LAST_YEAR) & (years % 1 == 0)
    table.refuse(~usable, column, role, "is no year", "Write single years, such as 1990.")
    return years.astype(int)


def year_columns(table: Table) -> list[str]:
    return [n for n in table.data if n.isdecimal() and FIRST_YEAR <= int(n) <= LAST_YEAR]


def holds_counts(table: Table, column: str) -> bool:
    """By its heading, and by having whole numbers only."""
    own, values = set(words(column)), pd.to_numeric(table.column(column, "data"), errors="coerce")
    return bool(own & COUNT_WORDS and not own & RATE_WORDS and not (values % 1).any())


def _read(table: Table, key: str, notices: list[str]) -> Grid:
    role, kind = f"{key}.file", KINDS[key]
    cells = _cells(table, key, notices)
    if len(twice := cells[cells.duplicated(["age", "year"])]):
        raise InputError(
            f"The {table.name} has more than one value for the age {twice['age'].iat[0][0]:g} in "
            "a year. Keep the rows of all women alone.",
            role,
        )
    wide = cells.pivot(index="age", columns="year", values="value").sort_index()
    if key == "background" and wide.shape[1] > 1:
        raise InputError(
            f"The {table.name} has several years. Give one period's rates, from before screening.",
            role,
        )
    if wide.isna().all(axis=1).any():
        age = wide.index[wide.isna().all(axis=1)][0][0]
        raise InputError(f"The {table.name} has no value for the age {age:g}. Fill it in.", role)
    if blanks := int(wide.isna().sum().sum()):
        notices.append(f"The {table.name}: {counted(blanks, 'blank')} filled in from other years.")
        wide = wide.interpolate("index", axis=1, limit_direction="both")
    largest = wide.max().max()
    if not (kind.usual[0] < largest <= kind.usual[1] or key == "screening" and largest == 0):
        raise InputError(
            f"The largest value of the {table.name} is {largest:g}. It should hold {kind.unit}.",
            role,
        )
    edges, middles = _edges(wide.index.tolist(), table.name, role)
    if key != "screening" and (edges[0] > (20 if key == "population" else 30) or edges[-1] < 80):
        raise InputError(
            f"The {table.name} covers the ages {edges[0]:g} to {edges[-1] - 1:g}. The model "
            "follows women from 20 to 99: add the missing ages.",
            role,
        )
    return Grid(edges, middles, wide.columns.to_numpy(float) + 0.5, wide.to_numpy())


def _cells(table: Table, key: str, notices: list[str]) -> pd.DataFrame:
    """`age`, `year` and `value`, from a column of years or from years across the columns."""
    names, role, kind = table.data.columns.tolist(), f"{key}.file", KINDS[key]
    age = table.heading(AGE_HEADINGS)
    amounts = [name for name in names if (kind.headings | {"person"}) & {*words(name)}]
    year = table.heading(YEAR_WORDS, but=[age, *amounts])
    rest, across = [n for n in names if n not in (age, year)], [] if year else year_columns(table)
    named = [
        name for name in rest if name in amounts and not {"lower", "upper", "se"} & {*words(name)}
    ]
    values = across or named or [name for name in rest if name not in table.worded] or rest
    if age is None or not across and len(values) != 1:
        raise InputError(
            f"The {table.name} has the columns {listed(names, 8)}. Give it a column 'age', and "
            "either one column of values (with a column 'year' if it has years) or one for each "
            "year.",
            role,
        )
    if key == "screening" and not (year or across):
        raise InputError(
            f"The {table.name} has no years. Add a column 'year', or one for each year.", role
        )
    if key in ("background", "deaths") and holds_counts(table, values[0]):
        raise InputError(
            f"Column '{values[0]}' of the {table.name} holds counts. Give {kind.unit}.", role
        )
    if (totals := table.text(age, role).str.fullmatch(ALL_AGES).to_numpy(bool)).any():
        notices.append(
            f"The {table.name}: left out {counted(totals.sum(), 'row')} of no one age group."
        )
        table = table.without(totals)
    spans = [ages(label) for label in table.text(age, role)]
    unread = np.array([span is None for span in spans])
    table.refuse(unread, age, role, "is no age group", "Write it like 40, 40-44 or 85+.")
    years = years_of(table, year, role) if year else FIRST_YEAR
    return pd.concat(
        pd.DataFrame(
            {"age": spans, "year": int(n) if across else years, "value": table.amounts(n, role)}
        )
        for n in values
    )


def _edges(spans: list[tuple[float, float]], name: str, role: str) -> tuple[np.ndarray, np.ndarray]:
    """Plain ages each begin a group. An open group's middle is as if it were like the last."""
    starts, ends = np.array(spans).T
    if (starts == ends).all():
        ends = np.append(starts[1:] - 1, math.inf)
    if overlap(spans) or (starts[1:] != ends[:-1] + 1).any():
        raise InputError(
            f"The age groups of the {name} overlap or leave a gap. List each age once.", role
        )
    widths = ends + 1 - starts
    if math.isinf(widths[-1]):
        widths[-1] = widths[-2] if len(widths) > 1 else 1
    last = max(starts[-1] + 1, AGES[-1] + 1) if math.isinf(ends[-1]) else ends[-1] + 1
    return np.append(starts, last), starts + widths / 2
