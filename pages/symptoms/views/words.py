"""The finding, the profiles and the method, in sentences."""

import numpy as np
from scipy.special import expit, logit

from analysis.errors import counted, listed
from analysis.symptoms.settings import METHOD_NAMES
from components.text import amount, p_value, percent
from components.views import Result, summary
from pages.symptoms.views.profiles import values

REFERENCES = (
    "Papachristou N, Miaskowski C, Barnaghi P and others (2016). Comparing machine learning "
    "clustering with latent class analysis on cancer symptoms data.",
    "Bootstrap test: McLachlan (1987). Residuals: Oberski and others (2013). Covariates: Vermunt "
    "(2010). Outcomes: Bolck, Croon and Hagenaars (2004). Stability: Hennig (2007).",
    "k-modes is finished by the package kmodes; the other four algorithms are scikit-learn's.",
)
STANDS_OUT, CROSSING = 0.08, 0.1


def p_phrase(result: Result, p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p, result.settings.level)}"


def preferred(result: Result, criterion: str = "bic") -> int:
    fit = result.tables["fit"]
    return int(fit["classes"][fit[criterion].where(fit["identified"]).idxmin()])


def headline(result: Result) -> str:
    count, best, algorithm = (
        summary(result, "clusters"),
        preferred(result),
        summary(result, "algorithm"),
    )
    shown = (
        f"{count} latent classes"
        if algorithm == "lca"
        else f"{count} {METHOD_NAMES[algorithm]} clusters"
    )
    if _too_few(result):
        return f"Too few patients to tell groups apart; {shown} shown"
    if best == 1:
        return f"No evidence of distinct groups of patients; {shown} shown"
    if best == result.tables["fit"]["classes"].iat[-1]:
        return f"{shown} of patients; BIC prefers {best} classes, the most that were fitted"
    agreed = best == count and algorithm == "lca"
    return f"{shown} of patients" + (
        ", as BIC prefers" if agreed else f"; BIC prefers {best} classes"
    )


def finding(result: Result) -> str:
    clusters, items = result.tables["clusters"], summary(result, "items")
    (first, last), burden = _labels(result)[:: len(clusters) - 1], clusters["burden"].tolist()
    if summary(result, "binary"):
        text = (
            f"{first} has {amount(burden[0], 2)} of the {items} symptoms on average, and {last} "
            f"has {amount(burden[-1], 2)}."
        )
    elif summary(result, "graded"):
        text = (
            f"With each of {items} items scored from 0 to 1, {first} totals "
            f"{amount(burden[0], 2)} on average, and {last} totals {amount(burden[-1], 2)}."
        )
    else:
        text = f"The answers have no order, so the groups go by size, from {first} to {last}."
    return " ".join([text, *result.tables["doubts"]["text"]])


def _labels(result: Result) -> list[str]:
    clusters = result.tables["clusters"]
    return [
        f"{name} ({percent(share)})"
        for name, share in zip(clusters["name"], clusters["share"], strict=True)
    ]


def profiles(result: Result) -> str:
    """What marks each cluster, beyond chance and beyond its place on a scale of severity."""
    whole, matrix = values(result)
    clusters, own = result.tables["clusters"], matrix[1:]
    if preferred(result) == 1 or _too_few(result):
        return "Chance alone can give profiles like these: any table can be cut into groups."
    chance = STANDS_OUT + 1 / np.sqrt(clusters["patients"].to_numpy()[:, None].clip(1))
    rising = own[np.argsort(own.sum(axis=1))]
    crossed = (np.maximum.accumulate(rising) - rising).max(axis=0) > CROSSING
    ladder = summary(result, "graded") and np.mean(rising[0] > rising[-1] + CROSSING) < 0.1
    expected = np.array([_on_ladder(rising, row.sum()) for row in own]) if ladder else matrix[0]
    parts, items = [], whole["item"].to_numpy()
    for name, excess in zip(clusters["name"], own - expected - chance, strict=True):
        if marks := [items[at] for at in np.argsort(-excess)[:3] if excess[at] > 0]:
            parts.append(f"{name} stands out for {listed(marks)}.")
    if parts:
        return " ".join(parts[:4])
    if ladder and crossed.mean() < 0.25 and (np.abs(own - expected) < chance).all():
        return (
            "The profiles run side by side: the groups differ in how much they have, more than in "
            "what. They may be stretches of one scale of severity, and not kinds of patient."
        )
    return "No symptom marks any one group."


def _on_ladder(rising: np.ndarray, burden: float) -> np.ndarray:
    """The profile with this burden on the way, in logits, from the lowest to the highest."""
    low, high = logit(rising[[0, -1]].clip(0.02, 0.98))
    way = expit(low + np.linspace(-0.5, 1.5, 81)[:, None] * (high - low))
    return way[np.abs(way.sum(axis=1) - burden).argmin()]


def _too_few(result: Result) -> bool:
    return bool(result.tables["fit"]["parameters"].iat[1] >= summary(result, "patients"))


def totals(result: Result) -> str:
    patients, items = summary(result, "all_patients"), summary(result, "all_items")
    return f"{counted(patients, 'patient')} and {counted(items, 'item')}"


def method(result: Result) -> list[str]:
    starts = result.settings.starts
    search = (
        f"from {counted(starts, 'random start')}"
        if starts
        else "from many random starts, of which the best are run to convergence"
    )
    return [
        "Patients are clustered, not symptoms, except in the symptom tree. Latent class analysis "
        "assumes that within a class the items are independent, and that blanks are missing at "
        f"random. It was fitted by maximum likelihood {search} (seed {result.settings.seed}). Each "
        "patient is assigned to the likeliest class, and classes are numbered by their mean "
        "burden over all items.",
        "The five algorithms take the patients without blanks. They are ranked by silhouette, "
        "with the Jaccard distance for yes/no items and else the share of differing answers. A "
        "silhouette is no test, and none of the algorithms aims to raise it.",
        "Classes are compared on covariates and outcomes in three steps, which allows for wrong "
        "assignments. Those p-values hold for a number of classes and a minimum prevalence that "
        "were chosen first: moving the sliders until one is small makes it meaningless.",
    ]
