"""The cheap stage of a scan: choosing clusters among the records of a search."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from analysis.inference import TIE
from analysis.scan.problem import Problem
from analysis.scan.search import Search, records_within

MAX_CLUSTERS = 500
MIN_LLR = 0.001
TRACKS = 8


class Cluster(NamedTuple):
    centre: int
    distance: float
    llr: float
    locations: np.ndarray


class Selector:
    """Ranks a search's records once, so that choosing at any radius is only a filter."""

    def __init__(self, problem: Problem, found: Search) -> None:
        self.problem, self.found = problem, found
        self.ranked = self._rank(found.records)

    def clusters(self, radius: float) -> Iterator[Cluster]:
        """The most likely cluster, then those that overlap no better one and have p below 1."""
        shapes, windows = self.problem.windows, self._best_windows(radius)
        notable = max(1, np.count_nonzero(windows["llr"] > self.found.null_llr.min() + TIE))
        centre, last = windows["centre"].copy(), windows["last"].copy()
        free = np.arange(len(windows))[:notable]
        for _ in range(MAX_CLUSTERS):
            if not len(free):
                return
            best = windows[free[0]]
            locations = shapes.members(best["centre"], best["last"])
            yield Cluster(int(best["centre"]), best["distance"], best["llr"], locations)
            free = free[~shapes.touching(centre[free], last[free], locations)]

    def _best_windows(self, radius: float) -> np.ndarray:
        """Each centre's best window no wider than `radius`, best first."""
        ranked, rung = self.ranked, int(np.searchsorted(self.found.radii, radius))
        if self.found.radii[rung] != radius:
            records = records_within(self.problem.model, self.problem.windows, radius)
            ranked, rung = self._rank(records), 0
        records, first_rung, beaten_at = ranked
        return records.take(np.flatnonzero((first_rung <= rung) & (beaten_at > rung)))

    def _rank(self, records: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Records, best first, with the rungs from which and until which each is its centre's best.

        Among equal scores, fewer locations come first, then the centre's id.
        """
        records = records[records["llr"] > MIN_LLR]
        rung = records["rung"].astype(np.int16)
        # A centre's records are consecutive and rise in rung and in score.
        followed = np.diff(records["centre"], append=-1) == 0
        beaten_at = np.where(followed, np.roll(rung, -1), np.iinfo(np.int16).max)
        order = np.argsort(-records["llr"])
        tier = np.cumsum(np.diff(records["llr"][order], prepend=np.inf) < -TIE)
        by_id = self.problem.id_order[records["centre"][order]]
        order = order[np.lexsort((by_id, records["length"][order], tier))]
        return records.take(order), rung[order], beaten_at[order]


def grouped(number: np.ndarray, count: int) -> list[np.ndarray]:
    """For each cluster from 1 to `count`, the positions in `number` that hold it."""
    order = np.argsort(number.astype(np.int16), kind="stable")
    return np.split(order, np.searchsorted(number[order], np.arange(1, count + 2)))[1:-1]


def follow(selector: Selector) -> dict[float, list[int]]:
    """For each radius of the ladder, a track number for each of its leading clusters.

    From the widest radius down, a cluster takes the track that last covered most
    of it. So it keeps its number, and its colour, as the radius changes, and the
    numbers depend on the search alone, not on how a slider was moved.
    """
    tracks: dict[float, list[int]] = {}
    covered = np.full(len(selector.problem.model.size), TRACKS)
    last_used = np.full(TRACKS, -1)
    for step, radius in enumerate(selector.found.radii[::-1]):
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
