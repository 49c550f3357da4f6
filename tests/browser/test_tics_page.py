"""The latent trends page, worked as a user would."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import analysis
from analysis.examples import EXAMPLES
from analysis.place.bundled import atlas
from tests.tics.simulated import trends, wide

expect.set_options(timeout=60_000)
MARKUP = "<a href='x'>b</a>"
DENMARK = EXAMPLES["denmark"]


@pytest.fixture
def tics(visit, address):
    return visit(address, "tics")


def danish(method="tics", **settings):
    return analysis.run(method, DENMARK.data(), **DENMARK.settings, **settings).tables


def load(tics, path):
    tics.upload("data", path)
    tics.confirm()
    return tics.showing(path.name)


def test_the_finnish_table_shows_the_papers_findings(tics, reference):
    load(tics, reference / "tics/cervical_finland/data.csv")
    assert tics.text("headline") == "2 components explain 88% of the variation"
    assert "like the mean curve. Component 2 falls until 1974 and then rises" in tics.text(
        "finding"
    )
    tics.choose("flip", "2")
    expect(tics.page.locator(".finding")).to_contain_text("rises until 1974 and then falls")
    tics.page.keyboard.press("Escape")
    assert re.findall(r"Cluster \d: (.*?) \(", tics.section("Clusters")) == [
        "0-34 to 50-54",
        "55-59",
        "60-64 to 75+",
    ]
    assert "2 by the tests, 2 by the bootstrap and 2 by the ladle" in tics.section("Choos")


def test_sliders_flips_and_reload(tics):
    tics.drag("lag", 0.1)
    lag = int(tics.page.locator("output").first.inner_text())
    tics.slide("components", 3)
    tics.choose("flip", "1")
    tics.page.keyboard.press("Escape")
    tics.settle()
    expected = danish(lag=lag, components=3, flip=[1], component=2)
    assert lag > 1
    for k, trace in enumerate(tics.traces("scores"), 1):
        assert trace["y"] == pytest.approx(expected["components"][f"component_{k}"].tolist())
    assert len(tics.traces("observed")) == 11

    tics.section("Fit")
    rebuilt = [each["y"] for each in tics.traces("rebuilt") if each["name"] == "Rebuilt"]
    assert np.ravel(rebuilt) == pytest.approx(expected["curves"]["fitted"])
    tics.choose("drawn", "30-34")
    tics.page.keyboard.press("Escape")
    tics.settle()
    assert [each["name"] for each in tics.traces("residuals")] == ["30-34"]

    tics.section("Clusters")
    tics.slide("clusters", 4)
    assert len(tics.traces("dots")) == 4
    expect(tics.page.locator("[data-figure=map]")).to_be_hidden()
    seen = tics.text("headline"), tics.traces("scaled")
    tics.page.reload()
    tics.showing("Denmark")
    assert (tics.text("headline"), tics.traces("scaled")) == seen
    table = pd.read_csv(io.BytesIO(tics.download(".download:visible")))
    assert table["loading"].tolist() == pytest.approx(expected["groups"]["loading"].tolist())
    tics.section("Components")
    assert len(tics.traces("observed")) == 11

    tics.go_to("Place", "Cluster scan")
    tics.showing("North Carolina")
    tics.go_to("Time", "Latent trends")
    assert tics.showing("Denmark").text("headline") == seen[0]


def test_checks_follow_the_sliders_and_every_figure_downloads(tics):
    tics.section("Stability")
    tics.slide("lag", 2)
    tics.section("Stability")
    table = pd.read_csv(io.BytesIO(tics.download(".download:visible")))
    expected = danish("tics_intervals", lag=2, components=2)["stability"]
    assert table["upper"].tolist() == pytest.approx(expected["upper"].tolist())
    tics.slide("component", 5)
    expect(tics.page.locator(".follow-up.failed")).to_contain_text("Component 5 has no intervals")
    tics.slide("component", 1)

    tics.type("sobi_lags", "3-1")
    expect(tics.field("sobi_lags")).to_contain_text("like 1-3, 12")
    tics.type("sobi_lags", "1-3")
    tics.showing("Denmark")
    assert "PCA, which no method can beat in sample, 82.9%" in tics.section("Comparison")
    errors = danish("tics_comparison", lag=2, sobi_lags=[1, 2, 3])["errors"]
    shown = tics.traces("errors")[2]["x"]
    assert shown == pytest.approx(errors.query("components == 2")["new_cases"].tolist())

    for section in ("Components", "Clusters", "Fit", "Choosing", "Stability", "Comparison"):
        tics.section(section)
        for card in tics.page.locator("[data-figure]:visible").all():
            name = card.get_attribute("data-figure")
            drawing = tics.download(f"[data-figure={name}] [data-export=svg]").decode()
            assert "Denmark" in drawing
            assert "Lag τ: 2" in drawing


def test_a_wide_table_is_mended_on_the_page(tics, tmp_path):
    ages = [f"{age}-{age + 4}" for age in range(0, 85, 5)] + ["85 and over"]
    counts = np.random.default_rng(3).poisson(np.linspace(20, 60, 30), (18, 30))
    table = pd.DataFrame(counts, pd.Index(ages, name="Age"), range(1990, 2020)).iloc[::-1]
    table.loc["All ages"] = table.sum()
    table.to_excel(tmp_path / "registry.xlsx")
    tics.upload("data", tmp_path / "registry.xlsx")
    expect(tics.page.locator("#status-text")).to_contain_text("Group: Age")
    expect(tics.page.locator(".preview")).to_contain_text("1 total row (row 20: 'All ages")
    tics.confirm()
    expect(tics.field("merge")).to_contain_text("30 years are too few for 18 groups")
    tics.type("merge", "0-34")
    for group in ("80-84", "85 and over"):
        tics.choose("to-merge", group)
        tics.page.keyboard.press("Escape")
        tics.input("to-merge").blur()
    tics.page.get_by_role("button", name="Merge", exact=True).click()
    tics.type("start", "1992")
    expect(tics.page.locator(".dataset-size")).to_contain_text("11 age groups over 28 years")
    drawn = tics.showing("registry.xlsx").traces("observed")
    assert [each["name"] for each in drawn] == ["0-34", *ages[7:16], "80+", "Mean"]
    assert drawn[0]["y"] == counts[:7, 2:].sum(axis=0).tolist()


def test_areas_get_a_map_that_follows_the_slider(tics, tmp_path):
    states = atlas("us_states").attributes["postal"].head(24).tolist()
    rng = np.random.default_rng(5)
    table = wide(trends(rng, 25, 120) + rng.normal(size=(25, 120)), [*states, MARKUP])
    table["time"] = pd.date_range("2010-01", periods=120, freq="MS").strftime("%b %Y")
    table.melt("time", var_name="State", value_name="Rate").to_csv(tmp_path / "us.csv", index=False)
    load(tics, tmp_path / "us.csv").section("Clusters")
    assert f"not found on the map: {MARKUP}" in tics.text("cautions")
    assert "120 months, 2010-01 to 2019-12" in tics.text("dataset-size")
    canvas, legend = tics.page.locator(".plot canvas"), tics.page.locator(".map-legend")
    expect(legend).to_contain_text("Loading on component 2")
    before = canvas.evaluate("c => c.toDataURL()")
    tics.slide("component", 1)
    expect(legend).to_contain_text("Loading on component 1")
    assert canvas.evaluate("c => c.toDataURL()") != before
    assert "Loading on component 1" in tics.download("[data-figure=map] [data-export=svg]").decode()
    tics.section("Fit")
    tics.input("drawn").fill("href")
    tics.page.get_by_role("option").click()
    expect(tics.page.locator("[data-figure=residuals]")).to_contain_text(MARKUP)
    assert tics.page.locator(".plot a").count() == 0


def test_a_long_check_shows_progress_and_can_be_cancelled(tics, tmp_path):
    rng = np.random.default_rng(7)
    wide(trends(rng, 30, 1500) + rng.normal(size=(30, 1500))).to_csv(
        tmp_path / "a.csv", index=False
    )
    load(tics, tmp_path / "a.csv")
    tics.type("replicates", "99999")
    tics.page.get_by_role("tab", name="Stability").click()
    bar = tics.page.locator(".follow-up:visible .status")
    expect(bar).to_contain_text("Resampling")
    bar.get_by_role("button", name="Cancel").click()
    expect(bar).to_contain_text("The run was stopped.")
    bar.get_by_role("button", name="Run again").click()
    expect(bar).to_contain_text("Resampling")
    tics.type("replicates", "49")
    expect(tics.page.locator(".section-lead:visible")).to_contain_text("of 49 resamples")
