"""What every method returns, and what each column of it reveals."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import pandas as pd

from analysis.chunks import one_blas_thread
from analysis.settings import Settings

S = TypeVar("S", bound=Settings, covariant=True)


class Caution(str):
    """A notice that bears on how the result should be read."""


@dataclass(frozen=True)
class Column:
    """A result column's heading and its standing under disclosure control.

    A `derived` column would give away the count column of its table named by `of`.
    An `internal` one serves the page, and stays out of downloads.
    """

    label: str
    kind: Literal["count", "derived", "individual", "safe"]
    of: str | None = None
    help: str = ""
    internal: bool = False


def safe(**labels: str) -> dict[str, Column]:
    """Columns that reveal no count and no person, by their headings."""
    return {name: Column(label, "safe") for name, label in labels.items()}


def no_rows(columns: Iterable[str], *text: str) -> pd.DataFrame:
    """An empty table of numbers, but for the columns of `text`."""
    return pd.DataFrame({name: pd.Series(dtype=str if name in text else float) for name in columns})


Schema = Mapping[str, Mapping[str, Column]]


class Tables(Mapping[str, pd.DataFrame]):
    """Tables that are each made when first asked for, so a slider pays only for those in view."""

    def __init__(self, makers: Mapping[str, Callable[[], pd.DataFrame]]) -> None:
        self._makers, self._made = makers, dict[str, pd.DataFrame]()

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._made:
            with one_blas_thread():
                self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"Tables({', '.join(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


@dataclass(frozen=True, eq=False)
class Result(Generic[S]):
    """Tables in full. Views and downloads take them through `disclosure.release`."""

    tables: Mapping[str, pd.DataFrame]
    schema: Schema
    notices: list[str]
    settings: S
