"""From a page's files and controls to a job, and to the page's address."""

from dataclasses import dataclass
from typing import Any, Self

from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    set_props,
)
from dash.exceptions import PreventUpdate

from analysis import InputError
from analysis.errors import listed
from analysis.examples import EXAMPLES
from backend import jobs
from backend.datasets import Source, Sources
from backend.runs import Request
from backend.web import current_owner
from components import controls, upload
from components.page import SHARED_FILES, Page, PageState, Values
from components.preview import preview
from components.progress import refused

OTHER_TABLE = ("analysis", "member", "sheet", "layout", "by", "date", "period", "age", "add")


@dataclass(frozen=True)
class Form:
    """The reading choices and column roles for some files, and what the page keeps of them."""

    children: list[Any]
    preview: list[Any]
    dataset: dict[str, Any]

    @classmethod
    def of(
        cls, page: Page, sources: Sources, chosen: Values, *, confirmed: bool, guess: bool = False
    ) -> Self:
        """With `guess`, the roles that are not in `chosen` are filled in."""
        opened, example = upload.Opened.of(sources), EXAMPLES.get(sources["data"].id)
        guessed = (
            example.settings_on(page.method)
            if example
            else {}
            if opened.error
            else page.guess(opened)
        )
        values = {**guessed, **chosen} if guess else chosen
        children = [] if opened.error else page.form(opened, values, confirmed)
        uploaded = {key: source for key, source in sources.items() if source.id not in EXAMPLES}
        dataset = {
            "method": page.method,
            "sources": {key: source.model_dump() for key, source in sources.items()},
            "guessed": guessed,
            "problem": opened.error and refused(opened.error),
        }
        return cls(
            children,
            [preview(uploaded, opened, guess or not confirmed)] if uploaded else [],
            dataset,
        )


def side(page: Page, title: str, state: PageState, form: Form) -> html.Aside:
    folds: dict[str, dict[str, html.Div]] = {}
    for key, fold in {"data": "", **page.files}.items():
        hint, satscan = page.hints.get(key), page.satscan and key == "data"
        folds.setdefault(fold, {})[key] = upload.picker(
            key, state.sources, page.method, hint, satscan
        )
    pickers: list[Any] = list(folds.pop("").values())
    for heading, own in folds.items():
        opened = bool(own.keys() & state.sources.keys())
        when = page.settings.applies.get(f"{next(iter(own))}.file")
        pickers.append(controls.only(when, controls.fold(heading, [*own.values()], open=opened)))
    return html.Aside(
        [
            html.H1(title),
            *pickers,
            upload.reading_bar(),
            html.Div(form.children, id="form", className="stack"),
            *page.side(state.settings),
            html.Div(
                [
                    controls.setting(page.settings, name, state.settings, controls.number)
                    for name in page.ahead
                ],
                hidden=True,
            ),
            dcc.Store(id="dataset", data=form.dataset),
            dcc.Store(id="confirmed", data=state.confirmed),
        ],
        id="side",
        className="side stack",
    )


@callback(
    Output("form", "children"),
    Output("dataset", "data"),
    Output("confirmed", "data"),
    Output("preview", "children"),
    Input(upload.PICKERS, "value"),
    Input(upload.CHOICES, "value"),
    State(controls.SETTINGS, "value"),
    State("dataset", "data"),
    State("confirmed", "data"),
    running=[(Output("reading", "hidden"), False, True)],
    prevent_initial_call=True,
)
def _open_dataset(
    _pickers: Any, _choices: Any, _settings: Any, before: Any, was_confirmed: bool
) -> tuple[Any, ...]:
    page, sources = Page.named(before["method"]), upload.chosen_sources(*ctx.inputs_list)
    if {key: source.model_dump() for key, source in sources.items()} == before["sources"]:
        raise PreventUpdate
    # Corrections survive a change to the other files, but not a change of table.
    same_table = _table(sources["data"]) == _table(Source(**before["sources"]["data"]))
    example, current = EXAMPLES.get(sources["data"].id), controls.current_settings()
    specs = controls.specs(page.settings)
    corrected = {
        name: value
        for name, value in current.items()
        if same_table
        and name in page.roles
        and (value or None) != (controls.shown(specs[name], before["guessed"], name) or None)
    }
    now = {key: source.model_dump() for key, source in sources.items()}
    same_roles = all(now.get(key) == before["sources"].get(key) for key in SHARED_FILES)
    confirmed = example is not None or (was_confirmed and same_roles)
    form = Form.of(page, sources, corrected, confirmed=confirmed, guess=True)
    guessed = form.dataset["guessed"]
    for name in () if same_table else current.keys() - {*page.roles}:
        fresh = controls.shown(specs[name], guessed, name)
        if name in (*page.per_table, *page.ahead, *guessed) and current[name] != fresh:
            blank = None if "options" in specs[name] else ""
            set_props({"setting": name}, {"value": blank if fresh is None else fresh})
    return form.children, form.dataset, confirmed, form.preview


def _table(source: Source) -> list[Any]:
    """What decides which columns a table has."""
    return [source.id, *map(source.choices.get, OTHER_TABLE)]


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
    owner, page = current_owner(), Page.named(dataset["method"])
    values = controls.current_settings()
    idle = page.settings.idle(values)
    values = {name: value for name, value in values.items() if name not in idle}
    try:
        if dataset["problem"]:
            outcome = dataset["problem"]
        elif not confirmed:
            outcome = {"waiting": _to_confirm(page, values)}
        else:
            request = Request.of(page.method, dataset["sources"], values)
            return {"id": jobs.submit(owner, request)}
    except InputError as error:
        outcome = refused(error)
    if last and "id" in last:
        jobs.cancel(owner, last["id"])
    return outcome


def _to_confirm(page: Page, values: Values) -> str:
    """The roles as they stand, in a line that asks the user to check them."""
    chosen = []
    for name in page.roles:
        if (value := values.get(name)) and value != "false":
            spec = controls.specs(page.settings)[name]
            labels = dict(spec.get("options", ()))
            text = listed(value, 12) if isinstance(value, list) else labels.get(value, value)
            chosen.append(f"{spec['title']}: {text}")
    return f"Check the columns on the left, then confirm them. {' · '.join(chosen)}"


clientside_callback(
    ClientsideFunction("controls", "rememberInputs"),
    Output("side", "className"),
    Input("dataset", "data"),
    Input(controls.SETTINGS, "value"),
    Input("confirmed", "data"),
    Input("shown", "data"),
    State(controls.SETTINGS, "id"),
)
