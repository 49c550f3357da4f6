"""Scoring the observed map, keeping just what any reporting radius will need.

A centre's best window within a radius is its last record-breaking window within
that radius. Radii come from a ladder of round numbers, and only the last record
of each rung is kept, so that memory grows with the centres and not the windows.
"""

import numpy as np
from numba import njit

from analysis.scan.models import Model, Scoring, score
from analysis.scan.windows import Paths

RECORD = np.dtype(
    [
        ("centre", np.int32),
        ("last", np.int32),  # the location that completes the window
        ("length", np.int32),  # locations in the window
        ("rung", np.int32),
        ("distance", np.float64),
        ("llr", np.float64),
    ]
)
ROUND_NUMBERS = (*range(10, 20), *range(20, 50, 2), *range(50, 100, 5))
DECADES = 5


def ladder(low: float, high: float) -> np.ndarray:
    """Zero, round radii 4 to 10% apart between `low` and `high`, and infinity."""
    top = int(np.floor(np.log10(high)))
    radii = [float(f"{n}e{power}") for power in range(top - DECADES, top) for n in ROUND_NUMBERS]
    return np.array([0, *(radius for radius in radii if low <= radius < high), np.inf])


def empty_profile(rungs: int) -> np.ndarray:
    """A score of -1 marks a rung without windows."""
    return np.tile([-1.0, np.nan], (rungs, 1))


def find_records(
    model: Model, centres: np.ndarray, paths: Paths, rungs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The centres' records in path order, and the score and cases of each rung's best window.

    `rungs` are increasing distances, of which the last admits every window.
    """
    records = np.empty(len(centres) * len(rungs), RECORD)
    profile = empty_profile(len(rungs))
    found = _find_records(model.scoring, model.cases, centres, paths, rungs, records, profile)
    return records[:found].copy(), profile


@njit(cache=True, nogil=True)
def _find_records(
    scoring: Scoring,
    cases: np.ndarray,
    centres: np.ndarray,
    paths: Paths,
    rungs: np.ndarray,
    records: np.ndarray,
    profile: np.ndarray,
) -> int:
    found = 0
    for i in range(len(centres)):
        inside, best, rung, recorded_rung = 0.0, 0.0, 0, -1
        for window in range(paths.offsets[i], paths.offsets[i + 1]):
            inside += cases[paths.location[window]]
            while paths.distance[window] > rungs[rung] and rung < len(rungs) - 1:
                rung += 1
            llr = score(scoring, paths.size[window], inside)
            if llr > profile[rung, 0]:
                profile[rung, 0], profile[rung, 1] = llr, inside
            if llr > best:
                found += rung != recorded_rung
                best, recorded_rung = llr, rung
                record = records[found - 1]
                record.centre, record.last = centres[i], paths.location[window]
                record.length, record.rung = window - paths.offsets[i] + 1, rung
                record.distance, record.llr = paths.distance[window], llr
    return found
