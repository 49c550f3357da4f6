"""A row of inputs and a button, which write an entry for a list so that nobody need type it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, clientside_callback, html

from components.controls import attributes


def picker(component_id: str, options: Sequence[str], label: str, hint: str) -> Any:
    return dmc.MultiSelect(
        id=component_id,
        data=list(options),
        value=[],
        searchable=True,
        limit=200,
        placeholder=hint,
        flex=3,
        miw=0,
        **attributes(aria_label=label),
    )


def name(component_id: str, label: str, usual: Sequence[str] = ()) -> Any:
    props = {"value": "", "placeholder": "Name", "flex": 2} | attributes(aria_label=label)
    return dmc.Autocomplete(id=component_id, data=list(usual), **props)


def row(button_id: str, label: str, *inputs: Any) -> html.Div:
    button = dmc.Button(label, id=button_id, variant="default", flex="none")
    return html.Div([*inputs, button], className="row")


def connect(
    button_id: str, target: Any, blank: Mapping[str, Any], entry: str, *context: State
) -> None:
    """On a click, add an entry to the list `target` and set the inputs back to `blank`.

    `entry` is a JavaScript function of the inputs and of `context`; a false value adds nothing.
    """
    clientside_callback(
        f"""(clicks, entries, ...values) => {{
            const entry = clicks && ({entry})(...values);
            if (!entry) return dash_clientside.no_update;
            const others = entries.filter((each) => each !== entry);
            return [[...others, entry], ...{json.dumps(list(blank.values()))}];
        }}""",
        Output(target, "value", allow_duplicate=True),
        *(Output(each, "value") for each in blank),
        Input(button_id, "n_clicks"),
        State(target, "value"),
        *(State(each, "value") for each in blank),
        *context,
        prevent_initial_call=True,
    )
