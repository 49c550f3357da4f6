"""Tango and Takahashi's flexible windows: a location with any of its nearest that stay connected.

In the restricted form, a location takes part only if its own mid-p-value is below a limit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, stats
from scipy.spatial import KDTree

from analysis.scan.engine import subsets
from analysis.scan.engine.models import Model
from analysis.scan.engine.null import Null
from analysis.scan.engine.records import MIN_LLR, RECORD, Ladders
from analysis.scan.engine.scores import BERNOULLI
from analysis.scan.engine.shapes import Shapes, Windows
from analysis.scan.engine.windows import ROUNDING, Circles

SPARE = 16  # locations looked at beyond the k-th, for ties


@dataclass(frozen=True, eq=False, kw_only=True)
class Flexible(Shapes):
    """A record's `last` has a bit for each member, and its distance is that of the furthest."""

    near: np.ndarray  # by centre: the nearest locations, itself first
    distance: np.ndarray
    links: np.ndarray  # for each of those, a bit for each other that it borders
    bounds: np.ndarray  # see `subsets.best_set`

    @classmethod
    def of(
        cls, circles: Circles, borders: sparse.csr_array, k: int, model: Model, mid_p: float | None
    ) -> Self:
        points = circles.points
        tried = list(range(1, min(k + SPARE, len(points)) + 1))
        distance, near = KDTree(points).query(points, k=tried)
        order = np.lexsort((near, distance))[:, :k]
        distance, near = (np.take_along_axis(each, order, 1) for each in (distance, near))
        links = np.zeros(near.shape, np.int64)
        for j in range(near.shape[1]):
            bordering = borders[near.ravel(), near[:, j].repeat(near.shape[1])] > 0
            links |= bordering.reshape(near.shape).astype(np.int64) << j
        bounds = _bounds(model, mid_p)
        return cls(circles=circles, near=near, distance=distance, links=links, bounds=bounds)

    def windows(self, centres: np.ndarray) -> Iterator[Windows]:
        yield _Sets(self, centres)

    def members(self, record: np.void) -> np.ndarray:
        return np.sort(self.near[record["centre"]][self.held(record["last"])])

    def touching(self, records: np.ndarray, locations: np.ndarray) -> np.ndarray:
        marked = np.zeros(len(self.near), np.bool_)
        marked[locations] = True
        return np.any(marked[self.near[records["centre"]]] & self.held(records["last"]), axis=1)

    def second_tries(
        self, model: Model, records: np.ndarray, taken: np.ndarray, ladders: Ladders, floor: float
    ) -> np.ndarray:
        centres = records["centre"][~taken[records["centre"]]]
        return self.best(model, centres, ladders, floor, ~taken[self.near[centres]])

    def held(self, sets: np.ndarray) -> np.ndarray:
        return np.asarray(sets)[..., None] >> np.arange(self.near.shape[1]) & 1 > 0

    def around(
        self, centres: np.ndarray, distance: float, free: np.ndarray | None = None
    ) -> tuple[np.ndarray, ...]:
        """The kernels' `bounds`, `near`, `links` and `allowed`."""
        usable = self.distance[centres] <= min(distance, self.circles.max_distance)
        allowed = (usable if free is None else usable & free) @ (1 << np.arange(usable.shape[1]))
        return self.bounds, self.near[centres], self.links[centres], allowed

    def best(
        self,
        model: Model,
        centres: np.ndarray,
        ladders: Ladders,
        floor: float,
        free: np.ndarray | None = None,
    ) -> np.ndarray:
        """The centres' records or, among the `free` locations, just the best of each."""
        scores, sets = subsets.best_sets(
            model.scoring,
            model.sums[0],
            model.size,
            *self.around(centres, ladders.distances[-1], free),
            min(self.circles.max_size * ROUNDING, ladders.sizes[-1]),
            floor,
            free is None,
        )
        rows, columns = np.nonzero(sets)
        records = np.zeros(len(rows), RECORD)
        records["centre"], records["stop"] = centres[rows], 1
        records["last"], records["llr"] = sets[rows, columns], scores[rows, columns]
        held = self.held(records["last"])
        records["length"] = held.sum(axis=1)
        records["distance"] = (self.distance[centres[rows]] * held).max(axis=1, initial=0)
        records["rung"] = np.searchsorted(ladders.distances, records["distance"])
        return records


class _Sets(NamedTuple):
    shapes: Flexible
    centres: np.ndarray

    def raise_maxima(self, null: Null, blocks: list[np.ndarray], best: np.ndarray) -> None:
        bounds, near, links, allowed = self.shapes.around(self.centres, np.inf)
        touched, local = np.unique(near, return_inverse=True)
        around = (np.ascontiguousarray(bounds[:, touched]), local, links, allowed)
        size, max_size = null.model.size[touched], self.shapes.circles.max_size * ROUNDING
        for block, top in zip(blocks, best, strict=True):
            maps = np.ascontiguousarray(block[0, 0, touched].T + null.baseline[1, touched], float)
            subsets.raise_best(null.model.scoring, maps, size, *around, max_size, top)

    def records(
        self, model: Model, ladders: Ladders, notable: float, profile: np.ndarray
    ) -> np.ndarray:
        records = self.shapes.best(model, self.centres, ladders, MIN_LLR)
        held = self.shapes.held(records["last"])
        cases = (model.sums[0][self.shapes.near[records["centre"]]] * held).sum(axis=1)
        rising = np.argsort(records["llr"])
        rising = rising[records["llr"][rising] > profile[records["rung"][rising], 0]]
        profile[records["rung"][rising]] = np.column_stack([records["llr"], cases])[rising]
        return records


def _bounds(model: Model, mid_p: float | None) -> np.ndarray:
    """The fewest cases with P(X > c) + P(X = c) / 2 below `mid_p`, and the like for low sets."""
    if mid_p is None:
        return np.repeat([[-np.inf], [np.inf]], len(model.size), axis=1)
    rate = model.scoring.cases / model.scoring.size
    law = stats.poisson(model.size * rate)
    if model.scoring.kind == BERNOULLI:
        law = stats.binom(np.rint(model.size), rate)
    high, low = law.isf(mid_p), law.ppf(mid_p)
    high += law.sf(high) + law.pmf(high) / 2 >= mid_p
    low += law.cdf(low) - law.pmf(low) / 2 < mid_p
    return np.array([high, low])
