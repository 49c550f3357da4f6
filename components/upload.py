"""Choosing, uploading and deleting files, and opening those that are chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import dash
import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, clientside_callback, ctx, dcc, html
from dash.exceptions import PreventUpdate

from analysis.errors import InputError
from analysis.examples import EXAMPLES, examples_of
from analysis.place.boundaries import Boundaries
from analysis.reading.files import COMPANION_SUFFIXES
from analysis.reading.limits import MAX_FILE_BYTES
from analysis.reading.upload import Upload
from analysis.satscan.bundle import SUFFIXES as SATSCAN_SUFFIXES
from analysis.satscan.read import SatscanFiles
from backend import datasets, jobs, uploads
from backend.datasets import EXTRAS, KINDS, Source, Sources
from backend.web import TOO_LARGE, current_owner
from components import controls
from components.shell import icon

PICKERS = {"picker": ALL}
CHOICES = {"choice": ALL, "of": ALL}
LABELS = {
    "data": (
        "Table",
        "CSV, Excel, SPSS, Stata, SAS or a zip, as it was exported. Choose any dictionary with it.",
    ),
    "boundaries": (
        "Boundaries",
        "GeoJSON, zipped shapefile or GeoPackage, unless the table has "
        "coordinates, FIPS or ISO codes.",
    ),
    "population": ("Population table", "Only if the population is in a file of its own."),
    "neighbours": (
        "Neighbours",
        "Two columns of area ids, a row for each pair. In place of shared borders.",
    ),
    "sites": ("Sites", "A name and coordinates in each row. Rows with one name make a line."),
    "centres": (
        "Centres",
        "Coordinates of the points to centre windows on, in place of the areas.",
    ),
    "standard": ("Standard", "A column of age groups, and one of weights."),
    "background": ("Background incidence", "Cases per 100,000 women by age, before screening."),
    "deaths": ("Death rates", "From all causes, per 100,000 women, by age and year."),
    "screening": (
        "Mammography use",
        "Percent with a mammogram in the last two years, by age and year. None before the first.",
    ),
    "ensemble": ("Ensemble", "The feasible points of a calibration, for comparing policies."),
    "ranges": ("Ranges", "The columns parameter, lower, upper and, for a grid, step."),
}


def picker(key: str, sources: Sources, page: str, hint: str | None, satscan: bool) -> html.Div:
    """A list of the workspace's files of one kind, with buttons to add and delete."""
    label, description = LABELS[key]
    options = _options(key, page)
    together = (*COMPANION_SUFFIXES, *SATSCAN_SUFFIXES * satscan) * (KINDS[key] == "table")
    choose = dmc.Select(
        id={"picker": key},
        label=label,
        description=hint or description,
        inputWrapperOrder=["label", "input", "description"],
        data=options,
        value=sources[key].id if key in sources else None,
        placeholder="None",
        clearable=key != "data",
        clearButtonProps={"aria-label": f"Clear {label}"},
        allowDeselect=False,
        nothingFoundMessage="Nothing uploaded yet",
        comboboxProps={"width": "max-content", "position": "bottom-start"},
    )
    add = dmc.Button(
        "Upload",
        leftSection=icon("upload"),
        variant="filled" if key == "data" else "default",
        size="xs",
        className="upload-button",
        **controls.attributes(aria_label=f"Upload: {label}"),
    )
    delete = dcc.ConfirmDialogProvider(
        html.Button("Delete", className="quiet"),
        id={"delete": key},
        message="Delete this file, and every result computed from it, from the server?",
    )
    progress = html.Div(
        [html.Progress(max="1"), html.Button("Cancel", className="quiet")],
        className="upload-progress",
    )
    paste = html.Textarea(
        placeholder="Paste here",
        rows=1,
        **controls.attributes(aria_label=f"Paste cells: {label}"),
    )
    buttons = [add, *[paste] * (KINDS[key] == "table"), delete]
    zone = html.Div(
        [choose, html.Div(buttons, className="row"), progress, html.Div(className="problem")],
        id={"zone": key},
        className="upload",
        **controls.attributes(
            data_key=key,
            data_url=dash.get_relative_path(f"/api/uploads/{KINDS[key]}"),
            data_accept=",".join(uploads.SUFFIXES[KINDS[key]]),
            data_together=",".join(together),
            data_limit=MAX_FILE_BYTES,
            data_too_large=TOO_LARGE,
        ),
    )
    return controls.field(f"{key}.file", zone, dcc.Store(id={"uploaded": key}))


def reading_bar() -> html.Div:
    """Shown while files are read. Cancel goes back to the files of the store "dataset"."""
    cancel = html.Button("Cancel", id="stop-reading", className="quiet")
    bar = html.Div(["Reading…", html.Progress(title="Reading"), cancel], className="row reading")
    return html.Div(bar, id="reading", hidden=True)


clientside_callback(
    "(_, dataset, pickers) => pickers.map((id) => dataset.sources[id.picker]?.id ?? null)",
    Output(PICKERS, "value", allow_duplicate=True),
    Input("stop-reading", "n_clicks"),
    State("dataset", "data"),
    State(PICKERS, "id"),
    prevent_initial_call=True,
)


def _options(key: str, page: str) -> list[dict[str, Any]]:
    files = [file for file in uploads.owned(current_owner()).values() if file.kind == KINDS[key]]
    names = [file.name for file in files]
    own = [
        {
            "value": file.id,
            "label": file.name
            + (names.count(file.name) > 1) * f" ({datetime.fromtimestamp(file.created):%d %b %X})",
        }
        for file in files
    ]
    if key != "data":
        return own
    examples = [
        {"value": name, "label": example.title} for name, example in examples_of(page).items()
    ]
    return [{"group": "Your tables", "items": own}, {"group": "Examples", "items": examples}]


@callback(
    Output({"picker": ALL}, "data"),
    Output({"picker": ALL}, "value"),
    Input({"uploaded": ALL}, "data"),
    Input({"delete": ALL}, "submit_n_clicks"),
    State(PICKERS, "value"),
    State("dataset", "data"),
    prevent_initial_call=True,
)
def _update_pickers(_new: Any, _deleted: Any, _chosen: Any, dataset: Any) -> tuple[Any, Any]:
    chosen, page = controls.given(ctx.states_list[0], "picker"), dataset["method"]
    event, value = ctx.triggered_id, ctx.triggered[0]["value"]
    if not value:
        raise PreventUpdate
    if "uploaded" in event:
        if (
            event["uploaded"] == "data"
            and chosen["data"] not in EXAMPLES
            and "population" in chosen
        ):
            chosen["population"] = None  # it belonged to the table before
        chosen[event["uploaded"]] = value
    elif (doomed := chosen[event["delete"]]) and doomed not in EXAMPLES:
        jobs.delete_upload(current_owner(), doomed)
        chosen = {key: None if each == doomed else each for key, each in chosen.items()}
        chosen["data"] = chosen["data"] or next(iter(examples_of(page)))
    return [_options(key, page) for key in chosen], list(chosen.values())


@callback(Output({"zone": ALL}, "className"), Input(PICKERS, "value"))
def _offer_delete(chosen: list[str | None]) -> list[str]:
    return ["upload" + " deletable" * bool(each and each not in EXAMPLES) for each in chosen]


def chosen_sources(pickers: Sequence[Any], choices: Sequence[Any]) -> dict[str, Source]:
    """The sources that a callback's matched `PICKERS` and `CHOICES` describe."""
    ids = {key: each for key, each in controls.given(pickers, "picker").items() if each}
    if example := EXAMPLES.get(ids["data"]):
        ids = {key: ids[key] for key in ("data", *EXTRAS, *example.takes) if key in ids}
    sources = {}
    for key, upload_id in ids.items():
        own = controls.given([c for c in choices if c["id"]["of"] == key + upload_id], "choice")
        made = {name: value for name, value in own.items() if value not in (None, [])}
        sources[key] = Source(id=upload_id, choices=made)
    return sources


@dataclass(frozen=True)
class Opened:
    """What could be read of the sources, and the first reason why something could not."""

    tables: dict[str, Upload]
    boundaries: Boundaries | None
    error: InputError | None
    settings: dict[str, Any]  # that came with the files

    @classmethod
    def of(cls, sources: Sources) -> "Opened":
        owner, read, error = current_owner(), dict[str, Any](), None
        settings: dict[str, Any] = {}
        for key, source in sources.items():
            try:
                read |= datasets.load(owner, {key: source})
                if key == "data" and datasets.is_bundle(owner, source):
                    files = datasets.read(owner, key, source)
                    settings = files.settings if isinstance(files, SatscanFiles) else {}
            except InputError as unreadable:
                error = error or unreadable
        boundaries = read.pop("boundaries", None)
        for key, table in read.items():
            for choice, question in table.questions.items():
                error = error or InputError(question, f"{key}.{choice}")
        return cls(read, boundaries, error, settings)
