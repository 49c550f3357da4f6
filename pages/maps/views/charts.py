"""The funnel plot, and what smoothing does."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gdtrib

from components.curves import ABOVE, line
from components.figures import ACCENT, DIVERGING, INK, LOG, MUTED, Figure, axis, figure, plain, rule
from components.views import Result
from pages.maps.views.words import picked

MOST_DOTS = 2500  # of each kind; more are thinned evenly


def _dots(rows: pd.DataFrame, x: str, y: str, name: str, **marker: Any) -> dict[str, Any]:
    rows = rows.iloc[:: 1 + len(rows) // MOST_DOTS]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": rows[x].round(4).tolist(),
        "y": rows[y].round(4).tolist(),
        "name": name,
        "text": [plain(each) for each in rows["name"].tolist()],
        "customdata": rows["id"].tolist(),
        "marker": {"size": 7 if len(rows) < 500 else 4} | marker,
        "hovertemplate": "%{text}<br>%{x:,.3~r}, %{y:.3~r}<extra></extra>",
    }


def funnel(result: Result) -> Figure:
    """The limits are the counts at which a Poisson tail is exactly half the level."""
    tests = result.tables["tests"].query("expected > 0")
    styles = {
        "": ("As expected", MUTED),
        "high": ("High", DIVERGING[6]),
        "low": ("Low", DIVERGING[0]),
    }
    traces = []
    if len(tests):
        expected = np.geomspace(0.9 * tests["expected"].min(), 1.1 * tests["expected"].max(), 60)
        for level, dash in ((result.settings.level, "dot"), (0.002, "dash")):
            upper, lower = (gdtrib(1, share, expected) for share in (level / 2, 1 - level / 2))
            ratios = np.concatenate([upper / expected, [np.nan], (lower - 1).clip(0) / expected])
            at = np.concatenate([expected, [np.nan], expected])
            traces.append(
                line(at, ratios, f"{100 * (1 - level):g}%", color=INK, dash=dash, width=1)
                | {"hoverinfo": "skip", "hovertemplate": None}
            )
    for flag, (name, colour) in styles.items():
        traces.append(_dots(tests[tests["flag"] == flag], "expected", "sir", name, color=colour))
    marked = _dots(
        picked(result),
        "expected",
        "sir",
        "Marked",
        color=ACCENT,
        size=15,
        symbol="circle-open",
        line={"width": 3},
    )
    top = 1.15 * np.max(tests["sir"].to_numpy(), initial=1.1)
    return figure(
        [
            *traces,
            marked | {"mode": "markers+text", "textposition": "top center", "showlegend": False},
        ],
        xaxis=axis("Expected cases", **LOG),
        yaxis=axis("Observed / expected", range=[-0.03 * top, top]),
        shapes=[rule("y", 1, dash="solid")],
        showlegend=True,
        legend=ABOVE,
    )


def shrinkage(result: Result) -> Figure:
    table = result.tables["smoothing"].query("expected > 0")
    return figure(
        [
            _dots(table, "expected", "sir", "As observed", color=MUTED, symbol="circle-open"),
            _dots(table, "expected", "smoothed", "Smoothed", color=ACCENT),
        ],
        xaxis=axis("Expected cases", **LOG),
        yaxis=axis("Observed / expected", rangemode="tozero"),
        shapes=[rule("y", result.settings.threshold)],
        showlegend=True,
        legend=ABOVE,
    )
