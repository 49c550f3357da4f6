"""Why areas are left out of an analysis or off its map, and the notices that say so."""

import numpy as np
import pandas as pd

from analysis.errors import counted, listed
from analysis.place.geography import Geography
from analysis.results import Caution

UNMATCHED = "Not found in the boundaries"
PLACEHOLDER = "Blank or placeholder coordinates"
MISSING = "Suppressed or missing count"
UNLISTED = "No row in the table of cases"
NOWHERE = "Of no known area"
TOTAL = "The total of the other areas"
EMPTY = "No population and no cases"


def leave_out(areas: pd.DataFrame, which: pd.Series | np.ndarray, reason: str) -> None:
    if which.any():
        areas.loc[(areas["reason"] == "") & which, "reason"] = reason


def account_left_out(areas: pd.DataFrame, noun: str) -> list[str]:
    notices: list[str] = []
    for reason, group in areas[areas["reason"] != ""].groupby("reason", sort=False):
        text = f"{reason}: left out {counted(len(group), noun)} ({listed(group.index, 3)})"
        amount = "cases" if reason in (UNMATCHED, PLACEHOLDER, NOWHERE) else "population"
        whole = areas.loc[areas["reason"] != TOTAL, amount].sum()
        if reason != TOTAL and (share := group[amount].sum() / max(whole, 1e-300)):
            percent = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            text += f", with {percent} of the {amount}"
        if reason == UNMATCHED and not group.index.str.contains(r"\d").any():
            text += ". Codes match more surely than names"
        if reason == MISSING:
            text += ". Suppressed counts are usually small, so the remaining rates lean high"
        notices.append(text + "." if reason in (EMPTY, TOTAL) else Caution(text + "."))
    return notices


def account_unmapped(geography: Geography, index: pd.Index, areas: pd.DataFrame) -> list[str]:
    absent = int((index.get_indexer(geography.shapes.index) < 0).sum())
    text = f"No data for {counted(absent, 'area')} of the map, which are not counted as zero."
    notices = geography.notices + ([text] if absent else [])
    if len(bare := areas.index.difference(geography.shapes.index)):
        notices.append(
            Caution(
                f"{UNMATCHED}: {counted(len(bare), 'area')} ({listed(bare, 3)}), analysed "
                "but drawn without an outline."
            )
        )
    return notices
