"""Beside the stored values of spdep, DCluster, smerc, SpatialEpi, epitools and splancs."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest

import analysis

AREAS = ["pennsylvania_lung", "scotland_lip", "new_york_leukaemia", "north_carolina_sids"]
close = partial(pytest.approx, rel=1e-7, abs=1e-10)
REPLICATES = 1999


@pytest.fixture
def case(request, reference):
    """A way to run a method on the case, and what is expected."""
    folder = reference / "areas" / request.param
    table = pd.read_csv(next(folder.glob("[ap]*s.csv")), dtype={"id": str})
    roles = {"cases": "case"} if "case" in table else {"cases": "cases", "population": "population"}
    if "expected" in table:
        roles = {"cases": "cases", "expected": "expected"}
    elif (folder / "strata.csv").exists():
        table = pd.read_csv(folder / "strata.csv").merge(table[["id", "x", "y"]])
        roles["covariates"] = ["race", "sex", "age"]
    tables = {"data": table}
    if (folder / "neighbours.csv").exists():
        tables["neighbours"] = analysis.read_table(folder / "neighbours.csv")

    def run(method, more=None, **settings):
        given = {"id": "id", "x": "x", "y": "y", "replicates": REPLICATES} | roles | settings
        return analysis.run(method, tables | (more or {}), **given).tables

    return run, json.loads((folder / "expected.json").read_text()), folder


def agrees(ours, theirs, replicates):
    spread = 1 / REPLICATES + 1 / replicates
    return abs(ours - theirs) <= 4 * np.sqrt(theirs * (1 - theirs) * spread) + spread


def check(row, want, key="statistic", column="p_value"):
    assert row["statistic"] == close(want[key])
    assert agrees(row[column], want["p_mc"], want["replicates"])


@pytest.mark.parametrize("case", AREAS, indirect=True)
def test_rates_and_smoothing(case):
    run, expected, _ = case
    found, want = run("disease_map")["areas"], pd.DataFrame(expected["areas"])
    assert found["id"].tolist() == want["id"].tolist()
    want["eb_local"] = want["eb_local"].fillna(0)
    shared = [name for name in want if name in found and name != "id"]
    assert len(shared) >= 11
    for name in shared:
        assert found[name].tolist() == close(want[name].tolist()), name
    assert found["eb_gamma"].tolist() == pytest.approx(want["eb_gamma_ml"].tolist(), rel=1e-4)
    assert ("direct_upper" in shared) == ("direct_standard" in expected)


@pytest.mark.parametrize("case", AREAS[2:], indirect=True)
def test_neighbours_from_outlines(case):
    run, _, folder = case
    outlines = {
        "boundaries": analysis.read_boundaries(folder / "areas.geojson"),
        "neighbours": None,
    }
    ours, listed = (run("disease_map", more)["areas"]["pooled_sir"] for more in (outlines, None))
    # New York's list is Waller and Gotway's, with fewer pairs than the outlines have.
    assert np.isclose(ours, listed).mean() >= (0.6 if "york" in folder.name else 1)


@pytest.mark.parametrize("case", AREAS, indirect=True)
def test_global_tests(case):
    run, expected, _ = case
    want = expected["global_tests"]
    tried = {
        "scales_tried": want["tango_meet"]["lambdas"],
        "cases_tried": [each["k"] for each in want["besag_newell_r"]],
        "people_tried": [each["k"] for each in want.get("cuzick_edwards", [])],
    }
    for weights, key in (("rows", "row_standardised"), ("binary", "binary")):
        tables = run("global_tests", weights=weights, **tried)
        tests = tables["tests"].set_index("test")
        for ours, theirs in (("moran", "moran"), ("geary", "geary"), ("assuncao_reis", "ebi")):
            row, stored = tests.loc[ours], want[theirs][key]
            assert row["statistic"] == close(stored["statistic"])
            for column, name in (("p_value", "p_mc"), ("p_permutation", "p_permutation")):
                assert name not in stored or agrees(row[column], stored[name], stored["replicates"])
    for name in ("pearson", "potthoff_whittinghill"):
        check(tests.loc[name], want[name])
        assert tests.at[name, "p_approximate"] == close(want[name]["p_asymptotic"])
    check(tests.loc["moran_constant_risk"], want["moran_constant_risk"])
    check(tests.loc["whittemore"], want["whittemore"], "mean_distance")
    check(tests.loc["swartz"], want["swartz"], "statistic_poisson")
    assert agrees(tests.at["tango_meet", "p_value"], want["tango_meet"]["p_mc"], 9999)
    scales = tables["scales"].set_index(["test", "parameter"])
    for ours, theirs in (("cuzick_edwards", "cuzick_edwards"), ("besag_newell", "besag_newell_r")):
        for each in want.get(theirs, []):
            check(scales.loc[ours, each["k"]], each, column="p_single")
    for each in want["tango_eet"]:
        check(scales.loc["tango_eet", each["lambda"]], each, "eet", "p_single")
    for kernel, each, key in (
        ("gaussian", want["tango_eet"][1], "lambda"),
        ("exponential", want["tango_exponential"], "kappa"),
    ):
        row = run(
            "global_tests", tests=["tango_eet"], scale=each[key], kernel=kernel, replicates=9
        )["tests"].iloc[0]
        assert row["statistic"] / expected["total_cases"] ** 2 == close(each["index"])
        assert row["p_approximate"] == close(each["p_chisq"])


@pytest.mark.parametrize("case", AREAS[2:], indirect=True)
def test_detection(case):
    run, expected, _ = case
    jobs = [("cepp", {"people": each["window_population"]}, each) for each in expected["cepp"]]
    jobs += [
        ("besag_newell", {"cluster_cases": each["k"]}, each) for each in expected["besag_newell"]
    ]
    for name, setting, want in jobs:
        found = run("global_tests", tests=[name], **setting)[name]
        assert len(found) >= len(want["clusters"])
        for (_, row), cluster in zip(found.iterrows(), want["clusters"], strict=False):
            assert set(row["members"]) == set(cluster["areas"])
            assert [row["cases"], row["expected"]] == close([cluster["cases"], cluster["expected"]])
            if name == "cepp":
                assert agrees(row["p_value"], cluster["p"], want["replicates"])
            else:
                assert row["p_value"] == close(cluster["p"])


@pytest.mark.parametrize("case", AREAS[2:3], indirect=True)
def test_focused_tests_and_fractional_counts(case):
    run, expected, folder = case
    for want in expected["focused"]:
        tables = run(
            "focused_tests", {"sites": pd.read_csv(folder / "sites.csv")}, site=want["site"]
        )
        tests = tables["tests"].set_index("test")
        check(tests.loc["stone_max"], want["stone_max"])
        check(tests.loc["stone_isotonic"], want["stone_isotonic"], "log_likelihood_ratio")
        check(tests.loc["lawson_waller"], want["lawson_waller"], "z")
        check(tests.loc["bithell"], want["bithell"])
        for each in want["fixed_cutoff"]:
            row = tables["cutoffs"].set_index("radius").loc[each["radius"]]
            for name in ("cases", "expected", "p_poisson", "p_binomial"):
                assert row[name] == close(each[name])
    want = expected["fractional_cases"]
    tests = run("global_tests", cases="cases_fractional", kernel="exponential", scale=7)[
        "tests"
    ].set_index("test")
    assert tests.at["pearson", "statistic"] == close(want["pearson"])
    assert tests.at["tango_eet", "p_approximate"] == close(want["tango_exponential"][1]["p_chisq"])


@pytest.mark.parametrize("case", ["humberside_points", "chorley_points"], indirect=True)
def test_cases_and_controls(case):
    run, expected, _ = case
    tried = [each["k"] for each in expected["cuzick_edwards"]]
    scales = run("global_tests", tests=["cuzick_edwards"], people_tried=tried)["scales"]
    for (_, row), want in zip(scales.iterrows(), expected["cuzick_edwards"], strict=True):
        check(row, want["ties_shared"], column="p_single")
    if want := expected.get("diggle"):
        tables = run("focused_tests", site_x=want["source"]["x"], site_y=want["source"]["y"])
        fit = tables["diggle"].iloc[0]
        assert fit["deviance"] / 2 == pytest.approx(want["deviance"] / 2, abs=1e-4)
        for name in ("alpha", "beta", "rho"):
            assert fit[name] == pytest.approx(want[name], rel=0.005)
