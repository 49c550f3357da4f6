"""What a scan's map draws: its areas or, in place of individuals, squares that hold several."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from analysis.place.boundaries import Boundaries
from analysis.reading.cells import words
from analysis.reading.labels import PLACES
from analysis.scan.engine.windows import EARTH_RADIUS_KM
from analysis.scan.problem import Problem

FEW, FEW_HOMES, CROWDED_SHARE, FEWEST_SQUARES = 5, 3, 0.8, 12
MANY = 30  # people at the usual location, which then is no home
PERSONS = {"patient", "person", "subject", "participant", "household", "home", "address", "mrn"}
AREAS = PLACES | {"tract", "zip", "fips", "town", "city", "hospital", "clinic", "school"}
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


@dataclass(frozen=True, eq=False)
class Features:
    """`table` has `id`, `name`, `x` and `y`; `of_area` is each area's row in it."""

    table: pd.DataFrame
    of_area: np.ndarray
    shapes: pd.DataFrame | None
    aggregated: bool = False
    side: float = np.nan  # of the squares, if any

    @classmethod
    def of(cls, problem: Problem) -> Self:
        study, settings, shapes = problem.study, problem.study.settings, problem.study.counts.shapes
        areas, spherical = study.areas, study.counts.spherical
        if shapes is None and settings.placed and settings.display != "points":
            xy = areas[["x", "y"]].to_numpy()
            if (
                settings.display == "auto"
                and study.backdrop
                and (found := cls._within(xy, study.backdrop, spherical))
            ):
                return found
            if settings.display == "squares" or _may_be_homes(problem):
                homes = np.zeros(len(areas))
                homes[problem.places.first_area] = 1
                return cls._squares(xy, study.sized[0].of_areas(), homes, spherical)
        outlines = None if shapes is None else shapes.reset_index()
        return cls(areas[["id", "name", "x", "y"]], np.arange(len(areas)), outlines)

    @classmethod
    def _within(cls, xy: np.ndarray, boundaries: Boundaries, spherical: bool) -> Self | None:
        """Each point goes to the polygon around it, or nearest it; None if they lie elsewhere."""
        shapes, points = boundaries.shapes.reset_index(drop=True), shapely.points(xy)
        point, around = shapes.sindex.query(points, "intersects")
        if spherical != boundaries.spherical or len(np.unique(point)) < 0.9 * len(xy):
            return None
        held = np.full(len(xy), -1)
        held[point] = around
        held[held < 0] = shapes.sindex.nearest(points[held < 0], return_all=False)[1]
        used, of_area = np.unique(held, return_inverse=True)
        attributes = boundaries.attributes
        heading = next((name for name in attributes if "name" in words(name)), None)
        ids = [f"Area {number}" for number in range(1, len(shapes) + 1)]
        shapes = shapes.assign(id=ids, name=attributes[heading].to_numpy() if heading else ids)
        table = pd.DataFrame(shapes[["id", "name", "x", "y"]].take(used)).reset_index(drop=True)
        return cls(table, of_area, shapes[["id", "name", "x", "y", "geometry"]], True)

    @classmethod
    def _squares(
        cls, xy: np.ndarray, people: np.ndarray, homes: np.ndarray, spherical: bool
    ) -> Self:
        """The smallest round side at which most people share a square with several others."""
        scale = np.ones(2)
        if spherical:
            scale = KM_PER_DEGREE * np.array([np.cos(np.radians(np.rint(xy[:, 1].mean()))), 1])
        plane = xy * scale.clip(1e-3)
        span = np.ptp(plane, axis=0).max()
        first = int(np.floor(np.log10(span / 100)))
        for side in (
            digit * 10.0**power for power in count(first) for digit in (1, 1.5, 2, 3, 5, 7)
        ):
            if side < span / 60:
                continue
            grid = np.floor(plane / side)
            corners, of_area = np.unique(grid[:, 0] + 1j * grid[:, 1], return_inverse=True)
            held = np.bincount(of_area, people)
            crowded = (held >= FEW) & (np.bincount(of_area, homes) >= FEW_HOMES)
            if held[crowded].sum() >= CROWDED_SHARE * held.sum() or len(held) <= FEWEST_SQUARES:
                break
        corner = np.column_stack([corners.real, corners.imag])
        low, middle, high = ((corner + part) * side / scale.clip(1e-3) for part in (0, 0.5, 1))
        names = [f"Square {number}" for number in range(1, len(corners) + 1)]
        table = pd.DataFrame({"id": names, "name": names, "x": middle[:, 0], "y": middle[:, 1]})
        boxes = shapely.box(*low.T, *high.T)
        shapes = gpd.GeoDataFrame(table, geometry=boxes, crs=4326 if spherical else None)
        return cls(table, of_area, shapes, True, side)


def _may_be_homes(problem: Problem) -> bool:
    settings, size = problem.study.settings, problem.shapes.circles.size
    heading = {*words(settings.id or "")}
    if settings.model == "poisson" or heading & (AREAS | PERSONS):
        return bool(heading & PERSONS)
    return bool(np.median(size[size > 0]) < MANY)
