"""Regenerate the bundled calibration of the breast cancer model, and the synthetic example of runs.

    python tools/calibrate.py

It runs the search and every step at the default settings, which takes a few minutes.
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

import analysis
from analysis.breast import ensemble
from analysis.breast.calibration import CALIBRATION_METHODS, prepare
from analysis.journal import Journal
from analysis.place.bundled import DATA

OUTBREAK = {
    "transmission": (0.1, 1.0),
    "infectious_days": (2, 12),
    "reported": (0.05, 0.9),
    "seeded": (1, 40, 1),
}


def weekly_cases(parameters, rng):
    """A chain-binomial SIR epidemic among 50,000 people, over 20 weeks."""
    ill = round(parameters["seeded"])
    well, daily = 50_000 - ill, []
    for _ in range(140):
        daily.append(rng.binomial(well, -np.expm1(-parameters["transmission"] * ill / 50_000)))
        well -= daily[-1]
        ill += daily[-1] - rng.binomial(ill, 1 / parameters["infectious_days"])
    return rng.binomial(np.reshape(daily, (20, 7)).sum(axis=1), parameters["reported"])


def outbreak_runs():
    truth = {"transmission": 0.4, "infectious_days": 5, "reported": 0.3, "seeded": 10}
    seen = np.sqrt(weekly_cases(truth, np.random.default_rng(0)))

    def misfit(parameters, seed):
        cases = weekly_cases(parameters, np.random.default_rng(seed))
        return round(float(np.sqrt(np.mean((np.sqrt(cases) - seen) ** 2))), 2)

    runs = analysis.calibrate(misfit, OUTBREAK, threshold=4, budget=900).tables["runs"]
    runs = (
        runs.dropna(subset="weight")
        .drop(columns="seed")
        .rename(columns={"score": "synthetic_misfit"})
    )
    runs.to_csv(DATA / "synthetic_outbreak_runs.csv", index=False, float_format="%.4g")


def breast_runs(journal):
    settings = analysis.BreastCalibration()
    for name, method in CALIBRATION_METHODS.items():
        start = time.perf_counter()
        result = method.run(None, settings, analysis.Runner(journal=journal))
        print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    free = result.tables["parameters"]["parameter"].tolist()
    feasible = result.tables["feasible"].query("weight > 0")[[*free, "score", "weight"]]
    feasible.to_csv(ensemble.ENSEMBLE, index=False, float_format="%.4g")
    stamp = prepare({}, settings).problem.stamp(settings.seed)
    with closing(journal.under(stamp)) as kept:
        batches = {name: kept.read(name) for name in kept.names()}
    tables = [
        pd.DataFrame(each.points, columns=ensemble.NAMES).assign(
            weight=each.weights,
            predicted=each.predicted,
            seed=each.seeds,
            score=each.scores,
            batch=name,
        )
        for name, each in batches.items()
    ]
    pd.concat(tables).assign(stamp=stamp).to_parquet(ensemble.RUNS, index=False, compression="zstd")


if __name__ == "__main__":
    outbreak_runs()
    with tempfile.TemporaryDirectory() as folder:
        breast_runs(Journal(Path(folder) / "journal.sqlite"))
