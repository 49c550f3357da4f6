"""A tree of the symptoms themselves, by average linkage, with bootstrap support."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.optimize.elementwise import find_root
from scipy.special import ndtr, ndtri, owens_t

from analysis.chunks import Runner, stream
from analysis.errors import InputError
from analysis.results import Caution, Column, Result, safe
from analysis.symptoms.patterns import Patterns
from analysis.symptoms.settings import SymptomSettings
from analysis.symptoms.solutions import Solutions

SCHEMA = {
    "tree": {
        **safe(members="Symptoms", size="How many", height="Distance"),
        "support_share": Column("Support", "safe", help="Resamples with exactly this group."),
        **{side: Column(side, "safe", internal=True) for side in ("left", "right")},
    },
    "leaves": safe(item="Item", subscale="Subscale", node="Node"),
    "likeness": safe(item="Item", other="With", likeness="Likeness"),
}
NEARLY_ONE = 1 - 1e-9


def tetrachoric(
    both: np.ndarray, first: np.ndarray, second: np.ndarray, total: np.ndarray
) -> np.ndarray:
    """The correlation of two normal variables that, cut at a threshold, give this 2 x 2 table.

    `first` and `second` count each symptom. An empty cell gets half a patient.
    """
    cells = np.array([both, first - both, second - both, total - first - second + both])
    cells = np.where(cells > 0, cells, 0.5)
    cells = cells / cells.sum(axis=0)
    h, k = (
        np.where(z == 0, 1e-9, z) for z in (ndtri(cells[0] + cells[1]), ndtri(cells[0] + cells[2]))
    )

    def excess(r: np.ndarray, h: np.ndarray, k: np.ndarray, share: np.ndarray) -> np.ndarray:
        root = np.sqrt(1 - r**2)  # Owen's (1956) form of the bivariate normal integral
        tails = owens_t(h, (k - r * h) / (h * root)) + owens_t(k, (h - r * k) / (k * root))
        return (ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - tails - share

    found = find_root(
        excess, (-NEARLY_ONE, NEARLY_ONE), args=(h, k, cells[0]), tolerances={"xatol": 1e-7}
    )
    return np.where(
        (first % np.maximum(total, 1) == 0) | (second % np.maximum(total, 1) == 0), 0, found.x
    )


def likeness(patterns: Patterns, similarity: str | None) -> np.ndarray:
    """For each pair of yes/no items, among the patients who answered both."""
    first, second = np.triu_indices(len(patterns.levels), 1)
    pairs = patterns.pairs().reshape(-1, 2, len(patterns.levels), 2)[first, :, second, :]
    both, one, other = pairs[:, 1, 1], pairs[:, 1].sum(axis=1), pairs[:, :, 1].sum(axis=1)
    if similarity == "jaccard":
        return both / np.maximum(one + other - both, 1)
    return tetrachoric(both, one, other, pairs.sum(axis=(1, 2)))


def _groups(merges: np.ndarray) -> list[frozenset[int]]:
    groups = [frozenset([leaf]) for leaf in range(len(merges) + 1)]
    for left, right in merges[:, :2].astype(int).tolist():
        groups.append(groups[left] | groups[right])
    return groups[len(merges) + 1 :]


def _resampled(rng: np.random.Generator, patterns: Patterns, similarity: str | None) -> np.ndarray:
    sample = patterns.weighted(
        rng.multinomial(patterns.patients, patterns.weights / patterns.patients)
    )
    return linkage(1 - likeness(sample, similarity), "average")


def _ordered(solutions: Solutions, settings: SymptomSettings) -> list[int]:
    items = solutions.study.selection(settings.min_prevalence).items
    ordered = [j for j, item in enumerate(items) if item.kind != "nominal"]
    if len(ordered) < 3:
        raise InputError("A tree needs three or more yes/no or graded items.", "items")
    return ordered


def compute(solutions: Solutions, settings: SymptomSettings, runner: Runner) -> None:
    """A graded item is cut where it splits the patients most evenly."""
    whole = solutions.study.selection(settings.min_prevalence).patterns
    ordered = _ordered(solutions, settings)
    shares = np.split(np.nan_to_num(whole.shares(whole.totals)), whole.edges[1:-1])
    cuts = [np.abs(np.cumsum(shares[j])[:-1] - 0.5).argmin() for j in ordered]
    codes = whole.codes[whole.rows][:, ordered]
    patterns, _ = Patterns.of(np.where(codes < 0, codes, codes > cuts), np.full(len(ordered), 2))
    alike = likeness(patterns, settings.similarity)
    merges = linkage(1 - alike, "average")
    chunks = [
        (stream(settings.seed, "tree", block), patterns, settings.similarity)
        for block in range(settings.samples)
    ]
    found = [
        set(_groups(each)) for each in runner.gather(_resampled, chunks, "Resampling patients")
    ]
    support = [np.mean([group in each for each in found]) for group in _groups(merges)]
    solutions.arrays.update(likeness=alike, merges=merges, support=np.array(support))


def result(solutions: Solutions, settings: SymptomSettings) -> Result[SymptomSettings]:
    """Nodes are numbered from 0: the items, and then the rows of `tree`."""
    stored, every = solutions.arrays, solutions.study.selection(settings.min_prevalence).items
    items = [every[j] for j in _ordered(solutions, settings)]
    names, merges = np.array([item.name for item in items], object), stored["merges"]
    first, second = np.triu_indices(len(items), 1)
    tree = {
        "members": ["; ".join(names[sorted(group)]) for group in _groups(merges)],
        "size": merges[:, 3].astype(int),
        "height": merges[:, 2],
        "support_share": stored["support"],
        "left": merges[:, 0].astype(int),
        "right": merges[:, 1].astype(int),
    }
    leaves = [(names[node], items[node].subscale, node) for node in leaves_list(merges).tolist()]
    pairs = pd.DataFrame(
        {"item": names[first], "other": names[second], "likeness": stored["likeness"]}
    )
    tables = {
        "tree": pd.DataFrame(tree),
        "leaves": pd.DataFrame(leaves, columns=list(SCHEMA["leaves"])),
        "likeness": pairs.sort_values(
            "likeness", ascending=False, kind="stable", ignore_index=True
        ),
    }
    cautions = {
        "Graded items are cut at their middle answer.": any(i.kind == "graded" for i in items),
        "Items in no known order are left out.": len(items) < len(every),
    }
    notices: list[str] = [Caution(text) for text, holds in cautions.items() if holds]
    return Result(tables, SCHEMA, solutions.study.notices + notices, settings)
