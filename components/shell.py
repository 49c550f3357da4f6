"""The frame around every page: theme, header and navigation."""

from itertools import groupby
from typing import Any

import dash
import dash_mantine_components as dmc
from dash import dcc, html

from components.controls import attributes

ROUTING: dict[str, Any] = {"left_at": dash.State("left-at", "data")}
"""Layouts get the state in which this tab left each page, by path."""
GROUPS = ("Place", "Time", "People", "Simulation")
INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>
<link rel="icon" href="assets/icons/loupe.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""
THEME = {
    "primaryColor": "brand",
    "primaryShade": {"light": 7, "dark": 6},
    "defaultRadius": "sm",
    "fontFamily": "var(--font)",
    "colors": {
        "brand": [
            *("#e8f4f8", "#d0e7ef", "#a8d3e1", "#7cbcd1", "#56a7c2"),
            *("#3791b1", "#207a99", "#146683", "#0f536b", "#0a4054"),
        ]
    },
}


def analysis_pages() -> list[tuple[str, list[dict[str, Any]]]]:
    """The registered pages, by group. A page is listed by existing."""
    pages = [page for page in dash.page_registry.values() if "group" in page]
    pages.sort(key=lambda page: GROUPS.index(page["group"]))  # and then by `order`
    return [(group, list(each)) for group, each in groupby(pages, lambda page: page["group"])]


def icon(name: str) -> html.Span:
    return html.Span(className=f"glyph glyph-{name}")


def shell() -> dmc.MantineProvider:
    groups = [
        html.Div(
            [
                html.Span(group, className="eyebrow", tabIndex=0),
                html.Div(
                    [
                        dmc.NavLink(label=page["name"], href=page["relative_path"], active="exact")
                        for page in pages
                    ],
                    className="nav-pages",
                ),
            ],
            className="nav-group",
        )
        for group, pages in analysis_pages()
    ]
    header = html.Header(
        [
            dcc.Link(
                [icon("loupe"), "EpiLoupe"], href=dash.get_relative_path("/"), className="brand"
            ),
            html.Nav(groups),
            dmc.ColorSchemeToggle(
                lightIcon=icon("sun"),
                darkIcon=icon("moon"),
                variant="subtle",
                color="gray",
                **attributes(aria_label="Switch between light and dark"),
            ),
        ],
        className="top",
    )
    return dmc.MantineProvider(
        [header, html.Main(dash.page_container), dcc.Store(id="left-at", storage_type="session")],
        theme=THEME,
        defaultColorScheme="auto",
    )
