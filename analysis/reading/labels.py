"""What agencies do to labels: several in one cell, note marks, and codes without their zeros."""

import re
from itertools import takewhile

import pandas as pd

from analysis.errors import InputError, listed
from analysis.reading.cells import CODE_WORDS, relabelled, words
from analysis.reading.draft import Draft

PLACES = {"area", "county", "state", "country", "region", "district", "location", "municipality"}
NOTE_MARK = r"\(\d\d?(?:, ?\d\d?)*\)$| ?\[(?i:note) ?\d+\]$|[†‡§]+$"
CODE = r"(?P<code>[A-Z]{0,2}\d{2,11})"
NAME = r"(?P<name>[^\W\d_].*?)"
CODE_AND_NAME = (rf"^{CODE}(?: ?[-–:] ?| ){NAME}$", rf"^{NAME} ?[(\[]{CODE}[)\]]$")
CODE_WIDTHS = {
    "fips": (2, 5, 11),
    "statefp": (2,),
    "geoid": (2, 5, 11, 12),
    "county": (5,),
    "tract": (11,),
    "zip": (5,),
    "ags": (5, 8),
}
FEWEST_AREAS, MOST_AREAS, LABEL_COLUMNS, PROBE = 3, 200_000, 30, 50


def mend_labels(draft: Draft, as_they_are: set[str]) -> None:
    _split_keys(draft)
    for name in draft.texts[:LABEL_COLUMNS]:
        if name not in as_they_are and name in draft.body:
            first = draft.body[name].head(PROBE)
            if first.str.contains(r"\pL{2}").any():
                _strip_note_marks(draft, name)
                _split_code(draft, name)
            if name in draft.body and (CODE_WORDS | {"ags", "statefp"}).intersection(words(name)):
                _restore_zeros(draft, name)
    _name_counties(draft)


def _split_keys(draft: Draft) -> None:
    """Eurostat heads its first column 'sex,unit,geo\\time', and joins the keys likewise."""
    name = draft.body.columns[0]
    if "\\" in name and name in draft.texts:
        keys = [key.strip() for key in name.split("\\")[0].split(",")]
        if len(set(keys)) == len(keys) and (draft.body[name].str.count(",") == len(keys) - 1).all():
            parts = draft.body[name].str.split(",", expand=True).set_axis(keys, axis=1)
            draft.put(name, {key: parts[key].str.strip() for key in keys})
            draft.notices += [f"Split '{name}' into {listed(keys)}."] * (len(keys) > 1)


def _names_areas(draft: Draft, name: str) -> bool:
    return name == draft.body.columns[0] or bool(PLACES.intersection(words(name)))


def _strip_note_marks(draft: Draft, name: str) -> None:
    """'Cass County(7)'. Numbers that tell labels apart, as in 'Ward(1)' and 'Ward(2)', stay."""
    text = draft.body[name]
    if (
        not _names_areas(draft, name)
        or not (marked := text.str.contains(rf"\S(?:{NOTE_MARK})")).any()
    ):
        return
    bare = text.mask(marked, text.str.replace(NOTE_MARK, "", regex=True))
    numbered = text.str.endswith(")")
    if bare[numbered].nunique() >= 0.9 * text[numbered].nunique():
        draft.body[name] = bare
        draft.notices.append(f"Removed note marks from '{name}', as in '{text[marked].iloc[0]}'.")


def _split_code(draft: Draft, name: str) -> None:
    """'11 Rondônia' or 'Adair County (19001)', if codes and names go together."""
    text = draft.body[name]
    for pattern in CODE_AND_NAME if _names_areas(draft, name) else ():
        if text.head(PROBE).str.extract(pattern)["code"].notna().mean() < 0.8:
            continue
        position, distinct = text.factorize()
        parts = pd.Series(distinct[: MOST_AREAS + 1]).str.extract(pattern)
        found = parts.dropna()
        if (
            FEWEST_AREAS <= len(found) >= 0.9 * len(distinct)
            and found["code"].is_unique
            and found["code"].str.len().nunique() == 1
            and found["name"].nunique() >= 0.5 * len(found) + 1
            and not found["name"].str.contains(r"\d").mean() > 0.5
        ):
            parts = parts.fillna({"code": pd.Series(distinct), "name": pd.Series(distinct)})
            parts = parts.take(position).set_axis(text.index)
            draft.put(name, {f"{name} code": parts["code"], name: parts["name"]})
            draft.notices.append(f"Split '{name}' into a code and a name.")
            return


def _restore_zeros(draft: Draft, name: str) -> None:
    """For codes of a known width, if they all have that or one digit less."""
    said, first = words(name), draft.body[name].head(MOST_AREAS)
    if (rounded := first.str.fullmatch(r"\d[.,]\d+E\+\d+")).any():
        raise InputError(
            f"Column '{name}' has codes such as '{first[rounded].iloc[0]}', whose digits a "
            "spreadsheet has rounded off. Export it again or, to do without it, read it as text.",
            "as_text",
        )
    widths = [width for word in said for width in CODE_WIDTHS.get(word, ())]
    if not widths and "iso" not in said:
        return
    distinct = draft.body[name].drop_duplicates()
    lengths = set(distinct[distinct.str.fullmatch(r"\d+")].str.len())
    fitting = [width for width in widths if lengths <= {width - 1, width}]
    width = 3 if "iso" in said and lengths <= {1, 2, 3} else min(fitting, default=0)
    # Counties within a state are numbered from 1, and so are districts of no standard at all.
    if lengths - {width} and width and (width != 2 or "state" in said or "statefp" in said):
        short = draft.body[name].str.fullmatch(rf"\d{{1,{width - 1}}}")
        draft.body[name] = relabelled(draft.body[name], lambda t: t.str.zfill(width)).where(
            short, draft.body[name]
        )
        draft.notices.append(f"Restored the leading zeros of {short.sum():,} codes in '{name}'.")


def _name_counties(draft: Draft) -> None:
    """Thirty states have a Washington County, so a county's name needs its state."""
    named = {
        " ".join(word for word in words(name) if word not in ("name", "of", "residence")): name
        for name in draft.texts[:LABEL_COLUMNS]
        if draft.body[name].head(PROBE).str.match(r"\pL").any()
    }
    coded = any(re.search(r"(?i)fips|geoid|county.?code", name) for name in draft.body)
    if "county" in named and "state" in named and not coded:
        county, state = draft.body[named["county"]], draft.body[named["state"]]
        if not county.head(PROBE).str.contains(",").any():
            joined = (county + ", " + state).where((county != "") & (state != ""), county)
            draft.put(named["county"], {"County, State": joined, named["county"]: county})
            draft.notices.append(
                "Added 'County, State', as counties of two states can share a name."
            )


def join_fips(draft: Draft) -> None:
    """The Census Bureau numbers a county within its state, in two columns."""
    parts = {
        re.sub(r"(?i)[ _]?(fips|fp)?[ _]?(code|num)?$", "", name).lower(): name
        for name in draft.texts[:LABEL_COLUMNS]
        if draft.body[name].iloc[0].isdigit()
    }
    if "state" in parts and "county" in parts and "" not in parts:
        state, county = draft.body[parts["state"]], draft.body[parts["county"]]
        if (
            state.str.fullmatch(r"\d\d?").all()
            and county.str.fullmatch(r"\d{1,3}").all()
            and (county.str.len().min() == 3 or county.nunique() >= 10)
            and county.str.contains(r"[13579]$").mean() > 0.6
        ):
            fips = state.str.zfill(2) + county.str.zfill(3)
            draft.put(parts["state"], {"FIPS": fips, parts["state"]: state})
            draft.notices.append(f"Joined '{parts['state']}' and '{parts['county']}' into 'FIPS'.")


def _heads_blocks(labels: pd.Series, following: pd.Series) -> bool:
    starts = labels != ""
    if not starts.iloc[0] or not 2 <= starts.sum() <= len(labels) / 2:
        return False
    listed_in = pd.DataFrame({"block": starts.cumsum(), "label": following})[following != ""]
    return following[starts].nunique() == 1 and not listed_in.duplicated().any()


def fill_down(draft: Draft, chosen: tuple[str, ...]) -> None:
    """A label that is written once for its block of rows, as merged cells are saved.

    Unless chosen, the blocks must be in the first columns and list the next one's labels alike.
    """
    body, names = draft.body, [name for name in chosen if name in draft.texts]
    first = list(takewhile(draft.texts.__contains__, body.columns[:4]))
    for at in reversed(range(len(first) - 1)):
        labels, following = body[first[at]], body[first[at + 1]]
        keyed = any(body[name].is_unique for name in first[:at])
        whole = first[at + 1] in names or (following != "").all()
        if first[at] not in names and whole and not keyed and _heads_blocks(labels, following):
            names.append(first[at])
    for name in names:
        body[name] = body[name].mask(body[name] == "").ffill().fillna("")
    if names:
        draft.notices.append(f"Filled the blanks in {listed(names)} with the label above them.")
