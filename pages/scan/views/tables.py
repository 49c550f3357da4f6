"""The scan's tables as the page shows them. Downloads hold every column."""

from typing import Any

import numpy as np

from components.figures import series_colour
from components.tables import grid_columns, grid_rows
from pages.scan.views.terms import Scan, aggregated, summary

Formats = dict[str, str | None]
COUNTS: Formats = {"observed": "count", "expected": "amount", "relative_risk": "ratio"}
FIGURES: dict[str, Formats] = {
    "permutation": {"observed": "count", "expected": "amount", "observed_over_expected": "ratio"},
    "ordinal": {"observed": "count"},
    "multinomial": {"observed": "count"},
    "exponential": COUNTS | {"median_inside": "amount", "median_outside": "amount"},
    "normal": {"observed": "count", "mean_inside": "count", "mean_outside": "count"},
}
HEADINGS = {
    "exponential": {"observed": "Events", "relative_risk": "Hazard ratio"},
    **dict.fromkeys(("ordinal", "multinomial", "normal"), {"observed": "People"}),
}


def _formats(result: Scan, table: str) -> Formats:
    settings, known = result.settings, result.tables[table].columns
    if table == "left_out":
        return {"id": None, "name": None, "cases": "count", "reason": None}
    figures = FIGURES.get(settings.model, COUNTS)
    if table == "areas":
        own = figures | {"mean": "count"}
        own |= {"population": "count"} if settings.model in ("poisson", "bernoulli") else {}
        formats = {"id": None, "name": None, "cluster": "count", **own}
    else:
        formats = {"as_of": None, "status": None, "cluster": "count"}
        formats |= {"name": None} if settings.placed and not aggregated(result) else {}
        formats |= {"direction": None} if settings.direction == "both" else {}
        formats |= {"areas": "count", "radius": "amount"} if settings.placed else {}
        formats |= {"axis_ratio": "amount", "start": None, "end": None, **figures}
        formats |= {
            "statistic" if "statistic" in known else "llr": "ratio",
            "p_value": "probability",
        }
        formats |= (
            {"recurrence_interval": "amount"}
            if settings.prospective
            else {"p_gumbel": "approximate"}
        )
    unwanted = ("end",) if table == "replay" else ()
    return {
        name: style for name, style in formats.items() if name in known and name not in unwanted
    }


def columns(result: Scan, table: str) -> list[dict[str, Any]]:
    found = {each["field"]: each for each in grid_columns(result, table, _formats(result, table))}
    settings, unit = result.settings, summary(result, "time_unit")
    changes: dict[str, dict[str, Any]] = {
        name: {"headerName": heading} for name, heading in HEADINGS.get(settings.model, {}).items()
    }
    changes |= {name: {"flex": 1, "minWidth": 98} for name in ("start", "end", "as_of")}
    changes |= {name: {"flex": 0.7, "minWidth": 66} for name in ("direction", "areas", "llr")}
    changes["status"] = {"flex": 1, "minWidth": 76}
    changes["radius"] = {"headerName": f"Radius ({summary(result, 'unit')})", "minWidth": 74}
    changes["recurrence_interval"] = {"headerName": f"Recurrence ({unit}s)"}
    if settings.log:
        changes |= {
            f"mean_{side}": {"headerName": f"Mean log {side}"} for side in ("inside", "outside")
        }
    if table != "areas":
        changes["cluster"] = {"flex": 0.8, "minWidth": 70, "type": None, "cellRenderer": "Badge"}
    return [column | changes.get(name, {}) for name, column in found.items()]


def rows(result: Scan, table: str) -> list[dict[str, Any]]:
    data = result.tables[table]
    if table == "replay":
        data = data[data["signal"].to_numpy(bool)]
        data = data.iloc[np.argsort(-data["step"].to_numpy(), kind="stable")]
    found = grid_rows(data, _formats(result, table))
    if "track" in data:
        for row, track in zip(found, data["track"].tolist(), strict=True):
            row["colour"] = series_colour(track)
    return found
