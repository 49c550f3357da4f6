"""The paper's five algorithms, on patterns without blanks.

scikit-learn and kmodes are imported where they are used, as they take a second to load.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from analysis.chunks import stream
from analysis.errors import counted
from analysis.symptoms import modes
from analysis.symptoms.items import Item
from analysis.symptoms.patterns import Patterns
from analysis.symptoms.settings import ALGORITHMS, MOST_CLUSTERS

PAIRWISE = ("birch", "spectral", "agglomerative")
MOST_PAIRWISE = 8000  # patients, for the methods that keep a number for each pair
MOST_FOR_KMODES = 2000  # patterns; past this the fast search stands alone


def obstacle(algorithm: str, patterns: Patterns, clusters: int) -> str | None:
    """Why this algorithm cannot make this many clusters, if that is known beforehand."""
    if clusters > len(patterns):
        return (
            "The patients who answered every item gave only "
            f"{counted(len(patterns), 'different set')} of answers, which cannot make {clusters} "
            "clusters. Ask for fewer, or use latent classes, which allow blanks."
        )
    if algorithm in PAIRWISE and patterns.patients > MOST_PAIRWISE:
        return (
            f"{ALGORITHMS[algorithm]} clustering compares every pair of patients, and takes at "
            f"most {MOST_PAIRWISE:,}. There are {patterns.patients:,}. Use k-modes, k-means or "
            "latent classes."
        )
    return None


def coordinates(items: Sequence[Item], patterns: Patterns) -> np.ndarray:
    """Points whose squared distance gains 1 from each item with opposite answers."""
    columns = [
        np.eye(len(item.labels))[codes] * 0.5**0.5 if item.kind == "nominal" else item.scores[codes]
        for item, codes in zip(items, patterns.codes.T, strict=True)
    ]
    return np.column_stack(columns)


def cluster(
    algorithm: str, items: Sequence[Item], patterns: Patterns, counts: Sequence[int], seed: int
) -> list[np.ndarray]:
    """Each pattern's cluster, for each of `counts`. Birch may find fewer than are asked for."""
    if algorithm == "kmodes":
        return [_kmodes(patterns, count, seed) for count in counts]
    # Sums over several OpenMP threads are rounded in whatever order they finish.
    with _openmp().limit(limits=1):
        cut = _PREPARE[algorithm](items, patterns, seed)
        return [cut(count) if count > 1 else np.zeros(len(patterns), int) for count in counts]


@cache
def _openmp() -> Any:
    import sklearn.cluster  # noqa: F401 (it loads the library that is to be limited)

    return ThreadpoolController().select(user_api="openmp")


def _kmodes(patterns: Patterns, clusters: int, seed: int) -> np.ndarray:
    if clusters == len(patterns):
        return np.arange(clusters)
    found = modes.search(stream(seed, "modes", clusters), patterns, clusters)
    if len(patterns) > MOST_FOR_KMODES:
        return modes.nearest(patterns, found)
    from kmodes.kmodes import KModes

    # kmodes numbers the answers that occur, and takes its start in that numbering.
    start = np.column_stack(
        [np.searchsorted(np.unique(a), b) for a, b in zip(patterns.codes.T, found.T, strict=True)]
    )
    model = KModes(clusters, init=start, n_init=1, random_state=seed)
    return model.fit(patterns.codes, sample_weight=patterns.weights.tolist()).labels_.astype(int)


def _by_kmeans(points: np.ndarray, patterns: Patterns, clusters: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    model = KMeans(clusters, n_init=30 if len(patterns) <= MOST_PAIRWISE else 10, random_state=seed)
    return model.fit(points, sample_weight=patterns.weights).labels_.astype(int)


def _kmeans(items: Sequence[Item], patterns: Patterns, seed: int) -> Callable[[int], np.ndarray]:
    points = coordinates(items, patterns)
    return lambda clusters: _by_kmeans(points, patterns, clusters, seed)


def _ward(points: np.ndarray) -> Callable[[int], np.ndarray]:
    """Ward's tree of `points`, to be cut at any number of clusters."""
    from sklearn.cluster import ward_tree

    merges = ward_tree(points)[0] if len(points) > 1 else np.empty((0, 2), int)

    def cut(clusters: int) -> np.ndarray:
        top = np.arange(2 * len(points))
        for step in reversed(range(len(points) - clusters)):
            top[merges[step]] = top[len(points) + step]
        return np.unique(top[: len(points)], return_inverse=True)[1]

    return cut


def _agglomerative(
    items: Sequence[Item], patterns: Patterns, _seed: int
) -> Callable[[int], np.ndarray]:
    cut = _ward(coordinates(items, patterns)[patterns.rows])
    return lambda clusters: cut(clusters)[np.cumsum(patterns.weights) - 1]


def _birch(items: Sequence[Item], patterns: Patterns, _seed: int) -> Callable[[int], np.ndarray]:
    from sklearn.cluster import Birch

    points = coordinates(items, patterns)
    tree = Birch(n_clusters=None, compute_labels=False).fit(points[patterns.rows])
    leaf, cut = tree.predict(points), _ward(tree.subcluster_centers_)
    return lambda clusters: cut(clusters)[leaf]


def _spectral(items: Sequence[Item], patterns: Patterns, seed: int) -> Callable[[int], np.ndarray]:
    """The affinity is exp(−2d² / mean d²), for the distance d between two patients."""
    from sklearn.manifold import spectral_embedding
    from sklearn.metrics.pairwise import rbf_kernel

    points = coordinates(items, patterns)[patterns.rows]
    affinity = rbf_kernel(points, gamma=1 / points.var(axis=0).sum())
    size = min(MOST_CLUSTERS, len(patterns), len(points) - 1)
    embedded = spectral_embedding(affinity, n_components=size, drop_first=False, random_state=seed)
    embedded = embedded[np.cumsum(patterns.weights) - 1]
    return lambda clusters: _by_kmeans(embedded[:, :clusters], patterns, clusters, seed)


_PREPARE = {
    "kmeans": _kmeans,
    "birch": _birch,
    "spectral": _spectral,
    "agglomerative": _agglomerative,
}
