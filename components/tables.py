"""Released tables as grid columns, grid rows and CSV."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.disclosure import Released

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


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = table.copy()
    for name in table.select_dtypes(exclude="number"):
        text = table[name].map(lambda cell: "; ".join(cell) if isinstance(cell, list) else cell)
        table[name] = text.astype(str).str.replace(FORMULA, r"'\1", regex=True)
    return table.to_csv(index=False).encode("utf-8-sig")
