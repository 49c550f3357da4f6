"""Reading people's outcomes, describing their clusters, and keeping their homes off the map."""

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy import stats

import analysis
from analysis.disclosure import Policy, release
from analysis.scan.input.guess import guess_scan
from analysis.scan.output.gini import gini
from tests.scan.simulated import simulated
from tests.scan.test_time import cautions, refusal, run


@pytest.mark.parametrize(
    "labels",
    [
        ["I", "II", "III", "IV"],
        ["Stage 2a", "stage 2B", "Stage 3", "STAGE 10"],
        ["In situ", "Localized", "Regional", "Distant"],
    ],
)
def test_stages_take_their_natural_order(labels):
    table, settings = simulated("ordinal", 1, effect=1)
    worded = table.assign(stage=np.array(labels)[table["stage"] - 1])
    pd.testing.assert_frame_equal(
        *(run(each, settings).tables["clusters"] for each in (table, worded))
    )


def test_an_unclear_order_is_asked_for_and_an_empty_category_is_noted():
    table, settings = simulated("ordinal", 1, effect=1)
    worded = table.assign(stage=np.array([*"pqab"])[table["stage"] - 1])
    assert "not evident" in refusal(worded, settings)
    assert "lacks b" in refusal(worded, settings, category_order=[*"pqa"])
    result = run(worded, settings, category_order=[*"pqzab"])
    assert "No one is in the category z, which is left out." in result.notices
    assert result.tables["clusters"]["llr"].equals(run(table, settings).tables["clusters"]["llr"])
    assert "often means unknown" in refusal(table.replace({"stage": {4: 9}}), settings)
    assert "one category" in refusal(table.assign(stage=2), settings)
    coded = run(table.replace({"stage": {4: 88}}), settings, unknown=[88])
    assert coded.tables["summary"].at[0, "cases"] == (table["stage"] < 4).sum()
    unknown = worded.assign(stage=worded["stage"].mask(table.index < 6, "Unknown"))
    assert "6 rows whose outcome is blank or unknown: 5.0%" in cautions(
        run(unknown, settings, model="multinomial")
    )


def test_survival_input():
    table, settings = simulated("exponential", 1, effect=1)
    usual = run(table, settings).tables["clusters"]
    status = table.assign(status=np.where(table["censored"], "Alive", "Dead")).drop(
        columns="censored"
    )
    guessed = guess_scan(status[["id", "x", "y", "months", "status"]])
    pd.testing.assert_frame_equal(run(status, guessed).tables["clusters"], usual)
    assert "All times are censored" in refusal(table.assign(censored=1), settings)
    assert "is unclear in data row" in refusal(
        table.assign(censored=table["censored"] + 1), settings
    )
    instant = run(table.assign(months=table["months"].mask(table.index < 9, 0)), settings)
    assert "is 0 in 9 rows" in cautions(instant)
    assert np.isfinite(instant.tables["null"]["llr"]).all()


def test_survival_curves_are_kaplan_meiers():
    table, settings = simulated("exponential", 1, effect=1)
    result = run(table.assign(months=np.ceil(table["months"])), settings)
    inside = table["id"].isin(result.tables["clusters"]["members"][0])
    for side, rows in (("inside", table[inside]), ("outside", table[~inside])):
        times = stats.CensoredData.right_censored(np.ceil(rows["months"]), rows["censored"] > 0)
        curve = result.tables["distributions"].query("cluster == 1 and side == @side")
        assert curve["share"].tolist() == pytest.approx(
            stats.ecdf(times).sf.evaluate(curve["value"])
        )
        median = curve["value"][curve["share"] <= 0.5].iloc[0]
        assert result.tables["clusters"][f"median_{side}"][0] == median


def test_logarithms_counts_and_scale():
    table, settings = simulated("normal", 1, effect=1)
    usual = run(table, settings).tables["clusters"]
    skewed = table.assign(value=np.exp(table["value"]))
    pd.testing.assert_frame_equal(run(skewed, settings, log=True).tables["clusters"], usual)
    assert "zero or negative" in refusal(table, settings, log=True)
    shifted = run(table.assign(value=1e9 + 1e3 * table["value"]), settings).tables["clusters"]
    assert shifted["llr"].tolist() == pytest.approx(usual["llr"].tolist())
    twice = [run(table.assign(n=2), settings, cases="n"), run(pd.concat([table] * 2), settings)]
    pd.testing.assert_frame_equal(*(each.tables["clusters"] for each in twice))
    assert "cannot do 'Adjust for'" in refusal(table, settings, covariates=["stage"])
    assert "Without effect in this kind of scan: 'Population'" in cautions(
        run(table, settings, population="weight")
    )


def test_individuals_are_drawn_and_exported_as_squares():
    table, settings = simulated("ordinal", 1, areas=2000, people=400, effect=1.5)
    result = run(table, settings)
    features, side = result.tables["features"], result.tables["summary"].at[0, "square"]
    assert features["observed"].sum() == 400
    assert features["observed"][features["observed"] >= 5].sum() >= 320
    assert ((features[["x", "y"]] / side) % 1).stack().tolist() == pytest.approx(
        [0.5] * 2 * len(features)
    )
    layer = analysis.cluster_layer(result)
    assert not (shapely.get_coordinates(layer.geometry) % side).any()
    assert not {"members", "centre", "name"} & {*layer}
    public = release(result, Policy(min_count=0, individuals=False))
    assert not any(table["id"][0] in each.to_csv() for each in public.tables.values())
    assert len(run(table, settings, display="points").tables["features"]) == table["id"].nunique()


def test_gini_is_half_the_mean_difference_of_the_ratios():
    cases, expected = np.array([0.2, 0.02, 0.3, 0.48]), np.array([0.1, 0.05, 0.2, 0.65])
    ratio = cases / expected
    differences = expected @ np.abs(ratio[:, None] - ratio) @ expected
    assert gini(cases[:3], expected[:3]) == pytest.approx(differences / 2)


@pytest.fixture(scope="module")
def two_spots():
    x, y = np.divmod(np.arange(144), 12)
    hot = (np.hypot(x - 3, y - 3) <= 1) | (np.hypot(x - 3, y - 7) <= 1)
    cases = np.random.default_rng(1).poisson(np.where(hot, 60, 30))
    table = pd.DataFrame({"id": np.arange(144), "x": x, "y": y, "people": 1000, "cases": cases})
    return table, {"id": "id", "x": "x", "y": "y", "cases": "cases", "population": "people"}, hot


def test_the_gini_size_gives_the_clusters_reported_up_to_that_size(two_spots):
    table, settings, hot = two_spots
    result = run(table, settings)
    sizes = result.tables["gini"]
    share = sizes["share"][sizes["best"]].item()
    assert sizes["gini"][sizes["best"]].item() == pytest.approx(sizes["gini"].max())
    limited = (
        run(table, settings, max_report_share=share).tables["clusters"].query("p_value <= 0.05")
    )
    pd.testing.assert_frame_equal(result.tables["gini_clusters"], limited)
    assert sorted(map(int, limited["members"].sum())) == np.flatnonzero(hot).tolist()


def test_borders_are_those_of_scanning_each_resample(two_spots):
    table, settings, hot = two_spots
    table = table.assign(cases=table["cases"] // 3)
    result = run(table, settings, "scan_borders", bootstraps=400)
    count = int((result.tables["clusters"]["p_value"] <= 0.05).sum())
    rng, total, held = np.random.default_rng(3), table["cases"].sum(), np.zeros(144)
    for _ in range(100):
        again = table.assign(cases=rng.multinomial(total, table["cases"] / total))
        for members in run(again, settings, replicates=9).tables["clusters"]["members"][:count]:
            held[list(map(int, members))] += 1 / 100
    ours = result.tables["borders"]["share"].to_numpy()
    assert ours == pytest.approx(held, abs=4 * np.sqrt(0.25 / 100 + 0.25 / 400))
    assert ours.sum() == pytest.approx(held.sum(), rel=0.2)
    assert ours[hot].min() > 0.6 > 0.1 > np.median(ours)


@pytest.mark.parametrize("kind", ["bernoulli", "ordinal", "exponential", "weighted"])
def test_borders_of_other_models_pick_out_the_planted_cluster(kind):
    table, settings = simulated(kind, 2, areas=30, people=1500, effect=0.9)
    result = run(table, settings, "scan_borders", bootstraps=30)
    hot = (result.tables["areas"][["x", "y"]] < 45).all(axis=1)
    share = result.tables["borders"]["share"]
    assert share[hot].mean() > 0.7 > 0.2 > share[~hot].mean()
