"""Validated counts by located area: the input of the Place analyses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import geopandas as gpd
import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.place.coordinates import coordinate_roles, read_points, refuse_swapped
from analysis.place.geography import Geography, find_geography
from analysis.place.join import respell
from analysis.place.settings import AreaSettings
from analysis.place.strata import expected_cases, strata_of
from analysis.results import Caution
from analysis.table import Table

MAX_CASES = 1_000_000_000
UNMATCHED = "Not found in the boundaries"
PLACEHOLDER = "Placeholder coordinates (0, 0)"
MISSING = "Suppressed or missing count"
UNLISTED = "No row in the table of cases"
EMPTY = "No population and no cases"


@dataclass(frozen=True, eq=False)
class AreaCounts:
    """`areas`: id, name, x, y, cases, population, expected (summing to the cases).

    `left_out`: id, name, cases, reason. `shapes`: the outlines to draw, by id.
    """

    areas: pd.DataFrame
    spherical: bool
    left_out: pd.DataFrame
    shapes: gpd.GeoDataFrame | None
    matched: float  # the share of ids found in the boundaries, if there are any
    notices: list[str]


@dataclass(frozen=True, eq=False)
class _Rows:
    """One column of amounts, with each row's area and stratum."""

    table: Table
    column: str
    role: str
    ids: pd.Series
    values: np.ndarray

    def by_area(self, ids: pd.Index) -> pd.Series:
        """Sums, missing where any row of the area is, or where it has none."""
        return pd.Series(self.values).groupby(self.ids).sum(skipna=False).reindex(ids)

    def by_stratum(self, ids: pd.Index, covariates: tuple[str, ...]) -> pd.DataFrame:
        strata = strata_of(self.table, covariates)
        rows = pd.DataFrame(
            {"area": ids.get_indexer(self.ids), "stratum": strata, "value": self.values}
        )
        return rows[rows["area"] >= 0]

    def refuse(self, areas: pd.Series, problem: str, remedy: str) -> None:
        """Raise if any of `areas` is true, naming a row of the first."""
        if areas.any():
            named = listed(areas.index[areas], 3)
            remedy = f"That concerns area {named}. {remedy}"
            bad = self.ids.isin(areas.index[areas])
            self.table.refuse(bad, self.column, self.role, problem, remedy)
            raise InputError(f"The {self.table.name} has no row for area {named}.", self.role)


def area_counts(
    data: Mapping[str, object], settings: AreaSettings, *, people: bool = False
) -> AreaCounts:
    """Join, check and add up the tables. With `people`, cases are among the population."""
    table = Table.of(data.get("data"), "data")
    roles = coordinate_roles(settings)
    if settings.cases is None:
        raise InputError("Choose the column that holds the number of cases ('cases').", "cases")
    ids = _ids(table, settings.id, "id")
    at_risk = _at_risk(data.get("population"), table, ids, settings, people)
    if at_risk.table is not table:
        ids = respell(ids, at_risk.ids).fillna(ids)
    named = pd.concat([ids, at_risk.ids]) if settings.unlisted == "zero" else ids
    geography = find_geography(named, data.get("boundaries"), settings, roles is not None)
    matched, notices = np.nan, []
    if geography:
        matched, account = geography.match(named)
        notices.append(account)
        ids = geography.respell(ids)
        at_risk = replace(at_risk, ids=geography.respell(at_risk.ids))
    cases = _Rows(table, settings.cases, "cases", ids, table.amounts(settings.cases, "cases"))

    index = pd.Index(pd.concat([ids, at_risk.ids]).unique(), name="id")
    areas = pd.DataFrame({"cases": cases.by_area(index), "population": at_risk.by_area(index)})
    areas["name"] = _names(cases, settings, geography, index)
    areas["reason"] = ""
    _settle_unlisted(areas, ids, settings)
    spherical = _locate(areas, [cases, at_risk], settings, roles, geography)
    _leave_out(areas, areas["cases"].isna(), MISSING)

    kept = areas["reason"] == ""
    nobody = kept & ~(areas["population"] > 0)
    at_risk.refuse(
        nobody & (areas["cases"] > 0),
        "is zero or blank although there are cases,",
        "A rate needs people at risk: correct it, or merge the area with a neighbour.",
    )
    _leave_out(areas, areas["population"].isna(), MISSING)
    _leave_out(areas, nobody, EMPTY)
    if people:
        cases.refuse(
            kept & (areas["cases"] > areas["population"] * (1 + 1e-12)),
            "exceeds the population",
            "Under the Bernoulli model cases are among the people: correct it, or use Poisson.",
        )
    left_out = areas.loc[areas["reason"] != "", ["name", "cases", "reason"]].reset_index()
    notices += _account_left_out(areas)
    areas = areas[areas["reason"] == ""].drop(columns="reason")
    _refuse_unusable(areas, cases, left_out)

    strata = [rows.by_stratum(areas.index, settings.covariates) for rows in (cases, at_risk)]
    areas["expected"], unknown = expected_cases(strata[0], strata[1], len(areas))
    notices += _account_repeats(strata[1], at_risk) + unknown
    if at_risk.role == "cases":
        notices.append("Each row is taken as one person: 1 for a case, 0 for a control.")
    if at_risk.role == "expected":
        notices += _account_rescaling(areas)
        areas["population"] = np.nan
    if geography:
        notices += _account_unmapped(geography, index, areas)
    shapes = geography.shapes if geography else None
    return AreaCounts(areas.reset_index(), spherical, left_out, shapes, matched, notices)


def _ids(table: Table, column: str | None, role: str) -> pd.Series:
    if column is None:
        return pd.Series(np.arange(1, len(table.data) + 1)).astype(str)
    ids = table.text(column, role)
    table.refuse(ids == "", column, role, "is blank", "Fill in the id or remove the row.")
    return ids


def _at_risk(
    source: object, table: Table, ids: pd.Series, settings: AreaSettings, people: bool
) -> _Rows:
    """The population, from the column and the table that the settings point to."""
    allowed = ("controls", "population") if people else ("population", "expected")
    given = [role for role in ("population", "expected", "controls") if getattr(settings, role)]
    either = f"'{allowed[0]}' or '{allowed[1]}'"
    if people and settings.covariates:
        raise InputError(
            "The Bernoulli model cannot adjust for covariates. Use the Poisson model with "
            "populations by stratum, or clear them.",
            "covariates",
        )
    if people and not given:
        values = table.amounts(settings.cases or "", "cases")
        if np.isin(values[~np.isnan(values)], (0, 1)).all():  # a row per person: case or control
            return _Rows(table, settings.cases or "", "cases", ids, np.ones(len(values)))
    if len(given) != 1 or given[0] not in allowed:
        model = "Bernoulli" if people else "Poisson"
        raise InputError(
            f"The {model} model needs one column for those at risk: choose either {either}.",
            given[-1] if given else allowed[0],
        )
    role, column = given[0], getattr(settings, given[0])
    if role == "expected" and settings.covariates:
        raise InputError(
            "Expected cases are taken as already adjusted. Clear the covariates, or give a "
            "population instead.",
            "covariates",
        )
    if source is not None and role != "controls":
        if settings.id is None:
            raise InputError("Choose the area id ('id') that joins the two tables.", "id")
        table = Table.of(source, "population")
        ids = _ids(table, settings.population_id or settings.id, "population_id")
    elif source is not None:
        raise InputError("Give controls in the table of cases, or choose 'population'.", role)
    elif column == settings.cases:
        raise InputError(f"Column '{column}' is chosen for the cases too. Choose another.", role)
    values = table.amounts(column, role)
    if role == "controls":
        values = values + table.amounts(settings.cases or "", "cases")
    return _Rows(table, column, role, ids, values)


def _names(
    cases: _Rows, settings: AreaSettings, geography: Geography | None, index: pd.Index
) -> pd.Series:
    names = index.to_series()
    if geography:
        known = geography.shapes["name"].reindex(index)
        names = known.where(known.notna() & (known != ""), names)
    if settings.name:
        own = cases.table.text(settings.name, "name")
        names = own.mask(own == "").groupby(cases.ids).first().reindex(index).fillna(names)
    return names


def _leave_out(areas: pd.DataFrame, which: pd.Series | np.ndarray, reason: str) -> None:
    areas.loc[(areas["reason"] == "") & which, "reason"] = reason


def _settle_unlisted(areas: pd.DataFrame, ids: pd.Series, settings: AreaSettings) -> None:
    unlisted = np.arange(len(areas)) >= ids.nunique()
    if settings.unlisted == "zero":
        areas.loc[unlisted, "cases"] = 0.0
    elif settings.unlisted == "leave_out":
        _leave_out(areas, unlisted, UNLISTED)
    elif unlisted.any():
        raise InputError(
            f"The population table has {counted(int(unlisted.sum()), 'area')} with no row of "
            f"cases ({listed(areas.index[unlisted], 3)}). Say whether they had no cases or "
            "should be left out ('unlisted': 'zero' or 'leave_out').",
            "unlisted",
        )


def _locate(
    areas: pd.DataFrame,
    sources: list[_Rows],
    settings: AreaSettings,
    roles: tuple[str, str] | None,
    geography: Geography | None,
) -> bool:
    """Add `x` and `y`, and say whether they are longitude and latitude."""
    if roles is None:
        assert geography is not None
        areas[["x", "y"]] = geography.shapes[["x", "y"]].reindex(areas.index)
        _leave_out(areas, areas["x"].isna(), UNMATCHED)
        return geography.boundaries.spherical
    by_table = {id(rows.table): rows for rows in sources}.values()
    having = [rows for rows in by_table if rows.table.find(getattr(settings, roles[0]))]
    points = pd.concat(
        [read_points(r.table, r.ids, settings, roles) for r in having or sources[:1]]
    )
    points = points[~points.index.duplicated()]
    areas[["x", "y"]] = points.reindex(areas.index)
    if len(nowhere := areas.index[areas["x"].isna() & (areas["reason"] == "")]):
        raise InputError(
            f"Area {listed(nowhere, 3)} has no coordinates, as only one of the tables lists it. "
            "Put the coordinates in both tables, or use boundaries.",
            roles[0],
        )
    if roles == ("lon", "lat"):
        refuse_swapped(points, settings, geography.boundaries if geography else None)
        _leave_out(areas, (areas["x"] == 0) & (areas["y"] == 0), PLACEHOLDER)
    return roles == ("lon", "lat")


def _refuse_unusable(areas: pd.DataFrame, cases: _Rows, left_out: pd.DataFrame) -> None:
    others = ""
    if len(left_out):
        reasons = listed(left_out["reason"].str.lower().unique())
        others = f" ({len(left_out):,} left out: {reasons})"
    if len(areas[["x", "y"]].drop_duplicates()) < 2:
        raise InputError(
            f"There {'is only one' if len(areas) else 'is no'} usable location{others}. "
            "Comparing places takes at least two.",
            "id",
        )
    total = areas["cases"].sum()
    if not 0 < total <= MAX_CASES:
        problem = f"more than the limit of {MAX_CASES:,}" if total else "no cases"
        raise InputError(
            f"Column '{cases.column}' holds {problem}{others}. Choose the column of case counts.",
            "cases",
        )


def _account_left_out(areas: pd.DataFrame) -> list[str]:
    notices: list[str] = []
    for reason, group in areas[areas["reason"] != ""].groupby("reason", sort=False):
        text = f"{reason}: left out {counted(len(group), 'area')} ({listed(group.index, 3)})"
        amount = "cases" if reason in (UNMATCHED, PLACEHOLDER) else "population"
        if share := group[amount].sum() / max(areas[amount].sum(), 1e-300):
            percent = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            text += f", with {percent} of the {amount}"
        if reason == MISSING:
            text += ". Suppressed counts are usually small, so the remaining rates lean high"
        notices.append(text + "." if reason == EMPTY else Caution(text + "."))
    return notices


def _account_repeats(people: pd.DataFrame, at_risk: _Rows) -> list[str]:
    """Rows of one area and stratum add up, unless each just repeats its population."""
    groups = people.groupby(["area", "stratum"])["value"]
    sizes = groups.size()
    if sizes.max() == 1:
        return []
    if at_risk.role == "population" and sizes.nunique() > 1 and groups.nunique().max() == 1:
        repeats = people.index[people.duplicated(["area", "stratum"])]
        if people["value"].nunique() > 1:
            at_risk.table.refuse(
                at_risk.ids.index.isin(repeats),
                at_risk.column,
                at_risk.role,
                "repeats the population of an earlier row of the same area",
                "Adding it again would count people twice. Remove duplicate rows, or give the "
                "population as a table of its own.",
            )
    merged = counted(len(people) - len(sizes), "further row")
    return [f"Added up {merged} of '{at_risk.column}' with the same area and stratum."]


def _account_rescaling(areas: pd.DataFrame) -> list[str]:
    factor = areas["cases"].sum() / areas["population"].sum()
    text = f"Expected cases were multiplied by {factor:.4g} to add up to the observed total."
    return [text] if abs(factor - 1) > 0.001 else []


def _account_unmapped(geography: Geography, index: pd.Index, areas: pd.DataFrame) -> list[str]:
    absent = int((index.get_indexer(geography.shapes.index) < 0).sum())
    text = f"No data for {counted(absent, 'area')} of the map, which are not counted as zero."
    notices = [text] if absent else []
    if len(bare := areas.index.difference(geography.shapes.index)):
        notices.append(
            Caution(
                f"{UNMATCHED}: {counted(len(bare), 'area')} ({listed(bare, 3)}), analysed "
                "by their coordinates but drawn without an outline."
            )
        )
    return notices
