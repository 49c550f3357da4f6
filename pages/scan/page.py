"""The cluster scan page: its files and controls."""

from typing import Any

import dash
from dash import html

from analysis import ScanSettings
from analysis.place.guess import guess_model
from analysis.place.settings import AreaSettings
from components import controls
from components.area_roles import area_roles, guess_area_roles
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.scan.views import VIEWS


def _guess(opened: Opened) -> dict[str, Any]:
    roles = guess_area_roles(opened)
    return roles | {"model": guess_model(opened.tables["data"].data, roles)}


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    fields = area_roles(opened, values)
    fields.insert(-1, controls.setting(ScanSettings, "model", values, controls.segments))
    fields.append(controls.confirm("Confirm and scan"))
    return [controls.fold("Columns and model", fields, open=not confirmed)]


def _side(values: Values) -> list[Any]:
    def setting(name: str, widget: Any, **props: Any) -> html.Div:
        return controls.setting(ScanSettings, name, values, widget, **props)

    return [
        html.H2("Search", className="eyebrow"),
        setting("direction", controls.segments),
        setting("max_share", controls.percent_slider),
        setting("max_radius", controls.number, placeholder="No limit"),
        controls.fold(
            "Simulation and significance",
            [setting(name, controls.number) for name in ("replicates", "seed", "level")],
        ),
    ]


PAGE = Page(
    "scan",
    VIEWS,
    files={"boundaries": "", "population": "Population in another file"},
    roles=(*AreaSettings.model_fields, "model"),
    guess=_guess,
    form=_form,
    side=_side,
    live=("level",),
    per_table=("max_radius",),
    shares=AreaSettings,
)
dash.register_page(
    __name__,
    path="/scan",
    name="Cluster scan",
    title="Cluster scan · EpiLoupe",
    group="Place",
    order=0,
    picture="icons/scan.svg",
    description="Where are there more cases, or fewer, than chance explains? Kulldorff's scan "
    "statistic tries circles of every size and allows for having tried them all.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
