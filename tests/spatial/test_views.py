"""The Place pages' sentences and figures, on awkward maps."""

import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import analysis
from analysis.disclosure import OWNER, release
from analysis.examples import EXAMPLES
from components.area_map import AreaMap
from components.views import Map
from pages.clustering_tests import views as tests
from pages.maps import views as maps
from pages.power import views as power
from tests.spatial.simulated import ROLES, region


def awkward(kind):
    data = region(np.random.default_rng(1), 12, 3 if kind == "few cases" else 90)
    table = data["data"]
    if kind == "equal":
        table[["cases", "population"]] = 4, 100
    elif kind == "three areas":
        data = {"data": table.head(3).assign(cases=[5, 0, 9])}
    elif kind == "gaps":
        table.loc[0, "cases"], table.loc[1, ["cases", "population"]] = np.nan, 0
        table.loc[2, ["x", "y"]] = table.loc[3, ["x", "y"]]
        data["neighbours"] = data["neighbours"].iloc[4:]
    return data


def draw_everything(views, method, data, **settings):
    def run(name):
        return release(analysis.run(name, data, **settings), OWNER)

    main = run(method)
    area_map = AreaMap.of(main)
    said = [views.headline(main), views.finding(main), views.totals(main), *views.method(main)]
    assert views.stops(main).keys() >= {*views.sliders}
    for section in views.sections:
        result = run(section.method) if section.method else main
        said += [section.sentence(result)] if section.sentence else []
        for chart in section.figures:
            if area_map or not isinstance(chart, Map):
                go.Figure(
                    chart.draw(area_map, result) if isinstance(chart, Map) else chart.draw(result)
                )
        for grid in section.grids:
            fields = {column["field"] for column in grid.columns(result, grid.name)}
            assert all(fields == set(row) for row in grid.rows(result, grid.name))
    assert not re.search(r"\b(nan|inf|None)\b|not available", " ".join(said))
    return said


@pytest.mark.parametrize("kind", ["few cases", "equal", "three areas", "gaps"])
def test_every_view_holds(kind):
    data = awkward(kind)
    draw_everything(maps.VIEWS, "disease_map", data, **ROLES)
    draw_everything(tests.VIEWS, "global_tests", data, **ROLES, site_x=50, site_y=50, replicates=99)
    for scenario in ("hot_spot", "twins"):
        draw_everything(
            power.VIEWS, "power", data, **ROLES, scenario=scenario, maps=50, replicates=99
        )


@pytest.mark.parametrize("period", [2019, 2020, None])
def test_a_year_without_cases_and_no_map(period):
    table = awkward("")["data"].drop(columns=["x", "y"])
    years = pd.concat([table.assign(year=2019), table.assign(year=2020, cases=0)])
    said = draw_everything(
        maps.VIEWS,
        "disease_map",
        years,
        **ROLES | {"x": None, "y": None},
        time="year",
        period=period,
    )
    assert said[0].startswith("No single area")


def test_a_far_gradient_is_not_called_near():
    example = EXAMPLES["new_york"]
    line = {"site_x": -75.9051, "site_y": 42.7622, "line": ["-75.9065, 42.2783"]}
    result = release(
        analysis.run("focused_tests", example.data(), **example.settings, **line), OWNER
    )
    assert "Risk is raised near" not in tests.words.focused(result)


def test_a_click_gives_back_its_coordinates():
    example = EXAMPLES["synthetic_counties"]
    area_map = AreaMap.of(analysis.run("disease_map", example.data(), **example.settings))
    for place in ([-84.3, 37.1], [-150.2, 62.4]):  # the second is in the inset of Alaska
        assert area_map.from_drawing(*area_map.to_drawing(np.array([place]))[0]) == pytest.approx(
            place, abs=0.01
        )


@pytest.mark.parametrize("period", [2019, 2021, None])
def test_every_area_suppressed_at_some_time(period):
    data = awkward("")
    table = data["data"].assign(age="0+")
    hidden = {2019: table.index < 6, 2020: table.index >= 6, 2021: table.index >= 0}
    years = [table.assign(year=year, cases=table["cases"].mask(hidden[year])) for year in hidden]
    roles = ROLES | {"time": "year", "period": period, "covariates": ["age"]}
    said = draw_everything(maps.VIEWS, "disease_map", data | {"data": pd.concat(years)}, **roles)
    assert said[0].startswith("No single area" if period == 2019 else "No area has a known count")
