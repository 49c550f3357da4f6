"""The rows of cases and of people at risk, with their areas' ids spelled alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.place.amounts import Amounts, read_at_risk, read_ids
from analysis.place.atlas import recognise
from analysis.place.coordinates import coordinate_roles
from analysis.place.denominators import same_people
from analysis.place.geography import Geography, find_geography
from analysis.place.join import respell
from analysis.place.settings import AreaSettings
from analysis.place.totals import refuse_nested, without_margins
from analysis.place.years import refuse_other_years, same_years
from analysis.reading.meanings import averaged, provisional
from analysis.shaping.people import of_same_people, refuse_other_places
from analysis.table import Table


@dataclass(frozen=True, eq=False)
class AreaRows:
    """With `people`, cases are among the population.

    A `placed` analysis compares locations: each area needs one, and supplied expected
    cases are scaled to the observed total.
    """

    cases: Amounts
    at_risk: Amounts
    geography: Geography | None
    roles: tuple[str, str] | None
    people: bool
    placed: bool
    matched: float
    notices: list[str]


def area_rows(
    data: Mapping[str, object],
    settings: AreaSettings,
    *,
    people: bool,
    placed: bool = True,
    time: str | None = None,
    alone: bool = False,
    censuses: bool = False,
) -> AreaRows:
    """Cases `alone` have no population: each row is at risk once, and by default is one case.

    With `censuses`, the caller interpolates the population between its dates.
    """
    table, notices = without_margins(Table.of(data.get("data"), "data"), settings.cases, "cases")
    apart = None
    if data.get("population") is not None:
        apart = of_same_people(table, Table.of(data["population"], "population"), notices)
        apart, more = without_margins(apart, settings.population or settings.expected, "population")
        notices += more
    roles = coordinate_roles(settings)
    if settings.cases is None and not alone:
        raise InputError(
            "Choose the column that holds the number of cases. If each row is one case, add "
            "the table up under 'Reading and shaping'.",
            "cases",
        )
    # A case without an area has no population of its own, and no place.
    ids = read_ids(table, settings.id, "id", unknown=roles is None and (alone or apart is not None))
    at_risk = (
        Amounts(table, "", "rows", ids, np.ones(len(ids)))
        if alone
        else read_at_risk(apart, table, ids, settings, people)
    )
    if at_risk.table is not table:
        ids = respell(ids, at_risk.ids).fillna(ids)
    named = pd.concat([ids, at_risk.ids]) if settings.unlisted == "zero" else ids
    located = roles is not None or not (placed or (settings.id and recognise(named, settings.id)))
    geography = find_geography(named, settings.id, data.get("boundaries"), settings, located)
    matched = np.nan
    if geography:
        matched, account = geography.match(named)
        notices.append(account)
        ids = geography.respell(ids)
        at_risk = replace(at_risk, ids=geography.respell(at_risk.ids))
    counts = at_risk.values if settings.cases is None else table.amounts(settings.cases, "cases")
    cases = Amounts(table, settings.cases or "", "cases", ids, counts)
    if settings.cases:
        notices += averaged(settings.cases) + provisional(data.get("data"))
        _refuse_miscounts(cases, at_risk, settings, time)
    if at_risk.table is not table and at_risk.role == "population":
        if not placed and not censuses:
            refuse_other_years(cases, at_risk)
        at_risk = same_people(cases, at_risk, notices)
        if not censuses:
            at_risk = same_years(cases, at_risk, time, settings.unlisted == "zero", notices)
    return AreaRows(cases, at_risk, geography, roles, people, placed, matched, notices)


def _refuse_miscounts(
    cases: Amounts, at_risk: Amounts, settings: AreaSettings, time: str | None
) -> None:
    """Rows that are there twice, within others, or that are not there at all."""
    roles = [settings.id, settings.population_id, time, cases.column, at_risk.column]
    refuse_nested(cases.table, cases.values, cases.ids.factorize()[0], "data", roles)
    if at_risk.table is not cases.table:
        group = at_risk.ids.factorize()[0]
        refuse_nested(at_risk.table, at_risk.values, group, "population", roles)
    if settings.unlisted == "zero":
        cases.table.refuse_zeros("unlisted")
        refuse_other_places(cases.table, at_risk.table)
