"""The files of one SaTScan analysis: zipped, or a parameter file with the others beside it."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed, shortened
from analysis.reading.files import Files
from analysis.reading.text import decode
from analysis.table import Table

SUFFIXES = (".prm", ".cas", ".ctl", ".pop", ".geo", ".grd")
MAX_FIELDS = 100


@dataclass(frozen=True)
class Bundle(Files):
    """Files are found by their names alone, whatever folders the parameter file gives."""

    def parameter_files(self) -> list[str]:
        if self.path.suffix.lower() == ".prm":
            return [self.path.name]
        if not self.zipped:
            raise InputError("Give SaTScan's .prm file with its data files, together or zipped.")
        return sorted(name for name in self.names if name.lower().endswith(".prm"))

    def parameter_file(self, chosen: str | None) -> str:
        found = [name for name in self.parameter_files() if chosen in (None, name)]
        if len(found) > 1:
            raise InputError(
                f"There are several analyses: {listed(found)}. Choose one.", "analysis"
            )
        if not found:
            raise InputError(
                f"There is no .prm file among {listed(self.names) or 'the files'}. Only that says "
                "what SaTScan's columns hold: give it with them."
            )
        return found[0]

    def find(self, written: str, beside: str) -> str:
        """The file that the parameter file `beside` means by `written`."""
        wanted = PureWindowsPath(written).name
        found = [
            name for name in self.names if PureWindowsPath(name).name.lower() == wanted.lower()
        ]
        folder = PureWindowsPath(beside).parent
        found = [name for name in found if PureWindowsPath(name).parent == folder] or found
        found = [name for name in found if name.endswith(wanted)] or found
        if len(found) != 1:
            problem = "is there twice" if found else "is missing"
            raise InputError(
                f"'{shortened(wanted)}', which '{beside}' names, {problem}. Give all of the "
                "analysis's files together."
            )
        return found[0]

    def text(self, name: str) -> str:
        return decode(self.read(name))[0]

    def fields(self, name: str, columns: list[str]) -> Table:
        """Fields between spaces or tabs, as text. Any beyond `columns` are headed by number."""
        lines = pd.Series(self.text(name).splitlines(), dtype=str).str.strip()
        lines = lines[lines != ""]
        if lines.empty:
            raise InputError(f"'{name}' is empty, or is not text.")
        counts = lines.str.count(r"\s+").to_numpy() + 1
        usual = min(max(int(np.median(counts)), len(columns)), MAX_FIELDS)
        if len(odd := np.flatnonzero(counts != usual)):
            raise InputError(
                f"Line {lines.index[odd[0]] + 1} of '{name}' has {counts[odd[0]]} fields between "
                f"spaces or tabs, not {usual}: '{shortened(lines.iloc[odd[0]])}'. They start with "
                f"{listed(columns, 9)}."
            )
        fields = lines.str.split(expand=True).reset_index(drop=True)
        fields.columns = [*columns, *(f"covariate {at + 1}" for at in range(usual - len(columns)))]
        return Table(fields, f"file '{name}'", lines.index.to_numpy() + 1, "line")
