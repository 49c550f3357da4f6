"""Synthetic maps."""

import numpy as np
import pandas as pd
from scipy.spatial import Delaunay

ROLES = {role: role for role in ("id", "x", "y", "cases", "population")}


def region(rng, areas, cases, spread=1.5):
    """A map with no clustering and very unequal populations, and its pairs of neighbours."""
    xy, population = 100 * rng.random((areas, 2)), np.ceil(rng.lognormal(8, spread, areas))
    ids = np.array([f"a{number:05}" for number in range(areas)])
    table = pd.DataFrame({"id": ids, "x": xy[:, 0], "y": xy[:, 1], "population": population})
    table["cases"] = rng.multinomial(cases, population / population.sum())
    corners = Delaunay(xy).simplices
    pairs = np.unique(np.sort(np.vstack([corners[:, :2], corners[:, 1:], corners[:, ::2]])), axis=0)
    return {"data": table, "neighbours": pd.DataFrame(ids[pairs], columns=["id", "neighbour"])}
