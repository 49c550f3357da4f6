"""Against the clusters that SaTScan 10.3.2 reports."""

import json

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.inference import gumbel_p
from analysis.scan.input.guess import guess_scan

REPLICATES = 9999
CASES = [
    *("bernoulli", "poisson_covariates", "poisson_radius_cap", "poisson_elliptic"),
    *(f"poisson_neast_{name}" for name in ("10pct", "both", "high", "low")),
    *("ties_and_duplicates", "ordinal", "ordinal_sparse", "multinomial", "exponential", "normal"),
    *(
        f"{name}_{timing}"
        for name in ("spacetime_yearly", "spacetime_census", "permutation")
        for timing in ("retrospective", "prospective")
    ),
]
OURS = {"rr": "relative_risk", "semi_minor": "radius", "shape": "axis_ratio"}
OURS["angle_degrees"] = "angle"
FIGURES = ("observed", "expected", "observed_over_expected", "rr", "population", "llr", "radius")
FIGURES += ("statistic", "semi_minor", "shape", "angle_degrees")
FIGURES += ("mean_inside", "mean_outside", "variance")


def assert_same_clusters(result, clusters, tail=0.998):
    """Clusters with p = 1 are omitted, so the lists may end at different places."""
    found = result.tables["clusters"].to_dict("records")
    assert all(cluster["p_value"] > tail for cluster in found[len(clusters) :])
    assert all(cluster["p"] > tail for cluster in clusters[len(found) :])
    for ours, cluster in zip(found, clusters, strict=False):
        assert ours["members"] == sorted(cluster["members"])
        for name in cluster.keys() & {*FIGURES}:
            assert ours[OURS.get(name, name)] == pytest.approx(cluster[name], rel=1e-6), name
        for name, edge in (("start", "start_time"), ("end", "end_time")):
            if name in cluster:
                days = (getattr(pd.Period(str(each[name])), edge) for each in (ours, cluster))
                assert len(set(days)) == 1
        if "categories" in cluster:
            rows = result.tables["categories"].query("cluster == @ours['cluster']")
            for name in cluster["categories"][0].keys() - {"category"}:
                values = [each[name] for each in cluster["categories"]]
                assert rows[OURS.get(name, name)].tolist() == pytest.approx(values, rel=1e-6), name
    return zip(found, clusters, strict=False)


def assert_same_p(ours, p, replicates):
    both = 1 / REPLICATES + 1 / replicates
    assert ours == pytest.approx(p, abs=4 * np.sqrt(p * (1 - p) * both) + both)


@pytest.mark.parametrize("case", CASES)
def test_clusters_match_satscan(reference, case):
    folder = reference / "scan" / case
    expected = json.loads((folder / "expected.json").read_text())
    theirs = expected["settings"]
    tables = {path.stem: analysis.read_table(path).data for path in folder.glob("[dp]*.csv")}
    settings = guess_scan(tables["data"], tables.get("population"))
    assert settings.get("covariates", []) == theirs["covariates"]
    assert settings["model"] == theirs["model"].replace("multinomial", "ordinal")
    settings |= {
        "model": theirs["model"],
        "timing": theirs["analysis"],
        "direction": theirs["direction"].replace("any", "high"),
        "shape": "ellipse" if "ellipses" in theirs["window"] else "circle",
        "max_share": theirs["max_percent_at_risk"] / 100,
        "max_radius": theirs["max_radius"],
        "max_duration": theirs.get("max_duration"),
    }
    result = analysis.run("scan", tables, **settings, replicates=REPLICATES)
    for ours, cluster in assert_same_clusters(result, expected["clusters"]):
        assert_same_p(ours["p_value"], cluster["p"], theirs["replicates"])
        if "recurrence_interval" in cluster:
            assert ours["recurrence_interval"] * ours["p_value"] == pytest.approx(
                cluster["recurrence_interval"] * cluster["p"]
            )

    null, summary = result.tables["null"]["llr"], expected["null_maximum"]
    error = summary["sd"] * np.sqrt(1 / REPLICATES + 1 / theirs["replicates"])
    assert null.mean() == pytest.approx(summary["mean"], abs=4 * error)
    if by_location := expected.get("expected_by_location"):
        ours = result.tables["areas"].set_index("id")["expected"].to_dict()
        assert ours == pytest.approx(by_location, rel=1e-6)


@pytest.mark.parametrize("number", range(4))
def test_satscans_own_files_give_its_clusters(reference, number):
    folder = reference / "scan" / "native"
    known = json.loads((folder / "expected.json").read_text())["clusters_by_parameter_file"]
    name, clusters = list(known.items())[number]
    files = analysis.read_satscan(folder / name)
    result = analysis.run("scan", files.tables, **files.settings)
    assert len(list(assert_same_clusters(result, clusters, 0.98))) > 0


@pytest.mark.parametrize("number", range(3))
def test_flexible_scan_matches_rflexscan(reference, number):
    folder = reference / "areas" / "new_york_leukaemia"
    theirs = json.loads((folder / "expected.json").read_text())["flexible_scan"][number]
    tables = {
        key: analysis.read_table(folder / name)
        for key, name in (("data", "areas.csv"), ("neighbours", "neighbours.csv"))
    }
    roles = {name: name for name in ("id", "x", "y", "cases", "population")}
    options = {"nearest": theirs["k"], "mid_p": theirs.get("mid_p_limit"), "replicates": REPLICATES}
    found = analysis.run("scan", tables, **roles, shape="flexible", **options).tables["clusters"]
    for (_, ours), cluster in zip(found.head(3).iterrows(), theirs["clusters"], strict=True):
        assert (ours["members"], ours["observed"]) == (cluster["areas"], cluster["cases"])
        assert (ours["expected"], ours["llr"]) == pytest.approx(
            (cluster["expected"], cluster["llr"])
        )
        assert_same_p(ours["p_value"], cluster["p"], theirs["replicates"])


def test_gumbel_matches_satscan(reference):
    folder = reference / "scan" / "poisson_gumbel"
    clusters = pd.DataFrame(json.loads((folder / "expected.json").read_text())["clusters"])
    maxima = pd.read_csv(folder / "simulated_maxima.csv").iloc[:, -1].to_numpy()
    # SaTScan subtracts from 1, which limits it to an absolute accuracy near 1e-16.
    assert gumbel_p(clusters["llr"], maxima) == pytest.approx(clusters["p"], rel=1e-6, abs=3e-16)
