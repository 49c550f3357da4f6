"""The settings of two-dimensional SSA."""

from typing import Any

from pydantic import Field

from analysis.settings import Settings, role
from analysis.shaping.conditions import Where
from analysis.ssa.settings import MOST_COMPONENTS, Components


def _position(title: str, description: str = "") -> Any:
    return Field(None, title=title, description=description)


class FieldSettings(Settings, frozen=True):
    row: str | None = role("First axis", "A position, age or year. It is drawn across.")
    column: str | None = role("Second axis", "Drawn upwards. Blank if its values are the headings.")
    value: str | None = role("Value", "The intensity, count or rate at each place.")
    population: str | None = role("Person-years", "Optional. Turns counts into rates per 100,000.")
    where: Where = ()
    row_from: float | None = _position("Across, from")
    row_to: float | None = _position("to")
    column_from: float | None = _position("Upwards, from")
    column_to: float | None = _position("to")
    row_step: float | None = Field(
        None, gt=0, title="Cell width", description="For scattered points."
    )
    column_step: float | None = Field(
        None, gt=0, title="Cell height", description="Blank follows their density."
    )
    window_rows: int | None = Field(
        None, ge=1, title="Window L1", description="In cells along the first axis."
    )
    window_columns: int | None = Field(
        None, ge=1, title="Window L2", description="In cells along the second axis."
    )
    rank: int | None = Field(
        None, ge=1, le=MOST_COMPONENTS, title="Rank", description="How many components are trend."
    )
    components: Components = 20
    region_row_from: float | None = _position("Across, from")
    region_row_to: float | None = _position("to")
    region_column_from: float | None = _position("Upwards, from")
    region_column_to: float | None = _position("to")
    background: float = Field(
        0, title="Background", description="Taken off data and trend for the noise measure."
    )
