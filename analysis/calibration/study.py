"""A finished search, as the steps that examine it see it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.calibration.lab import Lab
from analysis.calibration.runs import Runs, Surrogate
from analysis.calibration.settings import CalibrationSettings
from analysis.calibration.space import Space, distinct
from analysis.errors import InputError

Found = dict[str, pd.DataFrame]
"""A step's tables. The one-row table `outcome` holds its single figures."""


def outcome(**figures: object) -> Found:
    return {"outcome": pd.DataFrame([figures])}


@dataclass(frozen=True, eq=False)
class Study:
    lab: Lab
    runs: Runs
    settings: CalibrationSettings

    @property
    def space(self) -> Space:
        return self.lab.problem.space

    @property
    def threshold(self) -> float:
        return self.lab.problem.threshold

    @property
    def can_run(self) -> bool:
        return self.lab.problem.score is not None

    @cached_property
    def firsts(self) -> Runs:
        """The first run of each point."""
        return self.runs[distinct(self.runs.points)]

    @cached_property
    def best(self) -> np.ndarray:
        """Of the points that scored well, the surrogate's favourite: the lowest score is luck."""
        good = self.firsts[
            np.argsort(self.firsts.scores, kind="stable")[: 1 + len(self.firsts) // 20]
        ]
        surrogate = Surrogate.of(self.space, self.runs, self.lab.rng("best"))
        return np.asarray(good.points[surrogate(self.space.to_unit(good.points)).argmin()])

    def times(self, multiple: float) -> float:
        """A multiple of the threshold, measured from zero or from the lowest score if negative."""
        floor = min(0, self.runs.scores.min())
        return float(floor + multiple * (self.threshold - floor))

    def need_simulator(self) -> None:
        if not self.can_run:
            raise InputError("This step runs the simulator, which a table of runs cannot do.")

    def need_feasible(self, count: int) -> None:
        if (found := len(self.runs.feasible(self.threshold))) < count:
            raise InputError(
                f"This step needs {count} feasible points, and the runs so far have {found}. "
                "Continue the search first."
            )

    def rates(self, scores: dict[str, np.ndarray]) -> pd.DataFrame:
        """For groups of runs, how many were feasible."""
        done = {name: each[~np.isnan(each)] for name, each in scores.items()}
        table = pd.DataFrame(
            {
                "group": list(done),
                "runs": [len(each) for each in done.values()],
                "feasible": [int((each <= self.threshold).sum()) for each in done.values()],
                "best": [each.min() if len(each) else np.nan for each in done.values()],
                "median": [np.median(each) if len(each) else np.nan for each in done.values()],
            }
        )
        table.insert(3, "feasible_share", table["feasible"] / table["runs"])
        return table

    def grouped(self, scores: dict[str, np.ndarray]) -> Found:
        """`rates` as the table `groups`, and every score."""
        names = np.repeat(list(scores), [len(each) for each in scores.values()])
        every = pd.DataFrame({"group": names, "score": np.concatenate(list(scores.values()))})
        return {"groups": self.rates(scores), "scores": every}
