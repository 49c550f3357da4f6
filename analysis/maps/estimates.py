"""One period's rates, tests and smoothed ratios, each worked out when first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from scipy import sparse

from analysis.errors import InputError
from analysis.inference import poisson_tails
from analysis.maps import local, smoothing
from analysis.maps.atlas import Period
from analysis.maps.smoothing import Smoothed
from analysis.place.neighbours import NO_NEIGHBOURS
from analysis.place.standards import gamma_limits

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Estimates:
    period: Period
    every_neighbour: sparse.csr_array | None
    _kept: dict[object, object] = field(default_factory=dict)

    @cached_property
    def cases(self) -> np.ndarray:
        return self.period.areas["cases"].to_numpy(float)

    @cached_property
    def expected(self) -> np.ndarray:
        return self.period.areas["expected"].to_numpy(float)

    @cached_property
    def usable(self) -> np.ndarray:
        """Nothing is expected in a period without cases, or of strata without any."""
        return self.expected > 0

    @cached_property
    def neighbours(self) -> sparse.csr_array | None:
        at = self.period.areas["at"].to_numpy()[self.usable]
        return None if self.every_neighbour is None else self.every_neighbour[at][:, at]

    @cached_property
    def tails(self) -> tuple[np.ndarray, np.ndarray]:
        return poisson_tails(self.cases, self.expected)

    def spread(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """Values of the usable areas, among all."""
        every = np.full(len(self.cases), blank, float)
        every[self.usable] = values
        return every

    def moments(self, measure: str) -> np.ndarray:
        """As `standards.direct_moments`: for each area, and last for the whole map."""
        if measure == "direct_rate":
            assert self.period.direct is not None
            return self.period.direct
        size = self.expected if measure == "sir" else self.period.areas["population"].to_numpy()
        cases, size = np.append(self.cases, self.cases.sum()), np.append(size, size.sum())
        each = 1 / np.where(size > 0, size, np.nan)
        return np.array([cases * each, cases * each**2, each])

    def limits(self, measure: str, level: float) -> tuple[np.ndarray, np.ndarray]:
        return self._once((measure, level), gamma_limits, *self.moments(measure)[:, :-1], level)

    def smoothed(self, name: str, crude: bool = False) -> Smoothed:
        """Of the usable areas. `crude` ratios leave the covariates out."""
        return self._once((name, crude), self._smooth, name, crude)

    def local(self, replicates: int, seed: int) -> dict[str, np.ndarray]:
        return self._once((replicates, seed), self._local, replicates, seed)

    def _local(self, replicates: int, seed: int) -> dict[str, np.ndarray]:
        """Shuffled in the order of the ids, so that the order of the rows does not matter."""
        assert self.neighbours is not None
        order = self.period.areas["id"][self.usable].argsort().to_numpy()
        cases, expected = self.cases[self.usable][order], self.expected[self.usable][order]
        found = local.local_statistics(
            cases, expected, self.neighbours[order][:, order], replicates, seed
        )
        return {name: values[np.argsort(order)] for name, values in found.items()}

    def around(self) -> sparse.csr_array:
        """Each area's neighbours, and itself."""
        if self.neighbours is None:
            raise InputError(f"This smoothing needs neighbours. {NO_NEIGHBOURS}", "smoother")
        return self.neighbours + sparse.eye_array(self.neighbours.shape[0], format="csr")

    def _smooth(self, name: str, crude: bool) -> Smoothed:
        cases, expected = self.cases[self.usable], self.expected[self.usable]
        if not len(cases):
            return Smoothed(cases, cases, cases)
        if crude:
            people = self.period.areas["population"].to_numpy()
            expected = people[self.usable] * self.cases.sum() / people.sum()
        if name == "eb_gamma":
            return smoothing.poisson_gamma(cases, expected)
        if name == "pooled_sir":
            return smoothing.pooled(cases, expected, self.around())
        return smoothing.empirical_bayes(
            cases, expected, self.around() if name == "eb_local" else None
        )

    def _once(self, key: object, make: Callable[..., T], *arguments: object) -> T:
        if key not in self._kept:
            self._kept[key] = make(*arguments)
        return cast(T, self._kept[key])
