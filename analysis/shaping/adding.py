"""Adding up rows by area, period, age group or any other column."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.reading.cells import whole_if_possible
from analysis.reading.draft import distinct_headings
from analysis.reading.meanings import is_count
from analysis.reading.upload import Upload, status_of
from analysis.results import Caution
from analysis.series.dates import period_column
from analysis.series.groups import key
from analysis.shaping.keys import UNKNOWN_LABEL, age_groups_of, periods_of, years_covered
from analysis.shaping.nesting import nested
from analysis.shaping.settings import Shaping
from analysis.shaping.sums import account_gaps, people_once, sum_of, summed
from analysis.table import Table, as_text

MOST_FILLED, MOST_COLUMNS = 5_000_000, 30


def added_up(upload: Upload, shaping: Shaping) -> Upload:
    table, notices = Table.of(upload, "data"), list[str]()
    names = summed(table, shaping)
    keys = [_levels(table, name, notices) for name in dict.fromkeys(shaping.by)]
    used = {*(each.name for each in keys), *table.find(shaping.age), *table.find(shaping.date)}
    if len(used | {*names}) < len(keys) + bool(shaping.age) + bool(shaping.date) + len(names):
        raise InputError("A column is chosen twice. Add up by it, or add it, in one way.", "by")
    carried = _carried(table, keys, used | {*names})
    if shaping.age:
        keys.append(age_groups_of(table, shaping.age, shaping.age_groups, notices))
    cell = _combined(keys, len(table.data))
    periods = periods_of(table, shaping.date, shaping.period, notices) if shaping.date else None
    group = cell if periods is None else _combined([*keys, periods], len(table.data))
    first = np.unique(group, return_index=True)[1]

    sums, marks = {"Cases": np.bincount(group).astype(float)}, {}
    if names:
        skipped = [*shaping.by, *carried, *names]
        _refuse_nested(table, names[0], group, skipped, shaping, notices)
        sums = {}
        for name in names:
            values, known = (
                people_once(table, name, group, periods is not None, notices),
                bool(shaping.gaps),
            )
            sums[name], marks[name] = sum_of(upload, values, name, group, known)
            notices += account_gaps(name, values, group, known)
    source, place = first, np.arange(len(first))
    if periods is not None:
        source, place, periods = _calendar(cell, first, periods, not names, notices)
    labels = [
        *keys[: len(shaping.by)],
        *(table.data[name] for name in carried),
        *keys[len(shaping.by) :],
    ]
    columns = [(each.name, _plain(each.take(source))) for each in labels]
    if periods is not None:
        columns.append((periods.name, _plain(periods)))
    elif not period_column(
        table.data[[*(each.name for each in keys[: len(shaping.by)]), *carried]]
    ):
        columns += years_covered(table, len(source), notices)
    for name, values in sums.items():
        filled = np.zeros(len(source))
        filled[place] = values
        columns.append((name, whole_if_possible(filled)))
    headings = distinct_headings(name for name, _ in columns)
    data = pd.DataFrame(dict(zip(headings, (values for _, values in columns), strict=True)))
    status = status_of({name: mark | {"row": place[mark["row"]]} for name, mark in marks.items()})
    return replace(upload, data=data, status=status, rows=None).noting(
        _account(len(table.data), data, len(sums)), *notices
    )


def _levels(table: Table, column: str, notices: list[str]) -> pd.Series:
    """A column as categories, whatever their case or spacing. Blanks are one of their own."""
    values = table.column(column, "by")
    position, distinct = pd.factorize(values, sort=True)
    labels = pd.Series(distinct)
    if values.dtype.kind not in "iufM":
        labels = as_text(labels)
        same, _ = pd.factorize(labels.map(key))
        commonest = pd.Series(np.bincount(position[position >= 0])).groupby(same).idxmax()
        position, labels = np.append(same, -1)[position], labels[commonest]
    if (blank := position < 0).any():
        notices.append(
            f"{counted(blank.sum(), 'row')} without '{column}' kept, as '{UNKNOWN_LABEL}'."
        )
        text = as_text(labels).tolist()
        labels = pd.Series(list(dict.fromkeys([*text, UNKNOWN_LABEL])))
        position = np.where(blank, labels.tolist().index(UNKNOWN_LABEL), position)
    return pd.Series(pd.Categorical.from_codes(position, pd.Index(labels)), name=values.name)


def _combined(keys: list[pd.Series], rows: int) -> np.ndarray:
    """A number for each combination of categories, in their order."""
    group = np.zeros(rows, np.int64)
    for each in keys:
        group = pd.factorize(
            group * len(each.cat.categories) + each.cat.codes.to_numpy(), sort=True
        )[0]
    return group


def _carried(table: Table, keys: list[pd.Series], used: set[Any]) -> list[str]:
    """Columns with one value throughout, or for each area: its name or place, or the sex kept."""
    levels = [np.zeros(len(table.data), int), *(each.cat.codes.to_numpy() for each in keys)]
    firsts = [np.unique(level, return_index=True)[1][level] for level in levels]
    carried = []
    for name, values in table.data.iloc[:, :MOST_COLUMNS].items():
        if name in used or is_count(name) or values.isna().all():
            continue
        head = pd.factorize(values.head(5000))[0]
        if fitting := [first for first in firsts if (head[first[:5000]] == head).all()]:
            whole = pd.factorize(values)[0]
            carried += [name] * any((whole[first] == whole).all() for first in fitting)
    return carried


def _refuse_nested(
    table: Table,
    name: str,
    group: np.ndarray,
    skipped: list[str],
    shaping: Shaping,
    notices: list[str],
) -> None:
    if found := nested(table.data, table.amounts(name, "add"), group, skipped):
        if not shaping.overlap:
            raise InputError(
                f"{found}, so adding them up would count cases twice. Keep only one of them, "
                "add up by that column too, or choose to add them all the same.",
                "where",
            )
        notices.append(Caution(f"{found}. They were added up all the same, as chosen."))


def _calendar(
    cell: np.ndarray, first: np.ndarray, periods: pd.Series, of_cases: bool, notices: list[str]
) -> tuple[np.ndarray, np.ndarray, pd.Series]:
    """For each row to be: a row with its labels. Then the groups' places, and the periods.

    A list of cases gets a row for every period, as one without a case had none.
    """
    labels, step = periods.cat.categories, periods.cat.codes.to_numpy()
    known = int((labels != UNKNOWN_LABEL).sum())
    examples = np.unique(cell, return_index=True)[1]
    if not of_cases or len(examples) * known > MOST_FILLED:
        notices += ["Periods without a case have no row, as there would be too many."] * of_cases
        return first, np.arange(len(first)), periods.take(first)
    present = np.zeros((len(examples), len(labels)), bool)
    present[:, :known] = present[cell[first], step[first]] = True
    which, when = present.nonzero()
    place = np.cumsum(present).reshape(present.shape)[cell[first], step[first]] - 1
    if empty := len(which) - len(first):
        notices.append(f"Added {counted(empty, 'row')} of zero, for periods without a case.")
    return (
        examples[which],
        place,
        pd.Series(pd.Categorical.from_codes(when, labels), name=periods.name),
    )


def _plain(values: pd.Series) -> Any:
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return values.array
    labels = values.cat.categories
    if values.name == "Year" and labels.dtype == "str" and labels.str.fullmatch(r"\d{4}").all():
        labels = labels.astype(int)
    return labels.array.take(values.cat.codes.to_numpy(), allow_fill=True)


def _account(rows: int, data: pd.DataFrame, sums: int) -> str:
    totals = [
        f"'{name}' {values.sum():,.10g}" if values.count() else f"no '{name}' is known"
        for name, values in data.iloc[:, -sums:].items()
    ]
    return f"Added up {counted(rows, 'row')} into {len(data):,}. In all: {listed(totals)}."
