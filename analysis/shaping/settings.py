"""The choices for shaping a table. They apply in the order of their fields."""

from typing import Literal

from pydantic import Field

from analysis.reading.choices import choice
from analysis.settings import Labels, Settings, role
from analysis.shaping.conditions import Where

ROWS = "(one case in each row)"
PERIODS = {
    "day": "Day",
    "iso_week": "ISO week",
    "mmwr_week": "MMWR week",
    "month": "Month",
    "quarter": "Quarter",
    "year": "Year",
}


class Shaping(Settings, frozen=True):
    layout: Literal["long"] | None = choice(
        "Wide to long",
        "For years, ages or groups across the columns.",
        long="Turn columns into rows",
    )
    where: Where = Field((), description="Pick values, or type a bound such as Year >= 2010.")
    by: Labels = Field((), title="Add up by", description="Area, sex or other columns to keep.")
    date: str | None = role("And by period of", "A column of dates, weeks, months or years.")
    period: Literal["day", "iso_week", "mmwr_week", "month", "quarter", "year"] | None = choice(
        "Period", "ISO weeks begin on Monday, MMWR weeks on Sunday.", **PERIODS
    )
    age: str | None = role("And by age group of", "A column of ages in years, or of age groups.")
    age_groups: Labels = Field(
        (),
        title="Age groups begin at",
        description="Such as 0, 15, 45, 65. Blank gives five-year groups up to 85+.",
    )
    add: Labels = Field(
        (), title="Columns to add", description="Counts and populations. Blank counts the rows."
    )
    gaps: Literal["known"] | None = choice(
        "A sum with a suppressed part",
        "It is missing too, unless you choose.",
        known="Take its known parts",
    )
    overlap: Literal["add"] | None = choice(
        "Nested categories",
        "Adding them counts cases twice, so it is refused unless you choose.",
        add="Add them all the same",
    )

    @property
    def adds_up(self) -> bool:
        return bool(self.by or self.date or self.age or self.add)
