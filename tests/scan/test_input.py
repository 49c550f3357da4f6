"""Tables as surveillance and registries keep them, which could mislead a scan."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from analysis.scan.input.guess import guess_scan
from tests.scan.simulated import simulated
from tests.scan.test_time import cautions, refusal, run


@pytest.fixture(scope="module")
def line_list():
    table, _ = simulated("permutation", 2, areas=12, steps=60, people=900, effect=1)
    people = table.loc[table.index.repeat(table["cases"]), ["id", "x", "y", "day"]]
    return people.rename(columns={"id": "tract", "day": "onset_date"}).reset_index(drop=True)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        *((name, lambda n: np.arange(n) + 1) for name in ("case_number", "case", "n")),
        *((name, lambda n: np.arange(n) % 7) for name in ("household_size", "age")),
        ("died", lambda n: np.arange(n) % 2),
        ("specimen_type", lambda n: np.resize(["stool", "blood"], n)),
        ("report_date", lambda n: pd.date_range("2024-01-01", periods=n).astype(str)),
    ],
)
def test_a_further_column_of_a_line_list_changes_no_guess(line_list, name, make):
    assert guess_scan(line_list.assign(**{name: make(len(line_list))})) == guess_scan(line_list)


def test_a_case_id_is_neither_the_count_nor_the_area(line_list):
    listed = line_list[["tract", "onset_date"]]
    assert guess_scan(listed.assign(case_id=listed.index + 1)) == guess_scan(listed)


def test_counts_under_any_heading_are_found(line_list):
    counts = line_list.value_counts().rename("fever").reset_index()
    assert guess_scan(counts)["cases"] == "fever"


@pytest.mark.parametrize("spelling", ["%m/%d/%y %I:%M %p", "%d%b%Y", "%Y-%m-%dT21:30:00-05:00"])
def test_dates_as_other_programs_export_them(line_list, spelling):
    other = line_list.assign(
        onset_date=pd.to_datetime(line_list["onset_date"]).dt.strftime(spelling)
    )
    pd.testing.assert_frame_equal(
        *(run(t, guess_scan(t)).tables["clusters"] for t in (line_list, other))
    )


@pytest.mark.parametrize(("part", "spelling"), [("week", "{}-W{:02}"), ("month", "{}-{:02}")])
def test_a_year_and_its_part_in_two_columns(part, spelling):
    table, settings = simulated("permutation", 2, areas=8, steps=20, people=900, effect=1)
    length = 52 if part == "week" else 12
    year, number = np.divmod(pd.factorize(table["day"])[0] + length - 7, length)
    apart = table[["id", "x", "y", "cases"]].assign(year=2022 + year, **{part: number + 1})
    joined = table.assign(day=list(map(spelling.format, 2022 + year, number + 1)))
    assert guess_scan(apart)["time"] == part
    pd.testing.assert_frame_equal(
        run(apart, settings, time=part).tables["clusters"], run(joined, settings).tables["clusters"]
    )


def test_a_mistyped_late_date_does_not_switch_surveillance_off(line_list):
    typo = line_list.assign(
        onset_date=line_list["onset_date"].mask(line_list.index == 0, "2024-05-02")
    )
    assert "no cases between 2024-04-19 and 2024-05-02" in refusal(typo, guess_scan(typo))
    assert run(typo, guess_scan(typo), end="2024-04-19").tables["clusters"]["p_value"][0] == 0.01


def test_a_line_list_with_a_census(line_list):
    census = pd.DataFrame({"tract": line_list["tract"].unique(), "population": 1000})
    result = run({"data": line_list, "population": census}, guess_scan(line_list, census))
    assert result.tables["areas"]["observed"].tolist() == line_list.groupby("tract").size().tolist()


def test_a_missing_period_is_not_a_period_without_cases():
    series = pd.DataFrame({"month": pd.period_range("2020-01", periods=40, freq="M")})
    series = series.assign(
        cases=60 * series["month"].dt.days_in_month, month=series["month"].astype(str)
    )
    settings, gap = guess_scan(series) | {"direction": "both"}, series.index.isin(range(9, 15))
    for table in (series[~gap], series.assign(cases=series["cases"].mask(gap))):
        result = run(table, settings)
        assert result.tables["clusters"].empty
        assert "No count is given for 6" in cautions(result)
    zeros = series.assign(cases=series["cases"].mask(gap, 0))
    assert run(zeros, settings).tables["clusters"]["p_value"][0] == 0.01


def test_one_blank_count_costs_its_period_and_not_its_area():
    table, settings = simulated("poisson", 1, steps=30, people=3000, effect=0.5)
    blank = run(table.assign(cases=table["cases"].mask(table.index == 3)), settings)
    pd.testing.assert_frame_equal(
        blank.tables["clusters"].drop(columns="population"),
        run(table.drop(3), settings).tables["clusters"].drop(columns="population"),
    )


def test_an_area_that_reports_late_is_named():
    table, settings = simulated("permutation", 1, steps=30, people=6000)
    late = table[(table["id"] != "A003") | (table["day"] > "2024-03-05")]
    assert "in A003 from 2024-02-20 to 2024-03-05" in cautions(run(late, settings))
    assert not cautions(run(table, settings))


def test_codes_for_unknown_and_a_vital_status_are_asked_about():
    table, settings = simulated("exponential", 1, effect=1)
    coded = table.assign(months=table["months"].mask(table.index < 9, 9999))
    assert "has the value 9999" in refusal(coded, settings)
    without = run(table[9:], settings).tables["clusters"]["llr"][0]
    assert run(coded, settings, unknown=["9999"]).tables["clusters"]["llr"][0] == pytest.approx(
        without
    )
    registry = table[["id", "x", "y", "months"]].assign(vital_status=table["censored"])
    assert "'vital_status' may say who died" in refusal(registry, guess_scan(registry))


def test_cases_and_controls_in_words():
    table, _ = simulated("ordinal", 1, effect=1)
    marked = table[["x", "y"]].assign(case=(table["stage"] > 2).astype(int))
    worded = table[["x", "y"]].assign(status=np.where(marked["case"], "Case", "control"))
    pd.testing.assert_frame_equal(
        *(run(t, guess_scan(t)).tables["clusters"] for t in (marked, worded))
    )


def test_homes_are_added_up_in_boundaries_and_repeat_visits_do_not_expose_them():
    table, settings = simulated("normal", 1, areas=60, people=3000)
    visits = run(table.rename(columns={"id": "patient_id"}), settings, id="patient_id")
    assert visits.tables["summary"].at[0, "aggregated"]
    halves = gpd.GeoDataFrame(
        {"name": ["West", "East"]}, geometry=shapely.box([0, 500], 0, [500, 1000], 1000)
    )
    data = {"data": table.assign(x=10 * table["x"], y=10 * table["y"]), "boundaries": halves}
    features = run(data, settings, id=None).tables["features"].set_index("name")
    assert features["observed"].to_dict() == {
        "West": (table["x"] < 50).sum(),
        "East": (table["x"] > 50).sum(),
    }
