"""Figures to check a table against its source by."""

import numpy as np
import pandas as pd

from analysis.errors import counted
from analysis.reading.cells import as_text
from analysis.reading.columns import ANY_DATE
from analysis.reading.meanings import is_count, is_population
from analysis.reading.upload import Upload
from analysis.shaping.wide import period_headings

GAPS = ("suppressed", "withheld")
PROBE = 50


def reconciliation(upload: Upload, cases: str | None) -> list[tuple[str, str]]:
    """Figures with their labels. Without a column of `cases`, those of periods are added."""
    data, status = upload.data, upload.status
    figures = [(f"{len(data):,}", "rows" if upload.rows is not None else "rows after adding up")]
    several = len(upload.left_out) > 1
    reasons = ", ".join(
        counted(rows, reason) if several else reason + "s" * (rows > 1)
        for reason, rows in upload.left_out.items()
    )
    figures.append(
        (f"{sum(upload.left_out.values()):,}", "left out" + f": {reasons}" * bool(reasons))
    )
    names = [cases] if cases else period_headings(data.columns)
    counts = data[names].select_dtypes("number")
    where = f"in '{cases}'" if cases else f"in {counted(counts.shape[1], 'period')}"
    if counts.size:
        figures.append((_amount(counts.sum().sum()), where))
        status = status[status["column"].isin(names)]
    for kind in GAPS:
        if (cells := int((status["status"] == kind).sum())) or kind == "suppressed":
            figures.append((f"{cells:,}", f"{kind} cells" + f" {where}" * bool(counts.size)))
    return figures


def _amount(total: float) -> str:
    return f"{total:,.2f}".removesuffix(".00")


def first_rows(upload: Upload, rows: int, columns: int) -> pd.DataFrame:
    """As text, with each marked cell's status."""
    cells = upload.data.iloc[:rows, :columns].apply(as_text).astype(object)
    status = upload.status[upload.status["row"] < rows]
    status = status[status["column"].isin(cells.columns) & (status["status"] != "absent")]
    for row, column, kind in status[["row", "column", "status"]].to_numpy():
        cells.at[row, column] = f"{cells.at[row, column]} ({kind})".lstrip()
    return cells


def by_column(upload: Upload, columns: int) -> pd.DataFrame:
    """A row each for the columns' types, their totals where those mean something, and gaps."""
    data = upload.data.iloc[:, :columns]
    across = {*period_headings(data.columns)}
    hidden = upload.status["column"][upload.status["status"].isin(GAPS)].value_counts()
    found = {}
    for name, values in data.items():
        adds = name in across or is_count(name) or is_population(name)
        gaps = {"suppressed": hidden.get(name, 0)}
        gaps["missing"] = values.isna().sum() - gaps["suppressed"]
        found[name] = [
            _kind(values),
            _amount(values.sum()) if adds and values.dtype.kind in "iuf" else "",
            ", ".join(f"{count:,} {kind}" for kind, count in gaps.items() if count),
        ]
    return pd.DataFrame(found, ["Type", "Total", "Gaps"])


def _kind(values: pd.Series) -> str:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "labelled"
    if values.dtype.kind in "iuf":
        return "number" if np.any(values % 1 > 0) else "whole number"
    first = as_text(values.head(PROBE).dropna())
    dated = first.str.match(ANY_DATE)
    return "date" if len(first) and dated.all() else "text"
