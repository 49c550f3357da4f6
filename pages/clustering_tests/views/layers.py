"""The maps of detected clusters, and of a site."""

from typing import Any

import numpy as np
import pandas as pd

from components import outlines
from components.area_map import PLAIN, AreaMap
from components.choropleth import Classes
from components.figures import DIVERGING, Figure, series_colour
from components.text import amount
from components.views import Result, summary


def _with_clusters(area_map: AreaMap, result: Result, clusters: pd.DataFrame, solid: Any) -> Figure:
    areas, none = result.tables["areas"], np.array(False)
    if summary(result, "individuals"):
        classes = Classes.of_people(areas["cases"].to_numpy(), none)
    else:
        classes = Classes.of_ratios("Observed / expected", areas["sir"].to_numpy(), none)
    groups = [area_map.features(members) for members in clusters["members"]]
    drawn = [at for at, members in enumerate(groups) if len(members)]
    number = np.zeros(len(area_map.drawing.ids), int)
    for at in drawn:
        number[groups[at]] = at + 1
    traces = outlines.numbered(
        area_map.drawing.outlines([groups[at] for at in drawn]),
        [at + 1 for at in drawn],
        [series_colour(at) for at in drawn],
        np.asarray(solid, bool)[drawn].tolist(),
    )
    return area_map.painted(
        *(areas["id"], classes.index, classes.title, classes.legend[:-2]),
        numbers={"Cases": areas["cases"], "Expected": areas["expected"]},
        left_out=result.tables["left_out"]["id"],
        traces=traces,
        group=number,
    )


def cepp(area_map: AreaMap, result: Result) -> Figure:
    clusters = result.tables["cepp"]
    return _with_clusters(
        area_map, result, clusters, clusters["p_adjusted"] <= result.settings.level
    )


def besag_newell(area_map: AreaMap, result: Result) -> Figure:
    clusters = result.tables["besag_newell"]
    return _with_clusters(area_map, result, clusters, np.zeros(len(clusters)))


def site(area_map: AreaMap, result: Result) -> Figure:
    if (sites := result.tables["sites"]).empty:
        return area_map.overlay(result)
    areas, radius = result.tables["areas"], summary(result, "radius")
    points = area_map.to_drawing(sites[["x", "y"]].to_numpy(float)).round()
    x, y = np.insert(
        points, np.flatnonzero(sites["site"] != sites["site"].shift())[1:], np.nan, axis=0
    ).T
    marks = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x.tolist(),
        "y": y.tolist(),
        "line": {"color": DIVERGING[6], "width": 3},
        "marker": {
            "size": 11 if len(sites) < 30 else 4,
            "symbol": "diamond",
            "line": {"color": "white", "width": 1},
        },
        "showlegend": False,
    }
    legend = [PLAIN, (f"Within {amount(radius)} {summary(result, 'unit')}", DIVERGING[1])]
    inside = (areas["distance"] <= radius * (1 + 1e-9)).to_numpy(int)
    return area_map.painted(
        areas["id"], inside, "", legend, numbers={"Distance": areas["distance"]}, traces=[marks]
    )
