"""The breast cancer model in sentences."""

import math

from components.text import amount, percent
from components.views import Result, summary

REFERENCES = (
    "Ferris MC, Deng G, Fryback DG, Kuruchittham V. Breast cancer epidemiology model: calibrating "
    "simulations via optimization. Slides, University of Wisconsin.",
)
BAND = "95% of other runs would fall in the blue band. A dotted line parts any held-back years."
SPREAD = (
    "Medians and 95% ranges over 40 calibrated parameter sets. The model's form is taken as true."
)
HARM = "Overdiagnosed: cancers that would never have been diagnosed without screening."
DETECTION = (
    "Solid: 2000. Dotted: 1984, or 1990 for surfacing. Fitted curves, not clinical estimates."
)


def _share(value: float) -> str:
    return percent(value) if math.isfinite(value) else "none"


def headline(result: Result) -> str:
    score, points = summary(result, "score"), summary(result, "points")
    verdict = "feasible" if score <= summary(result, "threshold") else "not feasible"
    return f"Score {score} of {points}: {verdict}"


def finding(result: Result) -> str:
    in_situ, small, survivors = map(_share, result.tables["shares"]["lmp_case_share"])
    year, held = summary(result, "scored_to"), summary(result, "held_back_points")
    text = (
        f"The score counts rates outside their envelopes; {summary(result, 'threshold')} or fewer "
        "is a fit. "
    )
    if held:
        text += (
            f"Of the held-back years {year + 1}-{summary(result, 'last_year')}, "
            f"{summary(result, 'held_back_score')} of {held} miss. "
        )
    return text + (
        f"In {year}, tumours of limited malignant potential (LMP) are {in_situ} of in situ cases, "
        f"{small} of small localized ones and {survivors} of survivors."
    )


def totals(result: Result) -> str:
    return f"{result.settings.women:,} simulated women"


def histories(what: str, result: Result) -> str:
    table, setting = result.tables["histories"], result.tables["setting"].iloc[0]
    score, held = table["score"], table["held_back_score"]
    text = (
        f"Of {len(table):,} {what}, {percent((score <= setting['threshold']).mean())} are "
        f"feasible. They score {score.mean():.1f} on average ({score.min()} to {score.max()})."
    )
    if not setting["held_back_points"]:
        return text
    share = held.mean() / setting["held_back_points"]
    good = share <= setting["threshold"] / setting["points"]
    return text + (
        f" In the held-back years {held.mean():.1f} of {setting['held_back_points']} rates miss "
        f"({percent(share)}, against {percent(score.mean() / setting['points'])} in the scored "
        f"ones): the model {'holds' if good else 'does not hold'} there."
    )


def policy(result: Result) -> str:
    name = result.tables["policies"].query("chosen")["policy"].iat[0]
    rows = result.tables["spread"].set_index(["policy", "measure"]).loc[name]

    def ranged(measure: str) -> str:
        median, lower, upper = (
            amount(rows.at[measure, key], 2) for key in ("median", "lower", "upper")
        )
        return f"{median} ({lower} to {upper})"

    own = {key: amount(rows.at[key, "sliders"], 2) for key in ("averted", "overdiagnosed")}
    return (
        f"For 1,000 women born in {result.settings.born}, screening at {name} takes "
        f"{rows.at['mammograms', 'median']:,.0f} mammograms. In the calibrated ensemble it averts "
        f"{ranged('averted')} breast cancer deaths and overdiagnoses {ranged('overdiagnosed')} "
        f"women; at the sliders' values, {own['averted']} and {own['overdiagnosed']}. Only "
        "incidence is calibrated, so the deaths rest on assumed cure rates."
    )


def method(result: Result) -> list[str]:
    settings = result.settings
    return [
        "Tumours begin at 0.2 cm, at a rate that follows the background incidence some years "
        "later, and grow along a Gompertz curve. Progressive ones gain lymph nodes as they grow. "
        "Those of limited malignant potential stop, never spread, and vanish. Each half year a "
        "tumour may be found by a mammogram or surface by itself, and the woman may die of "
        "something else. Treatment cures or does not.",
        f"The simulation begins 25 years before the targets (seed {settings.seed}). Every run on "
        "one seed meets the same tumours, so a slider changes only what it concerns. An envelope "
        "is the three-year mean of the target, plus or minus 1.96 standard deviations of a "
        "simulated rate and 5%.",
        "Policies are compared on a million women of one birth cohort, followed from 20 to 99 "
        f"with {percent(settings.attendance)} attending. Inputs stay at their last values. "
        "False positives and other harms of screening are not modelled.",
    ]
