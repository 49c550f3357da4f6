"""Released tables as grid columns, grid rows and CSV."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.disclosure import Released
from components.curves import coordinates
from components.views import Grid, Rows

MOST_ROWS = 2_000
POSITIONS = {"time", "row", "column", "test", "base", "parameter", "year"}
DECIMALS = {"loglik", "aic", "bic", "abic"}
SHARES = {"explained", "stays", "growth", "noise", "regulation"}
FORMULA = r"^([=+\-@\t\r])"


def grid_columns(
    result: Released[Any], table: str, formats: Mapping[str, str | None]
) -> list[dict[str, Any]]:
    """A column for each key of `formats`, whose values name formatters in assets/tables.js."""
    columns = []
    for name, style in formats.items():
        declared = result.schema[table][name]
        column: dict[str, Any] = {
            "field": name,
            "headerName": declared.label,
            "headerTooltip": declared.help,
            "cellDataType": False,
        }
        if style:
            formatter = {"function": f"{style}(params.value)"}
            column |= {"type": "rightAligned", "valueFormatter": formatter}
            if name in DECIMALS or len(max(declared.label.split(), key=len)) > 9:
                column["minWidth"] = 108
        else:
            column |= {"flex": 2, "tooltipField": name}
        columns.append(column)
    return columns


def grid_rows(table: pd.DataFrame, names: Iterable[str]) -> list[dict[str, Any]]:
    """JSON has no infinity, so it travels as the largest number."""
    columns = {}
    for name in names:
        values = table[name]
        if pd.api.types.is_numeric_dtype(values):
            numbers = values.to_numpy(float, na_value=np.nan)
            columns[name] = np.minimum(numbers, np.finfo(float).max).tolist()
        else:
            columns[name] = values.tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def listing(
    name: str,
    title: str,
    shown: Callable[[Released[Any]], pd.DataFrame] | None = None,
    **options: Any,
) -> Grid:
    """The result's table `name`, or the part of it that `shown` takes, formatted by its columns."""

    def table(result: Released[Any]) -> pd.DataFrame:
        found, declared = shown(result) if shown else result.tables[name], result.schema[name]
        return found.head(MOST_ROWS + 1)[[key for key in found if not declared[key].internal]]

    def columns(result: Released[Any], _name: str) -> Rows:
        kinds = table(result).dtypes.items()
        return grid_columns(result, name, {key: _format(key, kind.kind) for key, kind in kinds})

    def rows(result: Released[Any], _name: str) -> Rows:
        found = table(result)
        dates = {key: coordinates(found[key].to_numpy()) for key in found.select_dtypes("datetime")}
        listed = grid_rows(found.assign(**dates), found.columns)
        if len(listed) > MOST_ROWS:
            listed[-1] = {found.columns[0]: "… the CSV has more"}
        return listed

    return Grid(name, title, columns, rows, **options)


def relabelled(
    name: str, title: str, column: str, labels: Mapping[str, str], **options: Any
) -> Grid:
    """A `listing` whose `column` shows the `labels` of its keys."""

    def shown(result: Released[Any]) -> pd.DataFrame:
        table = result.tables[name]
        return table.assign(**{column: table[column].map(labels)})

    return listing(name, title, shown, **options)


def listings(**titles: str) -> list[Grid]:
    return [listing(name, title) for name, title in titles.items()]


def _format(name: str, kind: str) -> str | None:
    if kind not in "iuf":
        return "yesNo" if kind == "b" else None
    if name in POSITIONS:
        return "position"
    if name in DECIMALS:
        return "ratio"
    if name.endswith("share") or name in SHARES:
        return "percent"
    return "approximate" if name[:2] in ("p_", "q_") else "amount" if kind == "f" else "count"


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = table.copy()
    for name in table.select_dtypes(exclude="number"):
        text = table[name].map(lambda cell: "; ".join(cell) if isinstance(cell, list) else cell)
        table[name] = text.astype(str).str.replace(FORMULA, r"'\1", regex=True)
    return table.to_csv(index=False).encode("utf-8-sig")
