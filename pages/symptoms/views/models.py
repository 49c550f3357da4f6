"""The figures of latent class models: their fit, their diagnostics and their covariates."""

from typing import Any

import numpy as np

from analysis.errors import shortened
from components.curves import ABOVE, dots, marked, panels, whiskers
from components.figures import (
    ACCENT,
    DIVERGING,
    INK,
    LOG,
    MUTED,
    SEQUENTIAL,
    Figure,
    axis,
    figure,
    heat,
    nothing,
    rows_axis,
    rule,
)
from components.views import Result, summary
from pages.symptoms.views.profiles import colours

MOST_PAIRS, MOST_TERMS, MOST_PANELS = 12, 8, 6
WARNING = DIVERGING[-1]


def by_count(result: Result, traces: list[Any], y_axis: dict[str, Any], noun: str) -> Figure:
    """Curves over the number of clusters, with the slider's marked."""
    return figure(
        traces,
        xaxis=axis(noun, dtick=1),
        yaxis=y_axis,
        shapes=[rule("x", int(summary(result, "clusters")), ACCENT)],
        showlegend=True,
        legend=ABOVE,
    )


def square(values: np.ndarray, rows: list[str], titles: tuple[str, str, str], style: str) -> Figure:
    """A table of clusters against clusters. `titles` are of its rows, columns and cells."""
    numbers = {"texttemplate": f"%{{z:{style}}}", "showscale": False, "xgap": 2, "ygap": 2}
    trace = heat(values, titles[2], SEQUENTIAL[:5], x=list(range(1, len(rows) + 1)), zmin=0)
    return figure(
        [
            trace
            | numbers
            | {
                "z": values.tolist(),
                "textfont": {"color": INK, "size": 13},
                "hoverinfo": "skip",
                "hovertemplate": None,
            }
        ],
        xaxis=axis(titles[1], dtick=1, showgrid=False),
        yaxis=rows_axis(rows, 22) | {"showgrid": False, "title": axis(titles[0])["title"]},
    )


def criteria(result: Result) -> Figure:
    fit = result.tables["fit"]
    styles = {"bic": ("BIC", INK), "abic": ("Adjusted BIC", ACCENT), "aic": ("AIC", MUTED)}
    traces = [marked(fit["classes"], fit[key], *style) for key, style in styles.items()]
    lowest = [fit[key].idxmin() for key in styles]
    best = [fit.at[row, key] for row, key in zip(lowest, styles, strict=True)]
    traces.append(dots(fit["classes"][lowest], best, "Lowest", WARNING, 14, symbol="circle-open"))
    return by_count(result, traces, axis("Criterion", tickformat=",.0f"), "Latent classes")


def separation(result: Result) -> Figure:
    fit = result.tables["fit"].query("classes > 1")
    traces = [
        marked(fit["classes"], fit["entropy"], "Entropy", INK),
        marked(fit["classes"], fit["smallest_share"], "Smallest class", ACCENT),
    ]
    return by_count(result, traces, axis("Entropy, or share", range=[0, 1.02]), "Latent classes")


def ratios(result: Result) -> Figure:
    tests, null = result.tables["tests"], result.tables["null"].query("ratio < inf")
    spread = np.resize(np.linspace(-0.25, 0.25, result.settings.samples), len(null))
    traces = [
        dots(null["classes"] + spread, null["ratio"].clip(0.1), "Samples", MUTED, 5, opacity=0.6),
        dots(tests["classes"], tests["ratio"].clip(0.1), "Observed", WARNING, 13, symbol="diamond"),
    ]
    counts = tests["classes"].tolist()
    ticks = {"tickvals": counts, "ticktext": [f"{count} against {count - 1}" for count in counts]}
    return figure(
        traces,
        xaxis=axis("Latent classes", showgrid=False, **ticks),
        yaxis=axis("Likelihood ratio", **LOG),
        showlegend=True,
        legend=ABOVE,
    )


def certainty(result: Result) -> Figure:
    names = result.tables["classification"]["name"].tolist()
    values = result.tables["confusion"]["certainty"].to_numpy().reshape(len(names), -1)
    titles = ("Assigned to", "Mean probability of each class", "Probability")
    return square(values.round(4), names, titles, ".2f")


def residuals(result: Result) -> Figure:
    worst = result.tables["residuals"].head(MOST_PAIRS)
    beyond = worst["p_adjusted"] <= result.settings.level
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": rows["residual"].tolist(),
            "y": rows.index.tolist(),
            "name": name,
            "marker": {"color": colour},
            "hovertemplate": "%{x:.2f}<extra></extra>",
        }
        for rows, name, colour in (
            (worst[beyond], "Beyond chance", WARNING),
            (worst[~beyond], "Within chance", MUTED),
        )
    ]
    pairs = [
        f"{shortened(a, 20)} + {shortened(b, 20)}" for a, b in worst[["item", "other"]].to_numpy()
    ]
    return figure(
        traces,
        xaxis=axis("Bivariate residual"),
        yaxis=rows_axis(pairs, 44),
        barmode="overlay",
        showlegend=True,
        legend=ABOVE,
    )


def odds(result: Result) -> Figure:
    table, others = result.tables["predictors"], summary(result, "clusters") - 1
    if table["odds_ratio"].isna().all():
        return nothing("No covariates" if table.empty else "No estimates")
    table, palette, traces = table.head(MOST_TERMS * others), colours(result), []
    for k in range(others):
        rows = table.iloc[k::others]
        y = np.arange(len(rows)) + 0.7 * ((k + 0.5) / others - 0.5)
        trace = dots(rows["odds_ratio"], y, rows["name"].iat[0], palette[k + 1], 8)
        interval = whiskers(rows, "odds_ratio", palette[k + 1])
        traces.append(
            trace
            | {"error_x": interval, "hovertemplate": "%{fullData.name}: %{x:.3~r}<extra></extra>"}
        )
    terms = table[["variable", "term"]].to_numpy()[::others]
    return figure(
        traces,
        xaxis=axis(f"Odds ratio, with its {1 - result.settings.level:.0%} interval", **LOG),
        yaxis=rows_axis([f"{name}, {term}" for name, term in terms], 30) | {"showgrid": False},
        shapes=[rule("x", 1)],
        showlegend=True,
        legend=ABOVE,
    )


def means(result: Result) -> Figure:
    table, count = result.tables["means"], summary(result, "clusters")
    if table["mean"].isna().all():
        return nothing("No outcomes or covariates" if table.empty else "No estimates")
    contents = []
    for first in range(0, min(len(table), MOST_PANELS * count), count):
        rows = table.iloc[first : first + count]
        trace = dots(rows["cluster"], rows["mean"], "Class", MUTED, 9)
        trace["marker"]["color"] = colours(result)
        name, term = rows["variable"].iat[0], rows["term"].iat[0]
        title = shortened(name if term == "mean" else f"{name}: {term}", 26)
        contents.append((title, [trace | {"error_y": whiskers(rows, "mean", MUTED)}]))
    drawn = panels(contents, "Class", "Mean or share", 2)
    for name, options in drawn["layout"].items():
        if name.startswith("xaxis"):
            options |= {"dtick": 1, "range": [0.5, count + 0.5], "showgrid": False}
    return drawn
