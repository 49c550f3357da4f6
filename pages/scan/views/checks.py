"""Beyond one answer: the best reporting size, the borders' sureness, and the replay."""

import numpy as np
import pandas as pd

from analysis.errors import counted
from components.curves import ABOVE, coordinates, dots, marked
from components.figures import ACCENT, LOG, Figure, axis, figure, rule
from components.text import amount
from pages.scan.views.charts import BARS
from pages.scan.views.terms import Scan, noun, significant, summary
from pages.scan.views.words import recurrence, where

STATUS = {"new": "was new", "ongoing": "was ongoing", "grown": "had grown"}
SURE, POSSIBLE = 0.8, 0.2


def gini_sentence(result: Scan) -> str:
    table = result.tables["gini"]
    if not table["best"].any():
        return "There is no significant cluster at any size, so there is no size to choose."
    best, widest = table[table["best"]].iloc[0], table.iloc[-1]
    text = (
        f"Reporting clusters of up to {100 * best['share']:g}% of those at risk sets rates "
        f"furthest apart, with {counted(int(best['clusters']), 'significant cluster')} (Gini "
        f"coefficient {amount(best['gini'])}"
    )
    if best["gini"] > widest["gini"] + 1e-12:
        text += f", against {amount(widest['gini'])} at {100 * widest['share']:g}%"
    return (
        text + "). The scan radius plays no part here, and p-values stay those of the whole search."
    )


def gini_chart(result: Scan) -> Figure:
    table = result.tables["gini"]
    best = table[table["best"]]
    traces = [
        marked(100 * table["share"], table["gini"], "Gini coefficient", ACCENT),
        dots(100 * best["share"], best["gini"], "Best", ACCENT, 16, symbol="circle-open"),
    ]
    return figure(
        traces,
        xaxis=axis("Largest cluster reported (% of those at risk, log scale)", **LOG),
        yaxis=axis("Gini coefficient", rangemode="tozero"),
    )


def borders_sentence(result: Scan) -> str:
    if not (count := significant(result)):
        return "There is no significant cluster, so there are no borders to doubt."
    share = result.tables["borders"]["share"].to_numpy()
    inside = (result.tables["areas"]["cluster"] <= count).to_numpy(bool, na_value=False)
    clusters = "the most likely cluster" if count == 1 else f"the {count} most likely clusters"
    return (
        f"The data were resampled and scanned {result.settings.bootstraps:,} times. Of the "
        f"{counted(int(inside.sum()), noun(result))} outlined, {(share[inside] >= SURE).sum():,} "
        f"fell in {clusters} at least {SURE:.0%} of the time. Of the others, "
        f"{(share[~inside] >= POSSIBLE).sum():,} did so at least {POSSIBLE:.0%} of the time."
    )


def surest_first(result: Scan) -> pd.DataFrame:
    return result.tables["borders"].sort_values("share", ascending=False, kind="stable")


def _step(result: Scan) -> int:
    return int(summary(result, "shown_to" if result.settings.step else "steps"))


def standing(result: Scan) -> pd.DataFrame:
    """The replay's clusters at the chosen time."""
    replay = result.tables["replay"]
    return replay[replay["step"] == _step(result)]


def replay_sentence(result: Scan) -> str:
    dates, clusters = result.tables["replay_dates"], standing(result)
    overall = (
        f"In the last {counted(len(dates), 'scan')}, {(dates['signals'] > 0).sum():,} had a "
        f"signal, and {counted(int(dates['new'].sum()), 'signal')} began."
    )
    as_of = result.tables["steps"]["end"].iat[_step(result) - 1]
    if _step(result) not in dates["step"].tolist():
        return f"The replay has no scan as of {as_of}. {overall}"
    if not (signals := int(clusters["signal"].sum())):
        return f"As of {as_of} there was no signal. {overall}"
    top = clusters.iloc[0]
    which = "one signal" if signals == 1 else f"{signals} signals, the strongest"
    return (
        f"As of {as_of}, {which}: {where(result, top)}. It {STATUS[top['status']]}, and chance "
        f"gives such a cluster {recurrence(result, top)}. {overall}"
    )


def replay_chart(result: Scan) -> Figure:
    dates, steps = result.tables["replay_dates"], result.tables["steps"]
    time, longest = dates["time"].to_numpy(), dates["recurrence_interval"].to_numpy(float)
    new, signal = (dates[name].to_numpy() > 0 for name in ("new", "signals"))
    kinds = (
        ("No signal", ~signal, BARS, "circle"),
        ("New", new, "#d6604d", "diamond"),
        ("Ongoing or grown", signal & ~new, "#e69f00", "circle"),
    )
    traces = [
        dots(time[rows], longest[rows], name, colour, 9, symbol=symbol)
        for name, rows, colour, symbol in kinds
    ]
    step, level = result.settings.time_step, summary(result, "level")
    now = coordinates(steps["time"].to_numpy()[_step(result) - 1 :][:1])[0]
    ends = np.log10([0.7 * step, 1.6 * max(step * (result.settings.replicates + 1), step / level)])
    return figure(
        traces,
        xaxis=axis("As of"),
        yaxis=axis(
            f"Recurrence interval ({summary(result, 'time_unit')}s, log scale)",
            type="log",
            dtick=1,
            range=ends.tolist(),
        ),
        shapes=[rule("y", step / level, dash="dash"), rule("x", now, ACCENT, "solid")],
        showlegend=True,
        legend=ABOVE,
    )
