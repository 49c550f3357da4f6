"""A scan's validated records: counts or people's outcomes, by area and time step."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.place.boundaries import Boundaries
from analysis.place.counts import AreaCounts
from analysis.scan.input.adjustments import adjusted
from analysis.scan.input.exposure import Exposure, Spread, table_of
from analysis.scan.input.outcomes import Outcomes
from analysis.scan.input.timeline import Timeline
from analysis.scan.settings import ScanSettings


@dataclass(frozen=True, eq=False)
class Study:
    """`rows` has `area` (a position in `counts.areas`), `step`, `stratum` and `value`, the number
    of cases or of people; under the Bernoulli model also `people`."""

    settings: ScanSettings
    counts: AreaCounts
    rows: pd.DataFrame
    timeline: Timeline | None
    exposure: Exposure | None
    outcomes: Outcomes | None
    backdrop: Boundaries | None  # for locations that are points, not areas
    notices: list[str]

    @property
    def steps(self) -> int:
        return self.timeline.steps if self.timeline else 1

    @property
    def areas(self) -> pd.DataFrame:
        return self.counts.areas

    def by_cell(self, values: np.ndarray | pd.Series) -> Spread:
        """Any amount of the rows, by area and step."""
        area, step = self.rows["area"].to_numpy(), self.rows["step"].to_numpy()
        table = table_of(np.asarray(values, float), area, step, len(self.areas), self.steps)
        return Spread(table, sparse.eye_array(self.steps, format="csr"))

    @cached_property
    def cases(self) -> Spread:
        return self.by_cell(self.rows["value"])

    @cached_property
    def strata(self) -> np.ndarray:
        """The rows among which the permutation model exchanges dates."""
        stratum = pd.factorize(self.rows["stratum"], sort=True)[0]
        if self.timeline and self.settings.weekday:
            stratum = 7 * stratum + self.timeline.days[self.rows["step"]] % 7
        return np.unique(stratum, return_inverse=True)[1]

    @cached_property
    def sized(self) -> tuple[Spread, list[str]]:
        """What windows are measured in: expected cases, or else people. And notices on it."""
        settings, rows, areas = self.settings, self.rows, len(self.areas)
        if settings.model == "permutation":
            strata, cases = self.strata, rows["value"].to_numpy()
            totals = np.bincount(strata, cases)
            by_area = table_of(cases, rows["area"], strata, areas, len(totals))
            shares = cases / np.where(totals > 0, totals, 1)[strata]
            return Spread(
                by_area, table_of(shares, strata, rows["step"], len(totals), self.steps)
            ), []
        if settings.model != "poisson":
            return self.by_cell(rows["people"]) if "people" in rows else self.cases, []
        if self.exposure is None:
            by_area = sparse.csr_array(self.areas[["expected"]].to_numpy())
            return Spread(by_area, sparse.eye_array(1, format="csr")), []
        expected, notices = self.exposure.expected(rows, areas)
        if self.timeline and settings.timed:
            expected, more = adjusted(expected, self.cases.of_steps(), self.timeline, settings)
            notices += more
        return expected, notices

    def only(self, rows: np.ndarray) -> Self:
        return replace(
            self, rows=self.rows[rows], outcomes=self.outcomes and self.outcomes.only(rows)
        )

    def until(self, steps: int) -> Self:
        """As it stood after so many steps."""
        return replace(
            self.only(self.rows["step"].to_numpy() < steps),
            timeline=self.timeline and self.timeline.until(steps),
            exposure=self.exposure and self.exposure.until(steps),
        )
