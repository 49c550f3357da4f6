"""A small chart for each leading cluster: its course over time, or its people's outcomes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import shortened
from components.curves import Trace, coordinates, line, panels
from components.figures import INK, MUTED, Figure, nothing, plain, rule, series_colour
from components.text import amount
from pages.scan.views.charts import BARS
from pages.scan.views.terms import Scan, drawn, period, significant, summary

MOST_PANELS, MOST_BARS = 3, 130
LEAD_IN = 5  # a prospective curve spans so many of the longest durations


def _leading(result: Scan, table: str) -> list[dict[str, Any]]:
    """The significant clusters in view or, failing any, the best one."""
    clusters = drawn(result)
    clusters = clusters[clusters["cluster"] <= result.tables[table]["cluster"].max()]
    count = max(1, int((clusters["cluster"] <= significant(result)).sum()))
    return list(clusters.head(min(count, MOST_PANELS)).to_dict("records"))


def _title(result: Scan, cluster: dict[str, Any]) -> str:
    when = f": {period(cluster['start'], cluster['end'])}" if result.settings.timed else ""
    doubt = f" (p = {amount(cluster['p_value'], 2)})" * (cluster["cluster"] > significant(result))
    return f"Cluster {cluster['cluster']}{when}{doubt}"


def _none(result: Scan) -> Figure:
    return nothing("No cluster at this time" if result.settings.step else "No cluster")


def curves(result: Scan) -> Figure:
    """The cluster's own steps are in its colour."""
    if not (clusters := _leading(result, "curves")):
        return _none(result)
    table, time, settings = (
        result.tables["curves"],
        result.tables["steps"]["time"].to_numpy(),
        result.settings,
    )
    span = max(LEAD_IN * summary(result, "max_duration"), settings.replays)
    first = max(0, len(time) - span) if settings.prospective else 0
    means, step = "mean" in table, np.arange(first, len(time)) + 1
    observed = table["mean" if means else "observed"].to_numpy().reshape(-1, len(time))[:, first:]
    usual = (
        result.tables["steps"]["mean"].to_numpy()[None]
        if means
        else table["expected"].to_numpy().reshape(-1, len(time))
    )
    contents, x = [], time[first:]
    for cluster in clusters:
        at, colour = cluster["cluster"] - 1, series_colour(cluster["track"])
        during = (step >= cluster["first_step"]) & (step <= cluster["last_step"])
        name = "In these areas" if means else "Observed"
        traces = [
            _bars(x, observed[at], name, BARS, means),
            _bars(x, np.where(during, observed[at], np.nan), "In the cluster", colour, means),
            line(
                x,
                usual[0 if means else at, first:],
                "Everywhere" if means else "Expected",
                color=INK,
            ),
        ]
        contents.append((_title(result, cluster), traces))
    what = "Mean" if means else "Events" if settings.model == "exponential" else "Cases"
    what += f" in {shortened(summary(result, 'shown_category'), 20)}" * (
        settings.model == "multinomial"
    )
    unit = summary(result, "time_unit") if settings.time_step == 1 else "step"
    drawing = panels(
        contents, "", f"{what} per {unit}", 1, rangemode="normal" if means else "tozero"
    )
    drawing["layout"] |= {"barmode": "overlay", "bargap": 0.1} | _LEGEND
    drawing["layout"]["margin"] |= {"b": 66}
    if settings.step:
        now = coordinates(time[summary(result, "shown_to") - 1 :][:1])[0]
        drawing["layout"]["shapes"] = [rule("x", now)]
    return drawing


_LEGEND = {
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
}


def _bars(x: np.ndarray, y: np.ndarray, name: str, colour: str, dots: bool) -> Trace:
    trace = line(x, y, name, color=colour)
    if dots:
        return trace | {"mode": "markers", "marker": {"color": colour, "size": 6}}
    if len(x) > MOST_BARS:
        return trace | {
            "mode": "lines+markers" if np.isnan(y).any() else "lines",
            "marker": {"size": 4},
        }
    kept = {key: trace[key] for key in ("x", "y", "name", "hovertemplate")}
    return kept | {"type": "bar", "marker": {"color": colour, "line": {"width": 0}}}


def outcomes(result: Scan) -> Figure:
    settings, name = (
        result.settings,
        "categories" if "categories" in result.tables else "distributions",
    )
    if not (clusters := _leading(result, name)):
        return _none(result)
    draw: Callable[[pd.DataFrame, str, Scan], list[Trace]] = (
        _shares if name == "categories" else _curves
    )
    table = result.tables[name]
    contents = [
        (
            _title(result, each),
            draw(table[table["cluster"] == each["cluster"]], series_colour(each["track"]), result),
        )
        for each in clusters
    ]
    x_title = shortened(settings.category or settings.follow_up or settings.value, 40)
    y_title = {"exponential": "Still without the event", "normal": "Share up to this value"}
    drawing = panels(
        contents,
        x_title,
        y_title.get(settings.model, "Share of people"),
        1,
        tickformat=".0%",
        rangemode="tozero",
    )
    layout = drawing["layout"] | _LEGEND
    layout["margin"] |= {"b": 66}
    kind = "category" if name == "categories" else "log" if settings.log else "linear"
    for key in layout:
        if key.startswith("xaxis"):
            layout[key] |= {"type": kind, "nticks": 0, "minorloglabels": "complete"}
    return drawing | {"layout": layout}


def _shares(rows: pd.DataFrame, colour: str, _result: Scan) -> list[Trace]:
    return [
        {
            "type": "bar",
            "name": name,
            "x": [plain(each) for each in rows["category"]],
            "y": rows[column].tolist(),
            "marker": {"color": shade},
            "hovertemplate": "%{fullData.name}<br>%{x}: %{y:.1%}<extra></extra>",
        }
        for name, column, shade in (("Inside", "share", colour), ("Outside", "share_outside", BARS))
    ]


def _curves(rows: pd.DataFrame, colour: str, result: Scan) -> list[Trace]:
    traces = []
    for side, shade in (("inside", colour), ("outside", MUTED)):
        x, y = rows.loc[rows["side"] == side, ["value", "share"]].to_numpy().T
        if result.settings.model == "exponential":
            x, y = np.append(0, x), np.append(1, y)
        trace = line(
            np.exp(x) if result.settings.log else x,
            y,
            side.title(),
            color=shade,
            shape="hv",
            width=2.5,
        )
        traces.append(
            trace | {"hovertemplate": "%{fullData.name}<br>%{x:.3~r}: %{y:.0%}<extra></extra>"}
        )
    return traces
