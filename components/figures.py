"""The house style of figures, which are plain dictionaries that Plotly can draw.

They are styled for white paper, as exported. On screen the style sheet recolours
text and grid lines, so a change of theme needs no new figure.
"""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from analysis.errors import shortened

Figure = dict[str, Any]

ACCENT = "#2f8bad"
INK, MUTED, GRID = "#1f2933", "#8794a1", "#e4e8ec"
FONT = "system-ui, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"
# From Okabe and Ito's and Paul Tol's colour-blind-safe sets, leaving out the maps' red and blue.
# The indigo is lightened, to show on the dark theme.
SERIES = ("#aa4499", "#009e73", "#e69f00", "#6a5fd0", "#999933", "#882255", "#44aa99", "#cc79a7")


# ColorBrewer's RdBu, lightened at the ends so that outlines stand out, and its YlGnBu.
DIVERGING = ("#4a8cc2", "#92c5de", "#d1e5f0", "#f7f4f0", "#fddbc7", "#f4a582", "#d6604d")
SEQUENTIAL = ("#ffffd9", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8", "#0c2c84")


LOG = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
"""An axis labelled at 1, 2 and 5."""


def series_colour(index: int) -> str:
    """The colour of the index-th series; grey for -1, which has none of its own."""
    return SERIES[index % len(SERIES)] if index >= 0 else "#56636f"


def ramp(count: int) -> list[str]:
    """Colours for ordered groups: the part of viridis that shows on both light and dark."""
    return list(sample_colorscale("Viridis", np.linspace(0.12, 0.92, count).tolist()))


def plain(text: str) -> str:
    """Users' text for a figure, in which Plotly would read tags and entities."""
    return html.escape(text, quote=False)


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 6, "font": {"size": 13}},
        "gridcolor": GRID,
        "linecolor": MUTED,
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
    } | options


def rule(along: str, at: Any, colour: str = MUTED, dash: str = "dot") -> dict[str, Any]:
    """A line across the plot where the axis `along`, 'x' or 'y', is `at`."""
    other = "y" if along == "x" else "x"
    ends = {
        f"{along}0": at,
        f"{along}1": at,
        f"{other}0": 0,
        f"{other}1": 1,
        f"{other}ref": "paper",
    }
    return {"type": "line", "line": {"color": colour, "width": 1.3, "dash": dash}} | ends


def heat(z: np.ndarray, title: str, colours: Sequence[str], **options: Any) -> dict[str, Any]:
    """A heat map whose colour bar is headed `title`. Rows of `z` run along y."""
    scale = 10 ** (4 - np.floor(np.log10(np.nanmax(np.abs(z), initial=1e-100))))
    return {
        "type": "heatmap",
        "z": (np.rint(z * scale) / scale).tolist(),
        "colorscale": [[at / (len(colours) - 1), colour] for at, colour in enumerate(colours)],
        "colorbar": {
            "title": {"text": plain(title), "side": "right"},
            "thickness": 12,
            "outlinewidth": 0,
        },
        "hovertemplate": "%{x}, %{y}: %{z:,.3~r}<extra></extra>",
        "hoverongaps": False,
    } | options


def badges(
    x: Any, y: Any, labels: Any, colours: Any, above: Any = (), **options: Any
) -> dict[str, Any]:
    """Numbered discs, the same on every figure. Those marked in `above` stand off their points."""
    marker = {"size": 20, "color": "white", "line": {"color": list(colours), "width": 3}}
    if any(above):
        marker |= {"angle": 180, "standoff": [19 * lifted for lifted in above]}
        options["textposition"] = ["top center" if up else "middle center" for up in above]
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": list(x),
        "y": list(y),
        "text": [str(label) for label in labels],
        "marker": marker,
        "textfont": {"color": INK, "size": 12, "weight": 700},
        "cliponaxis": False,
        "showlegend": False,
        "hoverinfo": "skip",
    } | options


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    base = {
        "font": {"family": FONT, "size": 13, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 50, "r": 16, "t": 14, "b": 42},
        "showlegend": False,
    }
    return {"data": traces, "layout": base | layout}


def rows_axis(labels: list[str], length: int = 40) -> dict[str, Any]:
    """Labelled rows from the top down."""
    ticks = [plain(shortened(label, length)) for label in labels]
    return axis(
        "", range=[len(labels) - 0.5, -0.5], tickvals=list(range(len(ticks))), ticktext=ticks
    )


def nothing(text: str) -> Figure:
    """A figure that says why there is none."""
    note = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper"}
    return figure([], xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note])
