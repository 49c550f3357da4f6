"""The distinct locations of a scan, its centres, and which locations border each other."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.errors import InputError, counted
from analysis.place.neighbours import NO_NEIGHBOURS, find_neighbours
from analysis.place.points import read_point_table
from analysis.scan.engine.windows import MAX_LOCATIONS, flattened, to_space
from analysis.scan.input.study import Study


@dataclass(frozen=True, eq=False)
class Places:
    """Areas at the same coordinates form one location; `location` gives each area's."""

    points: np.ndarray
    spherical: bool
    location: np.ndarray
    joined: sparse.csr_array  # locations by areas
    by_id: np.ndarray  # the areas, sorted by id as text
    first_area: np.ndarray  # of each location, by id as text
    centre_order: np.ndarray  # each centre's rank by that id, or by its row in the grid
    grid: np.ndarray | None  # the centres, if they are not the locations
    grid_xy: np.ndarray  # as given
    borders: sparse.csr_array | None
    notices: list[str]


def find_places(data: Mapping[str, object], study: Study) -> Places:
    settings, areas, spherical = study.settings, study.areas, study.counts.spherical
    notices: list[str] = []
    grid = borders = None
    space, xy = np.zeros((len(areas), 3)), np.zeros((0, 2))
    if settings.placed:
        space = _in_space(areas[["x", "y"]].to_numpy(), spherical)
        if data.get("centres") is not None:
            _, xy = read_point_table(data["centres"], "centres", spherical, MAX_LOCATIONS, notices)
            grid = _in_space(xy, spherical)
            _refuse_elsewhere(grid, space)
            notices.append(f"Windows are centred on the {len(grid):,} points of the centres table.")
        if spherical and settings.shape == "ellipse":
            grid = None if grid is None else flattened(grid, space)
            space, spherical = flattened(space, space), False
            notices.append("For ellipses, the map is flattened around its middle.")
    points, location = np.unique(space, axis=0, return_inverse=True)
    if settings.placed:
        if not 2 <= len(points) <= MAX_LOCATIONS:
            raise InputError(
                f"The table has {counted(len(points), 'location')}; a scan takes from 2 to "
                f"{MAX_LOCATIONS:,}. Add up larger tables by area.",
                "id",
            )
        if settings.id and (merged := len(areas) - len(points)):
            notices.append(f"Joined {counted(merged, 'area')} to another at the same coordinates.")
    joined = sparse.csr_array((np.ones(len(areas)), (location, np.arange(len(areas)))))
    if settings.shape == "flexible":
        pairs = find_neighbours(data.get("neighbours"), study.counts.shapes, areas, notices)
        if pairs is None:
            raise InputError(f"Flexible windows follow shared borders. {NO_NEIGHBOURS}", "shape")
        borders = (joined @ pairs @ joined.T).tocsr()
    by_id = areas["id"].argsort().to_numpy()
    rank = np.unique(location[by_id], return_index=True)[1]
    order = rank if grid is None else np.arange(len(grid))
    return Places(
        points, spherical, location, joined, by_id, by_id[rank], order, grid, xy, borders, notices
    )


def _in_space(xy: np.ndarray, spherical: bool) -> np.ndarray:
    x, y = xy.T
    if spherical:
        x = np.where(np.abs(x) > 180, (x + 180) % 360 - 180, x)
    return to_space(x, y, spherical) + 0.0  # no negative zero


def _refuse_elsewhere(grid: np.ndarray, space: np.ndarray) -> None:
    apart = np.linalg.norm(np.median(grid, axis=0) - np.median(space, axis=0))
    if apart > 2 * np.linalg.norm(np.ptp(space, axis=0)):
        raise InputError(
            "The centres lie far from the areas. Their coordinates may be swapped, or in another "
            "system than the areas'.",
            "centres.file",
        )
