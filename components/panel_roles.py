"""The form for a table of groups over time: its columns, its periods, and merging its groups."""

from typing import Any

from dash import Input, Output, State, callback, html

from analysis.errors import InputError
from analysis.place.settings import MapSettings
from analysis.series.cells import group_labels
from analysis.series.groups import JOINT
from analysis.series.settings import PanelSettings
from analysis.shaping.conditions import suggestions
from analysis.table import Table
from backend.datasets import Source
from components import composer, controls
from components.page import Values
from components.upload import Opened


def _labels(opened: Opened, time: str | None, series: str | None, value: str | None) -> list[str]:
    try:
        table = Table.of(opened.tables.get("data"), "data")
        return group_labels(table, PanelSettings(time=time, series=series, value=value))
    except InputError:
        return []


def panel_roles(opened: Opened, values: Values, maps: bool = False) -> list[Any]:
    own = list(opened.tables["data"].data.columns)
    people = list(opened.tables.get("population", opened.tables["data"]).data.columns)

    def choice(name: str, choices: list[str] | None = None, **props: Any) -> html.Div:
        model = MapSettings if name in MapSettings.model_fields else PanelSettings
        return controls.setting(model, name, values, controls.select, choices, **props)

    within_year = choice("within_year", own)
    others = [
        *[within_year] * (not values.get("within_year")),
        choice("measure", placeholder="Automatic"),
        choice("repeats", placeholder="Refuse"),
        choice("weeks", placeholder="Automatic"),
        choice("absent", placeholder="A gap"),
    ]
    if maps and opened.boundaries:
        others.append(choice("boundary_id", list(opened.boundaries.attributes.columns)))
    elif maps:
        others.append(choice("atlas"))
    return [
        choice("time", own),
        *[within_year] * bool(values.get("within_year")),
        choice("series", own),
        choice("value", own),
        choice("population", people),
        controls.fold("Other choices", others),
    ]


def periods_and_groups(opened: Opened, values: Values) -> list[Any]:
    labels = _labels(opened, *map(values.get, ("time", "series", "value")))

    def setting(name: str, widget: Any, *args: Any, **props: Any) -> html.Div:
        return controls.setting(PanelSettings, name, values, widget, *args, **props)

    stretch = [
        setting("start", controls.text, placeholder="First"),
        setting("end", controls.text, placeholder="Last"),
    ]
    return [
        html.H2("Periods and groups", className="eyebrow"),
        html.Div(stretch, className="pair"),
        setting("where", controls.select, suggestions(opened.tables["data"].data), limit=200),
        setting("exclude", controls.select, labels),
        setting("merge", controls.tags),
        controls.field(
            "to-merge",
            composer.row(
                "merge",
                "Merge",
                composer.picker("to-merge", labels, "Groups to merge", "Pick groups"),
            ),
        ),
        setting("age_band", controls.number, placeholder="As they are"),
    ]


@callback(
    Output({"setting": "exclude"}, "data"),
    Output("to-merge", "data"),
    Input({"setting": "time"}, "value"),
    Input({"setting": "series"}, "value"),
    Input({"setting": "value"}, "value"),
    State("dataset", "data"),
    prevent_initial_call=True,
)
def _list_groups(
    time: str | None, series: str | None, value: str | None, dataset: Any
) -> tuple[list[str], ...]:
    labels = _labels(Opened.of({"data": Source(**dataset["sources"]["data"])}), time, series, value)
    return labels, labels


composer.connect(
    "merge",
    {"setting": "merge"},
    {"to-merge": []},
    f"(picked) => picked.length > 1 && picked.join(' {JOINT} ')",
)
