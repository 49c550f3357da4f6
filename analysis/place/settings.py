"""The column roles and choices shared by every analysis of counts by area."""

from typing import Literal

from pydantic import Field

from analysis.place.bundled import ATLASES
from analysis.settings import Settings, options, role


class MapSettings(Settings, frozen=True):
    atlas: Literal["us_counties", "us_counties_2023", "us_states", "world"] | None = Field(
        None,
        title="Built-in map",
        description="For tables of US counties, states or countries, by code or by name.",
        json_schema_extra=options(**ATLASES),
    )
    boundary_id: str | None = role(
        "Id in the boundaries", "The attribute to join on. Blank takes the best match."
    )


class AreaSettings(MapSettings, frozen=True):
    id: str | None = role("Area id", "The code that ties rows to an area and to its boundary.")
    name: str | None = role("Area name", "Optional. Used in sentences and on the map.")
    cases: str | None = role("Cases", "The number of cases in each row.")
    population: str | None = role("Population", "People, or person-years, at risk.")
    expected: str | None = role("Expected cases", "In place of a population, if you have them.")
    controls: str | None = role("Controls", "People without the condition, in each row.")
    covariates: tuple[str, ...] = Field(
        (), title="Adjust for", description="Columns of strata, such as age group and sex."
    )
    lat: str | None = role("Latitude", "In decimal degrees. Not needed with boundaries.")
    lon: str | None = role("Longitude", "In decimal degrees, negative in the west.")
    x: str | None = role("X", "A planar coordinate, in place of longitude.")
    y: str | None = role("Y", "A planar coordinate, in the same unit as X.")
    population_id: str | None = role(
        "Id in the population table", "Blank takes the column with the area id's name."
    )
    unlisted: Literal["zero", "leave_out"] | None = Field(
        None,
        title="Areas only in the population table",
        description="Whether an area without a row of cases had none, or was not studied.",
        json_schema_extra=options(zero="Had no cases", leave_out="Leave them out"),
    )

    @property
    def has_controls(self) -> bool:
        """Whether the table is of cases and controls, in two columns or in a row for each."""
        return bool(self.controls) or not (self.population or self.expected)
