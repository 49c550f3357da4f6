"""The choropleth of relative risk, with the clusters outlined and numbered."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd


from components import choropleth
from components.choropleth import Classes
from components.drawing import Drawing
from components.figures import Figure, series_colour
from components.outlines import numbered
from components.text import amount, ratio
from pages.scan.views.charts import drawn
from pages.scan.views.words import Scan, significant, summary


@dataclass(frozen=True, eq=False)
class ClusterMap:
    """What one search fixes of its map. `row` is each feature's row of `areas`, or -1."""

    drawing: Drawing
    classes: Classes
    row: np.ndarray

    @classmethod
    def of(cls, result: Scan) -> Self:
        areas = result.tables["areas"]
        drawing = Drawing.of(areas, result.tables.get("shapes"), summary(result, "unit") == "km")
        row = pd.Index(areas["id"]).get_indexer(drawing.ids)
        left_out = pd.Index(result.tables["left_out"]["id"]).get_indexer(drawing.ids) >= 0
        if result.settings.model == "bernoulli" and areas["population"].median() <= 1:
            classes = Classes.of_people(np.append(areas["observed"], np.nan)[row], left_out)
        else:
            risk = np.append(areas["relative_risk"], np.nan)[row]
            classes = Classes.of_ratios("Relative risk", risk, left_out)
        return cls(drawing, classes, row)

    def base(self, result: Scan) -> dict[str, Any]:
        areas, left_out = result.tables["areas"], result.tables["left_out"]
        reasons = dict(zip(left_out["id"].tolist(), left_out["reason"].tolist(), strict=True))
        known = [
            f"{amount(observed, 4)} observed, {amount(expected)} expected\n"
            f"Relative risk {ratio(risk)}"
            for observed, expected, risk in areas[["observed", "expected", "relative_risk"]]
            .to_numpy()
            .tolist()
        ]
        own_names, names, details = areas["name"].tolist(), [], []
        for row, key, name in zip(
            self.row.tolist(), self.drawing.ids.tolist(), self.drawing.names, strict=True
        ):
            names.append(own_names[row] if row >= 0 else name)
            details.append(known[row] if row >= 0 else reasons.get(key, "No data"))
        return choropleth.base_layer(self.drawing, names) | choropleth.paint(self.classes, details)

    def overlay(self, result: Scan) -> Figure:
        number = np.append(result.tables["areas"]["cluster"].to_numpy(int, na_value=0), 0)[self.row]
        groups = grouped(number, len(result.tables["clusters"]))
        clusters = drawn(result)
        clusters = clusters[
            np.array([len(members) > 0 for members in groups[: len(clusters)]], bool)
        ]
        outlines = self.drawing.outlines([groups[n - 1] for n in clusters["cluster"]])
        colours = [series_colour(track) for track in clusters["track"]]
        solid = (clusters["cluster"] <= significant(result)).tolist()

        traces = numbered(outlines, clusters["cluster"].tolist(), colours, solid)
        return choropleth.overlay(self.drawing, traces, number)
