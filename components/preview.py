"""How each uploaded file was read: its figures, first rows and account, with the choices."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import html

from analysis.errors import InputError, shortened
from analysis.place.guess import guess_numeric
from analysis.reading import summary
from analysis.reading.choices import Reading
from analysis.reading.upload import Upload
from analysis.results import Caution
from analysis.shaping.settings import Shaping
from backend import datasets, uploads
from backend.datasets import Source, Sources
from backend.web import current_owner
from components import reading
from components.cards import GRID_THEME
from components.upload import LABELS, Opened

ROWS, COLUMNS, LINES = 50, 100, 15


def preview(uploaded: Sources, opened: Opened, unfolded: bool) -> html.Details:
    newest = {each: at for at, each in enumerate(uploads.owned(current_owner()))}
    keys = sorted(uploaded, key=lambda key: newest.get(uploaded[key].id, -1))
    cards = [_card(key, uploaded[key], opened) for key in keys]
    # The key makes new choices unfold it again, after the browser has folded it.
    parts = [html.Summary("Reading and shaping"), *cards]
    return html.Details(parts, open=unfolded, key=repr(uploaded))


def _card(key: str, source: Source, opened: Opened) -> html.Div:
    owner = current_owner()
    parts, table = datasets.parts(owner, key, source), opened.tables.get(key)
    plain = "member" in parts
    body: list[Any] = []
    if plain:
        # A failure is not cached, so a file that could not be read is not read again.
        shaping = source.choices.keys() & Shaping.model_fields.keys()
        as_read = _with_only(key, source, {*Reading.model_fields}) if shaping else table
        long = as_read
        if as_read and "layout" in shaping:
            long = _with_only(key, source, {*Reading.model_fields, "layout"}) or as_read
        table = table or long
        body = [
            reading.reading_choices(key, source, as_read),
            reading.shaping_choices(key, source, long),
        ]
    if table:
        cells, totals = summary.first_rows(table, ROWS, COLUMNS), summary.by_column(table, COLUMNS)
        rows = range(1, ROWS + 1) if table.rows is None else table.rows[:ROWS].tolist()
        numbered = cells.set_axis([str(row or "") for row in rows[: len(cells)]])
        body = [_figures(key, table), _grid(numbered, totals), _notices(table.notices), *body]
    elif key == "boundaries" and opened.boundaries:
        cells = opened.boundaries.attributes.iloc[:ROWS, :COLUMNS]
        body = [
            _grid(cells.set_axis(cells.index + 1), cells.head(0)),
            _notices(opened.boundaries.notices),
        ]
    elif plain and (lines := datasets.lines(owner, key, source, LINES)):
        text = "\n".join(f"{at:>3}  {line[:300]}" for at, line in enumerate(lines, 1))
        body = [html.P("The file begins:"), html.Pre(text, tabIndex=0), *body]
    choices = reading.part_choices(key, source, parts, table.reading if table else {})
    title = html.H2(LABELS[key][0], className="eyebrow")
    return html.Div([title, html.Div(choices, className="pair"), *body], className="card preview")


def _with_only(key: str, source: Source, names: set[str]) -> Upload | None:
    choices = {name: value for name, value in source.choices.items() if name in names}
    try:
        table = datasets.read(current_owner(), key, Source(id=source.id, choices=choices))
    except InputError:
        return None
    return table if isinstance(table, Upload) else None


def _figures(key: str, table: Upload) -> html.Dl:
    column = guess_numeric(table.data).get("population" if key == "population" else "cases")
    figures = summary.reconciliation(table, column)
    return html.Dl([html.Div([html.Dt(label), html.Dd(figure)]) for figure, label in figures])


def _notices(notices: list[str]) -> html.Ul:
    return html.Ul(
        [html.Li(each, className="caution" * isinstance(each, Caution)) for each in notices]
    )


def _grid(cells: pd.DataFrame, totals: pd.DataFrame) -> html.Div:
    """Fields go by position: a heading may hold dots, which the grid would read as a path."""

    def records(frame: pd.DataFrame) -> list[dict[str, str]]:
        rows = frame.itertuples(name=None)
        return [{f"c{at}": shortened(cell) for at, cell in enumerate(row)} for row in rows]

    longest = pd.concat([cells, totals]).map(len).max().clip(upper=32)
    columns = [{"field": "c0", "headerName": "Row", "width": 70, "pinned": "left"}]
    columns += [
        {
            "field": f"c{at}",
            "headerName": name,
            "headerTooltip": name,
            "width": 36 + int(8.6 * max(longest[name], min(len(name), 24))),
        }
        for at, name in enumerate(cells.columns, 1)
    ]
    options = {
        "pinnedTopRowData": records(totals),
        "rowClassRules": {"summary-row": "params.node.rowPinned"},
        "rowHeight": 26,
        "headerHeight": 30,
        "theme": {"function": GRID_THEME},
    }
    grid = dag.AgGrid(
        rowData=records(cells),
        columnDefs=columns,
        defaultColDef={"sortable": False, "cellDataType": False},
        dashGridOptions=options,
        style={"height": "100%"},
    )
    return html.Div(grid, className="grid")
