"""The planted hot spot, and power by test and by effect."""

import numpy as np

from analysis.spatial.settings import NAMES
from components.area_map import PLAIN, AreaMap
from components.curves import ABOVE, bundle, line, marked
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
    rows_axis,
    rule,
)
from components.views import Result, summary

NAMED = 4


def hot_spot(area_map: AreaMap, result: Result) -> Figure:
    ids, members = result.tables["places"]["id"], result.tables["hot_spot"]["id"]
    if members.empty:
        return area_map.overlay(result)
    legend = [PLAIN, ("Raised risk", DIVERGING[6])]
    return area_map.painted(
        ids, ids.isin(members).to_numpy(int), "", legend, traces=area_map.outlined(members)
    )


def bars(result: Result) -> Figure:
    table = result.tables["power"]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": table["power_share"].tolist(),
        "y": list(range(len(table))),
        "marker": {"color": np.where(table["test"] == "overall", MUTED, ACCENT).tolist()},
        "error_x": {
            "array": (2 * table["error_share"]).round(4).tolist(),
            "color": INK,
            "width": 0,
            "thickness": 1.3,
        },
        "hovertemplate": "%{x:.0%}<extra></extra>",
    }
    return figure(
        [trace],
        xaxis=axis(
            "Share of clustered maps on which it is significant", range=[0, 1], tickformat=".0%"
        ),
        yaxis=rows_axis([NAMES[test] for test in table["test"]]),
        shapes=[rule("x", result.settings.level), rule("x", result.settings.target)],
    )


def curves(result: Result) -> Figure:
    table, twins = result.tables["curves"], result.settings.scenario == "twins"
    names, effects = table["test"].unique().tolist(), table["effect"].unique()
    shares = table["power_share"].to_numpy().reshape(len(names), -1)
    order = [at for at in np.argsort(-shares.mean(axis=1), kind="stable") if names[at] != "overall"]
    others = [line(effects, shares[at], "", color=MUTED, width=1) for at in order[NAMED:]]
    traces = [bundle(others, "Other tests")] if others else []
    traces += [
        marked(effects, shares[at], NAMES[names[at]], colour, width=2)
        for at, colour in zip(order[:NAMED], SERIES, strict=False)
    ]
    if twins:
        across = axis("Mean distance to the twin, as a share of everybody", tickformat=".0%")
    else:
        across = axis("Relative risk in the hot spot", **(LOG if effects[-1] > 8 else {}))
    return figure(
        traces,
        xaxis=across,
        yaxis=axis("Power", range=[0, 1.03], tickformat=".0%"),
        shapes=[rule("y", result.settings.target), rule("x", summary(result, "effect"), ACCENT)],
        showlegend=True,
        legend=ABOVE,
    )
