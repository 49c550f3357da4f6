"""Time the scan page in a browser: first result, and each step of the radius slider.

    python -m benchmarks.page

A step is timed from the key press to the frame after the page's last change.
The same figures and rows are then replayed by a bare Dash app (`bare_app.py`).
"""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.inputs import synthetic_boundaries, synthetic_table
from tests.browser.harness import APP, ScanPage, launch, serving

STEPS = 25
WINDOW = {"viewport": {"width": 1440, "height": 900}}
WATCH = """() => {
    const watch = (window.watch = {});
    const pressed = () => Object.assign(watch, {start: performance.now(), end: 0});
    addEventListener("keydown", pressed, true);
    const painted = () => setTimeout(() => (watch.end = performance.now()));
    const observer = new MutationObserver(() => requestAnimationFrame(painted));
    for (const id of ["headline", "map", "profile", "null", "clusters"]) {
        const everything = {subtree: true, childList: true, attributes: true, characterData: true};
        observer.observe(document.getElementById(id), everything);
    }
}"""
STEP_TIME = """before => document.getElementById("headline").textContent !== before
    && watch.end && performance.now() - watch.end > 300 && watch.end - watch.start"""


def time_steps(page, key):
    """Milliseconds for each of `STEPS` presses of `key` on the slider."""
    page.evaluate(WATCH)
    page.locator("#radius [role=slider]").focus()
    times = []
    for _ in range(STEPS):
        before = page.locator("#headline").text_content()
        page.keyboard.press(key)
        times.append(page.wait_for_function(STEP_TIME, arg=before, polling=100).json_value())
    return np.median(times)


def compare(browser, scan, folder):
    """Median step times of the page and of the bare app."""
    page, responses = scan.page, []
    scan.drag(0.75)
    page.on("response", lambda response: responses.append(response))
    ours = time_steps(page, "ArrowLeft")
    answers = [each.json()["response"] for each in responses if "update-component" in each.url]
    boxes = {name: page.locator(f"#{name}").bounding_box() for name in ("map", "profile", "null")}
    recorded = {
        "answers": [answers[-1], *answers],
        "sizes": {
            name: {side: box[side] for side in ("width", "height")} for name, box in boxes.items()
        },
        "columns": [name for name in answers[0]["clusters"]["rowData"][0] if name != "colour"],
    }
    page.close()
    (folder / "recorded.json").write_text(json.dumps(recorded))
    command = [sys.executable, "-m", "benchmarks.bare_app", folder / "recorded.json", "{port}"]
    with serving(command, folder) as (address, _), browser.new_context(**WINDOW) as context:
        bare = context.new_page()
        bare.goto(address)
        bare.wait_for_selector("#null .main-svg")
        bare.wait_for_selector(".ag-row")
        return ours, time_steps(bare, "ArrowRight")


def load(scan, source, folder):
    """Show an example or upload a table; return the seconds until its result is drawn."""
    if isinstance(source, str):
        start = time.perf_counter()
        scan.choose("data.file", source)
    else:
        table, outlined = source
        source = f"synthetic-{len(table)}.csv"
        table.to_csv(folder / source, index=False)
        if outlined:
            synthetic_boundaries(table).to_file(folder / "areas.gpkg")
        start = time.perf_counter()
        scan.upload("data", folder / source)
        if outlined:
            scan.upload("boundaries", folder / "areas.gpkg")
        scan.confirm()
    scan.showing(source)
    return time.perf_counter() - start


def main():
    warnings.filterwarnings("ignore", "'crs' was not provided")  # the synthetic map is planar
    inputs = {
        "North Carolina, 100 counties": "North Carolina",
        "New York, 281 tracts": "New York",
        "Synthetic, 3,142 counties": "Synthetic",
        "Uploaded, 10,000 people": (synthetic_table(10_000, 2000, people=True), False),
        "Uploaded, 30,000 polygons": (synthetic_table(30_000, 300_000, gradient=0.3), True),
    }
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch(playwright)
        for kernels in ("compiled at start", "cached"):
            start, cache = time.perf_counter(), {"NUMBA_CACHE_DIR": str(folder / "kernels")}
            with serving(APP, folder / kernels, env=cache) as (address, _):
                listening = time.perf_counter() - start
                scan = ScanPage(browser.new_context(**WINDOW), address)
                scan.page.goto(f"{address}/scan")
                scan.page.wait_for_selector(".side")
                shown = time.perf_counter() - start
                scan.showing("North Carolina")
                print(
                    f"Kernels {kernels}: listening after {listening:.1f} s, "
                    f"page after {shown:.1f} s, "
                    f"first result after {time.perf_counter() - start:.1f} s"
                )
                scan.page.close()
        print("| Input | To the result, s | Slider step, ms | Bare Dash, ms | Ratio |")
        print("|---|--:|--:|--:|--:|")
        with serving(APP, folder / "data", env=cache) as (address, _):
            for label, source in inputs.items():
                scan = ScanPage(browser.new_context(**WINDOW), address).open()
                seconds = load(scan, source, folder)
                ours, bare = compare(browser, scan, folder)
                print(
                    f"| {label} | {seconds:.1f} | {ours:.0f} | {bare:.0f} | {ours / bare:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
