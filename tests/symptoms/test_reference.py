"""Beside the stored values of poLCA, kmodes and scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

import analysis
from analysis.symptoms.patterns import Patterns
from analysis.symptoms.silhouette import silhouettes

CASES = "alzheimer carcinoma ehd_depression election gss82 hads_oncology nhanes_phq9 sf12_oncology"
UNIDENTIFIED = {("carcinoma", 4), ("carcinoma", 5), ("gss82", 5), ("alzheimer", 5)}


@pytest.fixture(params=CASES.split())
def case(request, reference):
    folder = reference / "symptoms" / request.param
    expected = json.loads((folder / "expected.json").read_text())
    return folder, analysis.read_table(folder / "data.csv"), expected


def test_latent_classes_reach_polca(case):
    folder, table, expected = case
    for want in expected["lca"]:
        k = want["k"]
        hard = want.get("search_starts_within_0.01", 1) < 0.001 * want.get("search_starts", 1)
        settings = {"classes": k, "errors": "scores", "starts": 5000 if hard else None}
        tables = analysis.run("lca", table, items=expected["items"], **settings).tables
        fit = tables["fit"].iloc[0]
        assert fit["loglik"] == pytest.approx(want["loglik"], abs=1e-3)
        assert fit["parameters"] == want["n_parameters"]
        assert [fit["aic"], fit["bic"]] == pytest.approx([want["aic"], want["bic"]], abs=2e-3)
        assert fit["identified"] == ((folder.name, k) != ("gss82", 5))
        if k == 1 or (folder.name, k) in UNIDENTIFIED:
            continue
        assert fit["entropy"] == pytest.approx(want["relative_entropy"], abs=1e-3)
        assert fit["g2"] == pytest.approx(want["g2"], abs=0.05)
        theirs, errors = (
            np.hstack([want[key][item] for item in expected["items"]])
            for key in ("item_probabilities", "item_probabilities_se")
        )
        ours = tables["probabilities"]["probability"].to_numpy().reshape(k, -1)
        order = linear_sum_assignment(np.abs(ours[:, None] - theirs).sum(axis=2))[1]
        np.testing.assert_allclose(ours, theirs[order], atol=1e-3)
        assert (
            tables["clusters"]["patients"].tolist() == np.take(want["modal_sizes"], order).tolist()
        )
        if not want["probabilities_below_1e6"]:
            found = tables["probabilities"]["error"], tables["classification"]["error_share"]
            np.testing.assert_allclose(found[0], errors[order].ravel(), atol=2e-4)
            np.testing.assert_allclose(found[1], np.take(want["class_shares_se"], order), atol=2e-4)


@pytest.mark.parametrize("case", ["election", "nhanes_phq9", "sf12_oncology"], indirect=True)
def test_regression_reaches_polca(case):
    _, table, expected = case
    for want in expected["lca_with_covariates"]:
        roles = {"items": expected["items"], "covariates": want["terms"][1:]}
        tables = analysis.run(
            "lca_regression", table, **roles, classes=want["k"], errors="scores"
        ).tables
        assert tables["fit"].at[0, "loglik"] == pytest.approx(want["loglik"], abs=1e-3)
        assert tables["fit"].at[0, "parameters"] == want["n_parameters"]
        if want["k"] == 2:
            slopes, errors = (
                np.ravel(want[key][1:]) for key in ("coefficients", "coefficients_se")
            )
            np.testing.assert_allclose(
                tables["predictors"]["coefficient"].abs(), abs(slopes), atol=1e-3
            )
            np.testing.assert_allclose(tables["predictors"]["error"], errors, rtol=0.02)


def test_kmodes_costs_no_more_and_silhouettes_agree(case):
    folder, table, expected = case
    stored = pd.read_csv(folder / "kmodes_labels.csv")
    complete = table.data[expected["items"]].dropna()
    codes = np.column_stack([pd.factorize(complete[name], sort=True)[0] for name in complete])
    for want in expected["clustering"]["kmodes_cao"]:
        fit = analysis.run("clustering", table, items=expected["items"], clusters=want["k"]).tables[
            "fit"
        ]
        assert fit.at[0, "mismatches"] <= want["cost"]
        patterns, pattern = Patterns.of(codes.astype(np.int8), codes.max(axis=0) + 1)
        labels = stored[f"kmodes_{want['k']}"].groupby(pattern).first().to_numpy()
        found = {"silhouette_hamming": silhouettes(patterns, labels, False).mean}
        if "silhouette_jaccard" in want:
            jaccard = silhouettes(patterns, labels, True)
            found["silhouette_jaccard"] = jaccard.mean
            found["silhouette_jaccard_without_all_zero_rows"] = jaccard.with_symptoms
        for key in found.keys() & want.keys():
            assert found[key] == pytest.approx(want[key], abs=1e-10)
