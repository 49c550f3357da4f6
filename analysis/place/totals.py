"""Rows and areas that only add up the others, and must not be counted again."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, shortened
from analysis.reading.totals import TOTAL
from analysis.shaping.nesting import nested
from analysis.table import Table

MARGIN = rf"{TOTAL}|(all|both)( (ages|age groups|sexes|genders|races|persons|years))?|persons"


def without_margins(
    table: Table, column: str | None, role: str, apart_from: str | None = None
) -> tuple[Table, list[str]]:
    """`table` without rows such as "All ages", provided that the rest add up to them."""
    notices = []
    if not table.find(column) or column is None:
        return table, []
    for name in [name for name in table.worded if name not in table.find(apart_from)]:
        position, labels = pd.factorize(table.column(name, role), use_na_sentinel=False)
        labelled = pd.Series(labels).astype(str).str.strip().str.fullmatch(MARGIN).to_numpy(bool)
        if labelled.all() or not labelled.any():
            continue
        margin, values = labelled[position], table.amounts(column, role)
        # Parts may fall short of their total only by being suppressed or rounded.
        whole, parts = np.nansum(values[margin]), np.nansum(values[~margin])
        gaps = np.isnan(values)
        fuller = gaps.any() and not gaps[margin].any()  # the totals know what the parts do not
        if fuller or not np.isclose(whole, parts, rtol=0.05 if gaps.any() else 0.001):
            table.refuse(
                margin,
                name,
                role,
                "marks a total",
                f"The other rows do not add up to the same '{column}', so it is unclear which to "
                "count. Keep either the totals or their parts, under 'Only rows where'.",
            )
        label = labels[labelled][0]
        rows = counted(int(margin.sum()), "row")
        notices.append(f"Left out {rows} where '{name}' is '{label}': they add up the other rows.")
        table = table.without(margin)
    return table, notices


def refuse_nested(
    table: Table, values: np.ndarray, group: np.ndarray, key: str, roles: Collection[str | None]
) -> None:
    """The rows of a `group` are about to be added up. Populations can agree by design, so only
    their labels tell."""
    skipped = [found for role in roles for found in table.find(role)]
    if found := nested(table.data, values, group, skipped, sums=key == "data"):
        raise InputError(
            f"{found}, so adding up the {table.name}'s rows would count people twice. Keep the "
            "rows of one of them.",
            f"{key}.where",
        )


def refuse_levels(areas: pd.DataFrame) -> None:
    """A nation beside its regions and their districts is a third of the whole, in both columns."""
    amounts = areas[["cases", "population"]].to_numpy(float)
    largest = int(np.nan_to_num(amounts[:, 1]).argmax()) if len(areas) > 9 else None
    if largest is None or not (amounts[largest] >= [1000, 10_000]).all():
        return
    levels = np.nansum(amounts, axis=0) / amounts[largest]
    if round(levels[0]) in (3, 4, 5) and np.allclose(levels, round(levels[0]), rtol=0, atol=0.005):
        raise InputError(
            f"'{shortened(areas['name'].iat[largest])}' is the total of other areas, and the table "
            f"holds {round(levels[0])} such levels. Keep the rows of one level of area.",
            "id",
        )


def is_total(areas: pd.DataFrame) -> pd.Series:
    """Which area has exactly the cases and population of the rest, in numbers beyond chance."""
    amounts = areas[["cases", "population"]]
    doubled = np.isclose(2 * amounts, amounts.sum(), rtol=1e-9).all(axis=1)
    return doubled & (amounts >= [20, 1000]).all(axis=1) & (len(areas) > 4)
