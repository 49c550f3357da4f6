"""The global and focused tests as methods that `analysis.run` and the app can drive."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.method import Arrays, Data, Method
from analysis.results import Result
from analysis.spatial import focused, survey
from analysis.spatial.problem import Problem
from analysis.spatial.settings import SpatialSettings

Found = Result[SpatialSettings]
TABLES = ("data", "population", "boundaries", "neighbours", "sites")
SLIDERS = frozenset({"people", "cluster_cases", "scale", "radius", "level"})


def _finish_focused(
    problem: Problem, arrays: Arrays, live: bool
) -> Callable[[SpatialSettings], Found]:
    """A page waits for a site to be clicked. A call has to name one."""
    if "scores" not in arrays and not live:
        raise InputError("Give the site: `site_x` and `site_y`, or a table of `sites`.", "site_x")
    return partial(focused.result, problem, arrays)


def _warm_up() -> None:
    place = np.arange(9.0)
    table = pd.DataFrame({"x": place, "y": 0, "cases": place, "population": 100})
    pairs = pd.DataFrame({"a": np.arange(1, 9), "b": np.arange(2, 10)})
    settings = SpatialSettings(
        x="x", y="y", cases="cases", population="population", site_x=0, site_y=0, replicates=9
    )
    for method in (GLOBAL_TESTS, FOCUSED_TESTS):
        method.run({"data": table, "neighbours": pairs}, settings)


GLOBAL_TESTS = Method(
    SpatialSettings,
    TABLES,
    SLIDERS | {"site_x", "site_y", "line", "site"},
    Problem,
    survey.compute,
    lambda problem, arrays, _live: survey.Report(problem, arrays),
    _warm_up,
)
FOCUSED_TESTS = Method(SpatialSettings, TABLES, SLIDERS, Problem, focused.compute, _finish_focused)


def global_tests(data: Data, settings: SpatialSettings, runner: Runner | None = None) -> Found:
    """Test whether cases cluster anywhere on the map, with one p-value for all the tests."""
    return GLOBAL_TESTS.run(data, settings, runner)


def focused_tests(data: Data, settings: SpatialSettings, runner: Runner | None = None) -> Found:
    """Test whether risk is raised around a point or a line that was chosen beforehand."""
    return FOCUSED_TESTS.run(data, settings, runner)
