"""The reporting size at which the significant clusters set rates furthest apart.

The Gini coefficient is twice the area between the diagonal and the Lorenz curve of cases
against expected cases, over the clusters and the rest of the map.
"""

import numpy as np
import pandas as pd

from analysis.scan.select import Cluster, Selector, above


def by_size(selector: Selector, critical: float) -> tuple[pd.DataFrame, list[Cluster]]:
    """The coefficient at each size, and the clusters of the first size where it is highest."""
    model, shares = selector.problem.model, selector.problem.shares
    chosen = [above(selector.clusters(size_rung=rung), critical) for rung in range(len(shares))]
    coefficients = [
        gini(
            np.array([model.sums[0, each.locations].sum() for each in clusters])
            / model.scoring.cases,
            np.array([model.size[each.locations].sum() for each in clusters]) / model.scoring.size,
        )
        for clusters in chosen
    ]
    best = int(np.argmax(np.round(coefficients, 12)))
    table = {"share": shares, "clusters": list(map(len, chosen)), "gini": coefficients}
    is_best = (np.arange(len(shares)) == best) & bool(chosen[best])
    return pd.DataFrame(table | {"best": is_best}), chosen[best]


def gini(cases: np.ndarray, expected: np.ndarray) -> float:
    """Of groups with these shares of the cases and of the expected cases, and of the rest."""
    cases, expected = (np.append(each, 1 - each.sum()) for each in (cases, expected))
    order = np.argsort(-cases / expected.clip(1e-300))
    return float(expected[order] @ (2 * np.cumsum(cases[order]) - cases[order]) - 1)
