"""The scan's methods paragraph."""

from analysis.errors import listed
from pages.scan.views.terms import Scan, aggregated, radius, sought, summary, time_units
from pages.scan.views.words import model_name

REFERENCES = (
    "Kulldorff M (1997). A spatial scan statistic. Communications in Statistics - Theory and "
    "Methods 26, 1481-1496.",
    "Kulldorff M. SaTScan User Guide, version 10.3, which gives the source of each model, of the "
    "Gini coefficient and of Oliveira's F.",
    "Tango T and Takahashi K (2005). A flexibly shaped spatial scan statistic for detecting "
    "clusters. International Journal of Health Geographics 4, 11.",
)
CHANCE = {
    "poisson": "scatter the cases in proportion to expectation",
    "bernoulli": "shuffle who is a case",
    "permutation": "shuffle the dates among the cases",
}
TRENDS = {
    "linear": "a log-linear trend",
    "quadratic": "a log-quadratic trend",
    "periods": "each step's total",
}


def method(result: Scan) -> list[str]:
    settings = result.settings
    kind = (
        "Prospective"
        if settings.prospective
        else "Retrospective"
        if settings.timed
        else "Kulldorff's"
    )
    kind += " temporal" if not settings.placed else " space-time" if settings.timed else " spatial"
    name = model_name(result)
    name = name if settings.model in ("poisson", "bernoulli") else name.lower()
    first = [
        f"{kind} scan statistic with the {name} model, looking for {sought(result)}.",
        _windows(result) if settings.placed else "",
        _periods(result) if settings.timed else "",
        _expectation(result),
        "A window's score is its log likelihood ratio.",
    ]
    apart = (
        "overlap no better one in both place and time"
        if settings.timed
        else "share no area with a better one"
    )
    second = (
        f"Each p-value ranks a cluster's score among the best scores of {settings.replicates:,} "
        f"random datasets (seed {settings.seed}), which "
        f"{CHANCE.get(settings.model, 'shuffle the outcomes among the people')}. Each is searched "
        "in full, so the p-value allows for the many windows tried and for any choice of scan "
        f"radius. Secondary clusters {apart}, and their p-values are conservative. The Gumbel "
        "p-value extends the tail of the random scores and is an approximation."
    )
    if settings.prospective:
        alert = time_units(result, settings.time_step / summary(result, "level"))
        second += (
            " The recurrence interval is a step's length divided by the p-value, for one scan "
            f"each step. A signal is a cluster for which it is at least {alert}."
        )
    return [" ".join(filter(None, first)), second, *[_map(result)] * settings.placed]


def _windows(result: Scan) -> str:
    settings = result.settings
    size = {"poisson": "expected cases", "permutation": "cases"}.get(settings.model, "people")
    limit = f"{100 * settings.max_share:g}% of the {size}"
    if settings.max_radius:
        limit += f" and a radius of {radius(result, settings.max_radius)}"
    if settings.max_report_share:
        limit += f"; only those up to {100 * settings.max_report_share:g}% are reported"
    if settings.shape == "flexible":
        only = f" whose own mid-p-value is below {settings.mid_p:g}" if settings.mid_p else ""
        return (
            f"Windows were Tango and Takahashi's: all connected sets of each area with any of its "
            f"{settings.nearest} nearest (itself included){only}, up to {limit}."
        )
    centres = "a separate grid" if len(result.tables["centres"]) else "every location"
    if settings.shape == "circle":
        return f"Circles were centred on {centres} and grown up to {limit}."
    return (
        f"Circles, and ellipses with axis ratios s of 1.5 to 5 in 46 directions, were centred on "
        f"{centres} and grown up to {limit}. An ellipse's radius is its short half-axis, and its "
        f"score is multiplied by (4s/(s+1)²)^{settings.penalty:g}."
    )


def _periods(result: Scan) -> str:
    settings = result.settings
    longest = time_units(result, summary(result, "max_duration") * settings.time_step)
    ending = ", and end with the study period" * settings.prospective
    step = time_units(result, settings.time_step)
    return f"Periods last up to {longest}, in steps of {step}{ending}."


def _expectation(result: Scan) -> str:
    settings = result.settings
    covariates = [*settings.covariates, *["day of week"] * settings.weekday]
    if settings.model == "permutation":
        within = f", within each {listed(covariates, 20)}" * bool(covariates)
        return (
            f"Expected cases follow from each place's and each step's totals{within}. A population "
            "that grows faster in one place can therefore show as a cluster."
        )
    if not settings.of_cases:
        return "Nothing is adjusted for, not even age."
    allowed = [*covariates, *filter(None, [TRENDS.get(settings.trend)])]
    if allowed:
        return f"Expected cases are indirectly standardised for {listed(allowed, 20)}."
    basis = "as given" if settings.expected else "not adjusted for age or anything else"
    return f"Expected cases are {basis}."


def _map(result: Scan) -> str:
    text = "The map's colours are each place's own figures, unstable where few are expected."
    if not aggregated(result):
        return text
    side = summary(result, "square")
    units = f"squares of {radius(result, side)}" if side > 0 else "the areas around them"
    return f"{text} To keep homes off it, locations are added up in {units}. The scan is exact."
