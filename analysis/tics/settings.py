"""The settings of tICS and of the analyses that check it."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, PositiveInt
from pydantic_core import PydanticCustomError

from analysis.place.settings import MapSettings
from analysis.series.settings import PanelSettings
from analysis.settings import Label, Replicates, Seed, options

Rival = Literal["sobi", "pca", "two_lag", "spatial_sign", "fobi"]
METHOD_NAMES = {
    "tics": "tICS",
    "sobi": "SOBI",
    "pca": "PCA",
    "two_lag": "Two-lag tICS",
    "spatial_sign": "Spatial-sign tICS",
    "fobi": "FOBI",
}
MOST_LAGS = 100


def _lags(value: Any) -> Any:
    """'1-3, 12' as (1, 2, 3, 12)."""
    if not isinstance(value, str):
        return (value,) if isinstance(value, int) else value
    lags: set[int] = set()
    for part in re.split(r"[,;\s]+", re.sub(r"\s*[-–:]\s*", "-", value.strip(" ,;"))):
        found = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", part)
        if not found or not 0 < int(found[1]) <= int(found[2] or found[1]) or len(lags) > MOST_LAGS:
            raise PydanticCustomError("lags", "Write up to 100 lags like 1-3, 12")
        lags.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return tuple(sorted(lags))


Lags = Annotated[
    tuple[PositiveInt, ...], Field(min_length=1, max_length=MOST_LAGS), BeforeValidator(_lags)
]


class TicsSettings(MapSettings, PanelSettings, frozen=True):
    lag: int = Field(
        1,
        ge=1,
        title="Lag τ",
        description="Components are ranked by how well they persist over this many periods.",
    )
    components: int | None = Field(
        None,
        ge=1,
        title="Components q",
        description="How many to keep. It starts at the number that are more than noise.",
    )
    flip: tuple[PositiveInt, ...] = Field(
        (), title="Flip components", description="Signs are arbitrary; the fit stays the same."
    )
    component: int | None = Field(
        None,
        ge=1,
        title="Cluster on",
        description="The component whose loadings sort the groups into clusters.",
    )
    clusters: int | None = Field(
        None,
        ge=1,
        title="Clusters",
        description="Groups with similar loadings. Any count gives clusters, real or not.",
    )
    drawn: tuple[Label, ...] = Field(
        (), title="Groups drawn", description="Up to 20 at a time; blank draws the first 20."
    )
    level: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Significance level",
        description="For the noise tests. Intervals cover one minus this.",
    )
    replicates: Replicates = 999
    seed: Seed = 1
    block: int | None = Field(
        None,
        ge=1,
        title="Block length",
        description="Periods of noise resampled together. Blank takes the cube root of all.",
    )
    methods: tuple[Rival, ...] = Field(
        get_args(Rival),
        title="Compare with",
        description="The methods shown beside tICS.",
        json_schema_extra=options(**{name: METHOD_NAMES[name] for name in get_args(Rival)}),
    )
    sobi_lags: Lags | None = Field(
        None, title="SOBI lags", description="Such as 1-3, 12. Blank takes 1 to 12."
    )
    second_lag: int | None = Field(
        None, ge=1, title="Second lag", description="For two-lag tICS. Blank takes τ + 1."
    )
    splits: int = Field(
        10,
        ge=0,
        le=1000,
        title="Random halvings",
        description="For the error on held-out cases. 0 skips both out-of-sample errors.",
    )
