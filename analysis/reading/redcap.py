"""REDCap's checkboxes: a column for each option, and zeros even where nobody answered."""

import re
from collections.abc import Callable

import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.reading.draft import Draft
from analysis.reading.text import read_text
from analysis.results import Caution

DICTIONARY = r"(data[-_ ]?)?dictionary[\d_-]*\.csv"
OPTION = re.compile(r"\w+___\w+|.*\(choice=.*\)( \(column \d+\))?")
FORM_END = re.compile(r"\w+_complete|Complete\?( \(column \d+\))?")
TICKS = {"Checked": "1", "Unchecked": "0"}


def read_checkboxes(
    draft: Draft, dictionary: Callable[[], bytes | None], unticked: str | None
) -> None:
    boxes = [name for name in draft.texts if OPTION.fullmatch(name)]
    ends = [name for name in draft.texts if FORM_END.fullmatch(name)]
    if (boxes or ends) and (content := dictionary()):
        draft.labels = _labels(content)
    body, form, doubted = draft.body, [], pd.Index([], dtype=int)
    for name in body.columns if boxes else ():
        if name in boxes:
            body[name] = body[name].replace(TICKS)
            form.append(name)
        elif name in ends and form:
            empty = (body[form] == "0").all(axis=1) & body[name].isin(["0", "Incomplete"])
            doubted = doubted.union(body.index[empty])
            if unticked != "no":
                body.loc[empty, form] = ""
            form = []
    if len(doubted):
        found = (
            f"An incomplete form has no box ticked in {counted(len(doubted), 'record')} "
            f"({listed(body.iloc[:, 0][doubted])})"
        )
        taken = "no to all" if unticked == "no" else "unanswered"
        draft.notices.append((str if unticked else Caution)(f"{found}: read as {taken}."))
        draft.reading["unticked"] = unticked
        if not unticked:
            draft.questions["unticked"] = f"{found}. Say whether that means no, or no answer."


def _labels(dictionary: bytes) -> dict[str, str]:
    """By position: the dictionary's headings differ between its download and REDCap's API."""
    cells = read_text(dictionary, None, None).cells
    if cells.shape[1] < 7:
        raise InputError("The data dictionary lacks columns. Download it again from REDCap.")
    labels = {}
    for name, kind, label, choices in cells.iloc[1:, [0, 3, 4, 5]].to_numpy():
        labels[name] = label = re.sub(r"<[^<>]*>", "", label)
        for option in choices.split("|") if kind == "checkbox" else ():
            code, _, text = option.partition(",")
            labels[f"{name}___{re.sub(r'[-.]', '_', code.strip().lower())}"] = (
                f"{label}: {text.strip()}"
            )
    return labels
