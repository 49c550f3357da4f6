"""The control for putting components into groups by selecting them."""

from typing import Any

from dash import html

from analysis import SsaSettings
from analysis.ssa.grouping import NOISE, TREND
from analysis.ssa.settings import MOST_COMPONENTS
from components import composer, controls

GROUPS = "ssa-groups"


def grouper(component_id: str, value: Any) -> html.Div:
    numbers = [str(k) for k in range(1, MOST_COMPONENTS + 1)]
    picker = composer.picker("to-group", numbers, "Components to put in a group", "Components")
    name = composer.name("group-name", "Name of the group", [TREND, NOISE])
    entries = controls.tags(controls.specs(SsaSettings)["groups"], value, id=component_id)
    field = controls.field("groups", entries, composer.row("group", "Group", picker, name))
    return html.Div(field, className="grouper")


composer.connect(
    "group",
    GROUPS,
    {"to-group": [], "group-name": ""},
    "(picked, name) => picked.length && (name ? `${name}: ` : '') + picked.join(', ')",
)
