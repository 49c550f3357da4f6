"""Colours that stay with a cluster through changes of count, items and method.

A quick ladder of latent class fits on all items is the reference. Each rung inherits the
colours of the one below by overlap, and any grouping takes those of the rung with its count.
"""

import numpy as np

from analysis.chunks import stream
from analysis.symptoms import em
from analysis.symptoms.agreement import cross_table, matching
from analysis.symptoms.latent import Latent, random_models
from analysis.symptoms.solutions import Grouping, Solutions

PATIENTS, STARTS, CYCLES = 2000, 16, 20


def colours(solutions: Solutions, grouping: Grouping) -> np.ndarray:
    """Each cluster's place in the palette."""
    return _inherited(grouping.by_row, reference(solutions, grouping.count), grouping.count)


def reference(solutions: Solutions, count: int) -> np.ndarray:
    """Each row's colour at this count, or -1."""
    selection = solutions.study.selection(None)
    if count == 1:
        return np.minimum(selection.pattern, 0)
    if (key := f"colours {count}") not in solutions.arrays:
        part = selection.patterns.thinned(PATIENTS)
        models = random_models(stream(0, "colours", count), part, count, STARTS)
        logliks, _ = em.climb(em.blocks(part), models, CYCLES)
        assigned = Latent(selection.patterns, models[logliks.argmax()]).assigned
        labels = np.append(assigned, -1)[selection.pattern]
        inherited = _inherited(labels, reference(solutions, count - 1), count)
        solutions.arrays[key] = np.append(inherited, -1).astype(np.int8)[labels]
    return solutions.arrays[key]


def _inherited(labels: np.ndarray, before: np.ndarray, count: int) -> np.ndarray:
    both = (labels >= 0) & (before >= 0)
    return matching(cross_table(labels[both], before[both], np.ones(both.sum()), count))
