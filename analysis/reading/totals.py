"""Rows and columns that add up the others, and would count their cases again."""

import re

import pandas as pd

from analysis.errors import listed
from analysis.reading.cells import cellwise, is_number, words
from analysis.reading.draft import Draft

TOTAL = (
    r"(?i)(grand |sub-?)?(totals?|totale|totaal|totalt|sum|summe|gesamt|insgesamt|zusammen"
    r"|yhteensä|ogółem)( \(.*\))?:?"
)
PROBE, LONG = 200, 10_000


def leave_out_totals(draft: Draft) -> None:
    for noun, find in (("total row", _labelled), ("national or regional row", _wider_areas)):
        if len(rows := find(draft.body[draft.texts])):
            draft.leave_out(rows, noun)
            draft.reading["totals"] = None


def _labelled(body: pd.DataFrame) -> pd.Index:
    """Rows labelled as totals, unless the whole column is: then they are the records."""
    if len(body) > LONG:  # where it pays to pass over the columns without a letter
        body = body.loc[:, body.max() >= "A"]
    labelled = cellwise(body, lambda text: text.str.fullmatch(TOTAL))
    totals = labelled.loc[:, ~labelled.all()].any(axis=1)
    return body.index[totals & ~totals.all()]


def _wider_areas(body: pd.DataFrame) -> pd.Index:
    """States and the nation among FIPS codes of counties, and areas that others have as parent."""
    wider = pd.Series(False, body.index)
    headings = {name: words(name) for name in body}
    parents = [name for name in body if "parent" in headings[name] and "code" in headings[name]]
    for name, said in headings.items():
        if {"fips", "geoid"}.intersection(said) and is_number(body[name].head(PROBE)).any():
            whole = body[name].str.fullmatch(r"0+|\d\d?000")
            if 2 * (body[name].str.fullmatch(r"\d{4,5}") & ~whole).sum() > len(body):
                wider |= whole
        elif parents and {"area", "code"} <= {*said} and name not in parents:
            above = body[parents[0]][body[parents[0]] != body[name]]
            wider |= body[name].isin(above) & (body[name] != "")
    return body.index[wider & ~wider.all()]


def leave_out_total_columns(draft: Draft, across: list[str]) -> None:
    """Beside columns of periods. A total of the sexes, say, may be just what is wanted."""
    if names := [name for name in draft.body if across and re.fullmatch(TOTAL, name)]:
        draft.body = draft.body.drop(columns=names)
        draft.notices.append(f"Left out the column {listed(names)}: it adds up the periods.")
        draft.reading["totals"] = None
