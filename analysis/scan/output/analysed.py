"""What a scan analysed, as tables from which it can be exported."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from analysis.scan.problem import Problem


def makers(problem: Problem) -> dict[str, Callable[[], pd.DataFrame]]:
    tables = {"records": partial(_records, problem)}
    if problem.study.settings.model == "poisson":
        tables["exposure"] = partial(_exposure, problem)
    return {**tables, "centres": partial(_centres, problem)}


def _records(problem: Problem) -> pd.DataFrame:
    study, outcomes = problem.study, problem.study.outcomes
    rows = study.rows
    table = {"id": study.areas["id"].array.take(rows["area"].to_numpy()), "step": rows["step"] + 1}
    table |= {"cases": rows["value"]} | ({"people": rows["people"]} if "people" in rows else {})
    if study.settings.model == "permutation":
        table["stratum"] = pd.factorize(rows["stratum"], sort=True)[0] + 1
    if outcomes:
        table |= {"value": outcomes.value + bool(outcomes.labels), "mark": outcomes.mark}
    return pd.DataFrame(table)


def _exposure(problem: Problem) -> pd.DataFrame:
    spread = problem.study.sized[0]
    expected = (spread.by_area @ spread.by_step).toarray()
    area, step = np.indices(expected.shape).reshape(2, -1)
    ids = problem.study.areas["id"].array.take(area)
    return pd.DataFrame({"id": ids, "step": step + 1, "expected": expected.ravel()})


def _centres(problem: Problem) -> pd.DataFrame:
    """The grid of centres, if one was given."""
    return pd.DataFrame(problem.places.grid_xy, columns=["x", "y"])
