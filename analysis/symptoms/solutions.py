"""A study's groupings, by method, items and count. Each is fitted once and kept as arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.method import Arrays
from analysis.symptoms import algorithms, latent
from analysis.symptoms.latent import Latent
from analysis.symptoms.settings import ALGORITHMS, SymptomSettings
from analysis.symptoms.silhouette import Silhouettes, silhouettes
from analysis.symptoms.study import Selection, Study


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each pattern's cluster, numbered from 0 by rising burden, and any model behind it."""

    algorithm: str
    selection: Selection
    count: int
    labels: np.ndarray
    latent: Latent | None = None

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, self.selection.patterns.weights, self.count).astype(int)

    @property
    def shares(self) -> np.ndarray:
        return self.latent.shares if self.latent else self.sizes / self.sizes.sum()

    @cached_property
    def answers(self) -> np.ndarray:
        """How many of each cluster's patients gave each answer."""
        patterns = self.selection.patterns
        return patterns.tally(np.eye(self.count)[self.labels] * patterns.weights[:, None])

    @property
    def probabilities(self) -> np.ndarray:
        patterns = self.selection.patterns
        return self.latent.probabilities if self.latent else patterns.shares(self.answers)

    @property
    def mismatches(self) -> int:
        """The answers that differ from their cluster's commonest."""
        modal = np.maximum.reduceat(self.answers, self.selection.patterns.edges[:-1])
        return round(self.answers.sum() - modal.sum())

    @cached_property
    def silhouettes(self) -> Silhouettes:
        return silhouettes(self.selection.patterns, self.labels, self.selection.binary)

    @property
    def by_row(self) -> np.ndarray:
        """Each row's cluster, or -1."""
        return np.append(self.labels, -1)[self.selection.pattern]

    def on_complete_rows(self) -> "Grouping":
        whole = self.selection.whole
        return Grouping(self.algorithm, self.selection.complete, self.count, self.labels[whole])


class Solutions:
    """What is not yet in `arrays` is fitted on demand, and added to them."""

    def __init__(self, study: Study, arrays: Arrays) -> None:
        self.study, self.arrays = study, arrays

    def class_counts(self, settings: SymptomSettings) -> list[int]:
        """Those asked for, or else those up to `most_clusters` that the items allow."""
        patterns = self.study.selection(settings.min_prevalence).patterns
        usual = [
            k for k in range(1, settings.most_clusters + 1) if not latent.obstacle(patterns, k)
        ]
        return sorted(set(settings.classes)) or usual

    def fit_classes(self, settings: SymptomSettings, counts: Sequence[int], runner: Runner) -> None:
        selection = self.study.selection(settings.min_prevalence)
        for number, classes in enumerate(counts):
            if (key := _key("lca", selection, classes)) not in self.arrays:
                part = runner.part(number, len(counts))
                found = latent.search(
                    selection.patterns, classes, settings.starts, settings.seed, part
                )
                fitted = Latent(selection.patterns, found.model)
                self.arrays[f"{key} record"] = _record(selection, fitted, found)
                self.arrays[key] = found.model[:, _by_burden(selection, fitted.posterior)]

    def fit_clusters(
        self, settings: SymptomSettings, names: Sequence[str], counts: Sequence[int], runner: Runner
    ) -> None:
        """Counts that an algorithm cannot make are passed over."""
        selection = self.study.selection(settings.min_prevalence).complete
        chunks = []
        for name in names:
            wanted = [
                k
                for k in counts
                if _key(name, selection, k) not in self.arrays
                and not algorithms.obstacle(name, selection.patterns, k)
            ]
            # The pairwise methods share their work between counts.
            parts = [wanted] if name in algorithms.PAIRWISE else [[k] for k in wanted]
            chunks += [
                (name, selection.items, selection.patterns, part, settings.seed)
                for part in parts
                if part
            ]
        found = runner.gather(algorithms.cluster, chunks, "Clustering the patients")
        for (name, _, _, part, _), groupings in zip(chunks, found, strict=True):
            for count, labels in zip(part, groupings, strict=True):
                order = _by_burden(selection, np.eye(count)[labels])
                self.arrays[_key(name, selection, count)] = np.argsort(order).astype(np.int8)[
                    labels
                ]

    def record(self, settings: SymptomSettings, classes: int) -> dict[str, float]:
        """A row of the table of fit."""
        self.fit_classes(settings, [classes], Runner())
        selection = self.study.selection(settings.min_prevalence)
        stored = self.arrays[f"{_key('lca', selection, classes)} record"]
        loglik, entropy, smallest, g2, *starts, converged = stored.tolist()
        patients, levels = selection.patterns.patients, selection.patterns.levels
        free, deviance = latent.parameters(levels, classes), -2 * loglik
        return {
            "classes": classes,
            "loglik": loglik,
            "parameters": free,
            "aic": deviance + 2 * free,
            "bic": deviance + free * math.log(patients),
            "abic": deviance + free * math.log((patients + 2) / 24),
            "caic": deviance + free * (math.log(patients) + 1),
            "entropy": entropy,
            "smallest_share": smallest,
            "g2": g2,
            **dict(zip(("starts", "finished", "reached"), map(int, starts), strict=True)),
            "converged": bool(converged),
            "identified": latent.identified(tuple(levels.tolist()), classes),
        }

    def lowest_bic(self, settings: SymptomSettings) -> int:
        records = [self.record(settings, classes) for classes in self.class_counts(settings)]
        return int(min(records, key=lambda row: (not row["identified"], row["bic"]))["classes"])

    def latent(self, settings: SymptomSettings, classes: int) -> Latent:
        self.fit_classes(settings, [classes], Runner())
        selection = self.study.selection(settings.min_prevalence)
        return Latent(selection.patterns, self.arrays[_key("lca", selection, classes)])

    def grouping(self, settings: SymptomSettings, algorithm: str, count: int) -> Grouping:
        selection = self.study.selection(settings.min_prevalence)
        if algorithm == "lca":
            fitted = self.latent(settings, count)
            return Grouping(algorithm, selection, count, fitted.assigned, fitted)
        selection = selection.complete
        if cause := algorithms.obstacle(algorithm, selection.patterns, count):
            raise InputError(cause, "clusters" if count > len(selection.patterns) else "algorithm")
        self.fit_clusters(settings, [algorithm], [count], Runner())
        labels = self.arrays[_key(algorithm, selection, count)].astype(int)
        grouping = Grouping(algorithm, selection, count, labels)
        if not grouping.sizes.all():
            raise InputError(
                f"{ALGORITHMS[algorithm]} finds fewer than {count} clusters in these answers. Ask "
                "for fewer, or choose another method.",
                "clusters",
            )
        return grouping


def _key(algorithm: str, selection: Selection, count: int) -> str:
    """Selections are nested, so their size names them."""
    return f"{algorithm} {len(selection.items)} {count}"


def _by_burden(selection: Selection, membership: np.ndarray) -> np.ndarray:
    """The clusters from the least burden to the most; of equals, the larger first."""
    sizes = selection.patterns.weights @ membership
    return np.lexsort((-sizes, selection.burden @ membership / np.maximum(sizes, 1e-300)))


def _record(selection: Selection, fitted: Latent, found: latent.Search) -> np.ndarray:
    observed = selection.patterns.weights[selection.whole]
    expected = fitted.log_probabilities[selection.whole] + math.log(max(observed.sum(), 1))
    g2 = 2 * observed @ (np.log(observed) - expected) if len(observed) else np.nan
    searched = (found.drawn, len(found.logliks), found.reached, found.converged)
    return np.array([fitted.loglik, fitted.entropy, fitted.shares.min(), g2, *searched])
