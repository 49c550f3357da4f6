"""A table on its way from a file to an `Upload`."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from analysis.errors import counted, listed, shortened

LEVELS = " · "
"""Between the parts of a heading that stood in several rows."""


@dataclass(eq=False)
class Draft:
    """`body` is indexed by the file's row numbers. Its text has '' for blanks; a format that
    stores types has columns of numbers, dates and categories too.

    `notes` is the text of titles and footnotes, `labels` the longer names of columns, and
    `codes` the numbers behind columns of labelled answers.
    """

    body: pd.DataFrame
    source: str = ""
    notices: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    reading: dict[str, object] = field(default_factory=dict)
    questions: dict[str, str] = field(default_factory=dict)
    notes: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    codes: dict[str, pd.Series] = field(default_factory=dict)

    @property
    def texts(self) -> list[str]:
        return [name for name, kind in self.body.dtypes.items() if kind == "str"]

    def leave_out(self, rows: pd.Index, noun: str) -> None:
        if len(rows):
            first = shortened(" ".join(map(str, self.body.loc[rows[0]].dropna())), 40)
            where = f"row {listed(rows, 3)}: '{first}'"
            self.notices.append(f"Left out {counted(len(rows), noun)} ({where}).")
            self.left_out[noun] = len(rows)
            self.body = self.body.drop(index=rows)

    def put(self, name: str, columns: dict[str, pd.Series]) -> None:
        """`columns` in place of the column `name`."""
        at = self.body.columns.get_loc(name)
        before, after = self.body.iloc[:, :at], self.body.iloc[:, at + 1 :]
        body = pd.concat([before, pd.DataFrame(columns), after], axis=1)
        self.body = body.set_axis(distinct_headings(body.columns), axis=1)


def distinct_headings(cells: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"Column {position}"
        while name in names:
            name += f" (column {position})"
        names[name] = None
    return list(names)
