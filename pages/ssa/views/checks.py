"""The figures of the analyses that follow a decomposition."""

import numpy as np
import pandas as pd

from analysis.ssa.estimators import NAMES
from components.curves import ABOVE, Trace, band, bundle, coordinates, dots, line, marked
from components.figures import (
    ACCENT,
    INK,
    LOG,
    MUTED,
    SEQUENTIAL,
    SERIES,
    Figure,
    axis,
    figure,
    heat,
    plain,
)
from components.views import summary
from pages.ssa.views.data import Ssa, in_focus, time_title, xy
from pages.ssa.views.signal import observed, over_time


def _band(table: pd.DataFrame, lower: str, upper: str, name: str, opacity: float) -> Trace:
    (time, low), colour = xy(table, "time", lower), f"rgba(47, 139, 173, {opacity})"
    outline = {"mode": "lines", "line": {"width": 0 if len(time) > 1 else 6, "color": colour}}
    return band(time, low, table[upper].to_numpy(), name, colour) | outline


def _bounded(result: Ssa, drawn: Figure) -> Figure:
    """A few wild refits must not flatten the rest of the plot."""
    values = in_focus(result, "curves")["observed"]
    reach = 3 * (values.max() - values.min())
    limits = {"clipmin": values.min() - reach, "clipmax": values.max() + reach}
    drawn["layout"]["yaxis"]["autorangeoptions"] = limits
    return drawn


def forecast(result: Ssa) -> Figure:
    table, cover = in_focus(result, "forecast"), f"{100 * (1 - result.settings.level):g}%"
    last = max(6 * len(table), 150)
    past = xy(in_focus(result, "curves").tail(last), "time", "signal")
    traces = [
        *observed(result, last),
        line(*past, "Signal", color=ACCENT, width=1.2),
        marked(*xy(table, "time", "value"), "Forecast", INK, width=2.2)
        | {"marker": {"size": 3, "color": ACCENT}},
    ]
    if table["lower"].notna().any():
        traces[:0] = [
            _band(table, "lower", "upper", f"{cover} for new values", 0.18),
            _band(
                table,
                "signal_lower",
                "signal_upper",
                f"{cover} for the signal",
                0.3,
            ),
        ]
    return _bounded(result, over_time(result, traces))


def backtest(result: Ssa) -> Figure:
    table = in_focus(result, "backtest")
    if table.empty:
        note = {"text": "No back-test for this series", "showarrow": False}
        return figure([], xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note])
    runs = [rows for _, rows in table.groupby("origin", sort=False)]
    bands = [_band(rows, "lower", "upper", "Interval", 0.18) for rows in runs]
    lines = [line(*xy(rows, "time", "value"), "", color=ACCENT, width=2) for rows in runs]
    since = int((in_focus(result, "curves")["time"] >= table["time"].min()).sum())
    missed = dots(*xy(table[~table["covered"]], "time", "observed"), "Outside", SERIES[0], 7)
    traces = [each | {"showlegend": not at} for at, each in enumerate(bands)]
    traces += [*observed(result, since + 3), bundle(lines, "Forecast"), missed]
    return _bounded(result, over_time(result, traces))


def red_noise(result: Ssa) -> Figure:
    table = result.tables["frequencies"]
    clear = table[table["period"].isin(result.tables["peaks"]["period"])]
    traces = [
        line(*xy(table, "period", "typical"), "Red noise", 5000, color=MUTED),
        line(*xy(table, "period", "threshold"), "Threshold", 5000, color=INK, dash="dot"),
        line(*xy(table, "period", "power"), "This series", 5000, color=ACCENT),
        dots(*xy(clear, "period", "power"), "Significant peak", SERIES[0], 9),
    ]
    x_axis = axis(
        f"Period, in {summary(result, 'step')}s",
        **LOG,
        hoverformat=".3r",
    )
    y_axis = axis("Power", type="log", dtick=1)
    return figure(traces, xaxis=x_axis, yaxis=y_axis, showlegend=True, legend=ABOVE)


def _estimates(result: Ssa, **colours: str) -> Figure:
    table = result.tables["estimates"]
    lines = [
        line(*xy(table, "time", name), NAMES[name], color=colour, width=2)
        for name, colour in colours.items()
    ]
    return over_time(result, [*observed(result), *lines])


def estimators(result: Ssa) -> Figure:
    return _estimates(
        result, least_squares=ACCENT, minimum_variance=SERIES[0], exponential=SERIES[1]
    )


def remedies(result: Ssa) -> Figure:
    return _estimates(
        result, least_squares=ACCENT, small_window=SERIES[2], added_constant=SERIES[5]
    )


def errors(result: Ssa) -> Figure:
    table = result.tables["errors"].pivot(index="rank", columns="window", values="error")
    best, labels = result.tables["suggestion"].iloc[0], [f"{window:,}" for window in table.columns]
    top = min(np.nanmax(table), max(2 * best["error"], 1.2 * best["naive_error"]))
    trace = heat(
        table.to_numpy().clip(max=100 * top),
        "Forecast error",
        SEQUENTIAL,
        x=labels,
        y0=1,
        zmin=best["error"],
        zmax=top,
    )
    star = dots(
        [f"{int(best['window']):,}"], [best["rank"]], "Suggested", SERIES[0], 14, symbol="star"
    )
    return figure([trace, star], xaxis=axis("Window L", type="category"), yaxis=axis("Rank"))


def separation(result: Ssa) -> Figure:
    trace = marked(*xy(result.tables["separation"], "window", "w_correlation"), "", ACCENT)
    return figure([trace], xaxis=axis("Window L"), yaxis=axis("W-correlation", rangemode="tozero"))


def detection(result: Ssa) -> Figure:
    table = result.tables["detection"]
    alarms = table[table["misfit"] > table["threshold"]]
    traces = [
        line(*xy(table, "time", "misfit"), "Misfit", color=ACCENT),
        line(*xy(table.iloc[[0, -1]], "time", "threshold"), "Threshold", color=INK, dash="dot"),
        dots(*xy(alarms, "time", "misfit"), "Alarm", SERIES[0], 5),
    ]
    return over_time(
        result,
        traces,
        yaxis=axis("Misfit, relative to the stretch before", **LOG),
    )


def heterogeneity(result: Ssa) -> Figure:
    table = result.tables["heterogeneity"]
    side = round(len(table) ** 0.5)
    times, title = coordinates(table["base"].to_numpy()[:side]), plain(time_title(result))
    matrix = table["heterogeneity"].to_numpy().reshape(side, side).T
    return figure(
        [heat(matrix, "Heterogeneity", SEQUENTIAL, x=times, y=times)],
        xaxis=axis(f"{title} in which the test stretch starts"),
        yaxis=axis(f"{title} in which the base starts"),
    )
