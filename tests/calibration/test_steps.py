"""Each step's parts against a plain twin or a library, and the steps on a known simulator."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import check_grad
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.metrics import adjusted_rand_score

import analysis
from analysis.calibration import cascade, islands, kriging, optimise, search, training
from analysis.calibration.space import Space
from tests.calibration import toy


def test_kriging_equals_scikit_learns_gaussian_process():
    rng = np.random.default_rng(0)
    x, new = rng.random((60, 3)), rng.random((20, 3))
    y = 5 + np.sin(5 * x[:, 0]) + x[:, 1] ** 2 + rng.normal(0, 0.05, 60)
    logs = np.log([0.3, 0.8, 2, 0.01])
    # A constant of huge variance is an unknown trend.
    kernel = kernels.RBF([0.3, 0.8, 2]) + kernels.ConstantKernel(1e6)
    peer = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None)
    ours = kriging.Kriging.fit(x, y, rng, logs)
    assert ours(new) == pytest.approx(peer.fit(x, y).predict(new), abs=1e-4)
    assert ours.left_out[0] == pytest.approx(peer.fit(x[1:], y[1:]).predict(x[:1])[0], abs=1e-4)
    value, slope = (lambda at, part=part: kriging.deviance(at, x, y)[part] for part in (0, 1))
    assert check_grad(value, slope, logs, epsilon=1e-6) < 1e-3
    tuned = np.exp(kriging.tuned(x, y, rng))
    assert tuned[0] < tuned[1] < tuned[2]


def labelled(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((200, 3))
    scores = 30 * np.linalg.norm(x - 0.5, axis=1) + rng.normal(0, 2, 200)
    return x, scores, scores <= 8


@pytest.mark.parametrize("seed", range(5))
def test_one_sided_sampling_and_tomek_links_equal_their_definitions(seed):
    x, scores, good = labelled(seed)
    distance = cdist(x, x) + np.diag(np.full(len(x), np.inf))
    kept = list(np.flatnonzero(good))
    for row in np.random.default_rng(1).permutation(np.flatnonzero(~good)):
        if good[kept[distance[row, kept].argmin()]]:
            kept.append(row)
    assert training.one_sided(x, good, np.random.default_rng(1)).tolist() == kept

    rows = list(range(len(x)))
    while True:
        nearest = {row: rows[distance[row, rows].argmin()] for row in rows}
        links = [
            row
            for row, other in nearest.items()
            if nearest[other] == row and good[other] > good[row]
        ]
        rows = [row for row in rows if row not in links]
        if not links or (~good[rows]).sum() <= 3 * good.sum():
            break
    assert (
        training.without_tomek_links(x, good, np.arange(len(x))).tolist()
        == rows
        != list(range(200))
    )


def test_resampling_reaches_parity_with_the_slides_weights():
    scores = np.array([0, 5, 10] + [50] * 18_000)
    rows = training.rebalanced(scores, 10, np.arange(len(scores)), np.random.default_rng(0))
    assert len(rows) == 36_000
    assert np.bincount(rows)[:3] == pytest.approx([11_000, 6_000, 1_000], abs=200)


def test_cutting_planes_equal_triangulated_projections():
    x, _, good = labelled(0)
    new = np.random.default_rng(5).random((3000, 3))
    inside = [
        Delaunay(x[good][:, pair]).find_simplex(new[:, pair]) >= 0
        for pair in ([0, 1], [0, 2], [1, 2])
    ]
    ours = cascade.inside_planes(x[good], np.full(3, 1e-9), new)
    assert (ours == np.all(inside, axis=0)).all() and 0 < ours.sum() < 3000


@given(st.integers(0, 1000), st.integers(1, 4))
def test_islands_are_connected_components(seed, unit):
    points = np.random.default_rng(seed).integers(0, 15, (40, 3)).astype(float)
    theirs = connected_components(cdist(points, points, "chebyshev") <= unit)[1]
    [ours] = islands.labels(points, np.array([unit]))
    assert adjusted_rand_score(ours, theirs) == 1 and (np.diff(np.bincount(ours)) <= 0).all()


@given(st.lists(st.floats(1e-9, 1e3), min_size=30, max_size=60), st.integers(1, 25))
def test_inclusion_probabilities_add_up(merits, size):
    odds = search._inclusion(np.array(merits), size)
    assert odds.sum() == pytest.approx(size) and 0 < odds.min() <= odds.max() <= 1


def test_uniform_draws_favour_no_value_of_a_grid():
    space = Space.of({"share": (0.3, 0.5, 0.1), "tiny": (1e-9, 3e-9, 1e-9)})
    for column, levels in zip(
        space.uniform(np.random.default_rng(0), 9000).T,
        ([0.3, 0.4, 0.5], [1e-9, 2e-9, 3e-9]),
        strict=True,
    ):
        values, counts = np.unique(column, return_counts=True)
        assert values.tolist() == levels and counts == pytest.approx([3000] * 3, abs=160)


def test_nelder_mead_stays_in_the_cube():
    found = optimise.descend(
        lambda x: ((x - [0.3, 1.4]) ** 2).sum(axis=1), np.array([1.0, 0.0]), 0.2
    )
    assert found == pytest.approx([0.3, 1], abs=0.02)


@pytest.fixture(scope="module")
def step(tmp_path_factory):
    journal = tmp_path_factory.mktemp("toy") / "runs.sqlite"
    settings = {"threshold": toy.THRESHOLD, "budget": 900, "rerun_points": 60, "refinements": 4}
    return lambda name, **more: (
        analysis.calibrate(
            toy.score, toy.RANGES, step=name, journal=journal, **settings | more
        ).tables
    )


def test_acceptance_sampling_finds_the_known_share(step):
    share, means, deviations = toy.posterior()
    tables = step("acceptance")
    count = tables["groups"].at[0, "feasible"]
    assert abs(count - 10_000 * share) < 3.5 * np.sqrt(count)
    assert (
        (tables["accepted"][["a", "b", "c"]].mean() - means).abs() < 3.5 * deviations / count**0.5
    ).all()


def test_the_best_point_is_near_the_optimum_and_reruns_thin_the_feasible(step):
    tables = step("replications")
    assert tables["best"].at[0, "score"] == pytest.approx(
        toy.depth(*tables["best"].loc[0, ["a", "b", "c"]]), abs=0.08
    )
    assert tables["best"].at[0, "score"] < 1.5
    first, _, worst = tables["relabelled"]["feasible"]
    assert worst < first


def test_the_cascade_and_the_classifiers_beat_chance(step):
    rates = step("classifiers")["classifiers"].set_index(["classifier", "training"])
    assert rates.loc[("Gaussian SVM", "Resampled"), ["tp_share", "tn_share"]].sum() > 1.4
    tables = step("cascade", candidates=20_000)
    assert (np.diff(tables["funnel"]["points"]) < 0).all()
    assert tables["groups"].at[1, "feasible_share"] > 15 * toy.posterior()[0]


def test_the_surrogates_proposal_is_confirmed_on_fresh_seeds(step):
    tables = step("surrogate")
    true = toy.depth(*tables["optima"][["a", "b", "c"]].to_numpy().T)
    assert (abs(tables["groups"]["mean"] - true) < 3.5 * tables["groups"]["error"]).all()
    assert true[0] < 1.35


def test_an_idle_parameter_is_dropped_first(step):
    tables = step("importance")
    assert (
        tables["importance"]["parameter"].iat[-1]
        == tables["elimination"].at[1, "dropped"]
        == "idle"
    )


def test_a_real_gap_between_islands_is_infeasible():
    def two_wells(parameters, _seed):
        return 10 * np.hypot(abs(parameters["x"]) - 0.6, parameters["y"])

    ranges = {"x": (-1, 1, 0.05), "y": (-1, 1, 0.05)}
    table = analysis.calibrate(two_wells, ranges, threshold=2, budget=500, step="islands").tables[
        "islands"
    ]
    assert len(table) == 2 and (table["inside_share"] > 0.9).all() and not table["gap_share"].any()
