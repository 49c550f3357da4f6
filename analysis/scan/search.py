"""The costly stage of a scan: every window, on the observed map and on every null map."""

from typing import NamedTuple

import numpy as np

from analysis.chunks import Runner
from analysis.scan.lanes import LANES
from analysis.scan.models import Model
from analysis.scan.null import Null, draw_block, raise_maxima
from analysis.scan.records import empty_profile, find_records, ladder
from analysis.scan.windows import Circles

CENTRES_PER_CHUNK = 128
CELLS_PER_CHUNK = 4_000_000  # centres times locations
CELLS_PER_ROUND = 64_000_000  # locations times null maps held at once


class Search(NamedTuple):
    """All that a report at any radius of the ladder needs. Plain arrays, to be stored."""

    radii: np.ndarray
    records: np.ndarray
    profile: np.ndarray  # the score and cases of each rung's best window
    null_llr: np.ndarray  # the best score of each null map


def search(model: Model, windows: Circles, replicates: int, seed: int, runner: Runner) -> Search:
    """Score every window, and find the highest score on each of `replicates` null maps."""
    radii = ladder(*windows.radius_range())
    rungs = windows.distance(radii)
    null, groups = Null.of(model), centre_groups(windows)
    maxima = np.zeros((-(-replicates // LANES), LANES))
    per_round = max(1, min(CELLS_PER_ROUND // (len(model.size) * LANES), 64))
    records, profile = [], empty_profile(len(radii))

    for first in range(0, len(maxima), per_round):
        best = maxima[first : first + per_round]
        draws = ((null, seed, first + i) for i in range(len(best)))
        blocks = []
        for block in runner.map(draw_block, draws):
            blocks.append(block)
            runner.progress((first + 0.2 * len(blocks)) / len(maxima), "Drawing random maps")
        # Each chunk starts from the maxima so far. That saves work and cannot
        # change the outcome, which is the exact maximum either way.
        observed = None if first else (model, rungs)
        scans = ((windows, group, observed, null, blocks, best.copy()) for group in groups)
        for done, (group_best, found) in enumerate(runner.map(_scan_group, scans), 1):
            np.maximum(best, group_best, out=best)
            if found:
                records.append(found[0])
                profile = np.where(found[1][:, :1] > profile[:, :1], found[1], profile)
            share = 0.2 + 0.8 * done / len(groups)
            runner.progress((first + share * len(best)) / len(maxima), "Scanning")
    return Search(radii, np.concatenate(records), profile, maxima.ravel()[:replicates])


def records_within(model: Model, windows: Circles, radius: float) -> np.ndarray:
    """Records for a radius between the rungs of a search: those of rung 0 fit within it."""
    rungs = windows.distance(np.array([radius, np.inf]))
    chunks = ((model, windows, group, rungs) for group in centre_groups(windows))
    return np.concatenate(list(Runner().map(_score_group, chunks)))


def centre_groups(windows: Circles) -> list[np.ndarray]:
    return windows.groups(min(CENTRES_PER_CHUNK, CELLS_PER_CHUNK // len(windows.size)))


def _score_group(
    model: Model, windows: Circles, centres: np.ndarray, rungs: np.ndarray
) -> np.ndarray:
    return find_records(model, centres, windows.paths(centres), rungs)[0]


def _scan_group(
    windows: Circles,
    centres: np.ndarray,
    observed: tuple[Model, np.ndarray] | None,
    null: Null,
    blocks: list[np.ndarray],
    best: np.ndarray,
) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray] | None]:
    """Chunk: the windows of some centres, sorted once for all maps."""
    paths = windows.paths(centres)
    raise_maxima(null, blocks, paths, best)
    return best, find_records(observed[0], centres, paths, observed[1]) if observed else None
