"""The shapes that a scan tries, as the search and the choice of clusters see them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np

from analysis.scan.engine.models import Model
from analysis.scan.engine.null import Null, raise_maxima
from analysis.scan.engine.records import Ladders, find_records
from analysis.scan.engine.windows import Circles, Paths

DIRECTIONS = {1.5: 4, 2: 6, 3: 9, 4: 12, 5: 15}
"""For each ratio of an ellipse's axes, the number of directions tried."""


class Windows(Protocol):
    """Some centres' windows, made once for any number of maps."""

    def raise_maxima(self, null: Null, blocks: list[np.ndarray], best: np.ndarray) -> None: ...

    def records(
        self, model: Model, ladders: Ladders, notable: float, profile: np.ndarray
    ) -> np.ndarray:
        """See `records.find_records`."""


class Family(NamedTuple):
    ratio: float = 1.0
    angle: float = 0.0  # of the long axis, anticlockwise from x
    penalty: float = 1.0  # multiplies the score


@dataclass(frozen=True, eq=False)
class Shapes:
    """Circles, and with further families ellipses, whose distance is the short half-axis."""

    circles: Circles
    families: tuple[Family, ...] = (Family(),)

    @classmethod
    def ellipses(cls, circles: Circles, power: float) -> Self:
        others = [
            Family(ratio, np.pi * turn / turns, (4 * ratio / (ratio + 1) ** 2) ** power)
            for ratio, turns in DIRECTIONS.items()
            for turn in range(turns)
        ]
        return cls(circles, (Family(), *others))

    @cached_property
    def _stretched(self) -> list[Circles]:
        return [self.circles, *(self.circles.stretched(*each[:2]) for each in self.families[1:])]

    def windows(self, centres: np.ndarray) -> Iterator[Windows]:
        for number, circles in enumerate(self._stretched):
            yield _Nested(centres, circles.paths(centres), number, self.families[number].penalty)

    def members(self, record: np.void) -> np.ndarray:
        return self._stretched[record["family"]].members(record["centre"], record["last"])

    def touching(self, records: np.ndarray, locations: np.ndarray) -> np.ndarray:
        """Which of the windows hold any of `locations`."""
        if len(self.families) == 1:
            return self.circles.touching(
                records["centre"].copy(), records["last"].copy(), locations
            )
        found, family = np.zeros(len(records), np.bool_), records["family"]
        for number in np.flatnonzero(np.bincount(family)):
            own = np.flatnonzero(family == number)
            centres, lasts = records["centre"][own], records["last"][own]
            found[own] = self._stretched[number].touching(centres, lasts, locations)
        return found

    def second_tries(
        self, model: Model, records: np.ndarray, taken: np.ndarray, ladders: Ladders, floor: float
    ) -> np.ndarray:
        """What the centres of `records` offer in their place, without the locations `taken`."""
        return records[:0]


class _Nested(NamedTuple):
    centres: np.ndarray
    paths: Paths
    family: int
    penalty: float

    def raise_maxima(self, null: Null, blocks: list[np.ndarray], best: np.ndarray) -> None:
        raise_maxima(null, blocks, self.paths, best, self.penalty)

    def records(
        self, model: Model, ladders: Ladders, notable: float, profile: np.ndarray
    ) -> np.ndarray:
        found = find_records(
            model, self.centres, self.paths, self.penalty, ladders, notable, profile
        )
        found["family"] = self.family
        return found
