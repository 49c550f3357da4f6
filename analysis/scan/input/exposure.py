"""The Poisson model's expected cases by area and time step."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.errors import InputError, counted, listed
from analysis.place.amounts import Amounts, account_repeats, check_strata
from analysis.place.counts import AreaCounts
from analysis.place.rows import AreaRows
from analysis.place.strata import expected_cases
from analysis.place.years import SUMMED_WORDS
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.scan.input.timeline import Timeline, in_days
from analysis.scan.settings import ScanSettings
from analysis.series.dates import period_column, read_dates
from analysis.series.periods import Periods

CENSUS_DAY = {"year": 181, "month": 14, "week": 3}  # 1 July, the 15th, mid-week


@dataclass(frozen=True, eq=False)
class Spread:
    """An amount by area and step, as the product of two thin matrices."""

    by_area: sparse.csr_array
    by_step: sparse.csr_array

    def over(self, areas: sparse.sparray, steps: sparse.sparray) -> np.ndarray:
        """Added up into the rows of `areas` and the columns of `steps`."""
        return ((areas @ self.by_area) @ (self.by_step @ steps)).toarray()

    def of_areas(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        return self.by_area @ self.by_step[:, start:stop].sum(axis=1)

    def of_steps(self, areas: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.by_area[areas].sum(axis=0) @ self.by_step

    def times(self, factors: np.ndarray) -> Self:
        return replace(self, by_step=self.by_step @ sparse.diags_array(factors))


def table_of(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, *shape: int
) -> sparse.csr_array:
    """Sums of `values` by row and column."""
    return sparse.coo_array((values, (rows, columns)), shape).tocsr()


@dataclass(frozen=True, eq=False)
class Exposure:
    """People by `area`, `stratum` and `date`, and the share of each step that a date stands for.

    `unseen` is the share of each area's each step that was not observed.
    """

    people: pd.DataFrame
    shares: sparse.csr_array
    unseen: sparse.csr_array | None = None

    def until(self, steps: int) -> Self:
        unseen = None if self.unseen is None else self.unseen[:, :steps]
        return replace(self, shares=self.shares[:, :steps], unseen=unseen)

    def expected(self, cases: pd.DataFrame, areas: int) -> tuple[Spread, list[str]]:
        """By indirect standardisation: `cases` has `stratum` and `value`."""
        people, shares = self.people, self.shares
        cells, cell = np.unique(
            people["area"] * shares.shape[0] + people["date"], return_inverse=True
        )
        area, date = np.divmod(cells, shares.shape[0])
        time = shares.sum(axis=1)[date]
        if self.unseen is not None:
            time = (time - (self.unseen @ shares.T)[area, date]).clip(0)
        person_time = people.assign(area=cell, value=people["value"] * time[cell])
        expected, notices = expected_cases(cases, person_time, len(cells))
        rates = table_of(ratio(expected, time), area, date, areas, shares.shape[0])
        if self.unseen is None:
            return Spread(rates, shares), notices
        seen = (rates @ shares).multiply((1 - self.unseen.toarray()).round(12)).tocsr()
        return Spread(seen, sparse.eye_array(shares.shape[1], format="csr")), notices

    def population(self, areas: int) -> np.ndarray:
        """Each area's mean over the study period."""
        weight = self.shares.sum(axis=1)
        share = weight[self.people["date"]] / weight.sum()
        return np.bincount(self.people["area"], self.people["value"] * share, areas)


def read_exposure(
    rows: AreaRows, counts: AreaCounts, dates: Periods, timeline: Timeline, settings: ScanSettings
) -> tuple[Exposure, list[str]]:
    """From a population beside the cases, or else in a table of its own, or else a constant one."""
    (cases, people), at_risk = counts.strata, rows.at_risk
    if at_risk.role == "rows":
        shares = sparse.csr_array(np.diff(timeline.days)[None].astype(float))
        return Exposure(people.assign(date=0), shares), ["The population is taken as constant."]
    if at_risk.table is rows.cases.table:
        people = people[timeline.step_of(dates.ticks[people.index]) >= 0]
        people = people[dates.known[people.index]]
        ticks, date = np.unique(dates.ticks[people.index], return_inverse=True)
        lengths = np.ones(len(ticks))
        if dates.clock.unit == "month" and timeline.grain < 12 and _heads(at_risk):
            lengths = in_days(dates.clock, ticks + timeline.grain) - in_days(dates.clock, ticks)
        step = timeline.step_of(ticks)
        shares = table_of(lengths, np.arange(len(ticks)), step, len(ticks), timeline.steps)
        people = people.assign(date=date)
        notices = _account_absent(people, cases, timeline)
    else:
        date, shares, notices = _censuses(at_risk, timeline, settings)
        people = people.assign(date=date[people.index])
        _refuse_uncounted(people, counts, at_risk)
    cells = people.assign(area=people["area"] * shares.shape[0] + people["date"])
    notices += account_repeats(cells, at_risk)
    notices += check_strata(cases, people, rows.cases) if settings.covariates else []
    return Exposure(people, shares), notices


def _heads(at_risk: Amounts) -> bool:
    """Whether the column counts people, rather than person-time or expected cases."""
    timed = (SUMMED_WORDS | {"days", "months"}).intersection(words(at_risk.column))
    return at_risk.role == "population" and not timed


def _account_absent(people: pd.DataFrame, cases: pd.DataFrame, timeline: Timeline) -> list[str]:
    periods = (timeline.edges[-1] - timeline.edges[0]) // timeline.grain
    present = len(np.unique(people["area"] * periods + people["date"]))
    if not (absent := int(people["area"].nunique() * periods - present)):
        return []
    text = f"The table has no row for {counted(absent, 'combination')} of area and period."
    if 0 < cases["value"][people.index].min() <= 2:
        raise InputError(
            f"{text} It has no zeros either, so it seems to list only those with cases. Add the "
            "other rows, or give the population as a table of its own.",
            "population",
        )
    return [Caution(f"{text} They count as not observed, not as free of cases.")]


def _censuses(
    at_risk: Amounts, timeline: Timeline, settings: ScanSettings
) -> tuple[np.ndarray, sparse.csr_array, list[str]]:
    """Each row's census, and the days of each step that each census stands for."""
    table, edges = at_risk.table, timeline.days
    column = settings.population_time or next(iter(table.find(settings.time)), None)
    column = column or period_column(table.data) or next(iter(table.find("date")), None)
    dates = read_dates(table, column, "population_time") if column else None
    if dates is None or len(set(dates.ticks[dates.known])) == 1:
        constant = sparse.csr_array(np.diff(edges)[None].astype(float))
        return np.zeros(len(table.data), int), constant, ["The population is taken as constant."]
    assert column is not None
    table.refuse(~dates.known, column, "population_time", "is blank", "Fill it in.")
    if at_risk.role == "expected":
        raise InputError("Give expected cases by period in the table of cases.", "expected")
    if (dates.clock.unit == "number") != (timeline.clock.unit == "number"):
        raise InputError(
            f"'{column}' and '{settings.time}' do not count time alike. Give both as dates or "
            "years, or both as plain numbers.",
            "population_time",
        )
    ticks, date = np.unique(dates.ticks, return_inverse=True)
    unit, census = dates.clock.unit, np.arange(len(ticks))
    if unit == "year":
        middle = in_days(dates.clock, ticks + 1) - 365 + CENSUS_DAY[unit] + 182.6 * dates.clock.span
    else:
        middle = in_days(dates.clock, ticks) + CENSUS_DAY.get(unit, 0)
    if unit not in CENSUS_DAY:  # a day's population holds for the whole of it
        middle, census = np.column_stack([middle, middle + 1]).ravel(), census.repeat(2)

    # Between knots and edges the population is linear, so its mean is its value half-way.
    cuts = np.union1d(edges, middle[(middle > edges[0]) & (middle < edges[-1])])
    halfway, days = (cuts[1:] + cuts[:-1]) / 2, np.diff(cuts)
    after = np.searchsorted(middle, halfway).clip(1, len(middle) - 1)
    with np.errstate(divide="ignore"):
        along = ((halfway - middle[after - 1]) / (middle[after] - middle[after - 1])).clip(0, 1)
    shares = table_of(
        np.concatenate([days * (1 - along), days * along]),
        census[np.concatenate([after - 1, after])],
        np.tile(np.searchsorted(edges, halfway) - 1, 2),
        len(ticks),
        timeline.steps,
    )
    when = listed(map(dates.clock.label, ticks), 4)
    return (
        date,
        shares,
        [f"The population is interpolated between its dates in '{column}': {when}."],
    )


def _refuse_uncounted(people: pd.DataFrame, counts: AreaCounts, at_risk: Amounts) -> None:
    known = people.groupby("area")["date"].nunique()
    if len(short := known.index[known < people["date"].nunique()]):
        raise InputError(
            f"The population table lacks some of its dates for area "
            f"{listed(counts.areas['id'].iloc[short], 3)}. Add those rows, with 0 if no one lived "
            "there.",
            at_risk.role,
        )


def ratio(cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.divide(cases, expected, out=np.zeros(len(cases)), where=expected > 0)
