"""The model's parameters, with their published values, and the settings of a simulation."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from analysis.errors import InputError
from analysis.place.standards import STANDARDS
from analysis.settings import Seed, Settings, options, role

STAGES = {
    "in_situ": "In situ",
    "localized": "Localized",
    "regional": "Regional",
    "distant": "Distant",
}
OUTCOMES = STAGES | {"mortality": "Mortality"}
SMALLEST, LARGEST = 0.2, 8.0  # cm: tumours begin at the one and grow towards the other


def _number(default: float, title: str, description: str, **bounds: Any) -> Any:
    return Field(default, title=title, description=description, **bounds)


def _share(default: float, title: str, description: str) -> Any:
    return _number(default, title, description, ge=0, le=1)


def _size(default: float, title: str, description: str) -> Any:
    return _number(default, title, description, gt=SMALLEST, lt=LARGEST)


class History(Settings, frozen=True):
    """The ten parameters of the natural history. LMP is limited malignant potential."""

    lmp_share: float = _number(
        0.42,
        "LMP share",
        "Tumours of limited malignant potential: they never spread.",
        ge=0,
        le=0.9,
    )
    in_situ_size: float = _size(0.95, "In situ boundary", "Smaller tumours count as in situ.")
    lmp_size: float = _size(1.0, "Largest LMP size", "LMP tumours stop growing here.")
    lmp_dwell: float = _number(
        2.0, "LMP dwell", "Years at that size before they vanish.", ge=0.5, le=50, multiple_of=0.5
    )
    onset_proportion: float = _number(
        0.9, "Onset proportion", "Onsets, relative to the background incidence.", gt=0, le=5
    )
    onset_lag: float = _number(
        3.0, "Onset lag", "Years by which onset precedes that incidence.", ge=0, le=20
    )
    four_nodes: float = _share(0.01, "Regional at onset", "Tumours that begin with four nodes.")
    five_nodes: float = _share(0.02, "Distant at onset", "Tumours that begin with five nodes.")
    growth_mean: float = _number(
        0.12, "Growth mean", "Mean Gompertz rate for each half year.", ge=0.001, le=2
    )
    growth_variance: float = _number(
        0.012, "Growth variance", "How much that rate differs among tumours.", ge=1e-6, le=1
    )

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if (total := self.lmp_share + self.four_nodes + self.five_nodes) > 1 + 1e-9:
            raise InputError(
                f"The LMP tumours and those that begin with nodes make up {total:.0%} of all "
                "onsets. Lower these shares until they add up to at most 100%.",
                "lmp_share",
            )
        return self


def _half(default: float, title: str, how: str) -> Any:
    return _number(default, title, f"Size at which half are found {how}.", ge=0.05, le=20)


def _slope(default: float, title: str) -> Any:
    return _number(default, title, "How steeply that chance rises with size.", ge=0.1, le=12)


class Detection(Settings, frozen=True):
    """A tumour of size d is found with probability 1 / (1 + (half size / d) ^ slope)."""

    mammogram_young_1984: float = _half(1.94, "Under 50, 1984", "by a mammogram")
    mammogram_young_2000: float = _half(1.69, "Under 50, 2000", "by a mammogram")
    mammogram_older_1984: float = _half(1.50, "From 50, 1984", "by a mammogram")
    mammogram_older_2000: float = _half(1.30, "From 50, 2000", "by a mammogram")
    mammogram_slope: float = _slope(2.75, "Mammogram slope")
    surfacing_1990: float = _half(3.30, "Surfacing, 1990", "in a year without one")
    surfacing_2000: float = _half(3.14, "Surfacing, 2000", "in a year without one")
    surfacing_slope: float = _slope(3.15, "Surfacing slope")


class Parameters(Detection, History, frozen=True):
    """What a slider or a calibration may vary."""


class Constants(Settings, frozen=True):
    onset_scale: float = _number(1.45, "Onset scale", "Multiplies every onset rate.", gt=0, le=10)
    secular_trend: float = _number(
        0.006, "Secular trend", "Yearly rise of the background incidence.", ge=-0.05, le=0.05
    )
    background_year: float = _number(
        1977.5, "Year of the background", "When those rates were observed.", ge=1900, le=2100
    )
    spread: float = _number(3.4, "Spread", "Multiplies the gain of nodes with size.", ge=0, le=100)
    true_use: float = _share(0.75, "True use", "The share of reported mammograms that took place.")
    in_situ_counted: float = _share(
        0.75, "In situ counted", "0.75 for targets of DCIS alone, 1 for all in situ disease."
    )
    cure_in_situ: float = _share(0.99, "Cure, in situ", "The chance that treatment cures.")
    cure_localized: float = _share(0.72, "Cure, localized", "The chance that treatment cures.")
    cure_regional: float = _share(0.41, "Cure, regional", "The chance that treatment cures.")
    adjuvant: float = _share(
        0.25, "Adjuvant cure", "Share of those failures cured by 1995, rising from none in 1980."
    )


def _rates(name: str) -> Any:
    return role(f"{OUTCOMES[name]} rate", "Age-standardised, per 100,000 women a year.")


class TargetRoles(Settings, frozen=True):
    """Blank roles are found by their headings."""

    year: str | None = role("Year", "The calendar year of each row.")
    in_situ: str | None = _rates("in_situ")
    localized: str | None = _rates("localized")
    regional: str | None = _rates("regional")
    distant: str | None = _rates("distant")
    mortality: str | None = role("Death rate", "Optional. It is shown, but not scored.")
    stage: str | None = role("Stage", "For a table with a row for each year and stage.")
    rate: str | None = role("Rate", "The rate in such a table.")


class RegistrySettings(Constants, TargetRoles, frozen=True):
    """What the model is compared with, and the population that it is run on."""

    women: int = Field(
        3_000_000,
        ge=10_000,
        le=200_000_000,
        title="Women",
        description="Those alive at the start or turning 20 later. More narrow the envelopes.",
    )
    scored_to: int | None = Field(
        None,
        ge=1900,
        le=2100,
        title="Last year scored",
        description="Later years are held back, as a test. Blank scores them all.",
    )
    standard: Literal["us_2000", "who", "segi", "european_2013"] = Field(
        "us_2000",
        title="Standard population",
        description="The one to which the targets are standardised, over all ages.",
        json_schema_extra=options(**STANDARDS),
    )
    seed: Seed = 1


class BreastSettings(RegistrySettings, Parameters, frozen=True):
    replicates: int = Field(
        300,
        ge=2,
        le=10_000,
        title="Replications",
        description="Alternative histories of the same population.",
    )
    born: int = Field(
        1950,
        ge=1900,
        le=2050,
        title="Year of birth",
        description="The cohort that is followed for life under each policy.",
    )
    first_age: int = Field(50, ge=30, le=89, title="From age", description="The first mammogram.")
    last_age: int = Field(74, ge=30, le=89, title="To age", description="None after this age.")
    interval: int = Field(2, ge=1, le=5, title="Every", description="Years between mammograms.")
    attendance: float = _number(
        1.0, "Attendance", "The share of women who follow a policy.", gt=0, le=1
    )
