"""From the result on show to a page's sentences, figures and tables."""

from collections.abc import Sequence
from typing import Any

from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
    set_props,
)

from analysis.errors import InputError
from analysis.examples import EXAMPLES
from analysis.results import Caution
from backend import datasets, runs
from backend.web import current_owner
from components import sections, slider
from components.page import Page
from components.progress import shown_job, shown_result
from components.sections import Updates, Writer
from components.views import Export, Grid, Map, Result, Section


def connect(page: Page) -> None:
    """Register a page's callbacks. Call it once, on import."""
    _connect_run(page)
    _connect_live(page)
    choices = _choices(page)
    clientside_callback(ClientsideFunction("slider", "follow"), Input(page.id("stops"), "data"))
    clientside_callback(
        f"(...all) => dash_clientside.controls.rememberView('{page.method}', {choices}, ...all)",
        Input(page.id("section"), "value"),
        *(Input(page.id(name), "value") for name in choices),
    )
    _connect_maps(page)
    for section in _own_sections(page):
        _connect_download(page, section)
        for export in section.exports:
            _connect_export(page, section, export)
        for table in section.grids:
            if table.selects:
                clientside_callback(
                    f"(rows) => rows?.[0]?.{table.row_id} ?? dash_clientside.no_update",
                    Output(page.id(table.selects), "value", allow_duplicate=True),
                    Input(page.id(section.name, table.name), "selectedRows"),
                    prevent_initial_call=True,
                )


def _own_sections(page: Page) -> list[Section]:
    return [section for section in page.views.sections if not section.method]


def _choices(page: Page) -> list[str]:
    return [name for section in page.views.sections for name in section.choices]


def _live_controls(page: Page, kind: type[Input] | type[State]) -> list[Any]:
    """What `_live_settings` takes."""
    own = [page.id(name) for name in (*page.views.sliders, *_choices(page))]
    widgets: list[Any] = [*own, *({"setting": name} for name in page.live)]
    return [kind(page.id("stops"), "data"), *(kind(widget, "value") for widget in widgets)]


def _live_settings(page: Page, given: Sequence[Any]) -> dict[str, Any]:
    stops, *values = given
    live = dict(zip((*page.views.sliders, *_choices(page), *page.live), values, strict=True))
    for name in page.views.sliders:
        position = live.pop(name)
        if name in stops["sliders"] and not stops["sliders"][name].get("costly"):
            live[name] = slider.setting_at(position, stops["sliders"][name])
    return {name: None if value == "" else value for name, value in live.items()}


def _connect_run(page: Page) -> None:
    """Everything that the live settings do not change, and the values that they may take."""
    sliders, choices = page.views.sliders, _choices(page)
    write = Writer(
        *((page.id(part), "children") for part in ("title", "size", "cautions")),
        (page.id("stops"), "data"),
        *((page.id(name), prop) for name in sliders for prop in ("max", "marks", "value")),
        *((page.id(name), prop) for name in choices for prop in ("data", "value")),
        *(target for each in _own_sections(page) for target in sections.fixed_targets(page, each)),
        (page.id("method"), "children"),
        *sections.tab_targets(page, page.views.sections),
    )

    @callback(
        write.outputs,
        Input("shown", "data"),
        State(page.id("stops"), "data"),
        [State(page.id(name), "value") for name in (*sliders, *choices)],
    )
    def show_run(shown: str, before: Any, *values: Any) -> list[Any]:
        result, sources = shown_result(shown, {}), shown_job(shown).request.sources
        cautions = [html.Li(each) for each in result.notices if isinstance(each, Caution)]
        updates: Updates = {
            (page.id("title"), "children"): datasets.title(current_owner(), sources),
            (page.id("size"), "children"): page.views.totals(result),
            (page.id("cautions"), "children"): cautions,
            (page.id("method"), "children"): _account(page, result, sources),
        }
        for section in _own_sections(page):
            updates |= sections.draw_fixed(page, section, result, shown)
        updates |= sections.show_tabs(page, page.views.sections, result)
        standing = dict(zip((*sliders, *choices), values, strict=True))
        return write(updates | _ranges(page, result, sources["data"].id, before, standing))


def _ranges(page: Page, result: Result, table: str, before: Any, values: dict[str, Any]) -> Updates:
    """The live controls for a new run. They keep their values unless the table is another."""
    same_table, updates, sliders = before["table"] == table, Updates(), {}
    for name, stops in page.views.stops(result).items():
        own = page.id(name)
        if name in page.views.sliders:
            old = before["sliders"].get(name) if same_table else None
            updates[own, "max"] = max(len(stops.values) - 1, 1)
            updates[own, "marks"] = stops.marks
            if (position := slider.moved(values[name], old, stops)) != values[name]:
                updates[own, "value"] = position  # and else not, as it may have moved since
            start = slider.position_of(stops.start, stops)
            sliders[name] = {
                "values": stops.values,
                "labels": stops.labels,
                "start": start,
                "costly": stops.costly,
            }
        else:
            options = dict(zip(map(str, stops.values), stops.labels, strict=True))
            updates[own, "data"] = [{"value": key, "label": options[key]} for key in options]
            updates[own, "value"] = _still_valid(values[name], options, same_table)
    return updates | {(page.id("stops"), "data"): {"table": table, "sliders": sliders}}


def _still_valid(chosen: Any, options: dict[str, str], same_table: bool) -> Any:
    if isinstance(chosen, list):
        return [key for key in chosen if same_table and (key in options or not options)]
    return chosen if same_table and chosen in options else None


def _account(page: Page, result: Result, sources: datasets.Sources) -> list[Any]:
    read = datasets.load(current_owner(), sources)
    notices = [notice for each in read.values() for notice in each.notices]
    notices += [notice for notice in result.notices if not isinstance(notice, Caution)]
    example = EXAMPLES.get(sources["data"].id)
    return [
        html.H3("Data"),
        html.P(example.credit) if example else None,
        html.Ul([html.Li(notice) for notice in notices]),
        html.H3("Method"),
        *map(html.P, page.views.method(result)),
        html.H3("References"),
        html.Ul([html.Li(reference) for reference in page.views.references]),
    ]


def _connect_live(page: Page) -> None:
    """The finding and the section in view. One with its own method is only told the settings."""
    own = _own_sections(page)
    write = Writer(
        (page.id("headline"), "children"),
        (page.id("finding"), "children"),
        (page.id("problem"), "children"),
        *(target for section in own for target in sections.live_targets(page, section)),
        *((page.id(each.name, "wanted"), "data") for each in page.views.sections if each.method),
    )

    @callback(
        write.outputs,
        Input(page.id("section"), "value"),
        [Input(page.id(section.name, "table"), "value") for section in own],
        _live_controls(page, Input),
        [State({"setting": name}, "value") for name in page.ahead],
        State("shown", "data"),
    )
    def show_live(in_view: str, *values: Any) -> list[Any]:
        tabs, shown = values[: len(own)], values[-1]
        controls = values[len(own) : -1 - len(page.ahead)]
        live, request = _live_settings(page, controls), shown_job(shown).request
        _start_costly(page, controls, values[-1 - len(page.ahead) : -1])
        try:
            result = runs.result(current_owner(), request, live)
            updates: Updates = {
                (page.id("headline"), "children"): page.views.headline(result),
                (page.id("finding"), "children"): page.views.finding(result),
                (page.id("problem"), "children"): "",
            }
            if _suits(page, page.views.sections, in_view, result, "section"):
                updates[page.id(in_view, "wanted"), "data"] = {"shown": shown, "live": live}
            for section, tab in zip(own, tabs, strict=True):
                if section.name == in_view:
                    _suits(page, section.grids, tab, result, section.name, "table")
                    updates |= sections.draw(page, section, result, shown, tab)
        except InputError as error:
            said = {
                "headline": "No result at these settings",
                "finding": "",
                "problem": error.message,
            }
            updates = {(page.id(part), "children"): text for part, text in said.items()}
        return write(updates)


def _suits(
    page: Page, parts: Sequence[Section | Grid], in_view: str, result: Result, *tabs: str
) -> bool:
    """Whether the tab in view suits this run. If not, the first one is opened."""
    suits = all(each.applies(result) for each in parts if each.name == in_view)
    if not suits:
        set_props(page.id(*tabs), {"value": parts[0].name})
    return suits


def _start_costly(page: Page, controls: Sequence[Any], asked: Sequence[Any]) -> None:
    """Copy a costly slider's value to its hidden setting, which starts a run."""
    for name, before in zip(page.ahead, asked, strict=True):
        stops = controls[0]["sliders"].get(name, {})
        if stops.get("costly"):
            value = slider.setting_at(controls[1 + page.views.sliders.index(name)], stops)
            if value != (stops["values"][stops["start"]] if before in (None, "") else before):
                set_props({"setting": name}, {"value": value})


def _connect_download(page: Page, section: Section) -> None:
    @callback(
        Output(page.id(section.name, "file"), "data"),
        Input(page.id(section.name, "download"), "n_clicks"),
        State(page.id(section.name, "table"), "value"),
        State("shown", "data"),
        _live_controls(page, State),
        prevent_initial_call=True,
    )
    def download(_clicks: int, name: str, shown: str, *values: Any) -> Any:
        return sections.csv_file(shown_result(shown, _live_settings(page, values)), name)


def _connect_export(page: Page, section: Section, export: Export) -> None:
    @callback(
        Output(page.id(section.name, "file"), "data", allow_duplicate=True),
        Input(sections.export_id(page, export), "n_clicks"),
        State("shown", "data"),
        _live_controls(page, State),
        prevent_initial_call=True,
    )
    def download(_clicks: int, shown: str, *values: Any) -> Any:
        content = export.make(shown_result(shown, _live_settings(page, values)))
        return dcc.send_bytes(content, export.file)


def _connect_maps(page: Page) -> None:
    """One callback for each base: Dash keeps only one of those with the same inputs."""
    links: dict[tuple[str, str], list[str]] = {}
    for section in page.views.sections:
        for chart in section.figures:
            if isinstance(chart, Map):
                grid = page.id(section.name, chart.linked) if chart.linked else ""
                links.setdefault((sections.base_id(page, chart), grid), []).append(
                    page.id(chart.name)
                )
    for (base, grid), graphs in links.items():
        clientside_callback(
            f"(base, rows) => {graphs}.forEach((id) => dash_clientside.map.link(base, rows, id, "
            f"'{grid}'))",
            Input(base, "data"),
            *([Input(grid, "selectedRows")] if grid else []),
        )
