"""The controls that correct how a file is read, and that shape its table."""

from collections.abc import Mapping
from typing import Any

from dash import html

from analysis.errors import shortened
from analysis.reading.boundaries import LayerChoice
from analysis.reading.choices import Reading
from analysis.reading.upload import Upload
from analysis.satscan.read import AnalysisChoice
from analysis.settings import Settings
from analysis.shaping.conditions import suggestions
from analysis.shaping.settings import ROWS, Shaping
from backend.datasets import Source
from components import controls

OF_SOME_FILES = (
    "header_row",
    "header_rows",
    "separator",
    "encoding",
    "totals",
    "headings",
    "unticked",
)
OF_ANY_TEXT = OF_SOME_FILES[:4]
MOST_LISTED, MOST_COLUMNS = 200, 500


def _field(
    model: type[Settings],
    key: str,
    source: Source,
    name: str,
    widget: Any,
    *args: Any,
    **props: Any,
) -> html.Div:
    spec, value = controls.specs(model)[name], source.choices.get(name)
    control = widget(spec, value, *args, id={"choice": name, "of": key + source.id}, **props)
    return controls.field(f"{key}.{name}", control)


def part_choices(
    key: str, source: Source, parts: Mapping[str, list[str]], read: Mapping[str, object]
) -> list[html.Div]:
    """The choice among a zip's files, sheets, layers or analyses, where there are several."""
    models: dict[str, type[Settings]] = {"layer": LayerChoice, "analysis": AnalysisChoice}
    return [
        _field(
            models.get(name, Reading),
            key,
            source,
            name,
            controls.select,
            names,
            placeholder=read.get(name, "Choose"),
        )
        for name, names in parts.items()
        if len(names) > 1
    ]


def reading_choices(key: str, source: Source, table: Upload | None) -> html.Details:
    """Each shows what was worked out. `table` is as read, if it could be."""
    read = table.reading if table else dict.fromkeys(OF_ANY_TEXT)
    columns = list(table.data.columns[:MOST_COLUMNS]) if table else []
    fields = []
    for name, spec in controls.specs(Reading).items():
        if name in ("member", "sheet") or (
            name in OF_SOME_FILES and name not in {*read, *source.choices}
        ):
            continue
        found = dict(spec.get("options", ())).get(read.get(name), read.get(name))
        props: dict[str, Any] = {
            "placeholder": "Automatic" if found is None else f"{found} (as found)"
        }
        widget: Any = controls.select if "options" in spec else controls.number
        if spec["type"] == "array":
            listing = {"data": columns, "limit": MOST_LISTED} if name != "missing" else {}
            widget, props = controls.tags, listing
        fields.append(_field(Reading, key, source, name, widget, **props))
    chosen = source.choices.keys() & Reading.model_fields.keys() - {"member", "sheet"}
    return controls.fold("Correct the reading", fields, open=bool(chosen))


def shaping_choices(key: str, source: Source, table: Upload | None) -> html.Details:
    """`table` is as it stands before rows are chosen. Choices outlive a failure to read it."""
    data = table.data.iloc[:, :MOST_COLUMNS] if table else None
    columns = [] if data is None else list(data.columns)
    numbers = [] if data is None else list(data.select_dtypes("number"))

    def field(name: str, widget: Any, *args: Any, **props: Any) -> html.Div:
        return _field(Shaping, key, source, name, widget, *args, **props)

    def among(name: str, names: list[str]) -> html.Div:
        value = source.choices.get(name, [])
        own = value if isinstance(value, list) else [str(value)]
        return field(name, controls.select, list(dict.fromkeys([*names, *own])), limit=MOST_LISTED)

    conditions = (
        [] if data is None else [each for each in suggestions(data) if each == shortened(each, 200)]
    )
    fields = [
        field("layout", controls.select, placeholder="Leave them"),
        field("where", controls.tags, data=conditions, limit=MOST_LISTED, acceptValueOnBlur=False),
        among("by", columns),
        among("date", columns),
        field("period", controls.select),
        among("add", [ROWS, *numbers]),
        among("age", columns),
        field("age_groups", controls.tags),
        field("gaps", controls.select, placeholder="Missing"),
        field("overlap", controls.select, placeholder="Refuse"),
    ]
    chosen = source.choices.keys() & Shaping.model_fields.keys()
    return controls.fold("Shape the table: filter, wide to long, add up", fields, open=bool(chosen))
