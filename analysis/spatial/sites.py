"""Points and lines named beforehand, and each area's distance from them."""

import re
from collections.abc import Sequence

import numpy as np

from analysis.errors import InputError, listed, shortened
from analysis.place.points import read_point_table
from analysis.scan.engine.windows import EARTH_RADIUS_KM, to_space
from analysis.series.groups import key
from analysis.spatial.region import Region
from analysis.spatial.settings import SpatialSettings

MOST_POINTS = 5000
NUMBER = r"([-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?)"
Sites = dict[str, np.ndarray]
"""Each site's points, as rows of x and y. Several make a line."""


def read_sites(source: object, spherical: bool) -> Sites:
    """A row for each point. Rows that share a `name`, `site` or `line` are one line."""
    if source is None:
        return {}
    table, points = read_point_table(source, "sites", spherical, MOST_POINTS)
    names = [name for name in table.data.columns if key(name) in ("name", "site", "line")]
    names += [name for name in table.worded if table.data[name].is_unique]
    labels = table.text(names[0], "sites.file").tolist() if names else [""] * len(points)
    rows: dict[str, list[int]] = {}
    for at, label in enumerate(labels):
        rows.setdefault(label or f"Row {table.rows[at]}", []).append(at)
    return {label: points[at] for label, at in rows.items()}


def chosen_sites(known: Sites, settings: SpatialSettings) -> Sites:
    """One from the file; else the one given by coordinates; else all of the file's."""
    if settings.site:
        if not (found := {name: known[name] for name in known if key(name) == key(settings.site)}):
            raise InputError(
                f"There is no site '{shortened(settings.site)}'. There are "
                f"{listed(known) or 'none'}.",
                "site",
            )
        return found
    if (settings.site_x is None) != (settings.site_y is None):
        raise InputError(
            "Give both coordinates of the site.", "site_y" if settings.site_y is None else "site_x"
        )
    points = [] if settings.site_x is None else [(settings.site_x, settings.site_y)]
    for entry in settings.line:
        if not (pair := re.fullmatch(rf"{NUMBER}(?: ?[,;] ?| ){NUMBER}", entry.strip())):
            raise InputError(
                f"'{shortened(entry)}' is no point. Write it like '-75.9, 42.1'.", "line"
            )
        points.append((float(pair[1]), float(pair[2])))
    return {"the line" if len(points) > 1 else "the site": np.array(points)} if points else known


def distances(region: Region, lines: Sequence[np.ndarray], role: str) -> np.ndarray:
    """From each area to the nearest point of any line, along the surface on a sphere."""
    points, nearest = region.points, np.full(len(region.points), np.inf)
    for line in lines:
        if region.spherical and (np.abs(line) > [360, 90]).any():
            raise InputError(
                "The areas are in degrees, and the site is not. Give its longitude and latitude.",
                role,
            )
        corners = to_space(line[:, 0], line[:, 1], region.spherical)
        for start, end in zip(corners, corners[1:] if len(corners) > 1 else corners, strict=False):
            along = (points - start) @ (end - start) / max((end - start) @ (end - start), 1e-300)
            foot = start + along.clip(0, 1)[:, None] * (end - start)
            if region.spherical:
                foot *= EARTH_RADIUS_KM / np.maximum(
                    np.linalg.norm(foot, axis=1, keepdims=True), 1e-9
                )
            nearest = np.minimum(nearest, np.linalg.norm(points - foot, axis=1))
    found = region.circles(0, region.expected).radius(nearest)
    if found.min() > region.extent[1]:
        raise InputError(
            f"The site lies {found.min():,.0f} {region.unit} from the nearest area, further than "
            "the map is wide. Its coordinates may be swapped, or in another system than the "
            "areas'.",
            role,
        )
    return found
