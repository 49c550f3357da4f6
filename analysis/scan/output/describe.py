"""The table of any list of a scan's clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.inference import gumbel_p, monte_carlo_p
from analysis.scan.engine.records import RECORD
from analysis.scan.output.amounts import Amounts, Columns, compared
from analysis.scan.output.features import Features
from analysis.scan.output.inside import Inside
from analysis.scan.problem import Problem
from analysis.scan.select import Cluster
from analysis.scan.settings import CATEGORIES


@dataclass(frozen=True, eq=False)
class Describer:
    """What all lists of one search's clusters share."""

    problem: Problem
    features: Features
    null_llr: np.ndarray

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts(self.problem.study)

    @cached_property
    def area_columns(self) -> dict[str, np.ndarray]:
        areas = self.problem.study.areas
        columns = {name: areas[name].to_numpy(object) for name in ("id", "name")}
        return columns | {"population": areas["population"].to_numpy(float)}

    @cached_property
    def located(self) -> sparse.csr_array:
        """Locations by areas, with the areas in the order of their ids."""
        return self.problem.places.joined[:, self.problem.places.by_id]

    def __call__(self, clusters: Iterable[Cluster]) -> "Described":
        return Described(self, list(clusters))


@dataclass(frozen=True, eq=False)
class Described:
    of: Describer
    clusters: list[Cluster]

    @cached_property
    def records(self) -> np.ndarray:
        return np.array([cluster.record for cluster in self.clusters], RECORD)

    @cached_property
    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cluster's first step, and the one after its last."""
        skipped = self.of.problem.cells.skipped
        return self.records["start"] + skipped, self.records["stop"] + skipped

    @cached_property
    def members(self) -> sparse.csr_array:
        """Clusters by areas. Each row lists its areas in the order of their ids."""
        locations = [cluster.locations for cluster in self.clusters]
        offsets = np.cumsum([0, *map(len, locations)])
        held = (np.ones(offsets[-1]), np.concatenate([np.zeros(0, int), *locations]), offsets)
        found = sparse.csr_array(held, (len(locations), self.of.located.shape[0])) @ self.of.located
        found.sort_indices()
        areas = self.of.problem.places.by_id[found.indices]
        return sparse.csr_array((found.data, areas, found.indptr), found.shape)

    @cached_property
    def areas(self) -> list[np.ndarray]:
        return np.split(self.members.indices, self.members.indptr[1:])[:-1]

    @cached_property
    def inside(self) -> Inside:
        study = self.of.problem.study
        assert study.outcomes is not None
        area, step, count = (study.rows[name].to_numpy() for name in ("area", "step", "value"))
        rows_of = sparse.csr_array(
            (np.ones(len(area)), (area, np.arange(len(area)))), (len(study.areas), len(area))
        )
        held = self.members @ rows_of
        rows = [
            each[(step[each] >= start) & (step[each] < stop)]
            for each, start, stop in zip(
                np.split(held.indices, held.indptr[1:]), *self.steps, strict=False
            )
        ]
        return Inside(study.outcomes, count, rows)

    @cached_property
    def categories(self) -> tuple[pd.DataFrame, list[str]]:
        settings = self.of.problem.study.settings
        return self.inside.categories(settings.direction if settings.model == "ordinal" else None)

    def numbers(self) -> np.ndarray:
        """Each area's best cluster, or 0."""
        number = np.zeros(self.members.shape[1], np.int64)
        for rank in range(len(self.areas), 0, -1):
            number[self.areas[rank - 1]] = rank
        return number

    def table(self, **more: Any) -> pd.DataFrame:
        problem, records, own = self.of.problem, self.records, self.of.area_columns
        settings, timeline = problem.study.settings, problem.study.timeline
        ratio, angle, penalty = np.array(problem.shapes.families)[records["family"]].T
        statistic, centres, figures = records["llr"], self._centres(), self._figures()
        table = {
            "cluster": np.arange(1, len(records) + 1),
            "centre": own["id"][centres],
            "name": own["name"][centres],
            "direction": np.array(figures.pop("direction"), object),
            "radius": problem.shapes.circles.radius(records["distance"]),
            "areas": np.diff(self.members.indptr).astype(np.int64),
        }
        if settings.shape == "ellipse":
            table |= {"axis_ratio": ratio, "angle": 90 - (90 - np.degrees(angle).round(9)) % 180}
        if timeline and settings.timed:
            (first, stop), (starts, ends) = self.steps, timeline.labels
            table |= {"start": starts[first], "end": ends[stop - 1]}
            table |= {"first_step": first + 1, "last_step": stop}
        table |= figures | {"llr": statistic / penalty}
        if settings.shape == "ellipse":
            table["statistic"] = statistic
        table["p_value"] = monte_carlo_p(statistic, self.of.null_llr)
        table["p_gumbel"] = gumbel_p(statistic, self.of.null_llr)
        if timeline and settings.prospective:
            table["recurrence_interval"] = timeline.length / table["p_value"]
        table["members"] = pd.Series(
            [own["id"][each].tolist() for each in self.areas], dtype=object
        )
        return pd.DataFrame(table | more)

    def features(self) -> pd.Series:
        """Each cluster's rows among the map's features."""
        of_area = self.of.features.of_area
        return pd.Series([of_area[each] for each in self.areas], dtype=object)

    def _centres(self) -> np.ndarray:
        """The area at each cluster's centre or, with a grid of centres, nearest to it."""
        places, centres = self.of.problem.places, self.records["centre"]
        if places.grid is not None:
            nearest = [
                held[np.linalg.norm(places.points[held] - places.grid[centre], axis=1).argmin()]
                for centre, (_, held) in zip(centres, self.clusters, strict=True)
            ]
            centres = np.array(nearest, np.int64)
        return places.first_area[centres]

    def _figures(self) -> dict[str, Any]:
        model, settings = self.of.problem.model, self.of.problem.study.settings
        size, sums = np.zeros(len(self.clusters)), np.zeros((len(self.clusters), len(model.sums)))
        for at, (record, held) in enumerate(self.clusters):
            for found, running in ((size, model.running_size), (sums, model.running_sums)):
                found[at] = (running[record["stop"], held] - running[record["start"], held]).sum(0)
        population, cases = size, model.scoring.cases
        more: Columns = {}
        if model.is_count:
            figures = compared(sums[:, 0], size * (cases / model.scoring.size), cases)
            high = figures["observed"] > figures["expected"]
            if settings.model != "bernoulli":
                population = self.members @ self.of.area_columns["population"]
        else:
            high, figures = sums[:, 0] > 0, compared(size, np.full(len(size), np.nan), np.nan)
            if settings.model == "exponential":
                figures = compared(np.rint(sums.sum(axis=1)), sums[:, 1], cases)
                more = self.inside.medians()
            elif settings.model == "normal":
                more = self.inside.means()
        sides = (
            self.categories[1] if settings.model in CATEGORIES else np.where(high, "high", "low")
        )
        return {"direction": sides, **figures, "population": population, **more}
