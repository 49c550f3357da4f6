"""A scan's result tables, at any reporting radius."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice

import numpy as np
import pandas as pd

from analysis.inference import critical_value
from analysis.results import Result, Tables
from analysis.scan.input.study import Study
from analysis.scan.output import analysed, gini
from analysis.scan.output.amounts import Amounts
from analysis.scan.output.describe import Described, Describer
from analysis.scan.output.features import Features
from analysis.scan.output.schema import OF_INDIVIDUALS, SCHEMA
from analysis.scan.problem import Problem, has_gini
from analysis.scan.search import Search
from analysis.scan.select import TRACKS, Selector, follow
from analysis.scan.settings import ALERT_DAYS, CATEGORIES, ScanSettings

Makers = dict[str, Callable[[], pd.DataFrame]]
MOST_CURVES = 50


def widest(settings: ScanSettings) -> float:
    return np.inf if settings.report_radius is None else settings.report_radius


def level_of(study: Study, settings: ScanSettings) -> float:
    """The largest p-value that counts. In surveillance it follows from the recurrence interval."""
    if not (study.timeline and settings.prospective):
        return settings.level
    length = study.timeline.length
    usual = max(ALERT_DAYS * (study.timeline.unit == "day"), 20 * length)
    return min(length / (settings.alert or usual), 0.5)


@dataclass(frozen=True, eq=False)
class Report:
    """A finished search. What does not depend on the live settings is worked out once.

    If `tracked`, clusters have the columns that a page's map needs.
    """

    problem: Problem
    found: Search
    tracked: bool = False

    def result(self, settings: ScanSettings, more: Makers | None = None) -> Result[ScanSettings]:
        schema = OF_INDIVIDUALS if self.features.aggregated else SCHEMA
        return Result(
            Tables(self._makers(settings) | (more or {})), schema, self.problem.notices, settings
        )

    def _makers(self, settings: ScanSettings) -> Makers:
        study, shown = self.problem.study, self._shown(settings)
        level, within = level_of(study, settings), self._within(widest(settings))
        makers: Makers = {name: partial(within.__getitem__, name) for name in within}
        makers |= {
            "summary": partial(self._summary, level, shown),
            "features": lambda: self._features,
            "left_out": lambda: study.counts.left_out,
            "null": lambda: pd.DataFrame({"llr": self.found.null_llr}),
            "radii": lambda: self._radii,
            **analysed.makers(self.problem),
        }
        if (shapes := self.features.shapes) is not None:
            makers["shapes"] = lambda: shapes
        if settings.timed:
            makers["steps"] = lambda: self._steps
            makers["shading"] = lambda: self._shading(*shown)
        if has_gini(study.settings):
            makers["gini"] = lambda: self._gini(level)[0]
            makers["gini_clusters"] = lambda: self._gini(level)[1]
        return makers

    @cached_property
    def _within(self) -> Callable[[float], Tables]:
        """The tables that follow the radius. They are kept while another slider moves."""
        return lru_cache(maxsize=1)(self._tables_within)

    def _tables_within(self, radius: float) -> Tables:
        settings, chosen = (
            self.problem.study.settings,
            self.describe(self.selector.clusters(radius)),
        )
        makers: Makers = {
            "clusters": lambda: self.table(chosen, self._tracks_at(radius)),
            "areas": lambda: self._areas_with(chosen),
            "outlines": lambda: pd.DataFrame({"features": chosen.features()}),
        }
        if settings.timed:
            makers["curves"] = partial(self._curves, chosen)
        if settings.model in CATEGORIES:
            makers["categories"] = lambda: chosen.categories[0]
        elif not settings.of_cases:
            leading, survival = (
                self.describe(chosen.clusters[:MOST_CURVES]),
                settings.model == "exponential",
            )
            makers["distributions"] = lambda: leading.inside.distributions(survival)
        return Tables(makers)

    def table(self, clusters: Described, tracks: list[int]) -> pd.DataFrame:
        if not self.tracked:
            return clusters.table()
        count = len(clusters.clusters)
        track = np.array((tracks + [-1] * count)[:count], np.int64)
        return clusters.table(track=track, features=clusters.features())

    @cached_property
    def selector(self) -> Selector:
        return Selector(self.problem, self.found)

    @cached_property
    def features(self) -> Features:
        return Features.of(self.problem)

    @cached_property
    def describe(self) -> Describer:
        return Describer(self.problem, self.features, self.found.null_llr)

    def _tracks_at(self, radius: float) -> list[int]:
        radii = self.problem.radii
        rung = min(int(np.searchsorted(radii, radius)), len(radii) - 1)
        return self._tracks[radii[rung]] if self.tracked else []

    @cached_property
    def _tracks(self) -> dict[float, list[int]]:
        return follow(self.selector)

    @cached_property
    def _top(self) -> Described:
        """The most likely cluster of the whole search, if there is one."""
        return self.describe(islice(self.selector.clusters(), 1))

    @cached_property
    def _amounts(self) -> Amounts:
        """Unordered categories are mapped by the one that the most likely cluster has most of."""
        if self.problem.study.settings.model != "multinomial":
            return self.describe.amounts
        top = self._top.categories[0]
        surplus = (top["observed"] - top["expected"]) / np.sqrt(top["expected"])
        return Amounts(self.problem.study, int(surplus.argmax()) if len(top) else 0)

    def _shown(self, settings: ScanSettings) -> tuple[int, int]:
        """The steps that the map is coloured for: one, or those of the most likely cluster."""
        steps = self.problem.study.steps
        if settings.step and settings.timed:
            return min(settings.step, steps) - 1, min(settings.step, steps)
        if settings.timed and self._top.clusters:
            return int(self._top.steps[0][0]), int(self._top.steps[1][0])
        return 0, steps

    def _shading(self, start: int = 0, stop: int | None = None) -> pd.DataFrame:
        features = self.features
        return features.table.assign(**self._amounts.by_group(features.of_area, start, stop))

    @cached_property
    def _features(self) -> pd.DataFrame:
        population = np.bincount(self.features.of_area, self.problem.study.areas["population"])
        return self._shading().assign(population=population)

    @cached_property
    def _areas(self) -> pd.DataFrame:
        areas = self.problem.study.areas
        figures = self.describe.amounts.by_group(np.arange(len(areas)))
        if self.problem.study.settings.model == "multinomial":
            del figures["mean"]
        return areas[["id", "name"]].assign(**figures, **areas[["population", "x", "y"]])

    def _areas_with(self, clusters: Described) -> pd.DataFrame:
        areas, number = self._areas.copy(deep=False), clusters.numbers()
        areas.insert(2, "cluster", pd.arrays.IntegerArray(number, number == 0))
        return areas

    @cached_property
    def _steps(self) -> pd.DataFrame:
        timeline, amounts = self.problem.study.timeline, self._amounts
        assert timeline is not None
        sums = {name: spread.of_steps() for name, spread in amounts.spreads.items()}
        starts, ends = timeline.labels
        when = {"step": np.arange(1, len(starts) + 1), "start": starts, "end": ends}
        time = timeline.clock.values(timeline.edges[:-1])
        return pd.DataFrame(when | {"time": time} | amounts.columns(sums))

    def _curves(self, clusters: Described) -> pd.DataFrame:
        """The whole study period in the areas of each of the leading clusters."""
        figures = self._amounts.columns(self._amounts.by_step(clusters.members[:MOST_CURVES]))
        cluster, step = np.indices(figures["observed"].shape).reshape(2, -1)
        table = {"cluster": cluster + 1, "step": step + 1}
        table |= {name: self._steps[name].array.take(step) for name in ("start", "end")}
        wanted = ("observed", "mean" if "mean" in figures else "expected")
        return pd.DataFrame(table | {name: figures[name].ravel() for name in wanted})

    @cached_property
    def _gini(self) -> Callable[[float], tuple[pd.DataFrame, pd.DataFrame]]:
        @lru_cache(maxsize=1)
        def at(level: float) -> tuple[pd.DataFrame, pd.DataFrame]:
            table, chosen = gini.by_size(self.selector, critical_value(self.found.null_llr, level))
            return table, self.table(self.describe(chosen), list(range(TRACKS)))

        return at

    def _summary(self, level: float, shown: tuple[int, int]) -> pd.DataFrame:
        study, amounts = self.problem.study, self._amounts
        totals, labels = amounts.totals, study.outcomes.labels if study.outcomes else []
        summary = {
            "areas": len(study.areas if study.settings.id else self.problem.places.points),
            "cases": study.rows["value"].sum(),
            "matched": study.counts.matched,
            "unit": "km" if study.counts.spherical else "units",
            "level": level,
            "critical_llr": critical_value(self.found.null_llr, level),
            "steps": study.steps,
            "time_unit": study.timeline.unit if study.timeline else "",
            "max_duration": self.problem.cells.duration,
            "start": study.timeline.labels[0][0] if study.timeline else "",
            "end": study.timeline.labels[1][-1] if study.timeline else "",
            "aggregated": self.features.aggregated,
            "square": self.features.side,
            "mean": totals["sum"] / totals["weight"] if "sum" in totals else np.nan,
            "shown_category": "" if amounts.category is None else labels[amounts.category],
            "shown_from": shown[0] + 1,
            "shown_to": shown[1],
        }
        return pd.DataFrame([summary])

    @cached_property
    def _radii(self) -> pd.DataFrame:
        llr, observed = self.found.profile.T
        used = np.flatnonzero(llr >= 0).max(initial=0) + 1
        widest = self.problem.shapes.circles.radius_range()[1]
        radius = np.minimum(self.problem.radii, widest)
        table = {"radius": radius, "observed": observed, "llr": np.where(llr < 0, np.nan, llr)}
        return pd.DataFrame(table)[:used]
