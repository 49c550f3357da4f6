"""Time the scan beside SaTScan, which reads the files that we export, and beside rflexscan.

    python -m benchmarks.scan [--satscan PROGRAM] [--rscript PROGRAM]
        [--workloads FOLDER] [--only TEXT]

Times are CPU seconds over all threads, warm, from a table in memory to the result.
"""

import argparse
import io
import multiprocessing
import re
import resource
import subprocess
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

import analysis
from analysis.scan.input.guess import guess_scan
from benchmarks.inputs import synthetic_table
from tests.scan.simulated import simulated

WORKLOADS = {
    "scan_poisson_245.csv": {},
    "scan_poisson_3100_100k.csv": {},
    "scan_poisson_3100_5k.csv": {},
    "scan_bernoulli_10000.csv": {},
    "scan_poisson_30000.csv": {"max_share": 0.1},
    "scan_normal_2000.csv": {},
    "scan_ordinal_2000.csv": {},
    "scan_spacetime_245x10.csv": {"timing": "retrospective"},
    "scan_permutation_200x365.csv": {"timing": "prospective", "max_duration": 7},
}
GENERATED = {
    "multinomial, 500 places": ("multinomial", {"areas": 500, "people": 3000}, {}),
    "exponential, 1,500 places, either": (
        "exponential",
        {"areas": 1500, "people": 3000, "effect": 0.3},
        {"direction": "both"},
    ),
    "weighted normal, 1,500 places": ("weighted", {"areas": 1500, "people": 3000}, {}),
    "ellipses, 300 areas": ("poisson", {"areas": 300, "people": 20_000}, {"shape": "ellipse"}),
    "Bernoulli, 150 areas, 24 days": ("bernoulli", {"areas": 150, "steps": 24, "people": 9000}, {}),
    "normal, 100 places, 12 days": ("normal", {"areas": 100, "steps": 12, "people": 2000}, {}),
    "permutation, 300 areas, 120 days, retrospective": (
        "permutation",
        {"areas": 300, "steps": 120, "people": 4000, "effect": 0.3},
        {"max_duration": 14, "max_radius": 12},
    ),
    "periods alone, 730 days": (
        "poisson",
        {"areas": 3, "steps": 730, "people": 20_000},
        {"timing": "temporal"},
    ),
}
RFLEXSCAN = """\
given <- as.numeric(commandArgs(TRUE)); d <- read.csv("data.csv"); p <- read.csv("neighbours.csv")
nb <- matrix(0, nrow(d), nrow(d)); nb[cbind(match(p[[1]], d$id), match(p[[2]], d$id))] <- 1
expected <- d$population * sum(d$cases) / sum(d$population); loadNamespace("rflexscan")
seconds <- system.time(found <- rflexscan::rflexscan(x = d$x, y = d$y, name = d$id,
  observed = d$cases, expected = expected, nb = pmax(nb, t(nb)),
  clustersize = given[1], ralpha = given[2],
  stattype = if (given[2] > 0) "RESTRICTED" else "ORIGINAL"))
cat("", sum(seconds[1:2]), found$cluster[[1]]$stats)
"""


def jobs(folder: Path):
    """(name, tables, settings)."""
    for name, settings in WORKLOADS.items():
        if (folder / name).exists():
            table = pd.read_csv(folder / name)
            yield name, table, guess_scan(table) | settings
    for name, table, direction in (
        ("800 areas, 60 cases, low", synthetic_table(800, 60), "low"),
        ("5,000 areas, 2M cases, trend", synthetic_table(5000, 2_000_000, gradient=0.5), "both"),
        ("4,000 people, either", synthetic_table(4000, 300, people=True), "both"),
    ):
        yield f"generated: {name}", table, guess_scan(table) | {"direction": direction}
    for name, (kind, design, more) in GENERATED.items():
        table, settings = simulated(kind, 11, **design)
        yield f"generated: {name}", table, settings | more
    if (york := folder.parent / "reference" / "areas" / "new_york_leukaemia").exists():
        tables = {"data": "areas.csv", "neighbours": "neighbours.csv"}
        tables = {key: analysis.read_table(york / name).data for key, name in tables.items()}
        roles = {name: name for name in ("id", "x", "y", "cases", "population")}
        for more in ({"nearest": 15}, {"nearest": 18}, {"nearest": 30, "mid_p": 0.2}):
            yield f"flexible, New York, {more}", tables, roles | {"shape": "flexible"} | more


def ours(tables, settings):
    """CPU and wall seconds (medians), peak MB, the best score, and SaTScan's files."""
    times = []
    for _ in range(4):
        cpu, wall = time.process_time(), time.perf_counter()
        result = analysis.run("scan", tables, **settings)
        top = result.tables["clusters"].iloc[0]
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    best = top.get("statistic", top["llr"])
    return *np.median(times[1:], axis=0), peak, best, analysis.to_satscan(result)


def satscan(program, files):
    """CPU seconds and the best score, on one core with no early stop."""
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(files)).extractall(folder)
        options = ["scan.prm", "--NumberParallelProcesses", "1", "--LogRunToHistoryFile", "n"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([program, *options], check=True, capture_output=True, cwd=folder)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        text = (Path(folder) / "scan.txt").read_text()
    found = re.search(r"Test statistic\.+: (\S+)", text) or re.search(r"ratio\.+: (\S+)", text)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, float(found[1])


def rflexscan(program, tables, settings):
    """CPU seconds of its search, and the best score."""
    with tempfile.TemporaryDirectory() as folder:
        for key, table in tables.items():
            table.to_csv(Path(folder) / f"{key}.csv", index=False)
        (Path(folder) / "run.R").write_text(RFLEXSCAN)
        command = [
            program,
            "run.R",
            str(settings["nearest"]),
            str(settings.get("mid_p", 0)),
        ]
        done = subprocess.run(command, check=True, capture_output=True, cwd=folder, text=True)
    return tuple(map(float, done.stdout.split()[-2:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--satscan", type=lambda path: Path(path).resolve(), help="its batch program"
    )
    parser.add_argument("--rscript", help="an Rscript that has rflexscan")
    parser.add_argument("--workloads", type=Path, default=Path("../shared/workloads"))
    parser.add_argument("--only", default="", help="run the inputs whose name matches this")
    options = parser.parse_args()
    print("| Input | CPU s | Wall s | Peak MB | Peer s | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, tables, settings in jobs(options.workloads):
        if not re.search(options.only, name):
            continue
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            cpu, wall, peak, llr, files = fresh.submit(ours, tables, settings).result()
        peer = "not run | "
        flexible = settings.get("shape") == "flexible"
        if program := options.rscript if flexible else options.satscan:
            seconds, their_llr = (
                rflexscan(program, tables, settings) if flexible else satscan(program, files)
            )
            if abs(their_llr - llr) > 1e-5 * llr:
                raise SystemExit(f"{name}: the best scores differ, {llr} against {their_llr}")
            peer = f"{seconds:.3g} | {seconds / cpu:.1f}x"
        print(f"| {name} | {cpu:.3g} | {wall:.3g} | {peak:.0f} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
