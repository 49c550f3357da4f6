"""Against the clusters that SaTScan 10.3.2 reports."""

import json

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.inference import gumbel_p
from analysis.place.guess import guess_roles

REPLICATES = 9999
CASES = [
    "bernoulli",
    "poisson_covariates",
    "poisson_neast_10pct",
    "poisson_neast_both",
    "poisson_neast_high",
    "poisson_neast_low",
    "poisson_radius_cap",
    "ties_and_duplicates",
]


@pytest.mark.parametrize("case", CASES)
def test_clusters_match_satscan(reference, case):
    expected = json.loads((reference / "scan" / case / "expected.json").read_text())
    theirs = expected["settings"]
    table = analysis.read_table(reference / "scan" / case / "data.csv").data
    roles = guess_roles(table)
    assert roles.get("covariates", []) == theirs["covariates"]
    result = analysis.run(
        "scan",
        table,
        **roles,
        model=theirs["model"],
        direction=theirs["direction"],
        max_share=theirs["max_percent_at_risk"] / 100,
        max_radius=theirs["max_radius"],
        replicates=REPLICATES,
    )
    found = result.tables["clusters"].to_dict("records")
    # Clusters with p = 1 are omitted, so the lists may end at different places.
    assert all(cluster["p_value"] > 0.998 for cluster in found[len(expected["clusters"]) :])
    assert all(cluster["p"] > 0.998 for cluster in expected["clusters"][len(found) :])
    both = 1 / REPLICATES + 1 / theirs["replicates"]
    for ours, cluster in zip(found, expected["clusters"], strict=False):
        assert ours["members"] == sorted(cluster["members"])
        assert ours["observed"] == cluster["observed"]
        ours["rr"] = ours["relative_risk"]
        for name in ("expected", "rr", "llr", "radius", "observed_over_expected", "population"):
            assert ours[name] == pytest.approx(cluster[name], rel=1e-6), name
        p = cluster["p"]
        assert ours["p_value"] == pytest.approx(p, abs=4 * np.sqrt(p * (1 - p) * both) + both)

    null, summary = result.tables["null"]["llr"], expected["null_maximum"]
    assert null.mean() == pytest.approx(summary["mean"], abs=4 * summary["sd"] * np.sqrt(both))
    if by_location := expected.get("expected_by_location"):
        ours = result.tables["areas"].set_index("id")["expected"].to_dict()
        assert ours == pytest.approx(by_location, rel=1e-6)


def test_gumbel_matches_satscan(reference):
    folder = reference / "scan" / "poisson_gumbel"
    clusters = pd.DataFrame(json.loads((folder / "expected.json").read_text())["clusters"])
    maxima = pd.read_csv(folder / "simulated_maxima.csv").iloc[:, -1].to_numpy()
    # SaTScan subtracts from 1, which limits it to an absolute accuracy near 1e-16.
    assert gumbel_p(clusters["llr"], maxima) == pytest.approx(clusters["p"], rel=1e-6, abs=3e-16)
