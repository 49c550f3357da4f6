"""How well each cluster survives resampling the patients (Hennig 2007)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.chunks import Runner, stream
from analysis.results import Column, Result, safe
from analysis.symptoms import algorithms, bootstrap, latent, modes
from analysis.symptoms.agreement import best_overlaps, cross_table
from analysis.symptoms.items import Item
from analysis.symptoms.patterns import Patterns
from analysis.symptoms.settings import SymptomSettings
from analysis.symptoms.shown import CLUSTER, PATIENTS, Shown

STABLE, DISSOLVED = 0.75, 0.5
SCHEMA = {
    "stability": {
        **CLUSTER,
        "patients": PATIENTS,
        "overlap": Column("Mean overlap", "safe", help="Jaccard's, with the likest new cluster."),
        **safe(recovered_share="Recovered", dissolved_share="Dissolved", verdict="Verdict"),
    },
    "overlaps": CLUSTER | safe(overlap="Overlap"),
}


def compute(shown: Shown, runner: Runner) -> None:
    grouping, settings = shown.grouping, shown.settings
    selection = grouping.selection
    shared = (shown.algorithm, selection.items, selection.patterns, grouping.labels, shown.count)
    chunks = [
        (stream(settings.seed, "stability", block), *shared) for block in range(settings.samples)
    ]
    found = runner.gather(_overlaps, chunks, "Clustering resampled patients")
    shown.solutions.arrays["overlaps"] = np.array(found)


def _overlaps(
    rng: np.random.Generator,
    algorithm: str,
    items: Sequence[Item],
    patterns: Patterns,
    labels: np.ndarray,
    count: int,
) -> np.ndarray:
    """Each resample is clustered from scratch. Overlaps count a patient who was drawn once."""
    drawn = rng.integers(patterns.patients, size=patterns.patients)
    weights, distinct = (
        np.bincount(patterns.rows[each], minlength=len(patterns))
        for each in (drawn, np.unique(drawn))
    )
    sample = patterns.weighted(weights)
    if len(sample) <= count:
        new = np.arange(len(sample))
    elif algorithm == "lca":
        found = latent.try_starts(rng, sample, count, bootstrap.DRAWN, bootstrap.FINISHED)
        new = latent.Latent(sample, found.model).assigned
    elif algorithm == "kmodes":
        new = modes.nearest(sample, modes.search(rng, sample, count))
    else:
        [new] = algorithms.cluster(algorithm, items, sample, [count], int(rng.integers(2**31)))
    return best_overlaps(cross_table(labels[weights > 0], new, distinct[weights > 0], count))


def result(shown: Shown) -> Result[SymptomSettings]:
    overlaps = pd.DataFrame(shown.solutions.arrays["overlaps"])
    mean, present = overlaps.mean().to_numpy(), overlaps.count().clip(lower=1)
    columns = {
        "patients": shown.grouping.sizes,
        "overlap": mean,
        "recovered_share": ((overlaps >= STABLE).sum() / present).to_numpy(),
        "dissolved_share": ((overlaps <= DISSOLVED).sum() / present).to_numpy(),
        "verdict": np.select(
            [mean >= STABLE, mean > DISSOLVED], ["stable", "doubtful"], "dissolved"
        ),
    }
    cluster = np.tile(np.arange(shown.count), len(overlaps))
    makers = {
        "stability": lambda: pd.DataFrame(shown.label(np.arange(shown.count)) | columns),
        "overlaps": lambda: pd.DataFrame(
            shown.label(cluster) | {"overlap": overlaps.to_numpy().ravel()}
        ),
    }
    return shown.result(makers, SCHEMA)
