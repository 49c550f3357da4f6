"""The symptom clusters page: its files and controls."""

from typing import Any

import dash
import dash_mantine_components as dmc
from dash import State, html

from analysis import SymptomSettings
from analysis.series.groups import JOINT
from analysis.shaping.conditions import suggestions
from analysis.symptoms.guess import guess_roles
from analysis.symptoms.settings import MOST_CLUSTERS, AnswerSettings
from components import composer, controls
from components.page import Page, Values
from components.upload import Opened
from components.workbench import workbench
from pages.symptoms.views import VIEWS

SEARCH = dict.fromkeys(("most_clusters", "starts", "seed"), controls.number)
TESTS = {"level": controls.number, "replicates": controls.number, "errors": controls.choice}


def _form(opened: Opened, values: Values, confirmed: bool) -> list[Any]:
    data = opened.tables["data"].data
    columns = list(data.columns)

    def setting(name: str, widget: Any, *args: Any, **props: Any) -> html.Div:
        return controls.setting(AnswerSettings, name, values, widget, *args, **props)

    roles = [
        setting("items", controls.select, columns, className="scrolling" * confirmed),
        *(
            setting(name, controls.select, columns)
            for name in ("id", "covariates", "outcomes", "categories", "area")
        ),
        setting("boundary_id", controls.select, list(opened.boundaries.attributes.columns))
        if opened.boundaries
        else setting("atlas", controls.select),
        setting("where", controls.select, suggestions(data), limit=200),
        controls.confirm("Confirm and analyse"),
    ]
    coding = [
        setting("cutoff", controls.number),
        setting("present", controls.tags),
        setting("order", controls.tags),
        setting("missing", controls.tags),
        setting("blanks", controls.segments),
    ]
    members = composer.picker("subscale-items", columns, "Items of the subscale", "Items")
    naming = composer.row("subscale", "Add", composer.name("subscale-name", "Name of the subscale"))
    subscales = [
        setting("subscales", controls.tags),
        controls.field("subscale-items", members),
        naming,
    ]
    return [
        controls.fold("Columns", roles, open=not confirmed),
        controls.fold("How answers are coded", coding, open=not confirmed),
        controls.fold("Subscales", subscales),
    ]


def _side(values: Values) -> list[Any]:
    return [
        controls.setting(SymptomSettings, "algorithm", values, controls.choice),
        controls.folded(SymptomSettings, "Search", values, SEARCH),
        controls.folded(SymptomSettings, "Tests and intervals", values, TESTS),
    ]


def _renamer(component_id: str, value: Any) -> html.Div:
    number = dmc.NumberInput(
        id="to-rename",
        value="",
        min=1,
        max=MOST_CLUSTERS,
        allowDecimal=False,
        placeholder="Number",
        flex=1,
        **controls.attributes(aria_label="Number of the cluster to rename"),
    )
    entries = controls.tags(controls.specs(SymptomSettings)["names"], value, id=component_id)
    row = composer.row("rename", "Rename", number, composer.name("new-name", "Its new name"))
    return html.Div(controls.field("names", entries, row), className="grouper")


composer.connect(
    "subscale",
    {"setting": "subscales"},
    {"subscale-items": [], "subscale-name": ""},
    f"(items, name) => items.length && `${{name.replaceAll(':', '') || 'Subscale'}}: ` + "
    f"items.join(' {JOINT} ')",
)
composer.connect(
    "rename",
    "symptoms-names",
    {"to-rename": "", "new-name": ""},
    """(number, name, at, stops, method) => {
        const count = stops.sliders.clusters.values[at];
        const which = `${method === "lca" ? "" : `${method} `}${number} of ${count}`;
        return number && number <= count && name.trim() && `${which}: ${name}`;
    }""",
    State("symptoms-clusters", "value"),
    State("symptoms-stops", "data"),
    State({"setting": "algorithm"}, "value"),
)
PAGE = Page(
    "symptoms",
    VIEWS,
    files={"boundaries": "Boundaries, for areas"},
    roles=tuple(AnswerSettings.model_fields),
    guess=lambda opened: guess_roles(opened.tables["data"].data) | {"blanks": "missing"},
    form=_form,
    side=_side,
    live=tuple(TESTS),
    widgets={"names": _renamer},
)
dash.register_page(
    __name__,
    path="/symptoms",
    name="Symptom clusters",
    title="Symptom clusters · EpiLoupe",
    group="People",
    order=1,
    picture="icons/symptoms.svg",
    description="Which patients share a pattern of symptoms? Latent class analysis and five "
    "clustering algorithms, side by side.",
    page=PAGE,
)
layout = workbench(__name__, PAGE)
