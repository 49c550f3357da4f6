"""How surely each area belongs to a cluster, by the bootstrap (Oliveira's F).

The data are resampled and scanned again. With m significant clusters, an area's F is the share
of samples in which it lies in one of the m most likely.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from analysis.chunks import Runner, stream
from analysis.errors import InputError
from analysis.inference import monte_carlo_p
from analysis.method import Arrays
from analysis.scan.engine.models import Model
from analysis.scan.engine.records import ANY, MIN_LLR, Ladders, offered, ranked
from analysis.scan.output.report import Report, widest
from analysis.scan.problem import Problem
from analysis.scan.search import records_of
from analysis.scan.select import apart
from analysis.scan.settings import ScanSettings

CELLS_PER_ROUND = 2_000_000


def compute(report: Report, settings: ScanSettings, runner: Runner) -> Arrays:
    problem = report.problem
    radius = min(problem.radii[-1], widest(settings))
    scores = [cluster.record["llr"] for cluster in report.selector.clusters(radius)]
    wanted = int((monte_carlo_p(scores, report.found.null_llr) <= settings.level).sum())
    limits = Ladders(
        problem.shapes.circles.distance(np.array([radius])), problem.ladders.sizes[-1:]
    )
    held = np.zeros(len(problem.places.points))
    samples = np.arange(settings.bootstraps if wanted else 0)
    rounds = -(-len(samples) * problem.model.sums.size // CELLS_PER_ROUND)
    scanned = 0
    for number, some in enumerate(np.array_split(samples, rounds) if rounds else ()):
        models = [model for each in some if (model := _resampled(problem, settings.seed, each))]
        found = records_of(problem, models, limits, np.inf, runner.part(number, rounds))
        for model, records in zip(models, found, strict=True):
            records = ranked(records, problem.places.centre_order)
            windows = records.take(offered(records, ANY, ANY, 1))
            for cluster in islice(apart(problem, model, windows, limits, MIN_LLR), wanted):
                held[cluster.locations] += 1
        scanned += len(models)
    return {"sureness": held / max(scanned, 1)}


def _resampled(problem: Problem, seed: int, number: int) -> Model | None:
    """The cases, the controls or the people, drawn with replacement.

    None for a sample that cannot be scanned, such as one without deaths.
    """
    rng, study, model = stream(seed, "bootstrap", int(number)), problem.study, problem.model

    def drawn(counts: np.ndarray) -> np.ndarray:
        return rng.multinomial(round(counts.sum()), counts / counts.sum()).astype(float)

    if model.is_count:
        cases, size = drawn(model.sums[0]), model.size
        if study.settings.model == "bernoulli":
            size = cases + drawn((size - model.sums[0]).clip(0))
        return Model.of(study.settings.model, study.settings.direction, cases, size)
    try:
        rows = study.rows.assign(value=drawn(study.rows["value"].to_numpy()))
        return problem.cells.model(replace(study, rows=rows))
    except InputError:
        return None


def makers(report: Report, arrays: Arrays) -> dict[str, Callable[[], pd.DataFrame]]:
    study, features = report.problem.study, report.features
    share = arrays["sureness"][report.problem.places.location]
    mean = np.bincount(features.of_area, share) / np.bincount(features.of_area)
    return {
        "borders": lambda: study.areas[["id", "name"]].assign(share=share),
        "border_features": lambda: features.table[["id", "name"]].assign(share=mean),
    }
