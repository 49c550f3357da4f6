"""Rates, periods, smoothing and local statistics."""

import numpy as np
import pandas as pd
import pytest
from esda import G_Local, Moran_Local
from libpysal.weights import W
from scipy.optimize import minimize
from scipy.stats import chi2, gamma, nbinom

import analysis
from analysis.place import standards
from tests.spatial.simulated import ROLES, region

PLAIN = {"id": "id", "cases": "cases", "population": "population"}


def mapped(data, **settings):
    return analysis.run("disease_map", data, **PLAIN | settings)


def by_age(groups, years=(2020,), seed=1):
    index = pd.MultiIndex.from_product([list("abcd"), years, groups], names=["id", "year", "age"])
    rng = np.random.default_rng(seed)
    amounts = {
        "cases": rng.poisson(9, len(index)),
        "population": rng.integers(500, 5000, len(index)),
    }
    return pd.DataFrame(amounts, index).reset_index()


def test_the_standards_add_up():
    totals = {name: sum(standards.built_in(name).values()) for name in standards.STANDARDS}
    assert totals == {"us_2000": 1e6, "who": 1e6, "segi": 1e5, "european_2013": 1e5}


@pytest.mark.parametrize(
    ("groups", "standard", "weights"),
    [
        (["<1", "1-39", "40 to 84", "85+"], "us_2000", [13818, 555864, 414810, 15508]),
        (["15-24", "25-64"], "segi", [17, 45]),
        (["0-17", "18+"], "european_2013", [19300, 80700]),
        (["0-84", "85-89", "90+"], "european_2013", [97500, 1500, 1000]),
    ],
)
def test_direct_rates(groups, standard, weights):
    table = by_age(groups)
    found = mapped(table, covariates=["age"], standard=standard).tables["areas"]
    rates = (table["cases"] / table["population"]).to_numpy().reshape(4, -1)
    assert found["direct_rate"].tolist() == pytest.approx(1e5 * np.average(rates, 1, weights))
    own = pd.DataFrame({"weight": weights, "group": groups, "note": "made up"})
    again = mapped({"data": table, "standard": own}, covariates=["age"]).tables["areas"]
    assert again["direct_upper"].tolist() == pytest.approx(found["direct_upper"].tolist())


def test_groups_finer_than_the_standard_are_merged():
    table = by_age(["0", "1-4", "5-84", "85-89", "90+"])
    merged = table.replace({"0": "0-4", "1-4": "0-4", "85-89": "85+", "90+": "85+"})
    merged = merged.groupby(["id", "age"], as_index=False).sum()
    fine, coarse = (
        mapped(each, covariates=["age"], standard="who").tables for each in (table, merged)
    )
    assert fine["areas"]["direct_rate"].tolist() == pytest.approx(
        coarse["areas"]["direct_rate"].tolist()
    )
    coded = mapped(by_age([1, 2, 3]), covariates=["age"])
    assert "direct_rate" not in coded.tables["areas"]
    assert "may be codes" in " ".join(coded.notices)


def test_periods_with_one_population_and_a_suppressed_count():
    table = by_age(["0-49", "50+"], (2019, 2020, 2021))
    people = table.query("year == 2019")[["id", "age", "population"]]
    cases = table.drop(columns="population").astype({"cases": object})
    cases.loc[(cases["id"] == "d") & (cases["year"] == 2020), "cases"] = "Suppressed"
    data, roles = {"data": cases, "population": people}, {"time": "year", "covariates": ["age"]}
    whole, first, hidden = (
        mapped(data, **roles, period=year).tables for year in (None, 2019, "2020")
    )
    alone = mapped(table.query("year == 2019"), covariates=["age"]).tables
    pd.testing.assert_frame_equal(first["areas"], alone["areas"])
    assert hidden["left_out"]["id"].tolist() == whole["left_out"]["id"].tolist() == ["d"]
    crude = table.groupby("id")["cases"].sum() / (3 * people.groupby("id")["population"].sum())
    assert whole["areas"]["crude_rate"].tolist() == pytest.approx(1e5 * crude[:3].to_numpy())
    assert whole["breaks"].equals(first["breaks"])


def test_intervals_smoothing_and_exceedance():
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"id": range(300), "e": rng.lognormal(2, 1, 300)})
    risk = rng.gamma(8, 1.2 / 8, 300)
    table["cases"] = rng.poisson(table["e"] * risk)
    found = mapped(table, population=None, expected="e", threshold=1.3).tables["areas"]
    c, e = table["cases"], table["e"]
    assert found["sir_upper"].tolist() == pytest.approx(chi2.ppf(0.975, 2 * c + 2) / (2 * e))
    best = minimize(
        lambda v: -nbinom.logpmf(c, v[0], v[1] / (v[1] + e)).sum(), [5, 5], method="Nelder-Mead"
    ).x
    assert found["exceedance"].tolist() == pytest.approx(
        gamma.sf(1.3, c + best[0], scale=1 / (e + best[1])), abs=1e-4
    )
    errors = found[["sir", "eb_global", "eb_gamma"]].sub(risk, axis=0).pow(2).mean()
    assert errors[1:].max() < 0.5 * errors["sir"]


@pytest.mark.parametrize("smoother", ["eb_gamma", "eb_global", "eb_local"])
def test_equal_areas_exceed_nothing(smoother):
    data = region(np.random.default_rng(3), 50, 100, 0)
    data["data"] = data["data"].assign(cases=21, population=20.8)
    chance = mapped(data, population=None, expected="population", smoother=smoother).tables[
        "smoothing"
    ]["exceedance"]
    assert chance.between(0.4, 0.7).all()


def test_local_statistics_equal_esda():
    data = region(np.random.default_rng(4), 60, 600)
    data["data"].loc[data["data"]["x"] < 35, "cases"] *= 4
    found = mapped(data, **ROLES).tables["local"]
    pairs = pd.concat(
        [data["neighbours"], data["neighbours"].set_axis(["neighbour", "id"], axis=1)]
    )
    links = pairs.groupby("id")["neighbour"].agg(list).to_dict()
    theirs = Moran_Local(found["z"], W(links), permutations=0)
    assert found["local_moran"].tolist() == pytest.approx(theirs.Is)
    stars = G_Local(found["z"] + 10, W(links), "B", permutations=0, star=True)
    assert found["getis_ord"].tolist() == pytest.approx(stars.Zs)
    rng, z = np.random.default_rng(1), found["z"].to_numpy()
    for at in found["p_moran"].argsort()[:3]:
        lags = rng.permuted(np.tile(np.delete(z, at), (20_000, 1)), axis=1)[
            :, : len(links[found["id"][at]])
        ].mean(1)
        tail = np.mean(lags >= found["lag"][at])
        assert found["p_moran"][at] >= 2 * min(tail, 1 - tail) - 0.006
    assert (data["data"]["x"][found["spot"] == "hot"] < 40).all() and (found["spot"] == "hot").any()


@pytest.mark.parametrize("uneven", [False, True])
def test_flags_hold_their_level(uneven):
    """Areas that differ at random are unlike the average, but make no spots."""
    rng, false = np.random.default_rng(5), []
    data = region(rng, 80, 400, 2)
    people = data["data"]["population"]
    for _ in range(100):
        weights = people * (rng.gamma(4, size=80) if uneven else 1)
        data["data"]["cases"] = rng.multinomial(2000, weights / weights.sum())
        tables = mapped(data, replicates=3999).tables
        flags = (tables["local"]["moran"], tables["local"]["spot"], tables["tests"]["flag"])
        false.append([(each != "").any() for each in flags[: 3 - uneven]])
    assert np.mean(false, axis=0).max() <= 0.1


@pytest.mark.parametrize("scheme", ["quantiles", "equal", "natural"])
def test_classifications(scheme):
    levels = np.repeat([10, 20, 30, 60, 100, 200], 5) + np.tile(range(5), 6)
    table = pd.DataFrame({"id": range(30), "cases": levels, "population": 1e5})
    breaks = mapped(table, measure="crude_rate", classification=scheme).tables["breaks"]["at"]
    sizes = np.bincount(np.digitize(levels, breaks), minlength=6).tolist()
    assert sizes == ([15, 5, 5, 0, 0, 5] if scheme == "equal" else [5] * 6)


@pytest.mark.parametrize(
    "labels", [[0, 15, 45, 65], ["0", "15", "45", "65+"], ["<15", "15-44", "45-64", ">64"]]
)
def test_other_spellings_of_age_groups(labels):
    want, found = (
        mapped(by_age(each), covariates=["age"]).tables["areas"]["direct_rate"].tolist()
        for each in (["0-14", "15-44", "45-64", "65+"], labels)
    )
    assert found == pytest.approx(want)


@pytest.mark.parametrize(
    ("case_years", "people_years", "time"),
    [
        (range(2015, 2020), None, None),
        (range(2015, 2020), [2017], None),
        (range(2015, 2020), [2017], "dx_year"),
        ([2019], range(2015, 2020), None),
        (range(2016, 2018), range(2015, 2020), "dx_year"),
    ],
)
def test_the_denominator_has_the_cases_years_and_sex(case_years, people_years, time):
    def rows(years, heading, sexes, **amounts):
        index = pd.MultiIndex.from_product(
            [list("abc"), years, sexes], names=["id", heading, "Sex"]
        )
        return pd.DataFrame(amounts, index).reset_index()

    people = rows(people_years or [0], "yr", ["female", "male"], population=1e5)
    data = {
        "data": rows(case_years, "dx_year", ["Female"], cases=10),
        "population": people if people_years else people.drop(columns="yr"),
    }
    assert mapped(data, time=time).tables["areas"]["crude_rate"].tolist() == pytest.approx([10] * 3)


def test_a_year_without_rows_and_levels_of_area():
    people = by_age(["0+"], (2018, 2019, 2020)).assign(population=1e5)
    cases = people.query("year != 2019").assign(cases=12).drop(columns="population")
    data = {"data": cases, "population": people.drop(columns="cases")}
    for unlisted, rate in (("zero", 8), (None, 12)):
        found = mapped(data, time="year", unlisted=unlisted)
        assert found.tables["areas"]["crude_rate"].tolist() == pytest.approx([rate] * 4)
        assert "no row of cases for 2019" in " ".join(found.notices)
    small = pd.DataFrame({"id": list("abcdefgh"), "cases": range(200, 208), "population": 9e4})
    levels = [small, small.groupby(small.index // 4).sum(), small.groupby([0] * 8).sum()]
    with pytest.raises(analysis.InputError, match="3 such levels"):
        mapped(pd.concat(levels))


@pytest.mark.parametrize("time", [None, "YEARDX"])
@pytest.mark.parametrize(
    ("years", "people"),
    [
        (range(2015, 2020), {"period": ["2015-2019"], "population": 5e5}),
        (range(2015, 2020), {"person_years": [5e5]}),
        (range(2015, 2020), {"date": range(2015, 2020), "population": 1e5}),
        ([2015, 2019], {"year": range(2015, 2020), "population": 1e5}),
        ([2015], {"gender": ["Females", "Males"], "population": 1e5}),
    ],
)
def test_denominators_are_not_counted_twice(years, people, time):
    areas = pd.DataFrame({"id": list("abc")})
    data = {
        "data": areas.merge(pd.DataFrame({"YEARDX": years, "sex": "F", "cases": 10}), "cross"),
        "population": areas.merge(pd.DataFrame(people), "cross"),
    }
    found = mapped(data, time=time, population=list(people)[-1]).tables["areas"]
    assert found["crude_rate"].tolist() == pytest.approx([10] * 3)


def test_what_gives_no_rate_is_refused():
    cases, people = by_age(["0+"], (2015, 2016)), by_age(["0+"], (2010, 2020))
    with pytest.raises(analysis.InputError, match="no rows for 2015 and 2016"):
        mapped({"data": cases.drop(columns="population"), "population": people})
    with pytest.raises(analysis.InputError, match="For cases and controls"):
        mapped(cases, population=None, controls="population")
