"""What the calibration page says and draws."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from components.tables import listing, to_csv
from components.text import amount
from components.views import Chart, Export, Grid, Result, Section, Stops, Views, summary
from pages.breast_model.views import by_outcome, curves
from pages.breast_model.views.words import histories
from pages.calibration.views import points, search, steps, verdicts, words

CUTOFFS = 12


def _stops(result: Result) -> dict[str, Stops]:
    waves = Stops.up_to(summary(result, "waves"))
    threshold, lowest = summary(result, "threshold"), summary(result, "lowest_score")
    whole = threshold % 1 == lowest % 1 == 0 and threshold - lowest <= 3 * CUTOFFS
    count = math.ceil(threshold - lowest) if whole else CUTOFFS
    limits = (
        np.linspace(lowest, threshold, count, endpoint=False).tolist() if lowest < threshold else []
    )
    labels, table = [amount(each) for each in (*limits, threshold)], result.tables["parameters"]
    names = Stops(table["parameter"].tolist(), table["title"].tolist())
    return {
        "through": Stops([*waves.values, None], [*waves.labels, "All"], None, waves.marks),
        "cutoff": Stops([*limits, None], labels, None, dict(list(enumerate(labels))[::2])),
        "unit": Stops.up_to(10, 3),
        "across": names,
        "up": names,
    }


def _can_run(result: Result) -> bool:
    return bool(summary(result, "can_run"))


def _elsewhere(result: Result) -> bool:
    return not _can_run(result)


def _varied(name: str, result: Result) -> pd.DataFrame:
    """Without the parameters that are held, and the seeds."""
    table, free = result.tables[name], set(result.tables["parameters"]["parameter"])
    return table[
        [
            key
            for key in table
            if key in free or key in ("score", "wave", "weight", "predicted", "group")
        ]
    ]


def _points(name: str, title: str, **options: Any) -> Grid:
    return listing(name, title, partial(_varied, name), **options)


def _step(
    name: str,
    title: str,
    figures: Sequence[Chart],
    grids: Sequence[Grid],
    sentence: Callable[[Result], str],
    **options: Any,
) -> Section:
    return Section(name, title, figures, grids, sentence, method=f"calibration_{name}", **options)


SECTIONS = (
    Section(
        "search",
        "Search",
        [
            Chart("found", "Feasible points found", search.found),
            Chart("waves", "Scores of each wave", search.waves, "Medians and 95% ranges."),
        ],
        [
            listing("waves", "Waves"),
            _points("feasible", "Feasible points", empty="None yet"),
            _points("runs", "All runs"),
            listing("next_points", "Next points", applies=_elsewhere),
        ],
        words.search,
        exports=[
            Export(
                "Download the next points",
                "next_points.csv",
                lambda result: to_csv(result.tables["next_points"].drop(columns="predicted")),
                _elsewhere,
            )
        ],
    ),
    Section(
        "posterior",
        "Posterior",
        [
            Chart(
                "joint", "Joint posterior", search.joint, "The outline holds every feasible point."
            ),
            Chart("links", "Correlations in the posterior", search.correlations),
            Chart(
                "marginals",
                "Each parameter",
                search.marginals,
                "The dotted line is the published value, if there is one.",
                "tall",
            ),
        ],
        [
            listing(
                "parameters",
                "Parameters",
                lambda result: result.tables["parameters"].drop(columns="parameter"),
            )
        ],
        words.posterior,
        choices=("across", "up"),
    ),
    _step(
        "fit",
        "Fit",
        curves.of_histories("ensemble", "posterior's runs"),
        [listing("share_ranges", "LMP shares"), by_outcome("bands", "Bands")],
        partial(histories, "runs from the posterior, on fresh seeds"),
        applies=_can_run,
    ),
    _step(
        "acceptance",
        "Acceptance",
        [
            Chart(
                "uniform",
                "Scores of uniform draws",
                steps.scores,
                "Blue runs are feasible.",
                "wide",
            ),
            Chart(
                "accepted",
                "The accepted points",
                points.accepted,
                "The outline holds the search's feasible points.",
            ),
            Chart("agreement", "Both posteriors", steps.agreement, "Means and 95% ranges."),
        ],
        [listing("groups", "Samples"), _points("accepted", "Accepted points", empty="None")],
        verdicts.acceptance,
        applies=_can_run,
    ),
    _step(
        "neighbourhoods",
        "Neighbours",
        [
            Chart(
                "around",
                "Scores within one step of six points",
                steps.scores,
                "Blue runs are feasible.",
                "tall",
            )
        ],
        [listing("groups", "Neighbourhoods"), _points("starts", "The six points")],
        verdicts.neighbourhoods,
        applies=_can_run,
    ),
    _step(
        "replications",
        "Replications",
        [
            Chart("again", "The best point's scores", steps.scores, "Blue runs are feasible."),
            Chart("reruns", "A first score against reruns", steps.reruns, "Dotted: the limit."),
            curves.of_histories("best", "best point's replications")[0],
        ],
        [listing("relabelled", "Relabelled"), _points("best", "The best point")],
        verdicts.replications,
        applies=_can_run,
    ),
    _step(
        "classifiers",
        "Classifiers",
        [
            Chart(
                "training",
                "Refining the training set",
                points.training,
                "Runs that look mixed here differ on the other axes.",
            ),
            Chart(
                "rates",
                "On held-out runs",
                steps.rates,
                "Open marks learnt from all runs, filled ones from the refined set.",
            ),
        ],
        [listing("classifiers", "Rates"), listing("training", "Training sets")],
        verdicts.classifiers,
    ),
    _step(
        "cascade",
        "Cascade",
        [
            Chart(
                "planes",
                "Cutting planes",
                partial(points.planes, 1),
                "Candidates outside any such outline are dropped.",
            ),
            Chart("more_planes", "In another projection", partial(points.planes, 2)),
            Chart("funnel", "Candidates left", steps.funnel),
            Chart("trials", "Feasible when simulated", steps.trials, applies=_can_run),
        ],
        [
            listing("funnel", "Stages"),
            _points("survivors", "Survivors", empty="None"),
            listing("groups", "Trials", applies=_can_run),
            listing("held", "Detection parameters", applies=lambda result: "held" in result.tables),
        ],
        verdicts.cascade,
    ),
    _step(
        "surrogate",
        "Surrogate",
        [
            Chart(
                "confirmed",
                "Promised and confirmed",
                steps.confirmed,
                "Proposals from the surrogate of the mean.",
            ),
            Chart(
                "trade_off",
                "Starting points against refinements",
                steps.trade_off,
                "The best confirmed mean so far.",
            ),
            Chart(
                "slices",
                "The surrogate's mean score through the best proposal",
                steps.slices,
                size="tall",
            ),
        ],
        [
            listing("groups", "On fresh seeds"),
            listing("objectives", "Objectives"),
            _points("optima", "Their parameters"),
            listing("proposals", "Proposals"),
        ],
        verdicts.surrogate,
        applies=_can_run,
    ),
    _step(
        "islands",
        "Islands",
        [
            Chart(
                "archipelago",
                "The feasible points, by island",
                points.islands,
                "Islands that overlap here are apart on other axes.",
            ),
            Chart(
                "by_unit",
                "Islands by grid unit",
                steps.by_unit,
                "Real islands stay apart as points are added.",
            ),
        ],
        [
            listing("islands", "Largest islands"),
            listing("by_unit", "By unit"),
            _points("members", "Members"),
        ],
        verdicts.islands,
        sliders=("unit",),
    ),
    _step(
        "importance",
        "Importance",
        [
            Chart("ranking", "Permutation importance", steps.importance),
            Chart(
                "elimination",
                "Backward elimination",
                steps.elimination,
                "Each bar lacks its own parameter and all above it.",
            ),
        ],
        [listing("importance", "Importance"), listing("elimination", "Elimination")],
        verdicts.importance,
    ),
)
VIEWS = Views(
    words.headline,
    words.finding,
    words.totals,
    words.method,
    words.REFERENCES,
    sliders=("through", "cutoff", "unit"),
    stops=_stops,
    sections=SECTIONS,
    playable=("through",),
)
