"""A long or wide table as a block of values by group and period, before any merging."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed, shortened
from analysis.place.totals import refuse_nested, without_margins
from analysis.reading.cells import is_number
from analysis.results import Caution
from analysis.series import groups
from analysis.series.axis import Axis
from analysis.series.periods import read_periods
from analysis.series.rows import chosen_rows, positions, row_periods
from analysis.series.settings import PanelSettings
from analysis.table import Table, as_text

MAX_GROUPS = 5_000
MAX_VALUES = 20_000_000


@dataclass(frozen=True, eq=False)
class Cells:
    """Each of `layers` is group by period, with NaN for a gap. `rowless` marks absent rows."""

    axis: Axis
    labels: list[str]
    layers: list[np.ndarray]
    rowless: np.ndarray | bool
    notices: list[str]

    @classmethod
    def of(
        cls, table: Table, settings: PanelSettings, roles: dict[str, str], single: bool = False
    ) -> Self:
        """`roles` names a long table's columns of values, by role. A wide table has one layer.

        With `single`, a table without groups is one series; without periods too, in row order.
        """
        if (
            roles
            and not (settings.time and settings.series)
            and not (single and not settings.series)
        ):
            raise InputError(
                "With one column of values, choose the columns of both periods and groups. "
                "If the values fill many columns, clear the value instead.",
                "series" if settings.time else "time",
            )
        if not roles and bool(settings.time) == bool(settings.series):
            raise InputError(
                "Choose the columns of periods, groups and values. If the values fill many "
                "columns, choose only the column that labels the rows.",
                "value" if settings.time else "time",
            )
        if settings.absent:
            table.refuse_zeros("absent")
        notices: list[str] = []
        table = chosen_rows(table, settings, notices)
        parts = _long(table, settings, roles, notices) if roles else _wide(table, settings, notices)
        return cls(*parts, notices)


Parts = tuple[Axis, list[str], list[np.ndarray], np.ndarray | bool]


def group_labels(table: Table, settings: PanelSettings) -> list[str]:
    """The groups that the chosen columns give, in order."""
    if settings.value and not settings.series:
        return []
    if settings.series:
        labels = _distinct(table.column(settings.series, "series"))[1]
    else:
        labels = _value_columns(table, settings.time, "time")[0]
        labels = [label for label in labels if label != settings.within_year]
    labels = [label for label in labels if label][:MAX_GROUPS]
    return [labels[at] for at in groups.order(labels, settings.series or "", not settings.series)]


def _long(
    table: Table, settings: PanelSettings, roles: dict[str, str], notices: list[str]
) -> Parts:
    if settings.repeats and settings.time:
        role, column = next(iter(roles.items()))
        table, margins = without_margins(table, column, role, apart_from=settings.series)
        notices += margins
        table = _without_unlabelled_totals(table, settings, column, role, notices)
    labels, group = [next(iter(roles.values()))], np.zeros(len(table.data), int)
    if settings.series:
        labels, group = _row_groups(table, settings.series, settings, notices)
        table, group = table.without(group < 0), group[group >= 0]
    axis, period = row_periods(table, settings.time, settings, notices)
    table, group, period = table.without(period < 0), group[period >= 0], period[period >= 0]
    _within_limits(len(labels), axis)
    cell, shape = group * axis.length + period, (len(labels), axis.length)
    rows = np.bincount(cell, minlength=shape[0] * shape[1])
    if rows.max() > 1 and not settings.repeats:
        same = np.flatnonzero(cell == cell[(rows[cell] > 1).argmax()])
        name = f"'{shortened(labels[group[same[0]]])}' in {axis.label(period[same[0]])}"
        _refuse_repeats(table, same, name, [*roles.values()], "repeats")
    if rows.max() > 1:
        role, column = next(iter(roles.items()))
        used = [settings.time, settings.series, *roles.values()]
        key = "population" if role == "population" else "data"
        refuse_nested(table, table.amounts(column, role), pd.factorize(cell)[0], key, used)
        notices.append(f"Added up to {rows.max()} rows for each period and group.")
    layers = []
    for role, column in roles.items():
        read = table.amounts if settings.repeats else table.numbers
        numbers = read(column, role)
        sums: np.ndarray = np.bincount(cell, numbers, len(rows))
        if role == "population" and rows.max() > 1:
            once = sums / np.maximum(rows, 1)
            if np.allclose(numbers, once[cell], rtol=1e-9, equal_nan=True):
                sums = once
                notices.append(
                    "The rows that were added share their person-years, which count once."
                )
        layers.append(np.where(rows, sums, np.nan).reshape(shape))
    if not settings.absent:  # a sum that lacks one of its usual parts would look like a fall
        by_group = rows.reshape(shape)
        short = (by_group > 0) & (by_group < by_group.max(axis=1, keepdims=True))
        if short.any():
            at, when = np.argwhere(short)[0]
            raise InputError(
                f"'{shortened(labels[at])}' has {counted(by_group[at, when], 'row')} in "
                f"{axis.label(when)}, but {by_group[at].max()} in other periods. Remove repeated "
                "rows, add the missing ones, or say that a missing row means no cases.",
                "absent",
            )
    return axis, labels, layers, (rows == 0).reshape(shape)


def _without_unlabelled_totals(
    table: Table, settings: PanelSettings, column: str, role: str, notices: list[str]
) -> Table:
    """Without the rows of a level, such as sex 'T' or 0, that is the sum of the other levels."""
    period = pd.factorize(table.column(str(settings.time), "time"), use_na_sentinel=False)[0]
    for name in table.data.columns[:30]:
        level, labels = pd.factorize(table.data[name], use_na_sentinel=False)
        if not settings.has_role(name) and 3 <= len(labels) <= 100:
            values, size = np.nan_to_num(table.amounts(column, role)), period.max() + 1
            sums = np.bincount(level * size + period, values, len(labels) * size)
            if (total := groups.total_among(sums.reshape(-1, size))) is not None:
                notices.append(f"Left out the rows where '{name}' is '{labels[total]}': a total.")
                table, period = table.without(level == total), period[level != total]
    return table


def _wide(table: Table, settings: PanelSettings, notices: list[str]) -> Parts:
    role, column = ("time", settings.time) if settings.time else ("series", settings.series)
    headings, wordy = _value_columns(table, column, role)
    notices += wordy
    if settings.time:
        labels, across = _kept(headings, "", settings, notices, keep=True)
        axis, down = row_periods(table, settings.time, settings, notices)
    else:
        labels, down = _row_groups(table, str(column), settings, notices)
        periods = read_periods(pd.Series(headings, dtype=str), "The header", settings.weeks)
        if 2 * periods.known.sum() <= len(headings):
            raise InputError(
                "The headings are not periods. Choose the columns of periods and values.", "time"
            )
        if others := [name for name, ok in zip(headings, periods.known, strict=True) if not ok]:
            kind = Caution if re.search(r"\d{4}", " ".join(others)) else str
            notices.append(kind(f"Left out columns not headed like the periods: {listed(others)}."))
        axis, across = positions(periods, "The header", settings, notices)
        _refuse_repeated_headings(headings, across)
    _within_limits(len(labels), axis)

    table, down = table.without(down < 0), down[down >= 0]
    if (rows := np.bincount(down)).max() > 1:
        at = int(rows.argmax())
        name = axis.label(at) if settings.time else f"'{shortened(labels[at])}'"
        _refuse_repeats(table, np.flatnonzero(down == at), name, headings, role)
    used = [at for at in np.argsort(across).tolist() if across[at] >= 0]
    block = table.block([headings[at] for at in used], "value")
    if (np.diff(down) < 0).any():
        block, down = block[:, np.argsort(down)], np.sort(down)
    block, present = (block, down) if settings.time else (block.T, across[used])
    if len(present) == axis.length:
        return axis, labels, [block], False
    values = np.full((len(labels), axis.length), np.nan)
    values[:, present] = block
    return axis, labels, [values], ~np.isin(np.arange(axis.length), present)


def _value_columns(table: Table, label: str | None, role: str) -> tuple[list[str], list[str]]:
    """The headings of a wide table's values, and a notice of the columns of words."""
    own = table.column(str(label), role).name
    wordy = [
        name
        for name in table.worded
        if name != own and not is_number(as_text(table.data[name].drop_duplicates())).any()
    ]
    headings = [name for name in table.data.columns.tolist() if name != own and name not in wordy]
    if not headings:
        raise InputError(f"The {table.name} has no columns of numbers besides '{own}'.", role)
    return headings, [f"Left out columns without numbers: {listed(wordy)}."] * bool(wordy)


def _distinct(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's label, by number. Spellings of one label take the commonest of them."""
    position, distinct = pd.factorize(values, use_na_sentinel=False)
    if len(distinct) > MAX_GROUPS:
        raise InputError(
            f"Column '{values.name}' has {len(distinct):,} different values; the limit is "
            f"{MAX_GROUPS:,} groups. Choose the column that names the groups.",
            "series",
        )
    spellings = as_text(pd.Series(distinct)).tolist()
    same, _ = pd.factorize(np.array([groups.key(each) for each in spellings], object))
    uses = np.bincount(position).tolist()
    ranked = sorted(zip(same.tolist(), uses, spellings, strict=True))
    return same[position], list({number: text for number, _, text in ranked}.values())


def _row_groups(
    table: Table, column: str, settings: PanelSettings, notices: list[str]
) -> tuple[list[str], np.ndarray]:
    number, labels = _distinct(table.column(column, "series"))
    if "" in labels:
        table.refuse(number == labels.index(""), column, "series", "is blank", "Name its group.")
    kept, position = _kept(labels, column, settings, notices, keep=False)
    return kept, position[number]


def _kept(
    labels: list[str], heading: str, settings: PanelSettings, notices: list[str], keep: bool
) -> tuple[list[str], np.ndarray]:
    """The labels to use, in order, and each label's position among them, or -1."""
    unwanted = groups.find(labels, settings.exclude, "exclude")
    if unwanted:
        notices.append(f"Left out, as chosen: {listed([labels[at] for at in unwanted], 12)}.")
    ordered = [at for at in groups.order(labels, heading, keep) if at not in unwanted]
    if not ordered:
        raise InputError("Every group is left out. Keep some.", "exclude")
    position = np.full(len(labels), -1)
    position[ordered] = np.arange(len(ordered))
    return [labels[at] for at in ordered], position


def _within_limits(labels: int, axis: Axis) -> None:
    if labels * axis.length > MAX_VALUES:
        raise InputError(
            f"{counted(labels, 'group')} from {axis.label(0)} to {axis.label(axis.length - 1)} "
            f"make {labels * axis.length:,} values; the limit is {MAX_VALUES:,}. Look for a "
            "mistyped period, or choose a shorter stretch.",
            "time",
        )


def _refuse_repeats(
    table: Table, same: np.ndarray, name: str, values: list[str], role: str
) -> None:
    rows = table.data.iloc[same]
    own = {found for column in values for found in table.find(column)}
    apart = [column for column in rows if column not in own and rows[column].nunique() > 1]
    if apart and role == "repeats":
        remedy = (
            f"They differ in '{apart[0]}'. Keep one kind with 'Only rows where', or add them up."
        )
        role = "where"
    elif role == "repeats":
        remedy = "Remove the repeat or, if both count, choose to add them up."
    else:
        remedy = (
            "Remove the repeat, or keep one kind with 'Only rows where'. If the table is long, "
            "choose its period, group and value columns."
        )
    where = f"{table.row_word}s {listed(table.rows[same], 3)}"
    raise InputError(f"The {table.name} has {name} more than once ({where}). {remedy}", role)


def _refuse_repeated_headings(headings: list[str], position: np.ndarray) -> None:
    repeated = pd.Series(position).duplicated(keep=False).to_numpy() & (position >= 0)
    repeated |= np.array([" (column " in heading for heading in headings])
    if repeated.any():
        name = shortened(headings[repeated.argmax()])
        raise InputError(f"The period '{name}' heads more than one column. Keep one.", "data.file")
