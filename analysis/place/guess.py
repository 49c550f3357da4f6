"""First guesses at the column roles of a table of areas, for the user to confirm."""

from typing import Any

import pandas as pd

from analysis.place.atlas import recognise
from analysis.place.boundaries import Boundaries
from analysis.place.bundled import atlas
from analysis.place.coordinates import LATITUDE, LONGITUDE, look_like_degrees
from analysis.place.join import match_rates, respell
from analysis.place.placeholders import unlocated
from analysis.reading.cells import CODE_WORDS, is_number, words
from analysis.reading.columns import ANY_DATE
from analysis.reading.labels import PLACES
from analysis.table import as_text

# Words of a heading that point to a role, the more telling first.
NUMERIC_ROLES = {
    "lat": sorted(LATITUDE),
    "lon": sorted(LONGITUDE),
    "x": ["x", "easting", "east", "xcoord"],
    "y": ["northing", "north", "ycoord", "y"],
    "controls": ["controls", "control", "noncases"],
    "expected": ["expected", "exp"],
    "population": [
        *(
            "population",
            "popestimate",
            "pop",
            "pyears",
            "person",
            "persons",
            "births",
            "denominator",
        ),
        *("residents", "inhabitants", "people", "einwohner", "bevölkerung", "población"),
    ],
    "cases": [
        *("cases", "case", "deaths", "observed", "obs", "events", "count", "counts", "number"),
        *("numerator", "fälle", "anzahl", "casos", "n"),
    ],
}
NOT_COUNTS = {"rate", "per", "pct", "percent", "ratio", "density", "lower", "upper", "cumulative"}
STRATA = {"age", "agegroup", "agegrp", "sex", "gender", "race", "ethnicity"}
SAMPLE = 4000  # more than the US has counties, as a few of them decide the vintage


def guess_roles(
    data: pd.DataFrame, population: pd.DataFrame | None = None, boundaries: Boundaries | None = None
) -> dict[str, Any]:
    """Settings for the roles that the headings and values suggest."""
    roles = guess_numeric(data)
    if population is not None:
        elsewhere = guess_numeric(population)
        own = {role: roles[role] for role in roles if role not in ("population", "expected")}
        roles = {role: elsewhere[role] for role in elsewhere if role != "cases"} | own
    for wanted, needless in (("lat", "x y"), ("controls", "population expected")):
        if wanted in roles:
            roles = {role: roles[role] for role in roles if role not in needless.split()}
    if "population" in roles:
        roles.pop("expected", None)
    for first, second in (("lat", "lon"), ("x", "y")):
        if (first in roles) != (second in roles):
            roles = {role: roles[role] for role in roles if role not in (first, second)}

    labels = {
        name: as_text(data[name].drop_duplicates().head(SAMPLE))
        for name in data.columns[:100]
        if name not in roles.values() and not _is_fractional(data[name])
    }
    roles |= _guess_id(labels, boundaries, located="lat" in roles or "x" in roles)
    if "id" in roles:
        roles |= _guess_from_id(data, population, labels, roles)
    if "cases" not in roles:
        spare = [
            name
            for name in data.select_dtypes("number")
            if name not in roles.values() and not (NOT_COUNTS | STRATA).intersection(words(name))
        ]
        roles |= {"cases": spare[0]} if len(spare) == 1 else {}
    outlines = atlas(roles["atlas"]) if "atlas" in roles else boundaries
    if (
        outlines
        and outlines.spherical
        and {roles.get("x"), roles.get("y")} <= {*data.select_dtypes("number")}
    ):
        points = data[[roles["x"], roles["y"]]].dropna().to_numpy(float)
        points = points[~unlocated(points, spherical=True)]
        if look_like_degrees(points[:, 0], points[:, 1], outlines):
            roles["lon"], roles["lat"] = roles.pop("x"), roles.pop("y")
    return roles


def _is_fractional(values: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(values) and bool((values % 1 > 0).any())


def guess_numeric(table: pd.DataFrame) -> dict[str, Any]:
    """The columns of numbers that their headings give a role."""
    headings = {
        name: found
        for name in table
        if not (NOT_COUNTS | CODE_WORDS).intersection(found := words(name))
    }
    roles: dict[str, Any] = {}
    for role, hints in NUMERIC_ROLES.items():
        fitting = [
            (hints.index(word), "total" not in found, len(found), position, name)
            for position, (name, found) in enumerate(headings.items())
            for word in found
            if word in hints and name not in roles.values()
        ]
        # A column of badly written numbers still gets its role, and then a message.
        samples = {fit[-1]: as_text(table[fit[-1]].dropna().head(50)) for fit in fitting}
        ranked = [
            (not is_number(samples[fit[-1]]).any(), *fit)
            for fit in fitting
            if samples[fit[-1]].str.match(r"\W*\d").any()
        ]
        if ranked:
            roles[role] = min(ranked)[-1]
    return roles


def _guess_id(
    labels: dict[str, pd.Series], boundaries: Boundaries | None, located: bool
) -> dict[str, Any]:
    """The column that tells most areas apart: on the boundaries, on an atlas, or by name."""

    def coded(name: str) -> bool:
        return bool(CODE_WORDS.intersection(words(name)))

    plausible = [
        name
        for name, ids in labels.items()
        if not STRATA.intersection(words(name))
        and not ids.str.match(ANY_DATE).any()
        and (coded(name) or PLACES.intersection(words(name)) or not is_number(ids).all())
    ]
    if boundaries:
        matched = {
            name: match_rates(labels[name], boundaries).max() * len(labels[name])
            for name in plausible or labels
        }
        matched = {
            name: found
            for name, found in matched.items()
            if found > 1 and 2 * found >= min(len(labels[name]), len(boundaries.shapes))
        }
        if matched:
            return {"id": max(matched, key=lambda name: (matched[name], coded(name)))}
    if not plausible:
        return {}
    most = max(len(labels[name]) for name in plausible)
    finest = [name for name in plausible if len(labels[name]) >= 0.9 * most]
    finest.sort(key=lambda name: not coded(name))
    if not boundaries:
        known = {name: fit for name in finest[:5] if (fit := recognise(labels[name], name))}
        # Where coordinates place the areas, a chance likeness of codes must not add a map.
        known = {name: fit for name, fit in known.items() if not located or fit[1] >= 0.95}
        if known:
            name = max(known, key=lambda name: known[name][1])
            return {"id": name, "atlas": known[name][0]}
    return {"id": finest[0]}


def _guess_from_id(
    data: pd.DataFrame,
    population: pd.DataFrame | None,
    labels: dict[str, pd.Series],
    roles: dict[str, Any],
) -> dict[str, Any]:
    ids, guessed = labels[roles["id"]], dict[str, Any]()
    names = [
        name
        for name, values in labels.items()
        if name != roles["id"]
        and not is_number(values).all()
        and (
            "name" in words(name)
            or ((PLACES | {"label"}).intersection(words(name)) and len(values) >= 0.9 * len(ids))
        )
    ]
    if names:
        guessed["name"] = max(names, key=lambda name: len(labels[name]))
    shared = {name.casefold() for name in (data if population is None else population)}
    if "population" in roles and data[roles["id"]].duplicated().any():
        guessed["covariates"] = [
            name
            for name, values in labels.items()
            if STRATA.intersection(words(name)) and len(values) > 1
        ]
    if population is not None and roles["id"].casefold() not in shared:
        guessed["population_id"] = max(
            population, key=lambda name: respell(ids, as_text(population[name])).count()
        )
    return guessed
