"""Time the breast cancer model and its calibration, and check the calibration at full size.

    python -m benchmarks.breast [runs] [searches] [acceptance] [recovery]

`acceptance` sets the weighted search beside 60,000 uniform draws. `recovery` calibrates to
targets that were simulated from known parameters.
"""

import resource
import sys
import time

import numpy as np
import pandas as pd

import analysis
from analysis.breast.ensemble import NAMES
from analysis.breast.ranges import FOCUSED
from analysis.breast.registry import Registry
from analysis.calibration.space import Space
from benchmarks.timing import timed

DRAWS, TRUTHS, RECOVERY_BUDGET = 60_000, 20, 1500


def runs():
    registry = Registry.of({}, analysis.BreastSettings())
    jobs = {"Incidence to 2000, and its score": lambda: registry({}, 1)}
    for name, settings in {
        "The whole call: to 2007, with mortality": {},
        "The same, very slow growth": {"growth_mean": 0.02, "growth_variance": 0.006},
        "The same, 30,000 women": {"women": 30_000},
        "The same, 200 million women": {"women": 200_000_000},
    }.items():
        jobs[name] = lambda own=settings: analysis.run("breast_model", **own).tables["rates"]
    for name, job in jobs.items():
        cpu, wall, _ = timed(job)
        print(f"| {name} | {1000 * cpu:.1f} | {1000 * wall:.1f} |", flush=True)


def searches():
    for ranges, seeds in (("focused", (11, 12, 13)), ("wide", (11,))):
        for seed in seeds:
            cpu, wall = time.process_time(), time.perf_counter()
            tables = analysis.run("calibration", ranges=ranges, seed=seed).tables
            cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
            every, found = tables["runs"], tables["summary"].iloc[0]
            firsts = every[every["score"] <= 10].drop_duplicates(list(NAMES))
            needed = firsts.index[199] + 1 if len(firsts) >= 200 else "over 4,600"
            print(
                f"| {ranges}, seed {seed} | {found['feasible']} | {needed} "
                f"| {found['surest_feasible']} of {found['surest']} "
                f"| {found['fresh_feasible']} of {found['fresh']} | {found['effective']:.0f} "
                f"| {cpu:.0f} | {wall:.0f} |",
                flush=True,
            )


def acceptance():
    settings = analysis.BreastCalibration(draws=DRAWS, reuse=True)
    tables = analysis.METHODS["calibration_acceptance"].run(None, settings).tables
    names, feasible = list(FOCUSED), tables["feasible"]
    plain = tables["accepted"][names]
    mean = feasible["weight"] @ feasible[names]
    spread = np.sqrt(feasible["weight"] @ (feasible[names] - mean) ** 2)
    error = spread * np.sqrt(1 / len(plain) + 1 / tables["summary"].at[0, "effective"])
    print(tables["groups"], f"\nThe search's estimate: {tables['summary'].at[0, 'uniform_share']}")
    print(
        pd.DataFrame(
            {
                "z of the means": (mean - plain.mean()) / error,
                "ratio of deviations": spread / plain.std(),
            }
        )
    )


def recovery():
    space, covered, widths = Space.of(FOCUSED), [], []
    for seed, point in enumerate(space.uniform(np.random.default_rng(0), TRUTHS), 100):
        truth = dict(zip(space.names, point.tolist(), strict=True))
        targets = analysis.run("breast_model", seed=seed, **truth).tables["rates"].head(26)
        found = analysis.run("calibration", targets, budget=RECOVERY_BUDGET).tables["parameters"]
        if found["mean"].notna().all():
            covered.append((found["lower"] <= point) & (point <= found["upper"]))
            widths.append((found["upper"] - found["lower"]) / (found["highest"] - found["lowest"]))
    print(f"{len(covered)} of {TRUTHS} gave a posterior; {np.mean(covered):.1%} of values covered")
    print(
        pd.DataFrame(
            {"covered": np.mean(covered, axis=0), "width": np.mean(widths, axis=0)}, space.names
        )
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("runs", "searches"):
        {each.__name__: each for each in (runs, searches, acceptance, recovery)}[part]()
    print(f"Peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
