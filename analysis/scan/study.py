"""A scan's validated records: counts or people's outcomes, by area and time step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.errors import InputError, counted, listed
from analysis.place.counts import AreaCounts, add_up, usable_areas
from analysis.place.rows import AreaRows, area_rows
from analysis.results import Caution
from analysis.scan.exposure import Exposure, Spread, adjusted, read_exposure, table_of
from analysis.scan.outcomes import Outcomes, read_outcomes, without_empty
from analysis.scan.settings import COUNTS, ScanSettings
from analysis.scan.timeline import Timeline, account_dates, read_dates, timeline_of
from analysis.table import Table

EVERYWHERE = "Whole area"


@dataclass(frozen=True, eq=False)
class Study:
    """`rows` has `area` (a position in `counts.areas`), `step`, `stratum` and `value`, the number
    of cases or of people; under the Bernoulli model also `people`."""

    settings: ScanSettings
    counts: AreaCounts
    rows: pd.DataFrame
    timeline: Timeline | None
    exposure: Exposure | None
    outcomes: Outcomes | None
    notices: list[str]

    @property
    def steps(self) -> int:
        return self.timeline.steps if self.timeline else 1

    @property
    def areas(self) -> pd.DataFrame:
        return self.counts.areas

    def by_cell(self, values: np.ndarray | pd.Series) -> Spread:
        """Any amount of the rows, by area and step."""
        area, step = self.rows["area"].to_numpy(), self.rows["step"].to_numpy()
        table = table_of(np.asarray(values, float), area, step, len(self.areas), self.steps)
        return Spread(table, sparse.eye_array(self.steps, format="csr"))

    @cached_property
    def cases(self) -> Spread:
        return self.by_cell(self.rows["value"])

    @cached_property
    def strata(self) -> np.ndarray:
        """The rows among which the permutation model exchanges dates."""
        stratum = pd.factorize(self.rows["stratum"], sort=True)[0]
        if self.timeline and self.settings.weekday:
            stratum = 7 * stratum + self.timeline.days[self.rows["step"]] % 7
        return np.unique(stratum, return_inverse=True)[1]

    @cached_property
    def sized(self) -> tuple[Spread, list[str]]:
        """What windows are measured in: expected cases, or else people. And notices on it."""
        settings, rows, areas = self.settings, self.rows, len(self.areas)
        if settings.model == "permutation":
            strata, cases = self.strata, rows["value"].to_numpy()
            totals = np.bincount(strata, cases)
            by_area = table_of(cases, rows["area"], strata, areas, len(totals))
            shares = cases / np.where(totals > 0, totals, 1)[strata]
            return Spread(
                by_area, table_of(shares, strata, rows["step"], len(totals), self.steps)
            ), []
        if settings.model != "poisson":
            return self.by_cell(rows["people"]) if "people" in rows else self.cases, []
        if self.exposure is None:
            by_area = sparse.csr_array(self.areas[["expected"]].to_numpy())
            return Spread(by_area, sparse.eye_array(1, format="csr")), []
        expected, notices = self.exposure.expected(rows, areas)
        if self.timeline and settings.timed:
            expected, more = adjusted(expected, self.cases.of_steps(), self.timeline, settings)
            notices += more
        return expected, notices

    def only(self, rows: np.ndarray) -> Self:
        return replace(
            self, rows=self.rows[rows], outcomes=self.outcomes and self.outcomes.only(rows)
        )

    def until(self, steps: int) -> Self:
        """As it stood after so many steps."""
        return replace(
            self.only(self.rows["step"].to_numpy() < steps),
            timeline=self.timeline and self.timeline.until(steps),
            exposure=self.exposure and self.exposure.until(steps),
        )

    def resampled(self, rng: np.random.Generator) -> Self:
        """With its cases, its controls or its people drawn with replacement."""

        def drawn(counts: pd.Series) -> np.ndarray:
            return rng.multinomial(round(counts.sum()), counts / counts.sum()).astype(float)

        rows = self.rows.assign(value=drawn(self.rows["value"]))
        if "people" in rows:
            rows["people"] = rows["value"] + drawn((rows["people"] - self.rows["value"]).clip(0))
        return replace(self, rows=rows)


def read_study(data: Mapping[str, object], settings: ScanSettings) -> Study:
    settings, notices = _in_effect(settings)
    _refuse_combinations(data, settings)
    if not settings.placed and not settings.id:
        data, settings = _as_one_area(data, settings)
    alone = settings.model not in COUNTS or (
        settings.model == "poisson"
        and not (settings.placed or settings.population or settings.expected)
    )
    if alone and data.get("population") is not None:
        data = {**data, "population": None}
        notices.append(Caution("The population table is not used with this kind of data."))
    source = area_rows(
        data,
        settings,
        people=settings.model == "bernoulli",
        placed=settings.placed,
        alone=alone,
        censuses=bool(settings.time) and settings.model == "poisson",
    )
    table, counts, noun = source.cases.table, source.cases.values, "cases"
    used, step = np.ones(len(counts), np.bool_), np.zeros(len(counts), np.int64)
    outcomes = timeline = exposure = None
    if not settings.of_cases:
        outcomes, role, more = read_outcomes(table, settings)
        used, noun = ~np.isnan(outcomes.value), "people"
        notices += more + _account_unknown(source, used, role, settings)
    if settings.time:
        dates = read_dates(table, settings.time, "time")
        timeline = timeline_of(dates, settings)
        step = np.where(dates.known, timeline.step_of(dates.ticks), -1)
        notices += account_dates(dates, step, counts, timeline, noun)
        used &= step >= 0
        _refuse_untimely(source, timeline, settings)

    source = _counting_only(source, used)
    plain = not alone and (timeline is None or settings.model == "bernoulli")
    areas = (add_up if plain else usable_areas)(source, settings)
    rows, people = areas.strata
    rows = rows.assign(step=step[rows.index].clip(0))
    if settings.model == "bernoulli":
        rows = _with_people(rows, people, source, timeline)
    elif settings.model == "poisson" and timeline:
        exposure, more = read_exposure(source, areas, dates, timeline, settings)
        notices += more
        areas.areas["population"] = exposure.population(len(areas.areas))
    if not settings.of_cases:
        areas.areas["population"] = areas.areas["cases"]
    elif alone or settings.expected:
        areas.areas["population"] = np.nan
    if outcomes:
        rows = rows[rows["value"] > 0]
        outcomes = outcomes.only(rows.index.to_numpy())
        if outcomes.labels:
            outcomes, more = without_empty(outcomes, rows["value"].to_numpy())
            notices += more
    rows = rows.reset_index(drop=True)
    return Study(settings, areas, rows, timeline, exposure, outcomes, areas.notices + notices)


def _in_effect(settings: ScanSettings) -> tuple[ScanSettings, list[str]]:
    """The settings without those that this kind of scan has no use for."""
    fields, values = ScanSettings.model_fields, dict(settings)
    idle = [name for name in ScanSettings.idle(values) if values[name] != fields[name].default]
    for name in {"covariates", "trend", "weekday"}.intersection(idle):
        raise InputError(f"This kind of scan cannot do '{fields[name].title}'. Clear it.", name)
    if not idle:
        return settings, []
    titles = listed([f"'{fields[name].title}'" for name in idle], 9)
    cleared = settings.model_copy(update={name: fields[name].default for name in idle})
    return cleared, [Caution(f"Without effect in this kind of scan: {titles}.")]


def _refuse_combinations(data: Mapping[str, object], settings: ScanSettings) -> None:
    if settings.model == "permutation" and not (settings.timed and settings.placed):
        raise InputError(
            "Dated cases alone show clusters only in place and time together. Choose such "
            "clusters ('retrospective' or 'prospective'), or for periods the Poisson model.",
            "timing",
        )
    if (settings.timed or settings.start or settings.end) and not settings.time:
        raise InputError("Choose the column of dates or periods.", "time")
    if settings.shape == "flexible" and (settings.timed or settings.model not in COUNTS):
        raise InputError(
            "Flexible windows are for places alone, with a population or controls.", "shape"
        )
    if settings.shape == "flexible" and data.get("centres") is not None:
        raise InputError("Flexible windows grow from the areas: remove the centres.", "shape")
    if settings.model == "poisson" and settings.placed and settings.time and not settings.id:
        raise InputError("Choose the area id that ties an area's periods together.", "id")


def _refuse_untimely(source: AreaRows, timeline: Timeline, settings: ScanSettings) -> None:
    if settings.weekday and not (timeline.daily and timeline.steps >= 14):
        raise InputError("Adjusting for day of week takes at least 14 daily steps.", "weekday")
    if settings.model == "bernoulli" and source.at_risk.table is not source.cases.table:
        raise InputError(
            "With dates, the Bernoulli model needs its people in the table of cases.", "population"
        )


def _as_one_area(
    data: Mapping[str, object], settings: ScanSettings
) -> tuple[dict[str, object], ScanSettings]:
    tables: dict[str, object] = {}
    for key in ("data", "population"):
        if key == "data" or data.get(key) is not None:
            table = Table.of(data.get(key), key)
            tables[key] = replace(table, data=table.data.assign(**{EVERYWHERE: EVERYWHERE}))
    unplaced = dict.fromkeys(("lat", "lon", "x", "y", "atlas", "name", "population_id"))
    return tables, settings.model_copy(update=unplaced | {"id": EVERYWHERE})


def _account_unknown(
    source: AreaRows, known: np.ndarray, role: str, settings: ScanSettings
) -> list[str]:
    counts, table = source.cases.values, source.cases.table
    if settings.cases:
        remedy = "It must be the number of people with that outcome."
        table.refuse(counts % 1 > 0, settings.cases, "cases", "is not a whole number", remedy)
    if not counts[known].any():
        raise InputError(f"No row has a known '{getattr(settings, role)}'.", role)
    if not (lost := np.nansum(counts[~known])):
        return []
    rows, share = counted(int((~known).sum()), "row"), lost / np.nansum(counts)
    return [
        Caution(f"Left out {rows} whose outcome is blank or unknown: {share:.1%} of the people.")
    ]


def _counting_only(source: AreaRows, used: np.ndarray) -> AreaRows:
    """The other rows keep their areas on the map, and count for nothing."""
    if used.all():
        return source
    cases, at_risk = source.cases, source.at_risk
    if at_risk.table is cases.table and at_risk.role != "rows":
        at_risk = replace(at_risk, values=np.where(used, at_risk.values, 0))
    return replace(
        source, cases=replace(cases, values=np.where(used, cases.values, 0)), at_risk=at_risk
    )


def _with_people(
    rows: pd.DataFrame, people: pd.DataFrame, source: AreaRows, timeline: Timeline | None
) -> pd.DataFrame:
    if timeline is None:
        sums = [each.groupby("area")["value"].sum() for each in (rows, people)]
        merged = pd.concat(sums, axis=1, keys=["value", "people"], sort=True).fillna(0)
        return merged.reset_index().assign(step=0, stratum="")
    cases = source.cases
    over = cases.values > source.at_risk.values * (1 + 1e-12)
    cases.table.refuse(over, cases.column, "cases", "exceeds the population", "Correct it.")
    return rows.assign(people=people["value"])
