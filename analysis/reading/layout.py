"""Finding the table in a grid: its header, and the rows that are not records."""

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed, shortened
from analysis.reading.cells import SUPPRESSED, cellwise, is_number
from analysis.reading.grid import NOT_A_TABLE, SAMPLE_ROWS, Grid

TOTAL = r"(?i)(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|insgesamt)( \(.*\))?:?"


def find_table(grid: Grid, header_row: int | None) -> tuple[pd.DataFrame, int, list[str]]:
    """The records under their headings, the header's row, and an account of the rest."""
    filled = grid.cells != ""
    filled = filled.loc[filled.any(axis=1), filled.any()]
    if len(filled) < 2:
        raise InputError(f"The file has no rows under a header. {NOT_A_TABLE}")
    cells, counts = grid.cells.loc[filled.index, filled.columns], filled.sum(axis=1)
    if header_row is None:
        header_row = _find_header(cells.head(SAMPLE_ROWS))
    elif header_row not in cells.index[:-1]:
        raise InputError(
            f"Row {header_row} is empty or has no rows under it, so it is not the header.",
            "header_row",
        )
    header, body = cells.loc[header_row], cells.loc[header_row + 1 :]

    notices = []
    if titles := int((cells.index < header_row).sum()):
        notices.append(f"Left out {counted(titles, 'title row')} above the header.")
    footer = _footer(body, counts.loc[body.index], int(counts[header_row]))
    repeats = body[body.iloc[:, -1] == header.iloc[-1]].eq(header).all(axis=1)
    body = body.drop(index=footer.union(repeats.index[repeats]))
    totals = _totals(body)
    for rows, noun in (
        (footer, "footnote row"),
        (repeats.index[repeats], "repeated header"),
        (totals, "total row"),
    ):
        if len(rows):
            first = shortened(" ".join(cells.loc[rows[0]]), 40)
            notices.append(f"Left out {counted(len(rows), noun)} (row {listed(rows)}: '{first}').")
    body = body.drop(index=totals)
    if body.empty:
        raise InputError(f"The file has no rows under a header. {NOT_A_TABLE}")

    used = (body != "").any() | (header != "")
    header, body = header[used], body.loc[:, used]
    if grid.separator:
        _refuse_overhang(header, body, grid.separator)
    return body.set_axis(_headings(header), axis=1), header_row, notices


def _find_header(cells: pd.DataFrame) -> int:
    """The first row as wide and about as full as the rows typically are."""
    filled = (cells != "").to_numpy()
    counts, spans = filled.sum(axis=1), filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    wide = counts >= min(2, counts.max())
    typical_count, typical_span = np.median(counts[wide]), np.median(spans[wide])
    at = int((wide & (counts >= 0.6 * typical_count) & (spans >= int(typical_span))).argmax())

    numbers = cellwise(cells.iloc[at : at + 6], is_number)
    under = numbers.iloc[1:].any()
    years = cells.iloc[at].str.fullmatch(r"(19|20)\d\d")
    if under.any() and (numbers.iloc[0] & ~years)[under].all():
        raise InputError(
            f"Row {cells.index[at]} should be the header but holds numbers. Give every "
            "column a heading, or say which row is the header.",
            "header_row",
        )
    return int(cells.index[at])


def _footer(body: pd.DataFrame, counts: pd.Series, headings: int) -> pd.Index:
    """Trailing rows of one cell, or of a few words in a table of numbers."""
    if headings < 2:
        return body.index[:0]
    tail = body.tail(SAMPLE_ROWS)
    numeric = cellwise(tail, is_number).any(axis=1)
    short = counts.loc[tail.index] < headings - 1
    note = (counts.loc[tail.index] == 1) | (short & ~numeric & numeric.any())
    note |= short & tail.iloc[:, 0].str.match(r"(?i)#|(source|notes?|exported|generated)\b")
    if note.iloc[-1:].any():
        note &= ~_like_the_rest(tail, note)
    return tail.index[_trailing(note)]


def _trailing(flags: pd.Series) -> np.ndarray:
    return np.logical_and.accumulate(flags.to_numpy()[::-1])[::-1]


def _like_the_rest(rows: pd.DataFrame, doubted: pd.Series) -> pd.Series:
    """Sparse rows whose cells are marks, or have the form of others in their column.

    Where a row has several cells, the first may be a name that no other row has.
    """
    trailing = _trailing(doubted)
    used = np.flatnonzero((rows[trailing] != "").any())
    rows = rows.iloc[:, sorted({0, 1, *used})]
    forms = rows.apply(lambda column: column.str.replace(r"\d+", "0", regex=True))
    usual = forms.apply(lambda column: column.isin(column[~trailing]))
    usual |= rows == ""
    usual.iloc[:, 1:] |= cellwise(rows.iloc[:, 1:], lambda text: text.str.fullmatch(SUPPRESSED))
    several = (rows.iloc[:, 1:] != "").any(axis=1)
    return usual.iloc[:, 1:].all(axis=1) & (usual.iloc[:, 0] | several)


def _totals(body: pd.DataFrame) -> pd.Index:
    """Rows labelled as totals, unless the whole column is: then they are the records."""
    labelled = cellwise(body, lambda text: text.str.fullmatch(TOTAL))
    return body.index[labelled.loc[:, ~labelled.all()].any(axis=1)]


def _refuse_overhang(header: pd.Series, body: pd.DataFrame, separator: str) -> None:
    """Cells past the last heading mean that a separator inside a value shifted the row."""
    headed = np.flatnonzero(header != "")[-1] + 1
    longer = (body.iloc[:, headed:] != "").any(axis=1)
    if longer.any():
        raise InputError(
            f"Row {longer.idxmax()} has more cells than the header has headings. Give every "
            f"column a heading, and put quotation marks around values that hold {separator!r}."
        )


def _headings(header: pd.Series) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"Column {position}"
        while name in names:
            name += f" (column {position})"
        names[name] = None
    return list(names)
