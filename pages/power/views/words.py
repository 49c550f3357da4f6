"""A power study in sentences."""

from analysis.errors import counted, shortened
from analysis.spatial.settings import NAMES
from components.text import amount, percent
from components.views import Result, summary

REFERENCES = (
    "Kulldorff M, Tango T, Park PJ (2003). Power comparisons for disease clustering tests. "
    "Computational Statistics and Data Analysis 42, 665-684.",
)


def headline(result: Result) -> str:
    best, effect = (
        result.tables["power"].query("test != 'overall'").iloc[0],
        summary(result, "effect"),
    )
    if (result.settings.replicates + 1) * result.settings.level < 1:
        return "Too few random maps for any test to reach this level"
    twins = result.settings.scenario == "twins"
    if effect == 1 and not twins:
        return (
            "With no excess, each test gives a false alarm about "
            f"{percent(result.settings.level)} of the time"
        )
    planted = (
        f"twins {100 * effect:g}% apart" if twins else f"a relative risk of {amount(effect, 4)}"
    )
    return f"{NAMES[best['test']]} finds {planted} on {percent(best['power_share'])} of maps"


def finding(result: Result) -> str:
    if (members := result.tables["hot_spot"]).empty:
        return (
            "Half of the cases fall at random, and each has a twin further along a chain through "
            "all areas. Every area keeps its expected number, so there is clustering but no hot "
            "spot."
        )
    where = shortened(members["name"].iat[0]) + f" and its {len(members) - 1} nearest" * (
        len(members) > 1
    )
    text = (
        f"{where} would have {amount(summary(result, 'raised'))} cases in place of "
        f"{amount(summary(result, 'inside'))}. "
    )
    reached = result.tables["detectable"].dropna().query("test != 'overall'")
    target = percent(result.settings.target)
    if reached.empty:
        return text + f"No test reaches {target} power at any relative risk tried."
    first = reached.iloc[0]
    return text + (
        f"The smallest excess found with {target} power is a relative risk of "
        f"{amount(first['relative_risk'], 3 if first['relative_risk'] < 2 else 2)}, or "
        f"{amount(first['extra'], 2)} extra cases ({NAMES[first['test']]})."
    )


def totals(result: Result) -> str:
    return f"{summary(result, 'total'):,} cases in {counted(summary(result, 'areas'), 'area')}"


def method(result: Result) -> list[str]:
    settings = result.settings
    return [
        f"Critical values come from {settings.replicates:,} random maps, and each point of a "
        f"curve from {settings.maps:,} clustered ones (seed {settings.seed}). Every map has the "
        "same number of cases. Where the table's cases lie plays no part, beyond adjusting for "
        "any covariates.",
        "A test with a window or a distance is tried at several values and allows for that, as "
        "on the page of clustering tests. 'All together' is that page's overall test, without "
        "the scan. Power is the chance that a test is significant at all, not that it points to "
        "the right place.",
        "The smallest detectable excess is read off each curve, between the points that were "
        "simulated. It holds for this hot spot: a smaller population needs a higher risk.",
    ]
