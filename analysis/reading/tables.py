"""`read_table`: a file as users save it, to a typed table with an account of the reading."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from analysis.errors import InputError, counted, listed
from analysis.reading.cells import Cells, parse
from analysis.reading.grid import NOT_A_TABLE, Grid, read_grid
from analysis.reading.layout import find_table
from analysis.settings import Settings, options

STATUS_COLUMNS = ["row", "column", "status", "lower", "upper"]


class Reading(Settings, frozen=True):
    """Choices for reading a table. Each is worked out from the file when not given."""

    sheet: str | None = Field(None, title="Sheet", description="The workbook's sheet to read.")
    header_row: int | None = Field(
        None, ge=1, title="Header row", description="The row that holds the column headings."
    )
    decimal: Literal[".", ","] | None = Field(
        None,
        title="Decimal sign",
        description="Decides numbers that can be read both ways, such as 1.113.",
        json_schema_extra=options(**{".": "Point (1,234.5)", ",": "Comma (1.234,5)"}),
    )


@dataclass(frozen=True, eq=False)
class Upload:
    """A table as read.

    `rows` gives the file's row number for each row of `data`. `status` lists the
    cells of numeric columns that are suppressed, unreliable or absent, by their
    row of `data`, with `lower` and `upper` bounds for suppressed counts.
    """

    data: pd.DataFrame
    notices: list[str]
    status: pd.DataFrame
    rows: np.ndarray


def read_table(path: str | PathLike[str], **choices: object) -> Upload:
    """Read a CSV, TSV or Excel file. `choices` are the fields of `Reading`.

    Titles, footnotes and total rows are left out, codes stay text, and suppressed
    cells become missing.
    """
    reading = Reading.parse(choices)
    grid = read_grid(Path(path), reading.sheet)
    body, header_row, notices = find_table(grid, reading.header_row)
    columns = dict(zip(body.columns, parse([body[name] for name in body]), strict=True))
    numeric = {
        name: cells
        for name, cells in columns.items()
        if cells.decimals() and not cells.is_code(name)
    }
    if len(columns) == 1 and not numeric:
        raise InputError(f"This file holds lines of text, not columns. {NOT_A_TABLE}")

    decimal = reading.decimal or _file_decimal(grid, numeric, body)
    data = pd.DataFrame(
        {
            name: numeric[name].numbers(decimal) if name in numeric else text.mask(text == "").array
            for name, text in body.items()
        }
    )
    status = _status(numeric)

    sheet = f" from the sheet '{grid.sheet}'" if len(grid.sheets) > 1 else ""
    read = (
        f"Read {counted(len(data), 'row')} and {counted(len(columns), 'column')}{sheet}, "
        f"with the header in row {header_row}."
    )
    notices = [read, *notices, *_describe(status)]
    return Upload(data, notices, status, body.index.to_numpy())


def _file_decimal(grid: Grid, numeric: dict[str, Cells], body: pd.DataFrame) -> str:
    """The decimal sign for columns that fit both: that of the others, or of the format."""
    evident = {cells.decimals()[0] for cells in numeric.values() if len(cells.decimals()) == 1}
    if grid.separator == "," and not evident:
        return "."
    if len(evident) == 1:
        return evident.pop()
    for name, cells in numeric.items():
        if len(doubtful := np.flatnonzero(cells.ambiguous())):
            value = body[name].iloc[doubtful[0]]
            raise InputError(
                f"Column '{name}' has '{value}' in row {body.index[doubtful[0]]}, which could be "
                "a decimal or a number of thousands. Choose the decimal sign.",
                "decimal",
            )
    return "."


def _status(numeric: dict[str, Cells]) -> pd.DataFrame:
    marked = [(name, cells.status()) for name, cells in numeric.items()]
    frames = [pd.DataFrame(found | {"column": name}) for name, found in marked if len(found["row"])]
    return pd.concat(frames or [pd.DataFrame()], ignore_index=True).reindex(columns=STATUS_COLUMNS)


def _describe(status: pd.DataFrame) -> list[str]:
    treatment = {
        "suppressed": "read as missing, never as zero",
        "unreliable": "any number is kept",
        "absent": "read as missing",
    }
    return [
        f"{counted(len(cells), f'{kind} value')} in {listed(cells['column'].unique(), 3)}: "
        f"{treatment[str(kind)]}."
        for kind, cells in status.groupby("status", sort=False)
    ]
