"""The scan's finding and method, in plain words."""

import math
from typing import Any

from analysis import ScanSettings
from analysis.disclosure import Released
from analysis.errors import counted, listed, shortened
from components.text import amount, p_value, ratio

Scan = Released[ScanSettings]

RATES = {"high": "high rates", "low": "low rates", "both": "high or low rates"}
GUMBEL_BELOW_RANK = 10
CONVENTIONAL_LEVEL = 0.05
REFERENCES = (
    "Kulldorff M (1997). A spatial scan statistic. Communications in Statistics - Theory and "
    "Methods 26, 1481-1496.",
)


def summary(result: Scan, name: str) -> Any:
    return result.tables["summary"][name].iat[0]


def radius(result: Scan, value: float) -> str:
    return f"{amount(value)} {summary(result, 'unit')}"


def significant(result: Scan) -> int:
    """How many clusters are significant. They are the first ones."""
    return int((result.tables["clusters"]["p_value"].to_numpy() <= result.settings.level).sum())


def noun(result: Scan) -> str:
    return "area" if "shapes" in result.tables else "location"


def headline(result: Scan) -> str:
    settings, count = result.settings, significant(result)
    high = result.tables["clusters"]["direction"].tolist()[:count].count("high")
    if not count:
        text = f"No significant cluster of {RATES[settings.direction]}"
    elif high in (0, count):
        text = f"{counted(count, 'significant cluster')} of {RATES['high' if high else 'low']}"
    else:
        text = f"{count} significant clusters ({high} high, {count - high} low)"
    limit = settings.max_radius if settings.report_radius is None else settings.report_radius
    if limit is None:
        return text
    scope = f"within a radius of {radius(result, limit)}" if limit else "among single locations"
    return f"{text} {scope}"


def finding(result: Scan) -> str:
    clusters, settings = result.tables["clusters"], result.settings
    if clusters.empty:
        text = f"No circle has {RATES[settings.direction]} compared with the rest of the map."
        return text + _wider(result, 0)
    top = clusters.iloc[0]
    place = top["name"] if any(map(str.isalpha, top["name"])) else f"{noun(result)} {top['name']}"
    if top["areas"] > 1:
        near = f"within {radius(result, top['radius'])} of" if top["radius"] else "at"
        place = f"{top['areas']:,} {noun(result)}s {near} {place}"
    text = (
        f"The most likely cluster is {place}, with {amount(top['observed'], 4)} cases where "
        f"{amount(top['expected'])} were expected (relative risk {ratio(top['relative_risk'])}, "
        f"p\u00a0=\u00a0{p_value(top['p_value'], settings.level)}{_far_tail(top, settings)})."
    )
    if significant(result):
        return text
    if not math.isfinite(summary(result, "critical_llr")):
        return text + f" It takes more replicates to reach a p-value of {settings.level:g}."
    if top["p_value"] <= CONVENTIONAL_LEVEL:
        return (
            text
            + f" That misses the chosen level of {settings.level:g}."
            + _wider(result, top["llr"])
        )
    return text + " Chance alone could well produce this." + _wider(result, top["llr"])


def _far_tail(cluster: Any, settings: ScanSettings) -> str:
    """The Gumbel p-value, where the rank is too coarse and the approximation is established."""
    rank = round(cluster["p_value"] * (settings.replicates + 1))
    text = f", the smallest possible with {settings.replicates:,} replicates" if rank == 1 else ""
    if rank < GUMBEL_BELOW_RANK and settings.direction == "high" and cluster["p_gumbel"] >= 0:
        tail = cluster["p_gumbel"]
        text += "; Gumbel p\u00a0" + (
            f"≈\u00a0{amount(tail, 1)}" if tail >= 1e-6 else "<\u00a00.000001"
        )
    return text


def _wider(result: Scan, best_shown: float) -> str:
    best = result.tables["radii"]["llr"].max()
    if best > max(best_shown, summary(result, "critical_llr") + 1e-9):
        return " A wider radius does show a significant cluster."
    return ""


def totals(result: Scan) -> str:
    """What was analysed and how, in a line."""
    settings, matched = result.settings, summary(result, "matched")
    areas = counted(int(summary(result, "areas")), noun(result))
    adjusted = f", adjusted for {listed(settings.covariates)}" if settings.covariates else ""
    plain = str(settings.cases).lower() in ("case", "cases")
    column = "" if plain else f" ({shortened(settings.cases, 30)})"
    parts = [
        f"{amount(summary(result, 'cases'), 5)} cases{column} in {areas}",
        f"{settings.model.capitalize()} model{adjusted}",
    ]
    return " · ".join(parts + [f"{100 * matched:g}% of the ids matched"] * bool(matched >= 0))


def method(result: Scan) -> list[str]:
    settings = result.settings
    size = "people" if settings.model == "bernoulli" else "expected cases"
    limit = f"{100 * settings.max_share:g}% of the {size}"
    if settings.max_radius:
        limit += f" and a radius of {radius(result, settings.max_radius)}"
    if settings.covariates:
        adjusted = f"indirectly standardised for {listed(settings.covariates, 20)}"
    else:
        adjusted = "as given" if settings.expected else "not adjusted for age or anything else"
    return [
        f"Kulldorff's circular scan statistic with the {settings.model.capitalize()} model, "
        f"looking for {RATES[settings.direction]}. Circles were centred on every location and "
        f"grown up to {limit}. Expected cases are {adjusted}. A circle's score is its log "
        "likelihood ratio.",
        f"Each p-value ranks a cluster's score among the best scores of {settings.replicates:,} "
        f"random maps (seed {settings.seed}), each searched in full, so it allows for the many "
        "circles tried and for any choice of scan radius. Secondary clusters share no area with "
        "a better one, and their p-values are conservative. The Gumbel p-value extends the tail "
        "of the random maps' scores and is an approximation.",
        "The map shows each area's own relative risk, which is unstable where few cases are "
        "expected. Solid outlines are significant clusters; dotted ones are not.",
    ]
