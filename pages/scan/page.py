"""The cluster scan page: its layout. `inputs` and `outputs` hold its callbacks."""

from typing import Any

import dash
import dash_mantine_components as dmc
from dash import dcc, html

from analysis import ScanSettings
from components import controls, upload
from components.cards import figure_card, grid
from components.progress import status_bar
from components.slider import live_slider
from pages.scan.inputs import Form, PageState
from pages.scan.outputs import TABLES

dash.register_page(
    __name__,
    path="/scan",
    name="Cluster scan",
    title="Cluster scan · EpiLoupe",
    group="Place",
    picture="icons/scan.svg",
    description="Where are there more cases, or fewer, than chance explains? Kulldorff's scan "
    "statistic tries circles of every size and allows for having tried them all.",
)


def layout(state: str = "", left_at: dict[str, str] | None = None, **_: Any) -> html.Div:
    restored = PageState.from_address(
        state or (left_at or {}).get(dash.get_relative_path("/scan"), "")
    )
    form = Form.of(restored.sources, restored.settings, confirmed=restored.confirmed)
    return html.Div([_side(restored, form), _results(restored, form)], className="workbench")


def _side(state: PageState, form: Form) -> html.Aside:
    def setting(name: str, widget: Any, **props: Any) -> html.Div:
        return controls.setting(ScanSettings, name, state.settings, widget, **props)

    search = [
        setting("direction", controls.segments),
        setting("max_share", controls.percent_slider),
        setting("max_radius", controls.number, placeholder="No limit"),
        controls.fold(
            "Simulation and significance",
            [
                setting("replicates", controls.number),
                setting("seed", controls.number),
                setting("level", controls.number),
            ],
        ),
    ]
    return html.Aside(
        [
            html.H1("Cluster scan"),
            upload.picker("data", state.sources),
            upload.picker("boundaries", state.sources),
            controls.fold(
                "Population in another file",
                [upload.picker("population", state.sources)],
                open="population" in state.sources,
            ),
            upload.reading_bar(),
            html.Div(form.children, id="form", className="stack"),
            html.H2("Search", className="eyebrow"),
            *search,
            dcc.Store(id="dataset", data=form.dataset),
            dcc.Store(id="confirmed", data=state.confirmed),
        ],
        className="side stack",
    )


def _results(state: PageState, form: Form) -> html.Div:
    slider = live_slider("radius", controls.specs(ScanSettings)["report_radius"], state.radius)
    tabs = dmc.Tabs(
        [
            html.Div(
                [
                    dmc.TabsList(
                        [dmc.TabsTab(label, value=name) for name, label in TABLES.items()]
                    ),
                    html.Button(
                        "CSV",
                        id="download-table",
                        className="quiet",
                        **controls.attributes(aria_label="Download this table as CSV"),
                    ),
                    dcc.Download(id="download"),
                ],
                className="card-head",
            ),
            dmc.TabsPanel(grid("clusters", "cluster", empty="No clusters"), value="clusters"),
            dmc.TabsPanel(grid("areas"), value="areas"),
            dmc.TabsPanel(grid("left_out", empty="Nothing was left out"), value="left_out"),
        ],
        id="table",
        value="clusters",
    )
    finding = html.Section(
        [
            html.P(
                [html.Strong(id="dataset-title"), html.Span(id="dataset-size")], className="source"
            ),
            html.H2(id="headline"),
            html.P(id="finding"),
            html.Ul(id="cautions", className="cautions"),
        ],
        className="finding",
    )
    figures = [
        figure_card(
            "map",
            "Relative risk and clusters",
            is_map=True,
            note="Solid outlines are significant, dotted ones are not. Borders are "
            "approximate, and a scan does not show a cause.",
        ),
        figure_card(
            "profile", "Best score by radius", note="Dots: each radius. Line: best so far."
        ),
        figure_card("null", "Scores by chance"),
    ]
    body = [
        finding,
        slider,
        html.Div(figures, className="figures"),
        html.Section(tabs, className="card"),
        html.Section(id="method", className="card prose"),
    ]
    return html.Div(
        [
            status_bar(state.shown),
            html.Div(form.preview, id="preview"),
            html.Div(body, className="outcome"),
        ],
        id="results",
        className="results running" + " empty" * (not state.shown),
    )
