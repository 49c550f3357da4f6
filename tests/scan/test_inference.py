"""Error rates, null draws, and what a result may and may not depend on."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analysis
from analysis.chunks import Runner
from analysis.examples import EXAMPLES
from analysis.inference import critical_value, gumbel_p, monte_carlo_p
from analysis.sampling import multinomial
from analysis.scan import search as searching
from analysis.scan.method import SCAN
from tests.scan.test_twin import ROLES, random_table


@pytest.mark.parametrize(
    ("model", "direction"), [("poisson", "high"), ("poisson", "both"), ("bernoulli", "low")]
)
def test_false_alarm_rate_is_nominal(model, direction):
    rng, maps = np.random.default_rng(7), 600
    table = random_table(5, 60, 3000, model, spread=1.5)
    people, p_values = table["people"].to_numpy(), []
    for seed in range(maps):
        if model == "poisson":
            table["cases"] = rng.multinomial(500, people / people.sum())
        else:
            table["cases"] = rng.binomial(people, 0.2)
        options = {"model": model, "direction": direction, "replicates": 59, "seed": seed}
        p_values.append(
            analysis.run("scan", table, **ROLES, **options).tables["clusters"]["p_value"][0]
        )
    for level in (0.05, 0.2, 0.5):
        assert stats.binomtest(int((np.array(p_values) <= level).sum()), maps, level).pvalue > 0.002


@pytest.mark.parametrize("total", [3, 5, 40, 2000, 10**6])
def test_null_maps_are_multinomial(total):
    share, maps = np.array([0.5, 0, 0.3, 0.17, 0.03, 0]), 40_000
    counts = multinomial(np.random.default_rng(total), total, 7 * share, maps)
    assert (counts.sum(axis=0) == total).all()
    assert not counts[share == 0].any()
    for areas in ([0], [2], [4], [2, 3]):
        law = stats.binom(total, share[areas].sum())
        edges = np.unique(law.ppf(np.linspace(0.01, 0.99, 25)))
        edges = edges[edges < total]
        seen = np.bincount(np.searchsorted(edges, counts[areas].sum(axis=0)), None, len(edges) + 1)
        assert stats.chisquare(seen, maps * np.diff([0, *law.cdf(edges), 1])).pvalue > 0.001


def test_p_values_count_ties_and_the_observation_itself():
    null = np.arange(1.0, 20.0)
    assert monte_carlo_p([25, 19 + 1e-12, 0], null).tolist() == [0.05, 0.1, 1]
    assert critical_value(null, 0.05) == 19
    assert critical_value(null, 0.01) == np.inf


def test_gumbel_p_follows_the_far_tail():
    law = stats.gumbel_r(5, 1.2)
    null = law.ppf((np.arange(200_000) + 0.5) / 200_000)
    assert np.log(gumbel_p([8, 30, 200], null)) == pytest.approx(law.logsf([8, 30, 200]), rel=1e-3)
    assert np.isnan(gumbel_p([1.0], np.ones(9))).all()


def assert_same(first, second):
    for name in ("clusters", "null", "radii"):
        pd.testing.assert_frame_equal(first.tables[name], second.tables[name], check_exact=True)


def test_result_is_the_same_on_any_executor(monkeypatch):
    table, chosen = random_table(2, 300, 900, "poisson"), analysis.ScanSettings(**ROLES)
    usual = analysis.spatial_scan(table, chosen)
    spawn = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(1), ThreadPoolExecutor(5), ProcessPoolExecutor(2, spawn)):
        with executor:
            assert_same(usual, analysis.spatial_scan(table, chosen, Runner(executor, in_flight=9)))
    monkeypatch.setattr(searching, "BYTES_PER_ROUND", 300 * 64 * 2 * 3)
    assert_same(usual, analysis.spatial_scan(table, chosen))


def test_result_ignores_row_order_and_follows_the_seed():
    table = random_table(2, 50, 300, "poisson", lattice=True)
    usual = analysis.run("scan", table, **ROLES)
    shuffled = analysis.run("scan", table.sample(frac=1, random_state=0), **ROLES)
    assert shuffled.tables["clusters"]["members"].equals(usual.tables["clusters"]["members"])
    assert shuffled.tables["null"]["llr"].tolist() == pytest.approx(usual.tables["null"]["llr"])
    assert (
        not analysis.run("scan", table, **ROLES, seed=2).tables["null"].equals(usual.tables["null"])
    )


def test_progress_rises_to_one_and_can_cancel():
    table, chosen, seen = random_table(2, 300, 900, "poisson"), analysis.ScanSettings(**ROLES), []
    analysis.spatial_scan(table, chosen, Runner(progress=lambda done, _: seen.append(done)))
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)
    with pytest.raises(ZeroDivisionError):
        analysis.spatial_scan(table, chosen, Runner(progress=lambda *_: 1 / 0))


@pytest.fixture(scope="module")
def dragged():
    """The synthetic example at every stop of the radius slider."""
    example = EXAMPLES["synthetic_counties"]
    chosen = analysis.ScanSettings(**example.settings)
    problem = SCAN.prepare(example.data(), chosen)
    report = SCAN.finish(problem, SCAN.compute(problem, chosen, Runner()), True)
    stops = report(chosen).tables["radii"]["radius"]
    return [report(chosen.model_copy(update={"report_radius": radius})) for radius in stops]


def test_dragging_the_radius_cannot_manufacture_significance(dragged):
    assert all(result.tables["null"].equals(dragged[-1].tables["null"]) for result in dragged)
    best = [result.tables["clusters"]["llr"][0] for result in dragged]
    assert best == sorted(best)
    assert best == dragged[-1].tables["radii"]["llr"].fillna(0).cummax().tolist()


def test_a_cluster_keeps_its_track_as_the_radius_changes(dragged):
    tracks = set()
    for result in dragged:
        clusters = result.tables["clusters"]
        leading = clusters["track"][clusters["track"] >= 0]
        assert leading.is_unique
        if result.settings.report_radius >= 80:  # the planted cluster in Texas is whole
            tracks |= set(clusters["track"][["48455" in each for each in clusters["members"]]])
    assert len(tracks) == 1


def test_fractional_counts_are_scored_unrounded():
    table = pd.DataFrame({"id": list("abcd"), "x": [0, 10, 20, 30], "y": 0, "people": 100})
    result = analysis.run("scan", table.assign(cases=[8.25, 1.5, 1.5, 1.15]), **ROLES)
    top = result.tables["clusters"].iloc[0]
    assert (top["observed"], top["expected"]) == pytest.approx((8.25, 3.1))
    assert top["llr"] == pytest.approx(8.25 * np.log(8.25 / 3.1) + 4.15 * np.log(4.15 / 9.3))
    assert any("fractional" in notice for notice in result.notices)


def test_a_map_without_any_excess_has_no_cluster():
    table = pd.DataFrame({"id": list("abcd"), "x": range(4), "y": 0, "people": 9, "cases": 3})
    for model in ("poisson", "bernoulli"):
        assert analysis.run("scan", table, **ROLES, model=model).tables["clusters"].empty
