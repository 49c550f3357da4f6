"""The search: its posterior, its journal, and tables of runs from elsewhere."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import InputError, Runner
from analysis.breast import ensemble
from analysis.breast.registry import Registry
from analysis.calibration.guess import guess_runs
from analysis.calibration.search import schedule
from tests.calibration import toy


def calibrate(score=toy.score, **settings):
    return analysis.calibrate(
        score, toy.RANGES, **{"threshold": toy.THRESHOLD, "budget": 120} | settings
    )


def test_weighted_runs_give_the_posterior_and_unweighted_ones_do_not():
    share, means, deviations = toy.posterior()
    tables = calibrate(budget=1800).tables
    feasible, summary = tables["feasible"], tables["summary"].iloc[0]
    values, weights = feasible[["a", "b", "c"]].to_numpy(), feasible["weight"].to_numpy()
    error = 3.5 / np.sqrt(summary["effective"])
    assert summary["effective"] > 10 * share * 1800
    assert summary["uniform_share"] == pytest.approx(share, rel=error)
    assert np.abs((weights @ values - means) / deviations).max() < error
    assert np.sqrt(weights @ (values - means) ** 2) == pytest.approx(deviations, rel=error / 2**0.5)
    assert tables["parameters"]["mean"][:3].tolist() == pytest.approx(weights @ values)
    surest = feasible[feasible["wave"] == summary["waves"] - 1]
    assert not surest["weight"].any() and surest["a"].std() < 0.7 * deviations[0]
    assert (feasible["b"] % 0.5 == 0).all() and feasible["a"].between(0, 1).all()


def test_an_ensemble_covers_the_parameters_that_made_its_targets():
    truth = {"lmp_share": 0.35, "in_situ_size": 0.9, "onset_proportion": 0.95, "onset_lag": 2.5}
    truth |= {"five_nodes": 0.03, "growth_mean": 0.14, "growth_variance": 0.035, "four_nodes": 0}
    targets = analysis.run("breast_model", seed=99, **truth).tables["rates"].head(26)
    tables = analysis.run("calibration", targets, budget=1000).tables
    found = tables["parameters"].set_index("parameter").loc[list(truth)]
    assert pd.Series(truth).between(found["lower"], found["upper"]).all()
    # The ranges alone would cover them too, so the ensemble must also have left the published fit.
    assert found.at["five_nodes", "mean"] == pytest.approx(0.03, abs=0.003)
    assert found.at["growth_variance", "lower"] > 0.012
    assert found.at["lmp_share", "mean"] < 0.39


def test_the_bundled_runs_are_what_the_model_gives_and_meet_the_target():
    runs = pd.read_parquet(ensemble.RUNS).sample(60, random_state=0)
    registry = Registry.of({}, analysis.BreastSettings())
    again = [
        registry(row[list(ensemble.NAMES)].to_dict(), row["seed"]) for _, row in runs.iterrows()
    ]
    assert (runs["score"] == again).mean() > 0.9  # another machine's exp() may move a tumour

    result = analysis.run("calibration", reuse=True)
    assert any("bundled" in each for each in result.notices)
    feasible = result.tables["feasible"]
    assert len(result.tables["runs"]) == 4600
    assert (
        len(feasible.drop_duplicates(list(ensemble.NAMES))) >= 200 and feasible["score"].max() <= 10
    )
    saved = pd.read_csv(ensemble.ENSEMBLE)
    assert saved.to_numpy() == pytest.approx(
        feasible.query("weight > 0")[saved.columns].to_numpy(), rel=1e-3
    )
    other = analysis.run("calibration", reuse=True, women=50_000, budget=40)
    assert not any("bundled" in each for each in other.notices)


@pytest.mark.parametrize("budget", [40, 41, 149, 4600, 100_000])
def test_the_waves_spend_the_budget_and_later_rounds_keep_the_earlier(budget):
    one, two = (list(schedule(budget, rounds)) for rounds in (1, 2))
    assert sum(size for *_, size in two) == 2 * budget and two[: len(one)] == one
    assert len({name for name, *_ in two}) == len(two)


def test_an_interrupted_search_loses_no_run_and_ends_the_same(tmp_path):
    seeds, journal = [], tmp_path / "runs.sqlite"

    def counted(parameters, seed):
        seeds.append(seed)
        return toy.score(parameters, seed)

    def stop(_done, _doing):
        if len(seeds) == 130:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        calibrate(counted, budget=250, journal=journal, runner=Runner(progress=stop, in_flight=1))
    resumed = calibrate(counted, budget=250, journal=journal).tables["runs"]
    assert seeds[:130] == resumed["seed"][:130].tolist() and len(seeds) == len(resumed)
    assert resumed.equals(calibrate(budget=250).tables["runs"])
    longer = calibrate(counted, budget=250, rounds=2, journal=journal).tables["runs"]
    assert len(seeds) == len(longer) > 450 and longer.head(len(resumed)).equals(resumed)
    calibrate(counted, threshold=3, journal=journal)
    assert len(seeds) > len(longer) + 100


def test_the_result_does_not_depend_on_the_workers():
    chosen = analysis.BreastCalibration(budget=40, women=100_000)
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(1) as thread, ProcessPoolExecutor(1, spawn) as process:
        one, other = (
            analysis.METHODS["calibration"].run(None, chosen, Runner(pool)).tables["runs"]
            for pool in (thread, process)
        )
    assert one.equals(other)


@pytest.mark.parametrize("score", [toy.score, lambda *_: 5.0, lambda *_: np.nan])
def test_a_search_that_finds_nothing_says_so_and_keeps_its_runs(score):
    result = calibrate(score, threshold=-3, budget=220)
    assert result.tables["feasible"].empty and len(result.tables["runs"]) == 198
    assert "No run scored -3 or less" in result.notices[-1]
    assert result.tables["parameters"]["mean"].isna().all()
    with pytest.raises(InputError, match="Continue the search first"):
        calibrate(score, threshold=-3, step="cascade")


def scored(points, rng):
    return points.assign(
        score=[toy.score(row, rng.integers(2**32)) for _, row in points.iterrows()]
    )


def uniform_runs(count, rng):
    points = {"a": rng.random(count), "b": rng.integers(0, 21, count) / 2}
    return scored(pd.DataFrame(points | {"c": rng.uniform(-1, 1, count), "held": 7}), rng)


def test_a_simulator_elsewhere_is_calibrated_through_tables():
    rng = np.random.default_rng(3)
    table = uniform_runs(300, rng)
    roles = {"score": "score", "threshold": toy.THRESHOLD, "batch": 300}
    for _ in range(3):
        tables = analysis.run("calibration", table, **roles).tables
        table = pd.concat([table, scored(tables["next_points"].assign(held=7), rng)])
        roles |= {"wave": "wave", "weight": "weight"}
    tables = analysis.run("calibration", table, **roles).tables
    assert tables["parameters"][["parameter", "step"]].values.tolist() == [
        ["a", 0],
        ["b", 0.5],
        ["c", 0],
    ]
    share, means, deviations = toy.posterior()
    assert tables["waves"]["feasible_share"].iat[-1] > 10 * share
    errors = (tables["parameters"]["mean"] - means) / deviations
    assert errors.abs().max() < 3.5 / np.sqrt(tables["summary"].at[0, "effective"])
    surest = analysis.run("calibration", table, **roles | {"aim": "best"}).tables["next_points"]
    assert (scored(surest.assign(held=7), rng)["score"] <= toy.THRESHOLD).mean() > 0.7

    # Without their weights, the same runs support no spread.
    bare = analysis.run("calibration", table[["a", "b", "c", "score"]], score="score", threshold=2)
    assert bare.tables["parameters"]["mean"].isna().all() and len(bare.tables["feasible"]) > 100


BOWL = pd.DataFrame(np.random.default_rng(1).random((400, 2)), columns=["a", "b"]).eval(
    "loss = ((a - 0.5) / 0.1) ** 2 + ((b - 0.3) / 0.1) ** 2"
)


def bowl(table, **settings):
    return analysis.run("calibration", table, **{"score": "loss", "threshold": 1} | settings)


def rescored(points):
    return points.eval("loss = ((a - 0.5) / 0.1) ** 2 + ((b - 0.3) / 0.1) ** 2")


@pytest.mark.parametrize("code", [999, 1e6, "failed", np.inf])
@pytest.mark.parametrize("where", ["index % 20 == 0", "a > 0.52"])
def test_failed_runs_neither_bend_the_surrogate_nor_come_back(code, where):
    table = BOWL.assign(loss=BOWL["loss"].astype(object).mask(BOWL.eval(where), code))
    points = rescored(bowl(table, aim="best").tables["next_points"])
    assert (points["loss"] <= 1).mean() > 0.9
    assert "index" in where or (points["a"] <= 0.52).mean() > 0.9


def test_waves_aimed_at_a_stricter_limit_stay_out_of_the_posterior():
    table = pd.concat([BOWL, rescored(bowl(BOWL).tables["next_points"])])
    roles = {"wave": "wave", "weight": "weight", "uniform": True}
    assert bowl(table, **roles).tables["feasible"].query("wave == 2")["weight"].all()
    laxer = bowl(table, **roles, threshold=9)
    assert "Not in the posterior: 100 runs aimed at a limit of 1" in " ".join(laxer.notices)
    assert laxer.tables["summary"].at[0, "uniform_share"] == pytest.approx(
        (BOWL["loss"] <= 9).mean()
    )


def test_labels_outputs_and_replicates_are_not_taken_at_face_value():
    table = BOWL.assign(sim_id=BOWL.index, random_seed=BOWL.index * 7 % 11, mae=BOWL["loss"] ** 0.5)
    table = table[["sim_id", "a", "b", "mae", "loss", "random_seed"]].eval("peak = a ** 2")
    table.insert(1, "cost_per_test", 10 ** (6 * np.random.default_rng(0).random(400)))
    assert guess_runs(table) == {"score": "loss", "parameters": ["cost_per_test", "a", "b", "peak"]}
    said = " ".join(bowl(table).notices)
    assert "another column: peak." in said and "orders of magnitude: cost_per_test." in said
    repeated = bowl(pd.concat([BOWL.head(60)] * 10), uniform=True, threshold=4).tables["summary"]
    assert repeated.at[0, "effective"] == pytest.approx(repeated.at[0, "feasible"])


RUNS = uniform_runs(30, np.random.default_rng(0))


def ranges(*row):
    return pd.DataFrame([row], columns=["Parameter", "Min", "Max", "Step"])


@pytest.mark.parametrize(
    ("tables", "settings", "message"),
    [
        (RUNS, {"threshold": None}, "highest score that counts"),
        (RUNS, {"score": None, "simulator": "own"}, "each run's score"),
        (RUNS.assign(score=np.nan), {}, "is empty"),
        (RUNS.assign(a=RUNS["a"].mask(RUNS.index == 3)), {}, "'a' is blank in data row 4"),
        (RUNS.assign(a=RUNS["a"].astype(object).mask(RUNS.index == 3, "x1")), {}, "not a number"),
        (RUNS.assign(loglik=1), {"score": "loglik"}, "rises as the fit improves"),
        (RUNS[["held", "score"]], {}, "0 parameters vary"),
        (RUNS, {"parameters": ["a", "score"]}, "cannot be a parameter too"),
        ({"data": RUNS, "ranges": ranges("z", 0, 1, 0)}, {}, "names z, but"),
        ({"data": RUNS, "ranges": ranges("a", 1, 0, 0)}, {}, "The range of 'a'"),
        ({"data": RUNS, "ranges": ranges("a", 0, 1, 0.3)}, {}, "do not lead from 0 to 1"),
        ({"data": RUNS, "ranges": ranges("a", 5, 6, 0)}, {}, "No run lies within"),
        (
            {"ranges": ranges("LMP share", 30, 50, 1)},
            {"score": None},
            "impossible value. LMP share",
        ),
        ({"ranges": ranges("lmp_dwell", 1, 2, 0)}, {"score": None}, "Give its range a step"),
    ],
)
def test_unusable_runs_and_ranges_are_named(tables, settings, message):
    with pytest.raises(InputError, match=message):
        analysis.run("calibration", tables, **{"score": "score", "threshold": 2} | settings)
