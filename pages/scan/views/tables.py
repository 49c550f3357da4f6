"""The scan's tables as the page shows them. Downloads hold every column."""

from typing import Any

from components.figures import series_colour
from components.tables import grid_columns, grid_rows
from pages.scan.views.words import Scan, summary

COUNTS = {"observed": "count", "expected": "amount", "relative_risk": "ratio"}
FORMATS: dict[str, dict[str, str | None]] = {
    "clusters": {
        "cluster": "count",
        "name": None,
        "direction": None,
        "areas": "count",
        "radius": "amount",
        **COUNTS,
        "llr": "ratio",
        "p_value": "probability",
        "p_gumbel": "approximate",
    },
    "areas": {"id": None, "name": None, "cluster": "count", **COUNTS, "population": "count"},
    "left_out": {"id": None, "name": None, "cases": "count", "reason": None},
}


def columns(result: Scan, table: str) -> list[dict[str, Any]]:
    found = {column["field"]: column for column in grid_columns(result, table, FORMATS[table])}
    if table == "clusters":
        found["radius"]["headerName"] += f" ({summary(result, 'unit')})"
        found["direction"] |= {
            "flex": 0.7,
            "minWidth": 56,
            "hide": result.settings.direction != "both",
        }
        found["cluster"] |= {"flex": 0.8, "minWidth": 70, "type": None, "cellRenderer": "Badge"}
    return list(found.values())


def rows(result: Scan, table: str) -> list[dict[str, Any]]:
    data = result.tables[table]
    found = grid_rows(data, FORMATS[table])
    if table == "clusters":
        for row, track in zip(found, data["track"].tolist(), strict=True):
            row["colour"] = series_colour(track)
    return found
