"""The scan page with other kinds of data, with time, and with SaTScan's files."""

import io
import json
import re
import zipfile

import pandas as pd
from playwright.sync_api import expect

import analysis
from tests.scan.simulated import simulated
from tests.scan.test_files import FILES, PRM

expect.set_options(timeout=60_000)


def tabs(scan):
    return scan.page.locator(".sections > [role=tablist] [role=tab]:visible").all_inner_texts()


def test_survival_then_stage_from_one_upload(scan, tmp_path):
    table, settings = simulated("exponential", 1, areas=900, people=500, effect=1.2)
    table = table[["x", "y", "months", "censored", "stage"]]
    table.to_csv(tmp_path / "patients.csv", index=False)
    scan.upload("data", tmp_path / "patients.csv")
    assert scan.input("model").input_value().startswith("Survival times")
    expect(scan.field("follow_up")).to_be_visible()
    expect(scan.field("population")).to_be_hidden()
    scan.confirm()
    scan.showing("patients.csv")
    top = analysis.run("scan", table, **settings | {"id": None}).tables["clusters"].iloc[0]
    assert scan.text("headline") == "1 significant cluster of short survival"
    assert f"with {top['observed']:.0f} events" in scan.text("finding")
    inside, outside = scan.traces("outcomes")
    assert inside["y"][0] == outside["y"][0] == 1
    assert inside["y"][20] < outside["y"][20]
    assert "added up in squares" in scan.text("method")
    assert tabs(scan) == ["Clusters", "How sure are the borders?"]
    assert "resampled and scanned 200 times" in scan.section("How sure")

    scan.choose("model", "Ordered categories")
    expect(scan.field("category")).to_contain_text("Choose the column")
    scan.choose("category", "stage")
    expect(scan.page.locator(".headline")).to_contain_text("of higher categories")
    scan.section("Clusters")
    assert scan.traces("outcomes")[0]["x"] == ["1", "2", "3", "4"]
    layer = json.loads(scan.download("#scan-export-clusters-geojson"))
    assert "members" not in layer["features"][0]["properties"]


def test_a_prospective_run_is_played_and_replayed(scan):
    assert "sets rates furthest apart" in scan.section("Best reporting size")
    scan.choose("data.file", "Synthetic daily")
    scan.showing("Synthetic daily")
    assert tabs(scan) == ["Clusters", "Replay"]
    expect(scan.page.locator("[data-figure=curves]")).to_be_visible()
    assert scan.text("headline") == "1 current signal of high rates"
    assert re.search(r"to 2025-09-28, .* once in 1,000 days", scan.text("finding"))
    assert [each["name"] for each in scan.traces("curves")] == [
        "Observed",
        "In the cluster",
        "Expected",
    ]

    time, legend = scan.page.locator(".live:has(#step)"), scan.page.locator(".map-legend").first
    time.get_by_role("button", name="Play").click()
    expect(legend).to_contain_text(re.compile(r"expected, 2025-09-0\d(?! to)"))
    time.get_by_role("button", name="Pause").click()
    scan.settle()
    scan.slide("step", 1)
    assert scan.traces("curves") == []  # nothing was under way yet

    assert scan.section("Replay").startswith("As of 2025-08-30 there was no signal")
    scan.slide("step", 10)
    assert re.match(r"As of 2025-09-08, one signal: .*Catawba", scan.section("Replay"))
    signals = pd.read_csv(io.BytesIO(scan.download("#scan-replay-download"))).query(
        "status != 'no signal'"
    )
    assert signals["status"].iloc[0] == "new"
    assert (signals["status"] == "new").sum() == 2

    scan.choose("timing", "Places and periods")
    expect(scan.page.locator(".headline")).to_contain_text("significant clusters of high rates")
    expect(scan.page.locator("[data-figure=map]")).to_be_visible()  # the replay has closed


def test_satscans_files_in_and_out(scan, tmp_path):
    def upload(prm):
        for name, text in (FILES | {"my.prm": prm}).items():
            (tmp_path / name).write_text(text)
        with scan.page.expect_file_chooser() as chooser:
            scan.field("data.file").locator(".upload-button").click()
        chooser.value.set_files([tmp_path / name for name in FILES])

    upload(PRM + "IterativeScan=y")
    expect(scan.field("data.file")).to_contain_text("asks for IterativeScan=y")
    upload(PRM + "ScanAreas=3")
    scan.state("waiting")
    scan.confirm()
    finding = scan.showing("my.zip").text("finding")
    assert "is a, from 2000-10 to 2000-12, with 9 cases where 0.252 were expected" in finding
    assert "with 99 replicates" in finding
    assert "high or low rates" in scan.text("method")

    (tmp_path / "back.zip").write_bytes(scan.download("#scan-export-satscan-zip"))
    assert "scan.pop" in zipfile.ZipFile(tmp_path / "back.zip").namelist()
    scan.upload("data", tmp_path / "back.zip")
    scan.confirm()
    assert (
        scan.showing("back.zip").text("finding").split("p\u00a0")[0] == finding.split("p\u00a0")[0]
    )
