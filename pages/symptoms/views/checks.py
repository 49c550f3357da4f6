"""The figures of the five algorithms, of stability, and of the symptoms' tree."""

from typing import Any

import numpy as np

from analysis.errors import shortened
from analysis.symptoms.settings import ALGORITHMS, METHOD_NAMES
from analysis.symptoms.stability import DISSOLVED, STABLE
from components.curves import ABOVE, marked
from components.figures import (
    ACCENT,
    DIVERGING,
    INK,
    MUTED,
    Figure,
    axis,
    figure,
    plain,
    rows_axis,
    rule,
)
from components.views import Result, summary
from pages.symptoms.views.models import by_count, square
from pages.symptoms.views.profiles import MOST_LABELS, SYMBOLS, colours

# Apart from the clusters' colours, which stand beside these.
METHOD_COLOURS = (ACCENT, DIVERGING[-1], MUTED, "#b8860b", DIVERGING[1])
POINTS = 300


def ranking(result: Result) -> Figure:
    table, traces = result.tables["ranking"], []
    for name, colour, symbol in zip(
        (*ALGORITHMS, "lca"), (*METHOD_COLOURS, INK), SYMBOLS, strict=False
    ):
        rows = table[table["algorithm"] == name]
        dash = "dot" if name == "lca" else "solid"
        trace = marked(rows["clusters"], rows["silhouette"], METHOD_NAMES[name], colour, dash=dash)
        traces.append(trace | {"marker": {"size": 8, "symbol": symbol}})
    return by_count(result, traces, axis(f"{summary(result, 'distance')} silhouette"), "Clusters")


def cross_table(result: Result) -> Figure:
    names = result.tables["colours"]["name"].tolist()
    patients = result.tables["cross"]["patients"].to_numpy(float).reshape(len(names), -1)
    method = ALGORITHMS[result.tables["agreement"].at[0, "algorithm"]]
    return square(patients, names, ("Latent class", f"Matched {method} cluster", "Patients"), ",d")


def silhouettes(result: Result) -> Figure:
    table, traces, start = result.tables["silhouettes"], [], 0.0
    total, palette = table["patients"].sum(), colours(result)
    for cluster, rows in table.groupby("cluster"):
        ends = np.cumsum(rows["patients"].to_numpy()) / total
        steps = np.linspace(0, ends[-1], 2 + int(POINTS * ends[-1]))
        heights = rows["silhouette"].to_numpy()[
            np.searchsorted(ends, steps).clip(max=len(ends) - 1)
        ]
        traces.append(
            {
                "type": "scatter",
                "mode": "none",
                "x": (start + steps).round(4).tolist(),
                "y": heights.round(3).tolist(),
                "fill": "tozeroy",
                "fillcolor": palette[cluster - 1],
                "name": plain(rows["name"].iat[0]),
                "hovertemplate": "%{y}",
            }
        )
        start += ends[-1]
    return figure(
        traces,
        xaxis=axis("Patients", tickformat=".0%", showgrid=False),
        yaxis=axis(f"{summary(result, 'distance')} silhouette"),
        shapes=[rule("y", float(result.tables["agreement"].at[0, "silhouette"]), INK)],
        showlegend=True,
        legend=ABOVE,
    )


def stability(result: Result) -> Figure:
    overlaps, table = result.tables["overlaps"], result.tables["stability"]
    traces = [
        {
            "type": "box",
            "orientation": "h",
            "x": overlaps["overlap"].to_numpy()[k :: len(table)].round(3).tolist(),
            "y0": k,
            "boxmean": True,
            "marker": {"color": colour, "size": 4},
            "hoverinfo": "x",
        }
        for k, colour in enumerate(colours(result))
    ]
    return figure(
        traces,
        xaxis=axis("Jaccard overlap with the likest new cluster", range=[0, 1.02]),
        yaxis=rows_axis(table["name"].tolist(), 24),
        shapes=[rule("x", DISSOLVED), rule("x", STABLE)],
    )


def dendrogram(result: Result) -> Figure:
    tree, leaves = result.tables["tree"], result.tables["leaves"]
    place = dict(zip(leaves["node"].tolist(), map(float, range(len(leaves))), strict=True))
    height = dict.fromkeys(place, 0.0)
    x, y = list[Any](), list[Any]()
    joins = tree[["left", "right", "height"]].itertuples(index=False)
    for node, (left, right, top) in enumerate(joins, len(leaves)):
        place[node], height[node] = (place[left] + place[right]) / 2, top
        x += [place[left], place[left], place[right], place[right], None]
        y += [height[left], top, top, height[right], None]
    branches = {"type": "scatter", "mode": "lines", "x": x, "y": y, "hoverinfo": "skip"}
    firm = tree.iloc[:-1].query("support_share > 0.5")
    support = {
        "type": "scatter",
        "mode": "markers",
        "x": [place[len(leaves) + row] for row in firm.index],
        "y": firm["height"].tolist(),
        "marker": {"color": ACCENT, "size": 7},
        "hoverinfo": "skip",
    }
    notes = [
        {
            "x": at,
            "y": top,
            "text": f"{share:.0%}",
            "showarrow": False,
            "yshift": 9,
            "xanchor": "left",
        }
        for at, top, share in zip(support["x"], support["y"], firm["support_share"], strict=True)
    ]
    every = -(-len(leaves) // MOST_LABELS)
    labels = [plain(shortened(item, 32)) for item in leaves["item"]]
    ticks = {"tickvals": list(range(0, len(labels), every)), "ticktext": labels[::every]}
    measure = (
        "Jaccard similarity"
        if result.settings.similarity == "jaccard"
        else "tetrachoric correlation"
    )
    return figure(
        [branches | {"line": {"color": INK, "width": 1.3}}, support],
        xaxis=axis("", range=[-0.7, len(labels) - 0.3], showgrid=False, tickangle=-40, **ticks),
        yaxis=axis(f"1 − {measure}", rangemode="tozero"),
        annotations=notes,
    )
