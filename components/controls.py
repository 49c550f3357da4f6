"""Widgets made from pydantic settings, each with its help and a place for its error."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Input, clientside_callback, ctx, dcc, html
from dash.development.base_component import Component

from analysis.settings import Settings

SETTINGS = {"setting": ALL}
"""The pattern that matches every setting's widget."""

Spec = Mapping[str, Any]


@cache
def specs(model: type[Settings]) -> dict[str, Spec]:
    """Each field's JSON schema, with the bounds of optional fields brought to the top."""
    fields = model.model_json_schema()["properties"]
    found = {name: spec | spec.get("anyOf", [{}])[0] for name, spec in fields.items()}
    for spec in found.values():
        if spec["type"] == "boolean":
            spec["options"] = [["false", "No"], ["true", "Yes"]]
    return found


def shown(spec: Spec, values: Mapping[str, Any], name: str) -> Any:
    """What a field's widget holds: its value in `values`, or its default."""
    value = values.get(name, spec.get("default"))
    return str(value).lower() if isinstance(value, bool) else value


def given(entries: Sequence[Mapping[str, Any]], key: str = "setting") -> dict[str, Any]:
    """Values by name from a callback's list of matched widgets. Blank ones are None."""
    values = {entry["id"][key]: entry.get("value") for entry in entries}
    return {name: None if value == "" else value for name, value in values.items()}


def current_settings() -> dict[str, Any]:
    """The settings, inside a callback that has `SETTINGS` among its inputs or states."""
    for matched in (*ctx.inputs_list, *ctx.states_list):
        if isinstance(matched, list) and matched and "setting" in matched[0]["id"]:
            return given(matched)
    return {}


def attributes(**values: Any) -> dict[str, Any]:
    """HTML attributes, such as `data_key` and `aria_label`, under their hyphenated names."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def field(name: str, *children: Component, when: Any = None) -> html.Div:
    """A control, and below it any error whose `control` is `name`.

    It is hidden unless the settings named in `when` each have one of the values given there.
    """
    problem = html.Div(className="problem")
    marks = attributes(data_field=name)
    if when:
        marks["data-when"] = " ".join([*when, *(f"{k}={each}" for k in when for each in when[k])])
    return html.Div([*children, problem], className="field", **marks)


def only(when: Any, part: Component) -> Component:
    """`part`, hidden as a field would be."""
    return field("", part, when=when) if when else part


def fold(title: str, children: Sequence[Any], **options: Any) -> html.Details:
    return html.Details([html.Summary(title), html.Div(children, className="stack")], **options)


def select(spec: Spec, value: Any, choices: Sequence[str] | None = None, **props: Any) -> Component:
    """A choice among `choices`, or the field's own options; of several, for a list."""
    labels = dict(spec["options"]) if choices is None else {choice: choice for choice in choices}
    several = spec.get("type") == "array"
    if several:
        value = [each for each in value or () if each in labels]
    defaults = {
        "placeholder": None if several and value else "None",
        "searchable": several or len(labels) > 8,
        "clearable": True,
    }
    return (dmc.MultiSelect if several else dmc.Select)(
        data=[{"value": key, "label": label} for key, label in labels.items()],
        value=value if several or value in labels else None,
        clearButtonProps={"aria-label": f"Clear {spec['title']}"},
        **_labelled(spec) | defaults | props,
    )


def number(spec: Spec, value: Any, **props: Any) -> Component:
    """A typed number. Out-of-range values are reported, not silently clamped."""
    return dmc.NumberInput(
        value="" if value is None else value,
        allowDecimal=spec["type"] == "number",
        allowedDecimalSeparators=["."],
        hideControls=True,
        debounce=True,
        **_labelled(spec) | props,
    )


def text(spec: Spec, value: Any, **props: Any) -> Component:
    return dmc.TextInput(value=value or "", debounce=True, **_labelled(spec) | props)


def tags(spec: Spec, value: Any, **props: Any) -> Component:
    """A list of typed entries."""
    return dmc.TagsInput(
        value=[str(each) for each in value or ()], splitChars=[], **_labelled(spec) | props
    )


def confirm(label: str) -> Component:
    """The button that accepts the column roles."""
    return dmc.Button(label, id="confirm", fullWidth=True)


def segments(spec: Spec, value: Any, **props: Any) -> Component:
    control = dmc.SegmentedControl(
        data=[{"value": key, "label": label} for key, label in spec["options"]],
        value=value,
        fullWidth=True,
        size="xs",
        **attributes(aria_label=spec["title"]) | props,
    )
    return _wrapped(spec, control)


def percent_slider(spec: Spec, value: float, **props: Any) -> Component:
    """A share in whole percents, sent on release."""
    top = spec["maximum"]
    slider = dcc.Slider(
        min=0.01,
        max=top,
        step=0.01,
        value=value,
        marks={share: f"{share:.0%}" for share in (0.01, top / 2, top)},
        tooltip={"transform": "percent", "always_visible": True, "placement": "top"},
        allow_direct_input=False,
        **props,
    )
    return _wrapped(
        spec, html.Div(slider, className="valued", **attributes(data_slider=spec["title"]))
    )


def setting(
    model: type[Settings],
    name: str,
    values: Mapping[str, Any],
    widget: Any,
    *args: Any,
    **props: Any,
) -> html.Div:
    """The field `name` of `model` as `widget`, showing its value in `values` or its default."""
    spec = specs(model)[name]
    control = widget(spec, shown(spec, values, name), *args, id={"setting": name}, **props)
    return field(name, control, when=model.applies.get(name))


def folded(
    model: type[Settings], title: str, values: Mapping[str, Any], widgets: Mapping[str, Any]
) -> html.Details:
    """A fold of settings, each as its widget."""
    return fold(title, [setting(model, name, values, widget) for name, widget in widgets.items()])


def choice(spec: Spec, value: Any, **props: Any) -> Component:
    """One of the field's options, which cannot be left blank."""
    return select(spec, value, clearable=False, allowDeselect=False, **props)


def _labelled(spec: Spec) -> dict[str, Any]:
    return {
        "label": spec["title"],
        "description": spec["description"],
        "inputWrapperOrder": ["label", "input", "description"],
        "size": "sm",
    }


def _wrapped(spec: Spec, control: Component) -> Component:
    return dmc.InputWrapper(control, labelElement="div", **_labelled(spec))


clientside_callback(ClientsideFunction("controls", "showProblem"), Input("problem", "data"))
