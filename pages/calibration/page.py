"""The calibration page: its files and controls."""

from typing import Any

import dash
import dash_mantine_components as dmc
from dash import Input, Output, State, clientside_callback, html

from analysis import BreastCalibration
from analysis.breast.settings import STAGES
from analysis.breast.targets import guess_targets
from analysis.calibration.guess import guess_runs
from analysis.calibration.settings import RunRoles, StepSizes
from components import controls, registry_roles
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.calibration.views import VIEWS

BREAST = BreastCalibration.applies["budget"]
SEARCH = {"rounds": controls.number, "reuse": controls.choice}
SIZES = dict.fromkeys(StepSizes.model_fields, controls.number)


def _guess(opened: Opened) -> dict[str, Any]:
    targets, runs = guess_targets(opened.tables["data"]), guess_runs(opened.tables["data"])
    of_stages = targets.keys() & {"stage", *STAGES} and "year" in targets
    # The limit of one's own simulator stays from one table of its runs to the next.
    kind = {"simulator": "breast", "threshold": None} if of_stages else {"simulator": "own"}
    return targets | runs | kind


def _setting(name: str, values: Values, widget: Any, *choices: Any) -> html.Div:
    return controls.setting(BreastCalibration, name, values, widget, *choices)


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    columns = list(opened.tables["data"].data.columns)
    fields = [
        _setting("simulator", values, controls.choice),
        *registry_roles.target_roles(BreastCalibration, columns, values),
        *(
            _setting(name, values, controls.select, columns)
            for name in ("score", "parameters", "wave", "weight")
        ),
        _setting("uniform", values, controls.choice),
        controls.confirm("Confirm and calibrate"),
    ]
    return [controls.fold("Columns", fields, open=not confirmed)]


def _side(values: Values) -> list[Any]:
    buttons = [
        dmc.Button("Calibrate afresh", id="afresh", flex=1, px="xs"),
        dmc.Button("Continue", id="continue", variant="default", px="xs"),
    ]
    start = [
        html.Div(buttons, className="row"),
        html.P("A new search on a new seed, or another round of this one.", className="help"),
    ]
    return [
        controls.only(BREAST, html.Div(start, className="starter")),
        _setting("ranges", values, controls.segments),
        _setting("budget", values, controls.number),
        _setting("threshold", values, controls.number),
        _setting("batch", values, controls.number),
        _setting("aim", values, controls.segments),
        controls.folded(BreastCalibration, "Search", values, registry_roles.REGISTRY | SEARCH),
        controls.folded(BreastCalibration, "Sizes of the steps", values, SIZES),
        controls.only(BREAST, registry_roles.constants_fold(BreastCalibration, values)),
    ]


SEED, ROUNDS = {"setting": "seed"}, {"setting": "rounds"}
clientside_callback(
    """(_afresh, _more, seed, rounds) => dash_clientside.callback_context.triggered_id === "afresh"
        ? [Number(seed) + 1, 1] : [seed, Number(rounds) + 1]""",
    Output(SEED, "value"),
    Output(ROUNDS, "value"),
    Input("afresh", "n_clicks"),
    Input("continue", "n_clicks"),
    State(SEED, "value"),
    State(ROUNDS, "value"),
    prevent_initial_call=True,
)
PAGE = Page(
    "calibration",
    VIEWS,
    files={"ranges": "Your own ranges"} | registry_roles.FILES,
    roles=("simulator", *registry_roles.ROLES, *RunRoles.model_fields),
    guess=_guess,
    form=_form,
    side=_side,
    per_table=("scored_to", "rounds"),
    hints=registry_roles.HINTS
    | {"data": "A registry's incidence by year and stage, or any simulator's runs and scores."},
)
dash.register_page(
    __name__,
    path="/calibration",
    name="Calibration",
    title="Calibration · EpiLoupe",
    group="Simulation",
    order=2,
    picture="icons/calibration.svg",
    description="Which parameters make a simulation match the data? Find them in waves, for the "
    "breast cancer model or a simulator of your own.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
