"""The column roles and choices shared by every analysis of groups over time."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from analysis.series.groups import JOINT
from analysis.series.periods import Weeks
from analysis.settings import Label, Settings, options, role
from analysis.shaping.conditions import Where


def _joined(value: Any) -> Any:
    return JOINT.join(map(str, value)) if isinstance(value, list | tuple) else value


Merge = Annotated[str, BeforeValidator(_joined)]


class PanelSettings(Settings, frozen=True):
    time: str | None = role("Period", "Years, months, weeks or dates. Blank if they are headings.")
    within_year: str | None = role(
        "Week or month", "Only if it is in a column apart from the year."
    )
    series: str | None = role("Group", "Age group, region or site. Blank if each has a column.")
    value: str | None = role("Value", "Counts or rates. Blank if they fill many columns.")
    population: str | None = role("Person-years", "Optional. Turns counts into rates per 100,000.")
    where: Where = ()
    weeks: Weeks = None
    measure: Literal["counts", "rates"] | None = Field(
        None,
        title="The values are",
        description="Counts can be added up; rates cannot. Blank goes by the heading and values.",
        json_schema_extra=options(counts="Counts", rates="Rates or other measures"),
    )
    repeats: Literal["add"] | None = Field(
        None,
        title="Several rows for a period and group",
        description="For example one for each sex. They are refused unless you choose.",
        json_schema_extra=options(add="Add them up"),
    )
    absent: Literal["zero"] | None = Field(
        None,
        title="No row for a period and group",
        description="A gap, unless you know that the export leaves out only zeros.",
        json_schema_extra=options(zero="Had no cases"),
    )
    start: Label | None = Field(None, title="From", description="The first period to use.")
    end: Label | None = Field(None, title="To", description="The last period to use.")
    exclude: tuple[Label, ...] = Field(
        (), title="Leave out", description="Groups such as a total, or one with gaps."
    )
    merge: tuple[Merge, ...] = Field(
        (),
        title="Merged groups",
        description="Type an age range such as 0-34 or 75+ and press Enter, or pick groups below.",
    )
    age_band: int | None = Field(
        None, ge=2, le=50, title="Age bands, years", description="Merges ages into equal bands."
    )

    def has_role(self, column: str) -> bool:
        return column in (self.time, self.within_year, self.series, self.value, self.population)
