"""Rows and columns that add up the others, and would count their cases again."""

import re

import numpy as np
import pandas as pd

from analysis.errors import listed
from analysis.reading.cells import cellwise, is_mark, is_number, parse, words
from analysis.reading.draft import Draft
from analysis.reading.meanings import is_count

TOTAL = (
    r"(?i)(grand |sub-?)?(totals?|totale|totaal|totalt|sum|summe|gesamt|insgesamt|zusammen"
    r"|yhteensä|ogółem)( \(.*\))?:?"
)
# The Office for National Statistics' codes of areas, and of those that they consist of.
GSS_PARTS = {
    r"[EWSN]92|K0\d": r"E0[6-9]|E1[02]|W06|S12|N09",
    "E12": r"E0[6-9]|E10",
    "E10": "E07",
    "E11": "E08",
    "E13": "E09",
}
RECORDS = {"id", "record", "patient", "subject", "participant"}
PROBE, LONG, FEW_LEVELS, MOST_COLUMNS, MOST_AREAS = 200, 10_000, 12, 30, 100_000


def leave_out_totals(draft: Draft) -> None:
    for noun, find in (("total row", _totals), ("national or regional row", _wider_areas)):
        if len(rows := find(draft)):
            draft.leave_out(rows, noun)
            draft.reading["totals"] = None


def _totals(draft: Draft) -> pd.Index:
    """Rows labelled as totals, unless the whole column is: then they are the records."""
    text = draft.body[draft.texts]
    # In a long table it pays to pass over the columns without a letter.
    worded = text.loc[:, text.max() >= "A"] if len(text) > LONG else text
    labelled = cellwise(worded, lambda cells: cells.str.fullmatch(TOTAL))
    totals = pd.Series(False, text.index)
    for name in labelled.columns[labelled.any() & ~labelled.all()]:
        if not _is_category(draft, name, labelled[name].to_numpy()):
            totals |= labelled[name]
    if not totals.any():
        return _unlabelled(draft)
    return text.index[totals & ~totals.all()]


def _amounts(body: pd.DataFrame) -> np.ndarray:
    """The first columns of whole numbers, a row for each."""
    first = body.iloc[:, :MOST_COLUMNS]
    text = first.select_dtypes("str")
    text = text.loc[:, cellwise(text.head(PROBE), is_number).any()]
    found = [cells.whole() for cells in parse([values for _, values in text.items()])]
    found += [values.to_numpy(float) for _, values in first.select_dtypes("number").items()]
    return np.array(found).reshape(-1, len(first))


def _is_category(draft: Draft, name: str, rows: np.ndarray) -> bool:
    """Whether 'Total' is an answer, such as a kind of surgery, or a total of a few categories
    that do not make it up. A first or last row without an id of its own is neither."""
    text, others = draft.body[draft.texts[:MOST_COLUMNS]], draft.body[name][~rows]
    ids = [each for each in text if each != name and RECORDS.intersection(words(each))]
    own_id = any(text[each].is_unique and (text[each] != "").all() for each in ids)
    if (others == "").all() or not (own_id or rows[1:-1].any()):
        return False
    amounts = _amounts(draft.body)
    wholes, parts = np.nan_to_num(amounts[:, rows]), np.nan_to_num(amounts[:, ~rows])
    larger = wholes.mean(axis=1) > 1.3 * parts.mean(axis=1)
    blank, record = text == "", text.iloc[rows.argmin()]
    unlabelled = blank[rows].all() & ~blank[~rows].any() & ~is_mark(record) & ~is_number(record)
    if larger.any() and not own_id and (unlabelled.any() or others.nunique() > FEW_LEVELS):
        return False
    wholes, parts = wholes[larger].sum(axis=1), amounts[larger][:, ~rows].sum(axis=1)
    # Subtotals and a grand total count the parts twice.
    return not any(np.isclose(wholes, times * parts, rtol=1e-4).any() for times in (1, 2, 3))


def _unlabelled(draft: Draft) -> pd.Index:
    """A first or last row, named like a place or not at all, that is the sum of the rest."""
    body = draft.body
    if not 4 <= len(body) <= MOST_AREAS:
        return body.index[:0]
    amounts = _amounts(body)
    for at in (0, -1):
        rest = np.delete(amounts, at, axis=1)
        sums = (amounts[:, at] == rest.sum(axis=1)) & ((rest > 0).sum(axis=1) >= 3)
        if amounts[sums, at].prod() >= 1000 and not re.search(r"\d", str(body.iloc[at, 0])):
            counts = _amounts(body[[name for name in body if is_count(name)]])
            if not (2 * counts[:, at] < counts.sum(axis=1)).any():
                return body.index[[at]]
    return body.index[:0]


def _wider_areas(draft: Draft) -> pd.Index:
    """Nations, states and regions among their parts, known by their codes or as parents."""
    body = draft.body[draft.texts[:MOST_COLUMNS]]
    wider = pd.Series(False, body.index)
    headings = {name: words(name) for name in body}
    parents = [name for name in body if "parent" in headings[name] and "code" in headings[name]]
    for name, said in headings.items():
        codes = body[name]
        if {"fips", "geoid"}.intersection(said) and is_number(codes.head(PROBE)).any():
            whole = codes.str.fullmatch(r"0+|\d\d?000")
            if 2 * (codes.str.fullmatch(r"\d{4,5}") & ~whole).sum() > len(body):
                wider |= whole
        elif parents and {"area", "code"} <= {*said} and name not in parents:
            above = body[parents[0]][body[parents[0]] != codes]
            wider |= codes.isin(above) & (codes != "")
        elif not parents and codes.head(PROBE).str.fullmatch(r"[EWSNK]\d{8}").any():
            for whole, parts in GSS_PARTS.items():
                if codes.str.match(parts).any():
                    wider |= codes.str.match(whole)
    return body.index[wider & ~wider.all()]


def leave_out_total_columns(draft: Draft, across: list[str]) -> None:
    """Beside columns of periods. A total of the sexes, say, may be just what is wanted."""
    if names := [name for name in draft.body if across and re.fullmatch(TOTAL, name)]:
        draft.body = draft.body.drop(columns=names)
        draft.notices.append(f"Left out the column {listed(names)}: it adds up the periods.")
        draft.reading["totals"] = None
