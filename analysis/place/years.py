"""Making a population table cover the same years as the table of cases."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed
from analysis.place.amounts import Amounts
from analysis.place.denominators import labels_of
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.dates import YEARS, dated_column, period_column, read_dates
from analysis.shaping.conditions import days_kept, year_shares
from analysis.table import UNKNOWN, Table

SUMMED_WORDS = {"years", "pyears", "personyears", "py", "pyrs"}


def same_years(
    cases: Amounts, people: Amounts, time: str | None, gaps_count: bool, notices: list[str]
) -> Amounts:
    """The population for as many years as the cases have.

    With `time`, the caller takes the periods one at a time. With `gaps_count`, a year
    between the cases' first and last that has no row had no cases.
    """
    ours, theirs = time or period_column(cases.table.data), period_column(people.table.data)
    years = _periods(cases.table, ours)
    known = labels_of(people.table, theirs) if theirs else pd.Series([""])
    if all(re.fullmatch(YEARS, each) for each in years):
        shares = _covered(cases.table, years)
        _check_years(shares, years, people.table, known, bool(time), notices)
        if not time and (matched := _by_calendar(shares, people, years, known, notices)):
            return matched
    if (
        known.nunique() == 1
        and len(years) > 1
        and not (time and people.table.find(time) and not theirs)
    ):
        if SUMMED_WORDS.intersection(words(people.column)) or len(known[0]) > 4:
            notices.append(
                f"'{people.column}' is taken as the total over all {len(years)} periods."
            )
            return replace(people, values=people.values / (len(years) if time else 1))
        notices.append(
            Caution(
                f"'{people.column}' is counted once for each of the {len(years)} periods in "
                f"'{ours}'. If it is their total already, head it 'person-years'."
            )
        )
        return replace(people, values=people.values * (1 if time else len(years)))
    if time or known.nunique() == 1:
        return people
    if not set(years) <= set(known) or not years:
        notices.append(
            Caution(
                f"The population is added up over the {known.nunique()} periods in '{theirs}'. "
                "Rates are right only if the cases are of the same periods."
            )
        )
        return people
    kept = (known.between(years[0], years[-1]) if gaps_count else known.isin(years)).to_numpy()
    if not kept.all():
        notices.append(
            Caution(
                f"No row of cases is of {listed(known[~kept].unique())}, so that population is "
                "left out."
            )
        )
    return people.only(kept)


def _periods(table: Table, column: str | None) -> list[str]:
    return sorted({*labels_of(table, column).unique()} - {*UNKNOWN}) if column else []


def _covered(table: Table, periods: list[str]) -> pd.Series:
    """The share of each calendar year that `periods` cover, or else the table's finer dates."""
    years = set[int]()
    for first, *last in (re.findall(r"\d+", period) for period in periods):
        end = int(first[: 4 - len(last[0])] + last[0]) if last else int(first)
        years.update(range(int(first), end + 1))
    if years:
        shares = year_shares(table.kept, np.array(sorted(years))).rename(str)
        return shares[shares > 0]
    if not (column := dated_column(table.data)):
        return pd.Series(dtype=float)
    with suppress(InputError):
        dates = read_dates(table, column, "cases")
        ticks = np.unique(dates.ticks[dates.known])
        if dates.clock.is_calendar and len(ticks) > 1:
            ends = dates.clock.values(np.array([ticks[0], ticks[-1] + np.diff(ticks).min()]))
            days = pd.date_range(*ends, inclusive="left")
            shares = pd.Series(
                days_kept(table.kept, days.to_numpy("datetime64[D]").astype(np.int64))
                / (365 + days.is_leap_year),
                days.year.astype(str),
            )
            shares = shares.groupby(level=0).sum()
            return shares[shares > 0.02].mask(shares > 0.98, 1.0)  # weeks run over a year's ends
    return pd.Series(dtype=float)


def _check_years(
    ours: pd.Series,
    periods: list[str],
    people: Table,
    known: pd.Series,
    timed: bool,
    notices: list[str],
) -> None:
    """A population for a span is taken as added up over it, so the cases must be of that span."""
    if ours.empty:
        return
    if timed and periods and (ours < 1).any():
        text = (
            f"Only part of {listed(ours.index[ours < 1])} is kept, but has a whole year's people."
        )
        notices.append(Caution(text))
    if known.nunique() == 1 and re.fullmatch(r"\d{4} ?[-–] ?\d+", known[0]):
        theirs = _covered(people, [known[0]])
        if {*ours.index[[0, -1]]} != {*theirs.index[[0, -1]]} or (
            len(periods) == 1 and ours.sum() != theirs.sum()
        ):
            raise InputError(
                f"The cases are of {listed(ours.index, 12)}, but the population is added up over "
                f"{known[0]}. Keep the same years of both, or give the population by year.",
                "population.where",
            )


def _by_calendar(
    shares: pd.Series, people: Amounts, periods: list[str], known: pd.Series, notices: list[str]
) -> Amounts | None:
    """Person-years for cases dated by a span of years, or more finely than by year."""
    plain = periods and all(period.isdigit() for period in periods) and (shares == 1).all()
    if plain or shares.empty or any("/" in each for each in periods):
        return None
    labels, span = {*known.unique()}, "-".join(dict.fromkeys(shares.index[[0, -1]]))
    if len(labels) > 1 and {*shares.index} <= labels:
        notices.append(f"The cases are of {span}, so only that population is counted.")
        weights = known.map(shares).to_numpy(float)
        return replace(people, values=people.values * weights).only(~np.isnan(weights))
    if len(labels) > 1 or SUMMED_WORDS.intersection(words(people.column)) or len(known[0]) > 4:
        return None
    if shares.sum() != 1:
        notices.append(
            Caution(
                f"The cases are of {span}, so '{people.column}' is counted for {shares.sum():.3g} "
                "years. If it is their total already, head it 'person-years'."
            )
        )
    return replace(people, values=people.values * shares.sum())


def refuse_other_years(cases: Amounts, people: Amounts) -> None:
    """Censuses of other years still place the people, but added up they give no rate."""
    ours, theirs = period_column(cases.table.data), period_column(people.table.data)
    if ours and theirs:
        known = set(labels_of(people.table, theirs))
        periods = _periods(cases.table, ours)
        if _covered(cases.table, periods).index.isin(known).all():
            return
        if len(known) > 1 and (lacking := sorted({*periods} - known)):
            raise InputError(
                f"The population table has no rows for {listed(lacking)}. Add them, or give one "
                "population for all periods.",
                "population",
            )
