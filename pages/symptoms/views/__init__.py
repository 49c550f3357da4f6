"""What the symptom clusters page says and draws."""

import pandas as pd

from analysis.symptoms.settings import ALGORITHMS
from components.tables import listing, listings
from components.views import Chart, Map, Result, Section, Stops, Views, summary
from pages.symptoms.views import areas, checks, models, profiles, verdicts, words


def _stops(result: Result) -> dict[str, Stops]:
    counts = range(2, result.tables["fit"]["classes"].max() + 1)
    numbers = [str(count) for count in counts]
    stops = result.tables["stops"]
    shares = stops["min_prevalence"].tolist()
    return {
        "clusters": Stops(
            list(counts), numbers, summary(result, "clusters"), dict(enumerate(numbers))
        ),
        "min_prevalence": Stops(
            shares,
            [
                f"{share:.0%}: {items} items"
                for share, items in zip(shares, stops["items"], strict=True)
            ],
            result.settings.min_prevalence or 0.0,
            {at: f"{share:.0%}" for at, share in enumerate(shares)},
            costly=not stops["ready"].all(),
        ),
        "names": Stops((), ()),
        "against": Stops(list(ALGORITHMS), list(ALGORITHMS.values())),
        "similarity": Stops(("tetrachoric", "jaccard"), ("Tetrachoric correlation", "Jaccard")),
        "mapped": Stops.up_to(counts[-1]),
    }


def _members(result: Result) -> pd.DataFrame:
    return result.tables["memberships"].filter(["row", "id", "cluster", "name", "probability"])


def _criteria(result: Result) -> pd.DataFrame:
    return result.tables["fit"].drop(columns=["caic", "g2", "starts", "converged", "identified"])


def _ranked(result: Result) -> pd.DataFrame:
    table = result.tables["ranking"].drop(columns="silhouette_error")
    table = table[table["clusters"] == summary(result, "clusters")].drop(columns="clusters")
    return table.assign(algorithm=table["algorithm"].map(words.METHOD_NAMES))


SECTIONS = (
    Section(
        "profiles",
        "Profiles",
        [Chart("profile", "Symptoms in each group of patients", profiles.profile, size="tall")],
        [
            *listings(clusters="Clusters", profiles="Profiles", items="Items"),
            listing("memberships", "Memberships", _members),
        ],
        words.profiles,
        choices=("names",),
    ),
    Section(
        "count",
        "How many",
        [
            Chart("criteria", "Information criteria", models.criteria, "Lower is better."),
            Chart(
                "separation",
                "Separation and the smallest class",
                models.separation,
                "Entropy says how clear the classes are, not how many there are.",
            ),
        ],
        [listing("fit", "Latent class models", _criteria)],
        verdicts.count,
    ),
    Section(
        "test",
        "Bootstrap test",
        [
            Chart(
                "ratios",
                "The gain from one more class, beside that in samples without it",
                models.ratios,
                size="wide",
            )
        ],
        listings(tests="Tests"),
        verdicts.test,
        method="lca_test",
    ),
    Section(
        "diagnostics",
        "Diagnostics",
        [
            Chart("certainty", "How certain the assignments are", models.certainty),
            Chart(
                "pairs",
                "Pairs of items that the classes explain worst",
                models.residuals,
                "Items that go together within classes can create classes that are not there.",
            ),
        ],
        listings(classification="Classification", residuals="Residuals", probabilities="Estimates"),
        verdicts.diagnostics,
        method="lca_diagnostics",
    ),
    Section(
        "covariates",
        "Covariates",
        [
            Chart("odds", "Odds of each class against the first", models.odds),
            Chart("means", "Outcomes and covariates by class", models.means),
        ],
        [
            listing(name, title, empty="Choose covariates or outcomes under Columns.")
            for name, title in (
                ("associations", "Tests"),
                ("predictors", "Odds ratios"),
                ("means", "Means"),
                ("differences", "Differences"),
            )
        ],
        verdicts.covariates,
    ),
    Section(
        "algorithms",
        "Five algorithms",
        [
            Chart(
                "ranking",
                "Mean silhouette",
                checks.ranking,
                "Higher is better. Under 0.25, clusters overlap widely.",
            ),
            Chart("cross", "The algorithm against latent classes", checks.cross_table),
            Chart("rival", "Symptoms in the algorithm's clusters", profiles.profile, size="tall"),
            Chart(
                "silhouettes",
                "Each patient's silhouette",
                checks.silhouettes,
                "Below zero, a patient is nearer to another cluster.",
                "wide",
            ),
        ],
        [
            listing("ranking", "Ranking", _ranked),
            *listings(cross="Cross-table", profiles="Profiles"),
        ],
        verdicts.algorithms,
        choices=("against",),
        method="symptom_comparison",
    ),
    Section(
        "stability",
        "Stability",
        [
            Chart(
                "overlaps",
                "How well each cluster returns when patients are resampled",
                checks.stability,
                "A mean of 0.75 or more is stable; 0.5 or less is dissolved.",
                "wide",
            )
        ],
        listings(stability="Stability"),
        verdicts.stability,
        method="symptom_stability",
    ),
    Section(
        "tree",
        "Symptom tree",
        [
            Chart(
                "dendrogram",
                "Symptoms that occur together",
                checks.dendrogram,
                "Numbers give the share of resamples with exactly that group, if over half.",
                "tall",
            )
        ],
        listings(tree="Groups", likeness="Pairs"),
        verdicts.tree,
        choices=("similarity",),
        method="symptom_tree",
    ),
    Section(
        "areas",
        "Map",
        [Map("map", "Each area's share of patients in a cluster", areas.ShareMap.of, size="tall")],
        [listing("areas", "Areas", empty="Choose an area under Columns.")],
        areas.sentence,
        choices=("mapped",),
    ),
)
VIEWS = Views(
    words.headline,
    words.finding,
    words.totals,
    words.method,
    words.REFERENCES,
    sliders=("clusters", "min_prevalence"),
    stops=_stops,
    sections=SECTIONS,
)
