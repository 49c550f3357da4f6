"""Screening policies, and the assumptions behind them."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from analysis.breast.inputs import FOLDER, KINDS
from analysis.breast.policies import MEASURES
from analysis.breast.settings import LARGEST, SMALLEST
from components.curves import ABOVE, dots, line, whiskers
from components.figures import ACCENT, INK, MUTED, SERIES, Figure, axis, figure, ramp, rule
from components.views import Export, Result

PERCENTILES = (5, 25, 50, 75, 95)


def _template(name: str, _result: Result) -> bytes:
    return (FOLDER / f"{name}.csv").read_bytes()


TEMPLATES = [
    Export(f"{name}.csv", f"{name}.csv", partial(_template, name)) for name in ("targets", *KINDS)
]


def medians(result: Result) -> pd.DataFrame:
    return result.tables["policies"].drop(columns="chosen")


def frontier(cost: str, result: Result) -> Figure:
    table, chosen = result.tables["spread"], result.tables["policies"]["chosen"].to_numpy()
    x, y = (table[table["measure"] == name].reset_index() for name in (cost, "averted"))
    traces = [
        dots(
            x["sliders"],
            y["sliders"],
            "At the sliders' values",
            SERIES[0],
            8,
            symbol="x-thin",
            line={"width": 1.5, "color": SERIES[0]},
        )
    ]
    for name, rows, colour in (("Ensemble", ~chosen, MUTED), ("Chosen policy", chosen, ACCENT)):
        traces.append(
            dots(x["median"][rows], y["median"][rows], name, colour, 10)
            | {
                "error_x": whiskers(x[rows], "median", colour) | {"thickness": 1.2},
                "error_y": whiskers(y[rows], "median", colour) | {"thickness": 1.2},
                "text": x["policy"][rows].tolist(),
                "hovertemplate": "%{text}<br>%{x:,.3~r}, %{y:.1f} deaths averted<extra></extra>",
            }
        )
    # Names alternate sides, in order of benefit, as neighbours lie close together.
    sides = np.argsort(np.argsort(y["median"].to_numpy())) % 2
    names = [
        {
            "x": x.at[at, "median"],
            "y": y.at[at, "median"],
            "text": x.at[at, "policy"].replace(" years", " y"),
            "showarrow": False,
            "xanchor": "right" if side else "left",
            "xshift": -5 if side else 5,
            "yshift": 9 if side or not at else -9,
            "font": {"size": 11, "color": INK, "weight": 700 if chosen[at] else 400},
        }
        for at, side in enumerate(sides)
    ]
    return figure(
        traces,
        xaxis=axis(f"{MEASURES[cost]} per 1,000 women"),
        yaxis=axis("Breast cancer deaths averted per 1,000"),
        annotations=names,
        showlegend=True,
        legend=ABOVE | {"font": {"size": 11}},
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
