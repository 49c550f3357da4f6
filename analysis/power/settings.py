"""The settings of a power study."""

from typing import Literal

from pydantic import Field

from analysis.settings import Replicates, options, role
from analysis.spatial.settings import BatterySettings


class PowerSettings(BatterySettings, frozen=True):
    chain: str | None = role("Order along the chain", "For twins. Blank takes a short round trip.")
    total: int | None = Field(
        None,
        ge=2,
        le=100_000_000,
        title="Cases on each map",
        description="Blank takes the table's total.",
    )
    scenario: Literal["hot_spot", "twins"] = Field(
        "hot_spot",
        title="Clustering to find",
        description="One place of raised risk, or each case with a twin nearby.",
        json_schema_extra=options(hot_spot="Hot spot", twins="Twin chains"),
    )
    centre: str | None = Field(
        None, title="Centre of the hot spot", description="Click the map, or type a name or an id."
    )
    spot_areas: int | None = Field(
        None, ge=1, title="Areas in the hot spot", description="The centre and its nearest."
    )
    relative_risk: float | None = Field(
        None,
        ge=1,
        le=1e6,
        title="Relative risk",
        description="Inside the hot spot, against outside.",
    )
    twin_distance: float | None = Field(
        None,
        ge=0,
        le=0.5,
        title="Distance to the twin",
        description="On average, as a share of everybody.",
    )
    scan: bool = Field(True, title="Include the scan", description="Circles of up to half the map.")
    curve: bool = Field(True, title="Whole curve", description="Or only the value that is given.")
    target: float = Field(
        0.8,
        ge=0.1,
        le=0.99,
        title="Power wanted",
        description="For the smallest detectable excess.",
    )
    maps: int = Field(
        500, ge=50, le=100_000, title="Clustered maps", description="For each point of the curve."
    )
    replicates: Replicates = Field(
        1999, title="Random maps", description="For the critical values."
    )
