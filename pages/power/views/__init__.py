"""What the power study page says and draws."""

from functools import partial

from analysis.spatial.settings import NAMES
from components.area_map import AreaMap
from components.tables import listing, relabelled
from components.text import amount
from components.views import Chart, Map, Result, Section, Stops, Views, summary
from pages.power.views import charts, words

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 50, 75, 100, 150, 250, 500, 1000)
UNUSED = Stops([None], [""])


def _stops(result: Result) -> dict[str, Stops]:
    effects, start = result.tables["curves"]["effect"].unique().tolist(), summary(result, "effect")
    twins = result.settings.scenario == "twins"
    labels = [f"{100 * each:g}%" if twins else amount(each, 4) for each in effects]
    effect = Stops(effects, labels, start, {at: labels[at] for at in range(0, len(labels), 2)})
    if twins:
        return {"spot_areas": UNUSED, "relative_risk": UNUSED, "twin_distance": effect}
    sizes = [size for size in SIZES if size <= summary(result, "largest")]
    size = Stops.of(sizes, len(result.tables["hot_spot"]), costly=True)
    return {"spot_areas": size, "relative_risk": effect, "twin_distance": UNUSED}


_named = partial(relabelled, column="test", labels=NAMES)
SECTION = Section(
    "study",
    "Power",
    [
        Map(
            "map",
            "The hot spot",
            AreaMap.of,
            "Click an area to move it there.",
            draw=charts.hot_spot,
        ),
        Chart(
            "bars",
            "Each test's power",
            charts.bars,
            "Whiskers are two Monte Carlo standard errors.",
        ),
        Chart(
            "curve", "Power curves", charts.curves, "The four strongest tests are named.", "wide"
        ),
    ],
    [
        _named("power", "Power"),
        _named("detectable", "Smallest detectable excess", empty="Only for a hot spot"),
        _named("by_scale", "Each k and λ alone"),
        _named("curves", "Curves"),
        listing("hot_spot", "Areas of the hot spot", empty="Only for a hot spot"),
    ],
)
VIEWS = Views(
    words.headline,
    words.finding,
    words.totals,
    words.method,
    words.REFERENCES,
    sliders=("spot_areas", "relative_risk", "twin_distance"),
    stops=_stops,
    sections=(SECTION,),
)
