"""The power study page: its files and controls."""

from typing import Any

import dash
from dash import Input, Output, clientside_callback, html

from analysis import PowerSettings
from analysis.place.settings import AreaSettings
from components import controls
from components.area_roles import area_roles, guess_area_roles
from components.battery import TRIED, battery_fold
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.power.views import VIEWS

SCENARIO = {"scenario": controls.segments, "centre": controls.text, "total": controls.number}
SIMULATION = dict.fromkeys(("level", "target", "maps", "replicates", "seed"), controls.number)


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    fields, columns = area_roles(opened, values), list(opened.tables["data"].data.columns)
    fields += [
        controls.setting(PowerSettings, "chain", values, controls.select, columns),
        controls.confirm("Confirm and simulate"),
    ]
    return [controls.fold("Columns", fields, open=not confirmed)]


def _side(values: Values) -> list[Any]:
    return [
        html.H2("Scenario", className="eyebrow"),
        *(
            controls.setting(PowerSettings, name, values, widget)
            for name, widget in SCENARIO.items()
        ),
        battery_fold(values),
        controls.folded(PowerSettings, "Simulation and significance", values, SIMULATION),
    ]


clientside_callback(
    "(click) => click?.id ? [click.id, 'hot_spot'] : dash_clientside.no_update",
    Output({"setting": "centre"}, "value"),
    Output({"setting": "scenario"}, "value"),
    Input("power-map-click", "data"),
    prevent_initial_call=True,
)
PAGE = Page(
    "power",
    VIEWS,
    files={
        "boundaries": "",
        "population": "Population in another file",
        "neighbours": "Neighbours from a file",
    },
    roles=(*AreaSettings.model_fields, "chain"),
    guess=guess_area_roles,
    form=_form,
    side=_side,
    live=("level", "target"),
    per_table=("centre", "total", *TRIED),
    shares=AreaSettings,
)
dash.register_page(
    __name__,
    path="/power",
    name="Power study",
    title="Power study · EpiLoupe",
    group="Place",
    order=3,
    picture="icons/power.svg",
    description="Would a cluster have been found on this map? Plant one, and see which tests "
    "detect it and how large it has to be.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
