"""What the breast cancer model's page says and draws."""

from functools import partial

from analysis.breast.policies import MEASURES
from analysis.breast.ranges import WIDE
from analysis.breast.settings import OUTCOMES, BreastSettings
from components.tables import listing, relabelled
from components.views import Chart, Result, Section, Stops, Views
from pages.breast_model.views import curves, screening, words

SIZE, PERCENT = "{:.2f} cm", "{:.0%}"
SLIDERS = {
    "lmp_share": (*WIDE["lmp_share"], PERCENT),
    "in_situ_size": (*WIDE["in_situ_size"], SIZE),
    "lmp_size": (0.8, 1.5, 0.05, SIZE),
    "lmp_dwell": (*WIDE["lmp_dwell"], "{:g} years"),
    "onset_proportion": (0.8, 1.2, 0.01, "{:.2f}"),
    "onset_lag": (*WIDE["onset_lag"], "{:g} years"),
    "four_nodes": (*WIDE["four_nodes"], PERCENT),
    "five_nodes": (*WIDE["five_nodes"], PERCENT),
    "growth_mean": (*WIDE["growth_mean"], "{:.2f}"),
    "growth_variance": (*WIDE["growth_variance"], "{:.3f}"),
    **{
        f"mammogram_{age}_{year}": (0.5, 3, 0.01, SIZE)
        for age in ("young", "older")
        for year in (1984, 2000)
    },
    "mammogram_slope": (1, 5, 0.05, "{:.2f}"),
    **{f"surfacing_{year}": (2, 5, 0.02, SIZE) for year in (1990, 2000)},
    "surfacing_slope": (1, 5, 0.05, "{:.2f}"),
    "first_age": (30, 60, 1, "{:g}"),
    "last_age": (60, 89, 1, "{:g}"),
    "interval": (1, 5, 1, "{:g} y"),
}


def _stops(_result: Result) -> dict[str, Stops]:
    return {
        name: Stops.grid(low, high, step, BreastSettings.model_fields[name].default, form)
        for name, (low, high, step, form) in SLIDERS.items()
    }


by_outcome = partial(relabelled, column="outcome", labels=OUTCOMES)
SECTIONS = (
    Section(
        "fit",
        "Fit",
        [
            Chart("incidence", "Incidence by stage", partial(curves.stages, "fit"), words.BAND),
            Chart(
                "mortality",
                "Mortality (not scored)",
                partial(curves.mortality, "fit"),
            ),
            Chart("overdiagnosis", "Overdiagnosis (LMP)", curves.overdiagnosis),
        ],
        [
            listing("rates", "Rates"),
            by_outcome("fit", "Envelopes"),
            listing("shares", "LMP shares"),
            listing("overdiagnosis", "By year"),
        ],
    ),
    Section(
        "replications",
        "Replications",
        curves.of_histories("replicated", "replications"),
        [by_outcome("bands", "Bands"), listing("share_ranges", "LMP shares")],
        partial(words.histories, "replications"),
        method="breast_replications",
    ),
    Section(
        "policies",
        "Screening policies",
        [
            Chart(
                "outcomes",
                "Per 1,000 women, against no screening",
                screening.outcomes,
                words.SPREAD,
                "wide",
            ),
            Chart("frontier", "Benefit against burden", partial(screening.frontier, "mammograms")),
            Chart(
                "harm",
                "Benefit against harm",
                partial(screening.frontier, "overdiagnosed"),
                words.HARM,
            ),
        ],
        [
            listing("policies", "Per 1,000 women", screening.medians),
            relabelled("spread", "Spread", "measure", MEASURES),
        ],
        words.policy,
        method="breast_policies",
        sliders=("first_age", "last_age", "interval"),
    ),
    Section(
        "assumptions",
        "Assumptions",
        [
            Chart("growth", "Tumour growth", screening.growth, "By percentile of the growth rate."),
            Chart("detection", "Detection", screening.detection, words.DETECTION),
        ],
        [listing("sources", "Where each figure comes from")],
        exports=screening.TEMPLATES,
    ),
)
VIEWS = Views(
    words.headline,
    words.finding,
    words.totals,
    words.method,
    words.REFERENCES,
    sliders=tuple(SLIDERS),
    stops=_stops,
    sections=SECTIONS,
)
