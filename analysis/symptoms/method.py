"""The analyses of symptoms, as methods that `analysis.run` and the app can drive."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from analysis.chunks import Runner
from analysis.method import Arrays, Data, Method
from analysis.results import Result
from analysis.symptoms import (
    classes,
    comparison,
    covariates,
    overview,
    regression,
    report,
    stability,
    tree,
)
from analysis.symptoms.settings import AnswerSettings, ClusteringSettings, SymptomSettings
from analysis.symptoms.shown import Shown
from analysis.symptoms.solutions import Solutions
from analysis.symptoms.study import Study

Found = Result[SymptomSettings]


def _method(
    compute: Callable[[Solutions, SymptomSettings, Runner], None],
    result: Callable[[Solutions, SymptomSettings], Found],
    costly: str,
) -> Method[SymptomSettings]:
    """A method whose settings are live, but for the table's, the search's and `costly`."""

    def computed(study: Study, settings: SymptomSettings, runner: Runner) -> Arrays:
        compute(solutions := Solutions(study, {}), settings, runner)
        return solutions.arrays

    def finish(study: Study, arrays: Arrays, _live: bool) -> Callable[[SymptomSettings], Found]:
        return partial(result, Solutions(study, arrays))

    fixed = {*AnswerSettings.model_fields, "classes", "most_clusters", "starts", "seed"}
    live = frozenset(SymptomSettings.model_fields.keys() - fixed - set(costly.split()))
    return Method(SymptomSettings, ("data", "boundaries"), live, Study, computed, finish)


def _lca(solutions: Solutions, settings: SymptomSettings, runner: Runner) -> None:
    parts = 4 if settings.replicates else 1
    solutions.fit_classes(settings, solutions.class_counts(settings), runner.part(0, parts))
    if settings.replicates:
        classes.test_counts(solutions, settings, runner.part(0.5, 2))
        classes.test_pairs(Shown.of(solutions, settings, "lca"), runner.part(3, parts))


def _lca_result(solutions: Solutions, settings: SymptomSettings) -> Found:
    shown = Shown.of(solutions, settings, "lca")
    makers = {**classes.makers(shown), **report.makers(shown), **covariates.makers(shown)}
    return shown.result(makers, overview.SCHEMA, shown.notices())


def _counts(solutions: Solutions, settings: SymptomSettings) -> list[int]:
    patterns = solutions.study.selection(settings.min_prevalence).complete.patterns
    every = range(2, max(2, min(settings.most_clusters, len(patterns))) + 1)
    return [settings.clusters] if settings.clusters else list(every)


def _clustering(solutions: Solutions, settings: SymptomSettings, runner: Runner) -> None:
    solutions.fit_clusters(settings, [settings.algorithm], _counts(solutions, settings), runner)


def _clustering_result(solutions: Solutions, settings: SymptomSettings) -> Found:
    """Without a count, the details are those of the best silhouette."""
    each = [Shown(solutions, settings, settings.algorithm, k) for k in _counts(solutions, settings)]
    best = each[0] if len(each) == 1 else max(each, key=lambda one: one.grouping.silhouettes.mean)
    fit = {"fit": lambda: pd.DataFrame([report.fit_row(one.grouping) for one in each])}
    return best.result(
        fit | dict(report.makers(best)), report.SCHEMA | {"fit": report.FIT}, best.notices()
    )


def _test_result(solutions: Solutions, settings: SymptomSettings) -> Found:
    nulls = classes.nulls(solutions)
    ratios = [(count, ratio) for count in nulls for ratio in nulls[count].tolist()]
    null = pd.DataFrame(ratios, columns=list(classes.SCHEMA["null"]))
    tables = {"tests": classes.tests(solutions, settings), "null": null}
    return Result(tables, classes.SCHEMA, solutions.study.notices, settings)


def _diagnostics(solutions: Solutions, settings: SymptomSettings) -> Found:
    shown = Shown.of(solutions, settings, "lca")
    makers = {name: make for name, make in classes.makers(shown).items() if name != "fit"}
    return shown.result(
        makers,
        overview.SCHEMA,
        classes.error_notices(shown),
    )


def _on_shown(
    compute: Callable[[Shown, Runner], None], algorithm: str | None = "lca"
) -> Callable[[Solutions, SymptomSettings, Runner], None]:
    def computed(solutions: Solutions, settings: SymptomSettings, runner: Runner) -> None:
        name = algorithm or settings.algorithm
        if name == "lca" or not settings.clusters:
            counts = [settings.clusters] if settings.clusters else solutions.class_counts(settings)
            solutions.fit_classes(settings, counts, runner.part(0, 5))
        compute(Shown.of(solutions, settings, name), runner.part(0.25, 1.25))

    return computed


def _warm_up() -> None:
    answers = np.indices((2,) * 5).reshape(5, -1).T
    table = pd.DataFrame(answers, columns=list("abcde"))
    latent_classes(table, SymptomSettings(items=tuple("abcde"), classes=(2,)))
    cluster_patients(table, ClusteringSettings(items=tuple("abcde"), clusters=2)).tables["fit"]


_RESAMPLED = "min_prevalence replicates"
LCA = _method(_lca, _lca_result, f"{_RESAMPLED} clusters level")
CLUSTERING: Method[SymptomSettings] = replace(
    _method(_clustering, _clustering_result, "min_prevalence clusters algorithm"),
    settings=ClusteringSettings,
)
SYMPTOM_METHODS = {
    "symptoms": replace(
        _method(overview.compute, overview.result, "algorithm"),
        ahead=frozenset({"min_prevalence"}),
        warm_up=_warm_up,
    ),
    "lca": LCA,
    "clustering": CLUSTERING,
    "lca_test": _method(classes.test_counts, _test_result, f"{_RESAMPLED} level"),
    "lca_diagnostics": _method(
        _on_shown(classes.test_pairs), _diagnostics, f"{_RESAMPLED} clusters"
    ),
    "lca_regression": _method(
        _on_shown(regression.compute),
        lambda solutions, settings: regression.result(Shown.of(solutions, settings, "lca")),
        "min_prevalence clusters",
    ),
    "symptom_comparison": _method(comparison.compute, comparison.result, "min_prevalence"),
    "symptom_stability": _method(
        _on_shown(stability.compute, None),
        lambda solutions, settings: stability.result(
            Shown.of(solutions, settings, settings.algorithm)
        ),
        f"{_RESAMPLED} clusters algorithm",
    ),
    "symptom_tree": _method(tree.compute, tree.result, f"{_RESAMPLED} similarity"),
}


def latent_classes(data: Data, settings: SymptomSettings, runner: Runner | None = None) -> Found:
    """Find classes of patients within which the symptoms occur independently."""
    return LCA.run(data, settings, runner)


def cluster_patients(
    data: Data, settings: ClusteringSettings, runner: Runner | None = None
) -> Found:
    """Cluster patients by k-modes, k-means, Birch, spectral or agglomerative clustering."""
    return CLUSTERING.run(data, settings, runner)
