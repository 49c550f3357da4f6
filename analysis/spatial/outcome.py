"""The p-values of a set of tests, from their statistics on the observed and the null maps."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.results import Column, safe
from analysis.spatial import combine

TESTS = {
    **safe(test="Test", parameter="At", statistic="Statistic", null_mean="Mean by chance"),
    "p_value": Column("p", "safe", help="By simulation, allowing for every k, λ or radius tried."),
    "p_single": Column(
        "p at this value alone", "safe", help="Holds only if it was fixed beforehand."
    ),
    "p_approximate": Column("Approximate p", "safe", help="From the χ² or normal distribution."),
    "p_permutation": Column(
        "p by shuffling", "safe", help="GeoDa's null, which ignores populations."
    ),
}
NULL = safe(test="Test", statistic="Statistic on a random map")


@dataclass(frozen=True, eq=False)
class Outcome:
    """`values` has a row for each (test, parameter) of `rows`, and the observed map first."""

    rows: list[tuple[str, float]]
    values: np.ndarray
    signs: np.ndarray

    @cached_property
    def families(self) -> dict[str, np.ndarray]:
        return combine.families([test for test, _ in self.rows])

    @cached_property
    def single(self) -> np.ndarray:
        return combine.p_values(self.values * self.signs[:, None])

    @cached_property
    def adjusted(self) -> np.ndarray:
        """The observed p-values, each allowing for the other parameters of its test."""
        own = (self.single[rows] for rows in self.families.values())
        return np.concatenate([combine.allowing_for(each, each[:, 0]) for each in own])

    @cached_property
    def overall(self) -> float:
        score = combine.together(self.values * self.signs[:, None], [test for test, _ in self.rows])
        return float(np.mean(score >= score[0] - 1e-9))

    def chosen(self, wanted: Mapping[str, float | None]) -> dict[str, int]:
        """Each test's row: that nearest to what is `wanted`, or else its most significant."""
        found = {}
        for test, rows in self.families.items():
            if (value := wanted.get(test)) is None:
                values = self.values[rows] * self.signs[rows, None]
                z = (values[:, 0] - values.mean(axis=1)) / np.maximum(values.std(axis=1), 1e-100)
                found[test] = int(rows[np.lexsort((-z, self.single[rows, 0]))[0]])
            else:
                found[test] = min(rows.tolist(), key=lambda row: abs(self.rows[row][1] - value))
        return found

    def table(self, rows: Mapping[str, int] | None = None) -> pd.DataFrame:
        at = np.arange(len(self.rows)) if rows is None else np.array(list(rows.values()))
        parameter = np.array([self.rows[row][1] for row in at])
        columns = {
            "test": [self.rows[row][0] for row in at],
            "parameter": parameter,
            "statistic": self.values[at, 0],
            "null_mean": self.values[at, 1:].mean(axis=1),
            "p_value": self.adjusted[at],
            "p_single": np.where(np.isnan(parameter), np.nan, self.single[at, 0]),
        }
        return pd.DataFrame(columns)

    def null(self, rows: Mapping[str, int]) -> pd.DataFrame:
        values = self.values[list(rows.values()), 1:]
        tests = pd.Categorical.from_codes(np.arange(len(rows)).repeat(values.shape[1]), list(rows))
        return pd.DataFrame({"test": tests, "statistic": values.ravel()})
