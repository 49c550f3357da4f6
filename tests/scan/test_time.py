"""Dates, steps, populations over time, adjustments and the replay."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import PoissonRegressor

import analysis
from analysis.results import Caution
from analysis.scan.input.guess import guess_scan
from tests.scan.simulated import simulated


def run(table, settings, method="scan", **more):
    return analysis.run(method, table, **settings | {"replicates": 99} | more)


def refusal(table, settings, **more):
    with pytest.raises(analysis.InputError) as error:
        run(table, settings, **more)
    return str(error.value)


def cautions(result):
    return " ".join(each for each in result.notices if isinstance(each, Caution))


@pytest.fixture(scope="module")
def daily():
    return simulated("permutation", 2, areas=12, steps=30, people=900, effect=1.2)


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%Y%m%d", "%Y-%m-%d %H:%M", None]
)
def test_a_line_list_in_any_spelling_gives_the_clusters_of_its_counts(daily, spelling):
    table, settings = daily
    people = table.loc[table.index.repeat(table["cases"]), ["id", "x", "y", "day"]]
    people = people.sample(frac=1, random_state=0).rename(columns={"day": "Onset"})
    moments = pd.to_datetime(people["Onset"]) + pd.to_timedelta(np.arange(len(people)) % 24, "h")
    people["Onset"] = moments.dt.strftime(spelling) if spelling else moments
    guessed = guess_scan(people)
    assert (guessed["model"], guessed["timing"]) == ("permutation", "prospective")
    ours = run(people, guessed).tables["clusters"]
    counted = run(table, settings, timing="prospective", max_duration=15).tables["clusters"]
    pd.testing.assert_frame_equal(ours, counted)


def test_rows_without_a_usable_date_are_counted_or_named(daily):
    table, settings = daily
    blank = table.assign(day=table["day"].mask(table.index < 3))
    lost = table["cases"][:3].sum()
    assert f"3 rows without a date (cases: {lost})" in cautions(run(blank, settings))
    result = run(table, settings, start="2024-03-01", end="2024-03")
    assert "120 rows dated outside the study period, 2024-03-01 to 2024-03-31" in cautions(result)
    assert (
        result.tables["steps"]["observed"].sum() == table["cases"][table["day"] >= "2024-03"].sum()
    )
    wrong = table.assign(day=table["day"].mask(table.index == 4, "2024-02-31"))
    assert "not a date or period in data row 5 ('2024-02-31')" in refusal(wrong, settings)
    stray = table.assign(day=table["day"].mask(table.index == 4, "1900-01-01"))
    assert "1900-01-01 to 2024-03-20" in refusal(stray, settings)
    assert "No row falls in the study period" in refusal(table, settings, start="2025")
    assert "can last 27 at most" in refusal(table, settings, max_duration=28)


def test_steps_are_counted_back_and_a_remainder_joins_the_first(daily):
    steps = run(*daily, time_unit="week").tables["steps"]
    assert steps["start"].tolist() == ["2024-02-20", "2024-02-29", "2024-03-07", "2024-03-14"]
    assert steps["end"].iat[-1] == "2024-03-20"
    assert run(*daily, time_unit="month").tables["steps"]["end"].tolist() == ["2024-02", "2024-03"]


def test_a_census_is_interpolated_day_by_day():
    table = pd.DataFrame({"id": [*"ab"] * 6, "x": [0, 9] * 6, "y": 0, "cases": 5})
    table["year"] = np.arange(1998, 2004).repeat(2)
    census = pd.DataFrame({"id": [*"abab"], "year": [1999, 1999, 2002, 2002]})
    census["people"] = [100, 400, 700, 300]
    settings = {"id": "id", "x": "x", "y": "y", "cases": "cases", "population": "people"}
    settings |= {"time": "year", "timing": "retrospective"}
    exposure = run({"data": table, "population": census}, settings).tables["exposure"]
    days, dates = pd.date_range("1998", "2003-12-31"), pd.to_datetime(["1999-07-01", "2002-07-01"])
    noon = days.to_julian_date() + 0.5
    lived = [
        pd.Series(np.interp(noon, dates.to_julian_date(), people)).groupby(days.year).sum()
        for people in ([100, 700], [400, 300])
    ]
    assert exposure["expected"].tolist() == pytest.approx(60 * np.ravel(lived) / np.sum(lived))
    assert "lacks some of its dates for area b" in refusal(
        {"data": table, "population": census[:3]}, settings
    )


def test_months_count_by_their_length():
    months = pd.period_range("2023-01", periods=24, freq="M")
    table = pd.DataFrame({"month": months.astype(str), "cases": 1000 * months.days_in_month})
    settings = {"time": "month", "cases": "cases", "timing": "temporal", "direction": "both"}
    assert run(table, settings).tables["clusters"].empty
    assert run(table.assign(people=5), settings, population="people").tables["clusters"].empty


def test_a_table_of_only_the_periods_with_cases_is_refused():
    table, settings = simulated("poisson", 1, steps=10, people=200)
    assert "list only those with cases" in refusal(table[table["cases"] > 0], settings)
    assert "list only those" in refusal(table[table["cases"] > 0], settings, timing="spatial")
    assert "not observed" in cautions(run(table[1:], settings))


@pytest.mark.parametrize(("trend", "degree"), [("linear", 1), ("quadratic", 2)])
def test_a_trend_is_that_of_a_poisson_regression(trend, degree):
    table, settings = simulated("poisson", 1, steps=21, people=9000)
    day = pd.factorize(table["day"])[0]
    table["cases"] = np.random.default_rng(1).poisson(table["people"] * np.exp(day / 15) / 5)
    plain = run(table, settings)
    assert "rate changes by +" in cautions(plain)
    assert plain.tables["clusters"]["p_value"][0] == 0.01
    result = run(table, settings, trend=trend)
    steps, powers = result.tables["steps"], np.vander(np.arange(21) / 20, degree + 1)[:, :-1]
    fit = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12).fit(
        powers, steps["observed"]
    )
    assert steps["expected"].tolist() == pytest.approx(fit.predict(powers))
    assert result.tables["clusters"]["llr"][0] < plain.tables["clusters"]["llr"][0] / 10


@pytest.mark.parametrize("kind", ["poisson", "permutation"])
def test_day_of_week_is_the_same_as_a_covariate(kind):
    table, settings = simulated(kind, 1, steps=23, people=2000, effect=0.5)
    table["weekday"] = pd.to_datetime(table["day"]).dt.day_of_week
    one, other = run(table, settings, weekday=True), run(table, settings, covariates=["weekday"])
    assert one.tables["clusters"]["llr"][0] == pytest.approx(other.tables["clusters"]["llr"][0])
    assert one.tables["clusters"]["llr"][0] != pytest.approx(
        run(table, settings).tables["clusters"]["llr"][0]
    )


def test_each_clusters_curve_adds_up_to_it(daily):
    result = run(*daily)
    for _, cluster in result.tables["clusters"].iterrows():
        curve = result.tables["curves"].query(
            "cluster == @cluster.cluster and @cluster.first_step <= step <= @cluster.last_step"
        )
        assert curve[["observed", "expected"]].sum().tolist() == pytest.approx(
            cluster[["observed", "expected"]].tolist()
        )


@pytest.mark.parametrize("kind", ["permutation", "poisson", "ordinal"])
def test_the_replay_is_the_scan_of_the_data_up_to_each_date(kind):
    table, settings = simulated(kind, 2, areas=12, steps=30, people=2500, effect=1.2)
    settings |= {"timing": "prospective", "max_duration": 6, "alert": 50}
    result = run(table, settings, "scan_replay", replays=14)
    replay = result.tables["replay"].query("cluster == 1").set_index("as_of")
    assert len(replay) == 14
    for date in replay.index[[0, 6, 13]]:
        then = run(table[table["day"] <= date], settings).tables["clusters"].iloc[0]
        assert replay.loc[date, "members"] == then["members"]
        assert replay.loc[date, ["llr", "p_value"]].tolist() == pytest.approx(
            [then["llr"], then["p_value"]]
        )
    statuses = replay["status"][replay["signal"]].tolist()
    assert statuses[0] == "new"
    assert {*statuses[1:]} <= {"ongoing", "grown"}
    assert not replay["signal"][replay.index < "2024-03-11"].any()  # the outbreak's first day
