"""Silhouettes, (b − a) / max(a, b), without a matrix of distances.

a is a patient's mean distance to the rest of their cluster, and b that to the nearest other
cluster. Yes/no items use the Jaccard distance, 1 − shared symptoms / symptoms of either, which is
0 between two patients without any. Other items use the share of answers that differ.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from analysis.chunks import stream
from analysis.symptoms.patterns import Patterns

MOST_EXACT, SAMPLE = 30_000, 3000


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """The `values` of the patterns `at`, which stand for `weights` patients.

    Past `MOST_EXACT` patterns, Jaccard silhouettes are those of a sample, against everybody.
    `with_symptoms` is the mean if the patients without any are taken out.
    """

    at: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    sampled: bool = False
    with_symptoms: float = np.nan

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def error(self) -> float:
        """The standard error that comes from sampling."""
        spread = np.average((self.values - self.mean) ** 2, weights=self.weights)
        return float(np.sqrt(spread / SAMPLE)) if self.sampled else 0.0


def silhouettes(patterns: Patterns, labels: np.ndarray, jaccard: bool) -> Silhouettes:
    at, weights = np.arange(len(patterns)), patterns.weights
    sizes = np.bincount(labels, weights)
    if not jaccard:
        agreeing = patterns.gather(patterns.tally(np.eye(len(sizes))[labels] * weights[:, None]))
        totals = sizes - agreeing / len(patterns.levels)
        return Silhouettes(at, _values(totals, sizes, labels), weights)

    if sampled := len(patterns) > MOST_EXACT:
        drawn = stream(0, "silhouette", 0).choice(patterns.rows, SAMPLE, replace=False)
        at, weights = np.unique(drawn, return_counts=True)
    packed = np.packbits(patterns.codes, axis=1)
    words = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 4))).view(np.uint32)
    order = np.argsort(labels.astype(np.int8), kind="stable")
    edges = np.append(0, np.cumsum(np.bincount(labels)))
    others = np.ascontiguousarray(words[order].T), patterns.weights[order].astype(float)
    totals = sizes - _similarities(words[at], *others, edges)
    values = _values(totals, sizes, labels[at])

    # In the fixed order, only the first pattern can be that without symptoms.
    free = np.eye(len(sizes))[labels[0]] * patterns.weights[0] * (not words[0].any())
    ill = words[at].any(axis=1)
    rest = _values(totals[ill] - free, sizes - free, labels[at][ill])
    mean = float(np.average(rest, weights=weights[ill])) if ill.any() else np.nan
    return Silhouettes(at, values, weights, sampled, mean)


def _values(totals: np.ndarray, sizes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From each pattern's summed distance to each cluster. A patient alone in one scores 0."""
    if np.count_nonzero(sizes) < 2:
        return np.full(len(labels), np.nan)
    own = np.arange(len(labels)), labels
    within = totals[own] / np.maximum(sizes[labels] - 1, 1)
    means = np.where(sizes > 0, totals / np.maximum(sizes, 1), np.inf)
    means[own] = np.inf
    between = means.min(axis=1)
    return (
        (between - within) / np.maximum(np.maximum(within, between), 1e-300) * (sizes[labels] > 1)
    )


@intrinsic
def _bits(_typing: Any, word: Any) -> Any:
    return types.uint32(types.uint32), lambda _context, builder, _sig, args: builder.ctpop(args[0])


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _similarities(
    targets: np.ndarray, others: np.ndarray, weights: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    """Each target's summed Jaccard similarity to each stretch of `others` (word by pattern)."""
    sums = np.zeros((len(targets), len(edges) - 1))
    last, step = len(others) - 1, 2048
    shared, either = np.zeros(step, np.int32), np.zeros(step, np.int32)
    for k in range(len(edges) - 1):
        for start in range(edges[k], edges[k + 1], step):  # a piece that stays in the cache
            stop = min(start + step, edges[k + 1])
            counts, final = weights[start:stop], others[last, start:stop]
            for t, target in enumerate(targets):
                if last:
                    shared[:], either[:] = 0, 0
                for w in range(last):
                    word, piece = target[w], others[w, start:stop]
                    for i in range(len(piece)):
                        shared[i] += _bits(word & piece[i])
                        either[i] += _bits(word | piece[i])
                total, word = 0.0, target[last]
                for i in range(len(final)):
                    both = np.int32(shared[i] + _bits(word & final[i]))
                    union = np.int32(either[i] + _bits(word | final[i]))
                    total += counts[i] * (np.float64(both) / np.float64(union) if union else 1.0)
                sums[t, k] += total
    return sums
