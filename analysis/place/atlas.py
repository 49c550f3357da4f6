"""The bundled boundaries, for tables that carry standard codes."""

from functools import cache
from pathlib import Path

import pandas as pd

from analysis.place.boundaries import Boundaries
from analysis.place.join import match_rates
from analysis.reading.cells import words

DATA = Path(__file__).parents[1] / "data"
ATLASES = {
    "us_counties": "US counties (2017)",
    "us_states": "US states",
    "world": "Countries of the world",
}
HINTS = {
    "us_counties": {"fips", "county", "geoid"},
    "us_states": {"fips", "state", "statefp"},
    "world": {"iso", "country"},
}
ENOUGH, ENOUGH_WITH_HINT = 0.8, 0.6


@cache
def atlas(name: str) -> Boundaries:
    return Boundaries.load(DATA / f"{name}.parquet")


def recognise(ids: pd.Series, column: str) -> tuple[str, float] | None:
    """The one atlas that `ids` clearly refer to, and the share of them that it holds.

    Short numbers such as 1, 2, 3 are codes of anything, so they count only under
    a heading that says what they are.
    """
    short = ids.str.fullmatch(r"\d{0,3}").all()
    fits = []
    for name in ATLASES:
        hinted = bool(HINTS[name].intersection(words(column)))
        if hinted or not short:
            share = float(match_rates(ids, atlas(name)).max())
            if share >= (ENOUGH_WITH_HINT if hinted and not short else ENOUGH):
                fits.append((share, hinted, name))
    fits.sort(reverse=True)
    if not fits or (len(fits) > 1 and fits[0][:2] == fits[1][:2]):
        return None
    return fits[0][2], fits[0][0]


def surroundings(name: str, used: pd.Series) -> pd.Series:
    """Which features to draw along with the `used` ones: the rest of their states, say."""
    attributes = atlas(name).attributes
    if name == "us_counties":
        state = attributes["fips"].str[:2]
        return state.isin(state[used])
    if name == "us_states":
        outlying = attributes["fips"].isin(["02", "15"]) | (attributes["fips"] > "56")
        return used | ~outlying
    return used | True
