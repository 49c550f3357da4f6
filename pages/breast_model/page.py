"""The breast cancer model's page: its files and controls."""

from typing import Any

import dash
from dash import Input, Output, State, clientside_callback, html

from analysis import BreastSettings
from analysis.breast.settings import Detection, History, Parameters
from analysis.breast.targets import guess_targets
from components import controls, registry_roles
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.breast_model.views import VIEWS

PARAMETERS = tuple(Parameters.model_fields)
STUDIES = dict.fromkeys(("replicates", "born", "attendance"), controls.number)


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    columns = list(opened.tables["data"].data.columns)
    fields = registry_roles.target_roles(BreastSettings, columns, values)
    fields.append(controls.confirm("Confirm and simulate"))
    return [controls.fold("Columns", fields, open=not confirmed)]


def _side(values: Values) -> list[Any]:
    reset = html.Button("Reset the sliders", id="published", className="quiet")
    return [
        html.H2(["Natural history", reset], className="eyebrow with-button"),
        *map(PAGE.slider, History.model_fields),
        controls.fold("Detection", [*map(PAGE.slider, Detection.model_fields)]),
        controls.folded(BreastSettings, "Population and score", values, registry_roles.REGISTRY),
        controls.folded(BreastSettings, "Replications and policies", values, STUDIES),
        registry_roles.constants_fold(BreastSettings, values),
    ]


PAGE = Page(
    "breast_model",
    VIEWS,
    files=registry_roles.FILES | {"ensemble": "Your own inputs"},
    roles=registry_roles.ROLES,
    guess=lambda opened: guess_targets(opened.tables["data"]),
    form=_form,
    side=_side,
    per_table=("scored_to",),
    hints=registry_roles.HINTS | {"data": "A registry's incidence by year and stage."},
    aside=PARAMETERS,
)
clientside_callback(
    f"(_, stops) => {list(PARAMETERS)}.map((name) => stops.sliders[name]?.start ?? 0)",
    [Output(PAGE.id(name), "value", allow_duplicate=True) for name in PARAMETERS],
    Input("published", "n_clicks"),
    State(PAGE.id("stops"), "data"),
    prevent_initial_call=True,
)
dash.register_page(
    __name__,
    path="/breast-model",
    name="Breast cancer model",
    title="Breast cancer model · EpiLoupe",
    group="Simulation",
    order=1,
    picture="icons/breast-model.svg",
    description="What lies behind the rise in breast cancer? Simulate three million women, and "
    "compare screening policies on deaths averted and overdiagnosis.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
