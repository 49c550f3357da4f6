"""From the result on show to the scan page's sentences, figures and tables."""

from functools import lru_cache
from typing import Any

import numpy as np
from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
)
from dash.exceptions import PreventUpdate

from analysis.examples import EXAMPLES
from analysis.results import Caution
from backend import datasets
from backend.web import current_owner
from components.progress import shown_job, shown_result
from components.tables import to_csv
from components.text import amount
from pages.scan.views import charts, tables, words
from pages.scan.views.cluster_map import ClusterMap

TABLES = {"clusters": "Clusters", "areas": "Areas", "left_out": "Left out"}
LEVEL = {"setting": "level"}


@lru_cache(maxsize=8)
def _cluster_map(shown: str) -> ClusterMap:
    """Call it only after `shown_result`, which checks whose result this is."""
    return ClusterMap.of(shown_result(shown, {}))


@callback(
    Output("map-base", "data"),
    Output("dataset-title", "children"),
    Output("dataset-size", "children"),
    Output("clusters", "selectedRows"),
    Output("cautions", "children"),
    Output("method", "children"),
    Output("clusters", "columnDefs"),
    Output("radius-stops", "data"),
    Output("radius", "max"),
    Output("radius", "marks"),
    Output("radius", "value"),
    Input("shown", "data"),
    State("radius-sent", "data"),
    State("radius-stops", "data"),
)
def _show_search(shown: str, radius: float | None, before: Any) -> tuple[Any, ...]:
    """Everything that the radius does not change."""
    result, sources = shown_result(shown, {}), shown_job(shown).request.sources
    table = sources["data"].id
    read = datasets.load(current_owner(), sources)
    account = [notice for each in read.values() for notice in each.notices]
    account += [notice for notice in result.notices if not isinstance(notice, Caution)]
    method = [
        html.H3("Data"),
        html.P(EXAMPLES[table].credit) if table in EXAMPLES else None,
        html.Ul([html.Li(line) for line in account]),
        html.H3("Method"),
        *map(html.P, words.method(result)),
        html.H3("References"),
        html.Ul([html.Li(reference) for reference in words.REFERENCES]),
    ]

    radii = result.tables["radii"]["radius"].tolist()
    if radius is None or (before and before["table"] != table):
        radius = np.inf
    position = int(np.searchsorted(radii, radius, side="right")) - 1
    stops = {
        "table": table,
        "values": [*radii[:-1], None],
        "labels": [words.radius(result, each) for each in radii[:-1]] + ["No limit"],
    }
    return (
        _cluster_map(shown).base(result),
        datasets.title(current_owner(), sources),
        words.totals(result),
        [],
        [html.Li(notice) for notice in result.notices if isinstance(notice, Caution)],
        method,
        tables.columns(result, "clusters"),
        stops,
        len(radii) - 1,
        [{"value": i, "label": amount(radii[i])} for i in charts.round_stops(radii[:-1], 8)],
        position,
    )


# While one radius is being drawn, later ones wait, and only the last is sent.
clientside_callback(
    ClientsideFunction("controls", "sendLive"),
    Output("radius-sent", "data"),
    Output("radius-text", "children"),
    Input("radius", "value"),
    Input("radius-stops", "data"),
    Input("radius-busy", "data"),
    State("radius-sent", "data"),
    prevent_initial_call=True,
)


@callback(
    Output("headline", "children"),
    Output("finding", "children"),
    Output("map", "figure"),
    Output("profile", "figure"),
    Output("null", "figure"),
    Output("clusters", "rowData"),
    Input("shown", "data"),
    Input("radius-sent", "data"),
    Input(LEVEL, "value"),
    running=[(Output("radius-busy", "data"), True, False)],
)
def _show_radius(shown: str, radius: float | None, level: float) -> tuple[Any, ...]:
    result = shown_result(shown, {"report_radius": radius, "level": level})
    return (
        words.headline(result),
        words.finding(result),
        _cluster_map(shown).overlay(result),
        charts.score_by_radius(result),
        charts.null_distribution(result),
        tables.rows(result, "clusters"),
    )


@callback(
    Output("areas", "columnDefs"),
    Output("areas", "rowData"),
    Output("left_out", "columnDefs"),
    Output("left_out", "rowData"),
    Input("long-table", "data"),
    prevent_initial_call=True,
)
def _show_long_table(wanted: dict[str, Any]) -> tuple[Any, ...]:
    name = wanted["table"]
    result = shown_result(wanted["shown"], {"report_radius": wanted["radius"]})
    content = (tables.columns(result, name), tables.rows(result, name))
    return (*content, no_update, no_update) if name == "areas" else (no_update, no_update, *content)


# The long tables are fetched only while they are in view.
clientside_callback(
    """(table, shown, radius) =>
        table === "clusters" ? dash_clientside.no_update : {table, shown, radius}""",
    Output("long-table", "data"),
    Input("table", "value"),
    Input("shown", "data"),
    Input("radius-sent", "data"),
    prevent_initial_call=True,
)

clientside_callback(
    ClientsideFunction("map", "link"),
    Input("map-base", "data"),
    Input("clusters", "selectedRows"),
    State("map", "id"),
    State("clusters", "id"),
)


@callback(
    Output("download", "data"),
    Input("download-table", "n_clicks"),
    State("table", "value"),
    State("shown", "data"),
    State("radius-sent", "data"),
    prevent_initial_call=True,
)
def _download(_clicks: int, name: str, shown: str, radius: float | None) -> Any:
    if name not in TABLES:
        raise PreventUpdate
    table = shown_result(shown, {"report_radius": radius}).tables[name]
    return dcc.send_bytes(to_csv(table.drop(columns="track", errors="ignore")), f"{name}.csv")
