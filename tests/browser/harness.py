"""Real servers and a real browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from analysis.examples import examples_of

ROOT = Path(__file__).parents[2]
METHODS = {"fields": "ssa_2d", "maps": "disease_map", "clustering-tests": "global_tests"}
APP = [sys.executable, "app.py", "--port", "{port}"]
GUNICORN = [sys.executable, "-m", "gunicorn", "app:server", "--bind", "127.0.0.1:{port}"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, data_dir, cwd=ROOT, port=None, env=None):
    """Start a server on loopback, and yield its address and its process."""
    port = port or free_port()
    environment = os.environ | {"EPILOUPE_DATA_DIR": str(data_dir)} | (env or {})
    arguments = [str(part).format(port=port) for part in command]
    process = subprocess.Popen(arguments, cwd=cwd, env=environment)
    address, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
    try:
        while True:
            try:
                urllib.request.urlopen(f"{address}/health", timeout=60).close()
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        yield address, process
    finally:
        process.terminate()
        process.wait(60)


def launch(playwright):
    """The Chromium or Chrome on PATH, or else the one that `playwright install` fetched."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(
        executable_path=next(filter(None, map(shutil.which, names)), None),
        args=["--disable-background-networking", "--disable-component-update", "--disable-quic"],
    )


class AnalysisPage:
    """An analysis page as a user works it. `trouble` collects what must never happen."""

    def __init__(self, context, address):
        self.page, self.address, self.trouble = context.new_page(), address, []
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.trouble.append(str(error)))
        self.page.on("console", lambda m: m.type == "error" and self.trouble.append(m.text))
        self.page.on("request", self._check_origin)

    def _check_origin(self, request):
        if not request.url.startswith((self.address + "/", "data:", "blob:")):
            self.trouble.append(f"outside request: {request.url}")

    def open(self, name="scan"):
        self.page.goto(f"{self.address}/{name}")
        return self.showing(
            next(iter(examples_of(METHODS.get(name, name.replace("-", "_"))).values())).title
        )

    def go_to(self, group, name):
        """Open another page from the menu, by keyboard."""
        self.page.locator("nav").get_by_text(group, exact=True).focus()
        self.page.locator("nav").get_by_role("link", name=name).press("Enter")
        self.page.locator(".side h1", has_text=name).wait_for()

    def state(self, name):
        self.page.wait_for_selector(f".results.{name}")

    def showing(self, title):
        """Wait until the current result is that of the dataset `title`, and is drawn."""
        self.page.locator(".results.current .dataset-title", has_text=title).wait_for()
        self.settle()
        return self

    def settle(self):
        """Wait until Dash has been idle for a moment."""
        self.page.wait_for_function(
            """() => {
                const now = performance.now();
                if (!window.quietSince || document.querySelector("._dash-loading-callback")) {
                    window.quietSince = now;
                }
                const plots = [...document.querySelectorAll(".plot")].filter((p) => p.offsetParent);
                const drawn = document.querySelector(".results.empty") || plots.every((plot) =>
                    plot.querySelector(".main-svg")
                    && !plot.querySelector("canvas:not([data-highlighted])"));
                return drawn && now - window.quietSince > 400 && delete window.quietSince;
            }"""
        )

    def field(self, name):
        return self.page.locator(f'[data-field="{name}"]')

    def input(self, name):
        return self.field(name).locator("input:not([type=hidden])").first

    def reveal(self, name):
        self.field(name).wait_for(state="attached")
        for fold in self.page.locator(f'details:has([data-field="{name}"])').all():
            if fold.get_attribute("open") is None:
                fold.locator("summary").first.click()

    def choose(self, name, option):
        self.reveal(name)
        self.input(name).click()
        self.page.get_by_role("option", name=option).first.click()

    def type(self, name, text):
        self.reveal(name)
        self.input(name).fill(text)
        self.input(name).press("Enter")

    def upload(self, table, path):
        key = f"{table}.file"
        self.reveal(key)
        with self.page.expect_file_chooser() as chooser:
            self.field(key).locator(".upload-button").click()
        chooser.value.set_files(path)
        self.page.wait_for_function(
            """([key, name]) => {
                const field = document.querySelector(`[data-field="${key}"]`);
                return field.querySelector("input").value.startsWith(name)
                    || field.querySelector(".upload .problem").textContent;
            }""",
            arg=[key, Path(path).name],
        )
        self.settle()

    def confirm(self):
        self.page.locator("#confirm").click()

    def drag(self, slider, share):
        """Drag a slider's thumb to a share of its track."""
        self.page.locator(f"#{slider}").scroll_into_view_if_needed()
        thumb = self.page.locator(f"#{slider} [role=slider]").bounding_box()
        track = self.page.locator(f"#{slider}").bounding_box()
        y = thumb["y"] + thumb["height"] / 2
        self.page.mouse.move(thumb["x"] + thumb["width"] / 2, y)
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + share * track["width"], y, steps=12)
        self.page.mouse.up()
        self.settle()

    def slide(self, slider, position):
        """Move a slider to a stop, counted from 1, with the keyboard."""
        thumb = self.page.locator(f"#{slider} [role=slider]")
        steps = position - 1 - int(thumb.get_attribute("aria-valuenow"))
        for _ in range(abs(steps)):
            thumb.press("ArrowRight" if steps > 0 else "ArrowLeft")
        self.settle()

    def section(self, title, state="current"):
        """Bring a section into view, wait for any job of its own, and give its sentence."""
        self.page.locator(".sections > [role=tablist]").get_by_role("tab", name=title).click()
        self.settle()
        self.page.locator(f".follow-up:not(.{state}):visible").wait_for(state="detached")
        self.settle()
        return " ".join(self.page.locator(".section-lead > p:visible").all_inner_texts())

    def traces(self, figure):
        return self.page.locator(f"[data-figure={figure}] .js-plotly-plot").evaluate("g => g.data")

    def text(self, part):
        return self.page.locator(f".{part}").first.inner_text()

    def column(self, grid, name):
        """A grid column's cells, from the top."""
        cells = self.page.locator(f'[data-grid={grid}]:visible .ag-row [col-id="{name}"]').all()
        return [cell.inner_text() for cell in sorted(cells, key=lambda c: c.bounding_box()["y"])]

    def download(self, selector):
        with self.page.expect_download() as download:
            self.page.locator(selector).click()
        return Path(download.value.path()).read_bytes()
