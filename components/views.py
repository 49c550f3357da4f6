"""What a page shows of a result, declared without Dash so that any output can use it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self

from analysis.disclosure import Released
from components.figures import Figure

Result = Released[Any]
Rows = list[dict[str, Any]]
Applies = Callable[[Result], bool]
"""Whether a part of a page suits a run. One that does not is hidden."""


def always(_result: Result) -> bool:
    return True


def summary(result: Result, name: str) -> Any:
    """A value of the result's one-row table `summary`."""
    return result.tables["summary"].at[0, name]


@dataclass(frozen=True)
class Chart:
    """A figure. A `fixed` one does not depend on the live settings, and is drawn once."""

    name: str
    title: str
    draw: Callable[[Result], Figure]
    note: str = ""
    size: Literal["half", "wide", "tall"] = "half"
    fixed: bool = False
    applies: Applies = always


class Mapped(Protocol):
    """The two layers of a map; see `components.choropleth`."""

    def base(self, result: Result) -> dict[str, Any]: ...

    def overlay(self, result: Result) -> Figure: ...


@dataclass(frozen=True)
class Map:
    """A map, laid out once for each run. It is hidden if `lay_out` gives None.

    Its groups are the rows of the grid named by `linked`. `draw` stands in for the laid-out
    map's `overlay`. Maps with the same `lay_out` share one base.
    """

    name: str
    title: str
    lay_out: Callable[[Result], Mapped | None]
    note: str = ""
    size: Literal["half", "wide", "tall"] = "half"
    linked: str | None = None
    draw: Callable[[Any, Result], Figure] | None = None


@dataclass(frozen=True)
class Grid:
    """The result's table `name`. With `row_id`, a row can be selected.

    Selecting one sets the choice named by `selects` to its id.
    """

    name: str
    title: str
    columns: Callable[[Result, str], Rows]
    rows: Callable[[Result, str], Rows]
    row_id: str | None = None
    empty: str = ""
    selects: str | None = None
    applies: Applies = always


@dataclass(frozen=True)
class Export:
    """A file to download, under the name `file`."""

    title: str
    file: str
    make: Callable[[Result], bytes]
    applies: Applies = always


@dataclass(frozen=True)
class Section:
    """Figures and tables that are in view together, and the live `choices` that concern them.

    A section with a `method` of its own runs that as a job while it is in view. Its `sliders`
    are those of the page that concern it alone.
    """

    name: str
    title: str
    figures: Sequence[Chart | Map]
    grids: Sequence[Grid]
    sentence: Callable[[Result], str] | None = None
    choices: Sequence[str] = ()
    method: str | None = None
    applies: Applies = always
    exports: Sequence[Export] = ()
    sliders: Sequence[str] = ()


@dataclass(frozen=True)
class Stops:
    """The values that the data allow a live setting, and the one that it starts at.

    A slider's values ascend, with None for "no limit". `marks` labels some positions.
    Moving a `costly` one starts a new run. A choice with no values takes typed entries.
    """

    values: Sequence[Any]
    labels: Sequence[str]
    start: Any = None
    marks: Mapping[int, str] = field(default_factory=dict)
    costly: bool = False

    @classmethod
    def of(cls, values: Iterable[int], start: int, costly: bool = False) -> Self:
        """Any whole numbers, with `start` among them."""
        ordered = sorted({*values, start})
        every = math.ceil(len(ordered) / (5 if ordered[-1] < 10_000 else 3))
        marks = {at: f"{ordered[at]:,}" for at in range(0, len(ordered), every)}
        return cls(ordered, [f"{value:,}" for value in ordered], start, marks, costly)

    @classmethod
    def grid(cls, low: float, high: float, step: float, start: float, form: str = "{:g}") -> Self:
        """Evenly spaced values, labelled by the format `form`."""
        values = [round(low + step * at, 9) for at in range(round((high - low) / step) + 1)]
        labels = [form.format(value) for value in values]
        every = 1 if len(values) < 8 else 5 if len(values) < 32 else len(values) - 1
        return cls(values, labels, start, dict(list(enumerate(labels))[::every]))

    @classmethod
    def up_to(cls, last: int, start: int | None = None) -> Self:
        """The whole numbers from 1."""
        values = list(range(1, last + 1))
        every = 1 if last <= 10 else 5 if last <= 35 else 10 * (1 + last // 65)
        marks = {value - 1: str(value) for value in values if value == 1 or value % every == 0}
        return cls(values, [str(value) for value in values], start, marks)


@dataclass(frozen=True, eq=False)
class Views:
    """Everything that a page says and draws. `stops` covers its sliders and choices."""

    headline: Callable[[Result], str]
    finding: Callable[[Result], str]
    totals: Callable[[Result], str]
    method: Callable[[Result], list[str]]
    references: Sequence[str]
    sliders: Sequence[str]
    stops: Callable[[Result], Mapping[str, Stops]]
    sections: Sequence[Section]
    playable: Sequence[str] = ()  # the sliders that can run by themselves
