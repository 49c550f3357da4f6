"""Histograms of a calibration's scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from components.curves import Trace, panels
from components.figures import ACCENT, MUTED, Figure

BINS = 40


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
    """A panel for each group, on one scale. Scores within the group's limit are in the accent.

    The last bar takes in the failed runs and any far tail.
    """
    every = np.concatenate([np.asarray(each, float) for each in groups.values()])
    finite = np.append(every[np.isfinite(every)], limits)
    low, high = finite.min(), finite.max()
    if (every % 1 == 0).all() if np.isfinite(every).all() and high - low <= 150 else False:
        low, width = min(low, 0) if low < 50 else low, 1.0
    else:
        width = (max(np.quantile(finite, 0.99), *limits) - low) / BINS or 1.0
        high = low + BINS * width
    contents = []
    for (name, scores), limit in zip(groups.items(), limits, strict=True):
        # Bins end at the limit, so that none holds both kinds of run.
        end = np.floor(limit) if width == 1 else limit
        steps = np.ceil((np.minimum(np.asarray(scores, float), high) - end) / width)
        found, counts = np.unique(steps, return_counts=True)
        x = end + width * (found - 0.5 * (width != 1))
        colours = np.where(found <= 0, ACCENT, MUTED).tolist()
        contents.append((name, [bars(x, counts, "Runs", colours, width=width)]))
    drawn = panels(contents, "Score", "Runs", columns, apart=True, rangemode="tozero")
    for key, each in drawn["layout"].items():
        if key.startswith("xaxis"):
            each["range"] = [float(low - width), float(high + width)]
    return drawn
