"""The null distributions, p-values by scale, and risk by distance."""

from typing import Any

import numpy as np

from analysis.spatial.battery import SMALL_REJECTS
from analysis.spatial.settings import NAMES
from components.curves import ABOVE, dots, line, marked, panels, whiskers
from components.figures import (
    ACCENT,
    DIVERGING,
    INK,
    LOG,
    MUTED,
    SERIES,
    Figure,
    axis,
    figure,
    nothing,
    rows_axis,
    rule,
)
from components.text import short
from components.views import Result, summary

EDGES = np.linspace(-4, 7, 34)
TICKS = [1, 0.1, 0.01, 0.001, 0.0001, 0.00001]


def null_distributions(result: Result) -> Figure:
    tests, null = result.tables["tests"], result.tables["null"]
    by_test = dict(
        zip(
            null["test"].unique(), null["statistic"].to_numpy().reshape(len(tests), -1), strict=True
        )
    )
    x, y, observed = list[Any](), list[Any](), []
    for row, (test, statistic) in enumerate(tests[["test", "statistic"]].to_numpy()):
        values = np.append(statistic, by_test[test])
        values = (
            -np.log(values)
            if test == "tango_meet"
            else values * (-1 if test in SMALL_REJECTS else 1)
        )
        z = ((values - values[1:].mean()) / (values[1:].std() or 1)).clip(EDGES[0], EDGES[-1])
        heights = np.histogram(z[1:], EDGES)[0]
        x += [*EDGES.repeat(2).round(2).tolist(), None]
        y += [
            *(row + 0.35 - 0.8 * np.pad(heights.repeat(2), 1) / heights.max()).round(3).tolist(),
            None,
        ]
        observed.append(z[0])
    shapes = {
        "type": "scatter",
        "mode": "none",
        "x": x,
        "y": y,
        "fill": "toself",
        "fillcolor": "rgba(135,148,161,0.5)",
    }
    significant = tests["p_value"] <= result.settings.level
    marks = dots(observed, np.arange(len(tests)), "Observed", INK, 11) | {
        "customdata": tests["p_value"].tolist()
    }
    marks["marker"] |= {
        "color": np.where(significant, DIVERGING[6], ACCENT).tolist(),
        "symbol": np.where(
            np.array(observed) >= EDGES[-1],
            "triangle-right",
            np.where(significant, "diamond", "circle"),
        ).tolist(),
    }
    return figure(
        [
            shapes | {"hoverinfo": "skip"},
            marks | {"hovertemplate": "p = %{customdata:.3~r}<extra></extra>"},
        ],
        xaxis=axis("Standard deviations from chance", range=[EDGES[0], EDGES[-1] + 0.4]),
        yaxis=rows_axis([NAMES[test] for test in tests["test"]]) | {"showgrid": False},
    )


def p_curves(result: Result) -> Figure:
    scales, tests = result.tables["scales"], result.tables["tests"].set_index("test")
    units = {"besag_newell": "cases", "tango_eet": f"λ in {summary(result, 'unit')}"}
    contents, ticks = [], []
    for test, rows in scales.groupby("test", sort=False):
        at, values = np.arange(len(rows)), rows["parameter"].tolist()
        chosen = values.index(tests.at[test, "parameter"])
        traces = [
            line(
                np.array([-0.3, len(rows) - 0.7]),
                np.full(2, result.settings.level),
                "Level",
                color=DIVERGING[6],
                width=1,
            ),
            line(at, rows["p_single"].to_numpy(), "Alone", color=MUTED, dash="dot"),
            marked(at, rows["p_value"], "Allowing for all", ACCENT),
            dots(
                [chosen], [rows["p_value"].iat[chosen]], "Slider", ACCENT, 14, symbol="circle-open"
            ),
        ]
        name = NAMES[test].split("'")[0]
        contents.append((f"{name}: {units.get(test, summary(result, 'counted'))}", traces))
        ticks.append(
            {"tickvals": at.tolist(), "ticktext": list(map(short, values)), "showticklabels": True}
        )
    if not contents:
        return nothing("None of these tests has a parameter")
    floor = np.log10(0.6 / (result.settings.replicates + 1))
    drawn = panels(
        contents, "", "p", 2, type="log", range=[floor, 0.1], tickvals=TICKS, tickformat="~g"
    )
    for number, options in enumerate(ticks):
        drawn["layout"][f"xaxis{number + 1 if number else ''}"] |= options | {
            "showgrid": False,
            "tickangle": 0,
        }
        drawn["layout"][f"yaxis{number + 1 if number else ''}"]["domain"][0] += 0.04
    return drawn


def risk_by_distance(result: Result) -> Figure:
    bands, areas = result.tables["bands"], result.tables["areas"]
    if bands.empty:
        return nothing("No site yet")
    distance = np.maximum(areas["distance"].to_numpy(), bands["distance"].max() / 1000)
    observed = dots(bands["distance"].clip(distance[0]), bands["sir"], "Bands", ACCENT, 9)
    traces = [
        line(distance, areas["isotonic"].to_numpy(), "Stone's fit", color=INK, shape="hv"),
        line(
            distance,
            areas["diggle"].to_numpy(),
            "Diggle's fit",
            color=SERIES[2],
            dash="dash",
            width=2,
        ),
        observed | {"error_y": whiskers(bands, "sir", ACCENT)},
    ]
    return figure(
        traces,
        xaxis=axis(f"Distance from the site ({summary(result, 'unit')})", **LOG),
        yaxis=axis("Observed / expected", rangemode="tozero"),
        shapes=[rule("y", 1), rule("x", summary(result, "radius"), ACCENT)],
        showlegend=True,
        legend=ABOVE,
    )
