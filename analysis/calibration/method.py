"""A calibration's stages: the search, then any one of the steps that examine it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from analysis.calibration import (
    cascade,
    classifiers,
    importance,
    islands,
    optimise,
    sampling,
    search,
)
from analysis.calibration.given import read_runs, wave_label
from analysis.calibration.lab import Lab, Problem, Score
from analysis.calibration.report import Report
from analysis.calibration.runs import SUREST, WEIGHTED, Runs
from analysis.calibration.settings import CalibrationSettings
from analysis.calibration.space import Ranges, Space
from analysis.calibration.study import Found, Study
from analysis.chunks import Runner, one_blas_thread
from analysis.errors import InputError, listed
from analysis.journal import Batch, Journal
from analysis.method import Arrays, packed, unpacked
from analysis.results import Column, Result, safe

Step = Callable[[Study], Found]
STEPS: dict[str, Step] = {
    "acceptance": sampling.acceptance,
    "neighbourhoods": sampling.neighbourhoods,
    "replications": sampling.replications,
    "classifiers": classifiers.compare,
    "cascade": cascade.cascade,
    "surrogate": optimise.optimise,
    "islands": islands.islands,
    "importance": importance.importance,
}


@dataclass(frozen=True, eq=False)
class Task:
    """A problem to search, or one with runs that are `given`. `columns` declares a step's own."""

    problem: Problem
    settings: CalibrationSettings
    given: Runs | None = None
    known: Mapping[str, Batch] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)


def of_table(source: object, ranges: Ranges, settings: CalibrationSettings) -> Task:
    space, runs, notices = read_runs(source, ranges, settings)
    problem, own = Problem(space, None, _threshold(settings)), settings.headings
    return Task(
        problem, settings, runs, {}, notices, safe(**{name: name.capitalize() for name in own})
    )


def _threshold(settings: CalibrationSettings) -> float:
    if settings.threshold is None:
        raise InputError("Give the highest score that counts as a fit.", "threshold")
    return settings.threshold


@contextmanager
def _lab(task: Task, runner: Runner) -> Iterator[Lab]:
    seed = task.settings.seed
    with closing((runner.journal or Journal()).under(task.problem.stamp(seed))) as journal:
        yield Lab(task.problem, seed, runner, journal, task.known)


def compute(step: Step | None, task: Task, settings: CalibrationSettings, runner: Runner) -> Arrays:
    """The runs, and each table of the step as an array of records."""
    with _lab(task, runner) as lab:
        runs = task.given or search.search(lab, settings.budget, settings.rounds)
        study = Study(lab, runs, settings)
        found = step(study) if step else _next_points(study) if task.given else {}
    return runs.arrays() | packed(found)


def so_far(task: Task, journal: Journal) -> Arrays | None:
    with _lab(task, Runner(journal=journal)) as lab:
        runs = search.so_far(lab, task.settings.budget, task.settings.rounds)
    return runs.arrays() | {"unfinished": np.array(True)} if runs else None


def finish(task: Task, arrays: Arrays, _live: bool = False) -> Report:
    runs, settings = Runs.among(arrays), task.settings
    planned = settings.budget * settings.rounds if "unfinished" in arrays else len(runs)
    return Report(task.problem, runs, planned, unpacked(arrays), task.notices, task.columns)


def _next_points(study: Study) -> Found:
    runs, settings = study.runs, study.settings
    kind, rng = SUREST if settings.aim == "best" else WEIGHTED, study.lab.rng(f"next {len(runs)}")
    points, weights, predicted = search.next_wave(
        study.lab.problem, runs, kind, settings.batch, rng
    )
    wave = wave_label(runs.wave.max() + 1, study.threshold)
    more = dict(zip(settings.headings, (np.nan, wave, weights), strict=True))
    table = pd.DataFrame(points, columns=study.space.names)
    return {"next_points": table.assign(**more, predicted=predicted)}


@one_blas_thread()
def calibrate(
    score: Score,
    ranges: Ranges,
    *,
    step: str | None = None,
    journal: str | PathLike[str] | None = None,
    runner: Runner | None = None,
    **settings: Any,
) -> Result[CalibrationSettings]:
    """Find the points of `ranges` at which `score(parameters, seed)` is at most `threshold`.

    With `journal`, a file, each run is kept as it finishes and is never simulated again. The
    file belongs to one `score`. `step` adds the tables of one of `STEPS`.
    """
    if step is not None and step not in STEPS:
        raise InputError(f"There is no step '{step}'. The steps are {listed(STEPS, 99)}.")
    chosen = CalibrationSettings.parse(settings)
    task = Task(Problem(Space.of(ranges), score, _threshold(chosen)), chosen)
    runner = replace(runner or Runner(), journal=Journal(journal) if journal else None)
    return finish(task, compute(STEPS.get(step or ""), task, chosen, runner))(chosen)
