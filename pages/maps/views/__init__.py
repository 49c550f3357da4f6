"""What the disease maps page says and draws."""

from components.area_map import AreaMap
from components.tables import listing, listings
from components.views import Chart, Map, Result, Section, Stops, Views
from pages.maps.views import charts, layers, words

THRESHOLDS = (0.5, 0.67, 0.8, 1, 1.1, 1.2, 1.3, 1.5, 2, 3)


def _stops(result: Result) -> dict[str, Stops]:
    periods = result.tables["periods"]
    labels = [*periods["period"], "All periods"]
    every = 1 + len(labels) // 7
    marks = {at: labels[at] for at in range(0, len(labels) - every, every)} | {
        len(labels) - 1: "All"
    }
    ratios = [f"{each:g}" for each in THRESHOLDS]
    return {
        "period": Stops([*periods["number"].tolist(), None], labels, None, marks),
        "threshold": Stops(THRESHOLDS, ratios, 1, dict(enumerate(ratios))),
        "picked": Stops((), ()),
    }


SECTIONS = (
    Section(
        "rates",
        "Rates",
        [
            Map(
                "raw",
                "As observed",
                AreaMap.of,
                "Small areas have the extremes by chance.",
                draw=layers.raw,
            ),
            Map(
                "smoothed",
                "Smoothed",
                AreaMap.of,
                "The same legend, with less noise.",
                draw=layers.smoothed,
            ),
        ],
        [
            *listings(rates="Areas", areas="Every measure"),
            listing("left_out", "Left out", empty="Nothing was left out"),
        ],
        words.rates,
    ),
    Section(
        "significance",
        "Significance",
        [
            Map(
                "probability",
                "Probability map",
                AreaMap.of,
                "Large areas reach significance with small differences.",
                draw=layers.probability,
            ),
            Chart(
                "funnel", "Funnel plot", charts.funnel, "The limits hold for one area on its own."
            ),
        ],
        listings(tests="Tests"),
        words.significance,
        choices=("picked",),
    ),
    Section(
        "exceedance",
        "Exceedance",
        [
            Map(
                "exceeding",
                "Probability that the risk exceeds the slider's",
                AreaMap.of,
                draw=layers.exceedance,
            ),
            Chart(
                "shrinkage",
                "What smoothing changed",
                charts.shrinkage,
                "Areas with few cases move most.",
            ),
        ],
        listings(smoothing="Areas"),
        words.exceedance,
    ),
    Section(
        "spots",
        "Hot spots",
        [
            Map(
                "moran",
                "Local Moran's I",
                AreaMap.of,
                "An area against its neighbours.",
                draw=layers.moran,
            ),
            Map(
                "getis",
                "Getis-Ord Gi*",
                AreaMap.of,
                "An area together with its neighbours.",
                draw=layers.getis_ord,
            ),
        ],
        [listing("local", "Areas", empty="No neighbours are known")],
        words.spots,
    ),
)
VIEWS = Views(
    words.headline,
    words.finding,
    words.totals,
    words.method,
    words.REFERENCES,
    sliders=("period", "threshold"),
    stops=_stops,
    sections=SECTIONS,
)
