"""Choosing, uploading and deleting files, and the choices for reading them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import dash
import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, clientside_callback, ctx, dcc, html
from dash.exceptions import PreventUpdate

from analysis.errors import InputError, shortened
from analysis.examples import EXAMPLES, examples_of
from analysis.place.boundaries import Boundaries
from analysis.reading.boundaries import LayerChoice
from analysis.reading.limits import MAX_FILE_BYTES
from analysis.reading.tables import Reading, Upload
from analysis.satscan.bundle import SUFFIXES as SATSCAN_SUFFIXES
from analysis.satscan.read import AnalysisChoice, SatscanFiles
from analysis.table import as_text
from backend import datasets, jobs, uploads
from backend.datasets import EXTRAS, KINDS, Source, Sources
from backend.web import TOO_LARGE, current_owner
from components import controls
from components.shell import icon

PICKERS = {"picker": ALL}
CHOICES = {"choice": ALL, "of": ALL}
PREVIEW_ROWS, PREVIEW_COLUMNS = 3, 40
LABELS = {
    "data": ("Table", "CSV, TSV or Excel, chosen or dropped here."),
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
    together = ",".join(SATSCAN_SUFFIXES) if satscan else ""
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
        f"Upload {'a table' if key == 'data' else label.lower()}",
        leftSection=icon("upload"),
        variant="filled" if key == "data" else "default",
        size="xs",
        className="upload-button",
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
    zone = html.Div(
        [choose, html.Div([add, delete], className="row"), progress, html.Div(className="problem")],
        id={"zone": key},
        className="upload",
        **controls.attributes(
            data_key=key,
            data_url=dash.get_relative_path(f"/api/uploads/{KINDS[key]}"),
            data_accept=",".join(uploads.SUFFIXES[KINDS[key]]),
            data_together=together,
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
        sources[key] = Source(id=upload_id, choices={n: v for n, v in own.items() if v is not None})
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
        return cls(read, boundaries, error, settings)


def preview(opened: Opened) -> list[html.Div]:
    """For each file, the account of its reading and its first rows, to check the roles against."""
    files = {key: (table.data, table.notices) for key, table in opened.tables.items()}
    if opened.boundaries:
        files["boundaries"] = (opened.boundaries.attributes, opened.boundaries.notices)
    cards = []
    for key, (data, notices) in files.items():
        cells = data.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].apply(as_text).map(shortened)
        head = html.Thead(html.Tr([html.Th(name) for name in cells.columns]))
        body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in cells.to_numpy()])
        parts = [
            html.H2(LABELS[key][0], className="eyebrow"),
            html.Div(html.Table([head, body]), tabIndex=0),
            html.Ul([html.Li(notice) for notice in notices]),
        ]
        cards.append(html.Div(parts, className="card preview"))
    return cards


def reading_choices(key: str, source: Source) -> html.Details | None:
    """The choices that change how one file is read."""
    parts = datasets.parts(current_owner(), key, source)
    bundled = key == "data" and datasets.is_bundle(current_owner(), source)
    kind = LayerChoice if key == "boundaries" else AnalysisChoice if bundled else Reading
    fields: Mapping[str, Any] = controls.specs(kind)
    widgets = []
    for name, spec in fields.items():
        props: dict[str, Any] = {
            "id": {"choice": name, "of": key + source.id},
            "placeholder": "Automatic",
        }
        value = source.choices.get(name)
        if name == "header_row":
            widget = controls.number(spec, value, **props)
        elif name == "decimal":
            widget = controls.select(spec, value, **props)
        elif len(parts) > 1:
            widget = controls.select(spec, value, parts, **props)
        else:
            continue
        widgets.append(controls.field(f"{key}.{name}", widget))
    return controls.fold(f"Reading the {LABELS[key][0].lower()}", widgets) if widgets else None
