"""The paper's figure: each cluster's symptoms against the whole sample, by subscale."""

import math

import numpy as np
import pandas as pd

from analysis.errors import shortened
from components.curves import ABOVE
from components.figures import MUTED, SERIES, Figure, axis, figure, plain, rule, series_colour
from components.text import percent
from components.views import Result, summary

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")
MOST_LABELS = 60


def colours(result: Result) -> list[str]:
    return [series_colour(place) for place in result.tables["colours"]["colour"]]


def values(result: Result) -> tuple[pd.DataFrame, np.ndarray]:
    """The whole sample's rows, and the values by cluster (the whole sample first) and item."""
    table = result.tables["profiles"]
    matrix = table["value"].to_numpy().reshape(summary(result, "clusters") + 1, -1)
    return table.iloc[: matrix.shape[1]], matrix


def profile(result: Result) -> Figure:
    """Yes/no items fall by prevalence within their subscale; others keep the table's order."""
    whole, matrix = values(result)
    items, subscales = whole["item"].tolist(), whole["subscale"].tolist()
    groups = sorted(dict.fromkeys(subscales), key=lambda name: not name)
    group = np.array([groups.index(name) for name in subscales])
    order = np.lexsort((-matrix[0] * summary(result, "binary"), group))
    x = np.arange(len(order)) + 0.6 * group[order]
    breaks = np.flatnonzero(np.diff(group[order])) + 1

    def broken(numbers: np.ndarray) -> list[float]:
        return list(np.insert(numbers.astype(object), breaks, np.array(None)))

    firsts = result.tables["profiles"].iloc[:: len(items)]
    sizes, places = firsts["patients"].to_numpy(), result.tables["colours"]["colour"].tolist()
    shares = (
        result.tables["clusters"]["share"] if "clusters" in result.tables else sizes[1:] / sizes[0]
    )
    names = [
        f"{name} ({percent(share)})" for name, share in zip(firsts["name"][1:], shares, strict=True)
    ]
    styles = [{"mode": "lines", "line": {"color": MUTED, "width": 2, "dash": "dash"}}] + [
        {
            "mode": "lines+markers",
            "line": {"color": series_colour(place), "width": 2},
            "marker": {"size": 8, "symbol": SYMBOLS[(place + place // len(SERIES)) % len(SYMBOLS)]},
        }
        for place in places
    ]
    labels = np.array([plain(shortened(items[at], 32)) for at in order])
    shared = {"type": "scatter", "x": broken(x), "customdata": broken(labels)}
    shared["hovertemplate"] = "%{fullData.name}<br>%{customdata}: %{y:.2f}<extra></extra>"
    traces = [
        shared | style | {"y": broken(row[order].round(4)), "name": plain(name)}
        for row, name, style in zip(matrix, [firsts["name"].iat[0], *names], styles, strict=True)
    ]
    headings = [
        {
            "x": part.mean(),
            "y": 1.04,
            "text": plain(shortened(name, 30) or "Other"),
            "showarrow": False,
        }
        for part, name in zip(np.split(x, breaks), groups, strict=True)
        if any(groups)
    ]
    every = math.ceil(len(order) / MOST_LABELS)
    ticks = {
        "tickvals": x[::every].tolist(),
        "ticktext": labels[::every].tolist(),
        "tickangle": -40,
    }
    measure = (
        "Probability of the symptom"
        if summary(result, "binary")
        else "Mean score (0 to 1), or share"
    )
    return figure(
        traces,
        xaxis=axis("", range=[-0.6, x[-1] + 0.6], showgrid=False, tickfont={"size": 12}, **ticks),
        yaxis=axis(measure, range=[-0.02, 1.09], dtick=0.2),
        shapes=[rule("x", x[at] - 0.8) for at in breaks.tolist()],
        annotations=headings,
        showlegend=True,
        legend=ABOVE,
    )
