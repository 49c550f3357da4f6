"""US counties, present and retired, by code or by name as agencies write it."""

from functools import cache

import pandas as pd

from analysis.place.bundled import DATA, VINTAGES, atlas
from analysis.place.gazetteer import names_of
from analysis.place.spelling import is_worded, joined, plain

KIND = (
    r" (county|co|parish|(city and )?borough( census area)?|census area|municipality|municipio"
    r"|planning region|district|island)$"
)
FEWEST_FOR_STATE, ENOUGH_FOR_STATE = 3, 0.8


@cache
def retired() -> pd.DataFrame:
    """By code: `name`, `year`, `fate`, and the `successor` if the territory stayed the same."""
    path = DATA / "retired_counties.csv"
    return pd.read_csv(path, dtype=str, keep_default_na=False).set_index("fips")


@cache
def county_names() -> pd.Series:
    """By code, for every vintage and the retired counties."""
    maps = [atlas(name).attributes.set_index("fips")["name"] for name in VINTAGES]
    names = pd.concat([*maps, retired()["name"]])
    return names[~names.index.duplicated()]


def county_codes(ids: pd.Series) -> pd.DataFrame:
    """A row for each `id` and `code` that it may mean.

    `short` marks names without a word such as County, and `state` is given where only the
    other names of the table show it.
    """
    digits = ids.str.replace(r"^0500000US", "", regex=True)
    coded = pd.DataFrame({"id": ids, "code": digits.str.zfill(5), "short": False})
    names = ids[is_worded(digits)]
    found = [coded[coded["code"].isin(county_names().index)]]
    if len(names):
        words = _words(names)
        stated = pd.concat([_look_up(names, *parts) for parts in _apart_from_state(words)])
        bare = ~names.isin(stated["id"])
        found += [stated.assign(state=None), _of_one_state(names[bare], words[bare])]
    return pd.concat(found).reindex(columns=["id", "code", "short", "state"])


def _words(names: pd.Series) -> pd.Series:
    words = plain(names).str.replace("&", "and").str.replace(r"\bsaint(e?)\b", r"st\1", regex=True)
    return words.str.replace(r"\bindependent city\b", "city", regex=True)


@cache
def _states() -> dict[str, str]:
    """Postal codes by each way of writing the state."""
    names = names_of("us_states")
    return {
        words: code
        for written in (names["name"], names["code"])
        for words, code in zip(_words(written), names["code"], strict=True)
    }


def _apart_from_state(words: pd.Series) -> list[tuple[pd.Series, pd.Series]]:
    """The county and the state, read with the state last and with the state first."""
    state = "|".join(sorted(_states(), key=len, reverse=True))
    readings = (
        rf"^(?P<county>.+?) (?P<state>{state})$",
        rf"^(?P<state>{state}) (?P<county>.+)$",
        r"^(?P<county>(?P<state>district of columbia))$",
    )
    parts = [words.str.extract(reading).dropna() for reading in readings]
    return [(each["county"], each["state"].map(_states()).astype(str)) for each in parts]


@cache
def _index() -> pd.DataFrame:
    """`key` is a name as written; a `stem` also fits when a word such as County follows."""
    parts = county_names().str.rsplit(", ", n=1, expand=True)
    name, city = _words(parts[0]), parts[0].str.endswith(" city")
    stem = name.str.replace(r" county$", "", regex=True).mask(city, name.str[: -len(" city")])
    every = pd.DataFrame({"code": parts.index, "state": parts[1], "stem": False, "short": False})
    forms = [
        every.assign(key=stem, short=True),
        every.assign(key=stem, stem=True)[~city],
        every.assign(key=name)[city],
        every.assign(key="city of " + stem)[city],
    ]
    index = pd.concat(forms, ignore_index=True)
    return index.assign(key=joined(index["key"]))


def _look_up(ids: pd.Series, county: pd.Series, state: pd.Series | None = None) -> pd.DataFrame:
    given = pd.DataFrame({"id": ids[county.index]} | ({} if state is None else {"state": state}))
    stem = county.str.replace(KIND, "", regex=True)
    forms = [
        given.assign(key=joined(county), stem=False),
        given.assign(key=joined(stem), stem=True)[stem != county],
    ]
    return pd.concat(forms).merge(_index())


def _of_one_state(ids: pd.Series, words: pd.Series) -> pd.DataFrame:
    """Names without a state, if one state alone has them all, or alone has most of them."""
    found = _look_up(ids, words)
    held = found.groupby("state")["id"].nunique()
    fitting = held.index[held == len(ids)]
    if fitting.empty:
        fitting = held.index[held >= ENOUGH_FOR_STATE * len(ids)]
    found = found[found["state"].isin(fitting)]
    if found["short"].mean() < 0.5:  # beside "Adair County", "Iowa" is the state
        found = found[found["state"] != found["id"].map(words.map(_states()).set_axis(ids))]
    sure = len(fitting) == 1 and found["code"].nunique() >= FEWEST_FOR_STATE
    return found if sure else found.head(0)
