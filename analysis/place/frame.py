"""The tables that let a result of any Place method be drawn."""

from collections.abc import Callable

import pandas as pd

from analysis.results import Column, safe

AREA = safe(id="Id", name="Area")
CASES = Column("Cases", "count")
EXPECTED = Column("Expected", "safe", help="Cases expected if risk were the same everywhere")
SCHEMA = {
    "places": AREA | safe(x="X or longitude", y="Y or latitude", spherical="In degrees"),
    "shapes": AREA | safe(x="X or longitude", y="Y or latitude", geometry="Outline"),
    "left_out": AREA | {"cases": CASES, "reason": Column("Reason", "safe")},
}


def from_cases(**labels: str) -> dict[str, Column]:
    """Columns that would give away their table's `cases`."""
    return {name: Column(label, "derived", "cases") for name, label in labels.items()}


def makers(
    areas: pd.DataFrame, spherical: bool, shapes: pd.DataFrame | None
) -> dict[str, Callable[[], pd.DataFrame]]:
    places = {"places": lambda: areas[["id", "name", "x", "y"]].assign(spherical=spherical)}
    return places | ({} if shapes is None else {"shapes": shapes.reset_index})
