import datetime
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import InputError, shape_table
from analysis.shaping.settings import ROWS

COUNTIES = ["19001", "19003", "19005", "19007"]


@pytest.fixture
def cases():
    rng = np.random.default_rng(1)
    days = pd.Timestamp("2019-12-20") + pd.to_timedelta(rng.integers(0, 400, 600), "D")
    table = pd.DataFrame({"fips": rng.choice(COUNTIES, 600), "onset": days})
    table["age"], table["sex"] = rng.integers(0, 100, 600), rng.choice(["F", "M"], 600)
    return table.assign(county="County " + table["fips"])


def week_of(day):
    return "{}-W{:02}".format(*day.isocalendar())


def mmwr_week_of(day):
    """Week 1 is the first from Sunday to Saturday with four days in the year."""
    wednesday = day + datetime.timedelta(3 - day.isoweekday() % 7)
    return f"{wednesday.year}-W{(wednesday.timetuple().tm_yday - 1) // 7 + 1:02}"


NAIVE = {
    "day": lambda day: f"{day:%Y-%m-%d}",
    "iso_week": week_of,
    "mmwr_week": mmwr_week_of,
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{day.quarter}",
    "year": lambda day: day.year,
}


@pytest.mark.parametrize("period", NAIVE)
def test_a_case_list_adds_up_as_by_hand(cases, period):
    shaping = {
        "by": "fips",
        "date": "onset",
        "period": period,
        "age": "age",
        "age_groups": [15, 65],
    }
    data = shape_table(cases, **shaping).data
    expected = Counter(
        (
            row.fips,
            row.county,
            ["0-14", "15-64", "65+"][(row.age > 14) + (row.age > 64)],
            NAIVE[period](row.onset),
        )
        for row in cases.itertuples()
    )
    found = {tuple(row[:-1]): row[-1] for row in data.itertuples(index=False)}
    assert {key: count for key, count in found.items() if count} == expected
    calendar = {NAIVE[period](day) for day in pd.date_range(*cases["onset"].agg(["min", "max"]))}
    assert len(data) == len(found) == 4 * 3 * len(calendar)


def test_unknowns_are_kept_so_that_totals_agree(cases):
    cases = cases.astype({"age": float})
    cases.loc[:2, "age"], cases.loc[3, "onset"], cases.loc[4, "fips"] = (
        [999, -1, np.nan],
        None,
        None,
    )
    data = shape_table(cases, by="fips", date="onset", period="year", age="age").data
    assert data["Cases"].sum() == 600
    unknown = {name: data["Cases"][data[name] == "Unknown"].sum() for name in data.columns[:-1]}
    assert unknown == {"fips": 1, "county": 0, "Age group": 3, "Year": 1}
    with pytest.raises(InputError, match="is no age in data row 1"):
        shape_table(cases.assign(age="adult"), age="age")


def test_conditions(cases):
    where = ["sex != m", "age >= 50", "age<60", "onset <= 2020-06", "fips = 19001", "fips = 19003"]
    expected = cases.query(
        "sex == 'F' and 50 <= age < 60 and onset < '2020-07-01' and fips < '19004'"
    )
    upload = shape_table(cases, where=where)
    pd.testing.assert_frame_equal(upload.data, expected.reset_index(drop=True))
    assert upload.left_out == {"filtered row": 600 - len(expected)}
    for wrong, message in {
        "sex = X": "There are",
        "sex": "no condition",
        "age > 200": "No row",
    }.items():
        with pytest.raises(InputError, match=message):
            shape_table(cases, where=wrong)


def test_an_added_up_list_joins_its_population(cases):
    ages = [f"{age:02}-{age + 49} years" if not age else "50 and over" for age in (0, 50)]
    people = pd.MultiIndex.from_product([COUNTIES, ages, ["F", "M"]], names=["FIPS", "Age", "Sex"])
    people = people.to_frame(index=False).assign(Population=np.arange(1000, 1016))
    table = shape_table(cases, where={"sex": "F"}, by="fips", age="age", age_groups=[50])
    roles = {
        "id": "fips",
        "cases": "Cases",
        "population": "Population",
        "covariates": ["Age group"],
    }
    areas = analysis.run("disease_map", {"data": table, "population": people}, **roles).tables[
        "areas"
    ]
    women = people["Population"][::2].to_numpy().reshape(4, 2)
    rates = np.bincount(cases.query("sex == 'F'")["age"] >= 50) / women.sum(axis=0)
    np.testing.assert_allclose(areas["expected"], women @ rates)


def test_marks_follow_their_cells_and_sums_get_bounds(read):
    text = "area,sex,2019,2020\na,F,<5,7 p\na,M,20,8\nb,F,,30\nb,M,<5,40\n"
    long = read(text, layout="long", where="sex = F")
    assert long.data.iloc[1].tolist() == ["a", "F", 2020, 7]
    assert long.status["status"][long.status["row"].argsort()].tolist() == [
        "suppressed",
        "provisional",
        "absent",
    ]
    sums = read(text, layout="long", by=["area", "Year"], add="Count")
    np.testing.assert_equal(sums.data["Count"].tolist(), [np.nan, 15, np.nan, 70])
    np.testing.assert_equal(
        sums.status[["status", "lower", "upper"]].to_numpy().tolist(),
        [["suppressed", 20, 24], ["provisional", np.nan, np.nan], ["suppressed", 0, np.nan]],
    )


def test_measures_with_years_in_their_headings(read):
    data = read(
        "area,cases_2019,cases_2020,POP2019,POP2020\na,1,2,30,40\nb,5,6,70,80\n", layout="long"
    ).data
    assert (list(data), data.iloc[3].tolist()) == (
        ["area", "Year", "cases", "POP"],
        ["b", 2020, 6, 80],
    )


def test_rows_that_a_footnote_hides_are_never_zeros(read):
    rows = [f"{fips},{year},20,1000" for fips in COUNTIES for year in (2019, 2020)][1:]
    notes = '"Show Suppressed: False"\n"Counts are suppressed if fewer than 16."\n'
    text = "\n".join(["FIPS,Year,Count,Population", *rows, notes])
    sums = read(text, by="FIPS", add="Count")
    assert sums.status[["row", "lower", "upper"]].to_numpy().tolist() == [[0, 20, 35]]
    result = analysis.run("scan", read(text), id="FIPS", cases="Count", population="Population")
    assert any("Suppressed or missing count: left out 1 area" in each for each in result.notices)


@pytest.mark.parametrize(
    "levels",
    [
        ["All sites", "Lung", "Colon"],
        ["C00-C14", "C01", "C02"],
        ["C50", "C50.1", "C50.2"],
        ["0-17", "0-4", "5-17"],
        ["T", "F", "M"],
        ["A00-Y89 All causes", "C00-D48 Neoplasms", "I00-I99 Circulatory"],
        ["2016-2018", "2017-2019", "2019-2021"],
        [0, 1, 2],
    ],
    ids=str,
)
def test_categories_that_contain_one_another_are_not_added(levels):
    parts = np.random.default_rng(1).poisson(40, (8, 2))
    table = pd.DataFrame({"x": np.repeat(range(8), 3), "y": 0, "kind": levels * 8, "pop": 900})
    table["cases"] = np.column_stack([parts.sum(axis=1), parts]).ravel()
    with pytest.raises(InputError, match=f"In 'kind', '{levels[0]}' (includes|overlaps)"):
        shape_table(table, by="x", add="cases")
    with pytest.raises(InputError, match="would count people twice"):
        analysis.run("scan", table, id="x", x="x", y="y", cases="cases", population="pop")
    assert (
        shape_table(table, by="x", add="cases", overlap="add").data["cases"].sum()
        == 2 * parts.sum()
    )
    apart = shape_table(table, where=f"kind != {levels[0]}", by="x", add="cases")
    assert apart.data["cases"].tolist() == parts.sum(axis=1).tolist()


def test_separate_categories_are_seldom_taken_as_nested():
    rng = np.random.default_rng(1)
    kinds = ["All Saints", "Lung", "Colon", "Other"]
    table = pd.DataFrame({"area": np.repeat(range(6), 4), "kind": kinds * 6})
    for _ in range(40):
        table["cases"] = rng.poisson([10, 40, 20, 20] * 6)
        assert (
            shape_table(table, by="area", add="cases").data["cases"].sum() == table["cases"].sum()
        )


def test_what_is_added_and_what_is_not():
    table = pd.DataFrame({"county": "a", "year": [2019, 2019, 2020, 2020], "site": ["x", "y"] * 2})
    table = table.assign(cases=[1, 2, 3, 5], population=[100, 100, 110, 110], rate=0.5)
    sums = shape_table(table, by="county", add=["cases", "population"]).data
    assert sums[["cases", "population"]].iloc[0].tolist() == [11, 210]
    with pytest.raises(InputError, match="Choose the columns to add"):
        shape_table(table, by="county")
    with pytest.raises(InputError, match="cannot be added up"):
        shape_table(table, by="county", add="rate")
    assert shape_table(table, by="county", add=ROWS).data["Cases"].tolist() == [4]


def test_a_population_repeated_each_week_or_for_some_sites():
    weeks = pd.date_range("2019-01-07", periods=104, freq="7D")
    table = pd.DataFrame({"Kreis": "a", "Datum": weeks, "Anzahl": 2, "Einwohner": 1000})
    add = ["Anzahl", "Einwohner"]
    assert shape_table(table, by="Kreis", add=add).data.iloc[0].tolist() == [
        "a",
        "2019-2020",
        208,
        2000,
    ]
    sites = pd.DataFrame(
        {"Kreis": "a", "Site": list("xyz"), "Anzahl": 2, "Einwohner": [900, 900, 400]}
    )
    with pytest.raises(InputError, match="repeated in some rows"):
        shape_table(sites, by="Kreis", add=add)


def test_the_known_parts_of_a_sum_are_a_choice(read):
    text = "year,age,deaths\n2019,old,5000\n2019,not stated,<10\n"
    assert "the total is 5,000" in read(text, by="year", add="deaths").notices[-1]
    upload = read(text, by="year", add="deaths", gaps="known")
    assert upload.data["deaths"].tolist() == [5000]
    assert upload.status.iloc[0, 2:].tolist() == ["flagged", 5000, 5009]


def test_wonders_code_for_infants_is_no_age():
    table = pd.DataFrame(
        {"Age": ["< 1 year", "1-4 years"], "Age Code": ["1", "1-4"], "Deaths": [9, 4]}
    )
    assert shape_table(table, add="Deaths").data["Deaths"].tolist() == [13]
    ages = shape_table(table, age="Age Code", age_groups=[1, 5], add="Deaths").data
    assert ages["Deaths"].tolist() == [9, 4]


@pytest.mark.parametrize("years", [[2019], range(2015, 2023)], ids=["one census", "every year"])
@pytest.mark.parametrize(
    ("shaping", "person_years"),
    [
        ({}, 6000),
        ({"date": "Onset", "period": "month"}, 6000),
        ({"date": "Onset", "period": "iso_week", "where": "Onset != "}, 6000),
        ({"date": "Onset", "period": "year"}, 6000),
        ({"date": "Onset", "period": "month", "where": "Onset < 2019-07"}, 3000),
        ({"where": "Onset >= 2020"}, 2000),
        ({"where": "Age >= 45"}, 3000),
        ({"where": ["Onset >= 2018-07", "Onset < 2019-07"]}, 2000),
        ({"where": "Year != 2019"}, 4000),
        ({"where": "Year != 2019", "date": "Onset", "period": "year"}, 4000),
    ],
    ids=str,
)
def test_person_years_follow_the_cases_years_and_ages(shaping, person_years, years):
    rng = np.random.default_rng(1)
    onset = pd.Series(pd.date_range("2018-01-01", "2020-12-31")).mask(
        lambda day: day == "2019-05-05"
    )
    cases = pd.DataFrame({"FIPS": rng.choice([*COUNTIES, None], len(onset)), "Onset": onset})
    cases["Age"] = rng.integers(0, 90, len(onset))
    if "Year" in str(shaping):
        cases["Year"] = pd.date_range("2018-01-01", "2020-12-31").year
    people = pd.MultiIndex.from_product(
        [COUNTIES, years, ["0-44", "45+"]], names=["FIPS", "Year", "Age"]
    )
    tables = {
        "data": shape_table(cases, by="FIPS", **shaping),
        "population": people.to_frame(index=False).assign(Population=1000),
    }
    result = analysis.run("disease_map", tables, id="FIPS", cases="Cases", population="Population")
    np.testing.assert_allclose(result.tables["areas"]["population"], [person_years] * 4, rtol=0.003)
    assert any("Of no known area" in notice for notice in result.notices)


def test_different_people_and_person_time_are_added():
    table = pd.DataFrame({"Town": ["a", "b"] * 2, "Week": ["2020-W01"] * 2 + ["2020-W02"] * 2})
    names = ["Population", "Person-days", "Persons tested"]
    sums = shape_table(table.assign(**dict.fromkeys(names, [500, 9500] * 2)), add=names).data
    assert sums[names].iloc[0].tolist() == [10_000, 20_000, 20_000]


def test_a_population_follows_the_cases_places_and_sex_or_is_refused(cases):
    people = pd.MultiIndex.from_product([COUNTIES, [2019, 2020, 2021], ["Female", "Male"]])
    people = people.to_frame(index=False, name=["fips", "Year", "Sex"]).assign(Population=1000)

    def person_years(where, population=people):
        tables = {"data": shape_table(cases, by="fips", where=where), "population": population}
        roles = {"id": "fips", "cases": "Cases", "population": "Population", "unlisted": "zero"}
        return analysis.run("disease_map", tables, **roles).tables["areas"]["population"].sum()

    assert person_years(["fips != 19001", "sex = F"]) == 3 * 3 * 1000
    with pytest.raises(InputError, match="chosen by 'county', which the population table lacks"):
        person_years("county != County 19001")
    with pytest.raises(InputError, match="same people as the cases"):
        person_years("sex = F", people.assign(Sex=[2, 1] * 12))
    with pytest.raises(InputError, match="added up over 2019-2021"):
        person_years("onset >= 2020", shape_table(people, by="fips", add="Population"))
