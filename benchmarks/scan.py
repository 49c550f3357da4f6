"""Time the scan beside a plain NumPy version and, given its path, SaTScan.

    python -m benchmarks.scan [--satscan PROGRAM] [--workloads FOLDER] [--only TEXT]

Times are CPU seconds over all threads, warm, from a table in memory to the result.
"""

import argparse
import multiprocessing
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import xlogy

import analysis
from benchmarks.inputs import synthetic_table

REPLICATES = 999
WORKLOADS = {
    "scan_poisson_245.csv": 0.5,
    "scan_poisson_3100_100k.csv": 0.5,
    "scan_poisson_3100_5k.csv": 0.5,
    "scan_bernoulli_10000.csv": 0.5,
    "scan_poisson_30000.csv": 0.1,
}


def jobs(folder: Path):
    """(name, table, largest share, direction)."""
    for name, share in WORKLOADS.items():
        if (folder / name).exists():
            yield name, pd.read_csv(folder / name), share, "high"
    yield "synthetic: 800 areas, 60 cases, low", synthetic_table(800, 60), 0.5, "low"
    trend = synthetic_table(5000, 2_000_000, gradient=0.5)
    yield "synthetic: 5,000 areas, 2M cases, trend, both", trend, 0.5, "both"
    yield "synthetic: 4,000 people, both", synthetic_table(4000, 300, people=True), 0.5, "both"


def ours(table, share, direction):
    """CPU and wall seconds (medians), peak MB and the best score. Runs in a fresh process."""
    at_risk = {"population": "population"}
    if "controls" in table:
        at_risk = {"controls": "controls", "model": "bernoulli"}
    settings = {"id": "id", "x": "x", "y": "y", "cases": "cases", **at_risk}
    times = []
    for _ in range(4):
        cpu, wall = time.process_time(), time.perf_counter()
        result = analysis.run("scan", table, **settings, max_share=share, direction=direction)
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return *np.median(times[1:], axis=0), peak, result.tables["clusters"]["llr"][0]


def plain_numpy(table, share, direction):
    """CPU seconds of the obvious vectorised scan, scaled up from a sample of centres."""
    rng, bernoulli = np.random.default_rng(1), "controls" in table
    xy, total = table[["x", "y"]].to_numpy(), table["cases"].sum()
    size = (table["cases"] + table["controls"] if bernoulli else table["population"]).to_numpy()
    start = time.process_time()
    if bernoulli:
        maps = rng.multivariate_hypergeometric(size, total, REPLICATES, method="count")
    else:
        maps = rng.multinomial(total, size / size.sum(), REPLICATES)
    maps, best = np.vstack([table["cases"], maps]).T.copy(), np.zeros(REPLICATES + 1)
    drawing, centres = time.process_time() - start, rng.permutation(len(xy))[:40]
    for centre in centres:
        order = np.argsort(np.hypot(*(xy - xy[centre]).T))
        n = np.cumsum(size[order])
        n = n[n <= share * size.sum(), None]
        c, e = np.cumsum(maps[order[: len(n)]], axis=0), total * n / size.sum()
        cells = [(c, e), (total - c, total - e)]
        if bernoulli:
            cells += [(n - c, n - e), (size.sum() - n - total + c, size.sum() - n - total + e)]
        llr = sum(xlogy(observed, observed / expected) for observed, expected in cells)
        wanted = ((c > e) & (c >= 2) & (direction != "low")) | ((c < e) & (direction != "high"))
        best = np.maximum(best, (llr * wanted).max(axis=0, initial=0))
    return drawing + (time.process_time() - start - drawing) * len(xy) / len(centres)


def satscan(program, table, share, direction):
    """CPU seconds and the best score, on one core with no early stop."""
    bernoulli = "controls" in table
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {"CaseFile": ["id", "cases"], "CoordinatesFile": ["id", "x", "y"]}
        if bernoulli:
            files["ControlFile"] = ["id", "controls"]
        else:
            files["PopulationFile"] = ["id", "year", "population"]
        for option, columns in files.items():
            rows = table.assign(year=2000)[columns]
            rows.to_csv(folder / option, sep=" ", header=False, index=False)
        options = {option: folder / option for option in files} | {
            "ResultsFile": folder / "out.txt",
            "PrecisionCaseTimes": 0,
            "StartDate": "2000/1/1",
            "EndDate": "2000/12/31",
            "CoordinatesType": 0,
            "AnalysisType": 1,
            "ModelType": int(bernoulli),
            "ScanAreas": {"high": 1, "low": 2, "both": 3}[direction],
            "MaxSpatialSizeInPopulationAtRisk": 100 * share,
            "MonteCarloReps": REPLICATES,
            "PValueReportType": 1,
            "ReportGiniClusters": "n",
            "NumberParallelProcesses": 1,
            "LogRunToHistoryFile": "n",
        }
        arguments = [str(part) for key, value in options.items() for part in (f"--{key}", value)]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([program, *arguments], check=True, capture_output=True, cwd=folder)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        lines = (folder / "out.txt").read_text().splitlines()
    llr = next(float(line.split(":")[1]) for line in lines if "Log likelihood ratio" in line)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, llr


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--satscan", type=lambda path: Path(path).resolve(), help="its batch program"
    )
    parser.add_argument("--workloads", type=Path, default=Path("../shared/workloads"))
    parser.add_argument("--only", default="", help="run the inputs whose name holds this")
    options = parser.parse_args()
    print("| Input | CPU s | Wall s | Peak MB | NumPy s | Ratio | SaTScan s | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, *job in jobs(options.workloads):
        if options.only not in name:
            continue
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            cpu, wall, peak, llr = fresh.submit(ours, *job).result()
        plain, peer = plain_numpy(*job), "not run | "
        if options.satscan:
            seconds, their_llr = satscan(options.satscan, *job)
            if abs(their_llr - llr) > 1e-5 * llr:
                raise SystemExit(f"{name}: the best scores differ, {llr} against {their_llr}")
            peer = f"{seconds:.3g} | {seconds / cpu:.1f}x"
        figures = f"{cpu:.3g} | {wall:.3g} | {peak:.0f} | {plain:.1f} | {plain / cpu:.0f}x"
        print(f"| {name} | {figures} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
