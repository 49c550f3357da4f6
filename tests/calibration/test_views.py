"""Every view of both pages, on ordinary and on meagre results."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest

import analysis
from analysis.disclosure import OWNER, release
from analysis.examples import EXAMPLES
from pages.breast_model.views import VIEWS as MODEL
from pages.calibration.views import VIEWS as CALIBRATION
from tests.calibration.test_search import uniform_runs

FEW = dict.fromkeys(("replicates", "reruns", "confirmations"), 2)
FEW |= {"draws": 10, "neighbours": 5, "rerun_points": 20, "refinements": 1, "trials": 5}
OUTBREAK, ONE = EXAMPLES["synthetic_outbreak_runs"], uniform_runs(60, np.random.default_rng(0))
OWN = {"score": "score", "threshold": 9, "candidates": 500}


def drawn(section, result):
    """The section's sentence, once its figures, tables and files have been checked."""
    for chart in (each for each in section.figures if each.applies(result)):
        layout = go.Figure(chart.draw(result)).layout  # Plotly checks every attribute
        assert np.isfinite([*(layout.xaxis.range or ()), *(layout.yaxis.range or ())]).all()
    for grid in (each for each in section.grids if each.applies(result)):
        fields = {column["field"] for column in grid.columns(result, grid.name)}
        assert all(fields == set(row) for row in grid.rows(result, grid.name)[:9])
    assert all(each.make(result) for each in section.exports if each.applies(result))
    return section.sentence(result) if section.sentence else ""


@pytest.mark.parametrize(
    ("views", "method", "data", "settings"),
    [
        (MODEL, "breast_model", None, {"replicates": 2, "women": 10_000, "scored_to": 2007}),
        (CALIBRATION, "calibration", None, {"reuse": True, "replicates": 5, "refinements": 1}),
        (CALIBRATION, "calibration", None, FEW | {"women": 100_000, "budget": 40, "threshold": 0}),
        (
            CALIBRATION,
            "calibration",
            OUTBREAK.data(),
            OUTBREAK.settings | {"cutoff": -1, "up": "seeded"},
        ),
        (CALIBRATION, "calibration", ONE[["c", "score"]], OWN | {"uniform": True}),
        (CALIBRATION, "calibration", ONE.head(2), OWN),
    ],
    ids=["few women", "bundled", "nothing feasible", "outbreak", "one parameter", "two runs"],
)
def test_every_view_holds(views, method, data, settings):
    main = release(analysis.run(method, data, **settings), OWNER)
    said = [views.headline(main), views.finding(main), views.totals(main), *views.method(main)]
    assert all(each.values for each in views.stops(main).values())
    for section in views.sections:
        if section.applies(main):
            try:
                own = analysis.run(section.method, data, **settings) if section.method else None
            except analysis.InputError as error:
                assert "needs" in error.message or "Continue the search" in error.message
                assert not settings.get("reuse")
                continue
            said.append(drawn(section, release(own, OWNER) if own else main))
    assert not re.findall(r"\b(nan|inf|not available)\b", " ".join(said))
