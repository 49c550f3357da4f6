"""The maps that come with the package."""

from functools import cache
from pathlib import Path

from analysis.place.boundaries import Boundaries

DATA = Path(__file__).parents[1] / "data"
ATLASES = {
    "us_counties": "US counties (2017)",
    "us_counties_2023": "US counties (2023)",
    "us_states": "US states",
    "world": "Countries of the world",
}
VINTAGES = ("us_counties", "us_counties_2023")


@cache
def atlas(name: str) -> Boundaries:
    return Boundaries.load(DATA / f"{name}.parquet")
