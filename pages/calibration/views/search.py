"""The search's progress, and the posterior that it gives."""

import numpy as np
import pandas as pd

from analysis.errors import shortened
from components.curves import ABOVE, dots, line, marked, panels, whiskers
from components.figures import (
    ACCENT,
    DIVERGING,
    MUTED,
    SERIES,
    Figure,
    axis,
    figure,
    heat,
    nothing,
    rows_axis,
    rule,
)
from components.histograms import bars
from components.views import Result, summary
from pages.calibration.views.points import Plane, span

MASS = ("rgba(47,139,173,0.12)", ACCENT)  # faint on either theme
BINS, MOST_PANELS = 20, 16
COLOURS = {
    "Uniform": MUTED,
    "Weighted": ACCENT,
    "Surest": SERIES[1],
    "Fresh seeds": SERIES[2],
    "As given": SERIES[0],
    "Scouting": SERIES[3],
}
NO_POSTERIOR = "No posterior: too few feasible runs have weights"


def found(result: Result) -> Figure:
    table, planned = result.tables["waves"], summary(result, "planned")
    spent, so_far = (np.append(0, each) for each in (table["runs"].cumsum(), table["found"]))
    traces = [marked(spent, so_far, "This search", ACCENT, width=2.5)]
    if has_posterior(result) and (share := summary(result, "uniform_share")) > 0:
        ends = np.array([0, planned])
        traces.append(
            line(ends, share * ends, "Acceptance sampling", color=MUTED, width=2, dash="dash")
        )
    return figure(
        traces,
        xaxis=axis("Simulation runs", range=[0, 1.02 * planned]),
        yaxis=axis("Distinct feasible points", rangemode="tozero"),
        showlegend=True,
        legend=ABOVE,
    )


def waves(result: Result) -> Figure:
    table = result.tables["waves"]
    traces = [
        dots(rows["wave"], rows["median"], kind, colour, 9)
        | {"error_y": whiskers(rows, "median", colour)}
        for kind, colour in COLOURS.items()
        if len(rows := table[table["kind"] == kind])
    ]
    last = summary(result, "waves")
    return figure(
        traces,
        xaxis=axis("Wave", range=[0.3, last + 0.7], dtick=1 + last // 16),
        yaxis=axis("Score (dotted: the limit)", rangemode="tozero"),
        shapes=[rule("y", summary(result, "limit"))],
        showlegend=True,
        legend=ABOVE,
    )


def has_posterior(result: Result) -> bool:
    return bool(result.tables["parameters"]["mean"].notna().all())


def _edges(side: pd.Series) -> np.ndarray:
    """Of bins that each hold equally many of the grid's values, but for the last."""
    if not (step := side["step"]):
        return np.linspace(side["lowest"], side["highest"], BINS + 1)
    count = round((side["highest"] - side["lowest"]) / step) + 1
    each = 1 + count // (BINS + 6)
    return side["lowest"] + step * (np.arange(0, count + each, each) - 0.5)


def _middles(edges: np.ndarray) -> np.ndarray:
    return (edges[1:] + edges[:-1]) / 2


def joint(result: Result) -> Figure:
    plane, table = Plane.of(result), result.tables["feasible"]
    if not has_posterior(result):
        return plane.figure(
            [plane.dots(table, "Feasible, without weights", MUTED, 7), plane.outline]
        )
    x, y = edges = [_edges(side) for side in plane.sides]
    across, up = (table[side.name] for side in plane.sides)
    mass = np.histogram2d(across, up, bins=edges, weights=100 * table["weight"])[0].T
    cells = heat(
        np.where(mass, mass, np.nan),
        "% of the posterior",
        MASS,
        x=x.tolist(),
        y=y.tolist(),
        zmin=0,
    )
    return plane.figure([cells, plane.outline], showlegend=False)


def correlations(result: Result) -> Figure:
    if not has_posterior(result):
        return nothing(NO_POSTERIOR)
    titles = result.tables["parameters"]["title"].tolist()
    matrix = result.tables["pairs"]["correlation"].to_numpy().reshape(len(titles), -1)
    off = np.where(np.eye(len(titles)), np.nan, matrix)
    cells = heat(
        off, "Correlation", DIVERGING, zmin=-1, zmax=1, hovertemplate="%{z:.2f}<extra></extra>"
    )
    rows = rows_axis(titles, 18) | {"showgrid": False, "tickfont": {"size": 11}}
    return figure(
        [cells], xaxis=rows | {"range": [-0.5, len(titles) - 0.5], "tickangle": -40}, yaxis=rows
    )


def marginals(result: Result) -> Figure:
    if not has_posterior(result):
        return nothing(NO_POSTERIOR)
    table, sides = result.tables["feasible"], result.tables["parameters"].head(MOST_PANELS)
    contents = []
    for _, side in sides.iterrows():
        edges = _edges(side)
        mass = np.histogram(table[side["parameter"]], edges, weights=100 * table["weight"])[0]
        traces = [
            bars(
                _middles(edges).round(12),
                mass,
                "Posterior",
                ACCENT,
                width=0.92 * (edges[1] - edges[0]),
            )
        ]
        if "reference" in side:
            at, heights = np.full(2, side["reference"]), np.array([0, 1.05 * mass.max()])
            traces.append(line(at, heights, "Published", color=SERIES[2], width=2, dash="dot"))
        contents.append((shortened(side["title"], 28), traces))
    return each_parameter(
        sides, panels(contents, "", "% of the posterior", 3 + (len(sides) > 9), apart=True)
    )


def each_parameter(sides: pd.DataFrame, drawn: Figure) -> Figure:
    """Panels that each span their parameter's range."""
    for number, (_, side) in enumerate(sides.iterrows(), 1):
        drawn["layout"][f"xaxis{number if number > 1 else ''}"]["range"] = span(side)
    return drawn
