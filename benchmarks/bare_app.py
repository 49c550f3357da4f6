"""The baseline for slider timings: one Dash callback that hands back ready figures.

python -m benchmarks.bare_app RECORDED.json PORT
"""

import json
import sys
from pathlib import Path

import dash
import dash_ag_grid as dag
import waitress
from dash import Input, Output, dcc, html

from components.cards import GRAPH, MAP

recorded = json.loads(Path(sys.argv[1]).read_text())
answers, boxes = recorded["answers"], recorded["boxes"]
outputs = [(name, prop) for name, props in answers[0].items() for prop in props]


def component(name, props):
    size = {side: (boxes[name] or {}).get(side) for side in ("width", "height")}
    if "figure" in props:
        return dcc.Graph(id=name, config=MAP if name.endswith("-map") else GRAPH, style=size)
    if "rowData" in props:
        columns = [{"field": key} for key in next(iter(props["rowData"]), ()) if key != "colour"]
        return dag.AgGrid(id=name, columnDefs=columns, style=size)
    return html.Div(id=name, className="headline", style={"width": "100%"})


app = dash.Dash(__name__, update_title=None, health_endpoint="health")
parts = [component(name, props) for name, props in answers[0].items()]
app.layout = html.Div(
    [
        dcc.Slider(0, len(answers) - 1, 1, value=0, id="step", marks=None),
        html.Div(parts, style={"display": "flex", "flexWrap": "wrap"}),
    ]
)


@app.callback([Output(*output) for output in outputs], Input("step", "value"))
def redraw(position):
    return [answers[position][name][prop] for name, prop in outputs]


if __name__ == "__main__":
    waitress.serve(app.server, host="127.0.0.1", port=int(sys.argv[2]), threads=8, _quiet=True)
