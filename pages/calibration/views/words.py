"""A calibration's search in sentences."""

from analysis.errors import counted, listed
from components.text import amount, percent
from components.views import Result, summary
from pages.breast_model.views.words import REFERENCES as SLIDES
from pages.calibration.views.search import has_posterior

REFERENCES = SLIDES


def headline(result: Result) -> str:
    found, runs = summary(result, "feasible"), counted(summary(result, "runs"), "run")
    return (
        f"{counted(found, 'feasible point')} in {runs}" if found else f"No feasible point in {runs}"
    )


def finding(result: Result) -> str:
    limit, share = amount(summary(result, "limit")), summary(result, "uniform_share")
    if not summary(result, "feasible"):
        return (
            f"A fit scores {limit} or less, and the best run so far scored "
            f"{amount(summary(result, 'lowest_score'))}."
        )
    text = f"Each scored {limit} or less."
    aimed = summary(result, "limit") == summary(result, "threshold")
    if aimed and (surest := summary(result, "surest")):
        hits = percent(summary(result, "surest_feasible") / surest)
        slides = "; the slides had 195 of 220, 89%" * bool(summary(result, "can_run"))
        text += (
            f" So did {summary(result, 'surest_feasible'):,} of the {surest:,} surest points "
            f"({hits}{slides})."
        )
    if aimed and (fresh := summary(result, "fresh")):
        kept = percent(summary(result, "fresh_feasible") / fresh)
        text += (
            f" Of {counted(fresh, 'feasible point')} rerun on fresh seeds, {kept} stayed feasible."
        )
    if share > 0 and has_posterior(result):
        text += f" About 1 uniform draw in {amount(1 / share, 2)} is feasible."
    return text


def totals(result: Result) -> str:
    return counted(len(result.tables["parameters"]), "parameter")


def search(result: Result) -> str:
    if summary(result, "can_run"):
        return (
            "The first wave is uniform. Each later one fits a kriging surrogate to all runs so "
            "far, and simulates where it looks promising. The last two take the surest points, "
            "and rerun feasible ones."
        )
    if result.tables["next_points"].empty:
        return "Every promising point of the grid has been run. Give finer ranges to go on."
    return (
        f"Download the {counted(len(result.tables['next_points']), 'next point')} from the table "
        "below, run them, and add them with their scores to your file. Keep their wave and weight."
    )


def posterior(result: Result) -> str:
    if not has_posterior(result):
        remedy = (
            "Continue the search."
            if summary(result, "can_run")
            else "Say that the runs were drawn uniformly, if they were, or run the next points."
        )
        return (
            "No spread is quoted: points chosen for their promise are not a posterior, and too few "
            f"feasible ones carry weights. {remedy}"
        )
    table, pairs = result.tables["parameters"].set_index("parameter"), result.tables["pairs"]
    left = (table["upper"] - table["lower"]) / (table["highest"] - table["lowest"])
    at_an_end = (table["upper"] == table["lowest"]) | (table["lower"] == table["highest"])
    narrow = left[(left <= 0.75) & ~at_an_end].sort_values().index
    text = (
        f"Weighted, the runs are worth {summary(result, 'effective'):,.0f} accepted draws from a "
        "uniform prior. "
    )
    text += (
        f"The data narrow {listed(table['title'][narrow])}."
        if len(narrow)
        else "No single range narrows much."
    )
    pairs = pairs[pairs["across"] != pairs["up"]]
    if len(pairs) and (sizes := pairs["correlation"].abs()).max() >= 0.5:
        closest = pairs.loc[sizes.idxmax()]
        titles = listed(table["title"][closest[["across", "up"]].tolist()])
        text += f" Most closely tied are {titles} (correlation {closest['correlation']:.2f})."
    return text


def method(result: Result) -> list[str]:
    return [
        "Acceptance sampling draws parameters uniformly and keeps the feasible runs, which form a "
        "posterior. The search reaches the same posterior with fewer runs: it simulates each "
        "candidate with a known probability, higher where a surrogate expects a fit, and weights "
        "it by the reciprocal. The surest points and the reruns have no weight, and stay out of "
        f"every spread. The seed is {result.settings.seed}.",
        "The posterior holds the parameters that fit within these ranges, if the model is right. "
        "Classifiers and the surrogate's ranking of parameters are judged on 30% of the runs, "
        "which they have not seen. Those runs lie near the feasible ones, and are harder to tell "
        "apart than uniform draws.",
    ]
