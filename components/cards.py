"""Figures and tables on the page, each with its downloads."""

from collections.abc import Mapping
from typing import Any

import dash_ag_grid as dag
from dash import dcc, html

from components.controls import attributes
from components.figures import figure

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


def figure_card(name: str, title: str, *, is_map: bool = False, note: str = "") -> html.Section:
    """A graph with the id `name`. A map's base layer goes to the store `<name>-base`."""
    blank = figure([], xaxis={"visible": False}, yaxis={"visible": False})
    layers: list[Any] = [
        dcc.Graph(id=name, figure=blank, config=MAP if is_map else GRAPH, responsive=True)
    ]
    if is_map:
        layers = [
            html.Canvas(),
            *layers,
            html.Div(className="tooltip"),
            dcc.Store(id=f"{name}-base"),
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
            html.P(note, className="help") if note else None,
        ],
        className="card figure",
        **attributes(data_figure=name),
    )


def grid(name: str, row_id: str | None = None, empty: str = "") -> dag.AgGrid:
    """A sortable table. With `row_id`, one row can be selected, by mouse or space bar."""
    selection: Mapping[str, Any] = {
        "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True}
    }
    return dag.AgGrid(
        id=name,
        rowData=[],
        getRowId=f"params.data.{row_id}.toString()" if row_id else None,
        defaultColDef={"flex": 1, "minWidth": 84, "wrapHeaderText": True, "autoHeaderHeight": True},
        dashGridOptions={
            "theme": {"function": GRID_THEME},
            "animateRows": False,
            "enableCellTextSelection": True,
            "tooltipShowDelay": 300,
            **(selection if row_id else {}),
            "localeText": {"noRowsToShow": empty},
        },
        className="grid",
        style={"height": None},
    )
