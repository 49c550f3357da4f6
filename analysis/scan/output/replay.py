"""A prospective scan as it would have stood at each of its last steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.inference import critical_value
from analysis.method import Arrays
from analysis.scan.output.report import Report, level_of, widest
from analysis.scan.problem import Problem
from analysis.scan.search import Search, search
from analysis.scan.select import TRACKS, above
from analysis.scan.settings import ScanSettings


def compute(problem: Problem, settings: ScanSettings, runner: Runner) -> Arrays:
    """The earlier searches. One step more is run, to tell what was new at the first."""
    last, arrays = problem.study.steps, Arrays()
    steps = range(max(2, last - settings.replays), last)
    for number, step in enumerate(steps):
        try:
            earlier = problem.until(step)
        except InputError:  # too few cases as yet
            continue
        found = search(earlier, settings.replicates, settings.seed, runner.part(number, len(steps)))
        arrays |= {f"{step} {name}": values for name, values in found._asdict().items()}
    return arrays


@dataclass(frozen=True, eq=False)
class Replay:
    report: Report
    arrays: Arrays

    def makers(self, settings: ScanSettings) -> dict[str, Callable[[], pd.DataFrame]]:
        fixed = settings.model_copy(update={"step": None})
        return {
            "replay": lambda: self._tables(fixed)[0],
            "replay_dates": lambda: self._tables(fixed)[1],
        }

    @cached_property
    def _reports(self) -> dict[int, Report]:
        problem, reports = self.report.problem, {}
        for step in sorted({int(key.split()[0]) for key in self.arrays if " " in key}):
            found = Search(*(self.arrays[f"{step} {name}"] for name in Search._fields))
            reports[step] = replace(self.report, problem=problem.until(step), found=found)
        return reports | {problem.study.steps: self.report}

    @cached_property
    def _tables(self) -> Callable[[ScanSettings], tuple[pd.DataFrame, pd.DataFrame]]:
        return lru_cache(maxsize=1)(self._replayed)

    def _replayed(self, settings: ScanSettings) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each step's signals or, failing any, its most likely cluster; and a row for each step.

        A signal is ongoing if it shares an area with one of the step before, and has grown if
        it also holds more cases than that did.
        """
        study, level = self.report.problem.study, level_of(self.report.problem.study, settings)
        assert study.timeline is not None
        tables, dates, tracks_used = [], [], 0
        before: list[tuple[set[int], float, int]] = []
        for step, report in self._reports.items():
            selector, radius = report.selector, widest(settings)
            signals = above(selector.clusters(radius), critical_value(report.found.null_llr, level))
            chosen = signals or list(islice(selector.clusters(radius), 1))
            described = replace(
                self.report.describe, problem=report.problem, null_llr=report.found.null_llr
            )(chosen)
            table = described.table(features=described.features())
            statuses, tracks, now = [], [], []
            for cluster, observed in zip(chosen, table["observed"].tolist(), strict=True):
                held, status, track = set(cluster.locations.tolist()), "no signal", -1
                if signals:
                    if earlier := next((each for each in before if each[0] & held), None):
                        status, track = "grown" if observed > earlier[1] else "ongoing", earlier[2]
                    else:
                        status, track, tracks_used = "new", tracks_used % TRACKS, tracks_used + 1
                    now.append((held, observed, track))
                statuses.append(status)
                tracks.append(track)
            before, when = now, {"step": step, "as_of": study.timeline.labels[1][step - 1]}
            if step > study.steps - settings.replays:
                marks = {"status": statuses, "signal": np.array(tracks) >= 0, "track": tracks}
                table = pd.DataFrame(when | marks).join(table)
                tables.append(
                    table if self.report.tracked else table.drop(columns=["track", "features"])
                )
                counts = {"signals": len(now), "new": statuses.count("new")}
                time = study.timeline.clock.values(study.timeline.edges[step - 1 : step])[0]
                longest = table["recurrence_interval"].max()
                dates.append(when | {"time": time} | counts | {"recurrence_interval": longest})
        filled = [table for table in tables if len(table)] or tables
        return pd.concat(filled, ignore_index=True), pd.DataFrame(dates)
