"""Delimited text as a grid of cells, before anything is made of them."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import charset_normalizer
import pandas as pd

from analysis.errors import InputError
from analysis.reading import limits
from analysis.reading.files import FORMATS

SAMPLE_ROWS = 1000
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
EXCEL_TEXT = r"""^="(\d+)"$|^'(\d+)$"""  # what makes a spreadsheet keep leading zeros


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells` is indexed by row number as a spreadsheet shows it; blank cells are ''.

    `reading` holds the choices that led to it, and `source` the words for a sheet.
    """

    cells: pd.DataFrame
    reading: dict[str, object]
    source: str = ""

    @classmethod
    def of(cls, cells: pd.DataFrame, source: str = "", **reading: object) -> "Grid":
        columns = {
            i: cells[name].astype(str).fillna("").str.strip() for i, name in enumerate(cells)
        }
        return cls(
            pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(cells) + 1)), reading, source
        )


def decode(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, or '' for what is none, and its encoding."""
    allowed = [encoding] if encoding else USUAL_ENCODINGS
    found = charset_normalizer.from_bytes(content, threshold=1, cp_isolation=allowed).best()
    return str(found or ""), found.encoding if found else ""


def read_text(content: bytes, separator: str | None, encoding: str | None) -> Grid:
    text, found = decode(content, encoding)
    head = text[:2_000_000]
    if not found and b"\0" not in content:
        raise InputError(
            "The letters are in another encoding. Choose it, such as MS-DOS or Macintosh.",
            "encoding",
        )
    if not head.strip() or "\0" in text or head.lstrip().startswith(("{", "[{", "%PDF")):
        raise InputError(f"This file is not a table of text. {FORMATS}")
    if head.lstrip().lower().startswith(("<!", "<?", "<html", "<table", "<meta", "<div")):
        raise InputError(
            "This file is a web page, not a table. Open it in a spreadsheet and save it as CSV, "
            "or copy its cells and paste them."
        )
    try:
        separator = separator or _separator(head)
        width = max(map(len, _sample(head, separator))) + 1  # one spare, to notice longer rows
        limits.check_table(max(text.count("\n"), text.count("\r")), width - 1)
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            dtype="large_string[pyarrow]",  # ten times as fast as str
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        detail = str(error).split("error: ")[-1].strip()
        raise InputError(
            f"The rows cannot be split into columns ({detail}). "
            "Look there for a stray quotation mark or separator."
        ) from error
    if separator == " ":  # the words of a title are no cells
        widths = (cells.head(SAMPLE_ROWS).fillna("") != "").sum(axis=1)
        for row in range((widths == widths.mode().iloc[-1]).idxmax()):
            cells.iloc[row] = [" ".join(cells.iloc[row].dropna()), *[""] * (width - 1)]
    if '="' in head or "'0" in head:
        cells = cells.astype(str).apply(
            lambda text: text.str.replace(EXCEL_TEXT, r"\1\2", regex=True)
        )
    return Grid.of(cells, separator=separator, encoding=found)


def _separator(text: str) -> str:
    """Spaces separate only where nothing else does, and they set a heading over each number."""
    regularity = {separator: _regularity(_sample(text, separator)) for separator in "\t;|,"}
    best = max(regularity, key=regularity.__getitem__)
    rows = [line.split() for line in text[:100_000].splitlines()[:SAMPLE_ROWS]]
    numbered = [row for row in rows if len(row) > 1 and row[-1][:1].isdigit()]
    headed = any(
        row not in numbered and len(row) == len(numbered[-1]) for row in rows[:20] if numbered
    )
    return " " if headed and _regularity(numbered) > 2 * regularity[best] + 1 else best


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, SAMPLE_ROWS))


def _regularity(rows: list[list[str]]) -> int:
    """How many rows share the commonest width. Titles and footnotes do not sway it."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
