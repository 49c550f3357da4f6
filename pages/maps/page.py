"""The disease maps page: its files and controls."""

from functools import partial
from typing import Any

import dash
from dash import Input, Output, State, clientside_callback, html

from analysis import DiseaseMapSettings
from analysis.place.settings import AreaSettings
from analysis.series.dates import period_column
from components import controls
from components.area_roles import area_roles, guess_area_roles
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.maps.views import VIEWS

DRAWING = {
    "measure": partial(controls.select, placeholder="Automatic"),
    "smoother": controls.choice,
    "classification": controls.choice,
}
RATES = dict.fromkeys(("per", "reliable_from"), controls.number)
TESTS = {
    "adjust": controls.choice,
    **dict.fromkeys(("level", "replicates", "seed"), controls.number),
}


def _guess(opened: Opened) -> dict[str, Any]:
    data = opened.tables["data"].data
    dated = period_column(data)
    return guess_area_roles(opened) | {
        "time": dated if dated and data[dated].nunique() > 1 else None
    }


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    fields, columns = area_roles(opened, values), list(opened.tables["data"].data.columns)
    fields.insert(
        -1, controls.setting(DiseaseMapSettings, "time", values, controls.select, columns)
    )
    return [
        controls.fold("Columns", [*fields, controls.confirm("Confirm and map")], open=not confirmed)
    ]


def _side(values: Values) -> list[Any]:
    return [
        html.H2("Map", className="eyebrow"),
        *(
            controls.setting(DiseaseMapSettings, name, values, widget)
            for name, widget in DRAWING.items()
        ),
        controls.folded(DiseaseMapSettings, "Rates", values, {"standard": controls.choice} | RATES),
        controls.folded(DiseaseMapSettings, "Tests and intervals", values, TESTS),
    ]


def _marker(component_id: str, value: Any) -> html.Div:
    spec = controls.specs(DiseaseMapSettings)["picked"]
    return controls.field("picked", controls.tags(spec, value, id=component_id, clearable=True))


clientside_callback(
    """(onMap, inFunnel, picked) => {
        const fromMap = dash_clientside.callback_context.triggered_id.endsWith("-click");
        const id = fromMap ? onMap?.id : inFunnel?.points[0].customdata;
        if (!id) return dash_clientside.no_update;
        return picked.includes(id) ? picked.filter((each) => each !== id) : [...picked, id];
    }""",
    Output("disease_map-picked", "value", allow_duplicate=True),
    Input("disease_map-probability-click", "data"),
    Input("disease_map-funnel", "clickData"),
    State("disease_map-picked", "value"),
    prevent_initial_call=True,
)
PAGE = Page(
    "disease_map",
    VIEWS,
    files={
        "boundaries": "",
        "population": "Population in another file",
        "neighbours": "Neighbours from a file",
        "standard": "Standard from a file",
    },
    roles=(*AreaSettings.model_fields, "time"),
    guess=_guess,
    form=_form,
    side=_side,
    live=(*DRAWING, *RATES, *TESTS),
    per_table=("measure", "smoother"),
    widgets={"picked": _marker},
    shares=AreaSettings,
)
dash.register_page(
    __name__,
    path="/maps",
    name="Disease maps",
    title="Disease maps · EpiLoupe",
    group="Place",
    order=1,
    picture="icons/maps.svg",
    description="How do rates differ between areas, and how much of that is noise? Standardised "
    "and smoothed rates, year by year, with the areas that really stand out.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
