"""Simulated rates in their envelopes."""

from functools import partial
from typing import Any

import numpy as np

from analysis.breast.report import SHARES
from analysis.breast.settings import OUTCOMES, STAGES
from components.curves import ABOVE, Trace, band, dots, line, panels
from components.figures import ACCENT, INK, MUTED, SERIES, Figure, axis, figure
from components.histograms import score_panels
from components.views import Chart, Result

ENVELOPE, SPREAD, MISSED = "rgba(135,148,161,0.25)", "rgba(47,139,173,0.28)", "#d55e00"
PER = "Per 100,000 women, age-standardised"
Columns = dict[str, np.ndarray]


def _outcomes(result: Result, table: str) -> dict[str, Columns]:
    columns = {
        name: each.to_numpy().reshape(len(OUTCOMES), -1)
        for name, each in result.tables[table].items()
    }
    return {
        name: {key: each[at] for key, each in columns.items()} for at, name in enumerate(OUTCOMES)
    }


def _traces(rows: Columns, simulated: str) -> list[Trace]:
    year, missed = rows["year"], rows["missed"]
    return [
        band(year, rows["floor"], rows["ceiling"], "Envelope", ENVELOPE),
        band(year, rows["lower"], rows["upper"], "95% of runs", SPREAD),
        dots(year, rows["target"], "Target", MUTED, 4),
        line(year, rows["rate"], simulated, color=ACCENT, width=2.2),
        dots(year[missed], rows["rate"][missed], "Outside", MISSED, 8, symbol="x"),
    ]


def _heights(rows: Columns) -> list[float]:
    """Steady while the curve is near its target, so that it is the curve that moves."""
    return [0, max(1.35 * np.nanmax(rows["target"], initial=0), 1.05 * rows["upper"].max(), 1e-3)]


def _held_back(rows: Columns, suffix: str = "") -> list[dict[str, Any]]:
    if not rows["held_back"].any():
        return []
    at = float(rows["year"][rows["held_back"]][0] - 0.5)
    ends = {"x0": at, "x1": at, "y0": 0, "y1": 1, "xref": f"x{suffix}", "yref": f"y{suffix} domain"}
    return [{"type": "line", "line": {"color": INK, "width": 1, "dash": "dot"}} | ends]


def _name(table: str) -> str:
    return "This run" if table == "fit" else "Median"


def stages(table: str, result: Result, names: dict[str, str] = STAGES) -> Figure:
    rows = _outcomes(result, table)
    contents = [(title, _traces(rows[name], _name(table))) for name, title in names.items()]
    drawn = panels(contents, "Year", PER, 2 if names is STAGES else 3, legend=True, apart=True)
    layout = drawn["layout"] | {"shapes": []}
    for number, name in enumerate(names):
        suffix = str(number + 1) if number else ""
        layout[f"yaxis{suffix}"]["range"] = _heights(rows[name])
        layout[f"xaxis{suffix}"]["range"] = _years(rows[name])
        layout["shapes"] += _held_back(rows[name], suffix)
    return drawn | {"layout": layout}


def _years(rows: Columns) -> list[float]:
    return [float(rows["year"][0] - 0.5), float(rows["year"][-1] + 0.5)]


def mortality(table: str, result: Result) -> Figure:
    rows = _outcomes(result, table)["mortality"]
    return figure(
        _traces(rows, _name(table))[1:4],
        xaxis=axis("Year", range=_years(rows)),
        yaxis=axis("Per 100,000", range=_heights(rows)),
        shapes=_held_back(rows),
    )


def overdiagnosis(result: Result) -> Figure:
    table = result.tables["overdiagnosis"]
    names = dict(zip([*SHARES][:2], ("In situ", "Under 2 cm"), strict=True)) | {"case_share": "All"}
    traces = [
        line(table["year"].to_numpy(), table[key].to_numpy(), name, color=colour, width=2)
        | {"hovertemplate": "%{fullData.name}<br>%{x}: %{y:.0%}<extra></extra>"}
        for (key, name), colour in zip(names.items(), SERIES, strict=False)
    ]
    return figure(
        traces,
        xaxis=axis("Year"),
        yaxis=axis("Share of cases", range=[0, 0.8], tickformat=".0%"),
        showlegend=True,
        legend=ABOVE | {"font": {"size": 11}, "itemwidth": 30},
    )


def _scores(result: Result) -> Figure:
    table, setting = result.tables["histories"], result.tables["setting"].iloc[0]
    groups = {
        f"{setting['first_year']}-{setting['scored_to']}, of {setting['points']} points": table[
            "score"
        ]
    }
    limits = [setting["threshold"]]
    if held := setting["held_back_points"]:
        years = f"{setting['scored_to'] + 1}-{setting['last_year']}"
        groups[f"Held back: {years}, of {held} points"] = table["held_back_score"]
        limits.append(setting["threshold"] * held / setting["points"])
    return score_panels(groups, limits, 2)


def of_histories(name: str, what: str) -> list[Chart]:
    """The figures of `report.histories`."""
    note = "A dotted line parts any held-back years from the scored ones."
    return [
        Chart(
            name,
            f"Median and 95% of the {what}",
            partial(stages, "bands", names=OUTCOMES),
            note,
            "tall",
        ),
        Chart(
            f"{name}_scores",
            "Their scores",
            _scores,
            "Blue is within the feasible share of points.",
            "wide",
        ),
    ]
