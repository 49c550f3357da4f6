"""Points in the plane of two parameters."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.errors import shortened
from components.curves import ABOVE, Trace, dots, line
from components.figures import ACCENT, INK, MUTED, SERIES, Figure, axis, figure, nothing, plain
from components.views import Result, summary

MOST_DOTS, ISLANDS = 700, 5
FAINT = "rgba(135,148,161,0.45)"


@dataclass(frozen=True, eq=False)
class Plane:
    """`sides` are the two parameters' rows of the table `parameters`."""

    sides: list[pd.Series]
    outline: Trace

    @classmethod
    def of(cls, result: Result, number: int = 1) -> Self:
        """The first of the pairs that the result shows, or the second if it has one."""
        pairs, table = result.tables["pairs"], result.tables["parameters"].set_index("parameter")
        number = min(number, pairs["pair"].max())
        pair, corners = pairs[pairs["pair"] == number].iloc[0], result.tables["outlines"]
        around = corners[corners["pair"] == number][["x", "y"]].to_numpy(float)
        x, y = np.vstack([around, around[:1]]).T
        outline = line(x, y, "Cutting planes", color=INK) | {
            "hoverinfo": "skip",
            "hovertemplate": None,
        }
        return cls([table.loc[pair[key]] for key in ("across", "up")], outline)

    def dots(self, table: pd.DataFrame, name: str, colour: str, size: float = 5) -> Trace:
        """An even sample, each moved about within its cell of the grid so that all show."""
        rows = table.iloc[:: 1 + len(table) // MOST_DOTS]
        jitter = np.random.default_rng(0).uniform(-0.38, 0.38, (2, len(rows)))
        x, y = (
            rows[side.name] + side["step"] * each
            for side, each in zip(self.sides, jitter, strict=True)
        )
        return dots(x, y, name, colour, size) | {"hoverinfo": "skip", "hovertemplate": None}

    def figure(self, traces: list[Trace], **layout: Any) -> Figure:
        x, y = (axis(plain(shortened(side["title"], 40)), range=span(side)) for side in self.sides)
        legend = ABOVE | {"itemsizing": "constant", "font": {"size": 11}}
        return figure(traces, xaxis=x, yaxis=y, **{"showlegend": True, "legend": legend} | layout)


def span(side: pd.Series) -> list[float]:
    room = side["step"] / 2 + 0.01 * (side["highest"] - side["lowest"])
    return [side["lowest"] - room, side["highest"] + room]


def accepted(result: Result) -> Figure:
    if (table := result.tables["accepted"]).empty:
        return nothing("No draw was feasible")
    plane = Plane.of(result)
    return plane.figure([plane.dots(table, "Accepted", ACCENT, 7), plane.outline], showlegend=False)


def planes(number: int, result: Result) -> Figure:
    plane, runs = Plane.of(result, number), result.tables["runs"]
    others = plane.dots(runs[runs["score"] > summary(result, "limit")], "Other runs", FAINT, 4)
    return plane.figure(
        [others, plane.dots(result.tables["feasible"], "Feasible", ACCENT), plane.outline]
    )


def training(result: Result) -> Figure:
    plane, table = Plane.of(result), result.tables["trained_on"]
    table = table.iloc[:: 1 + len(table) // (2 * MOST_DOTS)]
    colours = {"Redundant": FAINT, "Kept": SERIES[2], "Tomek link": SERIES[0], "Feasible": ACCENT}
    return plane.figure(
        [
            plane.dots(table[table["group"] == name], name, colour)
            for name, colour in colours.items()
        ]
    )


def islands(result: Result) -> Figure:
    plane, table = Plane.of(result), result.tables["members"]
    traces = [
        plane.dots(
            rows,
            f"Island {number}" if number == 1 else str(number),
            colour,
            5 if number == 1 else 8,
        )
        for number, colour in zip(range(1, ISLANDS + 1), (ACCENT, *SERIES), strict=False)
        if len(rows := table[table["group"] == number])
    ]
    return plane.figure([*traces, plane.dots(table[table["group"] > ISLANDS], "Smaller", MUTED)])
