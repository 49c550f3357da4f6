"""A disease map in sentences."""

import pandas as pd

from analysis.errors import counted, listed, shortened
from analysis.maps.settings import SMOOTHERS
from analysis.place.neighbours import NO_NEIGHBOURS
from components.area_map import unadjusted
from components.text import amount, ratio
from components.views import Result, summary

REFERENCES = (
    "Kulldorff M. Geographical disease surveillance (lecture). Probability maps: Choynowski "
    "(1959).",
    "Intervals: Fay and Feuer (1997). Smoothing: Clayton and Kaldor (1987), Marshall (1991). Local "
    "statistics: Anselin (1995), Getis and Ord (1992), on the values of Assunção and Reis (1999).",
)
ALLOWING = {
    "fdr": "with the false discovery rate held at {:g}%",
    "bonferroni": "with at most a {:g}% chance of any false flag",
    "none": "each tested on its own at {:g}%",
}
LIKELY = 0.95


def unit(result: Result) -> str:
    kind = {"crude_rate": "Crude rate", "direct_rate": "Age-standardised rate"}.get(
        summary(result, "measure")
    )
    return f"{kind} per {amount(result.settings.per)}" if kind else "Observed / expected"


def picked(result: Result) -> pd.DataFrame:
    """The rows of the areas to mark, by id or by name."""
    tests, wanted = (
        result.tables["tests"],
        [each.strip().casefold() for each in result.settings.picked],
    )
    if not wanted:
        return tests.iloc[:0]
    names = tests["name"].str.casefold()
    return tests[
        tests["id"].str.casefold().isin(wanted)
        | names.isin(wanted)
        | names.str.replace(",.*", "", regex=True).isin(wanted)
    ]


def _when(result: Result) -> str:
    return f" in {shortened(summary(result, 'period'), 20)}" * (
        result.settings.period is not None and len(result.tables["periods"]) > 0
    )


def _allowing(result: Result) -> str:
    return ALLOWING[result.settings.adjust].format(100 * result.settings.level)


def headline(result: Result) -> str:
    flags = result.tables["tests"]["flag"].to_numpy()
    high, low = int((flags == "high").sum()), int((flags == "low").sum())
    if not len(flags):
        return f"No area has a known count{_when(result)}"
    if not high + low:
        return f"No single area stands out{_when(result)}"
    return (
        f"Of {counted(len(flags), 'area')}, {high or 'none'} had more cases than expected and "
        f"{low or 'none'} had fewer{_when(result)}"
    )


def finding(result: Result) -> str:
    tests = result.tables["tests"]
    if tests.empty:
        return "Each area is suppressed in some period, so none has a total. Choose one period."
    text = f"The areas were tested {_allowing(result)}."
    if result.settings.adjust == "none":
        text += f" Chance alone would flag up to {amount(result.settings.level * len(tests), 2)}."
    if len(high := tests[tests["flag"] == "high"]):
        row = high.loc[high["p_high"].idxmin()]
        text = (
            f"The clearest excess is in {shortened(row['name'])}: {amount(row['cases'], 4)} cases "
            f"where {amount(row['expected'])} were expected (SIR {ratio(row['sir'])}). {text}"
        )
    text += unadjusted(result) * bool((tests["flag"] != "").any())
    if left := len(result.tables["left_out"]):
        text += f" {counted(left, 'area')} left out."
    return text


def totals(result: Result) -> str:
    periods = len(result.tables["periods"])
    return counted(summary(result, "all_areas"), "area") + f" in {periods} periods" * (periods > 0)


def rates(result: Result) -> str:
    table = result.tables["rates"]
    if table["value"].isna().all():
        return ""
    spans = [
        f"from {amount(table[name].min())} to {amount(table[name].max())}"
        for name in ("value", "smoothed")
    ]
    standard = f" ({summary(result, 'standard')} standard)" * (
        summary(result, "measure") == "direct_rate"
    )
    text = (
        f"{unit(result)}{standard}: {amount(summary(result, 'overall'))} overall, on "
        f"{amount(summary(result, 'cases'), 4)} cases. The areas range {spans[0]}, or {spans[1]} "
        "after smoothing."
    )
    unplaced = result.tables["places"]["x"].isna().all()
    return text + " For a map, add boundaries or coordinates." * bool(unplaced)


def significance(result: Result) -> str:
    if len(marked := picked(result)):
        return " ".join(
            f"{shortened(row.name)}: {amount(row.cases, 4)} cases, {amount(row.expected)} "
            f"expected, {f'significantly {row.flag}' if row.flag else 'not significant'}."
            for row in marked.head(3).itertuples()
        )
    dispersion = summary(result, "dispersion")
    text = "Strong colours stay significant after allowing for the number of areas. " * (
        result.settings.adjust != "none"
    )
    if dispersion > 2:
        text += (
            f"The areas vary {amount(dispersion, 2)} times as much as chance gives, so differing "
            "from the average is common here. "
        )
    return text + "For clusters of several areas, use the scan."


def exceedance(result: Result) -> str:
    table = result.tables["smoothing"]
    likely = table[table["exceedance"] >= LIKELY].sort_values("exceedance", ascending=False)
    which = (
        f"{counted(len(likely), 'area')} ({listed(likely['name'], 3)})"
        if len(likely)
        else "no area"
    )
    return (
        f"The relative risk exceeds {result.settings.threshold:g} with a probability of "
        f"{LIKELY:.0%} or more in {which}. That is under the smoothing model, "
        f"'{SMOOTHERS[result.settings.smoother]}', and is no test."
    )


def spots(result: Result) -> str:
    if not summary(result, "neighbours"):
        return f"Local statistics need neighbours. {NO_NEIGHBOURS}"
    table = result.tables["local"]
    alike = table["moran"].isin(["high among high", "low among low"]).sum()
    hot, cold = ((table["spot"] == kind).sum() for kind in ("hot", "cold"))
    text = (
        f"Gi* finds {counted(hot, 'area')} in hot spots and {cold} in cold ones; local Moran finds "
        f"{counted(alike, 'area')} like significantly high or low neighbours, {_allowing(result)}."
    )
    needed = 2 * len(table) / (result.settings.replicates + 1) / result.settings.level
    coarse = " With this many areas, a small spot needs more replicates to be found."
    return text + coarse * bool(result.settings.adjust != "none" and needed > 5)


def method(result: Result) -> list[str]:
    given = result.settings.expected is not None
    expected = (
        "Expected cases are those of the table, as they are."
        if given
        else (
            "Expected cases apply the whole map's rates, in any strata and periods, to each area's "
            "population."
        )
    )
    return [
        f"{expected} Ratios and crude rates have exact Poisson intervals. Age-standardised rates "
        "have gamma intervals, and are adjusted for age alone. Each area's p-value is twice the "
        "smaller Poisson tail.",
        "Smoothing shrinks each ratio towards that of the whole map or of its neighbours, the "
        "more the fewer its cases. A smoothed rate is that ratio times the whole map's rate. "
        "Each period is smoothed and tested on its own, so looking through many will turn up "
        "flags by chance.",
        "A local statistic is significant only if it is so both when the areas' values are "
        "shuffled and under Poisson counts at one risk. Neighbours share a border or a corner, "
        "unless a table gives them.",
    ]
