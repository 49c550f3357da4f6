"""A map in two layers, so that a slider redraws only the light one.

The base (areas coloured by class, and the legend) is drawn once per result, on a
canvas. The overlay is a Plotly figure with the outlines, labels and zoom.
assets/map.js keeps the two together, and merges them into one figure for export.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from analysis.maps.legend import ratio_breaks
from components.drawing import Drawing
from components.figures import ACCENT, DIVERGING, MUTED, Figure, figure
from components.text import amount

LEFT_OUT, NO_DATA = ("Left out", "#8d949b"), ("No data", "rgba(150,158,166,0.35)")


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
    def of_ratios(
        cls, title: str, ratios: np.ndarray, left_out: np.ndarray, like: np.ndarray | None = None
    ) -> Self:
        """Classes around 1: the narrowest set whose inner classes hold most areas, or of `like`."""
        breaks = ratio_breaks(ratios if like is None else like)
        inner = [f"{a:g}–{b:g}" for a, b in zip(breaks, breaks[1:], strict=False)]
        labels = [f"Under {breaks[0]:g}", *inner, f"{breaks[-1]:g} or more"]
        index = np.where(np.isnan(ratios), len(labels) + ~left_out, np.digitize(ratios, breaks))
        return cls(title, index, [*zip(labels, DIVERGING, strict=True), LEFT_OUT, NO_DATA])

    @classmethod
    def around_zero(cls, title: str, values: np.ndarray, reach: float | None = None) -> Self:
        """Classes of equal width, the middle one centred on zero, out to about `reach`."""
        step = float(f"{(np.nanmax(np.abs(values)) if reach is None else reach) / 7:.1g}") or 1
        breaks = [step * odd for odd in (-5, -3, -1, 1, 3, 5)]
        edges = [amount(each) for each in breaks]
        inner = [f"{a} to {b}" for a, b in zip(edges, edges[1:], strict=False)]
        labels = [f"Under {edges[0]}", *inner, f"{edges[-1]} or more"]
        index = np.where(np.isnan(values), len(labels) + 1, np.digitize(values, breaks))
        return cls(title, index, [*zip(labels, DIVERGING, strict=True), LEFT_OUT, NO_DATA])


def base_layer(drawing: Drawing, names: Sequence[str]) -> dict[str, Any]:
    """The shapes that the canvas draws. `names` show, as text, on hover."""
    return {"paths": drawing.paths, "boxes": drawing.boxes.ravel().tolist(), "names": list(names)}


def paint(classes: Classes, details: Sequence[str]) -> dict[str, Any]:
    """The colours, legend and hover text: part of the base or, if a slider changes them, of
    the overlay."""
    listed = sorted({*classes.index.tolist(), *range(len(classes.legend) - 2)})
    return {
        "classes": classes.index.tolist(),
        "colours": [colour for _, colour in classes.legend],
        "legend": {"title": classes.title, "keys": [classes.legend[number] for number in listed]},
        "details": list(details),
    }


def overlay(
    drawing: Drawing,
    traces: list[dict[str, Any]],
    group: np.ndarray,
    colours: dict[str, Any] | None = None,
) -> Figure:
    """`traces` over the base. `group` numbers each feature's cluster, or is 0."""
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
        meta={
            "groups": (group + ord("a")).astype("<u4").tobytes().decode("utf-32-le"),
            "paint": colours,
        },
    )


def repainted(drawing: Drawing, colours: dict[str, Any], group: np.ndarray | None = None) -> Figure:
    """An overlay that draws nothing itself, and gives the base new `colours`."""
    x, y = drawing.centres[0].tolist()  # axes need a point to take their range
    anchor = {"type": "scatter", "mode": "none", "x": [x], "y": [y], "showlegend": False}
    return overlay(
        drawing, [anchor], np.zeros(len(drawing.ids), int) if group is None else group, colours
    )


def _spanning(low: float, high: float) -> dict[str, Any]:
    """A hidden axis whose automatic range is fixed, so labels cannot shift the map."""
    return {"visible": False, "autorangeoptions": {"minallowed": low, "maxallowed": high}}
