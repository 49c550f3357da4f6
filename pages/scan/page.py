"""The cluster scan page: its files and controls."""

from typing import Any

import dash
from dash import html

from analysis import ScanSettings
from analysis.place.settings import AreaSettings
from analysis.scan.input.guess import guess_scan
from components import controls
from components.area_roles import area_roles
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.scan.views import VIEWS

COLUMNS = ("time", "category", "value", "weight", "follow_up", "censored", "event")
OWN_ROLES = ("model", "timing", *COLUMNS, "category_order", "unknown", "log", "population_time")
PERIOD = {
    "start": controls.text,
    "end": controls.text,
    "time_unit": controls.select,
    "time_step": controls.number,
    "weeks": controls.select,
}
REPORTING = {
    "display": controls.segments,
    "max_report_share": controls.number,
    "max_report_radius": controls.number,
    "bootstraps": controls.number,
    "replays": controls.number,
}


def _guess(opened: Opened) -> dict[str, Any]:
    apart = opened.tables.get("population")
    return opened.settings or guess_scan(
        opened.tables["data"].data, apart.data if apart else None, opened.boundaries
    )


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    def setting(name: str, widget: Any, *args: Any) -> html.Div:
        return controls.setting(ScanSettings, name, values, widget, *args)

    columns = list(opened.tables["data"].data.columns)
    *usual, others = area_roles(opened, values, ScanSettings)
    fields = [setting("model", controls.choice), *usual]
    fields += [setting(name, controls.select, columns) for name in COLUMNS]
    fields += [setting(name, controls.tags) for name in ("category_order", "unknown")]
    fields.append(setting("log", controls.segments))
    if apart := opened.tables.get("population"):
        fields.append(setting("population_time", controls.select, list(apart.data.columns)))
    fields += [others, controls.confirm("Confirm and scan")]
    return [
        controls.fold("Kind of data and columns", fields, open=not confirmed),
        setting("timing", controls.choice),
    ]


def _side(values: Values) -> list[Any]:
    def setting(name: str, widget: Any, **props: Any) -> html.Div:
        return controls.setting(ScanSettings, name, values, widget, **props)

    def folded(title: str, widgets: dict[str, Any]) -> html.Details:
        return controls.folded(ScanSettings, title, values, widgets)

    return [
        setting("direction", controls.segments),
        setting("shape", controls.segments),
        *(setting(name, controls.number) for name in ("penalty", "nearest")),
        setting("mid_p", controls.number, placeholder="No restriction"),
        setting("max_share", controls.percent_slider),
        setting("max_radius", controls.number, placeholder="No limit"),
        setting("max_duration", controls.number, placeholder="Half the period"),
        setting("trend", controls.choice),
        setting("weekday", controls.segments),
        folded("Study period", PERIOD),
        folded("Reporting", REPORTING),
        folded(
            "Simulation and significance",
            dict.fromkeys(("replicates", "seed", "level", "alert"), controls.number),
        ),
    ]


PAGE = Page(
    "scan",
    VIEWS,
    files={
        "boundaries": "",
        "population": "Population in another file",
        "neighbours": "Neighbours, for flexible windows",
        "centres": "A grid of centres",
    },
    roles=(*OWN_ROLES, *AreaSettings.model_fields),
    guess=_guess,
    form=_form,
    side=_side,
    live=("level", "alert"),
    per_table=(
        *PERIOD,
        *("max_radius", "max_duration", "trend", "weekday", "alert", "shape"),
        *("display", "max_report_share", "max_report_radius"),
    ),
    shares=AreaSettings,
    satscan=True,
    hints={"data": "CSV, Excel and most exports; or SaTScan's files with their .prm."},
)
dash.register_page(
    __name__,
    path="/scan",
    name="Cluster scan",
    title="Cluster scan · EpiLoupe",
    group="Place",
    order=0,
    picture="icons/scan.svg",
    description="Where and when are there more cases, later stages or shorter survival than "
    "chance explains? Kulldorff's scan statistic tries every window and allows for having done so.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
