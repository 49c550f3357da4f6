"""Every test's statistic on the random maps and on the clustered ones."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from analysis.chunks import Runner
from analysis.method import Arrays
from analysis.power import scenarios
from analysis.power.design import Design
from analysis.power.settings import PowerSettings
from analysis.scan.engine.lanes import LANES
from analysis.scan.engine.models import Model
from analysis.scan.engine.null import Null, as_block, raise_maxima
from analysis.scan.engine.windows import Circles
from analysis.scan.search import centre_groups
from analysis.spatial.region import BLOCK, null_maps

SCAN_SHARE = 0.5
Draw = tuple[Callable[..., np.ndarray], tuple[Any, ...]]


def compute(design: Design, settings: PowerSettings, runner: Runner) -> Arrays:
    expected, seed = design.battery.expected, settings.seed
    nulls, each = (-(-count // BLOCK) for count in (settings.replicates, settings.maps))
    draws: list[Draw] = [(null_maps, (design.model, seed, block)) for block in range(nulls)]
    twins = settings.scenario == "twins"
    make, where = (scenarios.twins, design.chain) if twins else (scenarios.hot_spot, design.members)
    draws += [
        (make, (expected, where, effect, seed, block))
        for effect in design.effects
        for block in range(each)
    ]
    rounds, scores = list(design.battery.rounds(len(draws))), []
    for number, numbers in enumerate(rounds):
        part = runner.part(number, len(rounds))
        blocks = part.part(0, 10).gather(_drawn, [draws[at] for at in numbers], "Drawing maps")
        values = [
            design.battery.score(blocks, part.part(1 / 7, 10 / 7)).values
            * design.battery.signs[:, None]
        ]
        scores.append(
            np.vstack(
                values + [_scan(design, blocks, part.part(4, 5))] if settings.scan else values
            )
        )
    null, clustered = np.split(np.hstack(scores), [nulls * BLOCK], axis=1)
    by_effect = clustered.reshape(len(null), len(design.effects), -1)
    return {"null": null[:, : settings.replicates], "clustered": by_effect[:, :, : settings.maps]}


def _drawn(make: Callable[..., np.ndarray], arguments: tuple[Any, ...]) -> np.ndarray:
    return make(*arguments)


def _scan(design: Design, blocks: Sequence[np.ndarray], runner: Runner) -> np.ndarray:
    """The circular Poisson scan's best score. Areas at one place are one location to it."""
    points, place = np.unique(design.region.points + 0.0, axis=0, return_inverse=True)
    joined = sparse.csr_array((np.ones(len(place), np.int32), (place, np.arange(len(place)))))
    size = joined @ design.battery.expected
    null = Null.of(Model.of("poisson", "high", size, size))
    circles = Circles(points, design.region.spherical, size, SCAN_SHARE * size.sum(), np.inf)
    departures = [as_block(null, joined @ block) for block in blocks]
    best, groups = np.zeros((len(blocks), LANES)), centre_groups(circles)
    chunks = ((null, departures, circles, group, best.copy()) for group in groups)
    for done, found in enumerate(runner.map(_maxima, chunks), 1):
        np.maximum(best, found, out=best)
        runner.progress(done / len(groups), "Scanning")
    return best.ravel()


def _maxima(
    null: Null, blocks: list[np.ndarray], circles: Circles, centres: np.ndarray, best: np.ndarray
) -> np.ndarray:
    raise_maxima(null, blocks, circles.paths(centres), best)
    return best
