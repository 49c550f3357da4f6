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
answers, sizes = recorded["answers"], recorded["sizes"]
outputs = [(name, prop) for name, props in answers[0].items() for prop in props]

app = dash.Dash(__name__, update_title=None, health_endpoint="health")
app.layout = html.Div(
    [
        html.H2(id="headline"),
        html.P(id="finding"),
        dcc.Slider(0, len(answers) - 1, 1, value=0, id="radius", marks=None),
        html.Div(
            [
                dcc.Graph(id=name, config=MAP if name == "map" else GRAPH, style=size)
                for name, size in sizes.items()
            ],
            style={"display": "flex"},
        ),
        dag.AgGrid(id="clusters", columnDefs=[{"field": name} for name in recorded["columns"]]),
    ],
    id="results",
)


@app.callback([Output(*output) for output in outputs], Input("radius", "value"))
def redraw(position):
    return [answers[position][name][prop] for name, prop in outputs]


if __name__ == "__main__":
    waitress.serve(app.server, host="127.0.0.1", port=int(sys.argv[2]), threads=8, _quiet=True)
