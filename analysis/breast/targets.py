"""A registry's incidence by stage, the envelopes around it, and the score of a run."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.breast.inputs import (
    FOLDER,
    RATE_WORDS,
    YEAR_WORDS,
    holds_counts,
    year_columns,
    years_of,
)
from analysis.breast.settings import OUTCOMES, STAGES, RegistrySettings
from analysis.errors import InputError, counted, listed
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.table import Table

WORDS = {
    "in_situ": {"situ", "insitu", "dcis"},
    "localized": {"localized", "localised", "local"},
    "regional": {"regional"},
    "distant": {"distant", "metastatic"},
    "mortality": {"mortality", "deaths", "death"},
}
NOT_RATES = {"population", "pop", "se", "lower", "upper", "ci"}
ADJUSTED = {"adjusted", "standardised", "standardized", "asr", "asir", "aar"}
BUNDLED_TO = 2000
SLACK = 0.05
FEASIBLE_SHARE = 10 / 104
FEWEST_YEARS, MOST_YEARS, HIGHEST_RATE = 3, 75, 1000


@dataclass(frozen=True, eq=False)
class Targets:
    """`rates` has a row for each of `OUTCOMES`, and NaN where the table has no figure."""

    years: np.ndarray
    rates: np.ndarray
    scored: int  # the years that are scored, from the first; the others are held back
    notices: tuple[str, ...]

    @classmethod
    def of(cls, source: object, settings: RegistrySettings) -> Self:
        notices = list[str]()
        years, rates = _bundled() if source is None else _read(source, settings, notices)
        last = settings.scored_to or (BUNDLED_TO if source is None else years[-1])
        scored = int((years <= last).sum())
        if np.isfinite(rates[:4, :scored]).any(axis=0).sum() < FEWEST_YEARS:
            raise InputError(
                f"Fewer than {FEWEST_YEARS} years of targets are left to score. The table runs "
                f"from {years[0]} to {years[-1]}.",
                "scored_to" if scored < len(years) else "year",
            )
        return cls(years, rates, scored, tuple(notices))

    @property
    def are_bundled(self) -> bool:
        years, rates = _bundled()
        return np.array_equal(self.years, years) and np.array_equal(self.rates[:4], rates[:4])

    def points(self, held_back: bool = False) -> int:
        part = slice(self.scored, None) if held_back else slice(self.scored)
        return int(np.isfinite(self.rates[:4, part]).sum())

    @property
    def threshold(self) -> int:
        """The highest feasible score: the slides' 10 in 104, for these many points."""
        return round(FEASIBLE_SHARE * self.points())

    def envelopes(self, noise: np.ndarray) -> np.ndarray:
        """Lower and upper limits, by stage and year. A rate c has the variance `noise` × c.

        The centre c is the mean of a year and its neighbours, within the scored or the held-back
        years. The half-width is 1.96 standard deviations plus 5% of c.
        """
        parts = np.split(self.rates[:4], [self.scored], axis=1)
        centre = np.hstack([_smoothed(part) for part in parts])
        half = 1.96 * np.sqrt(noise * centre) + SLACK * centre
        return np.array([np.maximum(centre - half, 0), centre + half])


def outside(rates: np.ndarray, envelopes: np.ndarray) -> np.ndarray:
    """Which points of incidence miss their envelopes. A score is the number of those."""
    lower, upper = envelopes[..., : rates.shape[-1]]
    return (rates[..., :4, :] < lower) | (rates[..., :4, :] > upper)


def _smoothed(rates: np.ndarray) -> np.ndarray:
    padded = np.pad(rates, ((0, 0), (1, 1)), constant_values=np.nan)
    around = np.array([padded[:, :-2], rates, padded[:, 2:]])
    return np.nansum(around, axis=0) / np.where(np.isnan(rates), np.nan, np.isfinite(around).sum(0))


def guess_targets(source: object) -> dict[str, Any]:
    """The roles that the headings suggest."""
    table = Table.of(source, "data")
    roles = {outcome: _rates_among(table, wanted) for outcome, wanted in WORDS.items()}
    if roles["mortality"] and holds_counts(table, roles["mortality"]):
        del roles["mortality"]
    if not any(roles[name] for name in STAGES):
        stage = table.heading({"stage", "stadium"}) or next(
            iter(year_columns(table) and table.worded), None
        )
        roles = {"stage": stage, "rate": _rates_among(table, RATE_WORDS | ADJUSTED | {"value"})}
    roles["year"] = table.heading(YEAR_WORDS, but=roles.values())
    return {role: name for role, name in roles.items() if name}


def _rates_among(table: Table, wanted: set[str]) -> str | None:
    """Of the headings with a `wanted` word, the one most like age-standardised rates."""

    def unlike(name: str) -> tuple[bool, ...]:
        own = set(words(name))
        return bool(own & NOT_RATES), holds_counts(table, name), "crude" in own, not own & ADJUSTED

    return min((name for name in table.data if wanted & {*words(name)}), key=unlike, default=None)


@cache
def _bundled() -> tuple[np.ndarray, np.ndarray]:
    return _read(pd.read_csv(FOLDER / "targets.csv"), RegistrySettings(), [])


def _read(
    source: object, settings: RegistrySettings, notices: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    table = Table.of(source, "data")
    roles = {role: getattr(settings, role) for role in ("year", "stage", "rate", *OUTCOMES)}
    if not any(roles[role] for role in ("stage", *STAGES)):
        roles |= guess_targets(table) | {role: name for role, name in roles.items() if name}
    if roles["stage"] and not roles["year"] and (across := year_columns(table)):
        stages = table.text(roles["stage"], "stage")
        long = pd.concat(
            pd.DataFrame({"stage": stages, "year": int(name), "rate": table.amounts(name, "rate")})
            for name in across
        )
        table = replace(
            table, data=long.reset_index(drop=True), rows=np.tile(table.rows, len(across))
        )
        roles |= {name: name for name in long}
    for role in ("year", *(["rate"] if roles["stage"] else STAGES)):
        if not roles[role]:
            raise InputError(
                f"Choose the column for '{RegistrySettings.model_fields[role].title}'. Targets "
                "need a year and the rates of four stages: in situ, localized, regional and "
                f"distant. The table has {listed(table.data.columns, 12)}.",
                role,
            )
    table = _without_totals(table, roles["year"], notices)
    when = years_of(table, roles["year"], "year")
    years = np.arange(when.min(), when.max() + 1)
    if len(years) > MOST_YEARS:
        raise InputError(
            f"The years run from {years[0]} to {years[-1]}; the limit is {MOST_YEARS} years. "
            "Correct or remove the stray ones.",
            "year",
        )
    rates = np.full((len(OUTCOMES), len(years)), np.nan)
    for at, (role, rows) in _parts(table, roles, notices).items():
        values, column = table.amounts(roles[role], role), roles[role]
        remedy = "Give rates per 100,000 women, not counts."
        table.refuse(rows & (values > HIGHEST_RATE), column, role, "is too high", remedy)
        if holds_counts(table, column):
            raise InputError(f"Column '{column}' holds counts. {remedy}", role)
        twice = rows & pd.Series(np.where(rows, when, 0)).duplicated().to_numpy()
        remedy = "Keep one row for each year, or for each year and stage, for all ages together."
        table.refuse(twice, roles["year"], "year", "repeats a year", remedy)
        rates[at, when[rows] - years[0]] = values[rows]
    for name, row in zip(STAGES, rates, strict=False):
        if not np.nansum(row):
            role = "stage" if roles["stage"] else name
            raise InputError(
                f"The table has no {STAGES[name].lower()} rate above zero. The model's stages are "
                "SEER's: in situ, localized, regional and distant.",
                role,
            )
    if np.allclose(rates[:4].sum(axis=0), 100, atol=1):
        raise InputError(
            "The stages add up to 100 in every year. Give rates, not shares.", "data.file"
        )
    if crude := [name for name in roles.values() if name and "crude" in words(name)]:
        notices.append(Caution(f"The model's rates are age-standardised, unlike {listed(crude)}."))
    if not np.nansum(rates[:4] % 1):
        notices.append(
            Caution("Every target is a whole number. Check that they are rates, not counts.")
        )
    if np.nanmax(rates) < 1:
        raise InputError("Every rate is under 1. Give rates per 100,000 women.", "data.file")
    if blanks := int(np.isnan(rates[:4]).sum()):
        notices.append(f"Not scored: {counted(blanks, 'rate')} that the table lacks or suppresses.")
    return years, rates


def _without_totals(table: Table, year: str, notices: list[str]) -> Table:
    """SEER*Stat adds rows for all the years together, such as 1975-2007."""
    labels = table.text(year, "year")
    single = labels[labels.str.fullmatch(r"\d{4}")]
    whole = labels.str.replace(r"\s*[-–]\s*", "-", regex=True) == f"{single.min()}-{single.max()}"
    if whole.any():
        notices.append(f"Left out: {counted(whole.sum(), 'row')} for all the years together.")
    return table.without(whole.to_numpy(bool))


def _parts(
    table: Table, roles: dict[str, Any], notices: list[str]
) -> dict[int, tuple[str, np.ndarray]]:
    """For each outcome that the table has, by position: the role of its column, and its rows."""
    if not roles["stage"]:
        given = [name for name in OUTCOMES if roles[name]]
        if len({roles[name] for name in given}) < len(given):
            raise InputError("Two rates have the same column. Choose one for each.", given[0])
        every = np.ones(len(table.data), bool)
        return {at: (name, every) for at, name in enumerate(OUTCOMES) if name in given}
    labels = table.text(roles["stage"], "stage")
    meant = {
        label: next((at for at, each in enumerate(WORDS.values()) if each & {*words(label)}), -1)
        for label in labels.unique()
    }
    if others := [label or "(blank)" for label, at in meant.items() if at < 0]:
        notices.append(f"Left out, as none of the four stages: {listed(others)}.")
    stages = labels.map(meant).to_numpy()
    return {at: ("rate", stages == at) for at in range(len(OUTCOMES))}
