"""The gate, and the views behind it."""

import io

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
import shapely

import analysis
from analysis.disclosure import OWNER, Policy, release
from analysis.examples import EXAMPLES
from analysis.results import Column, Result
from analysis.scan.method import SCAN
from components.drawing import Drawing
from components.tables import to_csv
from components.text import amount, p_value
from pages.scan.views import charts, method, tables, words
from pages.scan.views.cluster_map import ClusterMap

PEOPLE = pd.DataFrame({"who": list("abc"), "cases": [0, 3, 20], "rate": [0, 0.3, 2], "at": 10})
DECLARED = {
    "who": Column("Who", "individual"),
    "cases": Column("Cases", "count"),
    "rate": Column("Rate", "derived", "cases"),
    "at": Column("At risk", "safe"),
}


def test_the_gate_follows_the_declarations():
    result = Result({"t": PEOPLE}, {"t": DECLARED}, [], analysis.ScanSettings())
    assert release(result, OWNER).tables["t"].equals(PEOPLE)
    public = release(result, Policy(min_count=5, individuals=False)).tables["t"]
    np.testing.assert_equal(public.to_numpy(), [[0, 0, 10], [np.nan, np.nan, 10], [20, 2, 10]])
    assert result.tables["t"]["cases"].tolist() == [0, 3, 20]


def test_an_undeclared_column_does_not_pass():
    result = Result({"t": PEOPLE.assign(extra=1)}, {"t": DECLARED}, [], analysis.ScanSettings())
    with pytest.raises(KeyError, match="extra"):
        release(result, OWNER).tables["t"]


def reporter(data, **settings):
    chosen = analysis.ScanSettings(**settings)
    problem = SCAN.prepare(data, chosen)
    report = SCAN.finish(problem, SCAN.compute(problem, chosen, analysis.Runner()), True)
    return lambda **live: release(report(chosen.model_copy(update=live)), OWNER)


def planar(cases, **settings):
    table = pd.DataFrame({"x": np.arange(len(cases)) ** 2, "y": 0, "n": cases, "pop": 50})
    return reporter({"data": table}, x="x", y="y", cases="n", population="pop", **settings)


def example(name, **settings):
    return reporter(EXAMPLES[name].data(), **EXAMPLES[name].settings, **settings)


def countries():
    table = pd.DataFrame(
        {"iso": ["RUS", "FJI", "USA", "BRA", "XXX"], "n": [40, 3, 5, 9, 1], "pop": 50}
    )
    return reporter({"data": table}, id="iso", cases="n", population="pop")


@pytest.mark.parametrize(
    "make",
    [
        lambda: example("north_carolina", direction="both"),
        lambda: example("new_york", direction="low", max_radius=0.01, replicates=9),
        lambda: planar([3, 3, 3, 3]),
        lambda: planar([9, 0]),
        lambda: planar([2, 0, 0, 0], model="bernoulli", direction="both"),
        countries,
    ],
)
def test_views_hold_at_both_ends_of_the_slider(make):
    report = make()
    cluster_map = ClusterMap.of(report())
    assert (
        len({len(cluster_map.base(report())[part]) for part in ("paths", "classes", "names")}) == 1
    )
    for radius in (0, report().tables["radii"]["radius"].median(), None):
        result = report(report_radius=radius)
        for view in (cluster_map.overlay, charts.score_by_radius, charts.null_distribution):
            layout = go.Figure(view(result)).layout  # Plotly checks every attribute
            assert np.isfinite([*(layout.xaxis.range or ()), *(layout.yaxis.range or ())]).all()
        text = " ".join([words.headline(result), words.finding(result), *method.method(result)])
        assert not {"nan", "inf", "None"} & set(text.replace(",", " ").split())
        assert len(tables.rows(result, "clusters")) == len(result.tables["clusters"])


def test_the_finding_gives_the_numbers_and_does_not_overclaim():
    strong = planar([30, 5, 5, 5, 5])()
    assert words.headline(strong) == "1 significant cluster of high rates"
    assert "30 cases where 10 were expected (relative risk 6.00" in words.finding(strong)
    weak = planar([7, 5, 5, 5, 5])()
    assert words.headline(weak) == "No significant cluster of high rates"
    assert "Chance alone could well produce this" in words.finding(weak)
    strict = planar([30, 5, 5, 5, 5])(level=0.0001)
    assert words.finding(strict).endswith("more replicates to reach a p-value of 0.0001.")
    mixed = planar([60, 20, 20, 20, 0], direction="both", max_radius=0.5)()
    assert (
        words.headline(mixed)
        == "2 significant clusters (1 high, 1 low) within a radius of 0.5 units"
    )
    spread = planar([14] * 6 + [8] * 14)
    assert "A wider radius does show" in words.finding(spread(report_radius=0))


def test_outlines_are_those_of_the_union():
    result = example("north_carolina")()
    drawing = Drawing.of(result.tables["areas"], result.tables["shapes"], True)
    members = drawing.ids.get_indexer(result.tables["clusters"]["members"][0])
    rings = [
        shapely.Polygon([point.split(",") for point in ring.split("L")])
        for member in members
        for ring in drawing.paths[member].split("M")[1:]
    ]
    [outline] = drawing.outlines([members])
    length = np.nansum(np.hypot(*np.diff(outline, axis=0).T))
    assert length == pytest.approx(shapely.union_all(shapely.make_valid(rings)).length, rel=1e-6)


def test_rounding_never_carries_a_p_value_across_the_level():
    assert [p_value(p, 0.05) for p in (0.0504, 0.05, 0.123)] == ["0.0504", "0.05", "0.12"]
    assert [amount(x) for x in (0, 0.04213, 15.777, 12345.6)] == ["0", "0.0421", "15.8", "12,346"]


def test_csv_keeps_text_from_running_as_a_formula():
    table = pd.DataFrame({"name": ["=1+1", "Köln"], "members": [["@a", "b"], []], "x": [-1.5, 2]})
    back = pd.read_csv(io.BytesIO(to_csv(table)), keep_default_na=False)
    assert back.to_numpy().tolist() == [["'=1+1", "'@a; b", -1.5], ["Köln", "", 2]]
