"""The tables of any grouping: its sizes, profiles, members, silhouettes and areas."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.results import Column, safe
from analysis.symptoms.settings import MOST_CLUSTERS
from analysis.symptoms.shown import CLUSTER, PATIENTS, Makers, Shown
from analysis.symptoms.solutions import Grouping
from analysis.symptoms.study import Selection

WHOLE_SAMPLE = "Whole sample"
SHARE = Column("Share", "derived", "patients")
FIT = safe(clusters="Clusters", mismatches="Mismatches", silhouette="Silhouette") | safe(
    silhouette_error="Its sampling error",
    silhouette_with_symptoms="Silhouette without symptom-free patients",
)
PROFILES = {
    **safe(item="Item", subscale="Subscale"),
    **CLUSTER,
    "value": Column("Occurrence or score", "derived", "patients", "From 0 to 1."),
    "patients": Column("Patients", "count", internal=True),
}
SCHEMA = {
    "clusters": {
        **CLUSTER,
        "patients": Column("Patients", "count", help="Those assigned to it."),
        "share": SHARE,
        "burden": Column("Mean burden", "derived", "patients", "Symptoms, or scores from 0 to 1."),
    },
    "profiles": PROFILES,
    "memberships": {
        name: Column(label, "individual")
        for name, label in (
            ("row", "Row"),
            ("id", "Record id"),
            ("cluster", "Number"),
            ("name", "Name"),
            ("probability", "Its probability"),
            *((f"probability_{k}", f"P(class {k})") for k in range(1, MOST_CLUSTERS + 1)),
        )
    },
    "silhouettes": {
        **CLUSTER,
        "patients": PATIENTS,
        "silhouette": Column("Silhouette", "individual"),
    },
    "areas": {
        **safe(area="Area", area_name="Area name"),
        **CLUSTER,
        "patients": PATIENTS,
        "total": Column("Of patients", "count"),
        "share": SHARE,
        "lower_share": Column("From", "derived", "patients", "Wilson's interval."),
        "upper_share": Column("To", "derived", "patients"),
    },
    "shapes": safe(id="Id", name="Name", x="X", y="Y", geometry="Outline", series="Area"),
    "items": {
        **safe(item="Item", subscale="Subscale", kind="Kind", answers="Answers", kept="Kept"),
        "patients": Column("With the symptom", "count"),
        "share": Column("Prevalence", "derived", "patients"),
        "blanks": Column("Blank", "count"),
    },
}


def makers(shown: Shown) -> Makers:
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "clusters": partial(_clusters, shown),
        "profiles": partial(profiles, shown.grouping, shown.names),
        "memberships": partial(_memberships, shown),
        "silhouettes": lambda: silhouettes(shown.grouping, shown.names),
        "areas": partial(_areas, shown),
        "items": partial(_items, shown),
    }
    return tables | ({} if shown.study.shapes is None else {"shapes": shown.study.shapes.copy})


def fit_row(grouping: Grouping) -> dict[str, float]:
    found = grouping.silhouettes
    values = (grouping.count, grouping.mismatches, found.mean, found.error, found.with_symptoms)
    return dict(zip(FIT, values, strict=True))


def points(selection: Selection) -> tuple[list[str], list[str], np.ndarray]:
    """A profile's labels and subscales, and the matrix that makes it from answers' probabilities.

    An item with an order gives one point, its mean score; a nominal one gives one for each answer.
    """
    labels, subscales, rows = list[str](), list[str](), list[np.ndarray]()
    patterns = selection.patterns
    for item, first in zip(selection.items, patterns.edges, strict=False):
        nominal = item.kind == "nominal"
        own = [f"{item.name}: {label}" for label in item.labels] if nominal else [item.name]
        row = np.zeros((len(own), len(patterns.item)))
        row[:, first : first + len(item.labels)] = np.eye(len(own)) if nominal else item.scores
        labels, subscales, rows = labels + own, subscales + [item.subscale] * len(own), [*rows, row]
    return labels, subscales, np.vstack(rows)


def profiles(grouping: Grouping, names: np.ndarray) -> pd.DataFrame:
    """The whole sample is cluster 0."""
    labels, subscales, matrix = points(grouping.selection)
    patterns = grouping.selection.patterns
    shares = np.column_stack([patterns.shares(patterns.totals), grouping.probabilities])
    cluster = np.repeat(np.arange(grouping.count + 1), len(labels))
    columns = {
        "item": labels * (grouping.count + 1),
        "subscale": subscales * (grouping.count + 1),
        "cluster": cluster,
        "name": np.append(WHOLE_SAMPLE, names)[cluster],
        "value": (matrix @ np.nan_to_num(shares)).T.ravel(),
        "patients": np.append(patterns.patients, grouping.sizes)[cluster],
    }
    return pd.DataFrame(columns)


def silhouettes(grouping: Grouping, names: np.ndarray) -> pd.DataFrame:
    """A row for each set of answers, falling within each cluster."""
    grouping = grouping.on_complete_rows() if grouping.latent else grouping
    if not len(grouping.labels):
        return pd.DataFrame(columns=list(SCHEMA["silhouettes"]))
    found = grouping.silhouettes
    order = np.lexsort((-found.values, grouping.labels[found.at]))
    cluster = grouping.labels[found.at[order]]
    named = {"cluster": cluster + 1, "name": names[cluster]}
    return pd.DataFrame(
        named | {"patients": found.weights[order], "silhouette": found.values[order]}
    )


def _clusters(shown: Shown) -> pd.DataFrame:
    grouping = shown.grouping
    scores = np.nan_to_num(np.concatenate([item.scores for item in grouping.selection.items]))
    sizes = {"patients": grouping.sizes, "share": grouping.shares}
    burden = scores @ np.nan_to_num(grouping.probabilities)
    return pd.DataFrame(shown.label(np.arange(shown.count)) | sizes | {"burden": burden})


def _memberships(shown: Shown) -> pd.DataFrame:
    """A row for each of the table's, blank for patients who were left out."""
    study, grouping = shown.study, shown.grouping
    cluster = grouping.by_row
    columns = {"row": study.table.rows} | ({} if study.ids is None else {"id": study.ids.array})
    columns["cluster"] = pd.arrays.IntegerArray(cluster + 1, cluster < 0)
    columns["name"] = pd.array([*shown.names, None], str).take(cluster)
    if grouping.latent:
        blank = np.full(shown.count, np.nan)
        posterior = np.vstack([grouping.latent.posterior, blank])[grouping.selection.pattern]
        columns["probability"] = posterior.max(axis=1)
        columns |= {f"probability_{k}": column for k, column in enumerate(posterior.T, 1)}
    return pd.DataFrame(columns)


def _items(shown: Shown) -> pd.DataFrame:
    kept, answered = set(shown.study.common(shown.settings.min_prevalence)), shown.study.answered
    rows = [
        (
            *(item.name, item.subscale, item.kind, "; ".join(item.labels), at in kept),
            item.affected,
            *(item.prevalence, np.count_nonzero(item.codes[answered] < 0)),
        )
        for at, item in enumerate(shown.study.items)
    ]
    return pd.DataFrame(rows, columns=list(SCHEMA["items"]))


def _areas(shown: Shown) -> pd.DataFrame:
    study, cluster = shown.study, shown.grouping.by_row
    areas = pd.Series("", range(len(cluster)), str) if study.areas is None else study.areas
    used = (areas != "").to_numpy() & (cluster >= 0)
    area, ids = areas[used].factorize(sort=True)
    counts = np.bincount(area * shown.count + cluster[used], minlength=len(ids) * shown.count)
    total = np.repeat(np.bincount(area, minlength=len(ids)), shown.count)
    z = ndtri(1 - shown.settings.level / 2)
    centre = (counts + z**2 / 2) / (total + z**2)
    margin = z * np.sqrt(counts * (total - counts) / total + z**2 / 4) / (total + z**2)
    columns = {"area": ids.repeat(shown.count)}
    if study.shapes is not None:
        columns["area_name"] = columns["area"].map(study.shapes.set_index("id")["name"])
    columns |= shown.label(np.tile(np.arange(shown.count), len(ids)))
    columns |= {"patients": counts, "total": total, "share": counts / total}
    bounds = {"lower_share": (centre - margin).clip(0), "upper_share": (centre + margin).clip(0, 1)}
    return pd.DataFrame(columns | bounds)
