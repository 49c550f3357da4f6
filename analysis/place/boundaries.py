"""Area outlines, ready to be joined, measured from and drawn."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from analysis.errors import InputError, counted
from analysis.reading import limits
from analysis.table import as_text

LON_LAT = "EPSG:4326"
SIMPLIFY_ABOVE = 100_000  # vertices
CLEAN_ALL_UP_TO, MAX_CLEANED = 500_000, 6_000_000  # vertices; a million take 10 s and 0.6 GB
MAX_FEATURES = 500_000
ATTRIBUTE = "attribute:"
NO_POLYGONS = (
    "The boundaries hold no polygons. For points, choose the coordinate columns of your table "
    "instead."
)


@dataclass(frozen=True, eq=False)
class Boundaries:
    """`attributes` holds each feature's properties as text. `shapes` holds, row for
    row, its outline for drawing and the centre (`x`, `y`) and `weight` of the
    original polygon: in longitude and latitude, or with no CRS on a plain plane.
    """

    attributes: pd.DataFrame
    shapes: gpd.GeoDataFrame
    notices: list[str]

    @property
    def spherical(self) -> bool:
        return self.shapes.crs is not None

    @classmethod
    def of(cls, frame: object) -> Self:
        if not isinstance(frame, gpd.GeoDataFrame) or frame.active_geometry_name is None:
            raise InputError("The boundaries hold no shapes. Give a layer of polygons.")
        outlines = frame.geometry
        check_size(len(frame), _vertices(outlines.to_numpy()))
        deep = outlines.has_z.any() or outlines.has_m.any()
        located, notices = _to_lon_lat(outlines.force_2d() if deep else outlines)
        polygons, repaired = _repaired(located.to_numpy())
        kept = ~shapely.is_empty(polygons)
        if not kept.any():
            raise InputError(NO_POLYGONS)
        if repaired:
            notices.append(f"Repaired {counted(repaired, 'invalid outline')}.")
        if not kept.all():
            notices.append(f"Left out {counted(int((~kept).sum()), 'feature')} without a polygon.")

        parts, owner = shapely.get_parts(polygons[kept], return_index=True)
        x, y = shapely.get_coordinates(shapely.centroid(parts)).T
        spherical = located.crs is not None
        weight = shapely.area(parts) * (np.cos(np.radians(y)) if spherical else 1)
        del parts  # a copy of every vertex
        centres = mean_centres(pd.DataFrame({"x": x, "y": y, "weight": weight}), owner, spherical)
        shapes = gpd.GeoDataFrame(centres, geometry=_for_drawing(polygons[kept]), crs=located.crs)
        properties = frame.drop(columns=frame.active_geometry_name)[kept]
        attributes = pd.DataFrame({str(name): as_text(properties[name]) for name in properties})
        if attributes.empty:
            raise InputError("The boundaries have no attributes. Add a column of area codes.")
        return cls(
            attributes, shapes, [f"Read the outlines of {counted(len(shapes), 'area')}.", *notices]
        )

    def save(self, path: Path) -> None:
        frame = self.shapes.join(self.attributes.add_prefix(ATTRIBUTE))
        frame.attrs = {"notices": self.notices}
        frame.to_parquet(path, compression="zstd")

    @classmethod
    def load(cls, path: Path) -> Self:
        frame = gpd.read_parquet(path)
        names = {name: name[len(ATTRIBUTE) :] for name in frame if name.startswith(ATTRIBUTE)}
        attributes = pd.DataFrame(frame[list(names)]).rename(columns=names)
        return cls(attributes, frame.drop(columns=list(names)), frame.attrs["notices"])


def check_size(features: int, vertices: float) -> None:
    limits.at_most(features, MAX_FEATURES, "features or more", "Keep only the areas that you need.")
    remedy = "Use a generalised version, such as the US Census Bureau's cartographic boundaries."
    limits.at_most(vertices, limits.MAX_VERTICES, "vertices", remedy)


def _vertices(shapes: np.ndarray) -> int:
    return int(shapely.get_num_coordinates(shapes).sum())


def mean_centres(parts: pd.DataFrame, owner: np.ndarray, spherical: bool) -> pd.DataFrame:
    """The weighted centre of each owner's parts, also where they span the date line."""
    x = parts["x"]
    if spherical:
        first = x.groupby(owner).transform("first")
        x = x - 360 * np.round((x - first) / 360)
    weight = parts["weight"]
    sums = pd.DataFrame({"x": x * weight, "y": parts["y"] * weight, "weight": weight})
    sums = sums.groupby(owner).sum()
    return sums.assign(x=sums["x"] / sums["weight"], y=sums["y"] / sums["weight"])


def _to_lon_lat(shapes: gpd.GeoSeries) -> tuple[gpd.GeoSeries, list[str]]:
    def in_degrees(series: gpd.GeoSeries) -> bool:
        return not (np.abs(series.total_bounds) > [360, 90.001, 360, 90.001]).any()

    crs = shapes.crs
    if crs is not None and crs.is_projected:
        converted = shapes.to_crs(LON_LAT)
        if (
            in_degrees(shapes)
            and np.ptp(shapes.total_bounds[::2]) < 50
            or not in_degrees(converted)
        ):
            raise InputError(
                f"The coordinates do not fit the stated coordinate system, {crs.name}. "
                "Correct it, or export the layer again as longitude and latitude."
            )
        return converted, [f"Converted from {crs.name} to longitude and latitude."]
    if not in_degrees(shapes):
        return shapes.set_crs(None, allow_override=True), [
            "The coordinates are not degrees and no projection is stated, so they are taken "
            "as planar, and radii are in their units."
        ]
    if crs is not None and crs.is_geographic:
        return shapes.to_crs(LON_LAT), []
    return shapes.set_crs(LON_LAT, allow_override=True), [
        "The coordinates are taken as longitude and latitude."
    ]


def _repaired(shapes: np.ndarray) -> tuple[np.ndarray, int]:
    """Valid polygons, empty where a feature has no area, and how many needed repair."""
    shapes = np.where(shapely.get_dimensions(shapes) == 2, shapes, shapely.Polygon())
    broken = ~shapely.is_valid(shapes)
    inside_out = shapely.area(shapes) < 0  # a hole is listed before its outline
    shapes[inside_out] = shapely.make_valid(shapes[inside_out])
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    shapes[mixed] = shapely.buffer(shapes[mixed], 0)
    return shapes, int(broken.sum())


def _cleaned(polygons: np.ndarray) -> np.ndarray:
    """Without overlaps or hairline gaps. Of a large map, only the faulty parts are worked on."""
    if _vertices(polygons) <= CLEAN_ALL_UP_TO:
        return shapely.coverage_clean(polygons, merge_strategy="min_area")
    west, south, east, north = shapely.total_bounds(polygons)
    hairline = np.hypot(east - west, north - south) / 1e8
    faults = shapely.coverage_invalid_edges(polygons, gap_width=hairline)
    near = np.unique(shapely.STRtree(polygons).query(shapely.envelope(faults))[1])
    remedy = "Use a generalised version, or one whose neighbours share their borders exactly."
    unit = "vertices in areas whose borders do not meet"
    limits.at_most(_vertices(polygons[near]), MAX_CLEANED, unit, remedy)
    if len(near):
        polygons[near] = shapely.coverage_clean(
            polygons[near], snapping_distance=hairline, merge_strategy="min_area"
        )
    return polygons


def _for_drawing(polygons: np.ndarray) -> np.ndarray:
    """Outlines that share their borders exactly, with no more detail than a screen shows."""
    polygons = _cleaned(polygons)
    if _vertices(polygons) <= SIMPLIFY_ABOVE:
        return polygons
    drawn = ~shapely.is_empty(polygons)
    west, south, east, north = shapely.total_bounds(polygons)
    typical = np.sqrt(np.median(shapely.area(polygons[drawn])))
    tolerance = min(max(east - west, north - south) / 2000, typical / 8)
    polygons[drawn] = shapely.coverage_simplify(polygons[drawn], tolerance)
    return polygons
