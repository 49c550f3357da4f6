"""The power study against the lecture, the tests themselves, and its own error."""

import numpy as np
import pytest

import analysis
from analysis.power import scenarios
from benchmarks.power import cells
from tests.spatial.simulated import ROLES, region

DATA = region(np.random.default_rng(1), 50, 300, 0.8)


def study(data=DATA, **settings):
    return analysis.run(
        "power", data, **ROLES | {"centre": "a00007", "spot_areas": 4} | settings
    ).tables


def test_the_lectures_table(reference):
    only = ["twins_1pct", "grand_isle_16", "manhattan_1"]
    found = list(cells(reference / "power", 1000, 9999, only))
    assert len(found) == 33
    assert [cell for cell in found if abs(cell[2] - cell[3]) > cell[4]] == []


def test_power_is_how_often_the_tests_reject():
    tables = study(relative_risk=2.2, curve=False, maps=2000)
    table, rng, found = DATA["data"], np.random.default_rng(2), []
    weights = table["population"] * np.where(table["id"].isin(tables["hot_spot"]["id"]), 2.2, 1)
    for seed in range(60):
        data = DATA | {"data": table.assign(cases=rng.multinomial(300, weights / weights.sum()))}
        tests = analysis.run(
            "global_tests", data, **ROLES, seed=seed, replicates=399, shuffle=False
        ).tables
        found.append(
            tests["tests"].set_index("test")["p_value"].to_dict()
            | {"overall": tests["summary"].at[0, "p_overall"]}
        )
    for test, share in tables["power"].query("test != 'scan'")[["test", "power_share"]].to_numpy():
        rejected = np.mean([each[test] <= 0.05 for each in found])
        assert rejected == pytest.approx(share, abs=0.04 + 3 * np.sqrt(share * (1 - share) / 60)), (
            test
        )


def test_the_curve_starts_at_the_level_and_gives_the_smallest_excess():
    tables = study(maps=1000, replicates=3999)
    assert tables["curves"].query("effect == 1")["power_share"].between(0.02, 0.08).all()
    test, risk, extra = tables["detectable"].iloc[0]
    there = study(relative_risk=risk, curve=False, maps=2000, seed=2)
    assert there["power"].set_index("test").at[test, "power_share"] == pytest.approx(0.8, abs=0.06)
    assert extra == pytest.approx(there["summary"].eval("raised - inside")[0])


def test_the_error_covers_both_simulations():
    settings = {"tests": ["pearson"], "scan": False, "relative_risk": 2, "curve": False}
    rows = [study(**settings, replicates=199, seed=seed)["power"].iloc[0] for seed in range(100)]
    assert np.mean([row["error_share"] for row in rows]) == pytest.approx(
        np.std([row["power_share"] for row in rows]), rel=0.25
    )


def test_twins_keep_the_expected_counts_along_a_short_chain():
    table = DATA["data"]
    points, expected = (
        table[["x", "y"]].to_numpy(),
        (301 * table["population"] / table["population"].sum()).to_numpy(),
    )
    chain = scenarios.round_trip(points)
    assert sorted(chain) == list(range(50))
    assert np.linalg.norm(points[chain] - np.roll(points[chain], 1, 0), axis=1).sum() < 700
    maps = np.hstack([scenarios.twins(expected, chain, 0, 1, block) for block in range(20)])
    assert (maps.sum(axis=0) == 301).all()
    np.testing.assert_allclose(maps.mean(axis=1), expected, atol=0.2, rtol=0.05)
    assert maps.var(axis=1).sum() == pytest.approx(2 * 301, rel=0.06)
