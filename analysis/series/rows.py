"""Choosing the rows of a table over time, and giving each one period."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.axis import Axis, spacing
from analysis.series.periods import UNKNOWN_WEEK, Periods, read_periods, week_system
from analysis.series.settings import PanelSettings
from analysis.shaping import conditions
from analysis.table import Table, as_text

SPELLINGS = "Write all alike, such as 1974, 2020-03, 2020-W09 or 2020-03-01."
MONTH_WORDS = {"month", "monat", "mois", "mes"}
QUARTER_WORDS = {"quarter", "quartal", "qtr"}
WEEK_WORDS = {"week", "wk", "kw", "woche", "semaine", "semana", "epiweek"}


def chosen_rows(table: Table, settings: PanelSettings, notices: list[str]) -> Table:
    """The rows that `where` keeps, with `within_year` joined to the year."""
    table = filtered(table, settings.where, settings.has_role, notices)
    return _joined(table, settings.time, settings.within_year) if settings.within_year else table


def filtered(
    table: Table, where: Sequence[str], needed: Callable[[str], bool], notices: list[str]
) -> Table:
    """The rows that `where` keeps. A column left with one value goes, unless it is `needed`."""
    for (column, sign), levels in conditions.grouped(table, where).items():
        if table.name != "table" and not table.find(column):
            continue  # a population need not be split by site, say
        table = table.without(~conditions.matching(table, column, sign, levels, notices))
        if sign == "=" and len(levels) == 1 and not needed(column):
            table = replace(table, data=table.data.drop(columns=table.find(column)))
    return table


def _joined(table: Table, year: str | None, part: str) -> Table:
    if not year:
        raise InputError("Choose the column of years as the period.", "time")
    text, said = table.text(part, "within_year"), set(words(part))
    if not said & (MONTH_WORDS | QUARTER_WORDS | WEEK_WORDS):
        raise InputError(
            f"It is unclear what '{part}' counts. Head it Week, Month or Quarter.", "within_year"
        )
    mark = "W" if said & WEEK_WORDS else "Q" if said & QUARTER_WORDS else ""
    periods = table.text(year, "time") + "-" + text.mask(text.str.isdigit(), mark + text)
    data = table.data.drop(columns=table.find(part))
    data[table.column(year, "time").name] = periods
    return replace(table, data=data)


def row_periods(
    table: Table, column: str | None, settings: PanelSettings, notices: list[str]
) -> tuple[Axis, np.ndarray]:
    if column is None:
        notices.append("With no column of periods, the rows are taken in order, evenly spaced.")
        counted_rows = pd.Series(np.arange(1, len(table.data) + 1))
        return positions(read_periods(counted_rows, ""), "The table", settings, notices)
    values, subject = table.column(column, "time"), f"Column '{column}'"
    number = np.arange(len(values))
    if settings.series:  # each period stands in many rows
        number, distinct = pd.factorize(values, use_na_sentinel=False)
        values = pd.Series(distinct)
    undated = np.zeros(len(values), bool)
    if values.dtype.kind not in "iufM":
        undated = as_text(values).str.fullmatch(f"{UNKNOWN_WEEK}|(?i:unknown)").to_numpy()
    if undated.any() and not undated.all():
        rows = counted(int(undated[number].sum()), "row")
        notices.append(
            Caution(f"Left out {rows} whose period is unknown ({listed(values[undated], 2)}).")
        )
        values = values.mask(undated, values[~undated].iloc[0])
    weeks = week_system(settings.weeks, [column, settings.within_year or ""])
    periods = read_periods(values, subject, weeks)
    table.refuse(~periods.known[number], column, "time", "is not a period like the rest", SPELLINGS)
    periods = replace(periods, known=~undated)
    axis, position = positions(periods, subject, settings, notices)
    return axis, position[number]


def positions(
    periods: Periods, subject: str, settings: PanelSettings, notices: list[str]
) -> tuple[Axis, np.ndarray]:
    """The axis of the chosen stretch, and each period's position on it, or -1."""
    clock, ticks, wanted = periods.clock, periods.ticks, periods.known.copy()
    known = ticks[wanted]
    for bound, role, outside in ((settings.start, "start", -1), (settings.end, "end", 1)):
        if bound:
            wanted[periods.known] &= clock.side(known, bound, role) != outside
            if wanted.sum() < 2:
                raise InputError(
                    f"That leaves {counted(int(wanted.sum()), 'period')}. The table runs from "
                    f"{clock.label(known.min())} to {clock.label(known.max())}.",
                    role,
                )
    distinct, number = ticks[wanted], np.arange(wanted.sum())
    if (np.diff(distinct) <= 0).any():
        distinct, number = np.unique(distinct, return_inverse=True)
    position = np.full(len(ticks), -1)
    lone = settings.value and not settings.series and clock.unit == "number" and len(distinct) > 2
    if lone and spacing(distinct)[2].any():
        order = np.flatnonzero(wanted)[np.argsort(ticks[wanted], kind="stable")]
        axis, position[order] = Axis.along(ticks[order]), np.arange(len(order))
        notices.append(
            Caution(f"{subject} has uneven steps. It is read as a profile: in order, as if even.")
        )
    else:
        axis, places = Axis.through(clock, distinct, subject)
        position[wanted] = places[number]
    notices += [periods.notice] * bool(periods.notice)
    if outside := len(known) - int(wanted.sum()):
        notices.append(f"Left out {counted(outside, axis.noun)} outside the chosen stretch.")
    return axis, position
