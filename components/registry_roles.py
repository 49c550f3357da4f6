"""The fields and files that the breast cancer model and its calibration share."""

from typing import Any

from analysis.breast.settings import Constants, TargetRoles
from analysis.settings import Settings
from components import controls
from components.page import Values

FILES = dict.fromkeys(("background", "screening", "deaths", "population"), "Your own inputs")
HINTS = {"population": "Women by age and year. Only its shape matters."}
ROLES = tuple(TargetRoles.model_fields)
REGISTRY = {
    "scored_to": controls.number,
    "women": controls.number,
    "standard": controls.choice,
    "seed": controls.number,
}


def target_roles(model: type[Settings], columns: list[str], values: Values) -> list[Any]:
    return [controls.setting(model, name, values, controls.select, columns) for name in ROLES]


def constants_fold(model: type[Settings], values: Values) -> Any:
    widgets = dict.fromkeys(Constants.model_fields, controls.number)
    return controls.folded(model, "Fitted and assumed constants", values, widgets)
