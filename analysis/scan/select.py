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


def best_windows(problem: Problem, found: Search, radius: float) -> np.ndarray:
    """Each centre's best window no wider than `radius`, as records."""
    records, rung = found.records, int(np.searchsorted(found.radii, radius))
    if found.radii[rung] != radius:
        records, rung = records_within(problem.model, problem.windows, radius), 0
    # A centre's records are consecutive and rise in rung and in score.
    fits = records["rung"] <= rung
    superseded = np.append(fits[1:] & (records["centre"][1:] == records["centre"][:-1]), False)
    return records[fits & ~superseded[: len(fits)]]


def clusters(problem: Problem, found: Search, radius: float) -> Iterator[Cluster]:
    """The most likely cluster, then those that overlap no better one and have p below 1."""
    windows = best_windows(problem, found, radius)
    if not len(windows):
        return
    weakest = min(found.null_llr.min() + TIE, windows["llr"].max() - TIE)
    windows = _ranked(windows[windows["llr"] > max(weakest, MIN_LLR)], problem.id_order)
    centre, last = windows["centre"].copy(), windows["last"].copy()
    free = np.arange(len(windows))
    notable = np.count_nonzero(windows["llr"] > found.null_llr.min() + TIE)
    for _ in range(MAX_CLUSTERS):
        if not len(free):
            return
        best = windows[free[0]]
        locations = problem.windows.members(best["centre"], best["last"])
        yield Cluster(int(best["centre"]), best["distance"], best["llr"], locations)
        free = free[~problem.windows.touching(centre[free], last[free], locations)]
        free = free[: np.searchsorted(free, notable)]


def _ranked(windows: np.ndarray, id_order: np.ndarray) -> np.ndarray:
    """Best first; among equal scores, fewer locations first, then by the centre's id."""
    windows = windows[np.argsort(-windows["llr"])]
    tier = np.cumsum(np.diff(windows["llr"], prepend=np.inf) < -TIE)
    return windows[np.lexsort((id_order[windows["centre"]], windows["length"], tier))]


def grouped(number: np.ndarray, count: int) -> list[np.ndarray]:
    """For each cluster from 1 to `count`, the positions in `number` that hold it."""
    order = np.argsort(number.astype(np.int16), kind="stable")
    return np.split(order, np.searchsorted(number[order], np.arange(1, count + 2)))[1:-1]


def follow(problem: Problem, found: Search) -> dict[float, list[int]]:
    """For each radius of the ladder, a track number for each of its leading clusters.

    From the widest radius down, a cluster takes the track that last covered most
    of it. So it keeps its number, and its colour, as the radius changes, and the
    numbers depend on the search alone, not on how a slider was moved.
    """
    tracks: dict[float, list[int]] = {}
    covered = np.full(len(problem.model.size), TRACKS)
    last_used = np.full(TRACKS, -1)
    for step, radius in enumerate(found.radii[::-1]):
        leading = list(islice(clusters(problem, found, radius), TRACKS))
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
