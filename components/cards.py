"""Figures and tables on the page, each with its downloads."""

from collections.abc import Mapping
from typing import Any

import dash_ag_grid as dag
from dash import dcc, html

from components.controls import attributes
from components.figures import figure
from components.views import Chart, Grid, Map

# Plotly shows a button that sends the figure to its cloud unless told not to.
GRAPH: Any = {
    "showSendToCloud": False,
    "displaylogo": False,
    "displayModeBar": False,
    "showTips": False,
}
MAP = GRAPH | {
    "displayModeBar": True,
    "modeBarButtons": [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]],
    "doubleClick": "autosize",
}
GRID_THEME = (
    "themeQuartz.withParams({backgroundColor: 'transparent', foregroundColor: 'var(--ink)', "
    "accentColor: 'var(--accent)', borderColor: 'var(--line)', fontFamily: 'inherit', "
    "headerFontWeight: 600, headerFontSize: 12.5,"
    " wrapperBorder: false, spacing: 6, cellHorizontalPadding: 8, "
    "menuBackgroundColor: 'var(--card)', tooltipBackgroundColor: 'var(--card)', "
    "browserColorScheme: 'inherit'})"
)


def figure_card(graph_id: str, chart: Chart | Map) -> html.Section:
    """A graph under its title. A map has the stores `<graph_id>-base` and `-click`."""
    title, is_map = chart.title, isinstance(chart, Map)
    blank = figure([], xaxis={"visible": False}, yaxis={"visible": False})
    layers: list[Any] = [
        dcc.Graph(id=graph_id, figure=blank, config=MAP if is_map else GRAPH, responsive=True)
    ]
    if is_map:
        layers = [
            html.Canvas(),
            *layers,
            html.Div(className="tooltip"),
            dcc.Store(id=f"{graph_id}-base"),
            dcc.Store(id=f"{graph_id}-click"),
        ]
    buttons = [
        html.Button(
            kind.upper(),
            className="quiet",
            **attributes(data_export=kind, aria_label=f"Download '{title}' as {kind.upper()}"),
        )
        for kind in ("png", "svg")
    ]
    return html.Section(
        [
            html.Div([html.H3(title), *buttons], className="card-head"),
            html.Div(layers, className="plot"),
            html.Div(className="map-legend") if is_map else None,
            html.P(chart.note, className="help") if chart.note else None,
        ],
        id=f"{graph_id}-card",
        className=f"card figure {chart.size}",
        **attributes(data_figure=chart.name),
    )


def grid(grid_id: str, table: Grid) -> html.Div:
    """A sortable table. With a `row_id`, one row can be selected, by mouse or space bar."""
    row_id = table.row_id
    selection: Mapping[str, Any] = {
        "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True}
    }
    rows = dag.AgGrid(
        id=grid_id,
        rowData=[],
        getRowId=f"params.data.{row_id}.toString()" if row_id else None,
        defaultColDef={"flex": 1, "minWidth": 92, "wrapHeaderText": True, "autoHeaderHeight": True},
        dashGridOptions={
            "theme": {"function": GRID_THEME},
            "animateRows": False,
            "enableCellTextSelection": True,
            "tooltipShowDelay": 300,
            **(selection if row_id else {}),
            "localeText": {"noRowsToShow": table.empty},
        },
        className="grid",
        style={"height": None},
    )
    return html.Div(rows, **attributes(data_grid=table.name))
