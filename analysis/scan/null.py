"""The highest score on each null map, exactly, with almost no logarithms.

Sizes are cut into bands, and scores into levels. The score is convex in (size,
excess) and zero at zero excess, so if it stays at or below a level up to some
excess at both ends of a band, it does so throughout the band. A window can
therefore beat a map's best score only when its excess passes a tabulated limit.
Checking that takes additions and comparisons alone, on 64 maps at once; the few
windows that pass are scored in full.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from analysis.chunks import stream
from analysis.scan.lanes import LANES, aligned, sweep
from analysis.scan.models import (
    Model,
    Scoring,
    kinks,
    largest_departure,
    log_likelihood_ratio,
    score,
)
from analysis.scan.windows import Paths

LEVEL_STEP, LEVELS = 0.5, 64
BAND_RATIO, MAX_BANDS = 1.2, 150
RUN_LENGTH = 48  # windows between checks, at most
MARGIN = 1e-4  # relative; far above the rounding of float32 and of the scores


@dataclass(frozen=True, eq=False)
class Null:
    """A model's null hypothesis, tabulated for the search."""

    model: Model
    baseline: np.ndarray  # each location's expected cases, rounded
    knots: np.ndarray  # band b holds the sizes above knots[b - 1], up to knots[b]
    limits: np.ndarray  # by level, band and side (excess, deficit)

    @classmethod
    def of(cls, observed: Model) -> Self:
        model = observed.in_whole_numbers()
        scoring = model.scoring
        smallest = model.size[model.size > 0].min()
        steps = min(int(np.log(scoring.size / smallest) / np.log(BAND_RATIO)) + 2, MAX_BANDS)
        knots = np.unique([0, *np.geomspace(smallest, scoring.size, steps), *kinks(scoring)])
        baseline = np.rint(model.size * scoring.cases / scoring.size).astype(np.int32)
        return cls(model, baseline, knots, _tabulate(scoring, knots))


def draw_block(null: Null, seed: int, block: int) -> np.ndarray:
    """Chunk: 64 null maps."""
    return as_block(null, null.model.draw(stream(seed, "null maps", block), LANES))


def as_block(null: Null, counts: np.ndarray) -> np.ndarray:
    """64 maps as departures from the baseline, location by map."""
    departures = counts - null.baseline[:, None]
    # No window's sum can exceed that of all the gains, or of all the losses.
    extreme = (np.abs(departures).sum(axis=0) + np.abs(departures.sum(axis=0))).max() // 2
    return aligned(departures, np.int16 if extreme <= np.iinfo(np.int16).max else np.int32)


def raise_maxima(null: Null, blocks: list[np.ndarray], paths: Paths, best: np.ndarray) -> None:
    """Raise `best`, block by lane, to the highest score of any window in `paths`."""
    scoring = null.model.scoring
    runs = Runs(*_cut_into_runs(scoring, null.model.size, null.baseline, null.knots, paths))
    for block, block_best in zip(blocks, best, strict=True):
        _scan_block(scoring, null.limits, null.baseline, block, paths, runs, block_best)


class Runs(NamedTuple):
    """Consecutive windows of one path and one band, which are checked together."""

    offsets: np.ndarray  # the runs of each centre
    stop: np.ndarray
    band: np.ndarray
    baseline: np.ndarray  # of the run's last window
    rise: np.ndarray  # the most by which a window's baseline exceeds its expectation
    fall: np.ndarray  # and the least
    size: np.ndarray  # of every window, in the null model


@njit(cache=True, nogil=True)
def _tabulate(scoring: Scoring, knots: np.ndarray) -> np.ndarray:
    # Band 0 holds only empty windows. The band past the last knot, which only
    # rounding can reach, always passes.
    limits = np.full((LEVELS, len(knots) + 1, 2), np.inf, np.float32)
    limits[:, -1] = 0
    safe = np.zeros(len(knots))
    unreachable = np.zeros(len(knots), np.bool_)
    for side in range(2):
        if not (scoring.low if side else scoring.high):
            continue
        sign = 1 - 2 * side
        safe[:] = 0
        for level in range(LEVELS):
            llr = level * LEVEL_STEP
            for k in range(len(knots)):
                unsafe = largest_departure(scoring, knots[k], sign)
                unreachable[k] = log_likelihood_ratio(scoring, knots[k], sign * unsafe) < llr
                if unreachable[k]:
                    safe[k] = unsafe
                while level and unsafe - safe[k] > 0.01 * (1 + safe[k]):
                    middle = min((safe[k] + unsafe) / 2, 1 + 2 * safe[k])
                    if log_likelihood_ratio(scoring, knots[k], sign * middle) < llr:
                        safe[k] = middle
                    else:
                        unsafe = middle
                if k and not (unreachable[k - 1] and unreachable[k]):
                    limits[level, k, side] = min(safe[k - 1], safe[k]) * (1 - MARGIN) - MARGIN
    return limits


@njit(cache=True, nogil=True)
def _cut_into_runs(
    scoring: Scoring, size: np.ndarray, baseline: np.ndarray, knots: np.ndarray, paths: Paths
) -> tuple[np.ndarray, ...]:
    centres, windows = len(paths.offsets) - 1, len(paths.location)
    most = min(windows, windows // RUN_LENGTH + centres * (len(knots) + 2))
    offsets = np.zeros(centres + 1, np.int64)
    stops, bands = np.empty(most, np.int64), np.empty(most, np.int64)
    bases = np.empty(most, np.int64)
    rises, falls = np.empty(most, np.float32), np.empty(most, np.float32)
    sizes = np.empty(windows)
    rate = scoring.cases / scoring.size
    run = 0
    for centre in range(centres):
        window, end = paths.offsets[centre], paths.offsets[centre + 1]
        total, base, band = 0.0, 0, 0
        while window < end:
            while band < len(knots) and total + size[paths.location[window]] > knots[band]:
                band += 1
            top = knots[band] if band < len(knots) else np.inf
            stop = min(window + RUN_LENGTH, end)
            rise, fall = -np.inf, np.inf
            while window < stop and total + size[paths.location[window]] <= top:
                total += size[paths.location[window]]
                base += baseline[paths.location[window]]
                sizes[window] = total
                rise, fall = max(rise, base - total * rate), min(fall, base - total * rate)
                window += 1
            stops[run], bands[run], bases[run] = window, band, base
            rises[run], falls[run] = rise + MARGIN * abs(rise), fall - MARGIN * abs(fall)
            run += 1
        offsets[centre + 1] = run
    return offsets, stops, bands, bases, rises, falls, sizes


@njit(cache=True, inline="always")
def _set_limits(limits: np.ndarray, table: np.ndarray, lane: int, best: float) -> None:
    level = min(int(best / LEVEL_STEP), LEVELS - 1)
    for band in range(len(limits)):
        limits[band, 0, lane] = table[level, band, 0]
        limits[band, 1, lane] = table[level, band, 1]


@njit(cache=True, nogil=True)
def _scan_block(
    scoring: Scoring,
    table: np.ndarray,
    baseline: np.ndarray,
    block: np.ndarray,
    paths: Paths,
    runs: Runs,
    best: np.ndarray,
) -> None:
    limits = np.empty((table.shape[1], 2, LANES), np.float32)
    for lane in range(LANES):
        _set_limits(limits, table, lane, best[lane])
    running = np.empty(LANES, block.dtype)
    location, rate = paths.location, scoring.cases / scoring.size
    for centre in range(len(runs.offsets) - 1):
        running[:] = 0
        start = paths.offsets[centre]
        for run in range(runs.offsets[centre], runs.offsets[centre + 1]):
            stop, band = runs.stop[run], runs.band[run]
            strayed = sweep(
                block, location, start, stop, running, limits, band, runs.rise[run], runs.fall[run]
            )
            lane = 0
            while strayed:
                if strayed & np.uint64(1):
                    # Walk this map back through the run, scoring the windows that pass.
                    cases, top = running[lane] + runs.baseline[run], best[lane]
                    for window in range(stop - 1, start - 1, -1):
                        excess = cases - runs.size[window] * rate
                        if excess >= limits[band, 0, lane] or -excess >= limits[band, 1, lane]:
                            top = max(top, score(scoring, runs.size[window], float(cases)))
                        cases -= block[location[window], lane] + baseline[location[window]]
                    if top > best[lane]:
                        best[lane] = top
                        _set_limits(limits, table, lane, top)
                strayed >>= np.uint64(1)
                lane += 1
            start = stop
