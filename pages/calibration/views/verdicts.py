"""What each step found, in a sentence or two."""

import pandas as pd
from scipy.stats import binomtest

from analysis.errors import counted, listed
from components.text import amount, percent
from components.views import Result, summary


def _of(rows: pd.DataFrame) -> str:
    return f"{rows['feasible'].sum():,} of {rows['runs'].sum():,}"


def acceptance(result: Result) -> str:
    table = result.tables["groups"]
    others = " ".join(
        f"{row.group}: {row.feasible:,} of {row.runs:,}, with a best score of {amount(row.best)}."
        for row in table.iloc[1:].itertuples()
    )
    found, draws = table.at[0, "feasible"], table.at[0, "runs"]
    lower, upper = (100 * each for each in binomtest(found, draws).proportion_ci())
    share = summary(result, "uniform_share")
    search = f", where the search estimates {amount(100 * share, 2)}%" if share > 0 else ""
    return (
        f"Of uniform draws from these ranges, {_of(table.head(1))} were feasible: "
        f"{amount(lower, 2)} to {amount(upper, 2)}% (95% interval){search}. {others}"
    )


def neighbourhoods(result: Result) -> str:
    table, good = (
        result.tables["groups"],
        result.tables["starts"]["score"] <= summary(result, "threshold"),
    )
    parts = [
        f"Around {counted(rows.sum(), f'{kind} point')}, {_of(table[rows])} neighbours were "
        "feasible."
        for kind, rows in (("good", good), ("poor", ~good))
        if rows.any()
    ]
    return " ".join([*parts, "The slides found none around their poor points."])


def replications(result: Result) -> str:
    found, best = result.tables["outcome"].iloc[0], result.tables["groups"]
    text = (
        f"The best point scores {result.tables['best'].at[0, 'score']:.1f} on average, and is "
        f"feasible in {_of(best)} replications."
    )
    if not found["points"]:
        return text
    return text + (
        f" Of {counted(found['points'], 'point')} that were feasible at first, {found['always']} "
        f"stayed so in all {result.settings.reruns} reruns."
    )


def classifiers(result: Result) -> str:
    table, sizes = result.tables["classifiers"], result.tables["training"]["others"]
    best = table.loc[(table["tp_share"] + table["tn_share"]).idxmax()]
    return (
        f"One-sided sampling and Tomek links cut the infeasible runs from {sizes.iat[0]:,} to "
        f"{sizes.iat[-1]:,}. The best balance is that of {best['classifier']} "
        f"(training set: {best['training']}): it keeps {percent(best['tp_share'])} of the held-out "
        f"feasible points and rejects {percent(best['tn_share'])} of the others."
    )


def cascade(result: Result) -> str:
    points = result.tables["funnel"]["points"]
    text = (
        f"Of {points.iat[0]:,} uniform candidates, {points.iat[-1]:,} pass the cutting planes and "
        "three classifiers"
    )
    if not summary(result, "can_run"):
        return f"{text}. They are listed below, to be simulated."
    trials = result.tables["groups"]
    text += f". Simulated, {_of(trials[1:2])} were feasible (the slides had 195 of 220)."
    if len(trials) > 3:
        text += (
            f" Before the last classifier, {_of(trials[:1])} were with the given detection "
            f"parameters, and {_of(trials[3:])} with those estimated from feasible runs."
        )
    return text


def surrogate(result: Result) -> str:
    table = result.tables["groups"]
    proposal, start = table.iloc[0], table.iloc[1]
    gain, noise = (
        start["mean"] - proposal["mean"],
        2 * (start["error"] ** 2 + proposal["error"] ** 2) ** 0.5,
    )
    verdict = (
        "better than" if gain > noise else "worse than" if gain < -noise else "no different from"
    )
    published = f", and the published one {table.at[2, 'mean']:.1f}" if len(table) > 2 else ""
    return (
        f"On {proposal['runs']} fresh seeds the best proposal scores {proposal['mean']:.1f} on "
        f"average, {verdict} the best starting point, which scores {start['mean']:.1f}{published}."
    )


def islands(result: Result) -> str:
    found, table = result.tables["outcome"].iloc[0], result.tables["islands"]
    text = (
        f"At a unit of {counted(result.settings.unit, 'step')}, {found['points']:,} feasible "
        f"points form {counted(found['islands'], 'island')}, the largest with "
        f"{percent(table.at[0, 'points'] / found['points'])} of them."
    )
    if "inside_share" not in table:
        return text
    text += f" Of new runs inside it, {percent(table.at[0, 'inside_share'])} are feasible."
    if table["gap_share"].isna().all():
        return text
    inside, gap = table[["inside_share", "gap_share"]].mean()
    verdict = "are mostly the sample's" if gap > inside / 2 else "may be real"
    return text + (
        f" Halfway between islands {percent(gap)} are, against {percent(inside)} inside the "
        f"largest few: the gaps {verdict}."
    )


def importance(result: Result) -> str:
    table = result.tables["importance"]
    slight = table["parameter"][table["importance"] < 0.05 * table.at[0, "importance"]]
    strong = table["parameter"].head(max(1, min(3, len(table) - len(slight))))
    text = f"Within these ranges the score depends most on {listed(strong)}."
    return text + f" It hardly depends on {listed(slight)}." * bool(len(slight))
