"""A table's column of dates or periods, as a tick for each row."""

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.reading.cells import words
from analysis.series.periods import UNKNOWN_WEEK, Periods, read_periods, week_system
from analysis.table import UNKNOWN, Table, as_text

PERIOD_WORDS = {"yr", "period", "time", "date", "jahr", "año", "ano", "année", "anno", "jaar"}
DATE_WORDS = {
    "date",
    "datum",
    "fecha",
    "onset",
    "diagnosed",
    "day",
    "week",
    "month",
    "quarter",
    "period",
}
NOT_OF_CASES = {"birth", "born", "person", "dob"}
YEARS = r"(19|20)\d\d( ?[-–/] ?\d{2,4})?"
TIME_OF_DAY = r"[T :]\s*\d\d?:\d\d.*$"
PARTS = {"W": {"week", "wk", "kw", "epiweek"}, "Q": {"quarter"}, "": {"month", "monat", "mes"}}


def period_column(data: pd.DataFrame) -> str | None:
    """The first column that is headed like a period and holds years."""
    for name in data.columns[:100]:
        heading = set(words(name))
        dated = heading & PERIOD_WORDS or "year" in name.casefold()
        if dated and not heading & NOT_OF_CASES:
            labels = as_text(data[name].drop_duplicates().head(500))
            labels = labels[~labels.str.lower().isin(UNKNOWN)]
            if labels.str.fullmatch(YEARS).all() and len(labels):
                return str(name)
    return None


def is_dated(heading: str) -> bool:
    said = {*words(heading)}
    return bool(said & (DATE_WORDS | PERIOD_WORDS | {"year"})) and not said & NOT_OF_CASES


def dated_column(data: pd.DataFrame) -> str | None:
    """The column of years, or else the first that is headed like a date of the cases."""
    headed = (name for name in data.columns[:100] if DATE_WORDS.intersection(words(name)))
    dated = (name for name in headed if not NOT_OF_CASES.intersection(words(name)))
    return period_column(data) or next((n for n in dated if data[n].dtype.kind not in "if"), None)


def years_by_row(table: Table) -> np.ndarray | None:
    """The year in which each row's date or period begins, whichever of day and month is first."""
    if not (column := dated_column(table.data)):
        return None
    position, distinct = pd.factorize(table.data[column], use_na_sentinel=False)
    text = as_text(pd.Series(distinct))
    years = text.str.extract(r"((?:19|20)\d\d)")[0].astype(float)
    short = text.str.extract(r"^\d\d?[./-]\w{1,3}[./-](\d\d)\b")[0].astype(float)
    years = years.fillna(short + np.where(short > 68, 1900, 2000))
    return years.to_numpy()[position] if years.notna().mean() > 0.4 else None


def read_dates(table: Table, column: str, role: str, weeks: str | None = None) -> Periods:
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
    text = as_text(values)
    filled = ~(text.str.lower().isin(UNKNOWN) | text.str.fullmatch(UNKNOWN_WEEK)).to_numpy()
    if not filled.any():
        raise InputError(f"Column '{column}' is empty. Choose a column of dates.", role)
    weeks = week_system(weeks, table.data.columns)
    found = read_periods(values[filled].reset_index(drop=True), f"Column '{column}'", weeks)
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
