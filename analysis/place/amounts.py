"""The columns of cases and of people at risk, row by row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.place.settings import AreaSettings
from analysis.place.strata import is_unknown, strata_of
from analysis.results import Caution
from analysis.table import Table

FEW_CASES = 2


@dataclass(frozen=True, eq=False)
class Amounts:
    """One column of amounts, with each row's area and stratum."""

    table: Table
    column: str
    role: str
    ids: pd.Series
    values: np.ndarray

    def only(self, rows: np.ndarray) -> Self:
        ids = self.ids[rows].reset_index(drop=True)
        return replace(self, table=self.table.without(~rows), ids=ids, values=self.values[rows])

    def by_area(self, ids: pd.Index) -> pd.Series:
        """Sums, missing where any row of the area is, or where it has none."""
        return pd.Series(self.values).groupby(self.ids).sum(skipna=False).reindex(ids)

    def by_stratum(self, ids: pd.Index, covariates: Sequence[str]) -> pd.DataFrame:
        strata = strata_of(self.table, covariates)
        rows = pd.DataFrame(
            {"area": ids.get_indexer(self.ids), "stratum": strata, "value": self.values}
        )
        return rows[rows["area"] >= 0]

    def refuse(self, areas: pd.Series, problem: str, remedy: str) -> None:
        """Raise if any of `areas` is true, naming a row of the first."""
        if areas.any():
            named = listed(areas.index[areas], 3)
            remedy = f"That concerns area {named}. {remedy}"
            bad = self.ids.isin(areas.index[areas])
            self.table.refuse(bad, self.column, self.role, problem, remedy)
            raise InputError(
                f"The {self.table.name} has no row for area {named}. Add it, or leave "
                "that area out under 'Only rows where'.",
                self.role,
            )


def read_ids(table: Table, column: str | None, role: str, unknown: bool = False) -> pd.Series:
    """With `unknown`, a blank is the area 'Unknown'."""
    if column is None:
        return pd.Series(np.arange(1, len(table.data) + 1)).astype(str)
    ids = table.text(column, role)
    ids = ids.mask(ids == "", "Unknown") if unknown else ids
    table.refuse(ids == "", column, role, "is blank", "Fill in the id or remove the row.")
    return ids


def read_at_risk(
    apart: Table | None, table: Table, ids: pd.Series, settings: AreaSettings, people: bool
) -> Amounts:
    """The population, from the column and the table that the settings point to."""
    allowed = ("controls", "population") if people else ("population", "expected")
    given = [role for role in ("population", "expected", "controls") if getattr(settings, role)]
    either = "controls or a population" if people else "a population or expected cases"
    if people and settings.covariates:
        raise InputError(
            "The Bernoulli model cannot adjust for covariates. Use the Poisson model with "
            "populations by stratum, or clear them.",
            "covariates",
        )
    if people and not given:
        values = table.amounts(settings.cases or "", "cases")
        if np.isin(values[~np.isnan(values)], (0, 1)).all():  # a row per person: case or control
            return Amounts(table, settings.cases or "", "cases", ids, np.ones(len(values)))
    if not given:
        raise InputError(
            "Choose the column of those at risk: a population or expected cases, or else controls.",
            "population",
        )
    if len(given) != 1 or given[0] not in allowed:
        model = "Bernoulli" if people else "Poisson"
        raise InputError(
            f"The {model} model needs one column for those at risk: choose {either}."
            + " For cases and controls, choose the Bernoulli model." * (not people),
            given[-1],
        )
    role, column = given[0], getattr(settings, given[0])
    if role == "expected" and settings.covariates:
        raise InputError(
            "Expected cases are taken as already adjusted. Clear the covariates, or give a "
            "population instead.",
            "covariates",
        )
    if apart is not None and role != "controls":
        if settings.id is None:
            raise InputError("Choose the area id that joins the two tables.", "id")
        table = apart
        ids = read_ids(table, settings.population_id or settings.id, "population_id")
    elif apart is not None:
        raise InputError("Give controls in the table of cases, or choose a population.", role)
    elif column == settings.cases:
        raise InputError(f"Column '{column}' is chosen for the cases too. Choose another.", role)
    values = table.amounts(column, role)
    if role == "controls":
        values = values + table.amounts(settings.cases or "", "cases")
    return Amounts(table, column, role, ids, values)


def account_repeats(people: pd.DataFrame, at_risk: Amounts) -> list[str]:
    """Rows of one area and stratum add up, unless each just repeats its population."""
    groups = people.groupby(["area", "stratum"])["value"]
    sizes = groups.size()
    if not sizes.max() > 1:
        return []
    if at_risk.role == "population" and sizes.nunique() > 1 and groups.nunique().max() == 1:
        repeats = people.index[people.duplicated(["area", "stratum"])]
        if people["value"].nunique() > 1:
            at_risk.table.refuse(
                at_risk.ids.index.isin(repeats),
                at_risk.column,
                at_risk.role,
                "repeats the population of an earlier row of the same area",
                "Adding it again would count people twice. Remove duplicate rows, or give the "
                "population as a table of its own.",
            )
    merged = counted(len(people) - len(sizes), "further row")
    return [f"Added up {merged} of '{at_risk.column}' with the same area and stratum."]


def check_strata(cases: pd.DataFrame, people: pd.DataFrame, source: Amounts) -> list[str]:
    """Cases need people of their own area and stratum. A census can miss a few, but no more."""
    keys = ["area", "stratum"]
    rows = cases[cases["value"] > 0]
    found = rows.groupby(keys)["value"].transform("sum")
    at_risk = people.groupby(keys)["value"].sum().reindex(pd.MultiIndex.from_frame(rows[keys]))
    stray = ~(at_risk.to_numpy() > 0) & ~is_unknown(rows["stratum"])
    source.table.refuse(
        source.ids.index.isin(rows.index[stray & (found > FEW_CASES)]),
        source.column,
        "population",
        "has cases, but their area has no population in that stratum,",
        "Add the missing population, or merge strata.",
    )
    text = (
        f"Cases in {counted(int(stray.sum()), 'row')} belong to a stratum that has no population "
        "in their area. They are counted, but add nothing to what is expected there."
    )
    return [Caution(text)] if stray.any() else []
