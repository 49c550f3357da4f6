"""Time the clustering tests beside DCluster and esda, and all Place methods on large maps.

    python -m benchmarks.spatial [--rscript PROGRAM] [--large]

Times are CPU seconds over all threads, warm, from data frames in memory to the finished
table, with 999 replicates. The peers are given their weights ready made.
"""

import argparse
import resource
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from esda import Moran
from libpysal.weights import W
from scipy import sparse

import analysis
from analysis.examples import EXAMPLES
from analysis.spatial.autocorrelation import pair_weights
from analysis.spatial.region import Region
from analysis.spatial.survey import shuffles
from benchmarks.timing import in_r, timed
from tests.spatial.simulated import ROLES, region

SIX = ["pearson", "potthoff_whittinghill", "moran", "geary", "whittemore", "tango_eet"]
DCLUSTER = """
suppressMessages({library(DCluster); library(spdep)})
given <- commandArgs(TRUE); d <- read.csv(given[1]); pairs <- read.csv(given[2]); n <- nrow(d)
adjacent <- matrix(0, n, n); adjacent[as.matrix(pairs) + 1] <- 1
weights <- mat2listw(adjacent); far <- as.matrix(dist(d[c("x", "y")]))
whole <- function(m) { w <- mat2listw(m + 1e-9); w$style <- "C"; w }
apart <- whole(far); close <- whole(exp(-4 * far^2 / 400)); f <- Observed ~ offset(log(Expected))
cat(timed(function() {
  achisq.test(f, d, "multinom", 999); pottwhitt.test(f, d, "multinom", 999)
  moranI.test(f, d, "multinom", 999, listw = weights, n = n, S0 = Szero(weights))
  gearyc.test(f, d, "multinom", 999, listw = weights, n = n, n1 = n - 1, S0 = Szero(weights))
  whittermore.test(f, d, "multinom", 999, listw = apart, zero.policy = TRUE)
  tango.test(f, d, "multinom", 999, listw = close, zero.policy = TRUE)
  stone.test(f, d, "multinom", 999, region = 12, lambda = 1)
}))
"""


def table_of(name, method, data, **settings):
    return analysis.run(method, data, **settings).tables[name]


def new_york(rscript):
    example = EXAMPLES["new_york"]
    found = Region(example.data(), analysis.SpatialSettings(**example.settings))
    areas = found.areas.assign(
        cases=found.cases // 1, x=found.areas["x"] * 82, y=found.areas["y"] * 111
    )
    pairs = np.column_stack(found.neighbours.nonzero())
    data = {"data": areas, "neighbours": pd.DataFrame(areas["id"].to_numpy()[pairs])}
    site = {"site_x": areas["x"][11], "site_y": areas["y"][11]}

    def run(**settings):
        return [
            table_of("tests", method, data, **ROLES, **site, **settings)
            for method in ("global_tests", "focused_tests")
        ]

    seven, every = (
        timed(partial(run, tests=SIX, scales_tried=[20], shuffle=False))[0],
        timed(run)[0],
    )
    print(
        f"New York: DCluster's six global tests and all focused ones {seven:.3f} s; everything "
        f"{every:.3f} s"
    )
    if rscript:
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder) / "areas.csv", Path(folder) / "pairs.csv"
            expected = areas["population"] * areas["cases"].sum() / areas["population"].sum()
            areas[["x", "y"]].assign(Observed=areas["cases"], Expected=expected).to_csv(paths[0])
            pd.DataFrame(pairs).to_csv(paths[1], index=False)
            [theirs] = in_r(rscript, DCLUSTER, *paths)
        print(f"DCluster's seven: {theirs:.2f} s, {theirs / seven:.0f}x and {theirs / every:.0f}x")


def moran(areas):
    data = region(np.random.default_rng(areas), areas, 30 * areas)
    pairs = pd.concat(
        [data["neighbours"], data["neighbours"].set_axis(["neighbour", "id"], axis=1)]
    )
    weights = W(pairs.groupby("id")["neighbour"].agg(list).to_dict())
    rates = (data["data"]["cases"] / data["data"]["population"]).to_numpy()
    theirs, _, peer = timed(lambda: Moran(rates, weights, "B", 999))
    ready, given = pair_weights(sparse.csr_array(weights.sparse), False), analysis.SpatialSettings()
    ours = timed(partial(shuffles, rates, ready, given, analysis.Runner()))[0]
    print(
        f"Moran, {areas:,} areas, permutations from ready weights: {ours:.4f} s, "
        f"{theirs / ours:.2f}x"
    )
    for shuffle in (False, True):
        ours, _, found = timed(
            partial(
                table_of, "tests", "global_tests", data, **ROLES, tests=["moran"], shuffle=shuffle
            )
        )
        np.testing.assert_allclose(found.at[0, "statistic"], peer.I)
        print(
            f"Moran, {areas:,} areas, {'both nulls' if shuffle else 'one null'}: {ours:.3f} s, "
            f"esda {theirs:.3f} s, {theirs / ours:.2f}x"
        )


def every_method(areas):
    data = region(np.random.default_rng(areas), areas, 10 * areas)
    for method, name, settings in (
        ("disease_map", "areas", {}),
        ("disease_map", "local", {}),
        ("focused_tests", "tests", {"site_x": 50, "site_y": 50}),
        ("global_tests", "tests", {}),
        *[("power", "power", {})] * (areas < 10_000),
    ):
        cpu, wall = time.process_time(), time.perf_counter()
        table_of(name, method, data, **ROLES, **settings)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{areas:,} areas, {method} ({name}): {cpu:.2f} s, wall {wall:.2f} s, peak {peak:.0f} "
            "MB",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="an Rscript whose library has DCluster")
    parser.add_argument("--large", action="store_true", help="also 30,000 areas")
    options = parser.parse_args()
    new_york(options.rscript)
    for areas in (300, 3100, 20_000):
        moran(areas)
    for areas in (100, 100, 3100, *[30_000] * options.large):  # the first loads the kernels
        every_method(areas)


if __name__ == "__main__":
    main()
