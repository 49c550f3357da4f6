"""The settings of the global and focused tests."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from analysis.place.settings import AreaSettings
from analysis.settings import Replicates, Seed, options

GLOBAL = {
    "pearson": "Pearson",
    "potthoff_whittinghill": "Potthoff-Whittinghill",
    "swartz": "Swartz's entropy",
    "moran": "Moran's I",
    "geary": "Geary's c",
    "assuncao_reis": "Assunção-Reis",
    "moran_constant_risk": "Moran's I, constant risk",
    "whittemore": "Whittemore",
    "cuzick_edwards": "Cuzick-Edwards",
    "besag_newell": "Besag-Newell's R",
    "tango_eet": "Tango's excess events",
    "cepp": "Turnbull's CEPP",
}
FOCUSED = {
    "fixed_cutoff": "Fixed cut-off",
    "stone_max": "Stone, largest ratio",
    "stone_isotonic": "Stone, isotonic",
    "lawson_waller": "Lawson-Waller",
    "bithell": "Bithell",
    "diggle": "Diggle",
}
NAMES = (
    GLOBAL
    | FOCUSED
    | {"tango_meet": "Tango's MEET", "scan": "Spatial scan", "overall": "All together"}
)
Test = Literal[
    "pearson",
    "potthoff_whittinghill",
    "swartz",
    "moran",
    "geary",
    "assuncao_reis",
    "moran_constant_risk",
    "whittemore",
    "cuzick_edwards",
    "besag_newell",
    "tango_eet",
    "cepp",
]
MOST_TRIED = 20


def _tried(title: str) -> object:
    return Field(
        (),
        max_length=MOST_TRIED,
        title=title,
        description="Blank takes a series that suits the map.",
    )


class BatterySettings(AreaSettings, frozen=True):
    tests: tuple[Test, ...] = Field(
        (),
        title="Tests",
        description="Blank takes all that suit the data. Choose before you see any result.",
        json_schema_extra=options(**GLOBAL),
    )
    people_tried: Annotated[tuple[PositiveFloat, ...], _tried("Numbers of people to try")] = ()
    cases_tried: Annotated[
        tuple[Annotated[int, Field(ge=1)], ...], _tried("Numbers of cases to try")
    ] = ()
    scales_tried: Annotated[
        tuple[Annotated[float, Field(ge=0)], ...], _tried("Distances λ to try")
    ] = ()
    weights: Literal["binary", "rows"] = Field(
        "binary",
        title="Weights of neighbours",
        description="For Moran's I and its kin. GeoDa's add up to 1 for each area.",
        json_schema_extra=options(binary="All 1", rows="Adding up to 1"),
    )
    kernel: Literal["gaussian", "exponential"] = Field(
        "gaussian",
        title="Tango's closeness",
        description="How the weight of a pair falls with its distance d.",
        json_schema_extra=options(gaussian="exp(−4d²/λ²)", exponential="exp(−d/λ)"),
    )
    level: float = Field(
        0.05, gt=0, le=0.5, title="Significance level", description="P-values up to this count."
    )
    replicates: Replicates = 999
    seed: Seed = 1


class SpatialSettings(BatterySettings, frozen=True):
    people: PositiveFloat | None = Field(
        None, title="People in a window", description="For Cuzick-Edwards and Turnbull."
    )
    cluster_cases: int | None = Field(
        None, ge=1, title="Cases in a window", description="For Besag-Newell."
    )
    scale: float | None = Field(None, ge=0, title="Distance λ", description="For Tango's test.")
    radius: PositiveFloat | None = Field(
        None, title="Cut-off radius", description="Around the site. P-values allow for every stop."
    )
    site_x: float | None = Field(
        None, title="Site: X or longitude", description="Or click the map."
    )
    site_y: float | None = Field(None, title="Y or latitude", description="As the areas have it.")
    line: tuple[str, ...] = Field(
        (),
        max_length=1000,
        title="Further points of a line",
        description="Each as 'x, y', in order. Shift-click the map to add one.",
    )
    site: str | None = Field(
        None, title="Site from the file", description="Blank takes each area's nearest."
    )
    shuffle: bool = Field(
        True,
        title="Shuffle as well",
        description="Adds GeoDa's p-value to the tests of neighbours.",
    )
