"""The two-dimensional SSA page: its columns and controls."""

from typing import Any

import dash
from dash import Input, Output, clientside_callback, html

from analysis import FieldSettings
from analysis.fields.grid import guess_field
from analysis.shaping.conditions import suggestions
from components import controls
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.fields.views import VIEWS

COLUMNS = ("row", "column", "value", "population")
GRID = ("row_from", "row_to", "column_from", "column_to", "row_step", "column_step")
REGION = tuple(f"region_{name}" for name in GRID[:4])


def _pairs(names: tuple[str, ...], values: Values) -> html.Div:
    fields = [controls.setting(FieldSettings, name, values, controls.number) for name in names]
    return html.Div(fields, className="pair")


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    columns = list(opened.tables["data"].data.columns)
    fields = [
        controls.setting(FieldSettings, name, values, controls.select, columns) for name in COLUMNS
    ]
    where = controls.setting(
        FieldSettings, "where", values, controls.select, suggestions(opened.tables["data"].data)
    )
    return [
        controls.fold(
            "Columns", [*fields, controls.confirm("Confirm and decompose")], open=not confirmed
        ),
        controls.fold("Rows, limits and cells", [where, _pairs(GRID, values)]),
    ]


def _side(values: Values) -> list[Any]:
    return [
        html.H2("Region of the noise measure", className="eyebrow"),
        html.P(
            "Drag a box on the data, or type its edges. Blank is the whole field.", className="help"
        ),
        _pairs(REGION, values),
        controls.setting(FieldSettings, "background", values, controls.number),
        controls.folded(FieldSettings, "Decomposition", values, {"components": controls.number}),
    ]


PAGE = Page(
    "ssa_2d",
    VIEWS,
    files={},
    roles=(*COLUMNS, "where", *GRID),
    guess=lambda opened: guess_field(opened.tables["data"].data),
    form=_form,
    side=_side,
    live=(*REGION, "background"),
    per_table=(*REGION, "background"),
)
clientside_callback(
    """(change) => {
        const box = change?.selections?.at(-1);
        if (!box) return dash_clientside.no_update;
        const ends = (a, b) => {
            const digits = Math.max(0, 2 - Math.floor(Math.log10(Math.abs(a - b) || 1)));
            return [Math.min(a, b), Math.max(a, b)].map((end) => Number(end.toFixed(digits)));
        };
        return [...ends(box.x0, box.x1), ...ends(box.y0, box.y1)];
    }""",
    [Output({"setting": name}, "value") for name in REGION],
    Input(PAGE.id("data"), "relayoutData"),
    prevent_initial_call=True,
)
dash.register_page(
    __name__,
    path="/fields",
    name="Fields",
    title="Two-dimensional SSA · EpiLoupe",
    group="Time",
    order=4,
    picture="icons/fields.svg",
    description="What is the smooth pattern in a noisy surface, such as rates by year and age? "
    "Two-dimensional SSA finds it on grids, shaped regions and scattered points.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
