"""The scan as methods that `analysis.run` and the app can drive."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.method import Arrays, Data, Method
from analysis.results import Result
from analysis.scan.output import borders, replay
from analysis.scan.output.report import Report
from analysis.scan.problem import Problem, prepare
from analysis.scan.search import Search, search
from analysis.scan.settings import ScanSettings

Reporter = Callable[[ScanSettings], Result[ScanSettings]]
LIVE = frozenset({"report_radius", "level", "step", "alert"})


def _compute(problem: Problem, settings: ScanSettings, runner: Runner) -> Arrays:
    return search(problem, settings.replicates, settings.seed, runner)._asdict()


def _report(problem: Problem, arrays: Arrays, live: bool) -> Report:
    return Report(problem, Search(*(arrays[name] for name in Search._fields)), live)


def _prepare_if(
    timings: tuple[str, ...], refusal: str, data: Mapping[str, object], settings: ScanSettings
) -> Problem:
    if settings.timing not in timings:
        raise InputError(refusal, "timing")
    return prepare(data, settings)


def _compute_borders(problem: Problem, settings: ScanSettings, runner: Runner) -> Arrays:
    arrays = _compute(problem, settings, runner.part(0, 4))
    report = _report(problem, arrays, False)
    return arrays | borders.compute(report, settings, runner.part(1 / 3, 4 / 3))


def _finish_borders(problem: Problem, arrays: Arrays, live: bool) -> Reporter:
    report = _report(problem, arrays, live)
    return partial(report.result, more=borders.makers(report, arrays))


def _compute_replay(problem: Problem, settings: ScanSettings, runner: Runner) -> Arrays:
    arrays = _compute(problem, settings, runner.part(0, settings.replays + 1))
    rest = runner.part(1 / settings.replays, 1 + 1 / settings.replays)
    return arrays | replay.compute(problem, settings, rest)


def _finish_replay(problem: Problem, arrays: Arrays, live: bool) -> Reporter:
    replayed = replay.Replay(_report(problem, arrays, live), arrays)
    return lambda settings: replayed.report.result(settings, replayed.makers(settings))


def _warm_up() -> None:
    place = np.arange(6.0)
    table = pd.DataFrame({"x": place, "y": 0, "population": 1, "kind": place % 2})
    for cases in (10, 45_000_000):  # 16-bit sums, and 32-bit ones
        settings = ScanSettings(x="x", y="y", cases="cases", population="population")
        spatial_scan(table.assign(cases=cases * (1 + place)), settings)
    spatial_scan(table, ScanSettings(x="x", y="y", model="ordinal", category="kind"))


SCAN = Method(
    settings=ScanSettings,
    tables=("data", "population", "boundaries", "neighbours", "centres"),
    live=LIVE,
    prepare=prepare,
    compute=_compute,
    finish=lambda problem, arrays, live: _report(problem, arrays, live).result,
    warm_up=_warm_up,
)
SCAN_METHODS = {
    "scan": SCAN,
    "scan_borders": replace(
        SCAN,
        live=LIVE - {"report_radius", "level"},
        prepare=partial(_prepare_if, ("spatial",), "Borders are for clusters of places alone."),
        compute=_compute_borders,
        finish=_finish_borders,
        warm_up=None,
    ),
    "scan_replay": replace(
        SCAN,
        prepare=partial(
            _prepare_if,
            ("prospective", "temporal_prospective"),
            "Only a scan for clusters that are still going on can be replayed.",
        ),
        compute=_compute_replay,
        finish=_finish_replay,
        warm_up=None,
    ),
}


def spatial_scan(
    data: Data, settings: ScanSettings, runner: Runner | None = None
) -> Result[ScanSettings]:
    """Find the windows that depart most from expectation, with Monte Carlo p-values."""
    return SCAN.run(data, settings, runner)
