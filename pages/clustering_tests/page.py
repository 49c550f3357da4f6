"""The clustering tests page: its files and controls."""

from typing import Any

import dash
from dash import Input, State, callback, html, set_props

from analysis import SpatialSettings
from analysis.place.settings import AreaSettings
from components import controls, sections
from components.area_map import AreaMap
from components.area_roles import area_roles, guess_area_roles
from components.battery import TRIED, battery_fold
from components.page import Page, Values
from components.progress import shown_result
from components.upload import Opened
from components.workbench import workbench
from pages.clustering_tests.views import VIEWS

SITE = {"site_x": controls.number, "site_y": controls.number, "line": controls.tags}


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    fields = [*area_roles(opened, values), controls.confirm("Confirm and test")]
    return [controls.fold("Columns", fields, open=not confirmed)]


def _side(values: Values) -> list[Any]:
    simulation = dict.fromkeys(("replicates", "seed", "level"), controls.number)
    return [
        html.H2("Site of the focused tests", className="eyebrow"),
        *(controls.setting(SpatialSettings, name, values, widget) for name, widget in SITE.items()),
        battery_fold(values),
        controls.folded(SpatialSettings, "Simulation and significance", values, simulation),
    ]


@callback(
    Input("global_tests-site_map-click", "data"),
    State("shown", "data"),
    State({"setting": "site_x"}, "value"),
    State({"setting": "line"}, "value"),
    prevent_initial_call=True,
)
def _set_site(click: dict[str, Any], shown: str, site_x: Any, line: list[str]) -> None:
    shown_result(shown, {})
    area_map = sections.laid_out(AreaMap.of, shown)
    assert isinstance(area_map, AreaMap)
    x, y = area_map.from_drawing(float(click["x"]), float(click["y"]))
    extended = click["shift"] and site_x not in (None, "")
    values = {"line": [*line, f"{x}, {y}"]} if extended else {"site_x": x, "site_y": y, "line": []}
    for name, value in values.items():
        set_props({"setting": name}, {"value": value})
    set_props("global_tests-site", {"value": None})


PAGE = Page(
    "global_tests",
    VIEWS,
    files={
        "boundaries": "",
        "population": "Population in another file",
        "neighbours": "Neighbours from a file",
        "sites": "Sites from a file",
    },
    roles=tuple(AreaSettings.model_fields),
    guess=guess_area_roles,
    form=_form,
    side=_side,
    live=(*SITE, "level"),
    per_table=(*SITE, *TRIED),
    shares=AreaSettings,
)
dash.register_page(
    __name__,
    path="/clustering-tests",
    name="Clustering tests",
    title="Clustering tests · EpiLoupe",
    group="Place",
    order=2,
    picture="icons/clustering-tests.svg",
    description="Do cases cluster at all, or around a known site? A dozen global tests with one "
    "overall p-value, and six focused tests.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
