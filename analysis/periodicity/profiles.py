"""Many short profiles, brought to one even grid of times."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed, shortened
from analysis.periodicity.settings import ScreeningSettings
from analysis.results import Caution
from analysis.series.guess import guess_layout
from analysis.series.periods import read_periods
from analysis.table import Table

FEWEST_POINTS, MOST_POINTS = 8, 200
MAX_PROFILES = 200_000
MOST_MISSING = 1 / 3
CLOCK_WORDS = {"time", "t", "hour", "hours", "h", "min", "minute", "minutes", "zt"}
REPLICATE = r"(?i)(\d\s?[a-z]{0,5}?)(?:[ _.-](?:rep|r)?[ _]?(?:\d|[a-h])| \(column \d+\))$"
TIMED = r"^(?P<before>\D*?)[ _.=:]*(?P<time>-?\d+(?:[.,]\d+)?)[ _]*(?P<after>\D*)$"


def times_of(labels: pd.Series) -> tuple[np.ndarray, str]:
    """Each label's time, or NaN, and their unit: from 'min7', '4 h', years or dates."""
    periods = read_periods(labels, "The times")
    if 2 * periods.known.sum() > len(labels):
        clock, ticks = periods.clock, np.where(periods.known, periods.ticks, np.nan)
        if not clock.is_calendar:
            return ticks, "years" if clock.unit == "year" else ""
        return (ticks - np.nanmin(ticks)) / (7 if clock.unit == "week" else 1), f"{clock.unit}s"
    parts = labels.astype(str).str.extract(TIMED)
    wording = (parts["before"] + "|" + parts["after"]).str.lower()
    if wording.isna().all():
        return np.full(len(labels), np.nan), ""
    usual = wording.mode()[0]
    unit = usual.split("|")[1] or usual.split("|")[0]
    unit = "h" if unit in ("zt", "ct") else unit
    times = parts["time"].where(wording == usual).str.replace(",", ".").astype(float)
    return times.to_numpy(), unit if unit in (
        "s",
        "min",
        "h",
        "hr",
        "hours",
        "d",
        "day",
        "days",
    ) else ""


def guess_profiles(data: pd.DataFrame) -> dict[str, Any]:
    timed = np.isfinite(times_of(_without_replicate_marks(pd.Series(data.columns, dtype=str)))[0])
    # Names such as g1 and g2 look like times too, so a column of times comes first.
    clock = [
        name
        for name in data
        if name.lower() in CLOCK_WORDS and data[name].nunique() >= FEWEST_POINTS
    ]
    if timed.sum() >= FEWEST_POINTS / 2 and not clock:
        others = data.columns[~timed].tolist()
        return (
            {
                "id": max(
                    others,
                    key=lambda name: (data[name].dtype.kind not in "if", data[name].nunique()),
                )
            }
            if others
            else {}
        )
    roles = guess_layout(data)
    time = clock[0] if clock else roles.get("time")
    if time is None or not data[time].duplicated().any():
        return {"time": time} if time else {}
    rest = data.drop(columns=time)
    names = [name for name in rest if rest[name].dtype.kind != "f" and name != roles.get("value")]
    name = max(names, key=lambda each: -data.duplicated([time, each]).sum(), default=None)
    numbers = [each for each in rest.select_dtypes("number") if each != name]
    value = roles.get("value") or (numbers[0] if len(numbers) == 1 else None)
    return {
        role: found for role, found in {"id": name, "time": time, "value": value}.items() if found
    }


def evened(raw: np.ndarray, times: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Rows at `times` as centred rows on the grid. The ends take the nearest value."""
    gaps, last = np.isnan(raw), len(times) - 1
    rows, at = np.nonzero(gaps)
    if len(rows):
        steps, raw = np.arange(len(times)), raw.copy()
        before = np.maximum.accumulate(np.where(gaps, -1, steps), axis=1)[rows, at]
        after = (
            last
            - np.maximum.accumulate(np.where(gaps[:, ::-1], -1, steps), axis=1)[rows, last - at]
        )
        before, after = np.where(before < 0, after, before), np.where(after > last, before, after)
        share = (times[at] - times[before]) / np.where(
            after > before, times[after] - times[before], np.inf
        )
        raw[rows, at] = raw[rows, before] + share * (raw[rows, after] - raw[rows, before])
    even = raw @ np.array([np.interp(grid, times, unit) for unit in np.eye(len(times))])
    return np.asarray(even - even.mean(axis=1, keepdims=True))


def _without_replicate_marks(headings: pd.Series) -> pd.Series:
    """'ZT0_rep1', 'ZT0_A' and 'ZT0.1' as 'ZT0', if that makes most times stand several times."""
    bare = headings.str.replace(REPLICATE, r"\1", regex=True)
    counts = bare[bare.str.contains(r"\d")].value_counts()
    halves = headings.str.contains(r"\d\.[5-9]").any()  # then a point is a decimal one
    return bare if len(counts) >= 4 and counts.median() >= 2 and not halves else headings


class Profiles:
    """`raw` is profile by `times`, with NaN for gaps; `even` is centred, on the `grid`."""

    def __init__(self, tables: Mapping[str, object], settings: ScreeningSettings) -> None:
        table = Table.of(tables.get("data"), "data")
        self.notices: list[str] = []
        read = self._long if settings.time and settings.value else self._wide
        names, self.times, raw = read(table, settings)
        step = float(np.sort(np.diff(self.times))[len(self.times) // 2 - 1])
        points = round(np.ptp(self.times) / step) + 1
        if points > min(MOST_POINTS, 2 * len(self.times)):
            raise InputError(
                f"At their usual step of {step:g}, the times from {self.times[0]:g} to "
                f"{self.times[-1]:g} need {points:,} points, and there are {len(self.times)}. "
                "Remove the times that lie far from the rest.",
                "time",
            )
        self.grid = np.linspace(self.times[0], self.times[-1], points)
        if points != len(self.times) or not np.allclose(self.grid, self.times, atol=0.01 * step):
            self.notices.append(f"The uneven times were interpolated to {points} even ones.")

        gaps = np.isnan(raw)
        sparse = gaps.mean(axis=1) > MOST_MISSING
        flat = ~sparse & (np.where(gaps, np.inf, raw).min(1) == np.where(gaps, -np.inf, raw).max(1))
        reasons = np.select([sparse, flat], ["Over a third missing", "Constant"], "")
        self.left_out = pd.DataFrame({"id": names, "reason": reasons})[reasons != ""]
        if (reasons != "").all():
            raise InputError(
                "Every profile is constant, or lacks over a third of its points.", "value"
            )
        if len(self.left_out):
            why = [
                f"{count:,} {text}"
                for count, text in (
                    (sparse.sum(), "with over a third missing"),
                    (flat.sum(), "constant"),
                )
                if count
            ]
            self.notices.append(Caution(f"Profiles left out: {listed(why)}."))
        self.names, self.raw = pd.Index(names[reasons == ""]), raw[reasons == ""]
        if filled := int(np.isnan(self.raw).sum()):
            self.notices.append(
                f"Interpolated {counted(filled, 'blank or suppressed value')} linearly."
            )
        self.even = evened(self.raw, self.times, self.grid)
        self.window = settings.window or points // 2
        if not 3 <= self.window <= points - 2:
            raise InputError(
                f"With {points} points, choose a window from 3 to {points - 2}.", "window"
            )
        if settings.order > points // 2:
            raise InputError(f"With {points} points, choose an order up to {points // 2}.", "order")

    @property
    def step(self) -> float:
        return float(self.grid[1] - self.grid[0])

    def _wide(self, table: Table, settings: ScreeningSettings) -> tuple[np.ndarray, ...]:
        if settings.value:
            raise InputError("With a column of values, choose the column of times too.", "time")
        if settings.time:  # a column for each profile
            own = table.column(settings.time, "time").name
            headings = [name for name in table.data.columns.tolist() if name != own]
            times = self._row_times(table, settings.time)
            names, raw = np.array(headings, object), table.block(headings, "value")
        else:
            headings = [name for name in table.data if name not in table.find(settings.id)]
            times, self.unit = times_of(_without_replicate_marks(pd.Series(headings, dtype=str)))
            if others := [
                name for name, time in zip(headings, times, strict=True) if np.isnan(time)
            ]:
                self.notices.append(
                    Caution(f"Left out columns not headed like the times: {listed(others)}.")
                )
            headings, times = (
                [name for name in headings if name not in others],
                times[~np.isnan(times)],
            )
            _check_size(len(table.data), len(np.unique(times)))
            names, raw = self._names(table, settings.id), table.block(headings, "value").T
        distinct = np.unique(times)
        _check_size(len(names), len(distinct))
        if len(distinct) == len(times):
            return names, distinct, raw[:, np.argsort(times)]
        if 2 * len(distinct) > len(times) + 2:
            twice = distinct[np.unique(times, return_counts=True)[1] > 1][0]
            raise InputError(
                f"The time {twice:g} stands twice. Correct it, or average the two.", "time"
            )
        self.notices.append(
            f"Averaged the replicates: {len(times)} samples at {len(distinct)} times."
        )
        return names, distinct, pd.DataFrame(raw.T).groupby(times).mean().to_numpy().T

    def _names(self, table: Table, column: str | None) -> np.ndarray:
        """Each row is a profile, so a blank or repeated name gets the row's number."""
        rows = pd.Series(table.rows).astype(str)
        names = table.text(column, "id") if column else pd.Series("", rows.index)
        unclear = names.duplicated(keep=False) | (names == "")
        if column and unclear.any():
            self.notices.append(
                f"{counted(unclear.sum(), 'row')} with a blank or shared name stay apart."
            )
        return np.asarray(names.mask(unclear, (names + " (row " + rows + ")").str.strip()), object)

    def _row_times(self, table: Table, column: str) -> np.ndarray:
        position, distinct = pd.factorize(table.column(column, "time"), use_na_sentinel=False)
        times, self.unit = times_of(pd.Series(distinct))
        table.refuse(np.isnan(times)[position], column, "time", "is not a time", "Correct it.")
        return np.asarray(times[position])

    def _long(self, table: Table, settings: ScreeningSettings) -> tuple[np.ndarray, ...]:
        if not settings.id:
            raise InputError("Choose the column that names the profiles.", "id")
        labels = table.text(settings.id, "id")
        table.refuse(labels == "", settings.id, "id", "is blank", "Name its profile.")
        row, names = labels.factorize(sort=True)
        times, column = np.unique(self._row_times(table, str(settings.time)), return_inverse=True)
        _check_size(len(names), len(times))
        if (twice := pd.Series(row * len(times) + column).duplicated()).any():
            at = int(twice.argmax())
            raise InputError(
                f"'{shortened(names[row[at]])}' has the time {times[column[at]]:g} twice "
                f"({table.row_word} {table.rows[at]}). Average the repeats, or name them apart.",
                "id",
            )
        raw = np.full((len(names), len(times)), np.nan)
        raw[row, column] = table.numbers(str(settings.value), "value")
        return np.asarray(names, object), times, raw


def _check_size(profiles: int, times: int) -> None:
    if times < FEWEST_POINTS:
        raise InputError(
            f"Found {counted(times, 'time')}; at least {FEWEST_POINTS} are needed. Head the "
            "columns like min0, min7, or choose the columns of times and values.",
            "time",
        )
    if times > MOST_POINTS or profiles > MAX_PROFILES:
        raise InputError(
            f"The limits are {MAX_PROFILES:,} profiles of {MOST_POINTS} times, and there are "
            f"{profiles:,} of {times:,}. For long series, use singular spectrum analysis.",
            "time",
        )
