"""Validated counts by located area: the input of the Place analyses."""

from collections.abc import Mapping
from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.place.amounts import Amounts, account_repeats, check_strata
from analysis.place.coordinates import doubt_planar, read_points, refuse_swapped
from analysis.place.geography import Geography
from analysis.place.left_out import (
    EMPTY,
    MISSING,
    NOWHERE,
    PLACEHOLDER,
    TOTAL,
    UNLISTED,
    UNMATCHED,
    account_left_out,
    account_unmapped,
    leave_out,
)
from analysis.place.rows import AreaRows, area_rows
from analysis.place.settings import AreaSettings
from analysis.place.strata import counterpart, expected_cases
from analysis.place.totals import is_total, refuse_levels
from analysis.table import UNKNOWN

MAX_CASES = 1_000_000_000
UNKNOWN_COUNTY = r"\d\d999"  # as the CDC codes it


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
    strata: tuple[pd.DataFrame, pd.DataFrame]  # cases and people: `area`, `stratum`, `value`


def area_counts(
    data: Mapping[str, object], settings: AreaSettings, *, people: bool = False
) -> AreaCounts:
    """Join, check and add up the tables. With `people`, cases are among the population."""
    return add_up(area_rows(data, settings, people=people), settings)


def add_up(rows: AreaRows, settings: AreaSettings) -> AreaCounts:
    counts = usable_areas(rows, settings)
    areas, (case_rows, people), notices = counts.areas, counts.strata, counts.notices
    areas["expected"], unknown = expected_cases(case_rows, people, len(areas))
    stray = check_strata(case_rows, people, rows.cases) if settings.covariates else []
    notices += account_repeats(people, rows.at_risk) + unknown + stray
    if rows.at_risk.role == "expected":
        notices += _account_rescaling(areas) if rows.placed else []
        areas["expected"] = areas["expected" if rows.placed else "population"]
        areas["population"] = np.nan
    return counts


def usable_areas(rows: AreaRows, settings: AreaSettings) -> AreaCounts:
    """The areas that can be analysed, as yet without `expected`."""
    cases, at_risk, geography, roles = rows.cases, rows.at_risk, rows.geography, rows.roles
    ids, people, notices = cases.ids, rows.people, list(rows.notices)
    index = pd.Index(pd.concat([ids, at_risk.ids]).unique(), name="id")
    areas = pd.DataFrame({"cases": cases.by_area(index), "population": at_risk.by_area(index)})
    areas["name"] = _names(cases, settings, geography, index)
    areas["reason"] = ""
    _settle_unlisted(areas, ids, settings)
    if roles is None:
        unknown = index.str.lower().isin(UNKNOWN) | index.str.fullmatch(UNKNOWN_COUNTY)
        unpeopled = ~(areas["population"] > 0) | (at_risk.role == "rows")
        leave_out(areas, unknown & unpeopled, NOWHERE)
    refuse_levels(areas)
    leave_out(areas, is_total(areas), TOTAL)
    spherical = _locate(areas, [cases, at_risk], settings, roles, geography, notices)
    if rows.placed:
        leave_out(areas, areas["x"].isna(), UNMATCHED)
    leave_out(areas, areas["cases"].isna(), MISSING)

    kept = areas["reason"] == ""
    nobody = kept & ~(areas["population"] > 0)
    at_risk.refuse(
        nobody & (areas["cases"] > 0),
        "is zero or blank although there are cases,",
        "A rate needs people at risk: correct it, or merge the area with a neighbour.",
    )
    leave_out(areas, areas["population"].isna(), MISSING)
    leave_out(areas, nobody, EMPTY)
    if people:
        cases.refuse(
            kept & (areas["cases"] > areas["population"] * (1 + 1e-12)),
            "exceeds the population",
            "Under the Bernoulli model cases are among the people: correct it, or use Poisson.",
        )
    left_out = areas.loc[areas["reason"] != "", ["name", "cases", "reason"]].reset_index()
    notices += account_left_out(areas, "area" if settings.id else "row")
    areas = areas[areas["reason"] == ""].drop(columns="reason")
    if rows.placed:
        refuse_unusable(areas, cases, left_out)

    strata, more = _by_stratum(areas, cases, at_risk, settings.covariates)
    notices += more
    if at_risk.role == "cases":
        notices.append("Each row is taken as one person: 1 for a case, 0 for a control.")
    if roles == ("x", "y"):
        notices += doubt_planar(areas, geography.boundaries if geography else None)
    if geography:
        notices += account_unmapped(geography, index, areas)
    shapes = geography.shapes if geography else None
    return AreaCounts(
        areas.reset_index(), spherical, left_out, shapes, rows.matched, notices, strata
    )


def _by_stratum(
    areas: pd.DataFrame, cases: Amounts, at_risk: Amounts, covariates: tuple[str, ...]
) -> tuple[tuple[pd.DataFrame, pd.DataFrame], list[str]]:
    """The rows by stratum, and the notices that go with them."""
    theirs = [counterpart(name, cases.table, at_risk.table) for name in covariates]
    notices = [
        f"Took '{other}' in the population table as '{name}'."
        for name, other in zip(covariates, theirs, strict=True)
        if name != other
    ]
    case_rows = cases.by_stratum(areas.index, covariates)
    people = at_risk.by_stratum(areas.index, theirs)
    return (case_rows, people), notices


def _names(
    cases: Amounts, settings: AreaSettings, geography: Geography | None, index: pd.Index
) -> pd.Series:
    names = index.to_series()
    if geography:
        known = geography.shapes["name"].reindex(index)
        names = known.where(known.notna() & ~known.isin(["", "NA", "N/A"]), names)
    if settings.name:
        own = cases.table.text(settings.name, "name")
        names = (
            own.mask(own.isin(["", "NA", "N/A"]))
            .groupby(cases.ids)
            .first()
            .reindex(index)
            .fillna(names)
        )
    return names


def _settle_unlisted(areas: pd.DataFrame, ids: pd.Series, settings: AreaSettings) -> None:
    unlisted = np.arange(len(areas)) >= ids.nunique()
    if settings.unlisted == "zero":
        areas.loc[unlisted, "cases"] = 0.0
    elif settings.unlisted == "leave_out":
        leave_out(areas, unlisted, UNLISTED)
    elif unlisted.any():
        raise InputError(
            f"The population table has {counted(int(unlisted.sum()), 'area')} with no row of "
            f"cases ({listed(areas.index[unlisted], 3)}). Say whether they had no cases or "
            "should be left out.",
            "unlisted",
        )


def _locate(
    areas: pd.DataFrame,
    sources: list[Amounts],
    settings: AreaSettings,
    roles: tuple[str, str] | None,
    geography: Geography | None,
    notices: list[str],
) -> bool:
    """Add `x` and `y`, and say whether they are longitude and latitude."""
    if roles is None:
        areas[["x", "y"]] = (
            geography.shapes[["x", "y"]].reindex(areas.index) if geography else np.nan
        )
        return bool(geography and geography.boundaries.spherical)
    by_table = {id(rows.table): rows for rows in sources}.values()
    having = [rows for rows in by_table if rows.table.find(getattr(settings, roles[0]))]
    points = pd.concat(
        [read_points(r.table, r.ids, settings, roles, notices) for r in having or sources[:1]]
    )
    points = points.groupby(level=0, sort=False).first() if len(having) > 1 else points
    areas[["x", "y"]] = points.reindex(areas.index)
    unknown = areas.index[areas["x"].isna() & (areas["reason"] == "")]
    if len(nowhere := unknown.difference(points.index[points["x"].isna()], sort=False)):
        raise InputError(
            f"Area {listed(nowhere, 3)} has no coordinates, as only one of the tables lists it. "
            "Put the coordinates in both tables, or use boundaries.",
            roles[0],
        )
    if roles == ("lon", "lat"):
        refuse_swapped(points, settings, geography.boundaries if geography else None)
    leave_out(areas, areas["x"].isna(), PLACEHOLDER)
    return roles == ("lon", "lat")


def refuse_unusable(areas: pd.DataFrame, cases: Amounts, left_out: pd.DataFrame) -> None:
    others = ""
    if len(left_out):
        reasons = listed(left_out["reason"].str.lower().unique())
        others = f" ({len(left_out):,} left out: {reasons})"
    if len(areas) < 2 or (areas[["x", "y"]] == areas[["x", "y"]].iloc[0]).all(axis=None):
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


def _account_rescaling(areas: pd.DataFrame) -> list[str]:
    factor = areas["cases"].sum() / areas["population"].sum()
    text = f"Expected cases were multiplied by {factor:.4g} to add up to the observed total."
    return [text] if abs(factor - 1) > 0.001 else []
