"""Every view of every kind of scan, at both ends of its sliders."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest

import analysis
from analysis.disclosure import OWNER, release
from components.tables import to_csv
from components.views import Chart
from pages.scan.views import VIEWS
from tests.scan.simulated import ROLES, simulated

TIMINGS = ("spatial", "retrospective", "prospective", "temporal", "temporal_prospective")
DESIGNS = [
    (kind, timing, {})
    for number, kind in enumerate(ROLES)
    for timing in (TIMINGS[1:3] if kind == "permutation" else (TIMINGS[0], TIMINGS[1 + number % 4]))
]
DESIGNS += [
    ("poisson", "spatial", {"shape": "ellipse", "direction": "both"}),
    ("poisson", "prospective", {"max_radius": 1e-3, "time_step": 2, "direction": "low"}),
    ("bernoulli", "spatial", {"display": "squares", "max_report_radius": 1e-3}),
    ("normal", "retrospective", {"log": True, "value": "weight", "replicates": 9}),
]


def reporter(name, table, settings):
    method, chosen = analysis.METHODS[name], analysis.ScanSettings(**settings)
    problem = method.prepare({"data": table}, chosen)
    report = method.finish(problem, method.compute(problem, chosen, analysis.Runner()), True)
    return lambda **live: release(report(chosen.model_copy(update=live)), OWNER)


@pytest.mark.parametrize(("kind", "timing", "more"), DESIGNS)
@pytest.mark.parametrize("effect", [0, 1.5])
def test_every_view(kind, timing, more, effect):
    steps, people = 1 if timing == "spatial" else 9, 300 if effect else 25
    table, settings = simulated(kind, 3, steps=steps, people=people, effect=effect)
    settings |= {"timing": timing, "replicates": 99, "bootstraps": 20, "replays": 4} | more
    main = reporter("scan", table, settings)
    stops, texts = VIEWS.stops(main()), []
    for section in (each for each in VIEWS.sections if each.applies(main())):
        report = reporter(section.method, table, settings) if section.method else main
        for end in (0, -1):
            result = report(**{name: stops[name].values[end] for name in stops})
            texts += [VIEWS.headline(result), VIEWS.finding(result), VIEWS.totals(result)]
            texts += [*VIEWS.method(result), section.sentence(result) if section.sentence else ""]
            for part in section.figures:
                if isinstance(part, Chart):
                    drawn = part.draw(result) if part.applies(result) else None
                elif laid_out := part.lay_out(main()):
                    assert len(laid_out.base(main())["paths"]) > 1
                    drawn = part.draw(laid_out, result) if part.draw else laid_out.overlay(result)
                else:
                    drawn = None
                if drawn:
                    layout = go.Figure(drawn).layout  # Plotly checks every attribute
                    assert np.isfinite(
                        [*(layout.xaxis.range or ()), *(layout.yaxis.range or ())]
                    ).all()
            for grid in (each for each in section.grids if each.applies(result)):
                fields = {column["field"] for column in grid.columns(result, grid.name)}
                assert all(fields <= {*row} for row in grid.rows(result, grid.name))
                kept = [
                    key
                    for key in result.tables[grid.name]
                    if not result.schema[grid.name][key].internal
                ]
                assert to_csv(result.tables[grid.name][kept])
            assert all(each.make(result) for each in section.exports if each.applies(result))
    assert not re.findall(r"\b(nan|inf|None|not available)\b", " ".join(texts))
