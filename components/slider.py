"""A live slider, whose stops come from the data.

Its value is a position. The store `<name>-stops` gives each position's setting
and label, and assets/slider.js keeps the figures following during a drag.
"""

from typing import Any

from dash import ClientsideFunction, Input, State, clientside_callback, dcc, html

from components.controls import Spec, attributes


def live_slider(name: str, spec: Spec, value: Any) -> html.Section:
    """A slider with the one stop `value`, until a callback gives it more."""
    readout = [html.Span(spec["title"], className="eyebrow"), html.Output()]
    return html.Section(
        [
            html.Div(readout, className="readout"),
            html.Div(
                dcc.Slider(0, 1, 1, value=0, id=name, allow_direct_input=False),
                **attributes(data_slider=spec["title"]),
            ),
            html.P(spec["description"], className="help"),
            dcc.Store(id=f"{name}-stops", data={"values": [value]}),
        ],
        className="card live",
    )


def setting_at(position: int, stops: dict[str, Any]) -> Any:
    return stops["values"][min(position, len(stops["values"]) - 1)]


def keep_live(name: str) -> None:
    """Register the browser's side of a page's slider. Call it once, on import."""
    clientside_callback(
        ClientsideFunction("slider", "follow"), Input(f"{name}-stops", "data"), State(name, "id")
    )
