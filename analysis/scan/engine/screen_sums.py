"""The highest score of any other model on 64 null maps, exactly, with few logarithms.

A run's extreme sums give a ceiling on the score of all its windows. Only where that
passes a map's best score are the windows scored one by one.
"""

import numpy as np

from analysis.scan.engine.lanes import LANES, aligned, extremes
from analysis.scan.engine.runs import Runs, fill_sheet
from analysis.scan.engine.scores import (
    EXPONENTIAL,
    NORMAL,
    SLACK,
    TINY,
    Scoring,
    kernel,
    leverage,
    poisson_ceiling,
    score_sums,
)
from analysis.scan.engine.windows import Paths

NOW, HIGHEST, LOWEST = range(3)


@kernel
def _ceilings(
    scoring: Scoring,
    totals: np.ndarray,
    state: np.ndarray,
    smallest: float,
    largest: float,
    ceiling: np.ndarray,
) -> None:
    up, down = 1.0 * scoring.high, 1.0 * scoring.low
    if scoring.kind < EXPONENTIAL:
        # Pooling can only lower the score, so the ordinal model shares this ceiling.
        ceiling[:] = 0
        for k in range(len(totals)):
            inside = totals[k] * smallest / scoring.size
            outside = totals[k] * (1 - largest / scoring.size)
            for lane in range(LANES):
                ceiling[lane] += max(
                    poisson_ceiling(max(state[k, HIGHEST, lane], 0.0), inside, outside),
                    poisson_ceiling(min(state[k, LOWEST, lane], 0.0), inside, outside),
                )
    elif scoring.kind == EXPONENTIAL:
        for lane in range(LANES):
            inside, outside = state[1, LOWEST, lane], scoring.cases - state[1, HIGHEST, lane]
            ceiling[lane] = max(
                poisson_ceiling(up * max(state[0, HIGHEST, lane], 0.0), inside, outside),
                poisson_ceiling(down * min(state[0, LOWEST, lane], 0.0), inside, outside),
            )
    else:
        squares, whole = totals[0] / SLACK, totals[1]
        if scoring.kind == NORMAL:
            ceiling[:] = leverage(squares, whole, smallest, largest)
        else:
            for lane in range(LANES):
                ceiling[lane] = leverage(
                    squares, whole, state[1, LOWEST, lane], state[1, HIGHEST, lane]
                )
        for lane in range(LANES):
            total = max(max(up * state[0, HIGHEST, lane], -down * state[0, LOWEST, lane]), 0.0)
            between = ceiling[lane] * total * total
            ceiling[lane] = scoring.size / 2 * between / max(1 - between, TINY)  # >= -log(1 - B)


def room(count: int) -> tuple[np.ndarray, ...]:
    """The last arguments of `screen_sums`, for so many sums."""
    shapes = ((count, 3, LANES), (LANES,), (count,), (3, count))
    return tuple(aligned(shape, np.dtype(np.float64)) for shape in shapes)


@kernel
def screen_sums(
    scoring: Scoring,
    totals: np.ndarray,
    block: np.ndarray,
    periods: np.ndarray,
    touched: np.ndarray,
    sheet: np.ndarray,
    paths: Paths,
    runs: Runs,
    penalty: float,
    best: np.ndarray,
    state: np.ndarray,
    ceiling: np.ndarray,
    sums: np.ndarray,
    pools: np.ndarray,
) -> None:
    """As `screen_counts`."""
    count, centres, location = len(block), len(paths.offsets) - 1, paths.location
    for path in range(len(runs.offsets) - 1):
        period, centre = divmod(path, centres)
        if not centre:
            fill_sheet(block, periods[period, 0], periods[period, 1], touched, sheet)
        state[:] = 0
        start = paths.offsets[centre]
        for run in range(runs.offsets[path], runs.offsets[path + 1]):
            stop = runs.stop[run]
            for k in range(count):
                extremes(sheet[k], location, start, stop, state[k])
            smallest, largest = runs.size[period, start], runs.size[period, stop - 1]
            _ceilings(scoring, totals, state, smallest, largest, ceiling)
            hopeful = 0
            for lane in range(LANES):  # apart from the loop below, so that it is vectorised
                hopeful += penalty * ceiling[lane] > best[lane]
            for lane in range(LANES if hopeful and largest else 0):
                if penalty * ceiling[lane] <= best[lane]:
                    continue
                for k in range(count):
                    sums[k] = state[k, NOW, lane]
                for window in range(stop - 1, start - 1, -1):
                    size, floor = runs.size[period, window], best[lane] / penalty
                    llr = score_sums(scoring, totals, size, sums, floor, pools)
                    best[lane] = max(best[lane], penalty * llr)
                    for k in range(count):
                        sums[k] -= sheet[k, location[window], lane]
            start = stop
