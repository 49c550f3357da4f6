"""The form that says which column of a table of areas plays which role."""

from collections.abc import Mapping
from typing import Any

from analysis.place.guess import guess_roles
from analysis.place.settings import AreaSettings
from components import controls
from components.upload import Opened

ALWAYS_SHOWN = ("id", "cases")


def guess_area_roles(opened: Opened) -> dict[str, Any]:
    apart = opened.tables.get("population")
    return guess_roles(opened.tables["data"].data, apart.data if apart else None, opened.boundaries)


def area_roles(
    opened: Opened, values: Mapping[str, Any], model: type[AreaSettings] = AreaSettings
) -> list[Any]:
    """Roles that are filled in stand in plain view; the rest fold away."""
    own = list(opened.tables["data"].data.columns)
    apart = list(opened.tables["population"].data.columns) if "population" in opened.tables else []
    choices: dict[str, list[str] | None] = {
        "id": own,
        "cases": own,
        "population": apart or own,
        "expected": apart or own,
        "controls": own,
        "covariates": own,
        "name": own,
        **dict.fromkeys(("lat", "lon", "x", "y"), list(dict.fromkeys(own + apart))),
    }
    if opened.boundaries:
        choices["boundary_id"] = list(opened.boundaries.attributes.columns)
    else:
        choices["atlas"] = None
    if apart:
        choices |= {"population_id": apart, "unlisted": None}

    shown = {*ALWAYS_SHOWN, *(name for name in choices if values.get(name))}
    if not shown & {"expected", "controls"}:
        shown.add("population")
    fields = {
        name: controls.setting(model, name, values, controls.select, columns)
        for name, columns in choices.items()
    }
    others = [widget for name, widget in fields.items() if name not in shown]
    return [
        *(fields[name] for name in fields if name in shown),
        controls.fold("Other roles", others),
    ]
