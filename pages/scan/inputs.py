"""From the scan page's files and controls to a job, and to the page's address."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import dash_mantine_components as dmc
from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
)
from dash.exceptions import PreventUpdate
from pydantic import BaseModel, Field

from analysis import InputError, ScanSettings
from analysis.examples import DEFAULT_EXAMPLE, EXAMPLES
from analysis.place.guess import guess_model, guess_roles
from analysis.place.settings import AreaSettings
from backend import jobs
from backend.datasets import Source, Sources
from backend.runs import Request
from backend.web import current_owner
from components import controls, roles, upload
from components.progress import refused

ROLES = (*AreaSettings.model_fields, "model")


class PageState(BaseModel):
    """What the address holds, so that a reload restores it: ids and settings, never data."""

    sources: dict[str, Source] = {"data": Source(id=DEFAULT_EXAMPLE)}
    settings: dict[str, Any] = EXAMPLES[DEFAULT_EXAMPLE].settings
    confirmed: bool = True
    shown: str | None = None
    radius: float | None = Field(None, ge=0)

    @classmethod
    def from_address(cls, text: str) -> Self:
        try:
            state = cls.model_validate_json(text)
        except ValueError:
            return cls()
        if "data" not in state.sources:
            return cls()
        state.settings = ScanSettings.usable(state.settings)
        if state.shown and not jobs.status(current_owner(), state.shown):
            state.shown = None
        return state


@dataclass(frozen=True)
class Form:
    """The reading choices and column roles for some files, and what the page keeps of them."""

    children: list[Any]
    preview: list[Any]
    dataset: dict[str, Any]

    @classmethod
    def of(
        cls, sources: Sources, chosen: Mapping[str, Any], *, confirmed: bool, guess: bool = False
    ) -> Self:
        """With `guess`, the roles that are not in `chosen` are filled in."""
        opened, example = upload.Opened.of(sources), EXAMPLES.get(sources["data"].id)
        guessed = example.settings if example else {}
        if not example and not opened.error:
            population = opened.tables["population"].data if "population" in opened.tables else None
            guessed = guess_roles(opened.tables["data"].data, population, opened.boundaries)
            guessed["model"] = guess_model(opened.tables["data"].data, guessed)
        values = {**guessed, **chosen} if guess else chosen

        children: list[Any] = []
        if not opened.error:
            fields = roles.area_roles(opened, values)
            fields.insert(-1, controls.setting(ScanSettings, "model", values, controls.segments))
            button = dmc.Button("Confirm and scan", id="confirm", fullWidth=True)
            children.append(
                controls.fold("Columns and model", [*fields, button], open=not confirmed)
            )
        if not example:
            children += [upload.reading_choices(key, source) for key, source in sources.items()]
        dataset = {
            "sources": {key: source.model_dump() for key, source in sources.items()},
            "guessed": guessed,
            "problem": opened.error and refused(opened.error),
        }
        return cls(children, [] if example else upload.preview(opened), dataset)


@callback(
    Output("form", "children"),
    Output("dataset", "data"),
    Output("confirmed", "data"),
    Output("preview", "children"),
    Output({"setting": "max_radius"}, "value"),
    Input(upload.PICKERS, "value"),
    Input(upload.CHOICES, "value"),
    State(controls.SETTINGS, "value"),
    State("dataset", "data"),
    running=[(Output("reading", "hidden"), False, True)],
    prevent_initial_call=True,
)
def _open_dataset(_pickers: Any, _choices: Any, _settings: Any, before: Any) -> tuple[Any, ...]:
    sources = upload.chosen_sources(*ctx.inputs_list)
    if {key: source.model_dump() for key, source in sources.items()} == before["sources"]:
        raise PreventUpdate
    # Corrections survive a change to the other files, but not a change of table.
    same_table = sources["data"].id == before["sources"]["data"]["id"]
    settings = controls.current_settings() if same_table else {}
    corrected = {
        name: value
        for name, value in settings.items()
        if name in ROLES and (value or None) != (before["guessed"].get(name) or None)
    }
    confirmed = sources["data"].id in EXAMPLES
    form = Form.of(sources, corrected, confirmed=confirmed, guess=True)
    return form.children, form.dataset, confirmed, form.preview, settings.get("max_radius") or ""


clientside_callback(
    ClientsideFunction("controls", "confirm"),
    Output("confirmed", "data", allow_duplicate=True),
    Input("confirm", "n_clicks", allow_optional=True),
    prevent_initial_call=True,
)


@callback(
    Output("job", "data"),
    Input("dataset", "data"),
    Input("confirmed", "data"),
    Input(controls.SETTINGS, "value"),
    Input("rerun", "n_clicks"),
    State("job", "data"),
)
def _submit(dataset: Any, confirmed: bool, _settings: Any, _clicks: int, last: Any) -> Any:
    owner = current_owner()
    try:
        if dataset["problem"]:
            outcome = dataset["problem"]
        elif not confirmed:
            outcome = {"waiting": roles.to_confirm(controls.current_settings())}
        else:
            request = Request.of("scan", dataset["sources"], controls.current_settings())
            return {"id": jobs.submit(owner, request)}
    except InputError as error:
        outcome = refused(error)
    if last and "id" in last:
        jobs.cancel(owner, last["id"])
    return outcome


clientside_callback(
    ClientsideFunction("controls", "rememberInputs"),
    Input("dataset", "data"),
    Input(controls.SETTINGS, "value"),
    Input("confirmed", "data"),
    Input("shown", "data"),
    State(controls.SETTINGS, "id"),
)
