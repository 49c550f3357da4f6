"""Lines over time, thinned for drawing, and small multiples of them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from components.figures import Figure, axis, figure, plain

Trace = dict[str, Any]
POINTS = 1000  # about one for each pixel


def thinned(values: np.ndarray, most: int) -> np.ndarray:
    """At most about `most` positions: both ends, and each stretch's lowest and highest value."""
    if len(values) <= most:
        return np.arange(len(values))
    width = math.ceil(2 * len(values) / most)
    stretches = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    starts = width * np.arange(len(stretches))
    lows = highs = stretches
    if (gaps := np.isnan(stretches)).any():
        lows, highs = np.where(gaps, np.inf, stretches), np.where(gaps, -np.inf, stretches)
    extremes = [starts + lows.argmin(axis=1), starts + highs.argmax(axis=1)]
    return np.unique(np.minimum(np.concatenate([[0, len(values)], *extremes]), len(values) - 1))


def coordinates(time: np.ndarray) -> list[Any]:
    """Dates go as text, which Plotly does not shift to the browser's time zone."""
    if time.dtype.kind != "M":
        return list(time.tolist())
    return list(np.datetime_as_string(time, "auto").tolist())


def line(
    time: np.ndarray, values: np.ndarray, name: str, most: int = POINTS, **style: Any
) -> Trace:
    kept = thinned(values, most)
    if len(kept) > POINTS // 2:
        style["width"] = 1  # a dense line shows more when thin, and is far quicker to paint
    return {
        "type": "scatter",
        "mode": "lines",
        "x": coordinates(time[kept]),
        "y": values[kept].tolist(),
        "name": plain(name),
        "line": {"width": 1.5} | style,
        "hovertemplate": "%{fullData.name}<br>%{x}: %{y:,.4~r}<extra></extra>",
    }


def marked(x: Any, y: Any, name: str, colour: str, **style: Any) -> Trace:
    """A short line with a dot at each point."""
    trace = line(np.asarray(x), np.asarray(y), name, color=colour, **style)
    return trace | {"mode": "lines+markers", "marker": {"size": 6}}


def dots(x: Any, y: Any, name: str, colour: str, size: float = 6, **marker: Any) -> Trace:
    trace = line(np.asarray(x), np.asarray(y), name, 4 * POINTS)
    return trace | {"mode": "markers", "marker": {"size": size, "color": colour} | marker}


def whiskers(rows: Any, middle: str, colour: str) -> dict[str, Any]:
    """Error bars from a table's `lower` to its `upper`, around the column `middle`."""
    above, below = rows["upper"] - rows[middle], rows[middle] - rows["lower"]
    return {"array": above.tolist(), "arrayminus": below.tolist(), "color": colour, "width": 0}


def band(x: Any, lower: Any, upper: Any, name: str, colour: str) -> Trace:
    """The area between two lines, where both are known."""
    x, lower, upper = (np.asarray(each)[np.isfinite(lower)] for each in (x, lower, upper))
    return {
        "type": "scatter",
        "mode": "none",
        "x": coordinates(np.append(x, x[::-1])),
        "y": np.append(upper, lower[::-1]).tolist(),
        "fill": "toself",
        "fillcolor": colour,
        "name": plain(name),
        "hoverinfo": "skip",
    }


def bundle(lines: Sequence[Trace], name: str) -> Trace:
    """Lines of one style as one trace, which is far quicker to draw."""
    joined = {key: [at for each in lines for at in (*each[key], None)] for key in ("x", "y")}
    return lines[0] | joined | {"name": plain(name)}


def panels(
    contents: Sequence[tuple[str, Sequence[Trace]]],
    x_title: str,
    y_title: str,
    columns: int,
    legend: bool = False,
    apart: bool = False,
    **y_options: Any,
) -> Figure:
    """A grid of titled panels over one time axis. The legend is that of the first panel.

    With `apart`, each panel has a labelled x axis of its own.
    """
    rows = math.ceil(len(contents) / columns)
    columns = math.ceil(len(contents) / rows)
    across, down = 0.17 / columns + 0.012 * (columns > 3), 0.045 + (0.06 + 0.15 * apart) / rows
    width, height = (1 - across * (columns - 1)) / columns, (1 - down * (rows - 1)) / rows
    small = {"tickfont": {"size": 11}, "automargin": False, "nticks": 5}
    traces, layout = [], dict[str, Any]()
    notes = [
        _note(y_title, 0, 0.5, "middle", textangle=-90, xanchor="right", xshift=-36),
        _note(x_title, 0.5, 0, "top", xanchor="center", yshift=-20),
    ]
    for number, (title, lines) in enumerate(contents):
        suffix = str(number + 1) if number else ""
        left, top = number % columns * (width + across), 1 - number // columns * (height + down)
        layout[f"xaxis{suffix}"] = axis(
            "",
            domain=[left, min(1, left + width)],
            anchor=f"y{suffix}",
            showticklabels=apart or number + columns >= len(contents),
            **small,
        )
        layout[f"yaxis{suffix}"] = axis(
            "", domain=[max(0, top - height), top], anchor=f"x{suffix}", **small | y_options
        )
        notes.append(_note(title, left, top, "bottom", xanchor="left", font={"weight": 600}))
        place = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": not number}
        traces += [each | place for each in lines]
    margin = {"l": 60, "r": 16, "t": 46 if legend else 24, "b": 44}
    layout |= {"showlegend": legend, "legend": ABOVE | {"y": 1.045}}
    return figure(traces, annotations=notes, margin=margin, **layout)


ABOVE = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
"""A legend in a line above the plot."""


def _note(text: str, x: float, y: float, yanchor: str, **options: Any) -> dict[str, Any]:
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "yanchor": yanchor}
    return {"text": plain(text), "showarrow": False} | place | options
