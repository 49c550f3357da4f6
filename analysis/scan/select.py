"""The cheap stage of a scan: choosing clusters among the records of a search."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from analysis.chunks import Runner
from analysis.inference import TIE
from analysis.scan.engine.models import Model
from analysis.scan.engine.records import ANY, MIN_LLR, Ladders, offered, ranked
from analysis.scan.problem import Problem
from analysis.scan.search import Search, records_of

MAX_CLUSTERS = 500
TRACKS = 8


class Cluster(NamedTuple):
    record: np.void
    locations: np.ndarray


def apart(
    problem: Problem, model: Model, windows: np.ndarray, limits: Ladders, floor: float
) -> Iterator[Cluster]:
    """The best of some ranked windows, then those above `floor` that overlap no better one.

    Windows that share a location do not overlap if a time step lies between them.
    """
    shapes, taken = problem.shapes, np.zeros(len(problem.shapes.circles.size), np.bool_)
    free = windows[: max(1, np.count_nonzero(windows["llr"] > floor))]
    for _ in range(MAX_CLUSTERS):
        if not len(free):
            return
        best, locations = free[0], shapes.members(free[0])
        yield Cluster(best, locations)
        taken[locations] = True
        beaten = shapes.touching(free, locations)
        if model.slabs > 1:
            beaten &= (free["start"] <= best["stop"]) & (free["stop"] >= best["start"])
        again = shapes.second_tries(model, free.compress(beaten), taken, limits, floor)
        free = free.compress(~beaten)
        if len(again):
            free = ranked(np.concatenate([free, again]), problem.places.centre_order)


def above(clusters: Iterator[Cluster], critical: float) -> list[Cluster]:
    """The leading clusters, as far as they beat a critical score."""
    return list(takewhile(lambda each: each.record["llr"] > critical + TIE, clusters))


class Selector:
    """Ranks a search's records once, so that choosing at any limit is only a filter."""

    def __init__(self, problem: Problem, found: Search) -> None:
        self.problem, self.floor = problem, max(found.null_llr.min() + TIE, MIN_LLR)
        self.records = ranked(found.records, problem.places.centre_order)

    def clusters(self, radius: float = np.inf, size_rung: int = ANY) -> Iterator[Cluster]:
        """The clusters within a radius, or a rung of the ladder of sizes, that have p below 1."""
        problem, records = self.problem, self.records
        radius = min(radius, problem.radii[-1])
        rung = int(np.searchsorted(problem.radii, radius))
        distance = problem.shapes.circles.distance(np.array([radius]))
        limits = Ladders(distance, problem.ladders.sizes[-1:])
        if problem.radii[rung] != radius:
            [records] = records_of(problem, [problem.model], limits, self.floor, Runner())
            records = ranked(records, problem.places.centre_order)
        windows = records.take(offered(records, rung, size_rung, problem.model.slabs))
        return apart(problem, problem.model, windows, limits, self.floor)


def follow(selector: Selector) -> dict[float, list[int]]:
    """For each radius of the ladder, a track number for each of its leading clusters.

    From the widest radius down, a cluster takes the track that last covered most
    of it. So it keeps its number, and its colour, as the radius changes, and the
    numbers depend on the search alone, not on how a slider was moved.
    """
    tracks: dict[float, list[int]] = {}
    covered = np.full(len(selector.problem.shapes.circles.size), TRACKS)
    last_used = np.full(TRACKS, -1)
    for step, radius in enumerate(selector.problem.radii[::-1]):
        leading = list(islice(selector.clusters(radius), TRACKS))
        taken = [-1] * len(leading)
        for i, cluster in enumerate(leading):
            overlap = np.bincount(covered[cluster.locations], minlength=TRACKS + 1)[:TRACKS]
            overlap[[track for track in taken if track >= 0]] = 0
            if overlap.any():
                taken[i] = int(np.argmax((overlap > 0) * (last_used * len(covered) + overlap + 1)))
        for i, cluster in enumerate(leading):
            if taken[i] < 0:
                taken[i] = min(set(range(TRACKS)) - set(taken), key=lambda t: (last_used[t], t))
            covered[covered == taken[i]] = TRACKS
            covered[cluster.locations] = taken[i]
            last_used[taken[i]] = step
        tracks[float(radius)] = taken
    return tracks
