"""Histograms of a calibration's scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from components.curves import Trace, panels
from components.figures import ACCENT, MUTED, Figure


def bars(x: Any, y: Any, name: str, colour: Any, **options: Any) -> Trace:
    return {
        "type": "bar",
        "x": np.asarray(x).tolist(),
        "y": np.asarray(y).tolist(),
        "name": name,
        "marker": {"color": colour},
        "hovertemplate": "%{x}: %{y:,.3~r}<extra></extra>",
    } | options


def score_panels(groups: Mapping[str, Any], limits: Sequence[float], columns: int) -> Figure:
    """A panel of whole scores for each group, on one scale. Those within its limit stand out."""
    contents, high = [], max(limits)
    for (name, scores), limit in zip(groups.items(), limits, strict=True):
        found, counts = np.unique(scores, return_counts=True)
        colours, high = np.where(found <= limit, ACCENT, MUTED).tolist(), max(high, found[-1])
        contents.append((name, [bars(found, counts, "Runs", colours, width=1)]))
    drawn = panels(contents, "Score", "Runs", columns, apart=True, rangemode="tozero")
    for key, each in drawn["layout"].items():
        if key.startswith("xaxis"):
            each["range"] = [-1, float(high + 1)]
    return drawn
