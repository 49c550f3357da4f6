"""Time reading and adding up tables, from Python and through the page.

    python -m benchmarks.reading [--page]

Each is read in a process of its own, beside the plain pandas call for its format, which
reads no marks, totals or codes. Times are wall seconds. All inputs are synthetic.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from playwright.sync_api import sync_playwright

import analysis
from analysis.examples import DATA
from tests.browser.harness import APP, AnalysisPage, launch, serving

PLAIN = {
    ".csv": pd.read_csv,
    ".xlsx": pd.read_excel,
    ".sav": pd.read_spss,
    ".parquet": pd.read_parquet,
}
ADD_UP = {"by": "fips", "date": "diagnosed", "period": "year", "age": "age"}


def case_list(rows):
    rng = np.random.default_rng(rows)
    counties = pd.read_csv(DATA / "synthetic_us_counties.csv", dtype=str)["fips"]
    choices = {
        "fips": counties,
        "diagnosed": pd.date_range("2010-01-01", "2023-12-31").strftime("%m/%d/%Y"),
        "age": range(100),
        "sex": ["Female", "Male"],
        "site": ["Lung and bronchus", "Breast", "Colon", "Prostate"],
        "stage": ["I", "II", "III", "IV", ""],
    }
    columns = {
        name: pd.Index(each).take(rng.integers(0, len(each), rows))
        for name, each in choices.items()
    }
    places = {
        "lat": rng.uniform(25, 49, rows).round(5),
        "lon": rng.uniform(-120, -70, rows).round(5),
    }
    return pd.DataFrame({"case_id": 10**7 + np.arange(rows), **columns, **places})


def write(folder):
    case_list(3000).to_csv(folder / "3,000 cases.csv", index=False)
    large = case_list(3_000_000)
    large.to_csv(folder / "3 million cases.csv", index=False)
    large.to_parquet(folder / "3 million cases.parquet")
    pyreadstat.write_sav(large.head(300_000), folder / "300,000 cases.sav")
    large.head(100_000).to_excel(folder / "100,000 cases.xlsx", index=False)
    weeks = pd.date_range("2000-01-03", periods=1200, freq="7D").strftime("%G-W%V")
    wide = pd.DataFrame(np.random.default_rng(1).poisson(20, (400, 1200)), columns=weeks)
    wide.rename_axis("area").to_csv(folder / "400 areas by 1,200 weeks.csv")


def seconds(job, *arguments, **options):
    start = time.perf_counter()
    found = job(*arguments, **options)
    return time.perf_counter() - start, found


def measure(path):
    analysis.read_table(DATA / "north_carolina_sids.csv")
    read, upload = seconds(analysis.read_table, path)
    shaping = ADD_UP if "cases" in path.name else {"layout": "long"}
    shape = seconds(analysis.shape_table, upload, **shaping)[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return read, shape, peak, seconds(PLAIN[path.suffix], path)[0]


def apart(job, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(job, *arguments).result()


def through_the_page(folder):
    with sync_playwright() as playwright, serving(APP, folder / "server") as (address, _):
        page = AnalysisPage(launch(playwright).new_context(), address).open("maps")

        def add_up():
            page.choose("data.by", "fips")
            page.page.get_by_text("rows after adding up").wait_for()

        for name in ("3,000 cases.csv", "3 million cases.csv"):
            shown = seconds(page.upload, "data", folder / name)[0]
            print(f"{name}: preview after {shown:.1f} s, added up after {seconds(add_up)[0]:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", action="store_true", help="also upload the CSV case lists")
    in_browser = parser.parse_args().page
    with tempfile.TemporaryDirectory() as name:
        apart(write, folder := Path(name))
        print("File | MB | Read s | Shape s | Peak MB | pandas s")
        for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_size):
            read, shape, peak, plain = apart(measure, path)
            size = path.stat().st_size / 1e6
            print(
                path.name, *(f"{each:.4g}" for each in (size, read, shape, peak, plain)), sep=" | "
            )
        if in_browser:
            through_the_page(folder)


if __name__ == "__main__":
    main()
