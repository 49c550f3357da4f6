"""The scan page, worked as a user would."""

import io
import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect

import analysis
from analysis.examples import EXAMPLES
from benchmarks.inputs import synthetic_table
from tests.browser.harness import APP, free_port, serving

expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def lattice(tmp_path):
    """A table that lost its leading zeros, and 10 km squares in UTM, with a 3 x 3 hot spot."""
    column, row = np.divmod(np.arange(64), 8)
    hot = (abs(column - 2) <= 1) & (abs(row - 2) <= 1)
    table = pd.DataFrame(
        {"Area code": np.arange(1, 65), "Name": [f"{MARKUP}{i}" for i in range(64)]}
    )
    table = table.assign(Deaths=np.where(hot, 45, 20) + np.arange(64) % 5, Population=10_000)
    table.loc[64] = [99, "Elsewhere", 7, 5000]
    table.to_csv(tmp_path / "deaths.csv", sep=";", index=False)
    x, y = 500_000 + 10_000 * column, 5_500_000 + 10_000 * row
    squares = shapely.box(x, y, x + 10_000, y + 10_000)
    codes = {"code": [f"{i:03}" for i in range(1, 65)]}
    gpd.GeoDataFrame(codes, geometry=squares, crs=25832).to_file(tmp_path / "squares.gpkg")
    return tmp_path / "deaths.csv", tmp_path / "squares.gpkg"


def load(scan, lattice):
    scan.upload("data", lattice[0])
    scan.upload("boundaries", lattice[1])
    scan.confirm()
    return scan.showing("deaths.csv")


def outlines(scan):
    return scan.page.evaluate(
        "[...document.querySelectorAll('[data-figure=map] .js-line')].map(p => p.getAttribute('d'))"
    )


def test_upload_drag_and_reload(scan, lattice):
    scan.upload("data", lattice[0])
    scan.upload("boundaries", lattice[1])
    roles = {"id": "Area code", "cases": "Deaths", "population": "Population", "name": "Name"}
    assert {name: scan.input(name).input_value() for name in roles} == roles
    assert "North Carolina" in scan.text("dataset-title")  # nothing runs before it is confirmed
    scan.confirm()
    scan.showing("deaths.csv")

    data = {
        "data": analysis.read_table(lattice[0]),
        "boundaries": analysis.read_boundaries(lattice[1]),
    }
    wide = analysis.run("scan", data, **roles).tables["clusters"]
    assert wide["areas"][0] == 9
    assert scan.column("clusters", "observed") == [f"{n:,.0f}" for n in wide["observed"]]
    assert f"of {MARKUP}18" in scan.text("finding")
    assert "98.4% of the ids matched" in scan.text("dataset-size")
    assert "Not found in the boundaries: left out 1 area (99)" in scan.text("cautions")
    before = outlines(scan)

    scan.drag("report_radius", 0.1)
    radius = float(scan.page.locator("output").first.inner_text().removesuffix(" km"))
    narrow = analysis.run("scan", data, **roles, report_radius=radius).tables["clusters"]
    assert narrow["areas"][0] < 9
    assert scan.column("clusters", "areas")[:5] == [str(n) for n in narrow["areas"][:5]]
    assert f"within a radius of {radius:g} km" in scan.text("headline")
    assert outlines(scan) != before

    seen = scan.text("headline"), scan.text("finding"), outlines(scan)
    for _ in range(2):
        scan.page.reload()
        scan.showing("deaths.csv")
    assert (scan.text("headline"), scan.text("finding"), outlines(scan)) == seen
    assert scan.input("boundaries.file").input_value() == "squares.gpkg"

    downloaded = pd.read_csv(io.BytesIO(scan.download("#scan-clusters-download")))
    assert downloaded["llr"].tolist() == pytest.approx(narrow["llr"].tolist())
    scan.page.get_by_role("tab", name="Left out").click()
    expect(scan.page.locator('[data-grid=left_out] .ag-row [col-id="cases"]')).to_have_text("7")


def test_figures_follow_before_the_slider_is_released(scan):
    thumb = scan.page.locator("#report_radius [role=slider]").bounding_box()
    scan.page.mouse.move(thumb["x"] + 5, thumb["y"] + 5)
    scan.page.mouse.down()
    scan.page.mouse.move(thumb["x"] - 400, thumb["y"] + 5, steps=5)
    expect(scan.page.locator("output").first).to_contain_text("km")
    scan.settle()
    radius = scan.page.locator("output").first.inner_text()
    expect(scan.page.locator(".headline")).to_contain_text(f"within a radius of {radius}")
    scan.page.mouse.move(thumb["x"] + 15, thumb["y"] + 5, steps=5)  # and back to the start
    scan.page.mouse.up()
    expect(scan.page.locator(".headline")).to_have_text("1 significant cluster of high rates")
    scan.page.keyboard.press("Home")
    expect(scan.page.locator(".headline")).to_contain_text("among single locations")


def test_the_search_limit_reruns_the_scan(scan):
    assert scan.column("clusters", "areas")[0] == "46"
    slider = scan.field("max_share")
    thumb, track = slider.get_by_role("slider"), slider.locator(".dash-slider-track").bounding_box()
    thumb.hover()
    scan.page.mouse.down()
    scan.page.mouse.move(track["x"] + 0.2 * track["width"], track["y"], steps=8)
    scan.page.mouse.up()
    share = float(thumb.get_attribute("aria-valuenow"))
    expect(scan.page.locator(".method")).to_contain_text(f"up to {share:.0%} of the expected")
    example = EXAMPLES["north_carolina"]
    found = analysis.run("scan", example.data(), **example.settings, max_share=share)
    scan.settle()
    assert scan.column("clusters", "areas")[0] == str(found.tables["clusters"]["areas"][0]) != "46"


def test_map_and_table_are_linked(scan, lattice):
    page = load(scan, lattice).page
    canvas, selected = (
        page.locator(".plot canvas").first,
        page.locator("[data-grid=clusters] .ag-row-selected"),
    )
    box = canvas.bounding_box()
    side = 0.9 * box["height"]  # the square map is centred, and the hot spot is at 5/16
    x, y = box["x"] + box["width"] / 2 - 3 / 16 * side, box["y"] + box["height"] / 2 + 3 / 16 * side
    page.mouse.move(x, y)
    expect(page.locator(".tooltip").first).to_contain_text(f"{MARKUP}18")
    page.mouse.click(x, y)
    expect(selected).to_have_attribute("row-id", "1")
    expect(canvas).to_have_attribute("data-highlighted", "9")
    page.mouse.click(box["x"] + 5, y)
    expect(selected).to_have_count(0)
    expect(canvas).to_have_attribute("data-highlighted", "0")
    page.locator("[data-grid=clusters] .ag-row").first.click()
    expect(canvas).to_have_attribute("data-highlighted", "9")


def test_bad_input_keeps_the_result_and_the_upload(scan, lattice, tmp_path):
    headline = load(scan, lattice).text("headline")
    table = pd.read_csv(lattice[0], sep=";")
    table.assign(Deaths=table["Deaths"].mask(table.index == 3, -2), Count=table["Deaths"]).to_excel(
        tmp_path / "negative.xlsx", index=False
    )
    scan.upload("data", tmp_path / "negative.xlsx")
    scan.confirm()
    expect(scan.field("cases")).to_contain_text("Column 'Deaths' is negative in row 5 ('-2')")
    assert (scan.text("headline"), scan.text("dataset-title")) == (headline, "deaths.csv")
    scan.choose("cases", "Count")
    scan.showing("negative.xlsx")
    expect(scan.field("cases")).not_to_contain_text("negative")

    scan.type("replicates", "3")
    expect(scan.field("replicates")).to_contain_text("greater than or equal to 9")
    scan.type("replicates", "99")
    expect(scan.page.locator(".finding")).to_contain_text("with 99 replicates")

    (tmp_path / "letter.csv").write_bytes(b"%PDF-1.7 not a table")
    scan.upload("data", tmp_path / "letter.csv")
    expect(scan.field("data.file")).to_contain_text("not a table")
    assert scan.text("headline") == headline


def test_an_ambiguous_number_is_asked_about(scan, tmp_path):
    (tmp_path / "de.csv").write_text("x;y;cases;pop\n0;0;30;1.000\n5;0;5;900\n9;9;5;1.100\n")
    scan.upload("data", tmp_path / "de.csv")
    expect(scan.field("data.decimal")).to_contain_text("'1.000' in row 2")
    scan.choose("data.decimal", "Comma")
    scan.confirm()
    assert "30 cases where 13.3 were expected" in scan.showing("de.csv").text("finding")


def test_a_workspace_is_private_and_can_be_emptied(scan, lattice, visit, address):
    load(scan, lattice)
    stranger = visit(address)
    stranger.page.goto(scan.page.url)
    expect(stranger.field("data.file")).to_contain_text("not in this browser's workspace")
    assert "deaths.csv" not in stranger.page.content()
    assert stranger.text("finding") == ""

    scan.page.on("dialog", lambda dialog: dialog.accept())
    scan.field("data.file").get_by_role("button", name="Delete").click()
    scan.showing("North Carolina").input("data.file").click()
    expect(scan.page.get_by_role("option", name="deaths.csv")).to_have_count(0)


def test_reading_a_file_can_be_cancelled(scan, lattice):
    held = []

    def hold_reading(route):
        reading = "form.children" in route.request.post_data and not held
        held.append(route) if reading else route.continue_()

    scan.page.route(re.compile("_dash-update-component"), hold_reading)
    with scan.page.expect_file_chooser() as chooser:
        scan.field("data.file").locator(".upload-button").click()
    chooser.value.set_files(lattice[0])
    for _ in range(600):
        if not held:
            scan.page.wait_for_timeout(100)
    scan.page.locator("#stop-reading").click()
    expect(scan.input("data.file")).to_have_value(re.compile("North Carolina"))
    held[0].continue_()
    scan.showing("North Carolina")
    expect(scan.page.locator("#reading")).to_be_hidden()
    assert scan.input("cases").input_value() == "deaths_1974_78"


def start_long_job(scan, folder):
    synthetic_table(6000, 30_000).to_csv(folder / "large.csv", index=False)
    scan.upload("data", folder / "large.csv")
    scan.type("replicates", "99999")
    scan.confirm()
    return progress_beyond(scan, 0)


def progress_beyond(scan, share):
    progress = "document.getElementById('status-progress')?.value"
    return scan.page.wait_for_function(
        f"() => {progress} > {share} && {progress} < 1 && {progress}"
    ).json_value()


def test_a_long_job_survives_a_reload_and_can_be_cancelled_or_superseded(scan, tmp_path):
    start_long_job(scan, tmp_path)
    reached = progress_beyond(scan, 0.05)
    scan.page.reload()
    assert progress_beyond(scan, 0) >= reached
    expect(scan.page.locator(".finding")).to_contain_text("Pender")  # the last result stays up
    scan.page.get_by_role("button", name="Cancel").click()
    scan.state("stopped")
    scan.page.get_by_role("button", name="Run again").click()
    scan.state("running")
    scan.type("replicates", "99")
    assert "99 replicates" in scan.showing("large.csv").text("finding")


def test_a_job_starts_again_after_the_server_is_killed(visit, tmp_path):
    port = free_port()
    with serving(APP, tmp_path / "data", port=port) as (address, process):
        scan = visit(address)
        start_long_job(scan, tmp_path)
        reached = progress_beyond(scan, 0.03)
        process.kill()
    with serving(APP, tmp_path / "data", port=port):
        assert progress_beyond(scan, reached + 0.05)
        scan.page.close()
    scan.trouble.clear()  # polls failed while the server was down


def test_examples_and_figure_downloads(scan):
    for name, cases in (("New York", "592"), ("Synthetic", "230,750")):
        scan.choose("data.file", name)
        assert scan.showing(name).text("dataset-size").startswith(f"{cases} cases")
        for figure in ("map", "profile", "null"):
            assert scan.download(f"[data-figure={figure}] [data-export=png]").startswith(b"\x89PNG")
        drawing = scan.download("[data-figure=map] [data-export=svg]").decode()
        assert name in drawing
        assert "<image" not in drawing
        assert len(re.findall(r"M[\d.]+,", drawing)) > 281


def test_shell(scan, address):
    page = scan.page
    buttons = page.locator("[data-figure=map] .modebar-btn").evaluate_all(
        "all => all.map(b => b.dataset.title)"
    )
    assert buttons == ["Zoom", "Pan", "Zoom in", "Zoom out", "Autoscale"]  # none for the cloud
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")
    scan.choose("data.file", "New York")
    scan.showing("New York")
    page.get_by_role("link", name="EpiLoupe").click()
    expect(page.locator("nav a")).to_have_text(
        ["Cluster scan", "Disease maps", "Clustering tests", "Power study"]
        + [
            "Latent trends",
            "Singular spectrum",
            "Periodicity",
            "Fields",
            "Symptom clusters",
            "Breast cancer model",
            "Calibration",
        ]
    )
    page.locator(".page-card").first.click()
    scan.showing("New York")
    page.goto(f"{address}/scan?state=nonsense")
    scan.showing("North Carolina")
    page.goto(f"{address}/nowhere")
    expect(page.locator("h1")).to_contain_text("no page at this address")
