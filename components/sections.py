"""A section's figures and tables on the page, and the callback outputs that fill them."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import dash_mantine_components as dmc
from dash import Output, dcc, html, no_update

from components import controls
from components.cards import figure_card, grid
from components.page import Page, PageState
from components.progress import shown_result
from components.slider import live_choice
from components.tables import to_csv
from components.views import Chart, Export, Grid, Map, Mapped, Result, Section, always

Updates = dict[tuple[str, str], Any]
"""New values, by component id and property."""


class Writer:
    """A callback's outputs by id and property, so that it can leave out those that stay."""

    def __init__(self, *targets: tuple[str, str]) -> None:
        self.targets = targets
        self.outputs = [Output(*target) for target in targets]

    def __call__(self, updates: Updates) -> list[Any]:
        return [updates.get(target, no_update) for target in self.targets]


def body(page: Page, section: Section, state: PageState) -> list[Any]:
    specs = controls.specs(page.settings)
    lead: list[Any] = [html.P(id=page.id(section.name, "sentence"))] * bool(section.sentence)
    lead += [
        page.widgets[name](page.id(name), state.live.get(name))
        if name in page.widgets
        else live_choice(page.id(name), name, specs[name], state.live.get(name))
        for name in section.choices
    ]
    figures = [figure_card(page.id(each.name), each) for each in section.figures]
    download = html.Button(
        "CSV",
        id=page.id(section.name, "download"),
        className="quiet download",
        **controls.attributes(aria_label="Download this table as CSV"),
    )
    exports = [
        html.Button(each.title, id=export_id(page, each), className="quiet")
        for each in section.exports
    ]
    tabs = dmc.TabsList([tab(page, each, section.name, each.name) for each in section.grids])
    tables = dmc.Tabs(
        [html.Div([tabs, *exports, download], className="card-head")]
        + [
            dmc.TabsPanel(grid(page.id(section.name, each.name), each), value=each.name)
            for each in section.grids
        ],
        id=page.id(section.name, "table"),
        value=section.grids[0].name,
    )
    return [
        html.Div(lead, className="section-lead") if lead else None,
        html.Div(figures, className=f"figures {page.id(section.name)}"),
        html.Section([tables, dcc.Download(id=page.id(section.name, "file"))], className="card"),
    ]


def export_id(page: Page, export: Export) -> str:
    return page.id("export", export.file.replace(".", "-"))


def tab(page: Page, part: Section | Grid, *name: str) -> dmc.TabsTab:
    return dmc.TabsTab(part.title, value=part.name, id=page.id(*name, "tab"))


def tab_targets(page: Page, parts: Sequence[Section | Grid], *within: str) -> list[tuple[str, str]]:
    """What `show_tabs` writes to."""
    optional = [each for each in parts if each.applies is not always]
    return [(page.id(*within, each.name, "tab"), "display") for each in optional]


def show_tabs(page: Page, parts: Sequence[Section | Grid], result: Result, *within: str) -> Updates:
    return {
        (page.id(*within, each.name, "tab"), "display"): "flex" if each.applies(result) else "none"
        for each in parts
    }


def live_targets(page: Page, section: Section) -> Iterator[tuple[str, str]]:
    """What `draw` writes to."""
    if section.sentence:
        yield page.id(section.name, "sentence"), "children"
    for each in section.figures:
        if isinstance(each, Map) or not each.fixed:
            yield page.id(each.name), "figure"
    for table in section.grids:
        yield page.id(section.name, table.name), "rowData"


def draw(page: Page, section: Section, result: Result, shown: str, tab: str) -> Updates:
    """The section at the live settings. Of its tables, only the one in view or on the map."""
    updates = Updates()
    if not section.applies(result):
        return updates
    if section.sentence:
        updates[page.id(section.name, "sentence"), "children"] = section.sentence(result)
    wanted: set[str | None] = {tab}
    for each in section.figures:
        if isinstance(each, Chart) and not each.fixed and each.applies(result):
            updates[page.id(each.name), "figure"] = each.draw(result)
        elif isinstance(each, Map) and (drawn := laid_out(each.lay_out, shown)):
            updates[page.id(each.name), "figure"] = (
                each.draw(drawn, result) if each.draw else drawn.overlay(result)
            )
            wanted.add(each.linked)
    for table in section.grids:
        if table.name in wanted and table.applies(result):
            updates[page.id(section.name, table.name), "rowData"] = table.rows(result, table.name)
    return updates


def fixed_targets(page: Page, section: Section) -> Iterator[tuple[str, str]]:
    """What `draw_fixed` writes to."""
    yield from tab_targets(page, section.grids, section.name)
    for export in section.exports:
        yield export_id(page, export), "hidden"
    for table in section.grids:
        yield page.id(section.name, table.name), "columnDefs"
    for each in section.figures:
        if isinstance(each, Map):
            yield page.id(each.name, "base"), "data"
            yield page.id(each.name, "card"), "hidden"
            if each.linked:
                yield page.id(section.name, each.linked), "selectedRows"
            continue
        if each.applies is not always:
            yield page.id(each.name, "card"), "hidden"
        if each.fixed:
            yield page.id(each.name), "figure"


def draw_fixed(page: Page, section: Section, result: Result, shown: str) -> Updates:
    """What no live setting changes."""
    if not section.applies(result):
        return {}
    updates: Updates = {
        (page.id(section.name, table.name), "columnDefs"): table.columns(result, table.name)
        for table in section.grids
        if table.applies(result)
    }
    updates |= show_tabs(page, section.grids, result, section.name)
    for export in section.exports:
        updates[export_id(page, export), "hidden"] = not export.applies(result)
    for each in section.figures:
        if isinstance(each, Map):
            drawn = laid_out(each.lay_out, shown)
            if base_id(page, each) == page.id(each.name, "base"):
                updates[base_id(page, each), "data"] = drawn and drawn.base(result)
            updates[page.id(each.name, "card"), "hidden"] = drawn is None
            if each.linked:
                updates[page.id(section.name, each.linked), "selectedRows"] = []
            continue
        updates[page.id(each.name, "card"), "hidden"] = not each.applies(result)
        if each.fixed and each.applies(result):
            updates[page.id(each.name), "figure"] = each.draw(result)
    return updates


def base_id(page: Page, chart: Map) -> str:
    """The store of the page's first map that is laid out like this one."""
    figures = (each for section in page.views.sections for each in section.figures)
    return next(
        page.id(each.name, "base")
        for each in figures
        if isinstance(each, Map) and each.lay_out == chart.lay_out
    )


def csv_file(result: Result, name: str) -> Any:
    if name not in result.tables:
        return no_update
    internal = [key for key, column in result.schema[name].items() if column.internal]
    table = result.tables[name].drop(columns=internal, errors="ignore")
    return dcc.send_bytes(to_csv(table), f"{name}.csv")


@lru_cache(maxsize=8)
def laid_out(lay_out: Callable[[Result], Mapped | None], shown: str) -> Mapped | None:
    """Call it only after `shown_result`, which checks whose result this is."""
    return lay_out(shown_result(shown, {}))
