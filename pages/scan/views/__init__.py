"""What the scan page says and draws."""

from functools import partial

from analysis.satscan.write import to_satscan
from analysis.scan.output.layers import to_gis
from components.tables import listing
from components.text import amount
from components.views import Chart, Export, Grid, Map, Section, Stops, Views
from pages.scan.views import charts, checks, cluster_map, inside, method, tables, words
from pages.scan.views.cluster_map import ClusterMap
from pages.scan.views.terms import Scan, period, radius, summary


def _stops(result: Scan) -> dict[str, Stops]:
    radii, settings = result.tables["radii"]["radius"].tolist(), result.settings
    limit = min(filter(None, (settings.max_radius, settings.max_report_radius)), default=None)
    labels = [radius(result, each) for each in radii[:-1]]
    labels.append(radius(result, limit) if limit else "No limit")
    marks = {at: amount(radii[at]) for at in charts.round_stops(radii[:-1], 8 - 3 * settings.timed)}
    return {
        "report_radius": Stops([*radii[:-1], None], labels, marks=marks),
        "step": _steps(result),
    }


def _steps(result: Scan) -> Stops:
    if not result.settings.timed:
        return Stops([None], [""])
    steps = result.tables["steps"]
    if result.settings.prospective:
        steps = steps.tail(max(result.settings.replays, summary(result, "max_duration")))
    labels = list(map(period, steps["start"], steps["end"]))
    every = -(-len(steps) // (3 if len(steps["start"].iat[0]) > 4 else 5))
    marks = {at: steps["start"].iat[at] for at in range(every // 3, len(steps) - every // 2, every)}
    return Stops([*steps["step"].tolist(), None], [*labels, "Any time"], marks=marks)


def _placed(result: Scan) -> bool:
    return result.settings.placed


def _timed(result: Scan) -> bool:
    return result.settings.timed


CLUSTERS = Section(
    "clusters",
    "Clusters",
    (
        Map(
            "map",
            "Clusters on the map",
            ClusterMap.of,
            "Solid outlines are significant, dotted ones are not. Borders are approximate, and a "
            "scan does not show a cause.",
            linked="clusters",
        ),
        Chart("curves", "Observed and expected over time", inside.curves, applies=_timed),
        Chart(
            "outcomes",
            "Inside and outside the clusters",
            inside.outcomes,
            applies=lambda result: not result.settings.of_cases,
        ),
        Chart(
            "profile",
            "Best score by radius",
            charts.score_by_radius,
            "Dots: each radius. Line: best so far.",
            applies=_placed,
        ),
        Chart("null", "Scores by chance", charts.null_distribution),
    ),
    (
        Grid("clusters", "Clusters", tables.columns, tables.rows, "cluster", "No clusters"),
        listing("categories", "Categories", applies=lambda result: "categories" in result.tables),
        listing("curves", "By time", applies=_timed),
        Grid("areas", "Areas", tables.columns, tables.rows, applies=_placed),
        Grid("left_out", "Left out", tables.columns, tables.rows, empty="Nothing was left out"),
    ),
    exports=(
        Export("SaTScan files", "satscan.zip", to_satscan),
        Export("GeoJSON", "clusters.geojson", partial(to_gis, driver="GeoJSON"), _placed),
        Export("GeoPackage", "clusters.gpkg", partial(to_gis, driver="GPKG"), _placed),
    ),
)
GINI = Section(
    "gini",
    "Best reporting size",
    (
        Map("gini-map", "Clusters at the best size", ClusterMap.of, draw=cluster_map.at_best_size),
        Chart("gini-chart", "Gini coefficient by reporting size", checks.gini_chart),
    ),
    (
        Grid("gini_clusters", "Clusters", tables.columns, tables.rows, empty="No clusters"),
        listing("gini", "Sizes"),
    ),
    checks.gini_sentence,
    applies=lambda result: "gini" in result.tables,
)
BORDERS = Section(
    "borders",
    "How sure are the borders?",
    (
        Map(
            "borders-map",
            "How often each place falls in a cluster",
            ClusterMap.of,
            "Darker is surer. The shares rank places; they are not probabilities.",
            size="tall",
            draw=cluster_map.sureness,
        ),
    ),
    (listing("borders", "Areas", checks.surest_first),),
    checks.borders_sentence,
    method="scan_borders",
    applies=lambda result: not result.settings.timed,
)
REPLAY = Section(
    "replay",
    "Replay",
    (
        Map("replay-map", "Signals as they stood", ClusterMap.of, draw=cluster_map.as_of),
        Chart(
            "replay-chart",
            "Strongest cluster at each step",
            checks.replay_chart,
            "Each dot is a scan of the data up to then. Late reports are counted as if known.",
        ),
    ),
    (Grid("replay", "Signals", tables.columns, tables.rows, empty="No signals"),),
    checks.replay_sentence,
    method="scan_replay",
    applies=lambda result: result.settings.prospective,
)
VIEWS = Views(
    words.headline,
    words.finding,
    words.totals,
    method.method,
    method.REFERENCES,
    sliders=("report_radius", "step"),
    stops=_stops,
    sections=(CLUSTERS, GINI, BORDERS, REPLAY),
    playable=("step",),
)
