"""Adding up rows by area, period, age group or any other column."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.reading.cells import KINDS, whole_if_possible, words
from analysis.reading.draft import distinct_headings
from analysis.reading.labels import PLACES
from analysis.reading.meanings import PEOPLE_WORDS, is_count
from analysis.reading.upload import Upload, status_of
from analysis.results import Caution
from analysis.series.groups import AGE_HEADINGS, key
from analysis.shaping.keys import UNKNOWN_LABEL, age_groups_of, periods_of
from analysis.shaping.nesting import nested
from analysis.shaping.settings import ROWS, Shaping
from analysis.table import Table, as_text

RATES = {"rate", "rates", "asr", "percent", "pct", "ratio", "share", "median", "lower", "upper"}
KINDS_OF_PEOPLE = {
    "sex",
    "gender",
    "race",
    "ethnicity",
    "origin",
    "fips",
    "geoid",
    "year",
    "period",
}
MOST_FILLED, MOST_COLUMNS = 5_000_000, 30


def added_up(upload: Upload, shaping: Shaping) -> Upload:
    table, notices = Table.of(upload, "data"), list[str]()
    names = _summed(table, shaping)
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
            once = _counted_once(table, name, group, notices)
            sums[name], marks[name] = _sum(upload, table.amounts(name, "add"), name, group, once)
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
    for name, values in sums.items():
        filled = np.zeros(len(source))
        filled[place] = values
        columns.append((name, whole_if_possible(filled)))
    data = pd.DataFrame(
        dict(
            zip(
                distinct_headings(name for name, _ in columns),
                (values for _, values in columns),
                strict=True,
            )
        )
    )
    status = status_of({name: mark | {"row": place[mark["row"]]} for name, mark in marks.items()})
    return replace(upload, data=data, status=status, rows=None).noting(
        _account(len(table.data), data, len(sums)), *notices, *_account_gaps(status)
    )


def _summed(table: Table, shaping: Shaping) -> list[str]:
    """The columns to add; none if the rows are to be counted."""
    if ROWS in shaping.add and len(shaping.add) > 1:
        raise InputError("Count the rows or add columns, but not both.", "add")
    numbers = table.data.select_dtypes("number")
    counts = [
        name
        for name in numbers
        if is_count(name) or PEOPLE_WORDS.intersection(words(name)) or name == "Value"
    ]
    if counts and not shaping.add:
        raise InputError(
            f"The table has {listed(counts, 3)}. Choose the columns to add, or say that each row "
            "is one case.",
            "add",
        )
    names = [
        str(table.column(name, "add").name) for name in dict.fromkeys(shaping.add) if name != ROWS
    ]
    if rates := [name for name in names if RATES.intersection(words(name))]:
        raise InputError(
            f"'{rates[0]}' is a rate or the like, which cannot be added up. Add the counts and "
            "the populations.",
            "add",
        )
    return names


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


def _counted_once(table: Table, name: str, group: np.ndarray, notices: list[str]) -> np.ndarray:
    """Which rows count. Those of one place, time and kind of people repeat a population, for
    each cancer site say, if they all have the same."""
    if not PEOPLE_WORDS.intersection(words(name)):
        return np.ones(len(group), bool)
    telling = PLACES | AGE_HEADINGS | KINDS_OF_PEOPLE | {"date", "month", "week", "tract", "zip"}
    kinds = table.data[
        [each for each in table.data if each != name and telling.intersection(words(each))]
    ]
    people = table.data[name].groupby(
        [group, *(values for _, values in kinds.items())], dropna=False
    )
    if people.size().max() == 1 or people.nunique().max() > 1:
        return np.ones(len(group), bool)
    notices.append(f"'{name}' is repeated in rows of the same people, and counts once.")
    known = table.data[name].notna()
    rank = known.groupby(people.ngroup()).rank("first", ascending=False)
    return (rank == 1).to_numpy()


def _sum(
    upload: Upload, values: np.ndarray, name: str, group: np.ndarray, once: np.ndarray
) -> tuple[np.ndarray, dict[str, Any]]:
    """A sum with a missing part is missing. With only suppressed parts, it has bounds."""
    size, own = group.max() + 1, upload.status[upload.status["column"] == name]
    own = own[once[own["row"]]]
    rows, kind = own["row"].to_numpy(), own["status"].cat.codes.to_numpy()
    values = np.where(once, values, 0)
    gap = np.isnan(values)
    # Gaps outrank flags; among either, the first of `KINDS` is the most telling.
    rank = np.where(gap, KINDS.index("absent"), 2 * len(KINDS))
    rank[rows] = kind + len(KINDS) * ~gap[rows]
    status = pd.Series(rank).groupby(group).min().to_numpy()
    lower, upper = np.nan_to_num(values), values.copy()
    hidden = gap[rows]
    lower[rows[hidden]], upper[rows[hidden]] = own["lower"].fillna(0)[hidden], own["upper"][hidden]
    marked = np.flatnonzero(status < 2 * len(KINDS))
    bounded = status[marked] == KINDS.index("suppressed")
    return np.bincount(group, values, size), {
        "row": marked,
        "status": status[marked] % len(KINDS),
        "lower": np.where(bounded, np.bincount(group, lower, size)[marked], np.nan),
        "upper": np.where(bounded, np.bincount(group, upper, size)[marked], np.nan),
    }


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


def _account(rows: int, data: pd.DataFrame, summed: int) -> str:
    totals = [f"'{name}' {values.sum():,.10g}" for name, values in data.iloc[:, -summed:].items()]
    return f"Added up {counted(rows, 'row')} into {len(data):,}. In all: {listed(totals)}."


def _account_gaps(status: pd.DataFrame) -> list[str]:
    gaps = status[status["status"].isin(["suppressed", "withheld", "absent"])]
    return [
        Caution(
            f"{counted(len(cells), 'sum')} of '{name}' had a suppressed or missing part. Such a "
            "sum is missing too, and not in the total."
        )
        for name, cells in gaps.groupby("column", sort=False)
    ]
