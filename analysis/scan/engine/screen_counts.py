"""The highest score of a count model on 64 null maps, exactly, with almost no logarithms.

Sizes are cut into bands, and scores into levels. The score is convex in (size,
excess) and zero at zero excess, so if it stays at or below a level up to some
excess at both ends of a band, it does so throughout the band. A window can
therefore beat a map's best score only when its excess passes a tabulated limit.
Checking that takes additions and comparisons alone; the few windows that pass are
scored in full.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from analysis.scan.engine.lanes import LANES, aligned, sweep
from analysis.scan.engine.runs import MARGIN, Runs, fill_sheet
from analysis.scan.engine.scores import BERNOULLI, Scoring, kernel, log_likelihood_ratio, score
from analysis.scan.engine.windows import Paths

LEVEL_STEP, LEVELS = 0.5, 64


def kinks(scoring: Scoring) -> list[float]:
    """The sizes between which `_largest_departure` is linear."""
    return [scoring.cases, scoring.size - scoring.cases] if scoring.kind == BERNOULLI else []


@njit(cache=True, inline="always")
def _largest_departure(scoring: Scoring, size: float, sign: int) -> float:
    """How far above (sign 1) or below (sign -1) expectation a window's cases can lie."""
    fewest, most = 0.0, scoring.cases
    if scoring.kind == BERNOULLI:
        fewest, most = max(0.0, scoring.cases - (scoring.size - size)), min(size, scoring.cases)
    expected = size * (scoring.cases / scoring.size)
    return most - expected if sign > 0 else expected - fewest


@njit(cache=True, nogil=True)
def tabulate(scoring: Scoring, knots: np.ndarray) -> np.ndarray:
    """The limits by level, band and side (excess, deficit)."""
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
                unsafe = _largest_departure(scoring, knots[k], sign)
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


@njit(cache=True, inline="always")
def _set_limits(limits: np.ndarray, table: np.ndarray, lane: int, best: float) -> None:
    level = min(int(best / LEVEL_STEP), LEVELS - 1)
    for band in range(len(limits)):
        limits[band, 0, lane] = table[level, band, 0]
        limits[band, 1, lane] = table[level, band, 1]


def room(table: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, ...]:
    """The last arguments of `screen_counts`."""
    return aligned((table.shape[1], 2, LANES), np.dtype(np.float32)), aligned((LANES,), dtype)


@kernel
def screen_counts(
    scoring: Scoring,
    table: np.ndarray,
    baseline: np.ndarray,
    block: np.ndarray,
    periods: np.ndarray,
    touched: np.ndarray,
    sheet: np.ndarray,
    paths: Paths,
    runs: Runs,
    penalty: float,
    best: np.ndarray,
    limits: np.ndarray,
    running: np.ndarray,
) -> None:
    """Raise `best`. `paths` number the locations `touched`, and `sheet` is room for their rows."""
    for lane in range(LANES):
        _set_limits(limits, table, lane, best[lane] / penalty)
    rows = sheet[0]
    location, rate = paths.location, scoring.cases / scoring.size
    centres = len(paths.offsets) - 1
    for path in range(len(runs.offsets) - 1):
        period, centre = divmod(path, centres)
        if not centre:
            fill_sheet(block, periods[period, 0], periods[period, 1], touched, sheet)
        running[:] = 0
        start = paths.offsets[centre]
        for run in range(runs.offsets[path], runs.offsets[path + 1]):
            stop, band = runs.stop[run], runs.band[run]
            strayed = sweep(
                rows, location, start, stop, running, limits, band, runs.rise[run], runs.fall[run]
            )
            while strayed:
                # Walk this map back through the run, scoring the windows that pass.
                lane = int(np.int64(trailing_zeros(strayed)))
                strayed &= strayed - np.uint64(1)
                cases, top = running[lane] + runs.baseline[run], best[lane]
                for window in range(stop - 1, start - 1, -1):
                    size = runs.size[period, window]
                    excess = cases - size * rate
                    if excess >= limits[band, 0, lane] or -excess >= limits[band, 1, lane]:
                        top = max(top, penalty * score(scoring, size, float(cases), top / penalty))
                    cases -= rows[location[window], lane] + baseline[period, location[window]]
                if top > best[lane]:
                    best[lane] = top
                    _set_limits(limits, table, lane, top / penalty)
            start = stop
