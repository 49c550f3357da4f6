"""The latent class engine against naive twins, and the error rates of its tests."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.differentiate import hessian
from scipy.special import expit, logsumexp

import analysis
from analysis.symptoms import em, latent, three_step
from analysis.symptoms.patterns import Patterns
from tests.symptoms.simulated import low_and_high, patients


def lca(table, method="lca", **settings):
    items = [name for name in table if name[0] == "s"]
    return analysis.run(method, table, items=items, **settings).tables


def naive_step(codes, model, edges):
    """The log-likelihood, and the model after one EM step, patient by patient."""
    joint = np.array(
        [
            np.log(model[-1])
            + sum(np.log(model[edges[j] + y]) for j, y in enumerate(row) if y >= 0)
            for row in codes
        ]
    )
    posterior = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    rows = [
        posterior[column == level].sum(axis=0) / posterior[column >= 0].sum(axis=0)
        for column, levels in zip(codes.T, np.diff(edges), strict=True)
        for level in range(levels)
    ]
    return logsumexp(joint, axis=1).sum(), np.array([*rows, posterior.mean(axis=0)])


@pytest.mark.parametrize(
    ("count", "items", "classes", "levels", "blanks"),
    [(300, 3, 2, 2, 0), (900, 30, 3, 2, 0.1), (60, 200, 2, 12, 0.02), (400, 7, 12, 4, 0.5)],
)
def test_steps_equal_the_naive_twin(count, items, classes, levels, blanks):
    rng = np.random.default_rng(items)
    codes = patients(rng, count, items, 2, levels, blanks)[0].fillna(-1).to_numpy(np.int8)
    patterns, _ = Patterns.of(codes, np.full(items, levels))
    starts = latent.random_models(rng, patterns, classes, 11)
    models = starts.copy()
    logliks, _ = em.climb(em.blocks(patterns), models, 1)
    for at in (1, 10):
        once = naive_step(codes, starts[at], patterns.edges)[1].clip(em.FLOOR)
        loglik, twice = naive_step(codes, once, patterns.edges)
        assert logliks[at] == pytest.approx(loglik, rel=1e-10)
        np.testing.assert_allclose(models[at], twice, atol=1e-9)
    later, _ = em.climb(em.blocks(patterns), models, 20)
    assert (later >= logliks - 1e-6).all()


def test_errors_equal_those_of_a_numerical_hessian():
    rng = np.random.default_rng(3)
    table = low_and_high(rng, rng.random(500) < 0.4, 4, 0.5).mask(rng.random((500, 4)) < 0.1)
    tables = lca(table, classes=2)
    yes = tables["probabilities"].query("answer == 'Yes'")
    answers, counts = np.unique(table.fillna(-1), axis=0, return_counts=True)

    def loglik(values):
        chances = values[1:].reshape(2, 4, -1)
        each = np.where(answers[:, None, :, None] == 1, chances, 1 - chances)
        each = np.where(answers[:, None, :, None] < 0, 1, each).prod(axis=2)
        share = values[0].ravel()
        return (counts @ np.log(each[:, 0] * share + each[:, 1] * (1 - share))).reshape(
            values.shape[1:]
        )

    best = np.append(tables["clusters"].at[0, "share"], yes["probability"])
    errors = np.diag(np.linalg.inv(-hessian(loglik, best, initial_step=0.01, maxiter=2).ddf)) ** 0.5
    found = np.append(tables["classification"].at[0, "error_share"], yes["error"])
    np.testing.assert_allclose(found, errors, rtol=1e-4)


def test_residuals_equal_pearson_on_each_pair():
    table, _ = patients(np.random.default_rng(4), 400, 5, 2, 3, 0.1, 0.8)
    tables = lca(table, classes=2)
    chances = tables["probabilities"].pivot(
        index=["item", "answer"], columns="cluster", values="probability"
    )
    for item, other, found in tables["residuals"].to_numpy():
        observed = pd.crosstab(table[item], table[other]).to_numpy()
        shares = np.diag(tables["clusters"]["share"])
        expected = (
            observed.sum() * chances.loc[item].to_numpy() @ shares @ chances.loc[other].to_numpy().T
        )
        assert found == pytest.approx(((observed - expected) ** 2 / expected).sum() / 4, rel=1e-6)


def test_unidentified_models_are_named():
    table, _ = patients(np.random.default_rng(5), 500, 4, 3, spread=0.7)
    with pytest.raises(analysis.InputError, match="not identified: it has 19 parameters"):
        lca(table, classes=4)
    result = analysis.run("lca", table, items=list(table), classes=[2, 3], clusters=3)
    assert result.tables["fit"]["identified"].tolist() == [True, False]  # Goodman's example
    assert any("not identified" in notice for notice in result.notices)
    assert result.tables["probabilities"]["error"].isna().all()


def test_threads_do_not_change_the_bits():
    table, _ = patients(np.random.default_rng(6), 200, 7, 3)
    settings = analysis.SymptomSettings(items=list(table), classes=[2, 3], replicates=9)
    alone = analysis.latent_classes(table, settings, analysis.Runner(ThreadPoolExecutor(1)))
    shared = analysis.latent_classes(table, settings, analysis.Runner(ThreadPoolExecutor(5)))
    for name in ("fit", "probabilities", "residuals"):
        pd.testing.assert_frame_equal(alone.tables[name], shared.tables[name], check_exact=True)


def test_the_bootstraps_hold_their_level_and_find_what_is_there():
    rng, ratios, pairs = np.random.default_rng(7), [], []
    for seed in range(100):
        table = low_and_high(rng, rng.random(250) < 0.5, 6, 0.5).mask(rng.random((250, 6)) < 0.05)
        tables = lca(table, classes=[3], clusters=2, replicates=9, seed=seed)
        ratios.append(tables["fit"].at[0, "p_bootstrap"])
        pairs.append(tables["residuals"]["p_adjusted"].min())
    for p in (ratios, pairs):  # binomial limits around 10% and 50%
        assert np.mean(np.less_equal(p, 0.1)) <= 0.17
        assert 0.35 <= np.mean(np.less_equal(p, 0.5)) <= 0.65
    table = low_and_high(rng, rng.random(600) < 0.5, 7, 0.5)
    assert lca(table, "lca_test", replicates=19)["tests"]["classes"].tolist() == [2, 3]
    table["s7"] = table["s0"] ^ (rng.random(600) < 0.25)
    worst = lca(table, "lca_diagnostics", clusters=2)["residuals"].iloc[0]
    assert worst[["item", "other", "p_adjusted"]].tolist() == ["s0", "s7", 0.01]


def test_three_steps_undo_the_bias_of_wrong_assignments():
    rng, slopes, gaps, naive, idle = np.random.default_rng(8), [], [], [], []
    for _ in range(150):
        x = rng.normal(size=1000)
        member = rng.random(1000) < expit(0.8 * x)
        table = low_and_high(rng, member, 7, 0.45)
        table = table.assign(x=x, y=rng.normal(member), kind=rng.choice(list("abc"), 1000))
        tables = lca(table, classes=2, starts=4, covariates=["x", "kind"], outcomes=["y", "kind"])
        slopes.append(tables["predictors"].loc[0, ["coefficient", "error"]])
        gaps.append(tables["differences"].at[0, "difference"])
        naive.append(table["y"].groupby(tables["memberships"]["cluster"]).mean().diff().iat[1])
        idle.append(tables["associations"].query("variable == 'kind'")["p_value"])
    slope, error = np.array(slopes, float).T
    assert slope.mean() == pytest.approx(0.8, abs=0.03)
    assert np.mean(np.abs(slope - 0.8) < 1.96 * error) >= 0.9
    assert np.mean(gaps) == pytest.approx(1, abs=0.03)
    assert np.mean(naive) < 0.85
    assert (np.mean(np.less(idle, 0.05), axis=0) <= 0.095).all()


def test_a_category_that_a_class_lacks_gets_no_odds_ratio():
    rng = np.random.default_rng(9)
    member = rng.random(600) < 0.5
    table = low_and_high(rng, member, 12, 0.9)
    table = table.assign(
        x=rng.normal(size=600), rare=(member & (rng.random(600) < 0.1)).astype(int)
    )
    odds = lca(table, classes=2, covariates=["x", "rare"])["predictors"]
    assert odds["odds_ratio"].isna().tolist() == [False, True]


def test_holm():
    found = three_step.holm(np.array([0.04, 0.01, np.nan, 0.011]))
    np.testing.assert_allclose(found, [0.08, 0.04, np.nan, 0.04])


def test_a_rare_outcome_is_not_significant_by_chance():
    rng = np.random.default_rng(10)
    table, _ = patients(rng, 250, 9, 3, spread=2)
    names = [f"o{number}" for number in range(400)]
    outcomes = pd.DataFrame(rng.random((250, 400)) < 0.03, columns=names)
    outcomes.iloc[0] = ~outcomes.any()
    tables = lca(table.join(outcomes), classes=3, outcomes=names)
    assert (tables["associations"]["p_value"] <= 0.05).mean() <= 0.06
    assert (tables["differences"].groupby("variable")["p_adjusted"].min() <= 0.05).mean() <= 0.06
    assert tables["means"].eval("lower <= 0.03 <= upper").mean() >= 0.94
