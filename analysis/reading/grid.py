"""A file as a grid of text cells, before anything is made of them."""

import csv
import fnmatch
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd
from pandas.api.types import is_number
from python_calamine import CalamineError

from analysis.errors import InputError, listed
from analysis.reading import limits

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab")
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = "\t;|,"
SAMPLE_ROWS = 1000
NOT_A_TABLE = "Give a CSV, TSV or Excel file with a header row and a row for each record."


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells` is indexed by row number as a spreadsheet shows it; blank cells are ''."""

    cells: pd.DataFrame
    separator: str | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)


def read_grid(path: Path, sheet: str | None) -> Grid:
    limits.check_file(path)
    suffix = path.suffix.lower()
    if suffix in SHEET_SUFFIXES:
        return _read_workbook(path, sheet)
    if suffix in TEXT_SUFFIXES:
        return _read_text(path)
    raise InputError(f"A '{suffix}' file cannot be read as a table. {NOT_A_TABLE}")


def list_sheets(path: Path) -> list[str]:
    """The names of a workbook's sheets. Other files have none."""
    limits.check_file(path)
    if path.suffix.lower() not in SHEET_SUFFIXES:
        return []
    with _workbook(path) as book:
        return [str(name) for name in book.sheet_names]


@contextmanager
def _workbook(path: Path) -> Iterator[pd.ExcelFile]:
    try:
        with pd.ExcelFile(path, engine="calamine") as book:
            yield book
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"The workbook cannot be opened ({error}). {NOT_A_TABLE}") from error


def _check_sheet_extents(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can exhaust memory."""
    with zipfile.ZipFile(path) as book:
        for name in fnmatch.filter(book.namelist(), "xl/worksheets/*.xml"):
            with book.open(name) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                remedy = f"Clear the stray cells, out to {corner[1].decode()}{int(corner[2])}."
                limits.at_most(
                    columns * int(corner[2]), limits.MAX_SHEET_CELLS, "cells in a sheet", remedy
                )


def _read_workbook(path: Path, sheet: str | None) -> Grid:
    with _workbook(path) as book:
        if zipfile.is_zipfile(path):
            _check_sheet_extents(path)
        sheets = [str(name) for name in book.sheet_names]
        if sheet is not None and sheet not in sheets:
            raise InputError(f"There is no sheet '{sheet}', only {listed(sheets)}.", "sheet")
        read = {}
        for name in [sheet] if sheet else sheets:
            read[name] = pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
            if not _is_cover(read[name]):
                break
        else:
            name = next(iter(read))
    cells = read[name]
    _check_size(*cells.shape)
    return Grid(_tidied(cells.map(_unambiguous)), sheet=name, sheets=sheets)


def _is_cover(cells: pd.DataFrame) -> bool:
    """Whether a sheet holds words about the workbook and no table of numbers."""
    return cells.shape[1] <= 1 or cells.head(50).map(is_number).to_numpy().sum() <= 1


def _unambiguous(cell: object) -> str:
    """A workbook's cell as text. Its number 1.113 is written 1.1130, so it is not thousands."""
    text = str(cell)
    return (
        text + "0" if isinstance(cell, float) and text[-4:-3] == "." and "e" not in text else text
    )


def decode(content: bytes) -> str:
    """The text, or '' for what is none."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    return str(charset_normalizer.from_bytes(content, cp_isolation=encodings).best() or "")


def _read_text(path: Path) -> Grid:
    text = decode(path.read_bytes())
    if not text.strip() or "\0" in text or text.lstrip().startswith(("{", "[{", "<", "%PDF")):
        raise InputError(f"This file is not a table of text. {NOT_A_TABLE}")
    try:
        head = text[:2_000_000]
        samples = {separator: _sample(head, separator) for separator in SEPARATORS}
        separator = max(samples, key=lambda each: _regularity(samples[each]))
        width = max(map(len, samples[separator])) + 1  # one spare, to notice longer rows
        _check_size(max(text.count("\n"), text.count("\r")), width - 1)
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        detail = str(error).split("error: ")[-1].strip()
        raise InputError(
            f"The rows cannot be split into columns ({detail}). "
            "Look there for a stray quotation mark or separator."
        ) from error
    return Grid(_tidied(cells), separator)


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, SAMPLE_ROWS))


def _regularity(rows: list[list[str]]) -> int:
    """How many rows share the commonest width. Titles and footnotes do not sway it."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _check_size(rows: int, columns: int) -> None:
    limits.at_most(columns, limits.MAX_COLUMNS, "columns", "Remove those that you do not need.")
    limits.at_most(rows * columns, limits.MAX_CELLS, "cells", "Remove some rows or columns.")


def _tidied(cells: pd.DataFrame) -> pd.DataFrame:
    columns = {i: cells[name].astype(str).fillna("").str.strip() for i, name in enumerate(cells)}
    return pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(cells) + 1))
