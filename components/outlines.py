"""Lines around groups of areas, for a map's overlay."""

from itertools import compress
from typing import Any

import numpy as np

from components.drawing import EXTENT
from components.figures import SERIES, badges

SMALL = 0.06 * EXTENT


def numbered(
    outlines: list[np.ndarray], numbers: list[int], colours: list[str], solid: list[bool]
) -> list[dict[str, Any]]:
    """Clusters, the first on top. Those that are not `solid` are dotted."""
    styles: dict[tuple[str, bool], list[np.ndarray]] = {}
    for outline, colour, is_solid in zip(outlines, colours, solid, strict=True):
        styles.setdefault((colour, is_solid), []).append(outline)
    casing = [
        line
        for (colour, is_solid), each in styles.items()
        if is_solid and colour in SERIES
        for line in each
    ]
    traces = [lines(casing, color="white", width=5.5)] + [
        lines(
            each,
            color=colour,
            width=3 if is_solid and colour in SERIES else 2,
            dash="solid" if is_solid else "dot",
        )
        for (colour, is_solid), each in reversed(styles.items())
    ]
    return traces + _numbers(outlines[::-1], numbers[::-1], colours[::-1])


def _numbers(
    outlines: list[np.ndarray], numbers: list[int], colours: list[str]
) -> list[dict[str, Any]]:
    """Each number sits on top of its outline, or points down at one that it would hide."""
    x, y = np.reshape([line[np.nanargmax(line[:, 1])] for line in outlines], (-1, 2)).T
    small = [bool((np.nanmax(line, 0) - np.nanmin(line, 0)).max() < SMALL) for line in outlines]
    pointers = {
        "type": "scatter",
        "mode": "markers",
        "x": x[small].tolist(),
        "y": y[small].tolist(),
        "marker": {"symbol": "arrow-down", "size": 11, "color": list(compress(colours, small))},
        "cliponaxis": False,
        "showlegend": False,
    }
    return [pointers, badges(x.tolist(), y.tolist(), numbers, colours, small)]


def lines(outlines: list[np.ndarray], **line: Any) -> dict[str, Any]:
    gap = np.full((1, 2), np.nan)
    x, y = np.concatenate(
        [gap, *(part for outline in outlines for part in (outline, gap))]
    ).T.round()
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x.tolist(),
        "y": y.tolist(),
        "line": line,
        "showlegend": False,
    }
