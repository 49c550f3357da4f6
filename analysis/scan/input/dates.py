"""A table's column of dates or periods, and what becomes of rows without a usable one."""

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted
from analysis.place.denominators import period_column
from analysis.place.strata import UNKNOWN
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.scan.input.timeline import Timeline
from analysis.scan.settings import ScanSettings
from analysis.series.periods import Periods, read_periods
from analysis.table import Table, as_text

TIME_OF_DAY = r"[T :]\s*\d\d?:\d\d.*$"
PARTS = {"W": {"week", "wk", "kw", "epiweek"}, "Q": {"quarter"}, "": {"month", "monat", "mes"}}
STRAYS, MISSED = 3, 20  # so few cases beyond an empty stretch in which so many were due


def read_dates(table: Table, column: str, role: str) -> Periods:
    """Each row's tick, to the day at the finest. `known` is false for blank cells."""
    position, distinct = pd.factorize(table.column(column, role), use_na_sentinel=False)
    values, notice = pd.Series(distinct), ""
    if whole := _with_year(table, column, role, as_text(values)):
        position, distinct = whole[0].factorize()
        values, notice = pd.Series(distinct), whole[1]
    elif pd.api.types.is_datetime64_any_dtype(values):
        values = values.dt.tz_localize(None).dt.normalize()
    elif not pd.api.types.is_numeric_dtype(values):
        again, days = as_text(values).str.replace(TIME_OF_DAY, "", regex=True).factorize()
        position, values = again[position], pd.Series(days)
    filled = ~as_text(values).str.lower().isin(UNKNOWN).to_numpy()
    if not filled.any():
        raise InputError(f"Column '{column}' is empty. Choose a column of dates.", role)
    found = read_periods(values[filled].reset_index(drop=True), f"Column '{column}'")
    ticks, unread = np.zeros(len(values), np.int64), np.zeros(len(values), np.bool_)
    ticks[filled], unread[filled] = found.ticks, ~found.known | (found.ticks % 1 != 0)
    remedy = "Write all dates alike, such as 2024-03-31, or clear the cell."
    table.refuse(unread[position], column, role, "is not a date or period", remedy)
    return Periods(
        found.clock, ticks[position], filled[position], f"{notice} {found.notice}".strip()
    )


def _with_year(
    table: Table, column: str, role: str, distinct: pd.Series
) -> tuple[pd.Series, str] | None:
    """A week, month or day of the month, joined to the columns that say of which year."""
    heading = set(words(column))
    if not distinct.str.fullmatch(r"[WwQq]?\d?\d?|[A-Za-z]{3,9}").all():
        return None
    if not (year := period_column(table.data)):
        return None
    mark = next((mark for mark, names in PARTS.items() if names & heading), None)
    others = [year]
    if mark is None:
        others += [name for name in table.data if PARTS[""] & {*words(name)}][:1]
        if "day" not in heading or len(others) < 2:
            return None
    own = table.text(column, role)
    parts = [table.text(name, role) for name in others]
    own = mark + own.str.lstrip("WwQq") if mark else own
    joined = parts[0].str.cat([*parts[1:], own], sep="-")
    blank = np.any([each == "" for each in (*parts, table.text(column, role))], axis=0)
    return joined.mask(blank, ""), f"'{column}' is read together with '{others[-1]}'."


def account_dates(
    dates: Periods, step: np.ndarray, counts: np.ndarray, timeline: Timeline, settings: ScanSettings
) -> list[str]:
    """What became of the rows without a step, and whether a date looks mistyped."""
    notices = [dates.notice] if dates.notice else []
    (starts, ends), noun = timeline.labels, "cases" if settings.of_cases else "people"
    outside = f"dated outside the study period, {starts[0]} to {ends[-1]}"
    for rows, why in ((~dates.known, "without a date"), (dates.known & (step < 0), outside)):
        if rows.any():
            lost = np.nansum(counts[rows])
            text = f"Left out {counted(int(rows.sum()), 'row')} {why} ({noun}: {lost:,.10g})."
            notices.append(Caution(text) if lost else text)
    totals = np.bincount(step[step >= 0], np.nan_to_num(counts[step >= 0]), timeline.steps)
    used, so_far = np.flatnonzero(totals), np.cumsum(totals)
    usual = np.median(totals[used]) * len(used) / (np.ptp(used) + 1) if len(used) else 0
    for at in np.flatnonzero((np.diff(used) - 1) * usual >= MISSED):
        before, after = used[at : at + 2]
        late = so_far[-1] - so_far[before] <= STRAYS and not settings.end
        if late or (so_far[before] <= STRAYS and not settings.start):
            text = (
                f"There are no {noun} between {ends[before]} and {starts[after]}, and hardly any "
                f"{'after' if late else 'before'}. Correct a mistyped date, or set the study "
                "period."
            )
            if (late and settings.prospective) or settings.model == "poisson":
                raise InputError(text, "end" if late else "start")
            notices.append(Caution(text))
    return notices
