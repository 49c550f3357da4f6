"""The home page: what EpiLoupe is, and a card for each analysis."""

from typing import Any

import dash
from dash import dcc, html

from components.shell import analysis_pages

dash.register_page(__name__, path="/", title="EpiLoupe")

STEPS = (
    ("Start from an example", "Each page opens on a dataset that is already analysed."),
    (
        "Upload your table",
        "Confirm which column is which. Your files stay on this server, "
        "in a workspace that only this browser can open.",
    ),
    ("Move the sliders", "The finding, the figures and the tables follow. Download any of them."),
)


def layout(**_: Any) -> html.Div:
    cards = [
        dcc.Link(
            [
                html.Img(src=dash.get_asset_url(page["picture"]), alt=""),
                html.Span(group, className="eyebrow"),
                html.H2(page["name"]),
                html.P(page["description"]),
            ],
            href=page["relative_path"],
            className="card page-card",
        )
        for group, pages in analysis_pages()
        for page in pages
    ]
    steps = [html.Li([html.Strong(title), html.P(text)]) for title, text in STEPS]
    return html.Div(
        [
            html.H1("Find hidden structure in disease data"),
            html.P(
                "Upload a table, move a slider, and see what is more than chance.", className="lead"
            ),
            html.Div(
                [html.Div(cards, className="page-cards"), html.Ol(steps, className="steps")],
                className="home-body",
            ),
        ],
        className="home",
    )
