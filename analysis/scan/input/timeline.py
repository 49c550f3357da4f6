"""The study period, cut into time steps."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from analysis.errors import InputError, counted
from analysis.scan.settings import ScanSettings
from analysis.series.axis import Clock
from analysis.series.periods import Periods

MAX_STEPS, MAX_TICKS = 5_000, 200_000
REACH = 40_000  # ticks beyond the data at which a study period may start or end
FINEST_FIRST = ("day", "week", "month", "year")
CODES: dict[str, Any] = {"month": "M", "year": "Y"}


@dataclass(frozen=True, eq=False)
class Timeline:
    """Step i holds the ticks of `clock` from `edges[i]` to before `edges[i + 1]`.

    The data's own periods are `grain` ticks long, and a step is `length` of `unit`.
    """

    clock: Clock
    edges: np.ndarray
    grain: int
    unit: str
    length: int

    @property
    def steps(self) -> int:
        return len(self.edges) - 1

    @property
    def daily(self) -> bool:
        return (self.unit, self.length) == ("day", 1)

    def until(self, steps: int) -> Self:
        return replace(self, edges=self.edges[: steps + 1])

    def step_of(self, ticks: np.ndarray) -> np.ndarray:
        """-1 outside the study period."""
        step = np.searchsorted(self.edges, ticks, side="right") - 1
        return np.where(step < self.steps, step, -1)

    @cached_property
    def days(self) -> np.ndarray:
        return in_days(self.clock, self.edges)

    @cached_property
    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        """Each step's first and last period, as the data or the unit would write them."""
        return self._written(self.edges[:-1]), self._written(self.edges[1:] - self.grain)

    def _written(self, ticks: np.ndarray) -> np.ndarray:
        if self.clock.is_calendar and (self.unit in CODES or self.clock.unit != "week"):
            code = CODES.get(self.unit, "M" if self.clock.unit == "month" else "D")
            return np.datetime_as_string(self.clock.values(ticks), code).astype(object)
        return np.array([self.clock.label(tick) for tick in ticks], object)


def in_days(clock: Clock, ticks: np.ndarray) -> np.ndarray:
    """The day, from 1970, on which each tick begins. Plain numbers count as days."""
    if clock.unit not in CODES:
        return ticks
    since = ticks - 1970 * (clock.unit == "year")
    return since.astype(f"datetime64[{CODES[clock.unit]}]").astype("datetime64[D]").astype(np.int64)


def timeline_of(dates: Periods, settings: ScanSettings) -> Timeline:
    """A purely spatial scan gets a single step."""
    clock, ticks = dates.clock, np.unique(dates.ticks[dates.known])
    grain, unit = _grain(clock, ticks, settings.time_unit)
    first, last = _ends(clock, ticks, grain, settings)
    span = f"The study period, {clock.label(first)} to {clock.label(last)},"
    remedy = "Correct any stray date, set the study period, or choose longer steps."
    if (last - first) // grain >= MAX_TICKS:
        raise InputError(f"{span} is too long. {remedy}", "start")
    if not settings.timed:
        return Timeline(clock, np.array([first, last + grain]), grain, unit, 1)

    starts, every = np.arange(first, last + 1, grain), settings.time_step
    wanted = settings.time_unit or unit
    if (unit, wanted) == ("day", "week"):
        every *= 7
    elif wanted != unit:
        middles = clock.values(starts + 3 * (unit == "week")).astype(f"datetime64[{CODES[wanted]}]")
        starts = starts[np.unique(middles, return_index=True)[1]]
    starts = starts[len(starts) % every :: every]  # counted back; a remainder joins the first
    if not 2 <= len(starts) <= MAX_STEPS:
        raise InputError(
            f"{span} has {counted(len(starts), 'time step')}; a scan in time takes from 2 to "
            f"{MAX_STEPS:,}. " + (remedy if len(starts) > 2 else "Choose shorter steps."),
            "time_unit",
        )
    edges = np.array([first, *starts[1:], last + grain])
    return Timeline(clock, edges, grain, wanted, settings.time_step)


def _grain(clock: Clock, ticks: np.ndarray, wanted: str | None) -> tuple[int, str]:
    """The ticks in one of the data's periods, and what that is called."""
    common, unit = int(np.gcd.reduce(np.diff(ticks))) or 1, str(clock.unit)
    if unit == "week" or (unit == "day" and common % 7 == 0 and wanted != "day"):
        grain, unit = 7, "week"
    elif clock.span:
        grain, unit = clock.span + 1 if common > clock.span else 1, "period"
    elif unit == "day" or wanted == unit or (len(ticks) < 3 and unit != "month"):
        grain = 1
    else:
        names = {("month", 3): "quarter", ("month", 12): "year"}
        grain, unit = common, names.get((unit, common), unit if common == 1 else "period")
    unit = "step" if unit == "number" else unit
    ranks = {name: at for at, name in enumerate(FINEST_FIRST)} | {"quarter": 2.5}
    if wanted and ranks[wanted] < ranks.get(unit, len(ranks)):
        raise InputError(
            f"The dates are in {unit}s, which cannot be made into {wanted}s. Clear the time unit.",
            "time_unit",
        )
    return grain, unit


def _ends(clock: Clock, ticks: np.ndarray, grain: int, settings: ScanSettings) -> tuple[int, int]:
    first, last = ticks[0], ticks[-1]
    for role, bound in (("start", settings.start), ("end", settings.end)):
        if bound:
            clock.side(ticks, bound, role)  # its message gives an example from the data
            reach = REACH // (100 if clock.unit == "month" else 10 if clock.unit == "week" else 1)
            origin = ticks[0] if role == "start" else ticks[-1]
            around = origin + grain * np.arange(-reach, reach)
            side = clock.side(around, bound, role)
            if side[0] >= 0 or side[-1] <= 0:
                raise InputError(f"'{bound}' is too far from the dates in the table.", role)
            first = around[side >= 0][0] if role == "start" else first
            last = around[side <= 0][-1] if role == "end" else last
    if not ((ticks >= first) & (ticks <= last)).any():
        raise InputError(
            f"No row falls in the study period: the dates run from {clock.label(ticks[0])} to "
            f"{clock.label(ticks[-1])}. Change or clear its ends.",
            "start" if settings.start else "end",
        )
    return int(first), int(last)
