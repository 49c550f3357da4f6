"""The validated input of analyses over time: a value for every group and period."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed, shortened
from analysis.place.guess import NUMERIC_ROLES
from analysis.place.totals import MARGIN
from analysis.reading.cells import words
from analysis.reading.meanings import provisional
from analysis.results import Caution
from analysis.series import groups
from analysis.series.axis import Axis
from analysis.series.cells import Cells
from analysis.series.settings import PanelSettings
from analysis.shaping.people import of_same_people
from analysis.table import Table

PER = 100_000
TOTAL_LABEL = re.compile(MARGIN)
RATE_WORDS = {"rate", "rates", "asr", "asir", "asmr", "percent", "pct", "ratio", "share", "mean"}


@dataclass(frozen=True, eq=False)
class Panel:
    """Arrays are group by period. `counts` is None for rates, `population` if none was given.

    `members` holds the labels that were merged into each of `names`.
    """

    axis: Axis
    names: list[str]
    members: list[list[str]]
    by_age: bool
    values: np.ndarray
    counts: np.ndarray | None
    population: np.ndarray | None
    unit: str
    notices: list[str]

    @classmethod
    def of(cls, tables: Mapping[str, object], settings: PanelSettings, gaps: bool = False) -> Self:
        """With `gaps`, missing values stay NaN, and a single series will do."""
        cells, population = _read(tables, settings, gaps)
        if gaps and not settings.absent:
            cells, population = _trimmed(cells, population)
        values, heading, notices = cells.layers[0], settings.series or "", list(cells.notices)
        if settings.absent and np.any(cells.rowless):
            values = np.where(cells.rowless, 0, values)
            zeros = int(np.broadcast_to(cells.rowless, values.shape).sum())
            notices.append(f"Took {counted(zeros, 'value')} without a row as zero, as chosen.")
        if not gaps:
            _refuse_gaps(cells, values, "value")
        are_counts = _are_counts(values, settings, population is not None)
        if settings.measure != "rates" and np.nanmin(values) < 0:
            _refuse_negative(cells, values, are_counts)
        if settings.repeats and not are_counts:
            raise InputError(
                "Rates cannot be added up. Keep one row for each period and group or, if these "
                "are counts, say so.",
                "repeats",
            )
        if population is not None:
            if settings.absent and np.any(np.isnan(population) & cells.rowless):
                raise InputError(
                    "A row that is missing has no person-years either. Give those in a file of "
                    "their own, or clear them to analyse counts.",
                    "population",
                )
            _refuse_gaps(cells, np.where(np.isnan(values), 1, population), "population")
            notices += _on_population(settings.population or "", are_counts)
            _refuse_cell(
                cells, (population <= 0) & ~np.isnan(values), "has no person-years", "population"
            )
        if not gaps or settings.merge:
            _refuse_total(cells.labels, values)

        merged = groups.merged(cells.labels, heading, settings.merge, settings.age_band)
        if population is not None and not are_counts:
            values = values * population / PER  # so that merging weights them
        if joined := [name for name, members in merged if len(members) > 1]:
            if not are_counts and population is None:
                raise InputError(
                    "Rates cannot be merged without person-years. Add those or, if these are "
                    "counts, say so.",
                    "merge" if settings.merge else "age_band",
                )
            values = _added(values, merged)
            population = None if population is None else _at_risk(population, merged, notices)
            notices.append(f"Merged groups into {listed(joined, 12)}.")

        names, unit = [name for name, _ in merged], shortened(settings.value or "", 40)
        if are_counts and population is not None:
            unit = f"{unit or 'Count'} per {PER:,}"
        return cls(
            cells.axis,
            names,
            [[cells.labels[at] for at in members] for _, members in merged],
            groups.are_ages(cells.labels, heading),
            values
            if population is None
            else PER * values / np.where(population > 0, population, np.nan),
            values if are_counts else None,
            population,
            unit or ("Count" if are_counts else "Value"),
            notices + groups.doubts(names, heading) + provisional(tables.get("data")),
        )


def _read(
    tables: Mapping[str, object], settings: PanelSettings, single: bool
) -> tuple[Cells, np.ndarray | None]:
    """The values, and the person-years from the same table or from one laid out alike."""
    table, apart = Table.of(tables.get("data"), "data"), tables.get("population")
    roles = {"value": settings.value} if settings.value else {}
    people = {"population": settings.population} if settings.population else {}
    if apart is None and people and not roles:
        raise InputError(
            "When the values fill many columns, give the person-years as a second table with "
            "the same layout.",
            "population",
        )
    chosen = [settings.time, settings.series, settings.value, apart is None and settings.population]
    if twice := [column for column in chosen if column and chosen.count(column) > 1]:
        raise InputError(f"Column '{twice[0]}' has two roles. Give it one.", "value")
    if apart is None:
        cells = Cells.of(table, settings, roles | people, single)
        return cells, cells.layers[1] if people else None
    if roles and not people:
        raise InputError("Choose the column of person-years in their table.", "population")

    cells = Cells.of(table, settings, roles, single)
    everything = settings.model_copy(update={"exclude": (), "absent": None})
    same = of_same_people(table, Table.of(apart, "population"), cells.notices)
    try:
        other = Cells.of(same, everything, people, single)
    except InputError as error:
        note = " The population table must be laid out like the first, with the same headings."
        raise InputError(error.message + note, error.control) from error
    named = other.labels if settings.series or not roles else cells.labels
    known = {groups.canonical(label): at for at, label in enumerate(named)}
    if unknown := [label for label in cells.labels if groups.canonical(label) not in known]:
        raise InputError(
            f"The population table lacks {listed(unknown)}. Use the same groups in both tables.",
            "population.file",
        )
    ours, theirs = cells.axis.values(), other.axis.values()
    at = pd.Index(theirs).get_indexer(ours)
    if (at < 0).any() or (np.diff(at) != 1).any() or cells.axis.clock.span != other.axis.clock.span:
        spans = [
            f"{counted(axis.length, axis.noun)}, {axis.label(0)} to {axis.label(axis.length - 1)}"
            for axis in (cells.axis, other.axis)
        ]
        raise InputError(
            f"The table has {spans[0]}; the population table has {spans[1]}. Give person-years "
            "for every period, or choose the stretch that both cover.",
            "population.file",
        )
    rows = [known[groups.canonical(label)] for label in cells.labels]
    return cells, other.layers[0][np.ix_(rows, at)]


def _trimmed(cells: Cells, population: np.ndarray | None) -> tuple[Cells, np.ndarray | None]:
    """Without the periods at either end in which no group has a value."""
    known = np.flatnonzero(~np.isnan(cells.layers[0]).all(axis=0))
    if not len(known):
        raise InputError("Every value is missing or suppressed. Choose another column.", "value")
    start, stop = int(known[0]), int(known[-1]) + 1
    if not (empty := cells.axis.length - (stop - start)):
        return cells, population
    notice = f"Left out {counted(empty, cells.axis.noun)} without values at the ends."
    rowless = np.broadcast_to(cells.rowless, cells.layers[0].shape)[:, start:stop]
    layers = [cells.layers[0][:, start:stop]]
    part = Cells(
        cells.axis.part(start, stop), cells.labels, layers, rowless, [*cells.notices, notice]
    )
    return part, None if population is None else population[:, start:stop]


def _are_counts(values: np.ndarray, settings: PanelSettings, with_population: bool) -> bool:
    if settings.measure:
        return settings.measure == "counts"
    said = set(words(settings.value or ""))
    if said & RATE_WORDS or re.search(r"(?i)(per|/) ?(1[\d,. ]*0|100k)|%", settings.value or ""):
        return False
    # The first group settles most tables of rates.
    whole = all(not (np.abs(part - np.rint(part)) > 0).any() for part in (values[0], values))
    if with_population and not whole and not said.intersection(NUMERIC_ROLES["cases"]):
        raise InputError(
            "The values are not whole numbers. Say whether they are counts, to be divided by the "
            "person-years, or rates already.",
            "measure",
        )
    return with_population or (whole and np.nanmin(values) >= 0)


def _added(values: np.ndarray, merged: list[tuple[str, list[int]]]) -> np.ndarray:
    return np.array([values[members].sum(axis=0) for _, members in merged])


def _at_risk(
    population: np.ndarray, merged: list[tuple[str, list[int]]], notices: list[str]
) -> np.ndarray:
    """Groups with the very same person-years, such as two cancer sites, are the same people."""
    rows = []
    for name, members in merged:
        shared = len(members) > 1 and (population[members] == population[members[0]]).all()
        rows.append(population[members[: 1 if shared else None]].sum(axis=0))
        notices += [f"The groups in {shortened(name)} share person-years, which count once."] * int(
            shared
        )
    return np.array(rows)


def _on_population(heading: str, are_counts: bool) -> list[str]:
    if not are_counts:
        return [Caution("The values are taken as rates already: person-years only weight merges.")]
    if re.search(r"(?i)thousand|million|000", heading) and not re.search(r"\b2000\b", heading):
        return [Caution(f"'{shortened(heading)}' is taken as single people, which inflates rates.")]
    return [f"Counts were divided by person-years, as rates per {PER:,}."]


def _refuse_gaps(cells: Cells, values: np.ndarray, role: str) -> None:
    if not np.isnan(values.sum()):
        return
    missing, what = np.isnan(values), "value" if role == "value" else "person-years"
    if (empty := np.flatnonzero(missing.all(axis=0))).size:
        others = f" and {counted(len(empty) - 1, 'other period')}" * (len(empty) > 1)
        raise InputError(
            f"No group has {'a value' if role == 'value' else what} for "
            f"{cells.axis.label(empty[0])}{others}. Add what is missing, or choose a stretch "
            "without gaps.",
            "start",
        )
    rowless = role == "value" and np.any(missing & cells.rowless)
    _refuse_cell(
        cells,
        missing & cells.rowless if rowless else missing,
        f"has no {'row' if rowless else what}",
        "absent" if rowless else role,
        "If it had no cases, say so. " if rowless else "A blank or suppressed cell is not a zero. ",
    )


def _refuse_cell(cells: Cells, bad: np.ndarray, problem: str, role: str, note: str = "") -> None:
    if not bad.any():
        return
    group, period = np.unravel_index(bad.argmax(), bad.shape)
    affected = [label for label, row in zip(cells.labels, bad, strict=True) if row.any()]
    others = f" and {counted(int(bad[group].sum()) - 1, 'other period')}" * int(
        bad[group].sum() > 1
    )
    also = f" The same goes for {listed(affected[1:])}." * (len(affected) > 1)
    raise InputError(
        f"'{shortened(cells.labels[group])}' {problem} in {cells.axis.label(int(period))}{others}."
        f"{also} {note}Correct the table, leave the group out, or choose other periods.",
        role,
    )


def _refuse_negative(cells: Cells, values: np.ndarray, are_counts: bool) -> None:
    """Outside counts, only a few whole negative numbers are suspect: codes such as -9."""
    negative = values < 0
    few = 10 * np.count_nonzero(negative) < values.size
    if are_counts or (few and not (values[negative] % 1).any()):
        note = "If that is no code for a missing value, say that the values are not counts. "
        _refuse_cell(cells, negative, "is negative", "measure", note)


def is_total(label: str) -> bool:
    return bool(TOTAL_LABEL.fullmatch(label))


def _refuse_total(labels: list[str], values: np.ndarray) -> None:
    """A total is known by its label, or by being the sum of the rest to within rounding."""
    totals = [label for label in labels if is_total(label)]
    if (total := groups.total_among(values[:, :: max(1, values.shape[1] // 50)])) is not None:
        totals.append(labels[total])
    if totals and len(labels) > 1:
        raise InputError(
            f"'{shortened(totals[0])}' is a total of the other groups, and would count their "
            "cases twice. Leave it out.",
            "exclude",
        )
