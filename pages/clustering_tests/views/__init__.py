"""What the clustering tests page says and draws."""

from functools import partial

import pandas as pd

from analysis.spatial.settings import NAMES
from components.area_map import AreaMap
from components.tables import listing, listings, relabelled
from components.text import amount, short
from components.views import Chart, Grid, Map, Result, Section, Stops, Views, summary
from pages.clustering_tests.views import charts, layers, words


def _ladder(values: list[float], start: float | None, unit: str) -> Stops:
    if not values:
        return Stops([None], [""])
    labels = [f"{amount(value)} {unit}".strip() for value in values]
    every = 1 + (len(values) > 6)
    return Stops(
        values, labels, start, {at: short(values[at]) for at in range(0, len(values), every)}
    )


def _stops(result: Result) -> dict[str, Stops]:
    scales, tests = result.tables["scales"], result.tables["tests"]

    def tried(names: list[str], unit: str) -> Stops:
        values = scales.loc[scales["test"].isin(names), "parameter"].unique().tolist()
        return _ladder(
            values, next(iter(tests.loc[tests["test"].isin(names), "parameter"]), None), unit
        )

    radii, unit = result.tables["radii"]["radius"].tolist(), summary(result, "unit")
    names = result.tables["site_names"]["site"].tolist()
    return {
        "people": tried(
            ["cuzick_edwards", "cepp"], "" if summary(result, "counted") == "people" else "expected"
        ),
        "cluster_cases": tried(["besag_newell"], ""),
        "scale": tried(["tango_eet"], unit),
        "radius": _ladder(radii, radii[len(radii) // 2], unit),
        "site": Stops(names, names),
    }


_named = partial(relabelled, column="test", labels=NAMES)


def _clusters(name: str, title: str) -> Grid:
    def shown(result: Result) -> pd.DataFrame:
        return result.tables[name].drop(columns=["members", "centre"])

    return listing(name, title, shown, empty="No window")


SECTIONS = (
    Section(
        "global",
        "Global tests",
        [
            Chart(
                "null",
                "Each statistic beside its values on random maps",
                charts.null_distributions,
                "To the right is more clustering. Arrows lie beyond the edge.",
            ),
            Chart(
                "curves",
                "P-value by window and distance",
                charts.p_curves,
                "Solid lines allow for trying every value; dotted ones do not.",
            ),
        ],
        [
            _named("tests", "Tests"),
            _named("scales", "Every k and λ"),
            listing("left_out", "Left out", empty="Nothing was left out"),
        ],
    ),
    Section(
        "detection",
        "Where",
        [
            Map(
                "turnbull",
                "Turnbull's CEPP",
                AreaMap.of,
                "Solid outlines are significant, allowing for every size tried.",
                draw=layers.cepp,
            ),
            Map(
                "besag",
                "Besag-Newell",
                AreaMap.of,
                "Each window is tested alone, so some appear by chance.",
                draw=layers.besag_newell,
            ),
        ],
        [
            _clusters("cepp", "Turnbull"),
            _clusters("besag_newell", "Besag-Newell"),
            *listings(areas="Areas"),
        ],
        words.detection,
    ),
    Section(
        "focused",
        "Around a site",
        [
            Map(
                "site_map",
                "The site",
                AreaMap.of,
                "Click to place it; shift-click to draw a line. Rates are hidden here on purpose.",
                draw=layers.site,
            ),
            Chart("risk", "Risk by distance", charts.risk_by_distance),
        ],
        [
            _named("tests", "Tests"),
            *listings(cutoffs="Cut-offs", bands="Bands", diggle="Diggle's model", areas="Areas"),
        ],
        words.focused,
        choices=("site",),
        method="focused_tests",
    ),
)
VIEWS = Views(
    words.headline,
    words.finding,
    words.totals,
    words.method,
    words.REFERENCES,
    sliders=("people", "cluster_cases", "scale", "radius"),
    stops=_stops,
    sections=SECTIONS,
)
