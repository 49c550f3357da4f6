"""The scan's settings."""

from typing import Literal

from pydantic import Field

from analysis.place.settings import AreaSettings
from analysis.settings import Replicates, Seed, options


class ScanSettings(AreaSettings, frozen=True):
    model: Literal["poisson", "bernoulli"] = Field(
        "poisson",
        title="Probability model",
        description="Poisson for cases in a population; Bernoulli for cases and controls.",
        json_schema_extra=options(poisson="Poisson", bernoulli="Bernoulli"),
    )
    direction: Literal["high", "low", "both"] = Field(
        "high",
        title="Look for rates that are",
        description="Changes the hypothesis: choose it before you look at the map.",
        json_schema_extra=options(high="High", low="Low", both="Either"),
    )
    max_share: float = Field(
        0.5,
        gt=0,
        le=0.5,
        title="Search limit: share at risk",
        description="The largest circle tried. Changes the hypothesis and reruns the simulation.",
    )
    max_radius: float | None = Field(
        None,
        gt=0,
        title="Search limit: radius",
        description="In km, or in the unit of X and Y. Also changes the hypothesis.",
    )
    report_radius: float | None = Field(
        None,
        ge=0,
        title="Scan radius",
        description="Shows the best clusters no wider than this. P-values stay those of the "
        "whole search, so dragging cannot create significance.",
    )
    level: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Significance level",
        description="Clusters with a p-value up to this are called significant.",
    )
    replicates: Replicates = 999
    seed: Seed = 1
