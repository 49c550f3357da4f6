"""The figures of loadings: by component, by cluster, with intervals, and on a map."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.errors import shortened
from analysis.tics.report import heading
from components import choropleth
from components.choropleth import Classes
from components.curves import ABOVE, Trace
from components.drawing import Drawing
from components.figures import DIVERGING, INK, Figure, axis, figure, heat, plain, series_colour
from components.text import amount
from components.views import summary
from pages.tics.views.data import Tics, names, unit
from pages.tics.views.trends import MOST_NAMED, ZERO_LINE, shown_components


def _groups_axis(result: Tics, labels: list[str]) -> dict[str, Any]:
    """Groups from the top down, by position, so that no label is taken for a date."""
    every = math.ceil(len(labels) / (MOST_NAMED + 6))
    return axis(
        "Age group" if summary(result, "by_age") else "",
        range=[len(labels) - 0.5, -0.5],
        tickvals=list(range(0, len(labels), every)),
        ticktext=[plain(shortened(label, 20)) for label in labels[::every]],
    )


def heat_map(result: Tics) -> Figure:
    labels, shown = names(result), shown_components(result)
    values = result.tables["loadings"][[heading(k) for k in shown]].to_numpy()
    numbered = len(labels) <= MOST_NAMED and len(shown) <= 6
    trace = heat(values, unit(result), DIVERGING) | {
        "x": list(shown),
        "zmid": 0,
        "xgap": 2,
        "ygap": 2 * (len(labels) <= 40),
        "customdata": [[plain(label)] * len(shown) for label in labels],
        "hovertemplate": "%{customdata}<br>Component %{x}: %{z:,.3~r}<extra></extra>",
        "texttemplate": "%{z:,.2~r}" * numbered,
        "textfont": {"color": INK, "size": 12},
    }
    return figure(
        [trace],
        xaxis=axis("Component", dtick=1, showgrid=False),
        yaxis=_groups_axis(result, labels) | {"showgrid": False},
    )


def _by_cluster(result: Tics, table: pd.DataFrame, x: str, x_axis: Any, **style: Any) -> Figure:
    """A mark for each group in its cluster's colour. Ages keep their order; others are ranked."""
    if not summary(result, "by_age"):
        table = table.sort_values("loading", ascending=False, ignore_index=True)
    traces: list[Trace] = []
    for cluster, rows in table.groupby("cluster"):
        colour = series_colour(cluster - 1)
        trace = {
            "x": rows[x].tolist(),
            "y": rows.index.tolist(),
            "name": f"Cluster {cluster}",
            "marker": {"color": colour}
            | ({} if style else {"size": 11 if len(table) <= 40 else 6}),
            "customdata": [plain(label) for label in rows["series"]],
            "hovertemplate": "%{customdata}: %{x}<extra></extra>",
        }
        if x == "loading" and "upper" in rows:
            margins = (rows["upper"] - rows["loading"]).tolist()
            trace["error_x"] = {"array": margins, "color": colour, "width": 0}
        traces.append(trace | (style or {"type": "scatter", "mode": "markers"}))
    y_axis = _groups_axis(result, table["series"].tolist())
    return figure(
        traces, xaxis=x_axis, yaxis=y_axis, showlegend=True, legend=ABOVE, barmode="overlay"
    )


def _loading_axis(result: Tics) -> dict[str, Any]:
    title = f"Loading on component {summary(result, 'component')} ({summary(result, 'unit')})"
    return axis(plain(title), rangemode="tozero", hoverformat=",.3~r", **ZERO_LINE)


def dots(result: Tics) -> Figure:
    return _by_cluster(result, result.tables["groups"], "loading", _loading_axis(result))


def intervals(result: Tics) -> Figure:
    return _by_cluster(result, result.tables["stability"], "loading", _loading_axis(result))


def stays(result: Tics) -> Figure:
    share = axis("Share of resamples", range=[0, 1], tickformat=".0%")
    table = result.tables["stability"]
    return _by_cluster(result, table, "stays", share, type="bar", orientation="h")


@dataclass(frozen=True, eq=False)
class LoadingMap:
    """`row` is each feature's row of the table of groups, or -1."""

    drawing: Drawing
    row: np.ndarray

    @classmethod
    def of(cls, result: Tics) -> Self | None:
        if "shapes" not in result.tables:
            return None
        shapes = result.tables["shapes"]
        return cls(Drawing.around(shapes), pd.Index(names(result)).get_indexer(shapes["series"]))

    def base(self, result: Tics) -> dict[str, Any]:
        return choropleth.base_layer(self.drawing, self.drawing.names)

    def overlay(self, result: Tics) -> Figure:
        groups = result.tables["groups"]
        title = f"Loading on component {summary(result, 'component')}"
        classes = Classes.around_zero(title, np.append(groups["loading"], np.nan)[self.row])
        known = [f"Loading {amount(loading)}" for loading in groups["loading"]] + ["No data"]
        paint = choropleth.paint(classes, [known[row] for row in self.row.tolist()])
        cluster = np.append(groups["cluster"], 0)[self.row]
        return choropleth.repainted(self.drawing, paint, cluster)
