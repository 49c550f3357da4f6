"""The map that the tests see: areas in a fixed order, their null model, and their distances."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from analysis.chunks import stream
from analysis.errors import InputError
from analysis.place.counts import area_counts
from analysis.place.neighbours import NO_NEIGHBOURS, find_neighbours
from analysis.place.settings import AreaSettings
from analysis.results import Caution
from analysis.scan.engine.models import Model
from analysis.scan.engine.windows import Circles, to_space
from analysis.spatial.settings import BatterySettings

MOST_AREAS = 100_000
BLOCK = 64  # null maps drawn from one stream


class Region:
    """`areas` are sorted by place, so that the order of the rows does not matter.

    `size` counts people, adjusted for any covariates; or expected cases, without a population.
    """

    def __init__(self, tables: Mapping[str, object], settings: AreaSettings) -> None:
        self.people = settings.has_controls
        self.counts = counts = area_counts(tables, settings, people=self.people)
        self.notices, self.spherical = list(counts.notices), counts.spherical
        areas = counts.areas[counts.areas["expected"] > 0].sort_values(
            ["x", "y", "id"], ignore_index=True
        )
        if len(areas) < len(counts.areas):
            self.notices.append(Caution("Left out: areas whose strata have no cases anywhere."))
        self.individuals = bool(self.people and areas["population"].median() <= 1)
        if self.people and areas.duplicated(["x", "y"]).any():
            # Else their order would break ties, and tables often list the cases first.
            how = {"id": "first", "name": "first"} | dict.fromkeys(
                ("cases", "population", "expected"), "sum"
            )
            areas = areas.groupby(["x", "y"], as_index=False).agg(how)
        self.areas = areas
        self.cases, self.expected = (areas[name].to_numpy(float) for name in ("cases", "expected"))
        self.total = float(self.cases.sum())
        population = areas["population"].to_numpy(float)
        self.headcount = not np.isnan(population).any()
        self.size = (
            self.expected * population.sum() / self.total if self.headcount else self.expected
        )
        kind, size = ("bernoulli", population) if self.people else ("poisson", self.expected)
        self.model = Model.of(kind, "high", self.cases, size).in_whole_numbers()
        self._refuse_untestable(settings)
        self.points = to_space(areas["x"].to_numpy(), areas["y"].to_numpy(), self.spherical)
        if (self.cases % 1).any():
            self.notices.append(
                Caution(
                    "Some counts are fractional: check that they are not rates. The tests use "
                    "them as they are; the random maps draw the rounded total. If they were "
                    "scaled up, p-values are too small."
                )
            )
        self.neighbours = find_neighbours(
            tables.get("neighbours"), counts.shapes, areas, self.notices
        )

    def _refuse_untestable(self, settings: AreaSettings) -> None:
        whole = self.model.scoring
        if not 3 <= len(self.areas) <= MOST_AREAS:
            raise InputError(
                f"There are {len(self.areas):,} usable areas, and the tests take from 3 to "
                f"{MOST_AREAS:,}.",
                "id",
            )
        if whole.cases < 2:
            raise InputError(
                f"Column '{settings.cases}' adds up to {self.total:g}, too few cases to test.",
                "cases",
            )
        if self.people and not whole.cases < whole.size < 1e9:
            raise InputError("There must be controls, and under a billion people.", "controls")

    def lacks(self, settings: BatterySettings) -> list[str]:
        """The notice, if tests that would be run by default cannot be."""
        lacking = self.neighbours is None and not self.individuals and not settings.tests
        return [f"Moran's I and its kin are left out. {NO_NEIGHBOURS}"] * lacking

    @property
    def unit(self) -> str:
        return "km" if self.spherical else "units"

    def circles(self, most: float, expected: np.ndarray) -> Circles:
        return Circles(self.points, self.spherical, expected, most, np.inf)

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The typical distance between nearest locations, and about the largest of all."""
        places = np.unique(self.points, axis=0)
        nearest = np.median(KDTree(places).query(places, k=[2])[0])
        span = np.linalg.norm(np.ptp(places, axis=0))
        low, high = self.circles(0, self.expected).radius(np.array([nearest, span]))
        return float(low), float(high)


def null_maps(model: Model, seed: int, block: int) -> np.ndarray:
    """Chunk: areas by maps."""
    return model.draw(stream(seed, "null maps", block), BLOCK)


def round_values(low: float, high: float, most: int) -> list[float]:
    """Values such as 1, 2, 5 and 10 from about `low` to `high`: at least 3, at most `most`."""
    powers = range(math.floor(math.log10(min(low, high))) - 2, math.ceil(math.log10(high)) + 1)
    every = [float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)]
    below = [value for value in every if value <= high]
    chosen = below[-max(3, sum(value >= 0.7 * low for value in below)) :]
    return chosen[:: -math.ceil(len(chosen) / most)][::-1]
