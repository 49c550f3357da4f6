"""The slides' first studies: acceptance sampling, neighbourhoods and replications."""

from functools import partial

import numpy as np
import pandas as pd

from analysis.calibration.classifiers import held_out_rates
from analysis.calibration.lab import Lab, Plan
from analysis.calibration.runs import Runs
from analysis.calibration.space import Space
from analysis.calibration.study import Found, Study, outcome

OWN_RANGES = "These ranges"
REGION_SHARE = 0.2
STARTS = (0.2, 0.5, 0.8, 1.7, 2.0, 3.0)  # the slides' scores of 2 to 30, over their limit of 10


def acceptance(study: Study) -> Found:
    """Uniform draws, of which the feasible are the posterior as they stand."""
    study.need_simulator()
    lab, draws = study.lab, study.settings.draws
    spaces = {OWN_RANGES: (study.space, draws)} | {
        name: (study.space.but(ranges), round(REGION_SHARE * draws))
        for name, ranges in lab.problem.regions.items()
    }
    total, spent, batches = sum(count for _, count in spaces.values()), 0, {}
    for name, (space, count) in spaces.items():
        part = lab.part(spent / count, total / count)
        batches[name] = part.run(f"{name} {count}", partial(_uniform, space, count), "Sampling")
        spent += count
    own = batches[OWN_RANGES]
    kept = own.scores <= study.threshold
    accepted = study.space.table(own.points[kept], score=own.scores[kept])
    return study.grouped({name: each.scores for name, each in batches.items()}) | {
        "accepted": accepted
    }


def _uniform(space: Space, count: int, rng: np.random.Generator) -> Plan:
    return Plan(space.uniform(rng, count))


def neighbourhoods(study: Study) -> Found:
    """Points within one step, on every axis, of three good points and three poor ones."""
    study.need_simulator()
    space, runs, scores = study.space, study.firsts, {}
    rng, count = study.lab.rng("neighbourhoods"), study.settings.neighbours
    order, starts = rng.permutation(len(runs)), list[int]()
    for number, multiple in enumerate(STARTS[: len(runs)]):
        order = order[~np.isin(order, starts)]
        starts.append(order[np.abs(runs.scores[order] - study.times(multiple)).argmin()])
        centre, reach = space.to_unit(runs.points[starts[-1:]]), space.unit_steps
        reach = np.where(space.step[space.free], 1.5 * reach, reach)  # to the neighbours' far sides
        ends = np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)
        points = space.from_unit(rng.uniform(*ends, (count, len(reach))))
        name = f"{number + 1}: around a score of {runs.scores[starts[-1]]:.4g}"
        lab = study.lab.part(number, len(STARTS))
        scores[name] = lab.scores("neighbours", points, "Sampling neighbourhoods")[:, 0]
    table = space.table(runs.points[starts], score=runs.scores[starts])
    return study.grouped(scores) | {"starts": table}


def rerun(study: Study, lab: Lab) -> tuple[Runs, np.ndarray]:
    """A sample of the points within three times the threshold, or else the best, and new scores."""
    settings, runs = study.settings, study.firsts
    near = max(int((runs.scores <= study.times(3)).sum()), settings.rerun_points)
    rows = lab.rng("rerun").permutation(np.argsort(runs.scores, kind="stable")[:near])
    chosen = runs[rows[: settings.rerun_points]]
    return chosen, lab.scores("rerun", chosen.points, "Rerunning", settings.reruns)


def replications(study: Study) -> Found:
    """How the best point's score varies, and how many points stay feasible when rerun."""
    study.need_simulator()
    lab, count = study.lab, study.settings.replicates
    best = lab.part(0, 5).scores("best", study.best[None], "Replicating the best", count)[0]
    chosen, again = rerun(study, lab.part(0.25, 1.25))
    labels = {"First run": chosen.scores, "Mean": again.mean(axis=1), "Maximum": again.max(axis=1)}
    unit = study.space.to_unit(chosen.points)
    relabelled = study.rates(labels).rename(columns={"runs": "points"})
    relabelled[["tp_share", "tn_share"]] = [
        held_out_rates(unit, each, study.threshold, lab.rng("relabel")) for each in labels.values()
    ]
    was = again[chosen.scores <= study.threshold] <= study.threshold
    return (
        study.grouped({"The best point": best})
        | {
            "best": study.space.table(study.best[None], score=[best.mean()]),
            "relabelled": relabelled,
            "reruns": pd.DataFrame(
                dict(zip(("score", "mean", "maximum"), labels.values(), strict=True))
            ),
        }
        | outcome(points=len(was), always=int(was.all(axis=1).sum()))
    )
