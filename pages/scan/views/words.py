"""The scan's finding, in plain words."""

import math
from typing import Any

from analysis.errors import counted, listed, shortened
from analysis.scan.settings import CATEGORIES
from components.text import amount, p_value, percent, ratio
from pages.scan.views.terms import (
    Scan,
    aggregated,
    noun,
    period,
    radius,
    score,
    significant,
    sought,
    summary,
    time_units,
)

GUMBEL_BELOW_RANK = 10
CONVENTIONAL_LEVEL = 0.05
MODEL_NAMES = {"permutation": "Space-time permutation"}


def model_name(result: Scan) -> str:
    return MODEL_NAMES.get(result.settings.model, result.settings.model.capitalize())


def headline(result: Scan) -> str:
    settings, count = result.settings, significant(result)
    high = result.tables["clusters"]["direction"].tolist()[:count].count("high")
    what = "current signal" if settings.prospective else "significant cluster"
    if not count:
        text = f"No {what} of {sought(result)}"
    elif high in (0, count):
        text = f"{counted(count, what)} of {sought(result, 'high' if high else 'low')}"
    else:
        sides = ("short", "long") if settings.model == "exponential" else ("high", "low")
        text = f"{count} {what}s ({high} {sides[0]}, {count - high} {sides[1]})"
    limits = (settings.report_radius, settings.max_radius, settings.max_report_radius)
    limit = min((each for each in limits if each is not None), default=None)
    if limit is None:
        return text
    scope = f"within a radius of {radius(result, limit)}" if limit else "among single locations"
    return f"{text} {scope}"


def finding(result: Scan) -> str:
    clusters, level = result.tables["clusters"], summary(result, "level")
    if clusters.empty:
        return f"No window has {sought(result)} compared with the rest." + _wider(result, 0)
    top = clusters.iloc[0]
    contrast, measure = _contrast(result, top)
    text = (
        f"The most likely cluster is {where(result, top)}, {contrast} ({measure}p\u00a0=\u00a0"
        f"{p_value(top['p_value'], level)}{_far_tail(result, top)})."
    )
    if result.settings.prospective:
        text += f" Chance gives such a cluster {recurrence(result, top)}"
        if not significant(result):
            text += f"; a signal takes {time_units(result, result.settings.time_step / level)}"
        text += "."
    if significant(result):
        return text
    if not math.isfinite(summary(result, "critical_llr")):
        return text + f" It takes more replicates to reach a p-value of {level:.2g}."
    if not result.settings.prospective:
        missed = top["p_value"] <= CONVENTIONAL_LEVEL
        chance = " Chance alone could well produce this."
        text += f" That misses the chosen level of {level:g}." if missed else chance
    return text + _wider(result, score(top))


def where(result: Scan, cluster: Any) -> str:
    """A cluster's place and period. A location that may be a home is not named."""
    settings = result.settings
    when = period(cluster["start"], cluster["end"]) if settings.timed else ""
    if not settings.placed:
        return when
    size, stretch = radius(result, cluster["radius"]), cluster.get("axis_ratio", 1)
    if aggregated(result):
        place = f"a circle of radius {size}" if cluster["radius"] else "a single location"
    else:
        place = cluster["name"]
        place = place if any(map(str.isalpha, place)) else f"{noun(result)} {place}"
    areas, across = counted(cluster["areas"], noun(result)), 2 * cluster["radius"]
    if stretch > 1 and across:
        ellipse = f"an ellipse of {amount(across * stretch)} by {radius(result, across)}"
        place = ellipse if aggregated(result) else f"{areas} in {ellipse} around {place}"
    elif settings.shape == "flexible" and across:
        place = f"{areas} that border each other" + f", around {place}" * (not aggregated(result))
    elif cluster["areas"] > 1 and not aggregated(result):
        place = f"{areas} {f'within {size} of' if across else 'at'} {place}"
    word = "from" if " to " in when else "on" if when.count("-") == 2 else "in"
    return f"{place}, {word} {when}" if when else place


def recurrence(result: Scan, cluster: Any) -> str:
    capped = round(cluster["p_value"] * (result.settings.replicates + 1)) == 1
    interval = time_units(result, cluster["recurrence_interval"])
    return f"{'at most' if capped else 'about'} once in {interval}"


def _contrast(result: Scan, top: Any) -> tuple[str, str]:
    """What sets the cluster apart, and the ratio that goes before its p-value."""
    settings, observed = result.settings, amount(top["observed"], 4)
    if settings.model in CATEGORIES:
        rows = result.tables["categories"].query("cluster == 1")
        row = rows.loc[((rows["observed"] - rows["expected"]) / rows["expected"] ** 0.5).idxmax()]
        return (
            f"where {percent(row['share'])} of {observed} people are in category "
            f"{shortened(row['category'], 30)}, against {percent(row['share_outside'])} elsewhere"
        ), ""
    if settings.model == "normal":
        means = (top["mean_inside"], top["mean_outside"])
        inside, outside = (math.exp(each) if settings.log else each for each in means)
        digits = 3 + (abs(inside - outside) < 0.01 * abs(outside))
        mean = "weighted " * bool(settings.weight) + "geometric " * settings.log + "mean"
        return (
            f"where {counted(round(top['observed']), 'value')} have a {mean} of "
            f"{amount(inside, digits)}, against {amount(outside, digits)} elsewhere"
        ).replace("1 value have", "1 value has"), ""
    what = "events" if settings.model == "exponential" else "cases"
    text = f"with {observed} {what} where {amount(top['expected'])} were expected"
    if settings.model == "permutation":
        return text, f"{ratio(top['observed_over_expected'])} times as many, "
    name = "hazard ratio" if settings.model == "exponential" else "relative risk"
    return text, f"{name} {ratio(top['relative_risk'])}, "


def _far_tail(result: Scan, cluster: Any) -> str:
    """The Gumbel p-value, where the rank is too coarse and the approximation is established."""
    settings = result.settings
    rank = round(cluster["p_value"] * (settings.replicates + 1))
    text = f", the smallest possible with {settings.replicates:,} replicates" if rank == 1 else ""
    suited = settings.of_cases or (settings.model in CATEGORIES and not settings.timed)
    suited = suited and settings.direction == "high" and settings.placed
    if rank < GUMBEL_BELOW_RANK and suited and (tail := cluster["p_gumbel"]) >= 0:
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
    column = settings.category or settings.follow_up or settings.value or settings.cases or "cases"
    column = "" if column.lower() in ("case", "cases") else f" ({shortened(column, 30)})"
    counts = f"{amount(summary(result, 'cases'), 5)} {'cases' if settings.of_cases else 'people'}"
    areas = f" in {counted(int(summary(result, 'areas')), noun(result))}" * settings.placed
    allowed = [*settings.covariates, *["trend"] * (settings.trend != "none")]
    allowed += ["day of week"] * settings.weekday
    parts = [counts + column + areas]
    if summary(result, "start"):
        pooled = " taken together" * (not settings.timed)
        parts.append(period(summary(result, "start"), summary(result, "end")) + pooled)
    parts.append(
        f"{model_name(result)} model" + f", adjusted for {listed(allowed)}" * bool(allowed)
    )
    return " · ".join(parts + [f"{100 * matched:g}% of the ids matched"] * bool(matched >= 0))
