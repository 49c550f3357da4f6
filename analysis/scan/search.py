"""The costly stage of a scan: every window, on the observed map and on every null map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.chunks import Runner
from analysis.scan.engine.lanes import LANES
from analysis.scan.engine.models import Model
from analysis.scan.engine.null import Null, draw_block
from analysis.scan.engine.records import Ladders, empty_profile, pruned
from analysis.scan.engine.shapes import Shapes
from analysis.scan.engine.windows import Circles
from analysis.scan.problem import Problem

CENTRES_PER_CHUNK, FEWEST_CENTRES = 128, 8
CELLS_PER_CHUNK = 4_000_000  # centres times locations, periods and families
BYTES_PER_ROUND = 256_000_000  # of null maps held at once


class Search(NamedTuple):
    """All that a report at any rung of the ladders needs. Plain arrays, to be stored."""

    records: np.ndarray
    profile: np.ndarray  # the score and cases of each radius's best window
    null_llr: np.ndarray  # the best score of each null map


def search(problem: Problem, replicates: int, seed: int, runner: Runner) -> Search:
    """Score every window, and find the highest score on each of `replicates` null maps."""
    model, shapes, ladders = problem.model, problem.shapes, problem.ladders
    null, groups = Null.of(problem.null_model), _groups(problem)
    maxima = np.zeros((-(-replicates // LANES), LANES))
    block_bytes = model.sums.size * LANES * (2 if model.is_count else 8)
    per_round = max(1, min(BYTES_PER_ROUND // block_bytes, 64))
    records, profile = [], empty_profile(len(ladders.distances))

    for first in range(0, len(maxima), per_round):
        best = maxima[first : first + per_round]
        part = runner.part(first / len(best), len(maxima) / len(best))
        draws = [(null, seed, first + i) for i in range(len(best))]
        blocks = part.part(0, 5).gather(draw_block, draws, "Drawing random maps")
        # Each chunk starts from the maxima so far. That saves work and cannot
        # change the outcome, which is the exact maximum either way.
        observed = None
        if first + per_round >= len(maxima):
            observed = (model, ladders, float(maxima[:first].min(initial=np.inf)))
        scans = ((shapes, group, observed, null, blocks, best.copy()) for group in groups)
        for done, (group_best, found) in enumerate(runner.map(_scan_group, scans), 1):
            np.maximum(best, group_best, out=best)
            if found:
                records.append(found[0])
                profile = np.where(found[1][:, :1] > profile[:, :1], found[1], profile)
            part.progress(0.2 + 0.8 * done / len(groups), "Scanning")
    return Search(np.concatenate(records), profile, maxima.ravel()[:replicates])


def records_of(
    problem: Problem, models: list[Model], ladders: Ladders, notable: float, runner: Runner
) -> list[np.ndarray]:
    """The records of other maps, or for other ladders, than those of the search."""
    chunks = [(problem.shapes, group, models, ladders, notable) for group in _groups(problem)]
    found = runner.gather(_score_group, chunks, "Scanning")
    return [np.concatenate(parts) for parts in zip(*found, strict=True)]


def centre_groups(circles: Circles, repeats: int = 1) -> list[np.ndarray]:
    """Chunks of centres, whose windows are each gone through `repeats` times."""
    cells = max(len(circles.size), circles.usual_length() * repeats)
    most = min(CENTRES_PER_CHUNK, CELLS_PER_CHUNK // cells)
    return circles.groups(max(most, FEWEST_CENTRES))


def _groups(problem: Problem) -> list[np.ndarray]:
    repeats = len(problem.model.periods) * len(problem.shapes.families)
    return centre_groups(problem.shapes.circles, repeats)


def _merged(parts: Sequence[np.ndarray], model: Model, ladders: Ladders) -> np.ndarray:
    return pruned(np.concatenate(parts), model, ladders) if len(parts) > 1 else parts[0]


def _score_group(
    shapes: Shapes, centres: np.ndarray, models: list[Model], ladders: Ladders, notable: float
) -> list[np.ndarray]:
    unwanted = np.full((len(ladders.distances), 2), np.inf)  # as a profile, it stays as it is
    by_family = [
        [windows.records(model, ladders, notable, unwanted) for model in models]
        for windows in shapes.windows(centres)
    ]
    return [_merged(parts, models[0], ladders) for parts in zip(*by_family, strict=True)]


def _scan_group(
    shapes: Shapes,
    centres: np.ndarray,
    observed: tuple[Model, Ladders, float] | None,
    null: Null,
    blocks: list[np.ndarray],
    best: np.ndarray,
) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray] | None]:
    """Chunk: the windows of some centres, made once for all maps."""
    found, profile = [], empty_profile(len(observed[1].distances) if observed else 0)
    for windows in shapes.windows(centres):
        windows.raise_maxima(null, blocks, best)
        if observed:
            # No secondary cluster is reported that every null map beats.
            model, ladders, weakest = observed
            found.append(windows.records(model, ladders, min(weakest, best.min()), profile))
    return best, (_merged(found, *observed[:2]), profile) if observed else None
