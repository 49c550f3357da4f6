"""From a file as it was exported to a result, without leaving the page."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.reading.test_formats import DIC, SURVEY

COUNTIES = [f"19{2 * at + 1:03}" for at in range(30)]
PASTE = """(box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def figures(page):
    return page.page.locator(".preview dd")


def test_a_cdc_wonder_export_goes_to_a_cluster_map(scan, reference):
    scan.upload("data", reference / "user-files" / "wonder-breast-deaths-county.txt")
    expect(figures(scan)).to_have_text(["986", "148", "256,446", "116"])
    scan.confirm()
    assert "significant clusters" in scan.showing("wonder").text("headline")
    assert "Suppressed or missing count" in scan.text("cautions")
    expect(scan.page.locator(".preview")).to_be_hidden()


def test_a_case_list_is_shaped_and_joined_to_a_pasted_population(visit, address, tmp_path):
    rng = np.random.default_rng(1)
    days = [f"{day:02}/{month:02}/2020" for day, month in rng.integers(1, 13, (900, 2))]
    cases = pd.DataFrame({"FIPS": rng.choice(COUNTIES, 900), "Onset": days})
    cases["Age"], cases["Site"] = rng.integers(0, 90, 900), ["Lung", "<b>Colon</b>", "Lung"] * 300
    (tmp_path / "cases.csv").write_text("Invented cases\n" + cases.to_csv(index=False, sep=";"))
    page = visit(address, "maps")
    page.upload("data", tmp_path / "cases.csv")
    expect(page.page.locator(".preview .ag-cell", has_text="<b>Colon</b>").first).to_be_visible()
    for name, option in (
        ("where", "Site = Lung"),
        ("by", "FIPS"),
        ("age", "Age"),
        ("date", "Onset"),
    ):
        page.choose(f"data.{name}", option)
        page.settle()
    expect(page.field("data.dates")).to_contain_text("day or the month first")
    for name, option in (("dates", "Day first"), ("period", "Year")):
        page.choose(f"data.{name}", option)
        page.settle()
    page.type("data.age_groups", "45")
    expect(figures(page)).to_have_text(["60", "301", "600", "0"])

    people = [f"{fips}\t{ages}\t1 000" for fips in COUNTIES for ages in ("0-44 years", "45+ years")]
    page.reveal("population.file")
    box = page.field("population.file").locator("textarea")
    box.evaluate(PASTE, "\r\n".join(["FIPS\tAge group\tPopulation", *people]))
    expect(figures(page).nth(2)).to_have_text("60,000")
    page.settle()
    page.confirm()
    assert "30 areas" in page.showing("cases.csv").text("source")
    assert "Added up 600 rows" in page.text("method")

    # A dictionary goes with its table, and what a file cannot settle holds up the analysis.
    (tmp_path / "rates.txt").write_text("1\t0\t1.113\t20\n2\t0\t^\t^\n")
    (tmp_path / "rates.dic").write_text(DIC)
    with page.page.expect_file_chooser() as chooser:
        page.field("data.file").locator(".upload-button").click()
    chooser.value.set_files([tmp_path / "rates.dic", tmp_path / "rates.txt"])
    expect(figures(page)).to_have_text(["2", "0", "20", "1"])
    (tmp_path / "survey.csv").write_text(SURVEY)
    page.upload("data", tmp_path / "survey.csv")
    expect(page.field("data.unticked")).to_contain_text("no box ticked in 1 record")
    page.choose("data.unticked", "Was not answered")
    page.state("waiting")
