"""The people inside clusters against those outside: categories, survival, measurements."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.scan.engine.scores import poisson, pool
from analysis.scan.input.outcomes import Outcomes
from analysis.scan.output.amounts import Columns, compared

CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class Inside:
    """`rows` holds, for each cluster, the positions of its rows among `count` and `outcomes`."""

    outcomes: Outcomes
    count: np.ndarray
    rows: list[np.ndarray]

    def categories(self, direction: str | None) -> tuple[pd.DataFrame, list[str]]:
        """A row for each cluster and category, and each cluster's side.

        With a `direction` the categories are ordered, and their ratios are those of their pools.
        """
        labels, code = np.array(self.outcomes.labels, object), self.outcomes.value.astype(int)
        totals = np.bincount(code, self.count, len(labels))
        observed = np.reshape(
            [np.bincount(code[rows], self.count[rows], len(labels)) for rows in self.rows],
            (-1, len(labels)),
        )
        people = observed.sum(axis=1, keepdims=True)
        expected = people * totals / totals.sum()
        pooled, sides = (
            np.tile(np.arange(len(labels)), (len(people), 1)),
            ["different"] * len(people),
        )
        for at in range(len(people) if direction else 0):
            sides[at], pooled[at] = _pools(observed[at], expected[at], totals, str(direction))
        together = pooled[:, :, None] == pooled[:, None, :]
        sums = [
            (together * each[..., None, :]).sum(axis=2) for each in (observed, expected, totals)
        ]
        first, last = together.argmax(axis=2), len(labels) - 1 - together[:, :, ::-1].argmax(axis=2)
        table = compared(*sums) | {"observed": observed, "expected": expected}
        table |= {
            "share": observed / people,
            "share_outside": (totals - observed) / (totals.sum() - people),
            "pool": np.where(last > first, labels[first] + " to " + labels[last], ""),
        }
        head = {
            "cluster": np.arange(1, len(people) + 1).repeat(len(labels)),
            "category": np.tile(labels, len(people)),
        }
        return pd.DataFrame(head | {name: each.ravel() for name, each in table.items()}), sides

    def means(self) -> Columns:
        weight, value = self.count * self.outcomes.mark, self.outcomes.value
        mean = np.average(value, weights=weight)
        away = weight * (value - mean)
        held, gain = (np.array([each[rows].sum() for rows in self.rows]) for each in (weight, away))
        inside, outside = gain / held, -gain / (weight.sum() - held)
        within = away @ (value - mean) - gain * (inside - outside)
        return {
            "mean_inside": mean + inside,
            "mean_outside": mean + outside,
            "variance": within.clip(0) * self.count.sum() / weight.sum() / (self.count.sum() - 1),
        }

    def medians(self) -> Columns:
        times, curves = self._remaining(events=True)
        halved = curves <= 0.5 + 1e-12
        found = np.where(halved.any(axis=2), times[halved.argmax(axis=2)], np.nan)
        return {"median_inside": found[:, 0], "median_outside": found[:, 1]}

    def distributions(self, survival: bool) -> pd.DataFrame:
        """The share still without the event (Kaplan-Meier), or the share up to each value."""
        values, curves = self._remaining(survival)
        kept = np.unique(np.linspace(0, len(values) - 1, CURVE_POINTS).round().astype(int))
        shares = curves[:, :, kept] if survival else 1 - curves[:, :, kept]
        cluster, side, at = np.indices(shares.shape).reshape(3, -1)
        table = {"cluster": cluster + 1, "side": np.array(["inside", "outside"])[side]}
        table |= {"value": values[kept][at], "share": shares.ravel()}
        return pd.DataFrame(table).dropna().reset_index(drop=True)

    def _remaining(self, events: bool) -> tuple[np.ndarray, np.ndarray]:
        """The distinct values, and curves by cluster and side; NaN once no one is followed."""
        values, at = np.unique(self.outcomes.value, return_inverse=True)
        mark = self.outcomes.mark
        amounts = (self.count, self.count * mark) if events else (self.count * mark,) * 2
        everyone = np.array([np.bincount(at, each) for each in amounts])
        curves = np.empty((len(self.rows), 2, len(values)))
        for curve, rows in zip(curves, self.rows, strict=True):
            inside = np.array([np.bincount(at[rows], each[rows], len(values)) for each in amounts])
            for side, (leaving, ended) in enumerate((inside, everyone - inside)):
                followed = np.cumsum(leaving[::-1])[::-1]
                curve[side] = np.cumprod(1 - ended / followed.clip(1e-300)).clip(0)
                curve[side, (followed <= 0) & (curve[side] > 0)] = np.nan
        return values, curves


def _pools(
    observed: np.ndarray, expected: np.ndarray, totals: np.ndarray, direction: str
) -> tuple[str, np.ndarray]:
    """The side that scores more, and each category's pool under it."""
    share, found = expected.sum() / totals.sum(), []
    for side, sign in (("high", 1), ("low", -1)):
        pools = np.empty((3, len(totals)))
        gain, total, last = pools[:, : pool(totals, observed - expected, sign, pools)]
        llr = sum(map(poisson, gain, share * total, (1 - share) * total))
        if direction in (side, "both"):
            found.append((llr, side, np.searchsorted(last, np.arange(len(totals)))))
    return max(found, key=lambda each: each[0])[1:]
