"""A map in two layers, so that a slider redraws only the light one.

The base (areas coloured by class, and the legend) is drawn once per result, on a
canvas. The overlay is a Plotly figure with the outlines, labels and zoom.
assets/map.js keeps the two together, and merges them into one figure for export.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from components.drawing import Drawing
from components.figures import ACCENT, MUTED, Figure, figure

# ColorBrewer's RdBu, lightened at the ends so that outlines stand out.
DIVERGING = ("#4a8cc2", "#92c5de", "#d1e5f0", "#f7f4f0", "#fddbc7", "#f4a582", "#d6604d")
RATIO_BREAKS = (
    (0.8, 0.9, 0.97, 1.03, 1.1, 1.25),
    (0.67, 0.8, 0.9, 1.1, 1.25, 1.5),
    (0.5, 0.67, 0.9, 1.1, 1.5, 2),
)
LEFT_OUT, NO_DATA = ("Left out", "#8d949b"), ("No data", "rgba(150,158,166,0.22)")


@dataclass(frozen=True, eq=False)
class Classes:
    """Each feature's class, as an index into `legend`, a list of (label, colour)."""

    title: str
    index: np.ndarray
    legend: list[tuple[str, str]]

    @classmethod
    def of_people(cls, cases: np.ndarray, left_out: np.ndarray) -> Self:
        """For locations of a person or two, whose own risk means nothing."""
        index = np.where(np.isnan(cases), 2 + ~left_out, cases > 0)
        return cls(
            "", index, [("Control", DIVERGING[1]), ("Case", DIVERGING[-1]), LEFT_OUT, NO_DATA]
        )

    @classmethod
    def of_ratios(cls, title: str, ratios: np.ndarray, left_out: np.ndarray) -> Self:
        """Classes around 1: the narrowest set whose inner classes hold most areas."""
        known = ratios[~np.isnan(ratios)]
        for breaks in RATIO_BREAKS:
            if 3 * ((known >= breaks[0]) & (known < breaks[-1])).sum() >= 2 * len(known):
                break
        inner = [f"{a:g}–{b:g}" for a, b in zip(breaks, breaks[1:], strict=False)]
        labels = [f"Under {breaks[0]:g}", *inner, f"{breaks[-1]:g} or more"]
        index = np.where(np.isnan(ratios), len(labels) + ~left_out, np.digitize(ratios, breaks))
        return cls(title, index, [*zip(labels, DIVERGING, strict=True), LEFT_OUT, NO_DATA])


def base_layer(
    drawing: Drawing, classes: Classes, names: Sequence[str], details: Sequence[str]
) -> dict[str, Any]:
    """What the canvas draws, and its legend. `names` and `details` show, as text, on hover."""
    listed = sorted({*classes.index.tolist(), *range(len(classes.legend) - 2)})
    return {
        "paths": drawing.paths,
        "boxes": drawing.boxes.ravel().tolist(),
        "classes": classes.index.tolist(),
        "colours": [colour for _, colour in classes.legend],
        "legend": {"title": classes.title, "keys": [classes.legend[number] for number in listed]},
        "names": list(names),
        "details": list(details),
    }


def overlay(drawing: Drawing, traces: list[dict[str, Any]], group: np.ndarray) -> Figure:
    """`traces` over the base. `group` numbers each feature's row in a linked table, or is 0."""
    west, south, east, north = drawing.extent.tolist()
    return figure(
        traces,
        xaxis=_spanning(west, east),
        yaxis=_spanning(south, north) | {"scaleanchor": "x"},
        margin={"l": 0, "r": 28, "t": 22, "b": 0},
        modebar={"color": MUTED, "activecolor": ACCENT, "orientation": "v"},
        hovermode=False,
        dragmode="pan",
        uirevision=f"{len(drawing.ids)} {drawing.extent}",
        # A character per feature is far quicker to send and to compare than a list.
        meta={"groups": (group + ord("a")).astype("<u4").tobytes().decode("utf-32-le")},
    )


def _spanning(low: float, high: float) -> dict[str, Any]:
    """A hidden axis whose automatic range is fixed, so labels cannot shift the map."""
    return {"visible": False, "autorangeoptions": {"minallowed": low, "maxallowed": high}}
