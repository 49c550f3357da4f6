"""Time latent classes, k-modes and silhouettes beside their peers.

    python -m benchmarks.symptoms [--rscript PROGRAM] [--workloads FOLDER]

Times are CPU seconds over all threads, warm, from a data frame in memory to the table of fit
and the memberships. StepMix is timed if it is installed. All inputs are synthetic.
"""

import argparse
import resource
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from kmodes.kmodes import KModes
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

import analysis
from analysis.symptoms.patterns import Patterns
from analysis.symptoms.silhouette import silhouettes
from benchmarks.timing import in_r, timed
from tests.symptoms.simulated import patients

R_SETUP = """
set.seed(1)
given <- commandArgs(TRUE); table <- read.csv(given[1]) + 1; k <- as.integer(given[2])
items <- as.formula(paste0("cbind(", paste(names(table), collapse = ","), ") ~ 1"))
fit <- function(f, k, ...) f(items, table, k, maxiter = 6000, tol = 1e-10, na.rm = FALSE,
                             nrep = 20, verbose = FALSE, calc.se = FALSE, ...)
parallel <- function(k) fit(poLCAParallel::poLCA, k, calc.chisq = FALSE, n.thread = 1)
invisible(parallel(2))
"""
POLCA = """
cat(timed(function() parallel(k)), found$llik, "")
cat(timed(function() fit(poLCA::poLCA, k)), found$llik)
"""
BOOTSTRAP = """
null <- parallel(k - 1); larger <- parallel(k)
cat(timed(function() poLCAParallel::blrt(null, larger, 99, n_thread = 1, n_rep = 5)))
"""


def once(job):
    start = time.process_time()
    with threadpool_limits(1):
        found = job()
    return time.process_time() - start, found


def run(method, table, **settings):
    tables = analysis.run(method, table, items=list(table), **settings).tables
    return tables["fit"].iloc[-1] if "fit" in tables else None, tables.get("memberships")


def stepmix(table, classes):
    from stepmix.stepmix import StepMix

    kind = "binary" if table.max().max() == 1 else "categorical"
    kind += "_nan" * bool(table.isna().any().any())
    options = {"n_init": 20, "abs_tol": 1e-10 / len(table), "max_iter": 6000, "progress_bar": 0}
    model = StepMix(classes, measurement=kind, random_state=1, **options).fit(table)
    return model.score(table) * len(table)


def row(job, ours, peer, theirs, note=""):
    print(
        f"| {job} | {ours:.3g} | {peer} | {theirs:.3g} | {theirs / ours:.1f}x | {note} |",
        flush=True,
    )


def latent_classes(label, table, classes, rscript, path):
    ours, _, (fit, _) = timed(partial(run, "lca", table, classes=classes, starts=20))
    peers = {}
    if rscript:
        table.to_csv(path, index=False)
        found = in_r(rscript, R_SETUP + POLCA, path, classes)
        peers |= {"poLCAParallel": found[:2], "poLCA": found[2:]}
    if find_spec("stepmix"):
        peers["StepMix"] = once(partial(stepmix, table, classes))
    for peer, (seconds, loglik) in peers.items():
        row(f"Latent classes, {label}", ours, peer, seconds, f"LL {fit['loglik'] - loglik:+.3f}")


def large_tables(rng):
    table, _ = patients(rng, 100_000, 25, 4, spread=0.6)
    for method, settings in (
        ("lca", {"classes": 4}),
        ("lca", {}),
        ("clustering", {"clusters": 4, "algorithm": "kmeans"}),
        ("clustering", {"clusters": 4}),
    ):
        cpu, wall, (fit, _) = timed(partial(run, method, table, **settings))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"100,000 x 25, {method} {settings}: {cpu:.2f} s, wall {wall:.2f} s, peak {peak:.0f} MB"
        )
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="an Rscript whose library has poLCA and poLCAParallel")
    parser.add_argument("--workloads", type=Path, default=Path("../shared/workloads"))
    options, rng = parser.parse_args(), np.random.default_rng(2027)
    large = large_tables(rng)
    print("| Job | Ours, s | Peer | Its time, s | Ratio | Ours less theirs |")
    with tempfile.TemporaryDirectory() as folder:
        path, workload = Path(folder) / "table.csv", options.workloads / "symptoms_1329.csv"
        if workload.exists():
            table = pd.read_csv(workload)
            latent_classes("1,329 x 25", table, 4, options.rscript, path)
            ours, wall, _ = timed(
                partial(run, "lca_test", table, classes=4, starts=5, replicates=99)
            )
            if options.rscript:
                [theirs] = in_r(options.rscript, R_SETUP + BOOTSTRAP, path, 4)
                row("Bootstrap test", ours, "poLCAParallel", theirs, f"wall {wall:.2f} s")
        for label, table, classes in (
            ("150 x 8", patients(rng, 150, 8, 2, spread=1)[0], 2),
            ("5,000 x 15, four answers, blanks", patients(rng, 5000, 15, 5, 4, 0.05, 0.7)[0], 5),
        ):
            latent_classes(label, table, classes, options.rscript, path)
    for table in (large, large.head(1329), patients(rng, 10_000, 40, 4, 5, spread=0.5)[0]):
        ours, _, (fit, _) = timed(partial(run, "clustering", table, clusters=4))
        theirs, model = once(partial(KModes(4).fit, table))
        label = "k-modes, {:,} x {}".format(*table.shape)
        row(label, ours, "kmodes", theirs, f"mismatches {fit['mismatches'] - model.cost_:+,.0f}")
    codes = large.head(20_000).to_numpy(np.int8)
    labels = np.minimum(codes[:, :6].sum(axis=1) // 2, 3)

    def score():
        patterns, pattern = Patterns.of(codes, np.full(25, 2))
        each = np.zeros(len(patterns), int)
        each[pattern] = labels
        return silhouettes(patterns, each, True).mean

    ours, _, found = timed(score)
    theirs, value = once(lambda: silhouette_score(codes.astype(bool), labels, metric="jaccard"))
    row("Jaccard silhouette, 20,000 x 25", ours, "scikit-learn", theirs, f"{found - value:.0e}")


if __name__ == "__main__":
    main()
