"""Generating feasible points without simulating the rest: cutting planes, then classifiers."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from analysis.calibration.classifiers import Lesson, fitted
from analysis.calibration.space import distinct
from analysis.calibration.study import Found, Study

SIEVES = (("Boosting", 0.95), ("Polynomial SVM", 0.95), ("Gaussian SVM", 0.4))
"""Each is set to pass this share of the held-out feasible points that reach it."""
MOST_SIDES = 10
ESTIMATING = 5  # runs for the held parameters, as a multiple of the trial runs


def hull(points: np.ndarray, steps: np.ndarray) -> ConvexHull:
    """Around the grid cells of points in a plane."""
    corners = np.array(list(product((-0.5, 0.5), repeat=2))) * steps
    return ConvexHull((points[distinct(points), None] + corners).reshape(-1, 2))


def inside_planes(good: np.ndarray, steps: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Whether each of `x` is within the good points' hull, in every projection on two axes."""
    near = (x >= good.min(axis=0) - steps / 2) & (x <= good.max(axis=0) + steps / 2)
    rows = np.flatnonzero(near.all(axis=1))
    for pair in map(list, combinations(np.argsort(good.std(axis=0))[:MOST_SIDES], 2)):
        planes = hull(good[:, pair], steps[pair]).equations
        rows = rows[(x[np.ix_(rows, pair)] @ planes[:, :2].T + planes[:, 2] <= 0).all(axis=1)]
    return np.isin(np.arange(len(x)), rows)


def cascade(study: Study) -> Found:
    lesson, space, lab = Lesson.of(study), study.space, study.lab
    points = space.uniform(lab.rng("candidates"), study.settings.candidates)
    points = points[distinct(points)]
    # The held-out runs go through with the candidates, to show what each stage loses.
    x = np.vstack([space.to_unit(points) - 0.5, lesson.x[lesson.test]])
    held = np.arange(len(x)) >= len(points)
    good = np.append(np.zeros(len(points), bool), lesson.good[lesson.test])
    train, taught = lesson.stages["All runs"], lesson.stages["Resampled"]
    left = {"Candidates": np.ones(len(x), bool)}
    left["Cutting planes"] = passed = inside_planes(
        lesson.x[train[lesson.good[train]]], space.unit_steps, x
    )
    for name, share in SIEVES:
        lab.runner.progress(0, f"Sieving: {name}")
        merit = np.full(len(x), -np.inf)
        if (passed & good).any():
            model = fitted(name, lesson.x[taught], lesson.good[taught])
            merit[passed] = model.decision_function(x[passed])
            passed = merit >= np.quantile(merit[passed & good], 1 - share, method="lower")
        left[name] = passed
    funnel = pd.DataFrame(
        [
            (name, (each & ~held).sum(), each[good].mean(), 1 - each[held & ~good].mean())
            for name, each in left.items()
        ],
        columns=["stage", "points", "tp_share", "tn_share"],
    )
    *_, before, last = (points[each[~held]] for each in left.values())
    found = {"funnel": funnel, "survivors": space.table(last)}
    return found | (_trials(study, before, last) if study.can_run else {})


def _trials(study: Study, before: np.ndarray, last: np.ndarray) -> Found:
    """Simulate the survivors, and then again with the held parameters estimated."""
    lab, space, count = study.lab, study.space, study.settings.trials
    before, last, parts = before[:count], last[:count], 3 + ESTIMATING
    scores = {
        "Before the last sieve": lab.part(0, parts).scores("sieved", before, "Simulating")[:, 0],
        "After it": lab.part(1, parts).scores("survivors", last, "Simulating")[:, 0],
    }
    if not lab.problem.held:
        return study.grouped(scores)
    rng, names = lab.rng("held"), list(lab.problem.held)
    columns = [space.names.index(name) for name in names]
    lower, upper = np.array([each[:2] for each in lab.problem.held.values()]).T
    points = rng.choice(study.runs.feasible(study.threshold).points, ESTIMATING * count)
    points[:, columns] = rng.uniform(lower, upper, (len(points), len(names)))
    estimating = lab.part(2 / ESTIMATING, parts / ESTIMATING)
    drawn = estimating.scores("held", points, "Estimating the held parameters")[:, 0]
    scores["Feasible points, held parameters drawn"] = drawn
    accepted = pd.DataFrame(points[drawn <= study.threshold][:, columns])
    if len(accepted):
        again = before.copy()
        again[:, columns] = accepted.mean()
        scores["Before it, held parameters estimated"] = lab.part(parts - 1, parts).scores(
            "sieved", again, "Simulating"
        )[:, 0]
    held = {
        "parameter": [lab.problem.titles.get(name, name) for name in names],
        "given": space.lower[columns],
        "lowest": lower,
        "highest": upper,
        "mean": accepted.mean(),
        "lower": accepted.quantile(0.025),
        "upper": accepted.quantile(0.975),
    }
    return study.grouped(scores) | {"held": pd.DataFrame(held)}
