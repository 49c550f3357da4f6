"""The settings of a disease map."""

from typing import Literal

from pydantic import Field

from analysis.place.settings import AreaSettings
from analysis.place.standards import STANDARDS
from analysis.settings import Replicates, Seed, options, role

MEASURES = {
    "sir": "Observed / expected (SIR)",
    "crude_rate": "Crude rate",
    "direct_rate": "Age-standardised rate",
}
SMOOTHERS = {
    "eb_gamma": "Poisson-gamma",
    "eb_global": "Global empirical Bayes",
    "eb_local": "Local empirical Bayes",
    "pooled_sir": "Pooled with neighbours",
}


class DiseaseMapSettings(AreaSettings, frozen=True):
    time: str | None = role("Year or period", "Optional. Each gets a map of its own.")
    standard: Literal["us_2000", "who", "segi", "european_2013"] = Field(
        "us_2000",
        title="Standard population",
        description="For age-standardised rates, unless you upload one.",
        json_schema_extra=options(**STANDARDS),
    )
    period: float | str | None = Field(
        None, title="Period", description="The legends stay fixed as it moves."
    )
    threshold: float = Field(
        1,
        gt=0,
        title="Relative risk to exceed",
        description="For the map of exceedance probabilities.",
    )
    measure: Literal["sir", "crude_rate", "direct_rate"] | None = Field(
        None,
        title="Measure",
        description="Blank takes the standardised rate if there are ages, and else the SIR.",
        json_schema_extra=options(**MEASURES),
    )
    smoother: Literal["eb_gamma", "eb_global", "eb_local", "pooled_sir"] = Field(
        "eb_gamma",
        title="Smoothing",
        description="The first two borrow from the whole map, the others from neighbours.",
        json_schema_extra=options(**SMOOTHERS),
    )
    classification: Literal["ratios", "quantiles", "equal", "natural"] = Field(
        "ratios",
        title="Classes of the legend",
        description="Quantiles show contrast even where there is none.",
        json_schema_extra=options(
            ratios="Around the overall rate",
            quantiles="Quantiles",
            equal="Equal intervals",
            natural="Natural breaks",
        ),
    )
    adjust: Literal["fdr", "bonferroni", "none"] = Field(
        "fdr",
        title="Allow for testing every area",
        description="Without it, one area in twenty is flagged by chance.",
        json_schema_extra=options(fdr="False discovery rate", bonferroni="Bonferroni", none="No"),
    )
    level: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Significance level",
        description="Two-sided. Intervals cover the rest: 95% at 0.05.",
    )
    per: float = Field(100_000, gt=0, le=1e9, title="Rates per", description="So many people.")
    reliable_from: int = Field(
        10, ge=0, title="Reliable from", description="Rates on fewer cases than this are hatched."
    )
    picked: tuple[str, ...] = Field(
        (), title="Areas to mark", description="Click the map or the funnel, or type a name."
    )
    replicates: Replicates = 9999
    seed: Seed = 1
