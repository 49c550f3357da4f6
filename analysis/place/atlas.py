"""Finding a table's areas on the bundled maps, and the map that they belong to."""

import numpy as np
import pandas as pd

from analysis.place.bundled import ATLASES, VINTAGES, atlas
from analysis.place.counties import county_codes, retired
from analysis.place.gazetteer import CODES, codes_by_name
from analysis.place.join import FORMER_CODE, NAMED, SHORT_NAME, spelled_alike, unambiguous
from analysis.reading.cells import words

HINTS = {
    **{name: {"fips", "county", "geoid"} for name in VINTAGES},
    "us_states": {"fips", "state", "statefp"},
    "world": {"iso", "country"},
}
ENOUGH, ENOUGH_WITH_HINT = 0.8, 0.6
MOST_IDS_PER_AREA = 4  # a table may spell an area in a few ways, but no more


def find_on(name: str, ids: pd.Series, attribute: str | None = None) -> tuple[str, pd.DataFrame]:
    """The attribute that the distinct `ids` are joined on, and the areas that each may mean.

    Beyond `spelled_alike`, the fits have the `code` that a name or a former code stands for,
    also where this map has no such `area`, and any `state` that was inferred.
    """
    attributes = atlas(name).attributes
    columns = [attribute] if attribute else attributes.columns
    fits = {column: spelled_alike(ids, attributes[column]) for column in columns}
    attribute = max(fits, key=lambda column: (len(fits[column]), column == "name"))
    found = fits[attribute].assign(code=None, state=None)
    left = ids[~ids.isin(found["id"])].reset_index(drop=True)
    if left.empty:
        return attribute, found
    if name in VINTAGES:
        more = county_codes(left)
        successor = more["code"].map(retired()["successor"]).fillna("")
        rank = np.select([successor != "", more["short"]], [FORMER_CODE, SHORT_NAME], NAMED)
        code = more["code"].mask(successor != "", successor)
    else:
        more, rank = codes_by_name(left, name), np.array(NAMED)
        code = more["code"]
    areas = attributes[attribute].groupby(attributes[CODES.get(name, "fips")]).first()
    more = more.assign(area=code.map(areas), rank=rank).sort_values("rank", kind="stable")
    # A county of the map goes before a namesake that it lacks.
    on_map = more["area"].notna()
    more = more[on_map | ~more["id"].isin(more["id"][on_map])].drop_duplicates(["id", "area"])
    return attribute, pd.concat([found, more], ignore_index=True)[found.columns]


def share_on(name: str, ids: pd.Series) -> float:
    """The share of the distinct `ids` that mean one area of the map."""
    if not 0 < len(ids) <= MOST_IDS_PER_AREA * len(atlas(name).shapes):
        return 0.0
    return float(unambiguous(find_on(name, ids)[1])["area"].count() / len(ids))


def recognise(ids: pd.Series, column: str) -> tuple[str, float] | None:
    """The one atlas that `ids` clearly refer to, and the share of them that it holds.

    Short numbers such as 1, 2, 3 are codes of anything, so they count only under
    a heading that says what they are. Of vintages that fit alike, the first is taken.
    """
    ids = ids.drop_duplicates()
    ids = ids[ids != ""]
    short = ids.str.fullmatch(r"\d{0,3}").all()
    fits = {}
    for name in ATLASES:
        hinted = bool(HINTS[name].intersection(words(column)))
        if hinted or not short:
            share = share_on(name, ids)
            if share >= (ENOUGH_WITH_HINT if hinted and not short else ENOUGH):
                # Texas, Delaware and Oklahoma are states sooner than counties of Oklahoma.
                fits[name] = (share, hinted, name not in VINTAGES)
    best = [name for name in fits if fits[name] == max(fits.values())]
    if not best or (len(best) > 1 and best[0] not in VINTAGES):
        return None
    return best[0], fits[best[0]][0]


def surroundings(name: str, used: pd.Series) -> pd.Series:
    """Which features to draw along with the `used` ones: the rest of their states, say."""
    attributes = atlas(name).attributes
    if name in VINTAGES:
        state = attributes["fips"].str[:2]
        return state.isin(state[used])
    if name == "us_states":
        outlying = attributes["fips"].isin(["02", "15"]) | (attributes["fips"] > "56")
        return used | ~outlying
    return used | True
