"""The parameters' ranges and grid, and the unit cube in which the methods work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed

Ranges = Mapping[str, Sequence[float]]
"""For each parameter: its lowest and highest value and, if it lies on a grid, the step."""

RESERVED = ("run", "wave", "weight", "seed", "score", "feasible", "predicted", "group")
MOST_PARAMETERS = 50
NOMINAL_STEPS = 20  # a continuous parameter's neighbourhood is this part of its range


@dataclass(frozen=True, eq=False)
class Space:
    """A parameter whose range is one value is held there. The unit cube spans the others."""

    names: tuple[str, ...]
    lower: np.ndarray
    upper: np.ndarray
    step: np.ndarray  # zero where any value is allowed

    @classmethod
    def of(cls, ranges: Ranges, role: str = "ranges") -> Self:
        if taken := [name for name in ranges if name in RESERVED]:
            raise InputError(f"A parameter cannot be called {listed(taken)}. Rename it.", role)
        for name, given in ranges.items():
            low, high, step = (*given, 0)[:3] if len(given) in (2, 3) else [np.nan] * 3
            if not (np.isfinite([low, high, step]).all() and low <= high and step >= 0):
                raise InputError(
                    f"The range of '{name}' is {listed(given)}. Give its lowest value, its "
                    "highest, and a step above zero if it has one.",
                    role,
                )
            if step and abs((steps := (high - low) / step) - round(steps)) > 1e-6:
                raise InputError(
                    f"Steps of {step:g} do not lead from {low:g} to {high:g} for '{name}'. "
                    "Change the step or the highest value.",
                    role,
                )
        bounds = np.array([(*given, 0)[:3] for given in ranges.values()], float).reshape(-1, 3)
        space = cls(tuple(ranges), bounds[:, 0], bounds[:, 1], bounds[:, 2])
        if not 0 < len(space.free) <= MOST_PARAMETERS:
            raise InputError(
                f"{len(space.free)} parameters vary. Let from 1 to {MOST_PARAMETERS} do so.", role
            )
        return space

    @property
    def ranges(self) -> dict[str, tuple[float, ...]]:
        bounds = np.column_stack([self.lower, self.upper, self.step]).tolist()
        return dict(zip(self.names, map(tuple, bounds), strict=True))

    def but(self, ranges: Ranges) -> Self:
        return self.of({**self.ranges, **ranges})

    @cached_property
    def free(self) -> np.ndarray:
        return np.flatnonzero(self.upper > self.lower)

    @property
    def free_names(self) -> list[str]:
        return [self.names[at] for at in self.free]

    @cached_property
    def _cube(self) -> tuple[np.ndarray, np.ndarray]:
        """Its corner and sides. A grid's end points have cells as wide as the others."""
        return (self.lower - self.step / 2)[self.free], (self.upper - self.lower + self.step)[
            self.free
        ]

    @property
    def unit_steps(self) -> np.ndarray:
        """One step along each side of the cube."""
        return np.where(
            self.step[self.free], self.step[self.free] / self._cube[1], 1 / NOMINAL_STEPS
        )

    def to_unit(self, points: np.ndarray) -> np.ndarray:
        corner, sides = self._cube
        return (points[:, self.free] - corner) / sides

    def from_unit(self, unit: np.ndarray) -> np.ndarray:
        """The nearest points that the ranges and the grid allow."""
        (corner, sides), points = self._cube, np.tile(self.lower, (len(unit), 1))
        points[:, self.free] = corner + unit * sides
        steps = np.rint((points - self.lower) / np.where(self.step, self.step, 1))
        digits = 12 - np.ceil(np.log10(np.maximum(abs(self.lower), abs(self.upper)) + 1e-99))
        snapped = np.rint((self.lower + steps * self.step) * 10**digits) / 10**digits
        return np.where(self.step, snapped, points).clip(self.lower, self.upper)

    def uniform(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self.from_unit(rng.random((count, len(self.free))))

    def named(self, point: np.ndarray) -> dict[str, float]:
        """A parameter on a grid of whole numbers is an int."""
        whole = ((self.step > 0) & (self.step % 1 == 0) & (self.lower % 1 == 0)).tolist()
        values = zip(self.names, point.tolist(), whole, strict=True)
        return {name: round(value) if is_whole else value for name, value, is_whole in values}

    def table(self, points: np.ndarray, **more: object) -> pd.DataFrame:
        """The free parameters of `points`, and then `more` columns."""
        return pd.DataFrame(dict(zip(self.free_names, points[:, self.free].T, strict=True)) | more)


def distinct(points: np.ndarray) -> np.ndarray:
    """The rows at which each point first occurs, in order."""
    return np.flatnonzero(~pd.DataFrame(points).duplicated())
