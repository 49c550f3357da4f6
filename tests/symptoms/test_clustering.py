"""The five algorithms, their scores and the tree, against the libraries and brute force."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from kmodes.kmodes import KModes
from scipy.stats import multivariate_normal, norm
from sklearn import cluster, metrics

import analysis
from analysis.symptoms import algorithms, silhouette
from analysis.symptoms.settings import ALGORITHMS
from analysis.symptoms.tree import tetrachoric
from tests.symptoms.simulated import low_and_high, patients


def run(method, table, **settings):
    return analysis.run(method, table, **{"items": list(table)} | settings).tables


@pytest.mark.parametrize("seed", range(6))
def test_kmodes_finds_the_least_cost_of_all_modes(seed):
    table, _ = patients(np.random.default_rng(seed), 80, 5, 3, spread=0.6)
    distances = (table.to_numpy()[:, None] != list(product((0, 1), repeat=5))).sum(axis=2)
    least = min(distances[:, each].min(axis=1).sum() for each in combinations(range(32), 3))
    assert run("clustering", table, clusters=3)["fit"].at[0, "mismatches"] == least


@pytest.mark.parametrize("levels", [2, 4])
def test_the_fast_search_alone_costs_no_more_than_kmodes(levels):
    table, _ = patients(np.random.default_rng(levels), 3500, 20, 4, levels, spread=0.5)
    assert len(table.drop_duplicates()) > 3000 > algorithms.MOST_FOR_KMODES
    tables = run("clustering", table, clusters=4)
    modes = table.groupby(tables["memberships"]["cluster"]).transform(lambda x: x.mode().iat[0])
    assert tables["fit"].at[0, "mismatches"] == (table != modes).sum().sum()
    assert tables["fit"].at[0, "mismatches"] <= KModes(4).fit(table).cost_


@pytest.mark.parametrize("name", list(ALGORITHMS)[1:])
def test_algorithms_equal_scikit_learn_on_sorted_rows(name):
    table, _ = patients(np.random.default_rng(1), 300, 10, 3, spread=2)
    table = table.sort_values(list(table), ignore_index=True)
    peer = {
        "kmeans": cluster.KMeans(3, n_init=50, random_state=0),
        "birch": cluster.Birch(n_clusters=3),
        "spectral": cluster.SpectralClustering(
            3, gamma=1 / table.var(ddof=0).sum(), random_state=0
        ),
        "agglomerative": cluster.AgglomerativeClustering(3),
    }[name]
    ours = run("clustering", table, clusters=3, algorithm=name)["memberships"]["cluster"]
    assert metrics.adjusted_rand_score(ours, peer.fit_predict(table.to_numpy(float))) == 1


@pytest.mark.parametrize(("items", "levels"), [(4, 2), (32, 2), (70, 2), (6, 3)])
def test_silhouettes_equal_scikit_learn(items, levels):
    table, _ = patients(np.random.default_rng(items), 250, items, 3, levels, spread=0.8)
    table.iloc[:9] = 0
    tables = run("clustering", table, clusters=4)
    labels, ill = tables["memberships"]["cluster"].to_numpy(int), table.any(axis=1).to_numpy()
    points, metric = (
        (table.to_numpy(bool), "jaccard") if levels == 2 else (table.to_numpy(), "hamming")
    )
    fit = tables["fit"].iloc[0]
    assert fit["silhouette"] == pytest.approx(
        metrics.silhouette_score(points, labels, metric=metric)
    )
    if levels == 2:
        without = metrics.silhouette_score(points[ill], labels[ill], metric=metric)
        assert fit["silhouette_with_symptoms"] == pytest.approx(without)


def test_a_sampled_silhouette_states_its_error(monkeypatch):
    table, _ = patients(np.random.default_rng(2), 12_000, 20, 3, spread=0.7)
    exact = run("clustering", table, clusters=3)["fit"].iloc[0]
    monkeypatch.setattr(silhouette, "MOST_EXACT", 100)
    sampled = run("clustering", table, clusters=3)["fit"].iloc[0]
    assert exact["silhouette_error"] == 0
    assert (
        0
        < abs(sampled["silhouette"] - exact["silhouette"])
        < 3 * sampled["silhouette_error"]
        < 0.01
    )
    with pytest.raises(analysis.InputError, match="at most 8,000. There are 12,000"):
        run("clustering", table, clusters=3, algorithm="spectral")


def test_agreement_equals_scikit_learn():
    table, _ = patients(np.random.default_rng(3), 300, 9, 3, blanks=0.01, spread=0.9)
    tables = run("symptom_comparison", table, clusters=3, most_clusters=3, against="birch")
    both = (
        pd.DataFrame(
            {
                "class": run("lca", table, classes=3)["memberships"]["cluster"],
                "birch": run("clustering", table, clusters=3, algorithm="birch")["memberships"][
                    "cluster"
                ],
            }
        )
        .dropna()
        .astype(int)
    )
    matched = max(
        (
            np.array(order)[both["birch"] - 1]
            for order in product((1, 2, 3), repeat=3)
            if len({*order}) == 3
        ),
        key=lambda labels: (labels == both["class"]).sum(),
    )
    found = tables["agreement"].iloc[0]
    assert found["agreement_share"] == pytest.approx((matched == both["class"]).mean())
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(both["class"], matched))
    assert found["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(*both.T.to_numpy()))
    assert (
        tables["cross"]["patients"].tolist() == pd.crosstab(both["class"], matched).stack().tolist()
    )
    ranked = tables["ranking"].query("clusters == 3").dropna(subset="rank")
    assert len(ranked) == 5
    assert ranked["silhouette"].is_monotonic_decreasing


def test_the_order_of_the_rows_changes_nothing():
    rng = np.random.default_rng(4)
    table, _ = patients(rng, 200, 7, 3, blanks=0.01, spread=0.6)
    roles = {"items": list(table), "id": "id", "covariates": "x", "outcomes": "x", "clusters": 3}
    table = table.assign(id=range(200), x=rng.normal(size=200))
    shuffled = table.sample(frac=1, random_state=1)
    jobs = [("clustering", {"algorithm": name}) for name in ALGORITHMS]
    jobs += [
        (name, {"classes": 3, "replicates": 9})
        for name in ("lca", "symptom_stability", "symptom_tree")
    ]
    for method, settings in jobs:
        first, second = (run(method, each, **roles, **settings) for each in (table, shuffled))
        for name in first:
            a, b = first[name], second[name]
            if name == "memberships":
                a, b = (
                    each.drop(columns="row").sort_values("id", ignore_index=True) for each in (a, b)
                )
            pd.testing.assert_frame_equal(a, b, check_exact=True)


@pytest.mark.parametrize("algorithm", ["lca", "kmodes", "agglomerative"])
def test_real_clusters_are_stable_and_noise_is_not(algorithm):
    rng = np.random.default_rng(5)
    real, noise = (low_and_high(rng, rng.random(200) < 0.5, 12, gap) for gap in (0.7, 0))
    settings = {"algorithm": algorithm, "replicates": 19}
    assert (
        run("symptom_stability", real, clusters=2, **settings)["stability"]["overlap"].min() > 0.9
    )
    assert (
        run("symptom_stability", noise, clusters=4, **settings)["stability"]["overlap"].max() < 0.7
    )


@pytest.mark.parametrize(
    ("h", "k", "r"), [(0, 0, 0.5), (-1, 0.7, -0.4), (1.5, 1.2, 0.9), (0, -2, 0.1)]
)
def test_tetrachoric_inverts_the_bivariate_normal(h, k, r):
    shares = [multivariate_normal.cdf([h, k], cov=[[1, r], [r, 1]]), norm.cdf(h), norm.cdf(k), 1]
    assert tetrachoric(*1e6 * np.array(shares)[:, None]) == pytest.approx(r, abs=1e-3)


def test_the_tree_finds_planted_groups_of_symptoms():
    rng = np.random.default_rng(6)
    liability = np.tile(rng.normal(size=(500, 2)), 3) + rng.normal(size=(500, 6))
    table = pd.DataFrame(liability > [-1, -1, 0, 0, 1.5, 1.5], columns=list("abcdef"))
    tree = run("symptom_tree", table, replicates=19)["tree"].set_index("members")
    assert tree["support_share"][["a; c; e", "b; d; f"]].min() == 1
    likeness = run("symptom_tree", table, replicates=9, similarity="jaccard")["likeness"]
    for item, other, found in likeness.to_numpy():
        assert found == pytest.approx(metrics.jaccard_score(table[item], table[other]))
