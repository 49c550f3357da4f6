"""Live controls, whose values come from the data: sliders, and choices of several.

A slider's value is a position. The page's store "stops" gives each position's setting
and label, and assets/slider.js keeps the figures following during a drag.
"""

from bisect import bisect_right
from math import inf
from typing import Any

from dash import dcc, html

from components import controls
from components.controls import Spec, attributes
from components.views import Stops


def live_slider(component_id: str, name: str, spec: Spec, playable: bool) -> html.Div:
    """A slider with one stop, until a callback gives it more."""
    readout = [html.Span(spec["title"], className="eyebrow"), html.Output()]
    readout += [html.Button("Play", className="quiet play")] * playable
    return html.Div(
        [
            html.Div(readout, className="readout"),
            html.Div(
                dcc.Slider(0, 1, 1, value=0, id=component_id, allow_direct_input=False),
                id=name,
                **attributes(data_slider=spec["title"]),
            ),
            html.P(spec["description"], className="help"),
        ],
        className="live",
        **attributes(data_live=component_id),
    )


def live_choice(component_id: str, name: str, spec: Spec, value: Any) -> html.Div:
    if spec["type"] == "array":
        value = known = [str(each) for each in value or ()]
    else:
        known = [value] if value else []
    props = {"id": component_id, "placeholder": "Choose", "searchable": True, "limit": 100}
    return controls.field(name, controls.select(spec, value, known, **props))


def setting_at(position: int, stops: dict[str, Any]) -> Any:
    return stops["values"][min(position, len(stops["values"]) - 1)]


def moved(position: int, before: dict[str, Any] | None, stops: Stops) -> int:
    """Where a slider stands among new stops: at its old value, unless it was never moved."""
    untouched = before is None or position == before.get("start")
    return position_of(stops.start if untouched else setting_at(position, before or {}), stops)


def position_of(value: Any, stops: Stops) -> int:
    """The last stop that is not beyond `value`."""
    limits = [inf if each is None else each for each in (value, *stops.values)]
    return max(0, bisect_right(limits[1:], limits[0]) - 1)
