"""Joining, adding up and refusing tables of areas."""

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.examples import EXAMPLES
from analysis.place.guess import guess_roles
from analysis.results import Caution
from analysis.scan.input.guess import guess_scan
from tests.reading.test_boundaries import SQUARES

TABLE = pd.DataFrame(
    {
        "area": ["a", "b", "c", "d"],
        "lat": [35.1, 35.6, 36.0, 35.2],
        "lon": [-80.8, -82.5, -79.0, -77.9],
        "n": [30.0, 5, 8, 7],
        "pop": [1000.0, 1000, 1500, 1500],
    }
)
ROLES = {"id": "area", "lat": "lat", "lon": "lon", "cases": "n", "population": "pop"}


def scan(data, **settings):
    return analysis.run("scan", data, **ROLES | {"replicates": 19} | settings)


def changed(column, row, value):
    table = TABLE.astype({column: object}) if isinstance(value, str) else TABLE.copy()
    table.loc[row, column] = value
    return table


@pytest.mark.parametrize(
    ("data", "settings", "control", "message"),
    [
        (TABLE, {"cases": "deaths"}, "cases", "no column 'deaths'. Its columns are area, lat"),
        (TABLE, {"cases": None}, "cases", "Choose the column"),
        (TABLE, {"population": None}, "population", "a population or expected cases"),
        (TABLE, {"population": "n"}, "population", "chosen for the cases too"),
        (changed("n", 2, -1), {}, "cases", r"'n' is negative in data row 3 \('-1'\)"),
        (changed("n", 1, "five"), {}, "cases", r"'n' is not a number in data row 2 \('five'\)"),
        (changed("n", 1, np.inf), {}, "cases", "'n' is too large in data row 2"),
        (changed("pop", 1, 0), {}, "population", "'pop' is zero .* data row 2 .* area b"),
        (changed("pop", 1, np.nan), {}, "population", "'pop' is zero or blank .* data row 2"),
        (TABLE.assign(n=0), {}, "cases", "'n' holds no cases"),
        (TABLE.assign(n=[1, 0, 0, 0]), {}, "cases", "too few cases"),
        (TABLE.head(1), {}, "id", "only one usable location"),
        (TABLE.head(0), {}, "data", "missing or empty"),
        (changed("area", 3, " "), {}, "id", "'area' is blank in data row 4"),
        (changed("lat", 0, -120), {}, "lat", "beyond ±90 in data row 1.*swapped"),
        (TABLE, {"lat": "lon", "lon": "lat"}, "lat", "look swapped"),
        (TABLE.assign(lat=TABLE["lon"], lon=TABLE["lat"]), {}, "lat", "look swapped"),
        (changed("lon", 2, 79.0), {}, "lon", "far from all the others in data row 3"),
        (TABLE, {"lon": None}, "lat", "one whole pair"),
        (changed("area", 3, "a"), {}, "lon", "differs from an earlier row .* data row 4"),
        (pd.concat([TABLE, TABLE.tail(1)]), {}, "population", "repeats the population.* row 5"),
        (TABLE, {"lat": None, "lon": None}, "atlas", "cannot be placed"),
        (changed("n", 0, 2000), {"model": "bernoulli"}, "cases", "exceeds the population"),
        (TABLE, {"model": "bernoulli", "covariates": ["area"]}, "covariates", "cannot adjust"),
        (TABLE, {"max_share": 0.1}, "max_share", "No circle fits"),
        (TABLE, {"max_share": 0.7}, "max_share", "is 0.7. It should be less than or equal to 0.5"),
        (TABLE, {"radius": 3}, None, "no setting 'radius'"),
        ({"data": TABLE, "sites": TABLE}, {}, None, "not sites"),
    ],
)
def test_bad_input_is_named(data, settings, control, message):
    with pytest.raises(analysis.InputError, match=message) as raised:
        scan(data, **settings)
    assert raised.value.control == control


def test_errors_name_the_row_of_the_file(tmp_path):
    (tmp_path / "a.csv").write_text("A title\n\n" + changed("n", 2, -1).to_csv(index=False))
    with pytest.raises(analysis.InputError, match="negative in row 6"):
        scan(analysis.read_table(tmp_path / "a.csv"))


def test_swapped_headings_can_be_crossed_over():
    crossed = scan(TABLE.assign(lat=TABLE["lon"], lon=TABLE["lat"]), lat="lon", lon="lat")
    assert crossed.tables["areas"]["y"].equals(scan(TABLE).tables["areas"]["y"])


def test_a_suppressed_count_is_not_a_zero():
    result = scan(changed("n", 3, np.nan))
    assert result.tables["areas"]["expected"].tolist() == pytest.approx(
        43 * TABLE["pop"][:3] / 3500
    )
    assert result.tables["left_out"]["id"].tolist() == ["d"]
    [caution] = [notice for notice in result.notices if isinstance(notice, Caution)]
    assert "30.0% of the population" in caution
    assert "lean high" in caution


def test_empty_and_unlocated_areas_are_set_aside():
    table = TABLE.copy()
    table.loc[1, ["n", "pop"]] = table.loc[2, ["lat", "lon"]] = 0
    left_out = scan(table).tables["left_out"]
    assert left_out["id"].tolist() == ["b", "c"]
    assert left_out["cases"].tolist() == [0, 8]


def strata():
    rng = np.random.default_rng(0)
    table = TABLE[["area", "lat", "lon"]].merge(
        pd.DataFrame({"age": ["Young", "Old"]}), how="cross"
    )
    return table.assign(n=rng.integers(0, 30, 8), pop=rng.integers(100, 900, 8))


def test_indirect_standardisation():
    table = strata()
    by_age = table.groupby("age")
    expected = table["pop"] * by_age["n"].transform("sum") / by_age["pop"].transform("sum")
    found = scan(table, covariates=["age"]).tables["areas"]["expected"]
    assert found.tolist() == pytest.approx(expected.groupby(table["area"]).sum().tolist())
    given = scan(table.assign(e=3 * expected), population=None, expected="e")
    assert given.tables["areas"]["expected"].tolist() == pytest.approx(found.tolist())


def test_population_in_a_table_of_its_own():
    table = strata()
    people = pd.DataFrame(
        {"place": table["area"].str.upper(), "AGE": table["age"].str.lower(), "pop": table["pop"]}
    )
    data = {"data": table.drop(columns="pop"), "population": people[::-1]}
    assert guess_roles(*data.values()) == ROLES | {"covariates": ["age"], "population_id": "place"}
    apart = scan(data, covariates=["age"], population_id="place").tables["areas"]
    together = scan(table, covariates=["age"]).tables["areas"]
    assert apart["expected"].tolist() == pytest.approx(together["expected"].tolist())


def test_areas_that_one_table_lacks_are_never_guessed():
    data = {"data": TABLE[["area", "n"]].head(3), "population": TABLE.drop(columns="n")}
    with pytest.raises(analysis.InputError, match=r"1 area with no row of cases \(d\)"):
        scan(data)
    assert scan(data, unlisted="zero").tables["areas"]["observed"].tolist() == [30, 5, 8, 0]
    assert scan(data, unlisted="leave_out").tables["left_out"]["id"].tolist() == ["d"]
    with pytest.raises(analysis.InputError, match="population table has no row for area d"):
        scan({"data": TABLE, "population": TABLE.head(3)})


def test_cases_of_unknown_stratum_are_kept():
    table = strata()
    unknown = table.head(1).assign(age=None, n=9, pop=0)
    areas = scan(pd.concat([table, unknown]), covariates=["age"]).tables["areas"]
    assert areas["observed"].sum() == table["n"].sum() + 9 == pytest.approx(areas["expected"].sum())
    with pytest.raises(analysis.InputError, match="stratum 'ancient' has cases but no population"):
        scan(pd.concat([table, unknown.assign(age="Ancient")]), covariates=["age"])


def test_bernoulli_from_controls_population_or_individuals():
    people = TABLE.loc[TABLE.index.repeat(TABLE["pop"])]
    people["n"] = (people.groupby("area").cumcount() < people["n"]).astype(int)
    results = [
        scan(TABLE, model="bernoulli"),
        scan(
            TABLE.assign(c=TABLE["pop"] - TABLE["n"]),
            model="bernoulli",
            population=None,
            controls="c",
        ),
        scan(people, model="bernoulli", population=None),
    ]
    for result in results[1:]:
        pd.testing.assert_frame_equal(result.tables["clusters"], results[0].tables["clusters"])


def test_boundaries_join_by_text_with_zeros_restored():
    table = pd.DataFrame({"area": [3, 1, 2, 9], "n": [30, 5, 5, 10], "pop": 100})
    result = scan({"data": table, "boundaries": SQUARES}, lat=None, lon=None)
    assert result.tables["clusters"].loc[0, ["members", "name"]].tolist() == [["03"], "East"]
    assert result.tables["left_out"][["id", "cases"]].to_numpy().tolist() == [["9", 10]]
    assert "Matched 3 of 4 areas (75%)" in result.notices[0]
    assert "20.0% of the cases" in result.notices[1]


def test_an_ambiguous_join_is_asked_about():
    table = pd.DataFrame({"area": [1, 2, 3], "n": [30, 5, 5], "pop": 100})
    data = {"data": table, "boundaries": SQUARES.assign(row=[3, 2, 1])}
    with pytest.raises(analysis.InputError, match="code and row equally well"):
        scan(data, lat=None, lon=None)
    assert scan(data, lat=None, lon=None, boundary_id="row").tables["clusters"]["name"][0] == "East"


def test_features_that_share_an_id_are_one_area():
    table = pd.DataFrame({"area": ["x", "y"], "n": [30, 5], "pop": 100})
    data = {"data": table, "boundaries": SQUARES.assign(code=["x", "x", "y"])}
    assert scan(data, lat=None, lon=None).tables["areas"]["x"].tolist() == pytest.approx(
        [10.1, 10.25]
    )


@pytest.mark.parametrize(
    ("column", "ids", "name"),
    [
        ("area", [1001, 6037, 51610], "Autauga, AL"),
        ("area", ["TX", "ny", "OH"], "Texas"),
        ("state_fips", [48, 36, 6], "Texas"),
        ("area", ["DEU", "FRA", "AUS"], "Germany"),
        ("iso", [276, 250, 36], "Germany"),
    ],
)
def test_standard_codes_need_no_boundary_file(column, ids, name):
    table = pd.DataFrame({column: ids, "n": [30, 5, 5], "pop": 100})
    assert (
        scan(table, **guess_roles(table), lat=None, lon=None).tables["clusters"]["name"][0] == name
    )
    assert scan(table, id=column, lat=None, lon=None).tables["clusters"]["name"][0] == name


def test_row_numbers_are_not_taken_for_codes():
    table = pd.DataFrame({"area": [1, 2, 4], "n": [30, 5, 5], "pop": 100})
    with pytest.raises(analysis.InputError, match="cannot be placed"):
        scan(table, lat=None, lon=None)


@pytest.mark.parametrize(
    ("name", "areas", "cases"),
    [("north_carolina", 100, 667), ("new_york", 281, 592), ("synthetic_counties", 3142, 230_750)],
)
def test_examples_are_whole(name, areas, cases):
    result = analysis.run("scan", EXAMPLES[name].data(), **EXAMPLES[name].settings)
    summary = result.tables["summary"].iloc[0]
    assert (summary["areas"], round(summary["cases"]), summary["matched"]) == (areas, cases, 1)


def test_rows_and_areas_that_add_up_the_others_are_not_counted_again():
    table = strata()
    margins = table.groupby(["area", "lat", "lon"], as_index=False)[["n", "pop"]].sum()
    both = pd.concat([table, margins.assign(age="All ages")])
    result = scan(both, covariates=["age"])
    assert result.tables["areas"].equals(scan(table, covariates=["age"]).tables["areas"])
    assert "Left out 4 rows where 'age' is 'All ages'" in result.notices[0]
    with pytest.raises(analysis.InputError, match="'age' marks a total in data row 5"):
        scan(both[both["age"] != "Old"])
    state = TABLE.head(1).assign(area="state", lat=35.5, n=50, pop=5000)
    assert scan(pd.concat([TABLE, state])).tables["left_out"]["id"].tolist() == ["state"]


def test_cases_need_people_of_their_own_stratum():
    table = strata()
    table.loc[3, ["n", "pop"]] = [20, 0]
    with pytest.raises(analysis.InputError, match="no population in that stratum, in data row 4"):
        scan(table, covariates=["age"])
    table.loc[3, "n"] = 1
    assert "Cases in 1 row belong" in scan(table, covariates=["age"]).notices[-1]


def test_a_covariate_is_paired_by_its_labels_or_refused():
    table = strata()
    people = table[["area", "age", "pop"]].rename(columns={"age": "band"})
    data = {"data": table.drop(columns="pop"), "population": people}
    roles = guess_roles(*data.values())
    assert (
        scan(data, **roles).tables["areas"].equals(scan(table, covariates=["age"]).tables["areas"])
    )
    with pytest.raises(analysis.InputError, match="no column that matches 'age'"):
        scan(data | {"population": people.drop(columns="band")}, **roles)


def test_guesses_avoid_the_usual_traps():
    table = pd.DataFrame({"fips": ["37001", "37003"], "X": [-79.4, -81.2], "Y": [36.0, 35.9]})
    table = table.assign(
        **{"Cases per 100,000": 2.5, "Count": [0, 1], "pop_65": 9, "total_pop": 99}
    )
    roles = guess_roles(table)
    assert [roles[role] for role in ("cases", "population", "lon", "lat")] == [
        "Count",
        "total_pop",
        "X",
        "Y",
    ]
    alone = table.drop(columns=["total_pop", "pop_65"])
    assert [guess_scan(each)["model"] for each in (table, alone)] == ["poisson", "bernoulli"]
    planar = scan(TABLE, x="lon", y="lat", lat=None, lon=None)
    assert "look like longitude and latitude" in planar.notices[0]


def test_boundaries_of_other_areas_are_refused():
    table = pd.DataFrame({"area": ["West", "p", "q", "r"], "n": 5, "pop": 100})
    with pytest.raises(analysis.InputError, match="Only 1 of the 4 values"):
        scan({"data": table, "boundaries": SQUARES}, lat=None, lon=None)
