"""The three SSA pages, worked as a user would."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import analysis
from analysis.examples import EXAMPLES
from tests.browser.test_tics_page import MARKUP, load
from tests.ssa.test_properties import exact

expect.set_options(timeout=60_000)


def example(name, method=None, **settings):
    chosen = EXAMPLES[name]
    return analysis.run(method or chosen.page, chosen.data(), **chosen.settings | settings).tables


def named(page, figure):
    return {trace.get("name"): trace for trace in page.traces(figure)}


def readout(page, slider):
    return page.page.locator(f".live:has(#{slider}) output").inner_text().replace(",", "")


def downloaded(page):
    return pd.read_csv(io.BytesIO(page.download(".download:visible")))


def download_figures(page, source):
    for card in page.page.locator("[data-figure]:visible").all():
        name = card.get_attribute("data-figure")
        assert source in page.download(f"[data-figure={name}] [data-export=svg]").decode()


def test_sliders_groups_and_reload(visit, address):
    ssa = visit(address, "ssa")
    expect(ssa.page.locator("#focus")).to_be_hidden()
    ssa.drag("window", 0.6)
    ssa.slide("rank", 5)
    chosen = {"window": int(readout(ssa, "window")), "rank": 5}
    assert 30 < chosen["window"] < 60
    signal = example("rotavirus", **chosen)["curves"]["signal"].tolist()
    assert named(ssa, "reconstruction")["Signal"]["y"] == pytest.approx(signal)

    ssa.section("Components")
    for component in ("4", "5"):
        ssa.page.locator("#to-group").click()
        ssa.page.get_by_role("option", name=component, exact=True).click()
    ssa.page.locator("#group-name").fill(MARKUP)
    ssa.page.get_by_role("button", name="Group", exact=True).click()
    expect(ssa.page.locator("[data-figure=spectrum] .legend")).to_contain_text(MARKUP)
    ssa.type("groups", "Noise: 2-3")
    expect(ssa.page.locator(".headline")).to_contain_text("3 components")
    ssa.page.wait_for_url(re.compile("Noise"))  # the address follows after a pause
    ssa.page.reload()
    assert "3 components" in ssa.showing("Rotavirus").text("headline")
    ssa.type("groups", "Annual: 77")
    expect(ssa.page.locator(".live-problem")).to_contain_text("'Annual: 77' is not a group")
    ssa.input("groups").press("Backspace")
    expect(ssa.page.locator(".live-problem")).to_be_hidden()

    ssa.section("Forecast")
    expected = example("rotavirus", "ssa_forecast", **chosen, groups=["Noise: 2-3"])["forecast"]
    assert downloaded(ssa)["upper"].tolist() == pytest.approx(expected["upper"].tolist())


def test_every_section_of_every_example(visit, address):
    ssa = visit(address, "ssa")
    for title in ("Rotavirus by age", "Belgium", "Synthetic gradient"):
        ssa.choose("data.file", title)
        ssa.showing(title)
        if "by age" in title:
            ssa.slide("focus", 5)
            assert ssa.text("headline").endswith("in 70+")
        for section in (
            "Components",
            "Residuals",
            "Red noise",
            "Forecast",
            "Estimators",
            "Choosing",
            "Change",
        ):
            assert len(ssa.section(section)) > 40
            if title == "Belgium":
                download_figures(ssa, title)
        ssa.section("Signal")


def test_a_missing_week_is_marked_and_a_duplicate_is_named(visit, address, tmp_path):
    weeks = pd.date_range("2018-01-01", periods=260, freq="7D").isocalendar()
    table = weeks[["year", "week"]].assign(cases=exact(np.arange(260)).round())
    table.query("week != 53").to_csv(tmp_path / "weeks.csv", index=False, sep=";")
    ssa = load(visit(address, "ssa"), tmp_path / "weeks.csv")
    assert "the first in 2020-W53" in ssa.text("cautions")
    assert named(ssa, "reconstruction")["Filled in"]["x"] == ["2020-12-28"]
    pd.concat([table, table.tail(1)]).to_csv(tmp_path / "twice.csv", index=False)
    ssa.upload("data", tmp_path / "twice.csv")
    ssa.confirm()
    expect(ssa.field("repeats")).to_contain_text("2022-W51 more than once")


def test_a_long_series_is_thinned_and_a_new_window_is_a_job(visit, address, tmp_path):
    values = exact(np.arange(60_000) % 6000) + np.random.default_rng(1).normal(size=60_000)
    values[41_234] = 900
    table = pd.DataFrame({"t": np.arange(60_000), "value": values.round(3)})
    table.to_csv(tmp_path / "long.csv", index=False)
    ssa = load(visit(address, "ssa"), tmp_path / "long.csv")
    drawn = named(ssa, "reconstruction")["Observed"]
    assert (len(drawn["y"]) < 1100, max(drawn["y"])) == (True, 900)
    ssa.slide("rank", 4)
    ssa.drag("window", 0.4)
    window = int(readout(ssa, "window"))
    expected = analysis.run("ssa", table, time="t", value="value", window=window, rank=4).tables
    ssa.showing("long.csv").section("Components")
    assert window < 5000
    assert downloaded(ssa)["singular_value"].tolist() == pytest.approx(
        expected["spectrum"]["singular_value"].tolist()
    )


def test_periodicity(visit, address):
    page = visit(address, "periodicity")
    headline = page.text("headline")
    page.drag("share", 0.8)
    rule = example("yeast", share=float(readout(page, "share")))["summary"]["rule"][0]
    assert f"rule passes {rule}," in page.text("finding")
    assert page.text("headline") == headline  # the thresholds cannot make significance

    page.choose("data.file", "Synthetic")
    found = example("synthetic_rhythms")["summary"].iloc[0]
    assert (
        page.showing("Synthetic").text("headline").startswith(f"{found['red']} of 1,000 profiles")
    )
    assert len(page.traces("phases")[0]["z"]) == found["red"] > 100
    third = page.column("profiles", "id")[2]
    page.page.locator("[data-grid=profiles]:visible").get_by_text(third, exact=True).click()
    expect(page.page.locator("[data-figure=series] .legend")).to_contain_text(third)
    page.input("profile").fill("noise 799")
    page.page.get_by_role("option", name="noise 799").click()
    expect(page.page.locator("[data-figure=series] .legend")).to_contain_text("noise 799")
    assert len(downloaded(page)) == 1000
    for section in ("Profiles", "The rule", "Hidden states"):
        page.section(section)
        download_figures(page, "Synthetic")


def test_fields(visit, address, tmp_path):
    page = visit(address, "fields")
    page.choose("data.file", "Synthetic")
    page.showing("Synthetic").slide("window_rows", 5)
    page.slide("rank", 2)
    box = page.page.locator("[data-figure=data] .nsewdrag").bounding_box()
    page.page.mouse.move(box["x"] + 0.15 * box["width"], box["y"] + 0.3 * box["height"])
    page.page.mouse.down()
    page.page.mouse.move(box["x"] + 0.45 * box["width"], box["y"] + 0.7 * box["height"], steps=8)
    page.page.mouse.up()
    page.settle()
    names = [f"region_{side}_{end}" for side in ("row", "column") for end in ("from", "to")]
    region = {name: float(page.input(name).input_value()) for name in names}
    assert list(region.values()) == pytest.approx([15, 45, 30, 70], abs=3)
    noise = example("synthetic_embryo", window_rows=5, rank=2, **region)["noise"].iloc[0]
    assert f"is {noise['noise']:.1%} of the trend, over {noise['places']} points" in page.text(
        "finding"
    )
    download_figures(page, "Synthetic")

    x, y = np.indices((180, 150)).reshape(2, -1)
    pd.DataFrame({"x": x, "y": y, "z": exact(x + 2 * y).round(2)}).to_csv(
        tmp_path / "image.csv", index=False
    )
    load(page, tmp_path / "image.csv").slide("window_columns", 28)
    page.showing("image.csv").section("Components")
    expected = analysis.run(
        "ssa_2d",
        pd.read_csv(tmp_path / "image.csv"),
        row="x",
        column="y",
        value="z",
        window_columns=28,
    )
    assert downloaded(page)["singular_value"][:6].tolist() == pytest.approx(
        expected.tables["spectrum"]["singular_value"][:6].tolist()
    )
