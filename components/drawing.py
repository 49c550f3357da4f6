"""Areas laid out on a plane, for the map: their outlines, and those of groups of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import shapely
from scipy import sparse
from scipy.spatial import KDTree

from components.projection import choose_projection

EXTENT = 100_000  # drawing units across the map; coordinates are whole numbers of them
DOT_MARGIN = 0.012 * EXTENT


@dataclass(frozen=True, eq=False)
class Drawing:
    """The features of a map. One without a polygon is drawn as a dot at its centre."""

    ids: pd.Index
    names: list[str]
    centres: np.ndarray
    paths: list[str]  # SVG path data; '' for a dot
    boxes: np.ndarray
    extent: np.ndarray  # the box around the areas that have data
    edges: np.ndarray  # by edge, end and axis
    sides: np.ndarray  # each edge's own feature, and the one across it or -1
    place: Callable[[np.ndarray], np.ndarray]  # from the features' coordinates to the drawing's

    @classmethod
    def of(cls, areas: pd.DataFrame, shapes: pd.DataFrame | None, spherical: bool) -> Self:
        """Both tables have `id`, `name`, `x` and `y`; `shapes` also has `geometry`."""
        features, polygons = areas, np.full(len(areas), None)
        if shapes is not None:
            alike = spherical == (shapes.crs is not None)
            known = pd.Index(shapes["id"]).get_indexer(areas["id"]) >= 0
            # Areas without a polygon become dots, if their coordinates are of the map's kind.
            dots = areas[~known & alike]
            features = pd.concat([pd.DataFrame(shapes.drop(columns="geometry")), dots])
            polygons = np.concatenate([shapes.geometry.to_numpy(), np.full(len(dots), None)])
            spherical = shapes.crs is not None
        ids = pd.Index(features["id"])
        used = pd.Index(areas["id"]).get_indexer(ids) >= 0
        centres = features[["x", "y"]].to_numpy(float)

        parts, owner = shapely.get_parts(polygons, return_index=True)
        rings, part = shapely.get_rings(parts, return_index=True)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        feature = owner[part][ring]
        project = choose_projection(centres[used]) if spherical else np.asarray
        centres, points = (np.nan_to_num(project(xy), posinf=0) for xy in (centres, points))
        with_data = np.concatenate([centres[used], points[used[feature]]])
        low, span = with_data.min(axis=0), np.ptp(with_data, axis=0)
        scale = EXTENT / (span.max() or 1)
        centres, points = (np.rint((xy - low) * scale).astype(np.int64) for xy in (centres, points))

        boxes = np.hstack([centres, centres])
        np.minimum.at(boxes[:, :2], feature, points)
        np.maximum.at(boxes[:, 2:], feature, points)
        margin = DOT_MARGIN * (2.5 if len(points) else 3.5)
        extent = np.array([-margin, -margin, *(span * scale + margin)])
        paths = _paths(points, ring, feature, len(ids))
        edges, sides = _edges(points, ring, feature)
        return cls(
            ids,
            features["name"].tolist(),
            centres,
            paths,
            boxes,
            extent,
            edges,
            sides,
            lambda xy: (np.nan_to_num(project(xy), posinf=0) - low) * scale,
        )

    @classmethod
    def around(cls, shapes: pd.DataFrame) -> Self:
        """A map that is framed around the shapes with a value in `series`."""
        return cls.of(shapes[shapes["series"].notna()], shapes, shapes.crs is not None)

    @cached_property
    def dot_margin(self) -> float:
        """Room around dots in an outline, small enough not to take in their neighbours."""
        places = np.unique(self.centres, axis=0)
        nearest = KDTree(places).query(places, k=[2])[0]
        return min(DOT_MARGIN, float(np.median(nearest)) / 2)

    @cached_property
    def _edges_of(self) -> sparse.csr_array:
        count = len(self.edges)
        held = (np.ones(count, np.bool_), (self.sides[:, 0], np.arange(count)))
        return sparse.csr_array(held, (len(self.ids), count))

    def outlines(self, groups: list[np.ndarray]) -> list[np.ndarray]:
        """For each group of features, the line around it, with NaN between its pieces."""
        outlines = []
        for members in map(np.unique, groups):
            inside = np.zeros(len(self.ids) + 1, np.bool_)  # the last is "outside the map"
            inside[members] = True
            own = self._edges_of[members].indices
            edges = self.edges[own[~inside[self.sides[own, 1]]]]
            if len(edges):
                line = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(edges)))
            else:  # dots: a hull, which unlike a circle is not centred on anyone's home
                hull = shapely.multipoints(self.centres[members]).convex_hull
                line = hull.buffer(self.dot_margin, quad_segs=6).boundary
            points, piece = shapely.get_coordinates(shapely.get_parts(line), return_index=True)
            gaps = np.flatnonzero(np.diff(piece)) + 1
            outlines.append(np.insert(points, gaps, np.nan, axis=0))
        return outlines


def _paths(points: np.ndarray, ring: np.ndarray, feature: np.ndarray, count: int) -> list[str]:
    commands = np.where(np.diff(ring, prepend=-1) > 0, "M", "L").tolist()
    steps = [f"{c}{x},{y}" for c, (x, y) in zip(commands, points.tolist(), strict=True)]
    starts = np.searchsorted(feature, np.arange(count + 1)).tolist()
    return ["".join(steps[a:b]) for a, b in zip(starts, starts[1:], strict=False)]


def _edges(
    points: np.ndarray, ring: np.ndarray, feature: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Every ring's edges. Neighbours share theirs exactly, which is how they are paired."""
    vertex = np.unique(points[:, 0] * 2**32 + points[:, 1], return_inverse=True)[1]
    start = np.flatnonzero((np.diff(ring) == 0) & (np.diff(vertex) != 0))
    ends = np.sort([vertex[start], vertex[start + 1]], axis=0)
    key = ends[0] * len(points) + ends[1]
    order = np.argsort(key)
    pairs = np.flatnonzero(np.diff(key[order]) == 0)
    own, across = feature[start], np.full(len(start), -1)
    across[order[pairs]], across[order[pairs + 1]] = own[order[pairs + 1]], own[order[pairs]]
    return np.stack([points[start], points[start + 1]], axis=1), np.column_stack([own, across])
