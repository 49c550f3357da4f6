"""Coordinates given as columns, checked for the usual mistakes."""

import numpy as np
import pandas as pd
import shapely

from analysis.errors import InputError, counted
from analysis.place.boundaries import Boundaries
from analysis.place.bundled import atlas
from analysis.place.placeholders import doubtful, unlocated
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
    table: Table, ids: pd.Series, settings: AreaSettings, roles: tuple[str, str], notices: list[str]
) -> pd.DataFrame:
    """`x` and `y` by id, missing for an area whose rows have only blanks or placeholders."""
    columns = [getattr(settings, role) for role in roles]
    xy = np.column_stack([table.numbers(*each) for each in zip(columns, roles, strict=True)])
    unknown = unlocated(xy, roles == ("lon", "lat"))
    xy[unknown] = np.nan
    area, distinct = ids.factorize()
    points = pd.DataFrame(xy, columns=["x", "y"]).groupby(area).first()
    for axis, (column, role) in enumerate(zip(columns, roles, strict=True)):
        values = xy[:, axis]
        if bound := {"lat": 90, "lon": 360}.get(role):
            remedy = "Latitude and longitude may be swapped; for planar coordinates use X and Y."
            table.refuse(np.abs(values) > bound, column, role, f"is beyond ±{bound}", remedy)
        problem = "differs from an earlier row of the same area"
        remedy = "Give each area one location, or each location an id of its own."
        differs = ~unknown & (values != points.to_numpy()[area, axis])
        table.refuse(differs, column, role, problem, remedy)
    if roles == ("lon", "lat") and not unknown.all():
        table.without(unknown).refuse(
            _slipped(*xy[~unknown].T),
            columns[0],
            "lon",
            "puts an area far from all the others",
            "Its latitude and longitude look swapped, or one has the wrong sign.",
        )
    if filled := np.count_nonzero(unknown & points["x"].notna().to_numpy()[area]):
        notices.append(
            f"Took the coordinates of {counted(filled, 'row')} with blanks or placeholders from "
            "other rows of the same area."
        )
    return points.set_axis(pd.Index(distinct, name="id"))


def _slipped(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Points far from the rest that a swap or a change of sign would put among them."""

    def offsets(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.abs([(x - np.median(lon) + 180) % 360 - 180, y - np.median(lat)])

    away = offsets(lon, lat)
    reach = 1.5 * np.quantile(away, 0.8, axis=1, method="lower", keepdims=True) + 0.5
    mendable = [
        (offsets(x, y) <= reach).all(axis=0) for x, y in ((lat, lon), (-lon, lat), (lon, -lat))
    ]
    return (away > 3 * reach + 5).any(axis=0) & np.any(mendable, axis=0)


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
    notices: list[str] = [Caution(text)] if suspect else []
    xy = areas[["x", "y"]].to_numpy()
    if len(odd := xy[doubtful(xy)]):
        notices.append(
            Caution(
                f"Kept {counted(len(odd), 'location')} at coordinates such as {odd[0, 0]:.10g}, "
                f"{odd[0, 1]:.10g}, which are near enough to the others to be real. If they "
                "stand for 'unknown', clear them."
            )
        )
    return notices


def refuse_swapped(
    points: pd.DataFrame, settings: AreaSettings, boundaries: Boundaries | None
) -> None:
    """Raise if the headings, or where the points land, show latitude as longitude."""
    lat, lon = settings.lat or "", settings.lon or ""
    x, y = points.dropna().to_numpy().T
    if not len(x):
        return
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
