"""Circles as `Paths`: from each centre, locations join one at a time by distance, and every
prefix of that order is a window."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

EARTH_RADIUS_KM = 6367.0  # as in SaTScan, so that radii agree
INDEX_BITS = 18
MAX_LOCATIONS = 250_000  # below 2 ** INDEX_BITS
ROUNDING = 1 + 1e-12


class Paths(NamedTuple):
    """Windows in compressed rows: those of centre i are offsets[i]:offsets[i + 1]."""

    offsets: np.ndarray
    location: np.ndarray  # the location that each window adds to the one before
    distance: np.ndarray  # of that location from the centre
    size: np.ndarray  # of the whole window


def to_space(x: np.ndarray, y: np.ndarray, spherical: bool) -> np.ndarray:
    """Points in three dimensions, where straight lines order neighbours correctly."""
    if not spherical:
        return np.column_stack([x, y, np.zeros(len(x))])
    lon, lat = x * np.pi / 180, y * np.pi / 180
    return np.column_stack(
        [
            EARTH_RADIUS_KM * np.cos(lon) * np.cos(lat),
            EARTH_RADIUS_KM * np.sin(lon) * np.cos(lat),
            EARTH_RADIUS_KM * np.sin(lat),
        ]
    )


def flattened(points: np.ndarray, around: np.ndarray) -> np.ndarray:
    """Points of the sphere on a plane, in km east and north of the middle of `around`.

    Distances and directions from that middle are true (the azimuthal equidistant projection).
    """
    middle = around.mean(axis=0)
    lon, lat = np.arctan2(middle[1], middle[0]), np.arctan2(middle[2], np.hypot(*middle[:2]))
    axes = np.degrees([[lon, lon + np.pi / 2, lon], [lat, 0, lat + np.pi / 2]])
    up, east, north = to_space(axes[0], axes[1], True) @ points.T / EARTH_RADIUS_KM**2
    stretch = EARTH_RADIUS_KM / np.sinc(np.arctan2(np.hypot(east, north), up) / np.pi)
    return to_space(east * stretch, north * stretch, False)


@dataclass(frozen=True, eq=False)
class Circles:
    """Circles around every location, or every point of `grid`, up to a size and a distance.

    `points` are distinct and sorted by coordinates, so that of two equally
    distant locations the one with the smaller index joins first. Distances are
    straight lines: chords, on the sphere.
    """

    points: np.ndarray
    spherical: bool
    size: np.ndarray
    max_size: float
    max_distance: float
    grid: np.ndarray | None = None

    @property
    def origins(self) -> np.ndarray:
        return self.points if self.grid is None else self.grid

    def radius(self, distance: np.ndarray) -> np.ndarray:
        """The radius that users see: along the surface, on the sphere."""
        if not self.spherical:
            return distance
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(distance / (2 * EARTH_RADIUS_KM), 1))

    def distance(self, radius: np.ndarray) -> np.ndarray:
        """The inverse of `radius`, rounded so that a circle fits within its own radius."""
        if self.spherical:
            angle = np.minimum(radius / (2 * EARTH_RADIUS_KM), np.pi / 2)
            radius = 2 * EARTH_RADIUS_KM * np.sin(angle)
        return radius * ROUNDING

    def radius_range(self) -> tuple[float, float]:
        """A radius at which most circles hold one location, and one that none exceeds."""
        nearest = KDTree(self.points).query(self.points, k=[2])[0]
        diameter = float(np.linalg.norm(np.ptp(np.vstack([self.points, self.origins]), axis=0)))
        ends = np.array(
            [np.quantile(nearest.clip(0, diameter), 0.1), min(diameter, self.max_distance)]
        )
        low, high = self.radius(ends)
        return low, high

    def stretched(self, ratio: float, angle: float) -> Self:
        """Planar ellipses: circles, once distances along the direction `angle` are shrunk."""
        cos, sin = np.cos(angle), np.sin(angle)

        def moved(points: np.ndarray) -> np.ndarray:
            x, y, z = points.T
            return np.column_stack([(x * cos + y * sin) / ratio, y * cos - x * sin, z])

        grid = None if self.grid is None else moved(self.grid)
        return replace(self, points=moved(self.points), grid=grid)

    def usual_length(self) -> int:
        """About how many locations lie within the greatest distance of a centre."""
        some = self.origins[:: len(self.origins) // 16 + 1]
        return 1 + int((cdist(some, self.points) <= self.max_distance).sum()) // len(some)

    def groups(self, centres: int) -> list[np.ndarray]:
        """All centres, in compact groups of at most `centres`, whose windows overlap much."""
        groups, nodes = [], [KDTree(self.origins, leafsize=centres).tree]
        while nodes:
            node = nodes.pop()
            if isinstance(node, KDTree.leafnode):
                groups.append(node.idx)
            else:
                nodes += [node.less, node.greater]
        return groups

    def paths(self, centres: np.ndarray) -> Paths:
        """The windows of a compact group of centres."""
        # A circle that contains the pivot's first oversized circle is oversized
        # too, which bounds the locations that have to be sorted for each centre.
        origins = self.origins[centres]
        pivot, off = (cdist(origins.mean(axis=0)[None], each)[0] for each in (self.points, origins))
        order = np.flatnonzero(pivot <= (self.max_distance + off.max()) * (1 + 1e-9))
        order = order[np.argsort(pivot[order])]
        max_size = self.max_size * ROUNDING
        full = np.searchsorted(np.cumsum(self.size[order]), max_size * (1 + 1e-9), side="right")
        oversized = pivot[order[full]] if full < len(order) else np.inf
        reach = np.minimum((oversized + off) * (1 + 1e-9), self.max_distance)
        near = np.flatnonzero(pivot <= (reach + off).max() * (1 + 1e-9))

        offsets, keys = _sort_keys(self.points, origins, near, reach)
        for start, stop in zip(offsets[:-1], offsets[1:], strict=True):
            keys[start:stop].sort()
        return Paths(*_grow(self.points, origins, offsets, keys, self.size, max_size))

    def members(self, centre: int, last: int) -> np.ndarray:
        """The locations of the window around `centre` that ends with `last`."""
        return _members(self.points, self.origins, centre, last)

    def touching(self, centres: np.ndarray, lasts: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Which of the windows hold any of the locations `others`."""
        return _touching(self.points, self.origins, centres, lasts, others)


@njit(cache=True, inline="always")
def _between(origins: np.ndarray, a: int, points: np.ndarray, b: int) -> float:
    dx = origins[a, 0] - points[b, 0]
    dy = origins[a, 1] - points[b, 1]
    dz = origins[a, 2] - points[b, 2]
    return np.sqrt(dx * dx + dy * dy + dz * dz)


@njit(cache=True, inline="always")
def _no_later(distance: float, location: int, other_distance: float, other: int) -> bool:
    return distance < other_distance or (distance == other_distance and location <= other)


@njit(cache=True, nogil=True)
def _sort_keys(
    points: np.ndarray, origins: np.ndarray, near: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each location within a centre's reach: its distance's top bits, then its index."""
    offsets = np.zeros(len(origins) + 1, np.int64)
    keys = np.empty(len(origins) * len(near) + 1, np.int64)
    distance = np.empty(len(near))
    bits = distance.view(np.int64)
    used = 0
    for i in range(len(origins)):
        for j in range(len(near)):
            distance[j] = _between(origins, i, points, near[j])
        for j in range(len(near)):
            keys[used] = bits[j] >> INDEX_BITS << INDEX_BITS | near[j]
            used += distance[j] <= reach[i]
        offsets[i + 1] = used
    return offsets, keys


@njit(cache=True, nogil=True)
def _grow(
    points: np.ndarray,
    origins: np.ndarray,
    key_offsets: np.ndarray,
    keys: np.ndarray,
    size: np.ndarray,
    max_size: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Put sorted keys in their exact order, and cut each path at the size limit."""
    offsets = np.zeros(len(origins) + 1, np.int64)
    location = np.empty(key_offsets[-1], np.uint32)
    distance = np.empty(key_offsets[-1])
    window_size = np.empty(key_offsets[-1])
    for i in range(len(origins)):
        start = stop = offsets[i]
        for key in keys[key_offsets[i] : key_offsets[i + 1]]:
            # Insertion sort: only keys that differ in the dropped bits have to move.
            joining = key & (1 << INDEX_BITS) - 1
            away = _between(origins, i, points, joining)
            at = stop
            while at > start and _no_later(away, joining, distance[at - 1], location[at - 1]):
                location[at], distance[at] = location[at - 1], distance[at - 1]
                at -= 1
            location[at], distance[at] = joining, away
            stop += 1
        total, end = 0.0, start
        while end < stop and total + size[location[end]] <= max_size:
            total += size[location[end]]
            window_size[end] = total
            end += 1
        offsets[i + 1] = end
    return offsets, location[: offsets[-1]], distance[: offsets[-1]], window_size[: offsets[-1]]


@njit(cache=True, nogil=True)
def _members(points: np.ndarray, origins: np.ndarray, centre: int, last: int) -> np.ndarray:
    edge = _between(origins, centre, points, last)
    members = np.empty(len(points), np.int64)
    found = 0
    for location in range(len(points)):
        if _no_later(_between(origins, centre, points, location), location, edge, last):
            members[found] = location
            found += 1
    return members[:found].copy()


@njit(cache=True, inline="always")
def _beyond(points: np.ndarray, centre: int, boxes: np.ndarray, box: int, edge: float) -> bool:
    """Whether a box lies wholly further than `edge` from the centre."""
    squared = 0.0
    for axis in range(3):
        at = points[centre, axis]
        squared += max(boxes[box, 0, axis] - at, at - boxes[box, 1, axis], 0.0) ** 2
    return squared > edge * edge * (1 + 1e-9)


@njit(cache=True, nogil=True)
def _touching(
    points: np.ndarray,
    origins: np.ndarray,
    centres: np.ndarray,
    lasts: np.ndarray,
    others: np.ndarray,
) -> np.ndarray:
    # A box around each bunch of `others`, and a last one around all, spare most distances.
    bunch = 2 * int(np.sqrt(len(others)))
    bunches = -(-len(others) // bunch)
    boxes = np.empty((bunches + 1, 2, 3))
    boxes[:, 0], boxes[:, 1] = np.inf, -np.inf
    for j, other in enumerate(others):
        for box in (j // bunch, bunches):
            for axis in range(3):
                boxes[box, 0, axis] = min(boxes[box, 0, axis], points[other, axis])
                boxes[box, 1, axis] = max(boxes[box, 1, axis], points[other, axis])
    touching = np.zeros(len(centres), np.bool_)
    for i in range(len(centres)):
        centre, edge = centres[i], _between(origins, centres[i], points, lasts[i])
        j = len(others) if _beyond(origins, centre, boxes, bunches, edge) else 0
        while j < len(others) and not touching[i]:
            stop = min(j + bunch, len(others))
            if not _beyond(origins, centre, boxes, j // bunch, edge):
                while j < stop and not touching[i]:
                    away = _between(origins, centre, points, others[j])
                    touching[i] = _no_later(away, others[j], edge, lasts[i])
                    j += 1
            j = stop
    return touching
