"""A table of patients, validated: their answers, ids, covariates and areas."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.place.atlas import recognise
from analysis.place.geography import outlines_of
from analysis.reading.upload import Upload
from analysis.results import Caution
from analysis.series.rows import filtered
from analysis.symptoms.items import Item, read_items
from analysis.symptoms.patterns import BLANK, Patterns
from analysis.symptoms.settings import AnswerSettings
from analysis.symptoms.variables import read_variables
from analysis.table import Table

ROLES = ("items", "id", "covariates", "outcomes", "area")


@dataclass(frozen=True, eq=False)
class Selection:
    """Some items and the patients who answered them.

    `pattern` is each row's, or -1 if it is left out. `burden` is each pattern's patients' total
    burden over all of the study's items, which orders classes alike under any selection.
    """

    items: list[Item]
    patterns: Patterns
    pattern: np.ndarray
    burden: np.ndarray

    @cached_property
    def binary(self) -> bool:
        return all(item.kind == "yes/no" for item in self.items)

    @cached_property
    def whole(self) -> np.ndarray:
        """Which patterns have no blank."""
        return self.patterns.codes.min(axis=1) != BLANK

    @cached_property
    def complete(self) -> Self:
        """Without the patients who left an item blank."""
        if self.whole.all():
            return self
        renumbered = np.append(np.where(self.whole, np.cumsum(self.whole) - 1, -1), -1)
        patterns = self.patterns.weighted(self.patterns.weights * self.whole)
        return type(self)(self.items, patterns, renumbered[self.pattern], self.burden[self.whole])


class Study:
    def __init__(self, tables: Mapping[str, object], settings: AnswerSettings) -> None:
        self.notices: list[str] = []
        whole = Table.of(tables.get("data"), "data")
        self.table = table = filtered(whole, settings.where, lambda _: True, self.notices)
        _refuse_double_roles(table, settings)
        _refuse_marks(tables.get("data"), whole, settings)
        if settings.blanks == "absent" and (skipped := np.ptp(whole.rows) + 1 - len(whole.rows)):
            self.notices.append(
                Caution(
                    f"Skipped {counted(skipped, 'row')} of the file. If those are patients "
                    "without symptoms, add a column of ids so that their rows are not empty."
                )
            )
        self.items = read_items(table, settings, self.notices)
        self.codes = np.array([item.codes for item in self.items], np.int8).T
        self._selections: dict[int, Selection] = {}
        self.ids = _ids(table, settings.id)
        self.covariates, self.outcomes = read_variables(table, settings, self.notices)
        self.areas, self.shapes = self._place(tables.get("boundaries"), settings)

        blanks = np.count_nonzero(self.codes == BLANK, axis=1)
        self.answered = blanks < len(self.items)
        if len(empty := table.rows[~self.answered]):
            self.notices.append(
                Caution(
                    f"Left out {counted(len(empty), 'patient')} who answered no item "
                    f"({table.row_word} {listed(empty, 3)})."
                )
            )
        if partial := np.count_nonzero(blanks[self.answered]):
            self.notices.append(
                f"{counted(partial, 'patient')} left some items blank. Latent classes use the rest "
                "of their answers; the five algorithms leave them out."
            )

    def selection(self, min_prevalence: float | None) -> Selection:
        """The items that are at least this common. Nominal ones have no prevalence, and stay."""
        kept = self.common(min_prevalence)
        if len(kept) < 2:
            raise InputError(
                f"Fewer than two symptoms occur in {min_prevalence:.0%} of the patients. "
                "Lower the minimum prevalence.",
                "min_prevalence",
            )
        if len(kept) not in self._selections:
            items, codes = [self.items[j] for j in kept], self.codes.T[kept].T
            rows = codes.max(axis=1) != BLANK
            levels = np.array([len(item.labels) for item in items])
            patterns, found = Patterns.of(codes if rows.all() else codes[rows], levels)
            pattern = np.full(len(codes), -1)
            pattern[rows] = found
            burden = np.bincount(found, self._burden[rows])
            self._selections[len(kept)] = Selection(items, patterns, pattern, burden)
        return self._selections[len(kept)]

    def common(self, min_prevalence: float | None) -> list[int]:
        least = (min_prevalence or 0) - 1e-12
        return [j for j, item in enumerate(self.items) if not item.prevalence < least]

    @cached_property
    def _burden(self) -> np.ndarray:
        """Each patient's mean score, in whole units so that sums are exact in any order."""
        total, answers = np.zeros(len(self.codes)), np.zeros(len(self.codes))
        for item in self.items:
            if item.kind != "nominal":
                total += np.append(item.scores, 0)[item.codes]
                answers += item.codes != BLANK
        return np.rint(2**20 * total / np.maximum(answers, 1))

    def _place(
        self, boundaries: object, settings: AnswerSettings
    ) -> tuple[pd.Series | None, pd.DataFrame | None]:
        """Each patient's area, and a map with the areas' ids in `series`."""
        if settings.area is None:
            return None, None
        areas = self.table.text(settings.area, "area")
        if unplaced := np.count_nonzero(areas == ""):
            self.notices.append(f"No area is given for {counted(unplaced, 'patient')}.")
        ids = areas[areas != ""].drop_duplicates().sort_values(ignore_index=True)
        if ids.empty:
            raise InputError(f"Column '{settings.area}' is empty. Choose another, or none.", "area")
        if boundaries is None and not settings.atlas and not recognise(ids, settings.area):
            # One spelling for 'North' and 'north'.
            spelling = ids.groupby(ids.str.casefold()).transform("first")
            return areas.map(dict(zip(ids, spelling, strict=True))).fillna(""), None
        spelled, shapes = outlines_of(ids, settings.area, boundaries, settings, self.notices)
        areas = areas.map(dict(zip(ids, spelled, strict=True))).fillna("")
        return areas, shapes.assign(series=shapes["id"].where(shapes["id"].isin(spelled)))


def _refuse_double_roles(table: Table, settings: AnswerSettings) -> None:
    items = {found for name in settings.items for found in table.find(name)}
    for role in ROLES[1:]:
        value = getattr(settings, role)
        for name in value if isinstance(value, tuple) else [value]:
            if items.intersection(table.find(name)):
                circular = " Comparing classes on what defines them would be circular."
                raise InputError(
                    f"'{name}' is chosen both as an item and under "
                    f"'{AnswerSettings.model_fields[role].title}'."
                    f"{circular * isinstance(value, tuple)} Keep it in one of them.",
                    role,
                )


def _refuse_marks(source: object, table: Table, settings: AnswerSettings) -> None:
    """The reader takes an x among numbers for a suppressed count. Here it may be a tick."""
    if isinstance(source, Upload):
        marked = source.status[source.status["status"] == "suppressed"]
        items = {found for name in settings.items for found in table.find(name)}
        for name, cells in marked[marked["column"].isin(items)].groupby("column"):
            rows = np.isin(np.arange(len(table.data)), cells["row"])
            remedy = "Write 1 if it means yes, or clear it if it means no answer."
            problem = "has a mark such as x or * among numbers, as for a suppressed value,"
            table.refuse(rows, name, "items", problem, remedy)


def _ids(table: Table, column: str | None) -> pd.Series | None:
    if column is None:
        return None
    ids = table.text(column, "id")
    remedy = (
        "The methods need one row for each patient. Keep one visit under 'Only rows where', "
        "or choose the column that tells patients apart."
    )
    table.refuse(ids.duplicated() & (ids != ""), column, "id", "repeats an id", remedy)
    return ids
