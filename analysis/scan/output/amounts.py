"""What was observed and expected, or measured, in any areas and period of a study."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from analysis.scan.input.exposure import Spread
from analysis.scan.input.study import Study

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Amounts:
    """Cases or deaths against their expectation, or people with their mean value or category.

    For categories without an order, it is the people of one `category` that count as cases.
    """

    study: Study
    category: int | None = None

    @cached_property
    def spreads(self) -> dict[str, Spread]:
        study, outcomes, count = self.study, self.study.outcomes, self.study.rows["value"]
        if outcomes is None:
            return {"observed": study.cases, "size": study.sized[0]}
        if study.settings.model == "exponential":
            deaths, time = count * outcomes.mark, count * outcomes.value
            return {"observed": study.by_cell(deaths), "size": study.by_cell(time)}
        if self.category is not None:
            chosen = study.by_cell(count * (outcomes.value == self.category))
            return {"observed": chosen, "size": study.cases}
        value = outcomes.value + bool(outcomes.labels)  # categories count from 1
        weight = count * outcomes.mark
        sums = {"weight": study.by_cell(weight), "sum": study.by_cell(weight * value)}
        return {"observed": study.cases, **sums}

    @cached_property
    def totals(self) -> dict[str, float]:
        return {name: float(each.of_areas().sum()) for name, each in self.spreads.items()}

    def by_group(self, group: np.ndarray, start: int = 0, stop: int | None = None) -> Columns:
        """For the groups that `group` numbers the areas into, over some steps."""
        return self.columns(
            {
                name: np.bincount(group, spread.of_areas(start, stop))
                for name, spread in self.spreads.items()
            }
        )

    def by_step(self, members: sparse.csr_array) -> Columns:
        """Sums by row of `members` and by step, for `columns`."""
        return {
            name: ((members @ spread.by_area) @ spread.by_step).toarray()
            for name, spread in self.spreads.items()
        }

    def columns(self, sums: Columns) -> Columns:
        observed, total = sums["observed"], self.totals["observed"]
        if "size" not in sums:
            blank = np.full(observed.shape, np.nan)
            mean = np.divide(sums["sum"], sums["weight"], out=blank.copy(), where=observed > 0)
            return compared(observed, blank, total) | {"mean": mean}
        return compared(observed, sums["size"] * (total / self.totals["size"]), total)


def compared(observed: np.ndarray, expected: np.ndarray, total: np.ndarray | float) -> Columns:
    outside = np.where(np.abs(total - observed) <= 1e-12 * total, 0, total - observed)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = observed / expected
        relative_risk = ratio / (outside / (total - expected))
    return {
        "observed": observed,
        "expected": expected,
        "observed_over_expected": ratio,
        "relative_risk": relative_risk,
    }
