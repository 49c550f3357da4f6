"""The page for an address that has none."""

import dash
from dash import dcc, html

dash.register_page(__name__, title="Not found · EpiLoupe")

layout = html.Div(
    [
        html.H1("There is no page at this address"),
        dcc.Link("See what EpiLoupe can do", href=dash.get_relative_path("/")),
    ],
    className="home",
)
