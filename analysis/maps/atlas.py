"""Counts by area for each period, and for all periods together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.maps.ages import AgeTable
from analysis.maps.settings import DiseaseMapSettings
from analysis.place import left_out
from analysis.place.counts import AreaCounts, add_up, refuse_unusable
from analysis.place.neighbours import find_neighbours
from analysis.place.rows import AreaRows, area_rows
from analysis.place.years import SUMMED_WORDS
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.dates import period_column
from analysis.series.groups import key, order
from analysis.table import UNKNOWN

MOST_PERIODS = 200
ALL = "All periods"
AMOUNTS = ["cases", "expected", "population"]


@dataclass(frozen=True, eq=False)
class Period:
    """`areas` has `at`, its row among all areas, with `id`, `name` and the `AMOUNTS`.

    `direct` holds `standards.direct_moments` for each, and last for the whole map.
    """

    label: str
    areas: pd.DataFrame
    left_out: pd.DataFrame
    direct: np.ndarray | None


class Atlas:
    """Each period's expected cases come from that period's rates. `periods` ends with all."""

    def __init__(self, tables: Mapping[str, object], settings: DiseaseMapSettings) -> None:
        if settings.has_controls:
            raise InputError(
                "A disease map needs a population, or expected cases. For cases and controls, use "
                "the scan or the clustering tests.",
                "controls" if settings.controls else "population",
            )
        rows = area_rows(tables, settings, people=False, placed=False, time=settings.time)
        self.notices = rows.notices
        self.notices += _per_period(rows, bool(settings.time))
        parts = _by_period(replace(rows, notices=[]), settings, self.notices)
        counts = {label: add_up(part, settings) for label, part in parts.items()}
        first = next(iter(counts.values()))
        self.spherical, self.shapes = first.spherical, first.shapes
        together = pd.concat([each.areas for each in counts.values()])
        gone = pd.concat([each.left_out for each in counts.values()], ignore_index=True)
        self.areas = together.drop_duplicates("id", ignore_index=True)
        refuse_unusable(self.areas.assign(cases=together["cases"].mean()), rows.cases, gone)
        self.notices += _notices(list(counts.values()), gone, together)
        self.neighbours = find_neighbours(
            tables.get("neighbours"), self.shapes, self.areas, self.notices
        )
        ids = pd.Index(self.areas["id"])
        ages = AgeTable.of(list(counts.values()), settings, tables.get("standard"), self.notices)
        self.standard = ages.name if ages else None
        self.periods: list[Period] = []
        by_age = np.zeros((2, len(ids), len(ages.weights) if ages else 0))
        for label, each in counts.items():
            at, direct = ids.get_indexer(each.areas["id"]), None
            if ages:
                by_age += (cells := ages.cells(each, at, len(ids)))
                direct = ages.moments(cells[:, at])
            areas = each.areas[["id", "name", *AMOUNTS]].assign(at=at)
            self.periods.append(Period(label, areas, each.left_out, direct))
        if len(counts) > 1:
            self.periods.append(self._pooled(gone, ages, by_age))

    def _pooled(self, gone: pd.DataFrame, ages: AgeTable | None, by_age: np.ndarray) -> Period:
        """An area that is suppressed in any period has no known total."""
        unknown = gone[(gone["reason"] == left_out.MISSING) | ~gone["id"].isin(self.areas["id"])]
        sums = (
            pd.concat([each.areas for each in self.periods]).groupby("at")[AMOUNTS].sum(min_count=1)
        )
        areas = self.areas[["id", "name"]].join(sums).assign(at=sums.index)
        areas = areas[~areas["id"].isin(unknown["id"])].reset_index(drop=True)
        direct = ages.moments(by_age[:, areas["at"]]) if ages else None
        return Period(ALL, areas, unknown.drop_duplicates("id").assign(cases=np.nan), direct)

    def number(self, at: int) -> float:
        """What a slider calls a period: its year if they all are numbers, else its place from 1."""
        years = all(each.label.isdigit() for each in self.periods[:-1])
        return int(self.periods[at].label) if years else at + 1

    def find(self, period: float | str | None) -> int:
        if period is None or len(self.periods) == 1:
            return len(self.periods) - 1
        for at, each in enumerate(self.periods[:-1]):
            if key(each.label) == key(str(period)) or self.number(at) == period:
                return at
        known = listed(each.label for each in self.periods[:-1])
        raise InputError(f"There is no period '{period}'. There are {known}.", "period")


def _by_period(
    rows: AreaRows, settings: DiseaseMapSettings, notices: list[str]
) -> dict[str, AreaRows]:
    if (column := settings.time) is None:
        return {ALL: rows}
    when = rows.cases.table.text(column, "time")
    rows.cases.table.refuse(when == "", column, "time", "is blank", "Fill it in.")
    labels = [label for label in when.unique() if label.lower() not in UNKNOWN]
    if undated := int((~when.isin(labels)).sum()):
        notices.append(Caution(f"Left out {counted(undated, 'row')} of no known period."))
    if len(labels) > MOST_PERIODS:
        raise InputError(
            f"'{column}' has {len(labels):,} values, and the limit is {MOST_PERIODS} periods. "
            "Choose a column of years, or none.",
            "time",
        )
    people = rows.at_risk.table
    dated = next(iter(people.find(column)), None) or period_column(people.data)
    theirs = people.text(dated, "time") if dated else None
    if theirs is None or (people is not rows.cases.table and theirs.nunique() == 1):
        theirs = None
    elif gaps := sorted(set(theirs[theirs.between(min(labels), max(labels))]) - set(labels)):
        labels += gaps * (settings.unlisted == "zero")
        said = "taken as without cases" if settings.unlisted == "zero" else "left out"
        notices.append(Caution(f"There is no row of cases for {listed(gaps)}: {said}."))
    # Labels such as 'Jan 2020' keep the table's order.
    labels = [labels[at] for at in order(labels, "", not all(x[:4].isdigit() for x in labels))]
    parts = {}
    for label in labels:
        at_risk = (
            rows.at_risk if theirs is None else rows.at_risk.only((theirs == label).to_numpy())
        )
        if not len(at_risk.values):
            raise InputError(f"The population table has no rows for {label}. Add them.", "time")
        parts[label] = replace(
            rows, cases=rows.cases.only((when == label).to_numpy()), at_risk=at_risk
        )
    return parts


def _per_period(rows: AreaRows, timed: bool) -> list[str]:
    """A count over '2015-2019' may come with the people of one year, or of all five."""
    column, heading = period_column(rows.cases.table.data), set(words(rows.at_risk.column))
    matched = rows.at_risk.table is not rows.cases.table and not timed  # when it was joined
    summed = matched or rows.at_risk.role != "population" or heading & {"births", *SUMMED_WORDS}
    if summed or not column or not rows.cases.table.text(column, "time").str.contains("[-–]").any():
        return []
    return [
        Caution(
            f"The periods in '{column}' span several years. The rates are yearly only if "
            f"'{rows.at_risk.column}' is added up over those years."
        )
    ]


def _notices(counts: list[AreaCounts], gone: pd.DataFrame, together: pd.DataFrame) -> list[str]:
    notices: list[str] = list(counts[0].notices)
    if len(counts) > 1:
        reasons = tuple(gone["reason"].unique())
        own = (
            notice for each in counts for notice in each.notices if not notice.startswith(reasons)
        )
        notices = list({notice[:8]: notice for notice in own}.values())
        for reason, rows in gone.groupby("reason", sort=False):
            text = (
                f"{reason}: {counted(rows['id'].nunique(), 'area')} in some periods "
                f"({listed(rows['id'].unique(), 3)})."
            )
            lean = " They are left out of those and of the total, so the other rates lean high."
            harmless = reason in (left_out.EMPTY, left_out.TOTAL)
            notices.append(
                text if harmless else Caution(text + lean * (reason == left_out.MISSING))
            )
    if (together["cases"] % 1).any():
        notices.append(Caution("Some counts are fractional: check that they are not rates."))
    return notices
