"""Classifiers of feasible points, judged by their true-positive and true-negative rates."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.calibration import training
from analysis.calibration.runs import UNIFORM, Runs
from analysis.calibration.study import Found, Study
from analysis.errors import InputError

NAMES = ("Linear SVM", "Polynomial SVM", "Gaussian SVM", "kNN", "Tree", "Boosting")
FEWEST_OF_A_CLASS = 10


def fitted(name: str, x: np.ndarray, good: np.ndarray) -> Any:
    # scikit-learn is slow to import, and most users never need it.
    from sklearn import ensemble, neighbors, svm, tree

    models = (
        svm.SVC(kernel="linear"),
        svm.SVC(kernel="poly", degree=2, coef0=1, C=10),
        svm.SVC(C=10),
        neighbors.KNeighborsClassifier(min(5, len(x)), algorithm="kd_tree"),
        tree.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=3, random_state=0),
        ensemble.AdaBoostClassifier(tree.DecisionTreeClassifier(max_depth=4), random_state=0),
    )
    return models[NAMES.index(name)].fit(x, good)


def _predicted(name: str, x: np.ndarray, good: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.asarray(fitted(name, x, good).predict(others))


def _share(passed: np.ndarray) -> float:
    return float(passed.mean()) if len(passed) else np.nan


def held_out_rates(
    x: np.ndarray, scores: np.ndarray, threshold: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Those of a Gaussian SVM on a refined training set; NaN if a class is too small."""
    good = scores <= threshold
    if min(good.sum(), (~good).sum()) < FEWEST_OF_A_CLASS:
        return np.nan, np.nan
    train, test = training.split(good, rng)
    rows = train[training.refined(x[train], scores[train], threshold, rng)["Resampled"]]
    said = _predicted("Gaussian SVM", x[rows] - 0.5, good[rows], x[test] - 0.5)
    return _share(said[good[test]]), _share(~said[~good[test]])


@dataclass(frozen=True, eq=False)
class Lesson:
    """Distinct points, centred in the unit cube. The held-out rows take no part in any stage."""

    runs: Runs
    x: np.ndarray
    good: np.ndarray
    test: np.ndarray
    stages: dict[str, np.ndarray]

    @classmethod
    def of(cls, study: Study) -> Self:
        runs, rng = study.firsts, study.lab.rng("lesson")
        x, good = study.space.to_unit(runs.points) - 0.5, runs.scores <= study.threshold
        if min(good.sum(), (~good).sum()) < FEWEST_OF_A_CLASS:
            raise InputError(
                f"Classifiers need {FEWEST_OF_A_CLASS} feasible points and as many others. The "
                f"runs so far have {good.sum():,} and {(~good).sum():,}. Continue the search first."
            )
        train, test = training.split(good, rng)
        stages = training.refined(x[train], runs.scores[train], study.threshold, rng)
        return cls(runs, x, good, test, {name: train[rows] for name, rows in stages.items()})


def compare(study: Study) -> Found:
    lesson = Lesson.of(study)
    x, good, test, stages = lesson.x, lesson.good, lesson.test, lesson.stages
    tried = [(name, stage) for name in NAMES for stage in stages if stage != "One-sided"]
    jobs = [(name, x[stages[stage]], good[stages[stage]], x[test]) for name, stage in tried]
    uniform = lesson.runs.kind[test] == UNIFORM
    rates = pd.DataFrame(tried, columns=["classifier", "training"])
    rates[["tp_share", "tn_share", "uniform_tn_share"]] = [
        [_share(said[good[test]]), *(_share(~said[~good[test] & each]) for each in (True, uniform))]
        for said in study.lab.runner.gather(_predicted, jobs, "Training classifiers")
    ]
    sizes = [(name, good[rows].sum(), (~good[rows]).sum()) for name, rows in stages.items()]
    train = stages["All runs"]
    fate = np.select(
        [
            good[train],
            *(np.isin(train, stages[name]) for name in ("Without Tomek links", "One-sided")),
        ],
        ["Feasible", "Kept", "Tomek link"],
        "Redundant",
    )
    return {
        "classifiers": rates,
        "training": pd.DataFrame(sizes, columns=["training", "feasible", "others"]),
        "trained_on": study.space.table(lesson.runs.points[train], group=fate),
    }
