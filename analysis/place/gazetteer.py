"""The states and countries of the bundled maps, by the names that agencies give them."""

from functools import cache

import pandas as pd

from analysis.place.bundled import DATA, atlas
from analysis.place.spelling import plain

CODES = {"us_states": "postal", "world": "iso_alpha3"}
FILLERS = {"the", "of", "and", "&"}
IN_FULL = {
    "st": "saint",
    "rep": "republic",
    "dem": "democratic",
    "fed": "federal",
    "is": "islands",
    "peoples": "people",
}


@cache
def names_of(name: str) -> pd.DataFrame:
    """Every known `name` of each `code`. A name such as Korea is listed under several."""
    own = atlas(name).attributes.rename(columns={CODES[name]: "code"})
    others = pd.read_csv(DATA / "other_names.csv", dtype=str)
    tables = [own[own["code"] != ""], others[others["atlas"] == name]]
    if name == "world":
        tables.append(pd.read_csv(DATA / "country_names.csv", dtype=str))
    return pd.concat(tables, ignore_index=True)[["code", "name"]]


def codes_by_name(ids: pd.Series, name: str) -> pd.DataFrame:
    """A row for each `id` and `code` that it may mean."""
    given = pd.DataFrame({"id": ids, "key": _keys(ids)})
    return given.merge(_index(name))[["id", "code"]]


@cache
def _index(name: str) -> pd.DataFrame:
    names = names_of(name)
    return pd.DataFrame({"code": names["code"], "key": _keys(names["name"])}).drop_duplicates()


def _keys(names: pd.Series) -> pd.Series:
    """The same for 'Korea, Rep.' and 'the Republic of Korea'."""

    def key(text: str) -> str:
        kept = (IN_FULL.get(word, word) for word in text.split() if word not in FILLERS)
        return " ".join(sorted(kept))

    return plain(names).map(key).astype(str)
