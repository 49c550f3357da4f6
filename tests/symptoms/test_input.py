"""Questionnaires as people code them, and the mistakes that they hold."""

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.results import Caution
from analysis.symptoms.guess import guess_roles
from tests.symptoms.simulated import low_and_high

RNG = np.random.default_rng(1)
CLEAN = low_and_high(RNG, RNG.random(200) < 0.4, 6, 0.6)
SCORED = CLEAN * RNG.integers(1, 4, CLEAN.shape)
ITEMS = list(CLEAN)
WORDS = dict(enumerate(["None", "Mild", "Moderate", "Severe"]))


def lca(table, **settings):
    return analysis.run("lca", table, **{"items": ITEMS, "classes": 2, "starts": 8} | settings)


def cautions(result):
    return " ".join(notice for notice in result.notices if isinstance(notice, Caution))


def changed(table, row, column, value):
    table = table.astype({column: object})
    table.loc[row, column] = value
    return table


def coded(no, yes):
    return CLEAN.map([no, yes].__getitem__)


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (CLEAN.astype(bool), {}),
        (CLEAN + 1, {}),
        (2 - CLEAN, {"present": 1}),
        (coded("Unchecked", "Checked"), {}),
        (coded("no", "YES").mask(RNG.random(CLEAN.shape) < 0.5, coded(" N", "1")), {}),
        (coded(None, "x"), {"blanks": "absent"}),
        (coded("", "Pain"), {"blanks": "absent"}),
        (coded("0 = No", "1 = Yes"), {}),
        (SCORED, {"cutoff": 1}),
        (SCORED + 1, {"cutoff": 2}),
        (SCORED.replace(WORDS), {"present": ["mild", "moderate", "severe"]}),
        (CLEAN[ITEMS[::-1]].rename(columns=str.upper)[[name.upper() for name in ITEMS]], {}),
    ],
)
def test_every_coding_of_yes_and_no_gives_the_same(table, settings):
    want, found = lca(CLEAN).tables, lca(table, **settings).tables
    pd.testing.assert_frame_equal(found["memberships"], want["memberships"])
    assert found["profiles"]["value"].equals(want["profiles"]["value"])


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (SCORED + 1, {}),
        (SCORED.replace(WORDS), {}),
        (SCORED.replace(WORDS | {0: None}), {"blanks": "absent"}),
        (SCORED.where(SCORED > 0), {"blanks": "absent"}),
        (SCORED.replace(dict(enumerate("dbac"))), {"order": list("dbac")}),
    ],
)
def test_every_coding_of_grades_gives_the_same(table, settings):
    want, found = lca(SCORED).tables, lca(table, **settings).tables
    assert found["profiles"]["value"].equals(want["profiles"]["value"])
    assert found["items"]["share"].tolist() == CLEAN.mean().tolist()


@pytest.mark.parametrize("spelling", [{}, WORDS])
def test_items_share_their_scale(spelling):
    table = SCORED.assign(s0=SCORED["s0"].clip(1), s1=(np.arange(200) < 10).astype(int))
    tables = lca(table.replace(spelling)).tables
    assert tables["items"]["share"][:2].tolist() == [1, 0.05]
    assert tables["profiles"]["value"][:2].tolist() == pytest.approx(table.mean()[:2] / 3)


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        (CLEAN.assign(s0=range(200)), {}, "'s0' has 200 different values, so it seems to be an id"),
        (CLEAN.assign(s0=range(200)), {"cutoff": 1}, "an id"),
        (CLEAN.assign(s0=[f"note {i % 90}" for i in range(200)]), {}, "free text"),
        (changed(CLEAN, 5, "s1", 9), {}, r"'s1' lies apart .* data row 6 \('9'\)"),
        (changed(CLEAN, 5, "s1", 11), {}, "lies apart"),
        (changed(CLEAN, 5, "s1", 2), {}, "lies apart"),
        (changed(SCORED + 2, 5, "s1", 7), {}, "lies apart"),
        (changed(SCORED, 5, "s1", -1), {"cutoff": 1}, "lies apart"),
        (changed(coded("No", "Yes"), 5, "s1", "Yse"), {}, r"unlike the others .* \('Yse'\)"),
        (changed(SCORED, 5, "s1", "two"), {}, "unlike the others"),
        (CLEAN.assign(s5=CLEAN[ITEMS[:5]].sum(axis=1)), {}, "'s5' is the total"),
        (coded(None, "x"), {}, "If a blank means no symptom"),
        (CLEAN * 0, {}, "the same answer"),
        (SCORED.replace(WORDS), {"cutoff": 1}, "applies to no item"),
        (CLEAN, {"present": "ja"}, "No item has the answer 'ja'"),
        (CLEAN, {"min_prevalence": 0.9}, "Fewer than two symptoms occur in 90%"),
        (CLEAN, {"outcomes": "s0"}, "circular"),
        (CLEAN, {"names": ["a", "b", "c"]}, "do not fit 2 clusters"),
        (CLEAN.assign(id=np.arange(200) // 2), {"id": "id"}, "one row for each patient"),
        (CLEAN.assign(a=range(200), b=range(1, 201)), {"covariates": ["a", "b"]}, "'b' follows"),
        (CLEAN.assign(a=np.resize([3, 4, 6, -99], 200)), {"outcomes": "a"}, "'a = -99'"),
        (pd.concat([CLEAN * 0, CLEAN * 0 + 1]), {"classes": 3}, "only 2 different sets"),
    ],
)
def test_bad_input_gets_its_cause(table, settings, cause):
    with pytest.raises(analysis.InputError, match=cause):
        lca(table, **settings)


def test_stated_rules():
    table = changed(changed(CLEAN.assign(s5=1, s6=CLEAN["s0"]), 0, "s1", 9), 1, "s2", "Refused")
    table.loc[2] = None
    result = lca(table, items=list(table), missing=9)
    assert "same answer to s5: left out" in cautions(result)
    assert "Left out 1 patient who answered no item (data row 3)" in cautions(result)
    assert "'s0' and 's6' are the same" in cautions(result)
    assert result.tables["memberships"]["cluster"][:4].isna().tolist() == [0, 0, 1, 0]
    modes = analysis.run("clustering", table, items=list(table), missing=9, clusters=2)
    assert modes.tables["memberships"]["cluster"][:4].isna().tolist() == [1, 1, 1, 0]
    assert "2 patients with a blank" in cautions(modes)
    assert "2 is read as having the symptom" in cautions(lca(CLEAN + 1))
    assert "none is a zero" in cautions(lca(SCORED.where(SCORED > 0)))
    assert cautions(lca(CLEAN)) == cautions(lca(SCORED)) == ""


def test_covariates_with_codes():
    other = {
        "race": [1, 2, 3, 3],
        "score": [1, 2, 3, 4],
        "age": [40, 60, 99, 85],
        "qol": [3, 5, 6, -99],
    }
    table = CLEAN.assign(**{name: np.resize(values, 200) for name, values in other.items()})
    result = lca(table, outcomes=list(other), missing=[-99, "age = 99"])
    means = result.tables["means"].groupby("variable")
    assert means["term"].first().to_dict() == dict.fromkeys(other, "mean") | {"race": "3"}
    assert means["patients"].sum()[["age", "qol", "score"]].tolist() == [150, 150, 200]
    assert "'score' is taken as an amount" in cautions(result)
    assert len(lca(table, outcomes="score", categories="score").tables["means"]) == 8


def test_a_tick_sheet_keeps_its_last_patients(tmp_path):
    order = np.argsort(-CLEAN.sum(axis=1))
    sheet = coded("", "X").loc[order].assign(id=[f"P{i}" for i in range(200)])[["id", *ITEMS]]
    (tmp_path / "t.csv").write_text(sheet.to_csv(index=False) + "Source: ward 7\n")
    assert len(analysis.read_table(tmp_path / "t.csv").data) == 200
    coded(0, "x").to_csv(tmp_path / "x.csv", index=False)
    with pytest.raises(analysis.InputError, match="such as x or"):
        lca(analysis.read_table(tmp_path / "x.csv"))


def test_the_guess_leaves_out_background_and_totals():
    others = ("Gender", "cancer_type", "diabetes", "ECOG", "n_symptoms", "form_1_complete", "extra")
    table = CLEAN.assign(record_id=range(200), age_at_diagnosis=RNG.integers(30, 90, 200))
    table = table.assign(**{name: RNG.integers(2, size=200) for name in others}, State="Iowa")
    assert guess_roles(table) == {
        "items": ITEMS,
        "id": "record_id",
        "covariates": ["age_at_diagnosis", "Gender"],
        "area": "State",
        "atlas": "us_states",
    }


def test_mixed_questionnaires_keep_each_scale():
    def prevalences(table, **settings):
        return lca(table, **settings).tables["items"]["share"].tolist()

    want = CLEAN.mean().tolist()
    assert prevalences((2 - CLEAN).assign(s5=SCORED["s5"] + 1), present=1) == want
    skipped = changed(SCORED + 1, CLEAN["s0"].idxmin(), "s0", None)
    assert prevalences(skipped, blanks="absent") == want
    often = dict(enumerate(["Never", "Occasionally", "Sometimes", "Often"]))
    both = SCORED[ITEMS[:3]].replace(WORDS).join(SCORED[ITEMS[3:]].replace(often))
    assert lca(both).tables["profiles"]["value"].equals(lca(SCORED).tables["profiles"]["value"])
    products = SCORED * np.resize([1, 2, 3, 4, 3, 2, 1], SCORED.shape)
    assert prevalences(products, cutoff=1) == want
    assert prevalences(SCORED.replace({3: 7}), cutoff=1, order=range(11)) == want


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,d\nx,,x,x\nx,x,,\n,x,x,\nx,,,\n,,x,\n",
        "id,age,a,b,c\nAB,3,yes,no,no\nCD,4,no,yes,no\nEF,5,no,no,no\nGH,,yes,,\nIJ,,,yes,\n",
        "id,state,n,a,b\nA,IA,1,2,3\nB,IA,1,2,3\nC,IA,1,2,3\nD,IA,1,2,3\nE,IA,Suppressed,,\n",
    ],
)
def test_sparse_last_rows_are_records(text, tmp_path):
    (tmp_path / "t.csv").write_text(text + "Provisional data\n")
    assert len(analysis.read_table(tmp_path / "t.csv").data) == 5
