"""What every method returns, and what each column of it reveals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import pandas as pd

from analysis.settings import Settings

S = TypeVar("S", bound=Settings, covariant=True)


class Caution(str):
    """A notice that bears on how the result should be read."""


@dataclass(frozen=True)
class Column:
    """A result column's heading and its standing under disclosure control.

    A `derived` column would give away the count column of its table named by `of`.
    """

    label: str
    kind: Literal["count", "derived", "individual", "safe"]
    of: str | None = None
    help: str = ""


Schema = Mapping[str, Mapping[str, Column]]


@dataclass(frozen=True, eq=False)
class Result(Generic[S]):
    """Tables in full. Views and downloads take them through `disclosure.release`."""

    tables: Mapping[str, pd.DataFrame]
    schema: Schema
    notices: list[str]
    settings: S
