"""From the user's tables to a `Study`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.errors import InputError, counted, listed
from analysis.place.boundaries import Boundaries
from analysis.place.bundled import atlas
from analysis.place.coordinates import coordinate_roles
from analysis.place.counts import add_up, usable_areas
from analysis.place.rows import AreaRows, area_rows
from analysis.results import Caution
from analysis.scan.input import gaps
from analysis.scan.input.dates import account_dates
from analysis.scan.input.exposure import read_exposure
from analysis.scan.input.outcomes import CASE_OR_CONTROL, read_outcomes, without_empty
from analysis.scan.input.study import Study
from analysis.scan.input.timeline import Timeline, timeline_of
from analysis.scan.settings import COUNTS, ScanSettings
from analysis.series.dates import read_dates
from analysis.series.periods import Periods
from analysis.table import Table

EVERYWHERE, ONE_EACH = "Whole area", "One case a row"


def read_study(data: Mapping[str, object], settings: ScanSettings) -> Study:
    settings, notices = _in_effect(settings)
    _refuse_combinations(data, settings)
    source, settings, backdrop = _read_rows(dict(data), settings, notices)
    table, counts = source.cases.table, source.cases.values
    used, step = np.ones(len(counts), np.bool_), np.zeros(len(counts), np.int64)
    outcomes = timeline = exposure = None
    if not settings.of_cases:
        outcomes, role, more = read_outcomes(table, settings)
        used = ~np.isnan(outcomes.value)
        notices += more + _account_unknown(source, used, role, settings)
    if settings.time and (
        settings.timed or settings.start or settings.end or settings.model == "poisson"
    ):
        dates = read_dates(table, settings.time, "time", settings.weeks)
        timeline = timeline_of(dates, settings)
        step = np.where(dates.known, timeline.step_of(dates.ticks), -1)
        notices += account_dates(dates, step, counts, timeline, settings)
        used &= step >= 0
        _refuse_untimely(source, timeline, settings)
    source, blank = _counting_only(source, used), np.zeros(len(counts), np.bool_)
    if timeline and settings.model == "poisson":
        blank = gaps.few_blanks(source.cases.ids, source.cases.values, not settings.placed)
        source = _counting_only(source, ~blank)

    alone = source.at_risk.role == "rows"
    plain = not alone and (timeline is None or settings.model == "bernoulli")
    areas = (add_up if plain else usable_areas)(source, settings)
    if areas.areas.empty:
        raise InputError("No area is left to scan: each has a blank or suppressed count.", "cases")
    rows, people = areas.strata
    rows = rows.assign(step=step[rows.index].clip(0))
    if settings.model == "bernoulli":
        rows = _with_people(rows, people, source, timeline)
    elif settings.model == "poisson" and timeline:
        exposure, more = read_exposure(source, areas, dates, timeline, settings)
        areas.areas["population"] = exposure.population(len(areas.areas))
        rows, unseen = _without_gaps(rows, source, dates, blank, timeline, len(areas.areas))
        exposure = replace(exposure, unseen=unseen if unseen.nnz else None)
        notices += more + gaps.account_unseen(unseen, areas.areas["name"], timeline)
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
    rows, notices = rows.reset_index(drop=True), areas.notices + notices
    study = Study(settings, areas, rows, timeline, exposure, outcomes, backdrop, notices)
    # Where a missing row has counted as no cases, it may yet be a missing report.
    as_zero = (alone or source.at_risk.table is not table) and (
        not exposure or exposure.unseen is None
    )
    if timeline and settings.timed and settings.of_cases and as_zero:
        notices += gaps.account_silences(study.cases.by_area, areas.areas["name"], timeline)
    return study


def _read_rows(
    data: dict[str, object], settings: ScanSettings, notices: list[str]
) -> tuple[AreaRows, ScanSettings, Boundaries | None]:
    """Also the settings with any columns made here, and boundaries that serve only the map."""
    poisson, backdrop = settings.model == "poisson", None
    alone = settings.model not in COUNTS or (
        poisson and not (settings.placed or settings.population or settings.expected)
    )
    if alone and data.pop("population", None) is not None:
        notices.append(Caution("The population table is not used with this kind of data."))
    table = data["data"] = Table.of(data.get("data"), "data")
    made: dict[str, object] = {}
    changes: dict[str, object] = {}
    if not settings.placed and not settings.id:
        made[EVERYWHERE], data["boundaries"] = EVERYWHERE, None
        changes = dict.fromkeys(("lat", "lon", "x", "y", "atlas", "name", "population_id"))
        changes["id"] = EVERYWHERE
        if data.get("population") is not None:
            data["population"] = _with(Table.of(data["population"], "population"), made)
    elif not settings.id and coordinate_roles(settings):
        given = data.pop("boundaries", None)
        backdrop = given if given is None or isinstance(given, Boundaries) else Boundaries.of(given)
        backdrop = backdrop or (atlas(settings.atlas) if settings.atlas else None)
        changes["atlas"] = None
    if not settings.cases and settings.of_cases:
        notices.append("Each row counts as one case.")
        is_list = settings.id and table.text(settings.id, "id").value_counts().nunique() > 1
        if poisson and is_list and data.get("population") is not None:
            made[ONE_EACH], changes["cases"] = 1, ONE_EACH
    elif (
        settings.cases
        and settings.model == "bernoulli"
        and {*table.find(settings.cases)} & {*table.worded}
    ):
        marks = table.text(settings.cases, "cases").str.lower()
        if marks.isin([*CASE_OR_CONTROL, ""]).all():
            made[table.find(settings.cases)[0]] = marks.map(CASE_OR_CONTROL)
    data["data"], settings = _with(table, made), settings.model_copy(update=changes)
    rows = area_rows(
        data,
        settings,
        people=settings.model == "bernoulli",
        placed=settings.placed,
        alone=alone,
        censuses=bool(settings.time) and poisson,
    )
    return rows, settings, backdrop


def _with(table: Table, columns: dict[str, object]) -> Table:
    return replace(table, data=table.data.assign(**columns)) if columns else table


def _without_gaps(
    rows: pd.DataFrame,
    source: AreaRows,
    dates: Periods,
    blank: np.ndarray,
    timeline: Timeline,
    areas: int,
) -> tuple[pd.DataFrame, sparse.csr_array]:
    """A row that is missing beside its own population is simply not observed, and needs no more."""
    ticks = dates.ticks[rows.index]
    within = dates.known[rows.index] & (timeline.step_of(ticks) >= 0)
    period = np.where(within, (ticks - timeline.edges[0]) // timeline.grain, -1)
    absent = source.at_risk.table is not source.cases.table or source.at_risk.role == "rows"
    dropped, unseen = gaps.unseen(rows, period, blank[rows.index], absent, timeline, areas)
    return rows[~dropped], unseen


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
            "Dated cases alone show clusters only in place and time together. Look for 'Places and "
            "periods' (retrospective) or 'Places, still going on' (prospective). For periods "
            "alone, choose the Poisson model.",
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
