"""Islands: feasible points joined by steps of at most one unit on every axis."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree

from analysis.calibration.study import Found, Study, outcome

MOST_POINTS, TESTED, LISTED = 4000, 5, 20
UNITS = np.arange(1, 11)
THINNED = (1, 4, 16)


def labels(steps: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each unit, each point's island, numbered from 0 by falling size."""
    tree, found = linkage(steps, "single", "chebyshev"), []
    for unit in units:
        own = fcluster(tree, unit + 1e-6, "distance") - 1
        found.append(np.argsort(np.argsort(-np.bincount(own), kind="stable"))[own])
    return np.array(found)


def islands(study: Study) -> Found:
    study.need_feasible(2)
    space, rng, unit = study.space, study.lab.rng("islands"), study.settings.unit
    points = rng.permutation(study.runs.feasible(study.threshold).points)[:MOST_POINTS]
    steps = space.to_unit(points) / space.unit_steps
    # With fewer points there are more islands, if the gaps are only the sample's.
    found = {
        size: labels(steps[:size], UNITS) for part in THINNED if (size := len(steps) // part) > 1
    }
    by_unit = pd.concat(
        [
            pd.DataFrame(
                {
                    "points": size,
                    "unit": UNITS,
                    "islands": each.max(axis=1) + 1,
                    "largest_share": (each == 0).mean(axis=1),
                }
            )
            for size, each in found.items()
        ],
        ignore_index=True,
    )
    island = found[len(steps)][unit - 1]
    sizes = np.bincount(island)
    table = pd.DataFrame({"island": np.arange(1, len(sizes) + 1), "points": sizes}).head(LISTED)
    if study.can_run:
        table = table.join(_quality(study, steps, island))
    return {
        "islands": table,
        "by_unit": by_unit,
        "members": space.table(points, group=island + 1),
    } | outcome(points=len(points), islands=len(sizes), alone=int((sizes == 1).sum()))


def _quality(study: Study, steps: np.ndarray, island: np.ndarray) -> pd.DataFrame:
    """For the largest islands: new runs between joined points, and halfway to another island."""
    space, rng, count = study.space, study.lab.rng("quality"), study.settings.trials // 2
    rows = []
    for number in range(min(TESTED, island.max() + 1)):
        own, others = steps[island == number], steps[island != number]
        starts = rng.choice(own, count)
        joined = KDTree(own).query_ball_point(starts, study.settings.unit + 1e-6, p=np.inf)
        ends = own[[rng.choice(each) for each in joined]]
        trials = {"inside": starts + rng.random((count, 1)) * (ends - starts)}
        if len(others):
            gaps, nearest = KDTree(others).query(own, p=np.inf)
            shore = gaps.argmin()
            halfway = (own[shore] + others[nearest[shore]]) / 2
            trials["gap"] = halfway + rng.uniform(-0.01, 0.01, starts.shape)
        row: dict[str, float] = {"runs": count}
        for name, each in trials.items():
            points = space.from_unit(each * space.unit_steps)
            scores = study.lab.part(number, TESTED).scores(name, points, "Testing islands")
            row[f"{name}_share"] = (scores <= study.threshold).mean()
        rows.append(row)
    return pd.DataFrame(rows, columns=["runs", "inside_share", "gap_share"])
