"""The pages of disease maps, clustering tests and power, worked as a user would."""

import numpy as np
import pytest
from playwright.sync_api import expect

import analysis
from analysis.examples import EXAMPLES
from tests.spatial.simulated import ROLES, region

expect.set_options(timeout=60_000)
MARKUP = "<a href='x'>b</a>"


def click_map(page, figure, across=0.5, down=0.5, **options):
    plot = page.page.locator(f"[data-figure={figure}] .nsewdrag")
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    plot.click(
        position={"x": across * box["width"], "y": down * box["height"]}, force=True, **options
    )
    page.settle()


def legend(page, figure):
    return page.page.locator(f"[data-figure={figure}] .map-legend span").all_inner_texts()


def test_maps_by_year(visit, address, tmp_path):
    maps = visit(address, "maps")
    assert {"No cases", "Unreliable: under 10 cases"} <= {*legend(maps, "raw")}
    maps.choose("data.file", "Iowa")
    maps.showing("Iowa")
    fixed = legend(maps, "smoothed")[:7]
    maps.slide("period", 2)
    assert maps.text("headline").endswith("in 2016")
    assert legend(maps, "smoothed")[:7] == legend(maps, "raw")[:7] == fixed
    assert legend(maps, "smoothed")[7:] == ["Suppressed or left out", "No data"]
    iowa = EXAMPLES["synthetic_iowa"]
    want = analysis.run("disease_map", iowa.data(), **iowa.settings, period=2016).tables["areas"]
    assert float(maps.column("rates", "value")[0]) == pytest.approx(
        want["direct_rate"][0], rel=0.005
    )
    assert b"pattern" in maps.download("[data-figure=raw] [data-export=svg]")
    maps.choose("classification", "Quantiles")
    maps.choose("smoother", "Local")
    maps.settle()
    assert legend(maps, "raw")[:6] != fixed[:6]

    (tmp_path / "standard.csv").write_text("age,people\n0-44,1\n45-64,1\n65-74,4\n75+,4\n")
    maps.upload("standard", tmp_path / "standard.csv")
    expect(maps.page.locator(".section-lead > p:visible")).to_contain_text("(uploaded standard)")
    maps.settle()
    maps.slide("period", 10)
    maps.section("Significance")
    click_map(maps, "probability")
    expect(maps.page.locator(".section-lead > p:visible")).to_contain_text(", IA: ")
    maps.page.locator("[data-figure=funnel] .points path").last.wait_for()
    point = maps.page.locator("[data-figure=funnel] .trace.scatter").nth(3).locator(".point").first
    point.click(force=True)
    maps.page.wait_for_function(
        "() => document.querySelector('[data-figure=funnel] "
        ".js-plotly-plot').data.at(-1).x.length == 2"
    )
    assert "95% or more in" in maps.section("Exceedance")
    assert not maps.section("Hot spots").startswith("Gi* finds 0")


def test_clustering_tests_and_sites(visit, address):
    tests = visit(address, "clustering-tests")
    headline = tests.text("headline")
    assert headline == "Cases are not spread at random (overall p = 0.001)"
    tests.slide("people", 5)
    assert "Turnbull finds" in tests.section("Where")
    assert tests.text("headline") == headline
    assert tests.section("Around a site").startswith("Risk is raised within 5 km of the site")
    click_map(tests, "site_map", 0.5, 0.5)
    expect(tests.page.locator(".section-lead > p:visible")).not_to_contain_text("(p = 0.001")
    assert 42.4 < float(tests.input("site_y").input_value()) < 43
    click_map(tests, "site_map", 0.55, 0.3, modifiers=["Shift"])
    expect(tests.page.locator(".section-lead > p:visible")).to_contain_text("the line")
    assert len(tests.traces("site_map")[-1]["x"]) == 2


def test_an_upload_follows_through_the_place_pages(visit, address, tmp_path):
    data = region(np.random.default_rng(1), 40, 400, 0.5)
    table = data["data"].assign(name=[f"{MARKUP} {number}" for number in range(40)])
    table.loc[0, "cases"] += 40
    table.to_csv(tmp_path / "areas.csv", index=False)
    data["neighbours"].to_csv(tmp_path / "pairs.csv", index=False)
    table[["name", "x", "y"]].head(2).to_csv(tmp_path / "sites.csv", index=False)
    page = visit(address, "maps")
    page.upload("data", tmp_path / "areas.csv")
    page.upload("neighbours", tmp_path / "pairs.csv")
    page.confirm()
    page.showing("areas.csv")
    assert f"excess is in {MARKUP} 0" in page.text("finding")

    page.go_to("Place", "Clustering tests")
    page.showing("areas.csv")
    want = analysis.run("global_tests", data | {"data": table}, **ROLES).tables["tests"]
    assert [float(p) for p in page.column("tests", "p_value")[:5]] == pytest.approx(
        want["p_value"][:5].tolist(), rel=0.05
    )
    assert page.section("Around a site").startswith("Click the map")
    page.upload("sites", tmp_path / "sites.csv")
    expect(page.page.locator(".section-lead > p:visible")).to_contain_text("nearest of 2 sites")
    page.choose("site", f"{MARKUP} 0")
    expect(page.page.locator(".section-lead > p:visible")).to_contain_text(f"units of {MARKUP} 0")

    page.go_to("Place", "Power study")
    page.showing("areas.csv")
    assert "440 cases in 40 areas" in page.text("dataset-size")


def test_power(visit, address):
    power = visit(address, "power")
    assert "Robeson and its 4 nearest" in power.text("finding")
    power.slide("relative_risk", 1)
    assert power.text("headline").startswith("With no excess")
    assert max(power.traces("bars")[0]["x"]) < 0.1
    power.slide("relative_risk", 11)
    click_map(power, "map", 0.6, 0.45)
    expect(power.page.locator(".finding")).not_to_contain_text("Robeson")
    power.drag("spot_areas", 0)
    expect(power.page.locator(".finding")).not_to_contain_text("nearest")
    power.field("scenario").get_by_text("Twin chains").click()
    expect(power.page.locator(".headline")).to_contain_text("twins 1% apart")
    power.settle()
    power.slide("twin_distance", 1)
    assert "twins 0% apart" in power.text("headline")
