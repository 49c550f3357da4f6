"""Scoring the observed map, keeping just what any reporting limit will need.

A centre's best window within a limit is its last record-breaking window within that
limit. Limits come from two ladders, of round radii and of shares at risk, and only the
last record of each rung is kept, so that memory grows with the centres and not the windows.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from analysis.inference import TIE
from analysis.scan.engine.models import Model
from analysis.scan.engine.scores import BERNOULLI, Scoring, kernel, score, score_sums
from analysis.scan.engine.windows import Paths

RECORD = np.dtype(
    [
        ("centre", np.int32),
        ("last", np.int32),  # the location that completes the window; if flexible, its members
        ("length", np.int32),  # locations in the window
        ("start", np.int32),  # its period
        ("stop", np.int32),
        ("family", np.int32),  # of ellipses
        ("rung", np.int32),
        ("size_rung", np.int32),
        ("distance", np.float64),
        ("llr", np.float64),  # after any penalty
    ]
)
ROUND_NUMBERS = (*range(10, 20), *range(20, 50, 2), *range(50, 100, 5))
DECADES = 5
MIN_LLR, MIN_FURTHER_LLR = 0.001, 1.0  # of a centre's best window, and of those at other times
RECORDS_AT_ONCE = 500_000
ANY = 2**30  # a rung that admits everything


class Ladders(NamedTuple):
    """Increasing limits. A window beyond the last of either is not reported."""

    distances: np.ndarray
    sizes: np.ndarray


def ladder(low: float, high: float) -> np.ndarray:
    """Zero, round radii 4 to 10% apart between `low` and `high`, and infinity."""
    if not high > 0:
        return np.array([np.inf])
    top = int(np.floor(np.log10(high)))
    radii = [float(f"{n}e{power}") for power in range(top - DECADES, top) for n in ROUND_NUMBERS]
    return np.array([0, *(radius for radius in radii if low <= radius < high), np.inf])


def empty_profile(rungs: int) -> np.ndarray:
    """The score and the cases of each rung's best window. A score of -1 marks a rung without."""
    return np.tile([-1.0, np.nan], (rungs, 1))


def find_records(
    model: Model,
    centres: np.ndarray,
    paths: Paths,
    penalty: float,
    ladders: Ladders,
    notable: float,
    profile: np.ndarray,
) -> np.ndarray:
    """The centres' records. Of those at other times than the best, only any above `notable`."""
    longest = int(np.diff(paths.offsets).max(initial=1))
    each = len(model.periods) * max(1, min(longest, sum(map(len, ladders))))
    step, found = max(1, RECORDS_AT_ONCE // each), []
    for first in range(0, len(centres), step):
        some = centres[first : first + step]
        records = np.zeros(len(some) * each, RECORD)
        count = _find_records(
            model.scoring,
            model.totals,
            model.running_sums,
            model.running_size,
            model.periods,
            some,
            paths._replace(offsets=paths.offsets[first:]),
            penalty,
            ladders,
            max(notable, MIN_FURTHER_LLR),
            records,
            profile,
            np.empty((4, len(model.sums))),
            np.empty((2, max(map(len, ladders)))),
        )
        many = len(model.periods) > 1
        found.append(pruned(records[:count], model, ladders) if many else records[:count].copy())
    return np.concatenate(found)


@kernel
def _find_records(
    scoring: Scoring,
    totals: np.ndarray,
    sums: np.ndarray,
    size: np.ndarray,
    periods: np.ndarray,
    centres: np.ndarray,
    paths: Paths,
    penalty: float,
    ladders: Ladders,
    notable: float,
    records: np.ndarray,
    profile: np.ndarray,
    room: np.ndarray,
    tops: np.ndarray,  # room for a centre's best within each rung of either ladder
) -> int:
    distances, sizes = ladders
    count, counted = sums.shape[2], scoring.kind <= BERNOULLI
    inside, pools = room[0], room[1:]
    found = 0
    for i in range(len(centres)):
        tops[:] = MIN_LLR
        for period in range(len(periods)):
            start, stop = periods[period, 0], periods[period, 1]
            further = notable if stop < len(size) - 1 else np.inf
            inside[:] = 0
            cases = at_risk = best = 0.0
            rung, size_rung, recorded, before = 0, 0, -1, found
            for window in range(paths.offsets[i], paths.offsets[i + 1]):
                while rung < len(distances) and paths.distance[window] > distances[rung]:
                    rung += 1
                while size_rung < len(sizes) and paths.size[window] > sizes[size_rung]:
                    size_rung += 1
                if rung == len(distances) or size_rung == len(sizes):
                    break
                location = paths.location[window]
                at_risk += size[stop, location] - size[start, location]
                bar = max(best, min(further, tops[0, rung], tops[1, size_rung]))
                floor = min(bar, profile[rung, 0]) * (1 / penalty)
                if counted:
                    cases += sums[stop, location, 0] - sums[start, location, 0]
                    llr = penalty * score(scoring, at_risk, cases, floor)
                else:
                    for k in range(count):
                        inside[k] += sums[stop, location, k] - sums[start, location, k]
                    cases = at_risk
                    llr = penalty * score_sums(scoring, totals, at_risk, inside, floor, pools)
                if llr > profile[rung, 0]:
                    profile[rung, 0], profile[rung, 1] = llr, cases
                if llr > bar:
                    found += rung + size_rung != recorded
                    best, recorded = llr + TIE, rung + size_rung
                    record = records[found - 1]
                    record.centre, record.last = centres[i], location
                    record.length = window - paths.offsets[i] + 1
                    record.start, record.stop = start, stop
                    record.rung, record.size_rung = rung, size_rung
                    record.distance, record.llr = paths.distance[window], llr
            for new in range(before, found if len(periods) > 1 else before):
                llr = records[new].llr - TIE
                for side, first in enumerate((records[new].rung, records[new].size_rung)):
                    for later in range(first, tops.shape[1]):
                        tops[side, later] = max(tops[side, later], llr)
    return found


def ranked(records: np.ndarray, centre_order: np.ndarray | None = None) -> np.ndarray:
    """Best first. Among equal scores: fewer locations, the centre's order, shorter, earlier."""
    records = records.take(np.argsort(-records["llr"], kind="stable"))
    tier = np.cumsum(np.diff(records["llr"], prepend=np.inf) < -TIE)
    centre = records["centre"] if centre_order is None else centre_order[records["centre"]]
    timing = records["start"], records["stop"] - records["start"]
    return records.take(np.lexsort((records["family"], *timing, centre, records["length"], tier)))


def pruned(records: np.ndarray, model: Model, ladders: Ladders) -> np.ndarray:
    """The records that a centre offers at some rung of either ladder."""
    records = ranked(records)
    kept = np.zeros(len(records), np.bool_)
    for rung in np.unique(records["rung"]):
        kept[offered(records, int(rung), ANY, model.slabs)] = True
    for rung in np.unique(records["size_rung"]) if len(ladders.sizes) > 1 else ():
        kept[offered(records, ANY, int(rung), model.slabs)] = True
    return records[kept]


@njit(cache=True, nogil=True)
def offered(records: np.ndarray, rung: int, size_rung: int, slabs: int) -> np.ndarray:
    """Of ranked records within the rungs: each centre's best, and its best at other times.

    Those lie at least a slab away from the centre's better ones, and end before the last slab.
    """
    centres = 0
    for record in records:
        centres = max(centres, record.centre + 1)
    latest = np.full(centres, -1, np.int64)
    earlier, chosen = np.empty(len(records), np.int64), np.empty(len(records), np.int64)
    found = 0
    for at, record in enumerate(records):
        if record.rung > rung or record.size_rung > size_rung:
            continue
        rival = latest[record.centre]
        if rival >= 0 and (record.stop == slabs or record.llr <= MIN_FURTHER_LLR):
            continue
        while rival >= 0 and (
            record.stop < records[rival].start or record.start > records[rival].stop
        ):
            rival = earlier[rival]
        if rival < 0:
            earlier[at], latest[record.centre], chosen[found] = latest[record.centre], at, at
            found += 1
    return chosen[:found]
