"""The figures of the steps that examine a search."""

from typing import Any

import numpy as np

from analysis.errors import shortened
from components.curves import ABOVE, dots, line, marked, panels
from components.figures import (
    ACCENT,
    LOG,
    MUTED,
    SERIES,
    Figure,
    axis,
    figure,
    ramp,
    rows_axis,
    rule,
)
from components.histograms import bars, score_panels
from components.text import amount
from components.views import Result, summary
from pages.calibration.views.search import MOST_PANELS, each_parameter

LEGEND: dict[str, Any] = {"showlegend": True, "legend": ABOVE | {"font": {"size": 11}}}


def scores(result: Result) -> Figure:
    groups = dict(list(result.tables["scores"].groupby("group", sort=False)["score"]))
    return score_panels(groups, [summary(result, "threshold")] * len(groups), 3)


def _ranking(names: Any, values: Any, texts: Any, across: dict[str, Any]) -> Figure:
    trace = bars(values, range(len(names)), "", ACCENT, orientation="h", text=list(texts))
    trace |= {
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "hovertemplate": None,
    }
    return figure(
        [trace],
        xaxis=across,
        yaxis=rows_axis(list(names), 45),
        margin={"l": 50, "r": 60, "t": 14, "b": 42},
    )


def agreement(result: Result) -> Figure:
    sides, accepted = result.tables["parameters"], result.tables["accepted"]
    own = accepted[sides["parameter"]]
    figures = {
        "Weighted search": (sides[["lower", "mean", "upper"]].to_numpy().T, ACCENT, -0.14),
        "Acceptance sampling": (
            np.array([own.quantile(0.025), own.mean(), own.quantile(0.975)]),
            SERIES[2],
            0.14,
        ),
    }
    traces, start, length = (
        [],
        sides["lowest"].to_numpy(),
        (sides["highest"] - sides["lowest"]).to_numpy(),
    )
    for name, (values, colour, shift) in figures.items():
        lower, mean, upper = (values - start) / length
        spread = {"array": (upper - mean).tolist(), "arrayminus": (mean - lower).tolist()}
        traces.append(
            dots(mean, np.arange(len(sides)) + shift, name, colour, 8)
            | {
                "error_x": spread | {"color": colour, "width": 0},
                "hovertemplate": "%{x:.0%}<extra></extra>",
            }
        )
    across = axis("Position in its range", range=[-0.03, 1.03], tickformat=".0%")
    return figure(traces, xaxis=across, yaxis=rows_axis(sides["title"].tolist()), **LEGEND)


def reruns(result: Result) -> Figure:
    table, limit = result.tables["reruns"], summary(result, "threshold")
    traces = [
        dots(table["score"], table["maximum"], "Maximum", SERIES[2], 5),
        dots(table["score"], table["mean"], "Mean", ACCENT, 5),
    ]
    return figure(
        traces,
        xaxis=axis("First score", rangemode="tozero"),
        yaxis=axis(f"Of {result.settings.reruns} reruns", rangemode="tozero"),
        shapes=[rule("x", limit), rule("y", limit)],
        **LEGEND,
    )


def rates(result: Result) -> Figure:
    table, traces = result.tables["classifiers"], []
    for (name, rows), colour in zip(table.groupby("classifier", sort=False), SERIES, strict=False):
        ends = rows.iloc[[0, -1]]
        trace = marked(ends["tn_share"], ends["tp_share"], name, colour, width=1)
        trace["marker"] = {
            "size": 11,
            "symbol": ["circle-open", "circle"],
            "line": {"width": [2, 0]},
        }
        traces.append(
            trace | {"hovertemplate": "%{fullData.name}<br>TP %{y:.0%}, TN %{x:.0%}<extra></extra>"}
        )
    shares = {"range": [-0.04, 1.04], "tickformat": ".0%"}
    return figure(
        traces,
        xaxis=axis("True negative: others rejected", **shares),
        yaxis=axis("True positive: feasible points kept", **shares),
        showlegend=True,
        legend={"x": 0.02, "y": 0.02, "yanchor": "bottom", "font": {"size": 11}},
    )


def funnel(result: Result) -> Figure:
    table = result.tables["funnel"]
    top = np.log10(table["points"].max())
    across = axis("Points (log scale)", type="log", dtick=1, range=[0, top + 0.05])
    return _ranking(table["stage"], table["points"], map(amount, table["points"]), across)


def trials(result: Result) -> Figure:
    table = result.tables["groups"]
    texts = [f"{row.feasible:,} of {row.runs:,}" for row in table.itertuples()]
    names = table["group"].str.replace("held parameters", "detection")
    return _ranking(
        names, table["feasible_share"], texts, axis("Feasible", range=[0, 1], tickformat=".0%")
    )


def confirmed(result: Result) -> Figure:
    table = result.tables["proposals"].query("objective == 'Mean'")
    ends = np.array([min(0, table["predicted"].min()), table[["mean", "predicted"]].max().max()])
    traces = [line(ends, ends, "Equal", color=MUTED, dash="dot") | {"showlegend": False}]
    groups = list(table.groupby("points"))
    traces += [
        dots(rows["predicted"], rows["mean"], f"{size} points", colour, 8)
        for (size, rows), colour in zip(groups, ramp(len(groups)), strict=True)
    ]
    up = axis(f"Mean of {result.settings.confirmations} runs")
    return figure(traces, xaxis=axis("The surrogate's mean score"), yaxis=up, **LEGEND)


def trade_off(result: Result) -> Figure:
    groups = list(result.tables["proposals"].query("objective == 'Mean'").groupby("points"))
    traces = [
        marked(rows["runs"], rows["mean"].cummin(), f"{size} points", colour, width=2)
        for (size, rows), colour in zip(groups, ramp(len(groups)), strict=True)
    ]
    return figure(
        traces,
        xaxis=axis("Runs spent, on starting points and refinements", rangemode="tozero"),
        yaxis=axis("Mean score", rangemode="tozero"),
        **LEGEND,
    )


def slices(result: Result) -> Figure:
    table, sides = result.tables["slices"], result.tables["parameters"].head(MOST_PANELS)
    best, contents = result.tables["optima"].iloc[0], []
    for name, title in zip(sides["parameter"], sides["title"], strict=True):
        x, y = table[table["parameter"] == name][["value", "predicted"]].to_numpy().T
        traces = [
            line(x, y, "Surrogate", color=ACCENT, width=2),
            dots([best[name]], [np.interp(best[name], x, y)], "Best proposal", SERIES[2], 9),
        ]
        contents.append((shortened(title, 28), traces))
    heights = [min(0, table["predicted"].min()), 1.05 * table["predicted"].max()]
    return each_parameter(
        sides, panels(contents, "", "Mean score", 3 + (len(sides) > 9), apart=True, range=heights)
    )


def by_unit(result: Result) -> Figure:
    groups = list(result.tables["by_unit"].groupby("points"))
    traces = [
        marked(rows["unit"], rows["islands"], f"{size:,} points", colour, width=2)
        for (size, rows), colour in zip(groups, ramp(len(groups)), strict=True)
    ]
    return figure(
        traces,
        xaxis=axis("Grid unit, in steps", dtick=1),
        yaxis=axis("Islands (log scale)", **LOG),
        shapes=[rule("x", result.settings.unit)],
        **LEGEND,
    )


def importance(result: Result) -> Figure:
    table = result.tables["importance"]
    across = axis("Rise in the held-out error of the score, when shuffled")
    return _ranking(
        table["parameter"],
        table["importance"],
        (amount(each, 2) for each in table["importance"]),
        across,
    )


def elimination(result: Result) -> Figure:
    table = result.tables["elimination"]
    across = axis("Held-out error of the score (root mean square)")
    names = ["All parameters", *("− " + table["dropped"][1:])]
    return _ranking(names, table["rmse"], map(amount, table["rmse"]), across)
