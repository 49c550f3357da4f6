"""A table as read, with the account of its reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.reading.cells import KINDS

STATUS = pd.CategoricalDtype(KINDS)


def absent_in(numbers: np.ndarray | pd.Series) -> dict[str, Any]:
    """A column's part for `status_of`, where nothing says why a number is missing."""
    return {"row": np.flatnonzero(pd.isna(numbers)), "status": KINDS.index("absent")}


def status_of(parts: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """For each column its cells' `row`, `status` (a place in `KINDS`), `lower` and `upper`."""
    sizes = [np.size(part["row"]) for part in parts.values()]

    def joined(name: str, kind: type) -> np.ndarray:
        each = map(np.broadcast_to, (part.get(name, np.nan) for part in parts.values()), sizes)
        return np.concatenate([np.zeros(0, kind), *each]).astype(kind)

    return pd.DataFrame(
        {
            "row": joined("row", int),
            "column": pd.array(list(parts), str).repeat(sizes),
            "status": pd.Categorical.from_codes(joined("status", int), dtype=STATUS),
            "lower": joined("lower", float),
            "upper": joined("upper", float),
        }
    )


@dataclass(frozen=True, eq=False)
class Upload:
    """A table as read.

    `rows` gives the file's row number for each row of `data`, unless they were added up.
    `status` lists the cells of numeric columns that are not plain numbers, by their row of
    `data`, with `lower` and `upper` bounds for suppressed counts. `left_out` counts the file's
    other rows by reason. `reading` holds the choices that apply to such a file, as they were
    worked out, and `questions` those that the file cannot settle. If the file leaves out its
    suppressed rows, `hidden` is the most that each could hold. `kept` holds the conditions
    that rows were chosen by, under their column and sign.
    """

    data: pd.DataFrame
    notices: list[str]
    status: pd.DataFrame = field(default_factory=lambda: status_of({}))
    rows: np.ndarray | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    reading: dict[str, object] = field(default_factory=dict)
    questions: dict[str, str] = field(default_factory=dict)
    hidden: float | None = None
    kept: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def noting(self, *notices: str) -> Self:
        return replace(self, notices=[*self.notices, *notices])

    def only(self, kept: np.ndarray, reason: str) -> Self:
        status = self.status[kept[self.status["row"]]].reset_index(drop=True)
        return replace(
            self,
            data=self.data[kept].reset_index(drop=True),
            status=status.assign(row=np.cumsum(kept)[status["row"]] - 1),
            rows=None if self.rows is None else self.rows[kept],
            left_out=self.left_out | {reason: int((~kept).sum())},
        )
