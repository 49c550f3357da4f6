"""Screening policies, and the assumptions behind them."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from analysis.breast.inputs import FOLDER, KINDS
from analysis.breast.policies import MEASURES
from analysis.breast.settings import LARGEST, SMALLEST
from components.curves import ABOVE, dots, line, panels, whiskers
from components.figures import ACCENT, MUTED, SERIES, Figure, axis, badges, figure, ramp, rule
from components.views import Export, Result

PERCENTILES = (5, 25, 50, 75, 95)


def _template(name: str, _result: Result) -> bytes:
    return (FOLDER / f"{name}.csv").read_bytes()


TEMPLATES = [
    Export(f"{name}.csv", f"{name}.csv", partial(_template, name)) for name in ("targets", *KINDS)
]


def medians(result: Result) -> pd.DataFrame:
    return result.tables["policies"].drop(columns="chosen")


def _measure(result: Result, name: str) -> pd.DataFrame:
    table = result.tables["spread"]
    return table[table["measure"] == name]


def outcomes(result: Result) -> Figure:
    table = result.tables["policies"]
    contents, rows = [], np.arange(len(table))
    for name in ("averted", "overdiagnosed", "mammograms"):
        own = _measure(result, name)
        hover = {"hovertemplate": "%{fullData.name}: %{x:,.3~r}<extra></extra>"}
        traces = [
            dots(own["median"], rows, "Calibrated ensemble", ACCENT, 10)
            | {"error_x": whiskers(own, "median", ACCENT)},
            dots(own["sliders"], rows, "At the sliders' values", SERIES[2], 8, symbol="x"),
        ]
        contents.append((MEASURES[name], [each | hover for each in traces]))
    names = [f"{number}. {name}" for number, name in enumerate(table["policy"], 1)]
    drawn = panels(
        contents,
        "",
        "",
        3,
        legend=True,
        range=[len(rows) - 0.5, -0.5],
        tickvals=rows.tolist(),
        showticklabels=False,
    )
    layout, at = drawn["layout"], int(table["chosen"].argmax())
    layout["yaxis"] |= {"showticklabels": True, "ticktext": names, "tickfont": {"size": 13}}
    layout["margin"] |= {"l": 175, "b": 28}
    layout["legend"] = layout["legend"] | {"y": 1.09}
    chosen = rule("y", at) | {"type": "rect", "y0": at - 0.5, "y1": at + 0.5, "line": {"width": 0}}
    layout["shapes"] = [chosen | {"fillcolor": ACCENT, "opacity": 0.13}]
    return drawn


def frontier(cost: str, result: Result) -> Figure:
    x, y, table = _measure(result, cost), _measure(result, "averted"), result.tables["policies"]
    ranges = dots(x["median"], y["median"], "", MUTED, 1) | {
        "error_x": whiskers(x, "median", MUTED),
        "error_y": whiskers(y, "median", MUTED),
        "text": table["policy"].tolist(),
        "hovertemplate": "%{text}<extra></extra>",
    }
    colours = np.where(table["chosen"], ACCENT, MUTED).tolist()
    return figure(
        [ranges, badges(x["median"], y["median"], range(1, len(table) + 1), colours)],
        xaxis=axis(f"{MEASURES[cost]} per 1,000 women"),
        yaxis=axis("Breast cancer deaths averted per 1,000"),
    )


def growth(result: Result) -> Figure:
    settings, years = result.settings, np.arange(0, 20.5, 0.5)
    scale = settings.growth_variance / settings.growth_mean
    rates = scale * gammaincinv(settings.growth_mean / scale, np.array(PERCENTILES) / 100)
    sizes = LARGEST * (SMALLEST / LARGEST) ** np.exp(-2 * np.outer(rates, years))
    traces = [
        line(years, each, f"{percentile}th", color=colour, width=2)
        for each, percentile, colour in zip(sizes, PERCENTILES, ramp(len(sizes)), strict=True)
    ]
    return figure(
        traces,
        xaxis=axis("Years since onset"),
        yaxis=axis("Diameter, cm (dotted: largest LMP size)", range=[0, LARGEST + 0.2]),
        shapes=[rule("y", settings.lmp_size)],
        showlegend=True,
        legend=ABOVE,
    )


def detection(result: Result) -> Figure:
    settings, sizes = result.settings.model_dump(), np.linspace(SMALLEST, LARGEST, 79)
    kinds = (
        ("Mammogram, under 50", "mammogram_young", 1984, "mammogram_slope"),
        ("From 50", "mammogram_older", 1984, "mammogram_slope"),
        ("Surfacing in a year", "surfacing", 1990, "surfacing_slope"),
    )
    traces = [
        line(
            sizes,
            1 / (1 + (settings[f"{key}_{year}"] / sizes) ** settings[slope]),
            name,
            color=colour,
            width=2,
            dash="solid" if year == 2000 else "dot",
        )
        | {"showlegend": year == 2000}
        for (name, key, early, slope), colour in zip(kinds, SERIES, strict=False)
        for year in (early, 2000)
    ]
    return figure(
        traces,
        xaxis=axis("Diameter, cm", rangemode="tozero"),
        yaxis=axis("Chance of being found", range=[0, 1.02], tickformat=".0%"),
        showlegend=True,
        legend=ABOVE,
    )
