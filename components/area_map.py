"""The map of a Place result's areas, which a view paints anew for each figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from components import choropleth, outlines
from components.choropleth import NO_DATA
from components.drawing import Drawing
from components.figures import Figure
from components.views import Result

Key = tuple[str, str]
"""A legend's label and colour."""
SUPPRESSED, PLAIN = ("Suppressed or left out", "#7d6b99"), ("", "#e9edf0")


@dataclass(frozen=True, eq=False)
class AreaMap:
    """`places` are the areas' own coordinates, by id; `alike` if the drawing has such too."""

    drawing: Drawing
    places: pd.DataFrame
    alike: bool

    @classmethod
    def of(cls, result: Result) -> Self | None:
        places, shapes = result.tables["places"].dropna(subset="x"), result.tables.get("shapes")
        if places.empty:
            return None
        spherical = bool(places["spherical"].iat[0])
        alike = shapes is None or spherical == (shapes.crs is not None)
        return cls(Drawing.of(places, shapes, spherical), places.set_index("id"), alike)

    def base(self, _result: Result) -> dict[str, Any]:
        own = self.places["name"].reindex(self.drawing.ids)
        names = own.where(own.notna(), self.drawing.names).tolist()
        return choropleth.base_layer(self.drawing, names) | {"ids": self.drawing.ids.tolist()}

    def overlay(self, _result: Result) -> Figure:
        """The areas without their data."""
        return self.painted(self.places.index, np.zeros(len(self.places), int), "", [PLAIN])

    def painted(
        self,
        ids: Any,
        classes: np.ndarray,
        title: str,
        legend: Sequence[Key],
        *,
        numbers: Mapping[str, Any] | None = None,
        left_out: Any = (),
        hatched: tuple[str, np.ndarray] | None = None,
        traces: Sequence[dict[str, Any]] = (),
        group: np.ndarray | None = None,
    ) -> Figure:
        """Each of `ids` in its class of `legend`; a class of -1 has no data.

        `numbers` show on hover. `hatched` is a label, and which areas it is for.
        """
        row = pd.Index(ids).get_indexer(self.drawing.ids)
        index = np.append(classes, -1)[row]
        keys = [*legend, SUPPRESSED, NO_DATA]
        index = np.where(index >= 0, index, len(legend) + ~self.drawing.ids.isin(left_out))
        listed: list[Any] = [
            keys[at] for at in sorted({*range(len(legend)), *np.unique(index)}) if keys[at][0]
        ]
        paint = {
            "classes": index.tolist(),
            "colours": [colour for _, colour in keys],
            "labels": [label for label, _ in keys],
            "numbers": [
                (label, _brief(np.append(values, np.nan)[row]))
                for label, values in (numbers or {}).items()
            ],
        }
        if hatched and hatched[1].any():
            flags = np.append(hatched[1], False)[row]
            paint["hatched"] = (flags + ord("0")).astype(np.uint8).tobytes().decode()
            listed.append((hatched[0], None))
        drawn = choropleth.repainted(
            self.drawing, paint | {"legend": {"title": title, "keys": listed}}, group
        )
        return drawn | {"data": [*drawn["data"], *traces]}

    def features(self, ids: Any) -> np.ndarray:
        found = self.drawing.ids.get_indexer(ids)
        return found[found >= 0]

    def outlined(self, ids: Any) -> list[dict[str, Any]]:
        """A line around these areas that shows on any colour."""
        if not len(members := self.features(ids)):
            return []
        around = self.drawing.outlines([members])
        return [
            outlines.lines(around, color="white", width=5),
            outlines.lines(around, color="#111", width=2.5),
        ]

    def to_drawing(self, xy: np.ndarray) -> np.ndarray:
        """If the outlines' coordinates are of another kind, by a plane fitted to both."""
        if self.alike:
            return self.drawing.place(xy)
        known = self.places.reindex(self.drawing.ids)[["x", "y"]].to_numpy()
        both = ~np.isnan(known[:, 0])
        middle, centres = known[both].mean(axis=0), self.drawing.centres[both]
        slopes = np.linalg.lstsq(known[both] - middle, centres - centres.mean(axis=0))[0]
        return (xy - middle) @ slopes + centres.mean(axis=0)

    def from_drawing(self, x: float, y: float) -> tuple[float, float]:
        """The inverse of `to_drawing`, to about a unit of the drawing."""
        known = self.places[["x", "y"]].to_numpy(float)
        start = known[np.linalg.norm(self.to_drawing(known) - [x, y], axis=1).argmin()]
        span = np.ptp(known, axis=0).max()
        found = least_squares(
            lambda step: self.to_drawing(start + span * step[None])[0] - [x, y], np.zeros(2)
        )
        digits = 4 - int(np.floor(np.log10(span)))
        return round(float(start[0] + span * found.x[0]), digits), round(
            float(start[1] + span * found.x[1]), digits
        )


def unadjusted(result: Result) -> str:
    """A sentence to add to a finding, if nothing says that age was allowed for."""
    settings = result.settings
    adjusted = settings.covariates or settings.expected or settings.has_controls
    births = "birth" in (settings.population or "").casefold()
    return (
        "" if adjusted or births else " This is not adjusted for age, which alone may explain it."
    )


def _brief(values: np.ndarray) -> list[float]:
    """Four digits, or whole numbers, which are shorter to send."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10.0 ** np.nan_to_num(3 - np.floor(np.log10(np.abs(values)))).clip(0, 20)
    return list((np.rint(values * scale) / scale).tolist())
