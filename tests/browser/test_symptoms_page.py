"""The symptom clusters page, worked as a user would."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import analysis
from analysis.examples import EXAMPLES
from tests.symptoms.simulated import low_and_high

expect.set_options(timeout=60_000)
MARKUP = "<a href='x'>b</a>"
COHORT = EXAMPLES["synthetic_msas"]


@pytest.fixture
def symptoms(visit, address):
    return visit(address, "symptoms")


def test_sliders_names_memberships_and_every_tab(symptoms):
    page = symptoms.page
    assert symptoms.text("headline") == "4 latent classes of patients, as BIC prefers"
    assert "Class 3 stands out for" in symptoms.section("Profiles")
    assert "BIC is lowest at 4" in symptoms.section("How many")
    assert "differ in age, sex" in symptoms.section("Covariates")
    assert "Class 4 ranges from 2% in North Dakota" in symptoms.section("Map")
    symptoms.choose("mapped", "1")
    expect(page.locator(".map-legend")).to_contain_text("Class 1")
    assert "No pair of items" in symptoms.section("Diagnostics")
    assert "Class 4 are stable" in symptoms.section("Stability")
    assert "Feeling sad" in symptoms.section("Symptom tree")
    assert "k-modes and latent classes agree on" in symptoms.section("Five algorithms")
    symptoms.choose("against", "Birch")
    expect(page.locator(".section-lead > p:visible")).to_contain_text("Birch and latent classes")

    symptoms.section("Profiles")
    symptoms.slide("clusters", 2)
    symptoms.slide("min_prevalence", 6)
    assert "of the 15 symptoms" in symptoms.text("finding")
    page.get_by_label("Number of the cluster to rename").fill("3")
    page.get_by_role("combobox", name="Its new name").fill(MARKUP)
    page.locator("#rename").click()
    expect(page.locator(".finding")).to_contain_text(MARKUP)
    symptoms.settle()
    page.reload()
    symptoms.showing("Synthetic")
    expect(page.locator("[data-figure=profile] .legendtext").last).to_contain_text(MARKUP)

    settings = COHORT.settings | {"min_prevalence": 0.4, "classes": 3}
    want = analysis.run("lca", COHORT.data(), **settings).tables
    drawn = [y for y in symptoms.traces("profile")[3]["y"] if y is not None]
    assert sorted(drawn) == pytest.approx(sorted(want["profiles"]["value"][-15:]), abs=1e-4)
    page.get_by_role("tab", name="Memberships").click()
    saved = pd.read_csv(io.BytesIO(symptoms.download("#symptoms-profiles-download")))
    assert saved["id"].tolist() == want["memberships"]["id"].tolist()
    assert saved["cluster"].tolist() == want["memberships"]["cluster"].tolist()
    assert set(saved["name"]) == {"Class 1", "Class 2", MARKUP}


def test_uploads_codes_subscales_and_another_method(symptoms, tmp_path):
    page, rng = symptoms.page, np.random.default_rng(1)
    table = low_and_high(rng, rng.random(300) < 0.3, 7, 0.7)
    (2 - table).mask(rng.random(table.shape) < 0.01, 9).to_csv(tmp_path / "coded.csv", index=False)
    symptoms.upload("data", tmp_path / "coded.csv")
    symptoms.confirm()
    expect(symptoms.field("missing").locator(".problem")).to_contain_text("('9')")
    symptoms.type("missing", "9")
    symptoms.showing("coded.csv")
    assert "2 is read as having the symptom" in symptoms.text("cautions")
    symptoms.type("present", "1")
    expect(page.locator(".finding")).to_contain_text("Class 1 (66%)")
    assert "The test chooses 2 classes" in symptoms.section("Bootstrap test")

    symptoms.section("Profiles")
    symptoms.choose("subscale-items", "s3")
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="Name of the subscale").fill("Sleep")
    page.locator("#subscale").click()
    expect(page.locator("[data-figure=profile] .annotation-text").first).to_have_text("Sleep")
    symptoms.choose("algorithm", "k-modes")
    expect(page.locator(".headline")).to_contain_text("2 k-modes clusters")
    assert "with a blank" in symptoms.text("finding")

    # A large table fits only the prevalence in use, so that slider starts a run.
    large = low_and_high(rng, rng.random(8000) < 0.5, 20, 0.6)
    large["s0"] &= large["s1"] & large["s2"] & large["s3"]
    large.replace({0: "Unchecked", 1: "Checked"}).to_csv(tmp_path / "large.csv", index=False)
    symptoms.type("most_clusters", "3")
    symptoms.upload("data", tmp_path / "large.csv")
    symptoms.confirm()
    symptoms.showing("large.csv")
    symptoms.drag("min_prevalence", 0.67)
    expect(page.locator(".finding")).to_contain_text("of the 19 symptoms")
    symptoms.drag("min_prevalence", 0)
    expect(page.locator(".finding")).to_contain_text("of the 20 symptoms")
