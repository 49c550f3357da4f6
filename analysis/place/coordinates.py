"""Coordinates given as columns, checked for the usual mistakes."""

import numpy as np
import pandas as pd
import shapely

from analysis.errors import InputError
from analysis.place.atlas import atlas
from analysis.place.boundaries import Boundaries
from analysis.place.settings import AreaSettings
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.table import Table

LATITUDE = {"lat", "latitude", "intptlat", "breitengrad"}
LONGITUDE = {"lon", "long", "lng", "longitude", "intptlon", "intptlong", "längengrad"}


def coordinate_roles(settings: AreaSettings) -> tuple[str, str] | None:
    """The settings that name the horizontal and the vertical coordinate, if any do."""
    given = [role for role in ("lon", "lat", "x", "y") if getattr(settings, role)]
    if not given:
        return None
    if given not in (["lon", "lat"], ["x", "y"]):
        raise InputError(
            "Choose one whole pair of coordinates: latitude and longitude, or X and Y.", given[-1]
        )
    if getattr(settings, given[0]) == getattr(settings, given[1]):
        raise InputError("The two coordinates are the same column. Choose two.", given[1])
    return given[0], given[1]


def read_points(
    table: Table, ids: pd.Series, settings: AreaSettings, roles: tuple[str, str]
) -> pd.DataFrame:
    """`x` and `y` by id."""
    points = pd.DataFrame(index=pd.Index(ids, name="id"))
    first = ids.factorize()[0]
    first = np.unique(first, return_index=True)[1][first]
    for axis, role in zip("xy", roles, strict=True):
        column = getattr(settings, role)
        values = table.numbers(column, role)
        table.refuse(np.isnan(values), column, role, "is blank", "Fill it in or remove the row.")
        if bound := {"lat": 90, "lon": 360}.get(role):
            remedy = "Latitude and longitude may be swapped; for planar coordinates use X and Y."
            table.refuse(np.abs(values) > bound, column, role, f"is beyond ±{bound}", remedy)
        problem = "differs from an earlier row of the same area"
        remedy = "Give each area one location, or each location an id of its own."
        table.refuse(values != values[first], column, role, problem, remedy)
        points[axis] = values
    if roles == ("lon", "lat"):
        table.refuse(
            _slipped(*points.to_numpy().T),
            settings.lon or "",
            "lon",
            "puts an area far from all the others",
            "Its latitude and longitude look swapped, or one has the wrong sign.",
        )
    return points[~points.index.duplicated()]


def _slipped(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Points far from the rest that a swap or a change of sign would put among them."""

    def offsets(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.abs([(x - np.median(lon) + 180) % 360 - 180, y - np.median(lat)])

    away = offsets(lon, lat)
    reach = 1.5 * np.quantile(away, 0.8, axis=1, method="lower", keepdims=True) + 0.5
    mendable = [
        (offsets(x, y) <= reach).all(axis=0) for x, y in ((lat, lon), (-lon, lat), (lon, -lat))
    ]
    return (away > 3 * reach + 5).any(axis=0) & np.any(mendable, axis=0) & ((lon != 0) | (lat != 0))


def look_like_degrees(x: np.ndarray, y: np.ndarray, boundaries: Boundaries | None) -> bool:
    """Whether planar coordinates, read as degrees, fall on the boundaries or on land."""
    if not ((np.abs(x) <= 180).all() and (np.abs(y) <= 90).all() and (x % 1).any()):
        return False
    return _share_near(x, y, boundaries) >= 0.95


def doubt_planar(areas: pd.DataFrame, boundaries: Boundaries | None) -> list[str]:
    text = (
        "X and Y are taken as planar, but look like longitude and latitude. If they are, choose "
        "them as such: circles in degrees are not round on the ground."
    )
    suspect = look_like_degrees(areas["x"].to_numpy(), areas["y"].to_numpy(), boundaries)
    return [Caution(text)] if suspect else []


def refuse_swapped(
    points: pd.DataFrame, settings: AreaSettings, boundaries: Boundaries | None
) -> None:
    """Raise if the headings, or where the points land, show latitude as longitude."""
    lat, lon = settings.lat or "", settings.lon or ""
    x, y = points.to_numpy().T
    if LONGITUDE.intersection(words(lat)) and LATITUDE.intersection(words(lon)):
        # Crossing them over is the remedy for a file whose headings are swapped.
        suspect = _share_near(x, y, boundaries) <= _share_near(y, x, boundaries)
    else:
        suspect = _share_near(x, y, boundaries) < 0.2 and _share_near(y, x, boundaries) > 0.8
    if suspect:
        raise InputError(
            f"Latitude ('{lat}') and longitude ('{lon}') look swapped: they put the first area "
            f"at latitude {y[0]:g}, longitude {x[0]:g}. Exchange the two columns.",
            "lat",
        )


def _share_near(lon: np.ndarray, lat: np.ndarray, boundaries: Boundaries | None) -> float:
    """The share of points within a degree of the boundaries, or else of inhabited land."""
    land = (boundaries if boundaries and boundaries.spherical else atlas("world")).shapes
    step = len(lon) // 200 + 1  # a sample is enough
    lon, lat = (lon[::step] + 180) % 360 - 180, lat[::step]
    near = land.sindex.query(shapely.box(lon - 1, lat - 1, lon + 1, lat + 1), "intersects")[0]
    return len(np.unique(near)) / len(lon)
