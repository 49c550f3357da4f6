"""The paper's comparison: five algorithms ranked by silhouette, then one against latent classes."""

from dataclasses import astuple
from functools import cache

import numpy as np
import pandas as pd

from analysis.chunks import Runner
from analysis.errors import InputError, counted, listed
from analysis.results import Caution, Result, safe
from analysis.symptoms import algorithms, colours, report
from analysis.symptoms.agreement import agreement, cross_table, matching
from analysis.symptoms.settings import ALGORITHMS, SymptomSettings
from analysis.symptoms.shown import CLUSTER, PATIENTS, Shown
from analysis.symptoms.solutions import Grouping, Solutions

METHODS = ("lca", *ALGORITHMS)
AGREEMENT = safe(agreement_share="Agreement", kappa="Kappa", adjusted_rand="Adjusted Rand")
SCORES = [*report.FIT, "smallest_share", *AGREEMENT]
RANKING = {
    **safe(clusters="Clusters", rank="Rank", algorithm="Method"),
    **report.FIT,
    **safe(smallest_share="Smallest cluster"),
    **AGREEMENT,
}
SCHEMA = {
    "ranking": RANKING,
    "agreement": RANKING,
    "cross": {**CLUSTER, **safe(matched="Matched cluster"), "patients": PATIENTS},
    "profiles": report.PROFILES,
    "silhouettes": report.SCHEMA["silhouettes"],
}


def _counts(solutions: Solutions, settings: SymptomSettings) -> list[int]:
    patterns = solutions.study.selection(settings.min_prevalence).complete.patterns
    if cause := algorithms.obstacle("kmodes", patterns, 2):
        raise InputError(cause, "items")
    return list(range(2, min(settings.most_clusters, len(patterns)) + 1))


def _grouping(
    solutions: Solutions, settings: SymptomSettings, name: str, count: int
) -> Grouping | None:
    """On the patients without blanks, so that all methods are scored alike."""
    try:
        found = solutions.grouping(settings, name, count)
    except InputError:
        return None
    return found.on_complete_rows() if found.latent else found


def _crossed(classes: Grouping, clusters: Grouping) -> np.ndarray:
    weights = clusters.selection.patterns.weights
    return cross_table(classes.labels, clusters.labels, weights, clusters.count)


def compute(solutions: Solutions, settings: SymptomSettings, runner: Runner) -> None:
    counts = _counts(solutions, settings)
    solutions.fit_classes(settings, solutions.class_counts(settings), runner.part(0, 3))
    solutions.fit_clusters(settings, list(ALGORITHMS), counts, runner.part(1, 3))
    rows = []
    for number, count in enumerate(counts):
        runner.part(2, 3).progress(number / len(counts), "Scoring the clusters")
        classes = _grouping(solutions, settings, "lca", count)
        for method, name in enumerate(METHODS):
            if found := _grouping(solutions, settings, name, count):
                both = classes and name != "lca" and astuple(agreement(_crossed(classes, found)))
                scores = (*report.fit_row(found).values(), found.shares.min())
                rows.append((method, *scores, *(both or [np.nan] * 3)))
    solutions.arrays["ranking"] = np.array(rows)
    colours.reference(solutions, counts[-1])


def _ranking(stored: np.ndarray) -> pd.DataFrame:
    """Latent classes stand beside the five, without a rank."""
    table = pd.DataFrame(stored[:, 1:], columns=SCORES).astype({"clusters": int, "mismatches": int})
    table["algorithm"] = np.array(METHODS)[stored[:, 0].astype(int)]
    ranked = table["silhouette"].round(12).where(table["algorithm"] != "lca")
    table["rank"] = ranked.groupby(table["clusters"]).rank(method="min", ascending=False)
    return table.sort_values(["clusters", "rank"], ignore_index=True)[list(RANKING)]


def result(solutions: Solutions, settings: SymptomSettings) -> Result[SymptomSettings]:
    shown = Shown(
        solutions, settings, "lca", settings.clusters or max(2, solutions.lowest_bic(settings))
    )
    ranking = _ranking(solutions.arrays["ranking"])
    here = ranking[(ranking["clusters"] == shown.count) & ranking["rank"].notna()]
    name = settings.against or next(iter(here["algorithm"]), "kmodes")
    if shown.count not in _counts(solutions, settings):
        raise InputError(
            f"The algorithms are compared at 2 to {ranking['clusters'].max()} clusters.", "clusters"
        )
    clusters, classes = shown.by(name).grouping, shown.grouping.on_complete_rows()

    @cache
    def matched() -> Grouping:
        """The algorithm's clusters, each numbered like the class that it matches."""
        labels = np.argsort(matching(_crossed(classes, clusters)))[clusters.labels]
        return Grouping(name, clusters.selection, shown.count, labels)

    def cross() -> pd.DataFrame:
        own, other = np.indices((shown.count, shown.count)).reshape(2, -1)
        patients = _crossed(classes, matched()).ravel().astype(int)
        return pd.DataFrame(shown.label(own) | {"matched": other + 1, "patients": patients})

    names = np.array([f"Like {each}" for each in shown.names], object)
    makers = {
        "ranking": ranking.copy,
        "agreement": lambda: here[here["algorithm"] == name].reset_index(drop=True),
        "cross": cross,
        "profiles": lambda: report.profiles(matched(), names),
        "silhouettes": lambda: report.silhouettes(matched(), names),
    }
    return shown.result(makers, SCHEMA, _cautions(shown, here))


def _cautions(shown: Shown, here: pd.DataFrame) -> list[str]:
    selection, found = shown.selection, []
    patients = selection.complete.patterns.patients
    if absent := [ALGORITHMS[name] for name in ALGORITHMS if name not in set(here["algorithm"])]:
        large = f"They take at most {algorithms.MOST_PAIRWISE:,} patients"
        cause = large if patients > algorithms.MOST_PAIRWISE else "It finds fewer clusters"
        found.append(f"Not ranked: {listed(absent)}. {cause}.")
    if 10 * patients < 9 * selection.patterns.patients:
        lost = counted(selection.patterns.patients - patients, "patient")
        found.append(f"The comparison leaves out {lost} with a blank.")
    return list(map(Caution, found))
