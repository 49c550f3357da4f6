"""Finding the rows that head a table, and making one heading of each column's cells."""

import re

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.reading.cells import cellwise, is_mark, is_number
from analysis.reading.draft import LEVELS, distinct_headings

YEAR = r"(1[789]|20)\d\d"
MOST_ROWS, BELOW = 3, 30
NOTE_MARK = r"\(\[[^\[\]]*\]\)| ?\[(?i:note) ?\d+\]| ?\[YR\d{4}\]|[†‡§]+|^\{.ImportId.*"


def find_header(cells: pd.DataFrame, first: int | None, depth: int | None) -> pd.Index:
    """The header's rows, among `cells` without empty ones."""
    if first is not None and first not in cells.index[: -1 if depth != 0 else None]:
        raise InputError(
            f"Row {first} is empty or has no rows under it, so it is not the header.", "header_row"
        )
    at = _first_full(cells) if first is None else int(cells.index.get_loc(first))
    if depth == 0:
        return cells.index[at:at]
    more = 0
    while more < MOST_ROWS - 1 and _continues(cells.iloc[at : at + BELOW], more + 1):
        more += 1
    if first is None and not more:
        _refuse_numbers(cells.iloc[at : at + 6])
    if first is None and at and depth != 1 and _spans(cells.iloc[at - 1 : at + 1]):
        at, more = at - 1, more + 1
    return cells.index[at : at + (depth or more + 1)]


def first_record(cells: pd.DataFrame, first: int | None) -> int:
    """Where a table without a header begins."""
    return first or int(cells.index[_first_full(cells)])


def _first_full(cells: pd.DataFrame) -> int:
    """The first row as wide and about as full as the rows typically are."""
    filled = (cells != "").to_numpy()
    counts, spans = filled.sum(axis=1), filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    wide = counts >= min(2, counts.max())
    typical_count, typical_span = np.median(counts[wide]), np.median(spans[wide])
    return int((wide & (counts >= 0.6 * typical_count) & (spans >= int(typical_span))).argmax())


def _is_year(cells: pd.DataFrame) -> pd.DataFrame:
    return cellwise(cells, lambda text: text.str.fullmatch(YEAR))


def _refuse_numbers(cells: pd.DataFrame) -> None:
    numbers = cellwise(cells, is_number)
    under = numbers.iloc[1:].any()
    years = _is_year(cells)
    heads = years.iloc[0] & (~years.all() | (years.iloc[0].sum() > 1))
    if under.any() and (numbers.iloc[0] & ~heads)[under].all():
        raise InputError(
            f"Row {cells.index[0]} should be the header but holds numbers. Say which row is the "
            "header, or that it has 0 rows. A SEER*Stat export needs its .dic file with it.",
            "header_row",
        )


def _continues(cells: pd.DataFrame, at: int) -> bool:
    """Whether the row `at` has words or years over the numbers, to complete the first row."""
    if len(cells) <= at + 1:
        return False
    if cells.iloc[at:MOST_ROWS, 0].str.startswith('{"ImportId"').any():  # Qualtrics's third row
        return True
    top, row = cells.iloc[0], cells.iloc[at]
    repeats = top[top != ""].duplicated().any()
    gaps = ((top == "") != (row == "")).any()
    if not (repeats or gaps) and is_number(row).any():
        return False
    number, year = cellwise(cells, is_number), _is_year(cells)
    rest = slice(at + 1, None)
    numeric = number.iloc[rest].any() & ~year.iloc[rest].all()
    numeric &= (number | cellwise(cells, is_mark)).iloc[rest].mean() > 0.6
    heads = (~number.iloc[at] | year.iloc[at]) & ~is_mark(row) & ~cells.iloc[rest].eq(row).any()
    completes = (
        repeats or (row.iloc[0] == "" and (row[~numeric] == "").all()) or (top[numeric] == "").any()
    )
    completes |= bool((top == "").any() and not year.iloc[at][numeric].any())
    # Names over their labels: different words over codes in the first column, and over numbers.
    digits = cellwise(cells, lambda text: text.str.contains(r"\d"))
    worded = heads & ~digits.iloc[at] & digits.iloc[rest].all()
    completes |= bool(worded.iloc[0]) and row[worded | (numeric & heads)].nunique() > 1
    return bool(completes and heads[numeric].any() and (heads | (row == ""))[numeric].all())


def _spans(cells: pd.DataFrame) -> bool:
    """Whether the first of two rows has labels that the second, a header, cannot do without."""
    upper, lower = cells.iloc[0], cells.iloc[1]
    labels = upper[upper != ""]
    if cells.index[1] != cells.index[0] + 1 or len(labels) < 2 or labels.str.endswith(":").any():
        return False
    return bool(lower[lower != ""].duplicated().any() or (lower[labels.index] == "").any())


def headings(header: pd.DataFrame) -> list[str]:
    """A label over several columns, as a merged cell is saved, goes to each of them.

    One label over them all says what they are, and tells none apart.
    """
    rows = [
        [re.sub(NOTE_MARK, "", re.sub("[‐‑]", "-", cell)).strip() for cell in row]
        for row in header.to_numpy()
    ]
    for upper in rows[:-1]:
        for at in range(1, len(upper)):
            if not upper[at] and rows[-1][at] and rows[-1][at - 1]:
                upper[at] = upper[at - 1]
        over = [label for label, lower in zip(upper, rows[-1], strict=True) if label and lower]
        if len(set(over)) == 1 < len(over) >= sum(map(bool, rows[-1])) - 1:
            upper[:] = [
                "" if lower else label for label, lower in zip(upper, rows[-1], strict=True)
            ]
    columns = zip(*rows, strict=True) if rows else [()] * header.shape[1]
    return distinct_headings(LEVELS.join(filter(None, dict.fromkeys(each))) for each in columns)
