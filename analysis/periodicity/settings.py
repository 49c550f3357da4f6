"""The settings of periodicity screening."""

from typing import Literal

from pydantic import Field

from analysis.settings import Label, Replicates, Seed, Settings, options, role


class ScreeningSettings(Settings, frozen=True):
    id: str | None = role("Profile", "The gene, area or other name of each profile.")
    time: str | None = role("Time", "Blank if the times are the headings, such as min0 or 4h.")
    value: str | None = role("Value", "Blank if each time has a column.")
    share: float = Field(
        0.6,
        ge=0,
        le=1,
        title="Eigenvalue share",
        description="The paper's first threshold, on the two leading components.",
    )
    power: float = Field(
        0.7, ge=0, le=1, title="Power ratio", description="Its second, on the spectrum's peak."
    )
    fdr: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="False discovery rate",
        description="For the tests against noise. Choose it before you look.",
    )
    listed: Literal["red", "white", "rule"] | None = Field(
        None,
        title="Heat map of",
        description="Blank takes the strictest that finds any.",
        json_schema_extra=options(
            red="Beyond red noise", white="Beyond white noise", rule="Passing the paper's rule"
        ),
    )
    profile: Label | None = Field(
        None, title="Profile drawn", description="Or select a row. Blank draws the clearest."
    )
    window: int | None = Field(
        None, ge=3, title="Window L", description="Blank takes half of the points."
    )
    order: int = Field(4, ge=2, le=12, title="AR order", description="Of the spectrum's model.")
    estimator: Literal["both_ways", "yule_walker"] = Field(
        "both_ways",
        title="AR fit",
        description="Yule-Walker flattens the peaks of short profiles.",
        json_schema_extra=options(both_ways="Forward-backward", yule_walker="Yule-Walker"),
    )
    replicates: Replicates = 19_999
    seed: Seed = 1
    blocks: int = Field(
        1, ge=1, le=3, title="Hankel blocks", description="More lags find more hidden states."
    )
    cutoff: float = Field(
        0.1,
        gt=0,
        lt=1,
        title="Singular value threshold",
        description="The review's rule counts the scaled values above it.",
    )
