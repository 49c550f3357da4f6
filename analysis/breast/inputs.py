"""The fixed inputs: tables of a quantity by age and year, bundled or a registry's own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.place.atlas import DATA
from analysis.place.standards import overlap
from analysis.reading.cells import words
from analysis.series.groups import AGE_HEADINGS, ages
from analysis.table import Table

FOLDER = DATA / "breast"
AGES = np.arange(20, 100)
YEAR_WORDS = {"year", "years", "yr", "jahr", "año", "annee", "année", "period"}
FIRST_YEAR, LAST_YEAR = 1900, 2100


@dataclass(frozen=True)
class Kind:
    """What an input holds. Its largest value lies between the `usual` bounds in the right unit."""

    unit: str
    usual: tuple[float, float]


KINDS = {
    "population": Kind("women", (0, math.inf)),
    "background": Kind("cases per 100,000 women a year", (5, 3000)),
    "deaths": Kind("deaths per 100,000 women a year", (1000, 200_000)),
    "screening": Kind("percent with a mammogram in the last two years", (1, 100)),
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


def _read(table: Table, key: str, notices: list[str]) -> Grid:
    role, kind = f"{key}.file", KINDS[key]
    cells = _cells(table, role)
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


def _cells(table: Table, role: str) -> pd.DataFrame:
    """`age`, `year` and `value`, from a column of years or from years across the columns."""
    names = table.data.columns.tolist()
    age = table.heading(AGE_HEADINGS)
    year = next((n for n in names if n != age and set(words(n)[:1]) & YEAR_WORDS), None)
    rest = [name for name in names if name not in (age, year)]
    across = [n for n in rest if n.isdecimal() and FIRST_YEAR <= int(n) <= LAST_YEAR and not year]
    values = across or [name for name in rest if name not in table.worded] or rest
    if age is None or not across and len(values) != 1:
        raise InputError(
            f"The {table.name} has the columns {listed(names, 8)}. Give it a column 'age', and "
            "either one column of values (with a column 'year' if it has years) or one for each "
            "year.",
            role,
        )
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
