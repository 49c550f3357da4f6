"""The columns of a scan's tables."""

from dataclasses import replace

from analysis.place import frame
from analysis.results import Column, Schema, safe


def _derived(label: str, help: str = "") -> Column:
    return Column(label, "derived", "observed", help)


def _internal(*names: str) -> dict[str, Column]:
    return {name: Column(name, "safe", internal=True) for name in names}


CLUSTER = safe(cluster="Cluster")
POSITION = safe(x="X or longitude", y="Y or latitude")
COUNTS = {
    "observed": Column("Observed", "count"),
    "expected": frame.EXPECTED,
    "observed_over_expected": _derived("Observed / expected"),
    "relative_risk": _derived("Relative risk", "Risk inside divided by the risk outside"),
    "population": Column("At risk", "safe"),
}
PERIOD = safe(start="From", end="To") | _internal("first_step", "last_step")
CLUSTERS = {
    **CLUSTER,
    **safe(centre="Centre id", name="Centre", direction="Side", radius="Radius", areas="Areas"),
    **safe(axis_ratio="Axis ratio", angle="Angle"),
    **PERIOD,
    **COUNTS,
    "mean_inside": _derived("Mean inside"),
    "mean_outside": _derived("Mean outside"),
    "variance": _derived("Variance", "Around the two means"),
    "median_inside": _derived("Median inside", "Kaplan-Meier; blank if over half survive"),
    "median_outside": _derived("Median outside"),
    "llr": _derived("Score", "Log likelihood ratio"),
    "statistic": _derived("Penalised score", "What ranks ellipses and gives their p-values"),
    "p_value": _derived("P-value", "Rank among the random maps' best"),
    "p_gumbel": _derived("Gumbel p", "An approximation for p-values too small to rank"),
    "recurrence_interval": _derived(
        "Recurrence", "Chance gives such a cluster once in so many time units of surveillance"
    ),
    "members": Column("Members", "safe"),
    **_internal("track", "features"),
}
SHADING = frame.AREA | POSITION | COUNTS | {"mean": _derived("Mean")}
SCHEMA: Schema = {
    "clusters": CLUSTERS,
    "areas": SHADING | CLUSTER,
    "features": SHADING,
    "shading": SHADING,
    "outlines": _internal("features"),
    "left_out": frame.SCHEMA["left_out"],
    "shapes": frame.SCHEMA["shapes"],
    "null": safe(llr="Best score on a random map"),
    "radii": {
        "radius": Column("Radius", "safe"),
        "observed": Column("Cases in the best window", "count"),
        "llr": _derived("Best score at this radius"),
    },
    "steps": safe(step="Step", start="From", end="To", time="Time") | SHADING,
    "curves": CLUSTER | safe(step="Step", start="From", end="To") | SHADING,
    "categories": CLUSTER
    | safe(category="Category", pool="Pooled with", share_outside="Share outside")
    | COUNTS
    | {"share": _derived("Share inside")},
    "distributions": CLUSTER
    | safe(side="Side")
    | {name: Column(name.title(), "individual") for name in ("value", "share")},
    "gini": safe(share="Largest share", clusters="Significant clusters", gini="Gini", best="Best"),
    "gini_clusters": CLUSTERS,
    "borders": frame.AREA | safe(share="Share of samples") | CLUSTER,
    "border_features": frame.AREA | safe(share="Share of samples"),
    "replay": safe(as_of="As of", status="Status") | _internal("step", "signal") | CLUSTERS,
    "replay_dates": safe(step="Step", as_of="As of", time="Time", signals="Signals", new="New")
    | safe(recurrence_interval="Longest recurrence"),
    "records": {
        name: Column(name, "individual")
        for name in ("id", "step", "stratum", "cases", "people", "value", "mark")
    },
    "exposure": safe(id="Id", step="Step", expected="Expected"),
    "centres": POSITION,
    "summary": {
        **safe(areas="Areas", matched="Share of ids found in the boundaries", unit="Unit of radii"),
        **safe(level="Significance level", critical_llr="Score needed for significance"),
        **safe(steps="Time steps", time_unit="Time unit", max_duration="Longest cluster, in steps"),
        **safe(start="From", end="To", aggregated="Locations are added up for display"),
        **safe(square="Side of the map's squares", mean="Overall mean"),
        "cases": Column("Cases or people", "count"),
        **_internal("shown_category", "shown_from", "shown_to"),
    },
}
PERSONAL = {
    "clusters": ("centre", "name", "members"),
    "gini_clusters": ("centre", "name", "members"),
    "replay": ("centre", "name", "members"),
    "areas": ("id", "name", "x", "y"),
    "borders": ("id", "name"),
    "left_out": ("id", "name"),
}
OF_INDIVIDUALS: Schema = {
    table: {
        name: replace(column, kind="individual") if name in PERSONAL.get(table, ()) else column
        for name, column in columns.items()
    }
    for table, columns in SCHEMA.items()
}
"""For locations that may be people's homes."""
