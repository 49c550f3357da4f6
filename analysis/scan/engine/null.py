"""Null maps in blocks of 64, and the highest score of nested windows on each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from analysis.chunks import stream
from analysis.scan.engine import screen_counts, screen_sums
from analysis.scan.engine.lanes import LANES, aligned
from analysis.scan.engine.models import Model
from analysis.scan.engine.runs import Runs, cut_into_runs, renumber
from analysis.scan.engine.windows import Paths

BAND_RATIO, MAX_BANDS = 1.2, 150
WINDOWS_AT_ONCE = 250_000  # windows times periods


@dataclass(frozen=True, eq=False)
class Null:
    """A model's null hypothesis, tabulated for the search."""

    model: Model
    baseline: np.ndarray  # a count model's running expected cases, rounded, by slab and location
    knots: np.ndarray  # band b holds the sizes above knots[b - 1], up to knots[b]
    limits: np.ndarray  # of a count model

    @classmethod
    def of(cls, observed: Model) -> Self:
        model = observed.in_whole_numbers()
        scoring, smallest = model.scoring, model.size[model.size > 0].min()
        steps = min(int(np.log(scoring.size / smallest) / np.log(BAND_RATIO)) + 2, MAX_BANDS)
        kinks = screen_counts.kinks(scoring)
        knots = np.unique([0, *np.geomspace(smallest, scoring.size, steps), *kinks])
        baseline = np.rint(model.running_size * scoring.cases / scoring.size).astype(np.int32)
        limits = screen_counts.tabulate(scoring, knots) if model.is_count else np.empty(0)
        return cls(model, baseline, knots, limits)


def draw_block(null: Null, seed: int, block: int) -> np.ndarray:
    """Chunk: 64 null maps."""
    return as_block(null, null.model.draw(stream(seed, "null maps", block), LANES))


def as_block(null: Null, maps: np.ndarray) -> np.ndarray:
    """64 maps as running totals over time, by sum, slab, location and map.

    Counts become departures from the baseline, in the narrowest type that holds any window's.
    `maps` may be overwritten.
    """
    block = maps.reshape(-1, null.model.slabs, null.baseline.shape[1], LANES)
    block = np.array(block, np.int32 if null.model.is_count else np.float64, order="C", copy=None)
    if null.model.is_count:
        extreme = _depart(block[0], null.baseline)
        block = block.astype(
            np.int16 if extreme <= np.iinfo(np.int16).max else np.int32, copy=False
        )
    for slab in range(1, null.model.slabs):
        block[:, slab] += block[:, slab - 1]
    return block


@njit(cache=True, nogil=True)
def _depart(counts: np.ndarray, baseline: np.ndarray) -> int:
    """Take the baseline off. No window's sum can exceed the answer: all gains, or all losses."""
    gains, losses = np.zeros(LANES, np.int64), np.zeros(LANES, np.int64)
    for slab in range(counts.shape[0]):
        for location in range(counts.shape[1]):
            row, usual = (
                counts[slab, location],
                baseline[slab + 1, location] - baseline[slab, location],
            )
            for lane in range(LANES):
                row[lane] -= usual
                gains[lane] += max(row[lane], 0)
                losses[lane] -= min(row[lane], 0)
    return max(gains.max(), losses.max())


def raise_maxima(
    null: Null, blocks: list[np.ndarray], paths: Paths, best: np.ndarray, penalty: float = 1.0
) -> None:
    """Raise `best`, block by lane, to the highest score of any window in `paths`, in any period."""
    model, scoring = null.model, null.model.scoring
    touched, local = renumber(paths.location, null.baseline.shape[1])
    paths = paths._replace(location=local)
    shape = (len(model.sums), len(touched) + 1, LANES)
    sheets = {dtype: aligned(shape, dtype) for dtype in {block.dtype for block in blocks}}
    rooms = {
        dtype: screen_counts.room(null.limits, dtype)
        if model.is_count
        else screen_sums.room(shape[0])
        for dtype in sheets
    }
    running = model.running_size[:, touched], null.baseline[:, touched]
    step = max(1, WINDOWS_AT_ONCE // max(len(local), 8))
    for first in range(0, len(model.periods), step):
        periods = model.periods[first : first + step]
        size, baseline = (
            np.ascontiguousarray(each[periods[:, 1]] - each[periods[:, 0]]) for each in running
        )
        runs = Runs(*cut_into_runs(scoring.cases / scoring.size, size, baseline, null.knots, paths))
        for block, top in zip(blocks, best, strict=True):
            rest = (block, periods, touched, sheets[block.dtype], paths, runs, penalty, top)
            if model.is_count:
                screen_counts.screen_counts(
                    scoring, null.limits, baseline, *rest, *rooms[block.dtype]
                )
            else:
                screen_sums.screen_sums(scoring, model.totals, *rest, *rooms[block.dtype])
