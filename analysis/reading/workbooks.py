"""A workbook's sheet as a grid of cells."""

import fnmatch
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from xml.parsers import expat

import pandas as pd
from pandas.api.types import is_number
from python_calamine import CalamineError, CalamineWorkbook

from analysis.errors import InputError, listed, shortened
from analysis.reading import limits
from analysis.reading.files import DAMAGE, FORMATS
from analysis.reading.text import Grid

BLOCK, OVERLAP = 1 << 23, 400


def is_workbook(content: bytes) -> bool:
    """Some agencies, such as CDC WONDER, call their tab-separated text .xls."""
    return content.startswith((b"PK", b"\xd0\xcf\x11\xe0"))


def list_sheets(content: bytes) -> list[str]:
    with _workbook(content) as book:
        return book.sheet_names


def read_workbook(content: bytes, sheet: str | None) -> Grid:
    with _workbook(content) as book:
        sheets, read = book.sheet_names, {}
        if not sheets or (sheet is not None and sheet not in sheets):
            raise InputError(
                f"There is no sheet '{shortened(sheet)}', only {listed(sheets)}.", "sheet"
            )
        for name in [sheet] if sheet else sheets:
            found = book.get_sheet_by_name(name, load_merged_cells=False)
            limits.check_table(found.total_height, found.total_width)
            read[name] = pd.DataFrame(found.to_python(skip_empty_area=False), dtype=object)
            if not _is_cover(read[name]):
                break
        else:
            name = next(iter(read))
    source = f" from the sheet '{name}'" * (len(sheets) > 1)
    return Grid.of(read[name].map(_unambiguous), source, sheet=name)


@contextmanager
def _workbook(content: bytes) -> Iterator[CalamineWorkbook]:
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            _check_extents(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            yield book
    except (CalamineError, expat.ExpatError, *DAMAGE) as error:
        raise InputError(f"The workbook cannot be opened ({error}). {FORMATS}") from error


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    block = b""
    while more := file.read(BLOCK):
        yield (block := block[-OVERLAP:] + more)


def _check_extents(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can exhaust memory.

    Its stated dimension is no guide: it may be missing, or count cells that are only formatted.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        if any(name.endswith("workbook.bin") for name in book.namelist()):
            raise InputError("A binary workbook cannot be read. Save it as .xlsx.")
        if "content.xml" in book.namelist():
            with book.open("content.xml") as sheets:
                _check_repeats(sheets)
        for name in fnmatch.filter(book.namelist(), "xl/worksheets/*.xml"):
            rows, letters = 0, b"Z"
            with book.open(name) as sheet:
                for block in _blocks(sheet):
                    wide = re.findall(rb' r="([A-Z]{2,3})\d+"[^<>]{0,99}[^/]>', block)
                    letters = max([letters, *set(wide)], key=lambda each: (len(each), each))
                    rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,9})"', block))])
            columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(letters)))
            remedy = f"Clear any stray cells, out to {letters.decode()}{rows}, or save it as CSV."
            limits.at_most(columns * rows, limits.MAX_SHEET_CELLS, "cells in a sheet", remedy)


def _check_repeats(sheets: IO[bytes]) -> None:
    """OpenDocument writes a run of like cells once. All its sheets are loaded together."""
    before = row = column = height = width = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal before, row, column, height, width
        if tag.endswith("table-cell"):
            column += _repeats(attributes.get("table:number-columns-repeated"))
            if "office:value-type" in attributes or "table:formula" in attributes:
                height, width = row, max(width, column)
                cells = before + height * width
                limits.at_most(cells, limits.MAX_SHEET_CELLS, "cells or more", limits.LESS)
        elif tag == "table:table-row":
            row, column = row + _repeats(attributes.get("table:number-rows-repeated")), 0
        elif tag == "table:table":
            before, row, height, width = before + height * width, 0, 0, 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(sheets)


def _repeats(number: str | None) -> int:
    return int(number[:18]) if number and number.isdecimal() else 1


def _is_cover(cells: pd.DataFrame) -> bool:
    """Whether a sheet holds words about the workbook, or its contents, and no table of numbers."""
    numbers = cells.head(50).map(lambda cell: is_number(cell) or str(cell)[:4].isdigit())
    if cells.shape[1] <= 1 or numbers.to_numpy().sum() <= 1:
        return True
    title = " ".join(map(str, cells.head(2).to_numpy().ravel()))
    return numbers.any().sum() == 1 and bool(re.search(r"(?i)\b(contents|notes|inhalt)\b", title))


def _unambiguous(cell: object) -> str:
    """A workbook's cell as text. Its number 1.113 is written 1.1130, so it is not thousands."""
    text = str(cell)
    if not isinstance(cell, float) or "e" in text:
        return text
    return text + "0" if text[-4:-3] == "." else text.removesuffix(".0")
