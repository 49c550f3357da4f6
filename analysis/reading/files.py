"""The files that belong together: those in a zip, or those beside the one that was named.

A file is only ever found in a listing, by its name. No path written inside a file is followed.
"""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Self

from analysis.errors import InputError, listed, shortened
from analysis.reading import limits

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat")
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
LABELLED_SUFFIXES = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *SHEET_SUFFIXES, *LABELLED_SUFFIXES, ".parquet")
PACKED_SUFFIXES = (".zip", ".gz")
COMPANION_SUFFIXES = (".dic", ".sas7bcat")
FORMATS = "Give a CSV, Excel, SPSS, Stata, SAS or Parquet file with a row for each record."
ABOUT = re.compile(r"(?i)dictionary|read_?me|metadata|licen[cs]e")
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, OSError, EOFError)


def suffix_of(name: str) -> str:
    """What a file holds. A gzip file that does not say holds text."""
    plain = name.lower().removesuffix(".gz")
    suffix = PureWindowsPath(plain).suffix
    return ".txt" if plain != name.lower() and suffix not in TABLE_SUFFIXES else suffix


def stem_of(name: str) -> str:
    """'out/Rates.txt.gz' -> 'out/rates'."""
    return name.lower().removesuffix(".gz").removesuffix(suffix_of(name))


@dataclass(frozen=True)
class Files:
    path: Path
    names: list[str]

    @classmethod
    def of(cls, path: Path) -> Self:
        limits.check_file(path)
        if path.suffix.lower() != ".zip":
            return cls(path, [each.name for each in path.parent.glob("*")] or [path.name])
        if not zipfile.is_zipfile(path):
            raise InputError("The zip file is damaged. Zip it again.")
        with zipfile.ZipFile(path) as archive:  # `check_file` has opened it once
            names = [name for name in archive.namelist() if not name.endswith("/")]
        hidden = (".", "~$", "__MACOSX")
        return cls(path, [n for n in names if not any(p.startswith(hidden) for p in n.split("/"))])

    @property
    def zipped(self) -> bool:
        return self.path.suffix.lower() == ".zip"

    def tables(self) -> list[str]:
        """The files that could be meant as the table."""
        if not self.zipped and self.path.suffix.lower() != ".dic":
            return [self.path.name]
        found = sorted(name for name in self.names if suffix_of(name) in TABLE_SUFFIXES)
        return [name for name in found if self.zipped or stem_of(name) == stem_of(self.path.name)]

    def table(self, chosen: str | None) -> str:
        found = self.tables()
        if chosen is None:
            found = [name for name in found if not ABOUT.search(name)] or found
        elif chosen not in found:
            raise InputError(f"There is no '{shortened(chosen)}', only {listed(found)}.", "member")
        if chosen is None and len(found) > 1:
            raise InputError(f"There are several tables: {listed(found)}. Choose one.", "member")
        if not found:
            among = f" among {listed(self.names)}" * (self.zipped and bool(self.names))
            raise InputError(f"There is no table{among}. {FORMATS}")
        if suffix_of(name := chosen or found[0]) not in TABLE_SUFFIXES:
            raise InputError(f"A '{suffix_of(name)}' file cannot be read as a table. {FORMATS}")
        return name

    def companion(self, name: str, pattern: str) -> str | None:
        """The file that goes with `name`: its stem, then `pattern`. In a zip, any lone match."""
        found = [n for n in self.names if n != name and re.search(f"(?i)({pattern})$", n)]
        stem = re.sub(r"_data(_labels)?_[\d_-]+$", "", stem_of(name))  # as REDCap dates its files
        own = [n for n in found if re.fullmatch(f"(?i){re.escape(stem)}[-_ ]?({pattern})", n)]
        lone = self.zipped and len(found) == 1 and len({*self.tables()} - {*found}) == 1
        return max(own, default=found[0] if lone else None)

    def read(self, name: str) -> bytes:
        if not self.zipped:
            limits.check_file(self.path.with_name(name))
        try:
            content = self._member(name) if self.zipped else self.path.with_name(name).read_bytes()
            if name.lower().endswith(".gz"):
                content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_FILE_BYTES + 1)
                limits.at_most(
                    len(content), limits.MAX_FILE_BYTES, "bytes or more unpacked", limits.LESS
                )
        except DAMAGE as error:
            raise InputError(
                f"'{shortened(name)}' is damaged or has a password. Save or zip it again."
            ) from error
        if not content:
            raise InputError(f"'{shortened(name)}' is empty. Save or export it again.")
        limits.check_packed(io.BytesIO(content))
        return content

    def _member(self, name: str) -> bytes:
        with zipfile.ZipFile(self.path) as archive, archive.open(name) as member:
            size = archive.getinfo(name).file_size
            limits.at_most(size, limits.MAX_FILE_BYTES, "bytes once unpacked", limits.LESS)
            return member.read(size + 1)
