"""Finding the table in a grid: the rows between its titles and its footnotes."""

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.reading.cells import SUPPRESSED, cellwise, is_number
from analysis.reading.draft import Draft
from analysis.reading.files import FORMATS
from analysis.reading.header import find_header, first_record, headings
from analysis.reading.text import SAMPLE_ROWS, Grid
from analysis.results import Caution

RULE = r"[-–—_=]*|\[.*\]"  # a line under the header, or the units of its columns
NOTE_START = (
    r"(?i)[#*†©]|(sources?|notes?|exported|generated|prepared|created|fonte|quelle|stand)\b"
)
NO_ROWS = f"The file has no rows under a header. {FORMATS}"


def find_table(grid: Grid, header_row: int | None, header_rows: int | None) -> Draft:
    """The records under their headings, and an account of the rest."""
    filled = grid.cells != ""
    counts, used = pd.Series(filled.to_numpy().sum(axis=1), filled.index), filled.any()
    cells = grid.cells.loc[:, used]
    cells = cells if counts.all() else cells[counts > 0]
    if len(cells) < 2:
        raise InputError(NO_ROWS)
    top = cells.loc[: (header_row or cells.index[0]) + SAMPLE_ROWS]
    header = cells.loc[find_header(top, header_row, header_rows)]
    first = int(header.index[0]) if len(header) else first_record(top, header_row)
    titles = cells.loc[: first - 1]
    rows = f"row{'s' * (len(header) > 1)} {listed(header.index)}"
    draft = Draft(
        cells.iloc[len(titles) + len(header) :],
        grid.source + (f", with the header in {rows}" if len(header) else ", with no header"),
        reading=grid.reading | {"header_row": first, "header_rows": len(header)},
    )
    if len(titles):
        draft.notices.append(f"Left out {counted(len(titles), 'title row')} above the header.")
        draft.left_out["title row"] = len(titles)
    if draft.body.empty:
        raise InputError(NO_ROWS)

    headed = (header != "").any()
    if len(header):
        _keep_one_table(draft, header.iloc[-1], counts, chosen=header_row is not None)
    footer = _footer(draft.body, counts, int(headed.sum() or counts[first]))
    draft.notes = " ".join(filter(None, cells.loc[titles.index.union(footer)].to_numpy().ravel()))
    draft.leave_out(footer, "footnote row")
    if len(header):
        draft.leave_out(_repeats(draft.body, header.iloc[-1]), "repeated header")
        under = draft.body.head(1)
        rule = cellwise(under, lambda text: text.str.fullmatch(RULE)).all(axis=1)
        draft.leave_out(under.index[rule & (under.shape[1] > 1)], "ruled or units row")
    if draft.body.empty:
        raise InputError(NO_ROWS)

    if cells.shape[1] == 1 and (empty := np.ptp(draft.body.index) + 1 - len(draft.body)):
        text = f"Left out {counted(empty, 'empty row')}. For gaps in a series, write NA."
        draft.notices.append(Caution(text))
    used = headed | (draft.body.loc[:, ~headed] != "").any().reindex(headed.index, fill_value=True)
    header, body = header.loc[:, used], draft.body.loc[:, used]
    if len(header) and "separator" in grid.reading:
        _refuse_overhang(headed[used], body, str(grid.reading["separator"]))
    draft.body = body.set_axis(headings(header), axis=1)
    return draft


def _repeats(body: pd.DataFrame, header: pd.Series) -> pd.Index:
    rows = (body.iloc[:, -1] == header.iloc[-1]) & (body.iloc[:, 0] == header.iloc[0])
    if rows.any():
        rows[rows] = (body[rows].to_numpy() == header.to_numpy()).all(axis=1)
    return body.index[rows]


def _keep_one_table(draft: Draft, header: pd.Series, counts: pd.Series, chosen: bool) -> None:
    """A header that returns under titles of its own begins another table, of the other sex say."""
    repeats, width = _repeats(draft.body, header), int((header != "").sum())
    before = counts.iloc[counts.index.get_indexer(repeats) - 1].to_numpy()
    if width < 3 or not len(others := repeats[before <= min(2, width - 2)]):
        return
    if not chosen:
        raise InputError(
            f"There are tables one under another, headed in rows {listed([header.name, *others])}. "
            "Choose the header row of one.",
            "header_row",
        )
    draft.leave_out(draft.body.loc[others[0] :].index, "other tables' row")


def _footer(body: pd.DataFrame, counts: pd.Series, width: int) -> pd.Index:
    """Trailing rows of one cell, or of a few words in a table of numbers."""
    if width < 2:
        return body.index[:0]
    tail = body.tail(SAMPLE_ROWS)
    numeric = cellwise(tail, is_number).any(axis=1)
    short = counts.loc[tail.index] < width - 1
    note = (counts.loc[tail.index] == 1) | (short & ~numeric & numeric.any())
    note |= short & tail.iloc[:, 0].str.match(NOTE_START)
    if note.iloc[-1:].any():
        note &= ~_like_the_rest(tail, note) & ~_unfinished(tail, note)
    return tail.index[_trailing(note)]


def _unfinished(rows: pd.DataFrame, doubted: pd.Series) -> pd.Series:
    """Sparse records: right under the table, in short cells, and beginning like no note.

    A lone cell must be a name among names.
    """
    trailing = _trailing(doubted)
    cells, first = rows[trailing], rows.iloc[:, 0]
    joined = pd.Series(rows.index, rows.index).diff().eq(1)[trailing]
    brief = cellwise(
        cells, lambda text: text.str.count(" ").le(3) & ~text.str.contains(r"(?::|\w{4}\.)$|: ")
    )
    names, lone = first[~trailing], cells.iloc[:, 0]
    named = lone.str.match(r"\pL") & (lone.str.len() <= names.str.len().max() + 6)
    several = (cells != "").sum(axis=1) > 1
    kind = several | (lone == "") | (named & (names.str.match(r"\pL").mean() > 0.9))
    fits = (joined & brief.all(axis=1) & kind).cummin()
    for _, column in rows.iloc[:, :10].items() if several.any() else ():
        forms = _forms(column)
        telling = forms.str.contains(r"0\D|\D0") & ~is_number(column)  # a date, or an id like C-4
        fits |= several & (telling & forms.isin(forms[~trailing]))[trailing]
    return (fits & ~lone.str.match(NOTE_START)).reindex(rows.index, fill_value=False)


def _forms(column: pd.Series) -> pd.Series:
    return column.str.replace(r"\d+", "0", regex=True)


def _trailing(flags: pd.Series) -> np.ndarray:
    return np.logical_and.accumulate(flags.to_numpy()[::-1])[::-1]


def _like_the_rest(rows: pd.DataFrame, doubted: pd.Series) -> pd.Series:
    """Sparse rows whose cells are marks, or have the form of others in their column.

    Where a row has several cells, the first may be a name that no other row has.
    """
    trailing = _trailing(doubted)
    used = np.flatnonzero((rows[trailing] != "").any())
    rows = rows.iloc[:, sorted({0, 1, *used})]
    forms = rows.apply(_forms)
    usual = forms.apply(lambda column: column.isin(column[~trailing]))
    usual |= rows == ""
    usual.iloc[:, 1:] |= cellwise(rows.iloc[:, 1:], lambda text: text.str.fullmatch(SUPPRESSED))
    several = (rows.iloc[:, 1:] != "").any(axis=1)
    return usual.iloc[:, 1:].all(axis=1) & (usual.iloc[:, 0] | several)


def _refuse_overhang(headed: pd.Series, body: pd.DataFrame, separator: str) -> None:
    """Cells past the last heading mean that a separator inside a value shifted the row."""
    longer = (body.iloc[:, np.flatnonzero(headed)[-1] + 1 :] != "").any(axis=1)
    if longer.any():
        raise InputError(
            f"Row {longer.idxmax()} has more cells than the header has headings. Give every "
            f"column a heading, and put quotation marks around values that hold {separator!r}."
        )
