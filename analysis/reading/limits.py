"""Sizes past which a file is refused. They are listed in docs/data.md."""

import zipfile
from pathlib import Path

from analysis.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_VERTICES = 30_000_000


def at_most(found: float, limit: int, unit: str, remedy: str) -> None:
    if found > limit:
        raise InputError(f"The file has {found:,.0f} {unit}; the limit is {limit:,}. {remedy}")


def check_file(path: Path) -> None:
    """Refuse a file that is missing, empty or too large, packed or unpacked."""
    if not path.is_file():
        raise InputError(f"There is no file '{path}'.")
    size = path.stat().st_size
    if not size:
        raise InputError("The file is empty. Save or export it again.")
    remedy = "Keep only the part that you need."
    at_most(size, MAX_FILE_BYTES, "bytes", remedy)
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
        except zipfile.BadZipFile as error:
            raise InputError("The file is damaged. Save or export it again.") from error
        at_most(unpacked, MAX_UNPACKED_BYTES, "bytes once unpacked", remedy)
