"""The scan's maps: areas in the colours of their own figures, with clusters outlined."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.errors import shortened
from components import choropleth
from components.area_map import AreaMap
from components.choropleth import Classes
from components.drawing import Drawing
from components.figures import SEQUENTIAL, Figure, series_colour
from components.outlines import numbered
from components.text import amount, ratio
from pages.scan.views.checks import standing
from pages.scan.views.terms import Scan, drawn, period, significant, summary

SURENESS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)


@dataclass(frozen=True, eq=False)
class ClusterMap:
    """What one search fixes of its maps.

    `row` is each drawn feature's row of the table `features`, or -1; `feature` is the inverse.
    The legend is that of the `usual` values, so that it stays as time is played.
    """

    areas: AreaMap
    row: np.ndarray
    feature: np.ndarray
    usual: np.ndarray

    @classmethod
    def of(cls, result: Scan) -> Self | None:
        if not result.settings.placed:
            return None
        features = result.tables["features"]
        drawing = Drawing.of(features, result.tables.get("shapes"), summary(result, "unit") == "km")
        row, feature = (
            pd.Index(features["id"]).get_indexer(drawing.ids),
            drawing.ids.get_indexer(features["id"]),
        )
        usual = _values(result, result.tables.get("shading", features))
        return cls(AreaMap(drawing, features.set_index("id"), True), row, feature, usual)

    def base(self, result: Scan) -> dict[str, Any]:
        base = self.areas.base(result)
        if result.settings.timed:
            return base
        features, left_out = result.tables["features"], result.tables["left_out"]
        reasons = dict(zip(left_out["id"].tolist(), left_out["reason"].tolist(), strict=True))
        known, ids = _details(result, features), self.areas.drawing.ids
        details = [
            known[row] if row >= 0 else reasons.get(key, "No data")
            for row, key in zip(self.row.tolist(), ids.tolist(), strict=True)
        ]
        lost = ids.isin(left_out["id"])
        if result.settings.model == "bernoulli" and features["population"].median() <= 1:
            classes = Classes.of_people(np.append(features["observed"], np.nan)[self.row], lost)
        else:
            classes = self._classes(result, np.append(self.usual, np.nan)[self.row], lost)
        return base | choropleth.paint(classes, details)

    def overlay(self, result: Scan) -> Figure:
        clusters = drawn(result)
        traces = self.outlined(clusters, clusters["cluster"] <= significant(result))
        if not result.settings.timed:
            return choropleth.overlay(
                self.areas.drawing, traces, self._numbers(result.tables["clusters"])
            )
        listed = clusters if result.settings.step else result.tables["clusters"]
        return self.in_time(result, traces, self._numbers(listed))

    def in_time(self, result: Scan, traces: list[dict[str, Any]], group: np.ndarray) -> Figure:
        """Coloured for the time that the result shows."""
        shading, steps = result.tables["shading"], result.tables["steps"]
        values = _values(result, shading)
        classes = self._classes(result, values, np.zeros(len(values), np.bool_))
        first, last = (summary(result, name) - 1 for name in ("shown_from", "shown_to"))
        second = "mean" if "mean" in shading else "expected"
        return self.areas.painted(
            shading["id"],
            np.where(np.isnan(values), -1, classes.index),
            f"{classes.title}, {period(steps['start'].iat[first], steps['end'].iat[last])}",
            classes.legend[:-2],
            numbers={name.title(): shading[name].to_numpy() for name in ("observed", second)},
            left_out=result.tables["left_out"]["id"],
            traces=traces,
            group=group,
        )

    def outlined(self, clusters: pd.DataFrame, solid: Any) -> list[dict[str, Any]]:
        groups = [self._drawn(rows) for rows in clusters["features"]]
        kept = np.array([len(each) > 0 for each in groups], bool)
        return numbered(
            self.areas.drawing.outlines([each for each in groups if len(each)]),
            clusters["cluster"][kept].tolist(),
            [series_colour(track) for track in clusters["track"][kept]],
            np.broadcast_to(solid, len(kept))[kept].tolist(),
        )

    def _drawn(self, rows: np.ndarray) -> np.ndarray:
        return self.feature[rows][self.feature[rows] >= 0]

    def _numbers(self, clusters: pd.DataFrame) -> np.ndarray:
        """Each feature's best cluster, or 0."""
        number = np.zeros(len(self.row) + 1, int)
        for cluster, rows in zip(
            clusters["cluster"][::-1], clusters["features"][::-1], strict=True
        ):
            number[self.feature[rows]] = cluster
        return number[:-1]

    def _classes(self, result: Scan, values: np.ndarray, left_out: np.ndarray) -> Classes:
        settings = result.settings
        if settings.model in ("normal", "ordinal"):
            what = (
                "category"
                if settings.model == "ordinal"
                else "logarithm"
                if settings.log
                else "value"
            )
            known = np.abs(self.usual[~np.isnan(self.usual)])
            reach = float(np.quantile(known, 0.95)) if len(known) else 1
            return Classes.around_zero(f"Mean {what}, less the overall mean", values, reach)
        title = "Relative risk" if _is_risk(result) else "Observed / expected"
        if settings.model == "multinomial":
            title += f" in {shortened(summary(result, 'shown_category'), 30)}"
        title += " events" * (settings.model == "exponential")
        return Classes.of_ratios(title, values, left_out, self.usual)


def _is_risk(result: Scan) -> bool:
    return result.settings.of_cases and not result.settings.timed


def _values(result: Scan, table: pd.DataFrame) -> np.ndarray:
    if "mean" in table:
        return table["mean"].to_numpy() - summary(result, "mean")
    return table["relative_risk" if _is_risk(result) else "observed_over_expected"].to_numpy()


def _details(result: Scan, table: pd.DataFrame) -> list[str]:
    if "mean" in table:
        rows = table[["observed", "mean"]].to_numpy().tolist()
        return [f"People: {amount(people, 4)}\nMean: {amount(mean)}" for people, mean in rows]
    name = "Relative risk" if _is_risk(result) else "Ratio"
    rows = np.column_stack([table["observed"], table["expected"], _values(result, table)]).tolist()
    return [
        f"{amount(observed, 4)} observed, {amount(expected)} expected\n{name} {ratio(value)}"
        for observed, expected, value in rows
    ]


def at_best_size(laid_out: ClusterMap, result: Scan) -> Figure:
    traces = laid_out.outlined(result.tables["gini_clusters"], True)
    return choropleth.overlay(laid_out.areas.drawing, traces, np.zeros(len(laid_out.row), int))


def sureness(laid_out: ClusterMap, result: Scan) -> Figure:
    table, clusters = result.tables["border_features"], result.tables["clusters"]
    edges = [f"{100 * each:g}" for each in SURENESS]
    inner = [f"{low}–{high}%" for low, high in zip(edges, edges[1:], strict=False)]
    labels = [f"Under {edges[0]}%", *inner, f"{edges[-1]}% or more"]
    return laid_out.areas.painted(
        table["id"],
        np.digitize(table["share"], SURENESS),
        "Share of bootstrap samples",
        list(zip(labels, SEQUENTIAL, strict=True)),
        numbers={"In a cluster, %": 100 * table["share"].to_numpy()},
        left_out=result.tables["left_out"]["id"],
        traces=laid_out.outlined(clusters.head(significant(result)), True),
    )


def as_of(laid_out: ClusterMap, result: Scan) -> Figure:
    """The clusters of the scan at the chosen time. Signals are filled by their status."""
    clusters, ids = standing(result), result.tables["features"]["id"]
    classes = np.zeros(len(ids), int)
    for status, rows in zip(clusters["status"], clusters["features"], strict=True):
        classes[rows] = {"new": 1, "no signal": 0}.get(status, 2)
    legend = [("No signal", "#e9edf0"), ("New", "#d6604d"), ("Ongoing or grown", "#f4c7a0")]
    return laid_out.areas.painted(
        ids,
        classes,
        "",
        legend,
        left_out=result.tables["left_out"]["id"],
        traces=laid_out.outlined(clusters, clusters["signal"].to_numpy(bool)),
    )
