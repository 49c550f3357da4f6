"""Time the pages in a browser: the first result, and each step of a slider.

    python -m benchmarks.page [ROUTE ...]

A step is timed from the key press to the frame after the page's last change.
The same figures and rows are then replayed by a bare Dash app (`bare_app.py`).
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.inputs import synthetic_boundaries, synthetic_series, synthetic_table
from tests.browser.harness import APP, AnalysisPage, launch, serving
from tests.symptoms.simulated import patients
from tests.tics.simulated import trends, wide

STEPS = 15
DRAWN = {"figure", "rowData", "children"}
WINDOW = {"viewport": {"width": 1440, "height": 900}}
WATCH = """() => {
    const watch = (window.watch = {});
    const pressed = () => Object.assign(watch, {start: performance.now(), end: 0});
    addEventListener("keydown", pressed, true);
    const painted = () => setTimeout(() => (watch.end = performance.now()));
    const observer = new MutationObserver(() => requestAnimationFrame(painted));
    const everything = {subtree: true, childList: true, attributes: true, characterData: true};
    for (const part of document.querySelectorAll(".headline, .dash-graph, .ag-root-wrapper")) {
        observer.observe(part, everything);
    }
}"""
STEP_TIME = "() => watch.end && performance.now() - watch.end > 400 && watch.end - watch.start"


def time_steps(page, slider, keys):
    """The median milliseconds for a press of one of `keys` on a slider."""
    page.evaluate(WATCH)
    page.locator(f"#{slider} [role=slider]").focus()
    times = []
    for key in keys:
        page.keyboard.press(key)
        times.append(page.wait_for_function(STEP_TIME, polling=100).json_value())
    return np.median(times)


def compare(browser, ours, folder, slider, key):
    """Median step times of the page and of the bare app."""
    page, responses = ours.page, []
    page.on("response", lambda response: responses.append(response))
    thumb = page.locator(f"#{slider} [role=slider]")
    if key.startswith("ArrowLeft") and thumb.get_attribute("aria-valuenow") == "0":
        ours.slide(slider, 2)
        responses.clear()
    own_time = time_steps(page, slider, (key.split() * STEPS)[:STEPS])
    answers = [each.json()["response"] for each in responses if "update-component" in each.url]
    # A section with a job of its own answers in several parts. Keep those that draw.
    answers = [
        {name: props for name, props in answer.items() if DRAWN.intersection(props)}
        for answer in answers
        if any("figure" in props for props in answer.values())
    ]
    boxes = {name: page.locator(f"#{name}").bounding_box() for name in answers[0]}
    recorded = {"answers": [answers[-1], *answers], "boxes": boxes}
    page.close()
    (folder / "recorded.json").write_text(json.dumps(recorded))
    command = [sys.executable, "-m", "benchmarks.bare_app", folder / "recorded.json", "{port}"]
    with serving(command, folder) as (address, _), browser.new_context(**WINDOW) as context:
        bare = context.new_page()
        bare.goto(address)
        bare.wait_for_selector(".main-svg")
        bare.wait_for_selector(".ag-row")
        bare.wait_for_timeout(1000)
        return own_time, time_steps(bare, "step", ["ArrowRight"] * len(answers))


def load(page, source, folder):
    """Show an example or upload a table; return the seconds until its result is drawn."""
    if isinstance(source, str):
        start = time.perf_counter()
        page.choose("data.file", source)
    else:
        table, outlined = source
        source = f"synthetic-{len(table)}.csv"
        table.to_csv(folder / source, index=False)
        if outlined:
            synthetic_boundaries(table).to_file(folder / "areas.gpkg")
        start = time.perf_counter()
        page.upload("data", folder / source)
        if outlined:
            page.upload("boundaries", folder / "areas.gpkg")
        page.confirm()
    page.showing(source)
    return time.perf_counter() - start


def scan_inputs():
    """(label, example or table, section)."""
    yield "North Carolina, 100 counties", "North Carolina", None
    yield "New York, 281 tracts", "New York", None
    yield "Synthetic, 3,142 counties", "Synthetic data, all", None
    yield "Survival, 1,500 patients", "patients, survival", None
    yield "Uploaded, 10,000 people", (synthetic_table(10_000, 2000, people=True), False), None
    yield "Uploaded, 30,000 polygons", (synthetic_table(30_000, 300_000, gradient=0.3), True), None


def scan_time_inputs():
    yield "Iowa by year: Time", "Synthetic data by age", "Clusters"
    for section in ("Clusters", "Replay"):
        yield f"Daily surveillance: Time, {section}", "Synthetic daily", section


def tics_inputs():
    for section in ("Components", "Clusters", "Fit", "Choosing", "Stability", "Comparison"):
        yield f"Denmark: {section}", "Denmark", section
    rng = np.random.default_rng(1)
    table = wide(rng.normal(trends(rng, 100, 5000)).round(4))
    for section in ("Components", "Clusters", "Fit"):
        yield f"Uploaded, 5,000 x 100: {section}", (table, False), section


def ssa_inputs():
    for section in ("Signal", "Components", "Residuals", "Forecast"):
        yield f"Rotavirus: {section}", "Rotavirus, B", section
    yield "Belgium, 1,669 weeks: Signal", "Belgium", "Signal"
    yield "Uploaded, 10,000 points: Signal", (synthetic_series(10_000), False), "Signal"


def periodicity_inputs():
    yield "Yeast: The rule and the tests", "Yeast", "The rule"
    yield "Yeast: Profiles", "Yeast", "Profiles"


def fields_inputs():
    yield "Denmark, 54 x 50: Images", "Denmark", "Images"


def symptoms_inputs():
    for section in ("Profiles", "How many", "Covariates", "Five algorithms", "Map"):
        yield f"Synthetic cohort: {section}", "Synthetic", section
    table, _ = patients(np.random.default_rng(1), 100_000, 25, 4, spread=0.6)
    yield "Uploaded, 100,000 x 25: Profiles", (table, False), "Profiles"


def maps_inputs():
    for section in ("Rates", "Significance", "Hot spots"):
        yield f"Iowa by year: {section}", "Synthetic data by age", section


def tests_inputs():
    for section in ("Global tests", "Where"):
        yield f"New York: {section}", "Leukaemia", section
    yield "3,142 counties: Where", "Synthetic data, all", "Where"


def power_inputs():
    yield "North Carolina", "Sudden", None


def breast_inputs():
    yield "Three million women: Fit", "US breast", "Fit"


def calibration_inputs():
    for section in ("Search", "Posterior"):
        yield f"4,600 runs: {section}", "US breast", section


PAGES = {
    "scan": (scan_inputs, "report_radius", "ArrowLeft"),
    "scan#time": (scan_time_inputs, "step", "ArrowLeft " * 8 + "ArrowRight " * 7),
    "maps": (maps_inputs, "period", "ArrowLeft " * 9 + "ArrowRight " * 6),
    "clustering-tests": (tests_inputs, "people", "ArrowLeft ArrowRight"),
    "power": (power_inputs, "relative_risk", "ArrowLeft ArrowRight"),
    "tics": (tics_inputs, "lag", "ArrowRight"),
    "ssa": (ssa_inputs, "window", "ArrowLeft"),
    "periodicity": (periodicity_inputs, "share", "ArrowRight"),
    "fields": (fields_inputs, "window_rows", "ArrowRight"),
    "symptoms": (symptoms_inputs, "clusters", "ArrowRight ArrowLeft"),
    "breast-model": (breast_inputs, "lmp_share", "ArrowLeft"),
    "calibration": (calibration_inputs, "through", "ArrowLeft " * 8 + "ArrowRight " * 7),
}


def time_start(browser, folder, cache):
    for kernels in ("compiled at start", "cached"):
        start = time.perf_counter()
        with serving(APP, folder / kernels, env=cache) as (address, _):
            listening = time.perf_counter() - start
            scan = AnalysisPage(browser.new_context(**WINDOW), address)
            scan.page.goto(f"{address}/scan")
            scan.page.wait_for_selector(".side")
            shown = time.perf_counter() - start
            scan.showing("North Carolina")
            print(
                f"Kernels {kernels}: listening after {listening:.1f} s, page after {shown:.1f} s, "
                f"first result after {time.perf_counter() - start:.1f} s"
            )
            scan.page.close()


def main():
    warnings.filterwarnings("ignore", "'crs' was not provided")  # the synthetic map is planar
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch(playwright)
        cache = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
        time_start(browser, folder, cache)
        # The other pages' kernels would still be compiling during the first steps.
        subprocess.run([sys.executable, "-m", "tests.compile"], env=os.environ | cache, check=True)
        print("| Input | Slider step, ms | Bare Dash, ms | Ratio | To the result, s |")
        print("|---|--:|--:|--:|--:|")
        with serving(APP, folder / "data", env=cache) as (address, _):
            for route in sys.argv[1:] or PAGES:
                inputs, slider, key = PAGES[route]
                for label, source, section in inputs():
                    page = AnalysisPage(browser.new_context(**WINDOW), address).open(
                        route.split("#")[0]
                    )
                    seconds = load(page, source, folder)
                    page.section(section) if section else page.drag(slider, 0.75)
                    ours, bare = compare(browser, page, folder, slider, key)
                    cells = f"{ours:.0f} | {bare:.0f} | {ours / bare:.2f} | {seconds:.1f}"
                    print(f"| {label} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
