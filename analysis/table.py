"""Taking columns from a user's table, with errors that name the column and the row."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed, shortened
from analysis.reading.cells import as_text, parse, words
from analysis.reading.upload import Upload
from analysis.shaping.hidden import with_hidden

LARGEST = 1e15
UNKNOWN = ["", "unknown", "not stated", "missing", "na", "n/a", "unbekannt", "ignorado"]


@dataclass(frozen=True, eq=False)
class Table:
    """A table and the words for its parts. `role` names the setting that an error concerns."""

    data: pd.DataFrame
    name: str
    rows: np.ndarray  # the number by which the user knows each row
    row_word: str
    hides_rows: bool = False  # so that a row that is not there may have had cases
    kept: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # as in `Upload`

    @classmethod
    def of(cls, source: object, key: str) -> Self:
        if isinstance(source, cls):
            return source
        name = "table" if key == "data" else f"{key} table"
        upload = with_hidden(source) if isinstance(source, Upload) else None
        data = upload.data if upload else source
        if not isinstance(data, pd.DataFrame) or data.empty:
            raise InputError(f"The {name} is missing or empty. Give a table with rows.", key)
        if data.columns.dtype != "str":
            data = data.rename(columns=str)
        data = data.reset_index(drop=True)
        table = cls(data, name, np.arange(1, len(data) + 1), "data row")
        if upload is None:
            return table
        table = replace(table, hides_rows=upload.hidden is not None, kept=upload.kept)
        return table if upload.rows is None else replace(table, rows=upload.rows, row_word="row")

    def without(self, dropped: np.ndarray) -> Self:
        if not dropped.any():
            return self
        data = self.data[~dropped].reset_index(drop=True)
        return replace(self, data=data, rows=self.rows[~dropped])

    def find(self, column: str | None) -> list[str]:
        """The headings that `column` may mean: itself, or else itself in another case."""
        names = self.data.columns.tolist()
        return [name for name in names if name == column] or [
            name for name in names if column and name.casefold() == column.strip().casefold()
        ]

    def heading(self, wanted: set[str], but: Collection[str | None] = ()) -> str | None:
        """The first heading that holds one of the `wanted` words."""
        names = (name for name in self.data if name not in but)
        return next((name for name in names if wanted.intersection(words(name))), None)

    def column(self, column: str, role: str) -> pd.Series:
        found = self.find(column)
        if len(found) != 1:
            raise InputError(
                f"The {self.name} has {'more than one' if found else 'no'} column '{column}'. "
                f"Its columns are {listed(self.data.columns, 12)}.",
                role,
            )
        return self.data[found[0]]

    def text(self, column: str, role: str) -> pd.Series:
        return as_text(self.column(column, role))

    def numbers(self, column: str, role: str) -> np.ndarray:
        """Finite numbers, with NaN for blank and suppressed cells."""
        values = self.column(column, role)
        if pd.api.types.is_numeric_dtype(values):
            numbers = values.to_numpy(float, na_value=np.nan)
        else:
            [cells] = parse([as_text(values)])
            self.refuse(cells.strays(), column, role, "is not a number", "Correct it or clear it.")
            numbers = cells.numbers(".").astype(float)
        self.refuse(np.abs(numbers) > LARGEST, column, role, "is too large", "Correct it.")
        return numbers

    @cached_property
    def worded(self) -> list[str]:
        """The headings of the columns that are not stored as numbers."""
        kinds = zip(self.data.columns.tolist(), self.data.dtypes.tolist(), strict=True)
        return [name for name, kind in kinds if kind.kind not in "iuf"]

    def block(self, columns: list[str], role: str) -> np.ndarray:
        """`numbers` for many columns, a row for each."""
        headings = self.data.columns.tolist()
        position = {name: at for at, name in enumerate(headings)}
        if len(position) == len(headings) and not set(self.worded).intersection(columns):
            chosen = self.data.take([position[name] for name in columns], axis=1)
            block = chosen.to_numpy(float, copy=True).T
            if np.vdot(flat := block.ravel("K"), flat) <= LARGEST**2:  # and so none is blank
                return block
        return np.array([self.numbers(column, role) for column in columns])

    def amounts(self, column: str, role: str) -> np.ndarray:
        """Numbers that cannot be negative."""
        numbers = self.numbers(column, role)
        remedy = "If that is a code for a missing value, clear the cell."
        self.refuse(numbers < 0, column, role, "is negative", remedy)
        return numbers

    def refuse_zeros(self, role: str) -> None:
        """Raise if rows that are not there must not be taken as zeros."""
        if self.hides_rows:
            raise InputError(
                "The file's footnotes say that suppressed rows are left out, so a row that is not "
                "there may have had cases. Export it again with zero and suppressed rows shown.",
                role,
            )

    def refuse(
        self, bad: np.ndarray | pd.Series, column: str, role: str, problem: str, remedy: str
    ) -> None:
        """Raise if any row is `bad`, naming the first and showing its value."""
        rows = np.flatnonzero(bad)
        if not len(rows):
            return
        first = rows[0]
        where = f"{self.row_word} {self.rows[first]}"
        if value := as_text(self.column(column, role).iloc[[first]])[0]:
            where += f" ('{shortened(value)}')"
        if len(rows) > 1:
            where += f" and {counted(len(rows) - 1, 'other row')}"
        table = "" if self.name == "table" else f" of the {self.name}"
        raise InputError(f"Column '{column}'{table} {problem} in {where}. {remedy}", role)
