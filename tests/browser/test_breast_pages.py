"""The breast cancer model and its calibration, worked as a user would."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import analysis
from analysis.breast.inputs import FOLDER
from tests.calibration.test_search import scored, uniform_runs

expect.set_options(timeout=60_000)
MARKUP = "a <b>c</b>"


def test_the_model_follows_its_sliders_and_a_registrys_files(visit, address, tmp_path):
    model = visit(address, "breast-model")
    page = model.page
    assert re.fullmatch(r"Score \d+ of 104: feasible", model.text("headline"))
    assert "reconstruction" in model.text("cautions") and "2001-2007" in model.text("finding")
    model.drag("lmp_share", 0)
    want = analysis.run("breast_model", lmp_share=0).tables
    assert model.text("headline") == f"Score {want['summary'].at[0, 'score']} of 104: not feasible"
    assert model.traces("incidence")[3]["y"] == pytest.approx(want["rates"]["in_situ"].tolist())
    page.locator("#published").click()
    expect(page.locator(".headline")).to_contain_text("104: feasible")

    assert "50-74, every 2 years" in model.section("Screening policies")
    model.slide("interval", 3)
    expect(page.locator(".section-lead > p:visible")).to_contain_text("50-74, every 3 years")
    model.section("Fit")

    targets = pd.read_csv(FOLDER / "targets.csv").head(20).rename(columns={"in_situ": "DCIS"})
    targets.eval("distant = distant * 1000").to_csv(tmp_path / "counts.csv", index=False)
    targets.to_csv(tmp_path / "registry.csv", index=False, sep=";", decimal=",")
    (tmp_path / "none.csv").write_text("age,year,percent\n50-69,1990,0\n")
    model.upload("data", tmp_path / "counts.csv")
    model.confirm()
    expect(model.field("distant").locator(".problem")).to_contain_text("not counts")
    model.upload("data", tmp_path / "registry.csv")
    model.confirm()
    assert "of 80: feasible" in model.showing("registry.csv").text("headline")
    model.upload("screening", tmp_path / "none.csv")
    expect(page.locator(".headline")).to_contain_text("of 80: not feasible")


def test_a_calibration_shows_its_runs_as_they_come_and_keeps_them(visit, address, tmp_path):
    calibration = visit(address, "calibration")
    page, headline = calibration.page, calibration.page.locator(".headline")
    assert "in 4,600 runs" in calibration.text("headline")
    assert "accepted draws" in calibration.section("Posterior")
    assert "held-back years" in calibration.section("Fit")
    assert "form" in calibration.section("Islands")
    calibration.section("Search")
    calibration.slide("through", 14)
    assert "in 4,400 runs" in calibration.text("headline")
    calibration.slide("through", 16)

    def runs():
        return int(re.search(r"in ([\d,]+) run", headline.inner_text())[1].replace(",", ""))

    page.locator("#afresh").click()
    page.locator(".results.running.growing").wait_for()
    expect(headline).not_to_contain_text("4,600")
    page.locator("#cancel").click()
    calibration.state("stopped")
    calibration.settle()
    kept = runs()
    assert 0 < kept < 4600 and "simulations are kept" in calibration.text("status-text")
    assert "waits for the main run" in (
        calibration.section("Classifiers", "failed")
        + page.locator(".follow-up:visible").inner_text()
    )
    calibration.section("Search")

    rng = np.random.default_rng(0)
    first = uniform_runs(150, rng)
    first.rename(columns={"a": MARKUP, "score": "Loss"}).to_csv(tmp_path / "runs.csv", index=False)
    calibration.upload("data", tmp_path / "runs.csv")
    calibration.confirm()
    expect(calibration.field("threshold").locator(".problem")).to_contain_text("counts as a fit")
    calibration.type("threshold", "4")
    calibration.showing("runs.csv")
    assert "No spread is quoted" in calibration.section("Posterior")
    assert MARKUP in page.locator("[data-figure=joint] .infolayer").text_content()
    calibration.section("Search")
    points = pd.read_csv(io.BytesIO(calibration.download("#calibration-export-next_points-csv")))
    assert points.columns.tolist() == [MARKUP, "b", "c", "Loss", "wave", "weight"]
    points = scored(points.rename(columns={MARKUP: "a"}).assign(held=7), rng).drop(columns="Loss")
    pd.concat([first, points]).to_csv(tmp_path / "more.csv", index=False)
    calibration.upload("data", tmp_path / "more.csv")
    calibration.confirm()
    assert "in 250 runs" in calibration.showing("more.csv").text("headline")
    assert "accepted draws" in calibration.section("Posterior")
