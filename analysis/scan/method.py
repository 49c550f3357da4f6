"""The scan as a method that `analysis.run` and the app can drive."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from analysis.chunks import Runner
from analysis.method import Arrays, Data, Method
from analysis.results import Result
from analysis.scan.problem import Problem, prepare
from analysis.scan.report import Report
from analysis.scan.search import Search, search
from analysis.scan.settings import ScanSettings


def _compute(problem: Problem, settings: ScanSettings, runner: Runner) -> Arrays:
    found = search(problem.model, problem.windows, settings.replicates, settings.seed, runner)
    return found._asdict()


def _finish(
    problem: Problem, arrays: Arrays, live: bool
) -> Callable[[ScanSettings], Result[ScanSettings]]:
    return partial(Report(problem, Search(**arrays)).result, tracked=live)


def _warm_up() -> None:
    place = np.arange(6.0)
    for cases in (10, 45_000_000):  # 16-bit sums, and 32-bit ones
        table = pd.DataFrame({"x": place, "y": 0, "cases": cases * (1 + place), "population": 1})
        spatial_scan(table, ScanSettings(x="x", y="y", cases="cases", population="population"))


SCAN = Method(
    settings=ScanSettings,
    tables=("data", "population", "boundaries"),
    live=frozenset({"report_radius", "level"}),
    prepare=prepare,
    compute=_compute,
    finish=_finish,
    warm_up=_warm_up,
)


def spatial_scan(
    data: Data, settings: ScanSettings, runner: Runner | None = None
) -> Result[ScanSettings]:
    """Find the circles whose cases depart most from expectation, with Monte Carlo p-values."""
    return SCAN.run(data, settings, runner)
