"""Windows in runs that are checked together, and a block's rows for one period."""

from typing import NamedTuple

import numpy as np
from numba import njit

from analysis.scan.engine.lanes import subtract
from analysis.scan.engine.scores import kernel
from analysis.scan.engine.windows import Paths

RUN_LENGTH = 48  # windows between checks, at most
MARGIN = 1e-4  # relative; far above the rounding of float32 and of the scores


class Runs(NamedTuple):
    """Consecutive windows of one path, one period and one band of sizes."""

    offsets: np.ndarray  # the runs of each period's each path
    stop: np.ndarray
    band: np.ndarray
    baseline: np.ndarray  # of the run's last window
    rise: np.ndarray  # the most by which a window's baseline exceeds its expectation
    fall: np.ndarray  # and the least
    size: np.ndarray  # by period and window, in the null model


@njit(cache=True, nogil=True)
def renumber(location: np.ndarray, locations: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of `location`, and each entry's position among them."""
    position = np.full(locations, -1, np.int32)
    touched, local = np.empty(locations, np.int64), np.empty(len(location), np.uint32)
    found = 0
    for window, each in enumerate(location):
        if position[each] < 0:
            position[each], touched[found] = found, each
            found += 1
        local[window] = position[each]
    return touched[:found], local


@kernel
def fill_sheet(
    block: np.ndarray, start: int, stop: int, touched: np.ndarray, sheet: np.ndarray
) -> None:
    """The sums over a period at the locations `touched`, from a block's running totals.

    The sheet has one row more, of zeros.
    """
    for k in range(len(block)):
        before = block[k, start - 1] if start else sheet[k, -1:]
        for row, location in enumerate(touched):
            subtract(block[k, stop - 1, location], before[location if start else 0], sheet[k, row])


@njit(cache=True, nogil=True)
def cut_into_runs(
    rate: float,
    size: np.ndarray,
    baseline: np.ndarray,
    knots: np.ndarray,
    paths: Paths,
) -> tuple[np.ndarray, ...]:
    """The fields of `Runs`. `size` and `baseline` are by period and location."""
    centres, windows = len(paths.offsets) - 1, len(paths.location)
    most = len(size) * min(windows, windows // RUN_LENGTH + centres * (len(knots) + 2))
    offsets = np.zeros(len(size) * centres + 1, np.int64)
    stops, bands = np.empty(most, np.int64), np.empty(most, np.int64)
    bases = np.empty(most, np.int64)
    rises, falls = np.empty(most, np.float32), np.empty(most, np.float32)
    sizes = np.empty((len(size), windows))
    location, run = paths.location, 0
    for period in range(len(size)):
        for centre in range(centres):
            window, end = paths.offsets[centre], paths.offsets[centre + 1]
            total, base, band = 0.0, 0, 0
            while window < end:
                while band < len(knots) and total + size[period, location[window]] > knots[band]:
                    band += 1
                top = knots[band] if band < len(knots) else np.inf
                stop = min(window + RUN_LENGTH, end)
                rise, fall = -np.inf, np.inf
                while window < stop and total + size[period, location[window]] <= top:
                    total += size[period, location[window]]
                    base += baseline[period, location[window]]
                    sizes[period, window] = total
                    rise, fall = max(rise, base - total * rate), min(fall, base - total * rate)
                    window += 1
                stops[run], bands[run], bases[run] = window, band, base
                rises[run], falls[run] = rise + MARGIN * abs(rise), fall - MARGIN * abs(fall)
                run += 1
            offsets[period * centres + centre + 1] = run
    return offsets, stops, bands, bases, rises, falls, sizes
