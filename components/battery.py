"""The controls that choose the global tests and their parameters."""

from dash import html

from analysis.spatial.settings import BatterySettings
from components import controls
from components.page import Values

TRIED = ("tests", "people_tried", "cases_tried", "scales_tried")


def battery_fold(values: Values) -> html.Details:
    widgets = {"tests": controls.select} | dict.fromkeys(TRIED[1:], controls.tags)
    widgets |= dict.fromkeys(("weights", "kernel"), controls.choice)
    return controls.folded(BatterySettings, "Tests and their parameters", values, widgets)
