"""Sizes past which a file is refused. They are listed in docs/data.md."""

import zipfile
from pathlib import Path
from typing import IO

from analysis.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_MEMBERS = 10_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_VERTICES = 50_000_000
LESS = "Keep only the part that you need."


def at_most(found: float, limit: int, unit: str, remedy: str) -> None:
    if found > limit:
        raise InputError(f"The file has {found:,.0f} {unit}; the limit is {limit:,}. {remedy}")


def check_table(rows: int, columns: int) -> None:
    at_most(columns, MAX_COLUMNS, "columns", "Remove those that you do not need.")
    at_most(rows, MAX_ROWS, "rows", LESS)
    at_most(rows * columns, MAX_CELLS, "cells", "Remove some rows or columns.")


def check_file(path: Path) -> None:
    """Refuse a file that is missing, empty or too large, packed or unpacked."""
    if not path.is_file():
        raise InputError(f"There is no file '{path}'.")
    size = path.stat().st_size
    if not size:
        raise InputError("The file is empty. Save or export it again.")
    at_most(size, MAX_FILE_BYTES, "bytes", LESS)
    check_packed(path)


def check_packed(file: Path | IO[bytes]) -> None:
    if zipfile.is_zipfile(file):
        try:
            with zipfile.ZipFile(file) as archive:
                sizes = [member.file_size for member in archive.infolist()]
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError("The file is damaged. Save or export it again.") from error
        at_most(len(sizes), MAX_MEMBERS, "files in it", LESS)
        at_most(sum(sizes), MAX_UNPACKED_BYTES, "bytes once unpacked", LESS)
