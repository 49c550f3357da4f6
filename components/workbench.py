"""An analysis page from its declaration: controls at the side, results beside them."""

from collections.abc import Callable, Sequence
from typing import Any

import dash
import dash_mantine_components as dmc
from dash import dcc, html

from components import controls, follow_up, inputs, outputs, sections
from components.inputs import Form
from components.page import Page, PageState
from components.progress import status_bar


def workbench(module: str, page: Page) -> Callable[..., html.Div]:
    """Register the callbacks of the page that `module` registered, and give its layout."""
    outputs.connect(page)
    for section in page.views.sections:
        if section.method:
            follow_up.connect(page, section)

    def layout(state: str = "", left_at: dict[str, str] | None = None, **_: Any) -> html.Div:
        entry = dash.page_registry[module]
        address = state or (left_at or {}).get(entry["relative_path"], "")
        restored = PageState.from_address(page, address)
        shares = page.shares.__name__ if page.shares else ""
        adopted = None if state else restored.adopting(page, (left_at or {}).get(shares, ""))
        restored = adopted or restored
        form = Form.of(
            page,
            restored.sources,
            restored.settings,
            confirmed=restored.confirmed,
            guess=bool(adopted),
        )
        return html.Div(
            [inputs.side(page, entry["name"], restored, form), _results(page, restored, form)],
            className="workbench",
            key=page.method,
            **controls.attributes(
                data_method=page.method, data_path=entry["relative_path"], data_shares=shares
            ),
        )

    return layout


def _results(page: Page, state: PageState, form: Form) -> html.Div:
    source = [
        html.Strong(id=page.id("title"), className="dataset-title"),
        html.Span(id=page.id("size"), className="dataset-size"),
    ]
    finding = [
        html.P(source, className="source"),
        html.H2(id=page.id("headline"), className="headline"),
        html.P(id=page.id("finding"), className="finding"),
        html.Ul(id=page.id("cautions"), className="cautions"),
    ]
    body = [
        html.Section(finding, className="verdict"),
        _sliders(page, state),
        html.P(id=page.id("problem"), className="problem live-problem", role="alert"),
        _sections(page, state),
        html.Section(id=page.id("method"), className="card prose method"),
    ]
    return html.Div(
        [
            status_bar(state.shown),
            html.Div(form.preview, id="preview"),
            html.Div(body, className="outcome"),
        ],
        id="results",
        className="results running" + " empty" * (not state.shown),
    )


def _sliders(page: Page, state: PageState) -> html.Section:
    """Until the first result gives them stops, sliders have one: their value in the address."""
    names = page.views.sliders
    live = page.settings.parse(state.live)
    stops = {
        "table": state.sources["data"].id,
        "sliders": {
            name: {"values": [getattr(live, name)]} for name in names if name in state.live
        },
    }
    elsewhere = {*page.aside, *(name for each in page.views.sections for name in each.sliders)}
    here = [name for name in names if name not in elsewhere]
    return _slider_card(page, here, dcc.Store(id=page.id("stops"), data=stops))


def _slider_card(page: Page, names: Sequence[str], *more: Any) -> html.Section:
    return html.Section(
        [*(page.slider(name) for name in names), *more],
        className="card sliders" + " several" * (len(names) > 1),
        hidden=not names,
    )


def _sections(page: Page, state: PageState) -> dmc.Tabs:
    names = [section.name for section in page.views.sections]
    children = [dmc.TabsList([sections.tab(page, each, each.name) for each in page.views.sections])]
    for section in page.views.sections:
        body = sections.body(page, section, state)
        if section.method:
            body = [follow_up.frame(page, section, body)]
        if section.sliders:
            body.insert(0, _slider_card(page, section.sliders))
        children.append(dmc.TabsPanel(html.Div(body, className="stack"), value=section.name))
    return dmc.Tabs(
        children[len(names) == 1 :],
        id=page.id("section"),
        value=state.section if state.section in names else names[0],
        keepMountedMode="display-none",  # Dash loses updates to parts that are not yet mounted
        className="sections",
    )
