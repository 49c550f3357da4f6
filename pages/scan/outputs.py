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
from components.slider import keep_live, setting_at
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
    *(Output(name, "columnDefs") for name in TABLES),
    Output("radius-stops", "data"),
    Output("radius", "max"),
    Output("radius", "marks"),
    Output("radius", "value"),
    Input("shown", "data"),
    State("radius", "value"),
    State("radius-stops", "data"),
)
def _show_search(shown: str, position: int, before: Any) -> tuple[Any, ...]:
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
    radius = setting_at(position, before)
    if radius is None or before.get("table", table) != table:
        radius = np.inf
    position = int(np.searchsorted(radii, radius, side="right")) - 1
    stops = {
        "table": table,
        "values": [*radii[:-1], None],
        "labels": [words.radius(result, each) for each in radii[:-1]]
        + [words.radius(result, limit) if (limit := result.settings.max_radius) else "No limit"],
    }
    return (
        _cluster_map(shown).base(result),
        datasets.title(current_owner(), sources),
        words.totals(result),
        [],
        [html.Li(notice) for notice in result.notices if isinstance(notice, Caution)],
        method,
        *(tables.columns(result, name) for name in TABLES),
        stops,
        max(len(radii) - 1, 1),
        {i: amount(radii[i]) for i in charts.round_stops(radii[:-1], 8)},
        position,
    )


@callback(
    Output("headline", "children"),
    Output("finding", "children"),
    Output("map", "figure"),
    Output("profile", "figure"),
    Output("null", "figure"),
    *(Output(name, "rowData") for name in TABLES),
    Input("radius", "value"),
    Input("radius-stops", "data"),
    Input(LEVEL, "value"),
    Input("table", "value"),
    State("shown", "data"),
)
def _show_radius(position: int, stops: Any, level: float, tab: str, shown: str) -> tuple[Any, ...]:
    result = shown_result(shown, {"report_radius": setting_at(position, stops), "level": level})
    return (
        words.headline(result),
        words.finding(result),
        _cluster_map(shown).overlay(result),
        charts.score_by_radius(result),
        charts.null_distribution(result),
        # The long tables are sent only while they are in view.
        *(tables.rows(result, name) if name in ("clusters", tab) else no_update for name in TABLES),
    )


keep_live("radius")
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
    State("radius", "value"),
    State("radius-stops", "data"),
    prevent_initial_call=True,
)
def _download(_clicks: int, name: str, shown: str, position: int, stops: Any) -> Any:
    if name not in TABLES:
        raise PreventUpdate
    table = shown_result(shown, {"report_radius": setting_at(position, stops)}).tables[name]
    return dcc.send_bytes(to_csv(table.drop(columns="track", errors="ignore")), f"{name}.csv")
