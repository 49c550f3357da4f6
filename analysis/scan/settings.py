"""The scan's settings."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from analysis.place.settings import AreaSettings
from analysis.scan.engine.subsets import MOST_NEAREST
from analysis.series.periods import Weeks
from analysis.settings import Conditions, Replicates, Seed, options, role

MODELS = {
    "poisson": "Cases in a population (Poisson)",
    "bernoulli": "Cases and controls (Bernoulli)",
    "permutation": "Dated cases alone (permutation)",
    "ordinal": "Ordered categories, such as stage",
    "multinomial": "Categories, such as histology",
    "exponential": "Survival times (exponential)",
    "normal": "Measurements (normal)",
}
TIMINGS = {
    "spatial": "Places",
    "retrospective": "Places and periods",
    "prospective": "Places, still going on",
    "temporal": "Periods",
    "temporal_prospective": "A period still going on",
}
COUNTS, CATEGORIES = ("poisson", "bernoulli"), ("ordinal", "multinomial")
PLACED = ("spatial", "retrospective", "prospective")
TIMED, PROSPECTIVE = tuple(TIMINGS)[1:], ("prospective", "temporal_prospective")
ALERT_DAYS = 100
Label = Annotated[str, Field(coerce_numbers_to_str=True)]


class ScanSettings(AreaSettings, frozen=True):
    model: Literal[
        "poisson", "bernoulli", "permutation", "ordinal", "multinomial", "exponential", "normal"
    ] = Field(
        "poisson",
        title="Kind of data",
        description="Decides the probability model, and the columns that it needs.",
        json_schema_extra=options(**MODELS),
    )
    timing: Literal[
        "spatial", "retrospective", "prospective", "temporal", "temporal_prospective"
    ] = Field(
        "spatial",
        title="Clusters are",
        description="For surveillance, choose those still going on at the end of the data.",
        json_schema_extra=options(**TIMINGS),
    )
    cases: str | None = role(
        "Cases", "The number in each row. Blank counts each row of a case list once."
    )
    category: str | None = role("Category", "Each person's stage, type or other category.")
    category_order: tuple[Label, ...] = Field(
        (), title="Order of the categories", description="Lowest first. Numbers order themselves."
    )
    unknown: tuple[Label, ...] = Field(
        (),
        title="Codes for unknown",
        description="Such as 9 or 9999. Rows with these outcomes are left out, and counted.",
    )
    value: str | None = role("Measurement", "Such as birth weight or blood lead.")
    weight: str | None = role("Weight", "Optional. In proportion to 1 / the value's variance.")
    log: bool = Field(
        False, title="Take logarithms", description="For skewed measurements above zero."
    )
    follow_up: str | None = role("Time followed", "To the event or the last contact, in any unit.")
    censored: str | None = role("Censored", "1 or yes if the event was not seen.")
    event: str | None = role("Event", "In place of Censored: 1 or yes if the event was seen.")

    time: str | None = role("Date or period", "Days, weeks, months, years or whole numbers.")
    population_time: str | None = role(
        "Date in the population table", "Blank takes a column of the same name, or of years."
    )
    start: str | None = Field(
        None,
        title="Study period from",
        description="Blank starts with the first row.",
        coerce_numbers_to_str=True,
    )
    end: str | None = Field(
        None,
        title="Study period to",
        description="Blank ends with the last row. End before any dates that are still incomplete.",
        coerce_numbers_to_str=True,
    )
    time_unit: Literal["day", "week", "month", "year"] | None = Field(
        None,
        title="Time unit",
        description="Blank takes that of the dates.",
        json_schema_extra=options(day="Day", week="Week", month="Month", year="Year"),
    )
    weeks: Weeks = None
    time_step: int = Field(
        1, ge=1, le=10_000, title="Units in a step", description="Counted back from the end."
    )
    max_duration: int | None = Field(
        None,
        ge=1,
        title="Search limit: duration",
        description="In time steps. Blank is half the study period. Changes the hypothesis.",
    )
    trend: Literal["none", "linear", "quadratic", "periods"] = Field(
        "none",
        title="Adjust for the overall trend",
        description="Keeps a rise or fall everywhere from showing as a cluster.",
        json_schema_extra=options(
            none="No", linear="Log-linear", quadratic="Log-quadratic", periods="Step by step"
        ),
    )
    weekday: bool = Field(
        False,
        title="Adjust for day of week",
        description="For daily steps. Without a population: for each place's own weekly pattern.",
    )

    direction: Literal["high", "low", "both"] = Field(
        "high",
        title="Look for",
        description="High means more cases, later stages or shorter survival. Changes the "
        "hypothesis: choose before you look.",
        json_schema_extra=options(high="High", low="Low", both="Either"),
    )
    shape: Literal["circle", "ellipse", "flexible"] = Field(
        "circle",
        title="Shape",
        description="Flexible windows follow shared borders. Also changes the hypothesis.",
        json_schema_extra=options(circle="Circle", ellipse="Ellipse", flexible="Flexible"),
    )
    penalty: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Penalty on long ellipses",
        description="0 for none, 0.5 for medium, 1 for strong.",
    )
    nearest: int = Field(
        15,
        ge=1,
        le=MOST_NEAREST,
        title="Nearest areas",
        description="A flexible window is made from so many of its centre's nearest areas.",
    )
    mid_p: float | None = Field(
        None,
        gt=0,
        le=0.5,
        title="Restrict to areas with mid-p below",
        description="Keeps ordinary areas out of flexible windows. 0.2 is usual.",
    )
    max_share: float = Field(
        0.5,
        gt=0,
        le=0.5,
        title="Search limit: share at risk",
        description="The largest window tried. Changes the hypothesis and reruns the simulation.",
    )
    max_radius: float | None = Field(
        None,
        gt=0,
        title="Search limit: radius",
        description="In km, or in the unit of X and Y. Also changes the hypothesis.",
    )
    max_report_share: float | None = Field(
        None,
        gt=0,
        le=0.5,
        title="Report up to this share at risk",
        description="Such as 0.1. P-values stay those of the whole search.",
    )
    max_report_radius: float | None = Field(
        None, gt=0, title="Report up to this radius", description="Where the slider ends."
    )
    report_radius: float | None = Field(
        None,
        ge=0,
        title="Scan radius",
        description="Shows the best clusters no wider than this. P-values stay those of the "
        "whole search, so dragging cannot create significance.",
    )
    step: int | None = Field(
        None,
        ge=1,
        title="Time",
        description="Shows the clusters under way then; in the replay, what was known then.",
    )
    display: Literal["auto", "squares", "points"] = Field(
        "auto",
        title="Draw locations as",
        description="Points can give away homes, so locations of a few people become squares.",
        json_schema_extra=options(auto="Automatic", squares="Squares", points="Points"),
    )
    level: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Significance level",
        description="Clusters with a p-value up to this are called significant.",
    )
    alert: float | None = Field(
        None,
        ge=2,
        title="Signal from a recurrence interval of",
        description=f"In time units. Blank is {ALERT_DAYS} days, or for longer units 20 steps.",
    )
    replays: int = Field(
        30, ge=1, le=400, title="Steps to replay", description="The replay goes back so far."
    )
    bootstraps: int = Field(
        200,
        ge=20,
        le=10_000,
        title="Bootstrap samples",
        description="Resampled datasets for the map of borders.",
    )
    replicates: Replicates = 999
    seed: Seed = 1

    applies: ClassVar[Conditions] = {
        **dict.fromkeys(
            ("population", "expected", "controls", "population_id", "population_time", "unlisted"),
            {"model": COUNTS},
        ),
        "covariates": {"model": (*COUNTS, "permutation")},
        "category": {"model": CATEGORIES},
        "unknown": {"model": (*CATEGORIES, "exponential", "normal")},
        "category_order": {"model": ("ordinal",)},
        **dict.fromkeys(("value", "weight", "log"), {"model": ("normal",)}),
        **dict.fromkeys(("follow_up", "censored", "event"), {"model": ("exponential",)}),
        **dict.fromkeys(("time_unit", "time_step", "max_duration"), {"timing": TIMED}),
        "trend": {"model": ("poisson",), "timing": TIMED},
        "weekday": {"model": ("poisson", "permutation"), "timing": TIMED},
        "direction": {"model": tuple(name for name in MODELS if name != "multinomial")},
        **dict.fromkeys(
            (
                "shape",
                "max_share",
                "max_radius",
                "max_report_share",
                "max_report_radius",
                "display",
            ),
            {"timing": PLACED},
        ),
        "penalty": {"shape": ("ellipse",), "timing": PLACED},
        **dict.fromkeys(("nearest", "mid_p"), {"shape": ("flexible",), "timing": PLACED}),
        "level": {"timing": ("spatial", "retrospective", "temporal")},
        **dict.fromkeys(("alert", "replays"), {"timing": PROSPECTIVE}),
        "bootstraps": {"timing": ("spatial",)},
    }

    @property
    def timed(self) -> bool:
        return self.timing in TIMED

    @property
    def placed(self) -> bool:
        return self.timing in PLACED

    @property
    def prospective(self) -> bool:
        return self.timing in PROSPECTIVE

    @property
    def of_cases(self) -> bool:
        """Whether the model counts cases, rather than comparing people's outcomes."""
        return self.model in (*COUNTS, "permutation")
