"""The periods and age groups that rows are added up by."""

import math
import re

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, shortened
from analysis.results import Caution
from analysis.series import groups
from analysis.series.axis import Clock
from analysis.series.dates import read_dates, years_by_row
from analysis.shaping.conditions import days_kept
from analysis.shaping.settings import PERIODS
from analysis.table import UNKNOWN, Table, as_text

UNKNOWN_LABEL = "Unknown"
FIVE_YEARS, OLDEST = range(0, 90, 5), 125
FINEST_FIRST = {"day": 0, "week": 1, "month": 2, "quarter": 3, "year": 4}
MOST_PERIODS = 40_000


def periods_of(table: Table, column: str, period: str | None, notices: list[str]) -> pd.Series:
    """Each row's period, as a category among all from the first to the last."""
    dates = read_dates(table, column, "date")
    own = dates.clock.unit
    if period is None:
        raise InputError("Choose the period to add up to, such as the week or the year.", "period")
    unit = period.rpartition("_")[2]
    if (
        own == "number"
        or dates.clock.span
        or FINEST_FIRST[own] > FINEST_FIRST[unit]
        or (own == "week" and unit in ("month", "quarter"))
    ):
        kind = (
            "plain numbers"
            if own == "number"
            else "spans of years"
            if dates.clock.span
            else f"{own}s"
        )
        raise InputError(
            f"'{column}' holds {kind}, which do not fall into {unit}s. Choose another.", "period"
        )
    ticks = dates.ticks[dates.known] + 3 * (own == "week")  # a week goes with its middle day
    moments = (ticks - 1970).astype("datetime64[Y]") if own == "year" else dates.clock.values(ticks)
    code = {"day": "D", "year": "Y"}.get(unit, "M")
    if unit == "week":
        monday = period == "iso_week"
        step = (moments.astype("datetime64[D]").astype(np.int64) + (3 if monday else 4)) // 7
    else:
        step = moments.astype(f"datetime64[{code}]").astype(np.int64) // (
            3 if unit == "quarter" else 1
        )
    first, last = int(step.min()), int(step.max())
    span = f"{moments.min().astype('datetime64[D]')} to {moments.max().astype('datetime64[D]')}"
    if last - first >= MOST_PERIODS:
        raise InputError(
            f"'{column}' runs from {span}. Correct a mistyped date, or take longer periods.", "date"
        )
    labels = [_period_label(at, period) for at in range(first, last + 1)]
    codes = np.full(len(dates.ticks), len(labels))
    codes[dates.known] = step - first
    notices += [dates.notice] * bool(dates.notice)
    if own == "day" != unit:
        notices.append(f"The dates run from {span}: the first and last {unit} may be incomplete.")
    if blank := int((~dates.known).sum()):
        notices.append(
            Caution(f"{counted(blank, 'row')} without a date kept, as '{UNKNOWN_LABEL}'.")
        )
    kept = pd.Categorical.from_codes(codes, [*labels, *[UNKNOWN_LABEL] * bool(blank)])
    steps = np.arange(first, last + 1)
    starts = (
        7 * steps
        if unit == "week"
        else (steps * (3 if unit == "quarter" else 1))
        .astype(f"datetime64[{code}]")
        .astype("datetime64[D]")
        .astype(np.int64)
    )
    # A period that a condition removed had cases, and gets no row of zero.
    removed = ~days_kept(table.kept, starts) & ~np.isin(steps, step)
    return pd.Series(kept.remove_categories(np.array(labels)[removed]), name=PERIODS[period])


def years_covered(table: Table, rows: int, notices: list[str]) -> list[tuple[str, list[str]]]:
    """A column for sums over all dates, so that a population can be matched to their years."""
    years = years_by_row(table)
    if years is None or np.isnan(years).all():
        return []
    span = "-".join(dict.fromkeys(f"{year:.0f}" for year in (np.nanmin(years), np.nanmax(years))))
    notices.append(f"The sums are taken as of the whole of {span}, but for any dates filtered out.")
    return [("Year", [span] * rows)]


def _period_label(step: int, period: str) -> str:
    if period.endswith("week"):
        return Clock("week").label(7 * step - (3 if period == "iso_week" else 4))
    if period == "quarter":
        return f"{1970 + step // 4}-Q{step % 4 + 1}"
    return str(np.datetime64(step, {"day": "D", "month": "M", "year": "Y"}[period]))  # type: ignore[call-overload]


def age_groups_of(
    table: Table, column: str, begin: tuple[str, ...], notices: list[str]
) -> pd.Series:
    """Each row's age group. Groups in the table must each lie within one."""
    typed = (
        re.split(r"[,; ]+", " ".join(begin).strip(",; ")) if begin else list(map(str, FIVE_YEARS))
    )
    spans = [groups.ages(each) for each in typed]
    if not all(spans):
        raise InputError(
            "Write the ages at which the groups begin, such as 0, 15, 45, 65.", "age_groups"
        )
    starts = np.array(sorted({0, *(span[0] for span in spans if span)}))
    labels = [
        groups.age_range(span)
        for span in zip(starts.tolist(), [*(starts[1:] - 1).tolist(), math.inf], strict=True)
    ]

    column = next(iter(table.find(column.removesuffix(" Code"))), column)  # WONDER codes '<1' as 1
    position, distinct = pd.factorize(table.column(column, "age"), use_na_sentinel=False)
    text = as_text(pd.Series(distinct)).str.replace(r"^(\d+)\.\d+$", r"\1", regex=True)
    low, high = np.array([groups.ages(each) or (np.nan, np.nan) for each in text], float).T
    unknown = (
        text.str.lower().isin([*UNKNOWN, "ns", "unk"]) | text.str.fullmatch(r"-\d+|9{3,}")
    ).to_numpy()
    remedy = "Keep rows with ages in years, or enter it as a code for missing."
    table.refuse((~(low <= OLDEST) & ~unknown)[position], column, "age", "is no age", remedy)
    group, last = (
        np.searchsorted(starts, np.nan_to_num(end, posinf=OLDEST), "right") - 1
        for end in (low, high)
    )
    if (split := (group != last) & ~unknown).any():
        raise InputError(
            f"The age groups would split '{shortened(text[split].iloc[0])}'. Begin them where the "
            "table's groups begin.",
            "age_groups",
        )
    codes = np.where(unknown, len(labels), group)[position]
    if blank := int(unknown[position].sum()):
        notices.append(f"{counted(blank, 'row')} without an age kept, as '{UNKNOWN_LABEL}'.")
    return pd.Series(pd.Categorical.from_codes(codes, [*labels, UNKNOWN_LABEL]), name="Age group")
