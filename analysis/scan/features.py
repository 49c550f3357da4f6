"""What a scan's map draws: its areas or, in place of individuals, squares that hold several."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from analysis.scan.problem import Problem
from analysis.scan.windows import EARTH_RADIUS_KM

FEW, CROWDED_SHARE, FEWEST_SQUARES = 5, 0.8, 12
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


@dataclass(frozen=True, eq=False)
class Features:
    """`table` has `id`, `name`, `x` and `y`; `of_area` is each area's row in it."""

    table: pd.DataFrame
    of_area: np.ndarray
    shapes: pd.DataFrame | None
    side: float = np.nan  # of the squares, if any

    @classmethod
    def of(cls, problem: Problem) -> Self:
        study, settings, shapes = problem.study, problem.study.settings, problem.study.counts.shapes
        areas, people = study.areas, study.sized[0].of_areas()
        squares = settings.display == "squares"
        if settings.display == "auto" and settings.model != "poisson":
            size = problem.shapes.circles.size
            squares = bool(np.median(size[size > 0]) < FEW)
        if shapes is None and squares and settings.placed:
            return cls._squares(areas[["x", "y"]].to_numpy(), people, study.counts.spherical)
        outlines = None if shapes is None else shapes.reset_index()
        return cls(areas[["id", "name", "x", "y"]], np.arange(len(areas)), outlines)

    @classmethod
    def _squares(cls, xy: np.ndarray, people: np.ndarray, spherical: bool) -> Self:
        """The smallest round side at which most people share a square with several others."""
        scale = np.ones(2)
        if spherical:
            scale = KM_PER_DEGREE * np.array([np.cos(np.radians(np.rint(xy[:, 1].mean()))), 1])
        plane = xy * scale.clip(1e-3)
        first = int(np.floor(np.log10(np.ptp(plane, axis=0).max() / 100)))
        span = np.ptp(plane, axis=0).max()
        for side in (
            digit * 10.0**power for power in count(first) for digit in (1, 1.5, 2, 3, 5, 7)
        ):
            if side < span / 60:
                continue
            grid = np.floor(plane / side)
            corners, of_area = np.unique(grid[:, 0] + 1j * grid[:, 1], return_inverse=True)
            held = np.bincount(of_area, people)
            if held[held >= FEW].sum() >= CROWDED_SHARE * held.sum() or len(held) <= FEWEST_SQUARES:
                break
        corner = np.column_stack([corners.real, corners.imag])
        low, middle, high = ((corner + part) * side / scale.clip(1e-3) for part in (0, 0.5, 1))
        names = [f"Square {number}" for number in range(1, len(corners) + 1)]
        table = pd.DataFrame({"id": names, "name": names, "x": middle[:, 0], "y": middle[:, 1]})
        boxes = shapely.box(*low.T, *high.T)
        shapes = gpd.GeoDataFrame(table, geometry=boxes, crs=4326 if spherical else None)
        return cls(table, of_area, shapes, side)

    @property
    def aggregated(self) -> bool:
        return bool(self.side > 0)
