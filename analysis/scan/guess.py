"""A first guess at the kind of data in a table and at its columns, for the user to confirm."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from analysis.errors import InputError
from analysis.place.boundaries import Boundaries
from analysis.place.denominators import PERIOD_WORDS
from analysis.place.guess import NUMERIC_ROLES, STRATA, guess_numeric, guess_roles
from analysis.reading.cells import CODE_WORDS, words
from analysis.scan.outcomes import MAX_CATEGORIES
from analysis.scan.timeline import in_days, read_dates
from analysis.table import Table

DATES = ["onset", "date", "datum", "fecha", "day", "week", "month", "year", *sorted(PERIOD_WORDS)]
SURVIVAL = ["survival", "surv", "follow", "followup", "futime"]
NOT_DATES = {"birth", "born", "dob", "person", "age", "years", *SURVIVAL}
DURATIONS = ["time", "months", "days", "years", "weeks"]
CENSORED = ["censored", "censor", "censoring", "cens", "alive"]
EVENTS = ["event", "dead", "died", "death", "status"]
ORDERED = ["stage", "grade", "severity", "category"]
UNORDERED = ["histology", "subtype", "serotype", "serogroup", "strain", "morphology", "type"]
VALUES = ["value", "measurement", "birthweight", "bmi", "level", "concentration", "score", "mean"]
WEIGHTS = ["weight", "precision"]
LONGEST_SIGNAL = 30  # days


def guess_scan(
    data: pd.DataFrame, population: pd.DataFrame | None = None, boundaries: Boundaries | None = None
) -> dict[str, Any]:
    """Settings for `analysis.run("scan", ...)`."""
    dated, surveillance = _dates(data, guess_numeric(data).values())
    data = data.drop(columns=list(dated.values()))
    roles = guess_roles(data, population, boundaries) | dated
    if not {"population", "expected", "controls"} & {*roles}:
        outcome = _outcome(data)
        taken = [name for name in outcome.values() if name in data]
        roles = guess_roles(data.drop(columns=taken), None, boundaries) | dated if taken else roles
        if not {*NUMERIC_ROLES["cases"]} & {*words(roles.get("cases", ""))}:
            spare = roles.pop("cases", None)  # the one column of numbers that has no other role
            if spare and not {*DATES, *STRATA} & {*words(spare)} and not outcome:
                whole = data[spare].dropna().between(0, 100).all() and not (data[spare] % 1).any()
                roles |= {"cases": spare} if whole else {"model": "normal", "value": spare}
        roles |= outcome
    if "model" in roles or {"population", "expected"} & {*roles}:
        return {"model": "poisson"} | roles
    cases = roles.get("cases", "")
    marked = cases and data[cases].dropna().isin([0, 1]).all()
    if "controls" in roles or (marked and ("time" not in roles or "case" in words(cases))):
        return roles | {"model": "bernoulli"}
    if "time" not in roles:
        return roles | {"model": "poisson"}
    if {"id", "x", "lat"} & {*roles}:
        return roles | {"model": "permutation", "timing": "retrospective"} | surveillance
    return roles | {"model": "poisson", "timing": "temporal"}


def _headed(data: pd.DataFrame, hints: list[str]) -> list[str]:
    """The columns with one of `hints` in their heading, the earlier hints first."""
    headings = {name: words(name) for name in data.columns[:100]}
    return [name for hint in hints for name, found in headings.items() if hint in found]


def _outcome(data: pd.DataFrame) -> dict[str, str]:
    numbers = data.select_dtypes("number")
    numbers = numbers[[name for name in numbers if not CODE_WORDS.intersection(words(name))]]
    flags = {
        role: found[0]
        for role, hints in (("event", EVENTS), ("censored", CENSORED))
        if (found := [name for name in _headed(data, hints) if data[name].nunique() <= 2])
    }
    times = _headed(numbers, SURVIVAL + DURATIONS * bool(flags))
    if times := [name for name in times if name not in flags.values()]:
        return {"model": "exponential", "follow_up": times[0], **dict(list(flags.items())[-1:])}
    for model, hints in (("ordinal", ORDERED), ("multinomial", UNORDERED)):
        for name in _headed(data, hints):
            if 2 <= data[name].nunique() <= MAX_CATEGORIES:
                return {"model": model, "category": name}
    if found := _headed(numbers, VALUES + WEIGHTS):
        weights = [name for name in numbers if name != found[0] and name.lower() in WEIGHTS]
        weighted = {"weight": weights[0]} if weights and "bmi" not in words(found[0]) else {}
        return {"model": "normal", "value": found[0], **weighted}
    return {}


def _dates(data: pd.DataFrame, taken: Collection[str]) -> tuple[dict[str, str], dict[str, Any]]:
    """The column of dates, and the settings for a list of daily cases."""
    for name in [*_headed(data, DATES), *data.select_dtypes("datetime")]:
        if name in taken or NOT_DATES & {*words(name)} or data[name].nunique() < 3:
            continue
        try:
            dates = read_dates(Table.of(data[[name]], "data"), name, "time")
        except InputError:  # it still gets its role, and then a message
            if {*DATES[:4]} & {*words(name)}:
                return {"time": name}, {}
            continue
        days = in_days(dates.clock, dates.ticks[dates.known])
        span = int(days.max() - days.min()) + 1
        if dates.clock.unit == "number" and words(name) == ["time"]:
            continue  # more likely a time followed
        if dates.clock.unit != "day":
            return {"time": name}, {}
        step = 7 if not ((days - days.min()) % 7).any() else 1
        longest = max(1, min(LONGEST_SIGNAL // step, span // step // 2))
        return {"time": name}, {"timing": "prospective", "max_duration": longest}
    return {}, {}
