"""What the tests found, in sentences."""

from analysis.errors import counted, listed, shortened
from analysis.spatial.autocorrelation import ADJACENT, SHUFFLED, UNEVEN
from analysis.spatial.settings import NAMES
from components.area_map import unadjusted
from components.text import amount, p_value, ratio
from components.views import Result, summary

REFERENCES = (
    "Kulldorff M. Geographical disease surveillance (lecture), which gives each test's source.",
    "The smallest of several p-values as a test: Tango (2000), Statistics in Medicine 19.",
)
BEFOREHAND = (
    "The site must be chosen before looking at the map: one that is picked for its cases will "
    "seem significant."
)


def _p(result: Result, p: float) -> str:
    return f"p = {p_value(p, result.settings.level)}"


def headline(result: Result) -> str:
    overall = summary(result, "p_overall")
    verdict = (
        "Cases are not spread at random"
        if overall <= result.settings.level
        else "No evidence of clustering"
    )
    return f"{verdict} (overall {_p(result, overall)})"


def finding(result: Result) -> str:
    """By each test's best parameter, so that the sliders do not change it."""
    level, tests = result.settings.level, result.tables["tests"].set_index("test")
    best = result.tables["scales"].groupby("test")["p_value"].min().combine_first(tests["p_value"])
    best = best.reindex(tests.index).drop("tango_meet", errors="ignore")
    found = best.index[best <= level].tolist()
    if (result.settings.replicates + 1) * level < 1:
        return (
            f"With {result.settings.replicates} replicates no p-value can reach {level:g}. Take "
            "more."
        )
    if summary(result, "p_overall") > level:
        alone = (
            f" {listed(NAMES[test] for test in found)} would count alone, as often happens by "
            "chance." * bool(found)
        )
        return (
            f"That allows for having run {counted(len(best), 'test')}.{alone} A small excess can "
            "still be missed: see the power study."
        )
    kinds = {
        "areas differ more than chance gives": [test for test in found if test in UNEVEN],
        "neighbours are alike": [test for test in found if test in ADJACENT],
        "cases lie close together": [test for test in found if test not in (*UNEVEN, *ADJACENT)],
    }
    parts = [f"{kind} ({len(names)})" for kind, names in kinds.items() if names]
    if not found:
        return "The tests are significant together, though none is on its own." + unadjusted(result)
    text = (
        f"{len(found)} of {counted(len(best), 'test')} {'is' if len(found) == 1 else 'are'} "
        f"significant: {listed(parts)}."
    )
    shuffled = tests.loc[tests.index.isin(SHUFFLED), "p_permutation"].dropna()
    if len(shuffled) and shuffled.min() > level:
        text += (
            " Shuffling the areas shows no pattern, so they may differ one by one and not in "
            "patches."
        )
    return text + unadjusted(result)


def totals(result: Result) -> str:
    noun = "location" if summary(result, "individuals") else "area"
    return (
        f"{amount(summary(result, 'cases'), 4)} cases in {counted(summary(result, 'areas'), noun)}"
    )


def detection(result: Result) -> str:
    tests, level, parts = result.tables["tests"].set_index("test"), result.settings.level, []
    if len(clusters := result.tables["cepp"]):
        top, count = clusters.iloc[0], int((clusters["p_adjusted"] <= level).sum())
        parts.append(
            "Turnbull finds "
            f"{counted(count, 'significant window') if count else 'no significant window'} of "
            f"this size. The fullest, around {shortened(top['name'])}, has {amount(top['cases'])} "
            f"against {amount(top['expected'])} expected cases ({_p(result, top['p_adjusted'])})."
        )
    if "besag_newell" in tests.index:
        row = tests.loc["besag_newell"]
        verdict = "more than" if row["p_value"] <= level else "no more than"
        parts.append(
            f"Besag-Newell's windows of {row['parameter']:,.0f} cases flag "
            f"{amount(row['statistic'])} cases, {verdict} chance would "
            f"({_p(result, row['p_value'])})."
        )
    return " ".join(parts) or "Turnbull's and Besag-Newell's tests were not chosen."


def focused(result: Result) -> str:
    if (sites := result.tables["sites"]).empty:
        return f"Click the map, type coordinates at the side, or upload sites. {BEFOREHAND}"
    names, overall = sites["site"].unique(), summary(result, "p_overall")
    where = shortened(names[0]) if len(names) == 1 else f"the nearest of {len(names)} sites"
    cutoffs, radius = result.tables["cutoffs"].set_index("radius"), summary(result, "radius")
    text, row = (
        f"{_verdict(result, where)} ({_p(result, overall)} over six tests). ",
        cutoffs.loc[radius],
    )
    within = f"{amount(radius)} {summary(result, 'unit')}"
    text += (
        f"Within {within} are {amount(row['cases'], 3)} cases where {amount(row['expected'])} "
        f"were expected (ratio {ratio(row['sir'])}). "
        if row["areas"]
        else f"No area has its centre within {within}. "
    )
    unused = " Clear the coordinates to use the file of sites." * bool(
        summary(result, "file_unused")
    )
    return text + BEFOREHAND + unused


def _verdict(result: Result, where: str) -> str:
    """Stone's and Diggle's fits also answer to a gradient far from the site."""
    level, cutoffs = result.settings.level, result.tables["cutoffs"]
    if summary(result, "p_overall") > level:
        return f"There is no evidence of raised risk near {where}"
    if (raised := cutoffs["radius"][cutoffs["p_value"] <= level]).size:
        return f"Risk is raised within {amount(raised.min())} {summary(result, 'unit')} of {where}"
    nearest = result.tables["bands"].head(2)
    tests = result.tables["tests"].set_index("test")["p_value"]
    if (
        tests[["lawson_waller", "bithell", "stone_max"]].min() <= level
        and nearest["cases"].sum() > nearest["expected"].sum()
    ):
        return f"Risk is raised near {where}"
    return f"Risk falls with distance across the map, but is not shown to be raised near {where}"


def method(result: Result) -> list[str]:
    null = (
        "the cases among the cases and controls"
        if result.settings.has_controls
        else "the cases over the areas in proportion to what is expected"
    )
    return [
        f"Every test is compared with the same {result.settings.replicates:,} random maps (seed "
        f"{result.settings.seed}), which deal out {null}. They test for the same risk everywhere, "
        "so anything that the expected cases leave out, such as age, can make them significant.",
        "A test with a window or a distance is tried at each stop of its slider, and its p-value "
        "allows for that, so the sliders cannot create significance. For Tango's test this is "
        "his MEET. The overall p-value compares the best of the tests with the best on each "
        "random map.",
        "Distances are between the areas' centres. Each new site is a new hypothesis, and no "
        "p-value allows for trying several. A raised risk near a site does not show that it is "
        "the cause.",
    ]
