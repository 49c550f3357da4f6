"""A first guess at the kind of data in a table and at its columns, for the user to confirm."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from analysis.errors import InputError
from analysis.place.boundaries import Boundaries
from analysis.place.guess import NUMERIC_ROLES, STRATA, guess_numeric, guess_roles
from analysis.reading.cells import CODE_WORDS, words
from analysis.scan.input.outcomes import CASE_OR_CONTROL, MAX_CATEGORIES
from analysis.scan.input.timeline import in_days
from analysis.series.dates import PERIOD_WORDS, read_dates
from analysis.table import Table, as_text

DAYS = ["onset", "date", "datum", "fecha"]
DATES = [*DAYS, "day", "week", "month", "quarter", "year", *sorted(PERIOD_WORDS)]
SURVIVAL = ["survival", "surv", "follow", "followup", "futime"]
NOT_DATES = {"birth", "born", "dob", "person", "age", "years", *SURVIVAL}
DURATIONS = ["time", "months", "days", "years", "weeks"]
FLAGS = {
    "event": ["event", "dead", "died", "death"],
    "censored": ["censored", "censor", "censoring", "cens", "alive"],
}
REGISTRY = {"ordinal": ["stage", "grade", "category"], "multinomial": ["histology", "morphology"]}
KINDS = {
    "ordinal": ["severity"],
    "multinomial": ["subtype", "serotype", "serogroup", "strain", "type"],
}
VALUES = ["value", "mean", "measurement", "birthweight", "bmi", "level", "concentration", "score"]
WEIGHTS = ["weight", "precision"]
SERIAL = {"case", "number", "n"}  # these head counts, but also the numbers of records and houses
LONGEST_SIGNAL = 30  # days


def guess_scan(
    data: pd.DataFrame, population: pd.DataFrame | None = None, boundaries: Boundaries | None = None
) -> dict[str, Any]:
    """Settings for `analysis.run("scan", ...)`."""
    numeric = guess_numeric(data).keys() | guess_numeric(data if population is None else population)
    alone = not {"population", "expected", "controls"} & numeric
    dated, surveillance = _dates(data, guess_numeric(data).values())
    outcome = _outcome(data, bool(surveillance)) if alone else {}
    others = {
        *_headed(data, DAYS),
        *data.select_dtypes("datetime"),
        *_headed(data, DATES) * bool(dated),
    }
    taken = (others - {*guess_numeric(data).values()}) | {*dated.values(), *outcome.values()}
    if dated and not {"x", "lat"} & numeric:  # a case's own number places nothing
        taken |= {name for name in _headed(data, sorted(CODE_WORDS)) if data[name].is_unique}
    roles = guess_roles(data[[name for name in data if name not in taken]], population, boundaries)
    if (spare := roles.get("cases")) and not _counts(
        data, roles | dated, alone, population is None
    ):
        del roles["cases"]
        varied = pd.api.types.is_float_dtype(data[spare]) or not data[spare].is_unique
        if alone and varied and not (outcome or dated or {*STRATA, *CODE_WORDS} & {*words(spare)}):
            outcome = {"model": "normal", "value": spare}
    roles |= dated | outcome
    if "model" in roles or not (alone or "controls" in roles):
        return {"model": "poisson"} | roles
    cases = roles.get("cases", "")
    marked = cases and data[cases].dropna().isin([0, 1]).all()
    if "controls" in roles or (marked and (not dated or "case" in words(cases))):
        return roles | {"model": "bernoulli"}
    if not dated:
        return roles | {"model": "poisson"}
    if {"id", "x", "lat"} & {*roles}:
        return roles | {"model": "permutation", "timing": "retrospective"} | surveillance
    return roles | {"model": "poisson", "timing": "temporal"}


def _headed(data: pd.DataFrame, hints: list[str]) -> list[str]:
    """The columns with one of `hints` in their heading, the earlier hints first."""
    headings = {name: words(name) for name in data.columns[:100]}
    return [name for hint in hints for name, found in headings.items() if hint in found]


def _counts(data: pd.DataFrame, roles: dict[str, Any], alone: bool, one_table: bool) -> bool:
    """Whether the column guessed for the cases holds counts, and not a trait of each case."""
    heading, values = {*words(roles["cases"])}, data[roles["cases"]].dropna()
    if heading & ({*NUMERIC_ROLES["cases"]} - SERIAL) or (one_table and not alone):
        return True
    if heading & (STRATA | CODE_WORDS):
        return False
    if heading & SERIAL and len(heading - {"of"}) == 1:
        return len(values) < 20 or values.nunique() < 0.9 * len(values)
    # Under any other heading, counts fill a grid of areas, periods and strata once each.
    keys = [roles[role] for role in ("id", "time") if role in roles] + roles.get("covariates", [])
    if not keys or ({"x", "lat"} & {*roles} and "id" not in roles) or data.duplicated(keys).any():
        return False
    if "time" not in roles:
        return not alone or bool(values.between(0, 100).all() and not (values % 1).any())
    return bool(2 * len(data) >= data[keys].nunique().prod())


def _outcome(data: pd.DataFrame, daily: bool) -> dict[str, str]:
    """A list of cases by day is for surveillance, unless it has a registry's kind of outcome."""
    numbers = data.select_dtypes("number")
    numbers = numbers[[name for name in numbers if not CODE_WORDS.intersection(words(name))]]
    two = data[[name for name in data.columns[:100] if data[name].head(5000).nunique() <= 3]]
    for name in two.select_dtypes(exclude="number"):
        if {*as_text(two[name].dropna().drop_duplicates()).str.lower()} == {*CASE_OR_CONTROL}:
            return {"model": "bernoulli", "cases": name}
    flags = {role: found[0] for role in FLAGS if (found := _headed(two, FLAGS[role]))}
    status = _headed(two, ["status", "vital"])
    if worded := [name for name in status if name not in numbers]:  # a number may mean either
        flags = flags or {"event": worded[0]}
    times = _headed(numbers, SURVIVAL + DURATIONS * bool(flags or status))
    if times := [name for name in times if name not in flags.values()]:
        return {"model": "exponential", "follow_up": times[0], **dict(list(flags.items())[-1:])}
    for hints in (REGISTRY, KINDS)[: 2 - daily]:
        for model in hints:
            for name in _headed(data, hints[model]):
                if 2 <= data[name].nunique() <= MAX_CATEGORIES:
                    return {"model": model, "category": name}
    if found := _headed(numbers, VALUES + WEIGHTS * (not daily)):
        weights = [name for name in numbers if name.lower() in WEIGHTS]
        weighted = weights and found[0].lower() in VALUES[:2]
        return {"model": "normal", "value": found[0]} | ({"weight": weights[0]} if weighted else {})
    return {}


def _dates(data: pd.DataFrame, taken: Collection[str]) -> tuple[dict[str, str], dict[str, Any]]:
    """The column of dates, and the settings for a list of daily cases."""
    for name in [*_headed(data, DATES), *data.select_dtypes("datetime")]:
        if name in taken or NOT_DATES & {*words(name)} or data[name].nunique() < 3:
            continue
        try:
            dates = read_dates(Table.of(data, "data"), name, "time")
        except InputError:  # it still gets its role, and then a message
            if {*DAYS} & {*words(name)}:
                return {"time": name}, {}
            continue
        if dates.clock.unit == "number" and words(name) == ["time"]:
            continue  # more likely a time followed
        if dates.clock.unit not in ("day", "week"):
            return {"time": name}, {}
        days = in_days(dates.clock, dates.ticks[dates.known])
        step = 1 if ((days - days.min()) % 7).any() else 7
        steps = int(days.max() - days.min()) // step + 1
        longest = max(1, min(LONGEST_SIGNAL // step, steps // 2))
        return {"time": name}, {"timing": "prospective", "max_duration": longest}
    return {}, {}
