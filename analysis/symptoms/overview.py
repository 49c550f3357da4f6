"""What the page shows first, with every stop of its sliders fitted ahead."""

from functools import partial

import pandas as pd

from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.results import Result, safe
from analysis.symptoms import classes, colours, covariates, latent, report
from analysis.symptoms.settings import SymptomSettings
from analysis.symptoms.shown import Shown
from analysis.symptoms.solutions import Solutions

PREVALENCES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
LIVE_UP_TO = 100_000  # patterns times items; past it only the prevalence asked for is fitted
SCHEMA = {
    **report.SCHEMA,
    **classes.SCHEMA,
    **covariates.SCHEMA,
    "stops": safe(min_prevalence="Minimum prevalence", items="Items", ready="Fitted ahead"),
}


def _stops(solutions: Solutions, settings: SymptomSettings) -> pd.DataFrame:
    """The prevalences that leave enough items for two classes."""
    study, asked = solutions.study, settings.min_prevalence or 0.0
    whole = study.selection(None)
    small = len(whole.patterns) * len(whole.items) <= LIVE_UP_TO
    rows = [
        (share, kept, small or share == asked)
        for share in sorted({*PREVALENCES, asked})
        if (kept := len(study.common(share))) >= 3 or share == asked
        if share == asked or not small or not latent.obstacle(study.selection(share).patterns, 2)
    ]
    return pd.DataFrame(rows, columns=list(SCHEMA["stops"]))


def compute(solutions: Solutions, settings: SymptomSettings, runner: Runner) -> None:
    if cause := latent.obstacle(solutions.study.selection(settings.min_prevalence).patterns, 2):
        raise InputError(f"{cause}, even for two classes. Add items.", "items")
    stops = _stops(solutions, settings).query("ready").drop_duplicates("items")
    others = [settings.algorithm] * (settings.algorithm != "lca")
    parts = len(stops) * (1 + len(others))
    for number, share in enumerate(stops["min_prevalence"]):
        at = settings.model_copy(update={"min_prevalence": share})
        counts, first = solutions.class_counts(at), number * (1 + len(others))
        solutions.fit_classes(at, counts, runner.part(first, parts))
        solutions.fit_clusters(at, others, counts[1:], runner.part(first + 1, parts))
    colours.reference(solutions, settings.most_clusters)
    result(solutions, settings)  # an algorithm that cannot run says so now


def result(solutions: Solutions, settings: SymptomSettings) -> Result[SymptomSettings]:
    count = settings.clusters or max(2, solutions.lowest_bic(settings))
    shown = Shown(solutions, settings, settings.algorithm, count)
    stops = partial(_stops, solutions, settings)
    makers = {**report.makers(shown), **classes.makers(shown), **covariates.makers(shown)}
    return shown.result(makers | {"stops": stops}, SCHEMA)
