"""Reading periods as people write them: years, spans, quarters, months, weeks and dates."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from analysis.errors import InputError, shortened
from analysis.reading.cells import as_text, words
from analysis.series.axis import Clock, spacing, week_start
from analysis.settings import options

# Spellings, once every run of separators is a hyphen.
NUMBER = r"-?\d+([.,]\d+)?"
SPAN = r"^(?P<first>\d{4})-(?:to-)?(?P<last>\d{4}|\d\d)$"
QUARTERS = (r"^(?P<year>\d{4})-?q(?P<part>[1-4])$", r"^q(?P<part>[1-4])-?(?P<year>\d{4})$")
WEEK_WORD = "(?:w|wk|kw|week|se|ew)-?"
WEEKS = (
    rf"^(?P<year>\d{{4}})-?(?:{WEEK_WORD}(?P<part>\d\d?))$",
    rf"^{WEEK_WORD}(?P<part>\d\d?)-(?P<year>\d{{4}})$",
    r"^(?P<year>(?:19|20)\d\d)(?:-|(?=\d\d$))(?P<part>\d\d?)$",
)
DATES = (
    *("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%b-%d-%Y"),
    *("%d-%b-%y", "%Y-%m", "%Ym%m", "%m-%Y", "%b-%Y", "%Y-%b", "%b-%y"),
)
MONTHS = {  # how their names begin in English, German, French, Spanish, Portuguese, Italian, Dutch
    "jan": "jan|jän|ene|gen",
    "feb": "feb|f[eé]v",
    "mar": "m[aä]r|mrz|mrt|maa",
    "apr": "apr|avr|abr",
    "may": "ma[yig]|mei",
    "jun": "jun|juin|giu",
    "jul": "jul|juil|lug",
    "aug": "aug|ago|ao[uû]",
    "sep": "se[pt]",
    "oct": "o[ckut]t",
    "nov": "nov",
    "dec": "d[eé]c|dez|dic",
}
UNKNOWN_WEEK = r"\d{4}-?W99"  # Eurostat's deaths of no known week
WEEK_SYSTEMS = {"iso": 0, "mmwr": 6}  # the day on which a week begins, from Monday
Weeks = Annotated[
    Literal["iso", "mmwr"] | None,
    Field(
        title="Week numbers",
        description="Blank takes MMWR under a heading that says so, else whichever fits.",
        json_schema_extra=options(iso="ISO, from Monday", mmwr="MMWR, from Sunday"),
    ),
]
PROBE = 40


@dataclass(frozen=True, eq=False)
class Periods:
    """A tick of `clock` for each value read. `known` marks the values that fit the spelling."""

    clock: Clock
    ticks: np.ndarray
    known: np.ndarray
    notice: str = ""

    def irregularity(self) -> int:
        """How many steps between the distinct periods are not the usual one."""
        ticks = np.unique(self.ticks)
        if len(ticks) < 2:
            return 0
        _, counts, uneven = spacing(ticks)
        return int((uneven | (counts != 1)).sum())


def week_system(chosen: str | None, headings: Iterable[str]) -> str | None:
    return chosen or ("mmwr" if any("mmwr" in name.lower() for name in headings) else None)


def read_periods(values: pd.Series, subject: str, weeks: str | None = None) -> Periods:
    """The best reading of `values`. If it leaves some unknown, the caller refuses them.

    Of several spellings that fit, the one with the most regular steps is taken. Day first or
    month first is settled only by a series without a gap that the other order would break.
    """
    if pd.api.types.is_datetime64_any_dtype(values):
        return _moments(values.dt.tz_localize(None))
    if pd.api.types.is_numeric_dtype(values):
        plain = _numbers(values.to_numpy(float, na_value=np.nan))
        if {"date", "datum", "fecha", "onset"}.intersection(words(subject)) and values.between(
            20_000, 60_000
        ).all():
            dates = pd.to_datetime(values, unit="D", origin="1899-12-30")
            return _moments(dates, "The numbers were read as a spreadsheet's dates.")
        if not _may_be_packed(plain):
            return plain
    readings = list(_readings(as_text(values), weeks))
    whole = [reading for reading in readings if reading.known.all()]
    if not whole:
        return max(readings, key=lambda reading: reading.known.sum())
    best = min(whole, key=Periods.irregularity)
    for other in whole:
        settled = best.irregularity() == 0 < other.irregularity()
        if not settled and all(" first" in each.notice for each in (best, other)):
            _refuse_if_different(best, other, values, subject)
    return best


def _refuse_if_different(one: Periods, other: Periods, values: pd.Series, subject: str) -> None:
    differ = one.clock.values(one.ticks) != other.clock.values(other.ticks)
    if differ.any():
        raise InputError(
            f"{subject} has dates such as '{shortened(values.iloc[differ.argmax()])}', which "
            "could have the day or the month first. Choose the order of dates.",
            "data.dates",
        )


def _numbers(numbers: np.ndarray) -> Periods:
    known = np.abs(numbers) < 1e15
    ticks = np.where(known, numbers, 0)
    if (ticks != np.rint(ticks)).any():
        return Periods(Clock("number"), ticks, known)
    years = ((ticks >= 1500) & (ticks <= 2200))[known].all()
    return Periods(Clock("year" if years else "number"), ticks.astype(np.int64), known)


def _may_be_packed(numbers: Periods) -> bool:
    """Whether the numbers may be months, weeks or days without separators, such as 202012."""
    ticks = numbers.ticks[numbers.known]
    low, high = ticks.min(initial=10**9), ticks.max(initial=0)
    return any(1900 * scale <= low and high < 2100 * scale for scale in (100, 10_000))


def _readings(text: pd.Series, weeks: str | None) -> Iterator[Periods]:
    """Every spelling that fits some of the first values, the more specific first."""
    text = text.str.replace(r"^[XY](\d{4})", r"\1", regex=True)  # as R and Stata head columns
    text = text.str.replace(r"(?i) ?\((provisional|partial)[a-z ]*\)$|\*+$", "", regex=True)
    digits = text.where(text.str.fullmatch(NUMBER)).str.replace(",", ".")
    plain = _numbers(digits.astype(float).to_numpy())
    if plain.known.all() and not _may_be_packed(plain):
        yield plain
        return
    bare = text.str.replace(r"[T ]00:00(:00)?$", "", regex=True).str.lower()
    if bare.str.contains(r"\d:\d").any():
        local = text.str.replace(r"Z$", "", regex=True)
        local = local.where(local.str.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?"))
        yield _moments(pd.to_datetime(local, format="ISO8601", errors="coerce"))
    bare = bare.str.replace(r"[\s./,_\-‐‑–—]+", "-", regex=True).str.strip("-")
    for month, starts in MONTHS.items() if bare.str.contains("[a-zäé]{3}").any() else ():
        bare = bare.str.replace(rf"(^|[-\d])(?:{starts})[a-zçéû]*", rf"\1{month}", regex=True)
    bare = bare.str.replace(r"^(\d\d?)([a-z]{3})(\d{2,4})$", r"\1-\2-\3", regex=True)  # SAS, Stata
    probe = bare.head(PROBE)

    if probe.str.match(SPAN).any():
        yield _spans(bare)
    for pattern in QUARTERS:
        if probe.str.match(pattern).any():
            year, quarter, known = _parts(bare, pattern)
            yield Periods(Clock("month"), 12 * (year - 1970) + 3 * (quarter - 1), known)
    dated = bare.str.replace(r"^(\d{4})(\d\d)(\d\d)?$", r"\1-\2-\3", regex=True).str.rstrip("-")
    for spelling in DATES:
        if pd.to_datetime(dated.head(PROBE), format=spelling, errors="coerce").notna().any():
            order = {"%d-%m": "day", "%m-%d": "month"}.get(spelling[:5])
            notice = f"Dates were read with the {order} first." if order else ""
            yield _moments(pd.to_datetime(dated, format=spelling, errors="coerce"), notice)
    for pattern in WEEKS:
        if len(probe.str.extract(pattern).dropna()):
            yield from _weeks(*_parts(bare, pattern), weeks)
    yield plain


def _parts(text: pd.Series, pattern: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    found = text.str.extract(pattern).astype(float)
    year, part = found[["year", "part"]].fillna(1).to_numpy(np.int64).T
    return year, part, found["year"].notna().to_numpy()


def _spans(text: pd.Series) -> Periods:
    """Periods such as 1953-57 or 2019/20. Only those of the usual length are known."""
    first, last = text.str.extract(SPAN).astype(float).fillna(-1).to_numpy(np.int64).T
    lengths = np.where(last < 100, (last - first) % 100, last - first)
    usual = int(np.quantile(lengths[first > 0], 0.5, method="lower"))
    return Periods(Clock("year", usual), first, (first > 0) & (lengths == usual) & (usual > 0))


def _weeks(
    year: np.ndarray, week: np.ndarray, known: np.ndarray, system: str | None
) -> Iterator[Periods]:
    for name in [system] if system else WEEK_SYSTEMS:
        weekday = WEEK_SYSTEMS[name]
        ticks = week_start(year, week, weekday)
        exists = (week >= 1) & (ticks < week_start(year + 1, 1, weekday))
        yield Periods(
            Clock("week"), ticks, known & exists, f"Weeks were read as {name.upper()} weeks."
        )


def _moments(moments: pd.Series, notice: str = "") -> Periods:
    """Dates in the coarsest unit that keeps them apart and evenly spaced."""
    known = moments.notna().to_numpy()
    exact = moments.to_numpy("datetime64[s]", na_value=np.datetime64(0, "s"))
    days, months = exact.astype("datetime64[D]"), exact.astype("datetime64[M]")
    if len(np.unique((exact - days)[known])) > 1:
        return Periods(Clock("second"), exact.astype(np.int64), known, notice)
    for offset in (days - months, (months + 1).astype("datetime64[D]") - days):
        if len(np.unique(offset[known])) == 1:
            return Periods(Clock("month"), months.astype(np.int64), known, notice)
    return Periods(Clock("day"), days.astype(np.int64), known, notice)
