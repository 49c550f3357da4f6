"""What agencies do to their tables, each in a small invented one."""

import io

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import InputError
from analysis.series.panel import Panel

HEADERS = {
    "repeated": ",Men,Men,Women,Women\nArea,Cases,Rate,Cases,Rate\n",
    "merged": "Deaths by sex\n,Men,,Women,\nArea,Cases,Rate,Cases,Rate\n",
    "merged down too": "Area,Men,,Women,\n,Cases,Rate,Cases,Rate\n",
}
ROWS = "North,1,0.5,2,0.75\nSouth,3,1.5,4,1.75\nWest,5,2.5,6,2.75\n"


@pytest.mark.parametrize("form", HEADERS)
def test_two_header_rows(read, form):
    data = read(HEADERS[form] + ROWS).data
    assert list(data) == ["Area", "Men · Cases", "Men · Rate", "Women · Cases", "Women · Rate"]
    assert data["Women · Cases"].tolist() == [2, 4, 6]
    long = read(HEADERS[form] + ROWS, layout="long").data
    assert long.iloc[3].tolist() == ["South", "Women", 4, 1.75]


def test_a_first_record_is_not_taken_for_a_header(read):
    assert len(read(",year,site\n1,2001,a\n2,2002,b\n3,2003,c\n").data) == 3
    assert len(read("area,cases\na,Suppressed\nb,3\nc,4\n").data) == 3
    assert read("a,1\nb,2\n", header_rows=0).data.to_numpy().tolist() == [["a", 1], ["b", 2]]


@pytest.mark.parametrize(
    ("cell", "number", "status", "upper"),
    [
        ("<10", np.nan, "suppressed", 9),
        ("fewer than 5", np.nan, "suppressed", 4),
        ("*", np.nan, "suppressed", 15),
        (": c", np.nan, "suppressed", 15),
        ("[P1 note]", np.nan, "withheld", np.nan),
        ("Unreliable", np.nan, "unreliable", np.nan),
        ("12 u", 12, "unreliable", np.nan),
        ("1 153 p", 1153, "provisional", np.nan),
        ("153 ep", 153, "provisional", np.nan),
        ("17*", 17, "flagged", np.nan),
        (":", np.nan, "absent", np.nan),
    ],
)
def test_marks_and_flags(read, cell, number, status, upper):
    note = "* Counts are suppressed if there were fewer than 16 cases."
    upload = read(f"area;cases;pop\na;20;50\nb;{cell};50\nc;30;50\n\n{note}\n")
    np.testing.assert_equal(upload.data["cases"].tolist(), [20, number, 30])
    np.testing.assert_equal(upload.status.iloc[0, :3].tolist(), [1, "cases", status])
    np.testing.assert_equal(upload.status["upper"].tolist(), [upper])


def test_types_can_be_corrected(read):
    text = "ward,age,cases,share\n" + "1,<1,5,5%\n2,1,-9,7.5%\n" * 6 + "3,2,see note,0\n"
    upload = read(text)
    assert (upload.data["age"][0], upload.data["share"][1]) == ("<1", 7.5)
    assert "'cases' is read as text, because of 'see note' in row 14" in " ".join(upload.notices)
    with pytest.raises(InputError, match="'see note' in row 14, which is no number"):
        read(text, as_number="cases")
    data = read(text, as_text="ward", missing=[-9, "See note"]).data
    assert (data["ward"][0], data["cases"].sum(), data["cases"].count()) == ("1", 30, 6)
    assert read("a,share\nx,5%\ny,0.05\nz,6%\n").data["share"].dtype == "str"


def test_wider_areas_are_left_out_unless_kept(read):
    text = "Name,FIPS,Cases\nUS(1),0,900\nAlabama(2),1000,9\n"
    text += "Bibb(2),1007,4\nClay(2),1027,2\nDale(6),1045,3\n"
    upload = read(text)
    assert upload.data.to_numpy().tolist()[::2] == [["Bibb", "01007", 4], ["Dale", "01045", 3]]
    assert upload.left_out == {"national or regional row": 2}
    assert len(read(text, totals="keep").data) == 5
    nested = "Parent Code,Area Code,Count\n,N,5\nN,R,5\nR,a,2\nR,b,3\n"
    assert read(nested).data["Area Code"].tolist() == ["a", "b"]


def test_a_total_column_goes_only_beside_periods(read):
    assert list(read("area,2019,2020,Total\na,10,20,30\nb,5,6,11\n").data) == [
        "area",
        "2019",
        "2020",
    ]
    assert "Total" in read("area,Men,Women,Total\na,10,20,30\nb,5,6,11\n").data


@pytest.mark.parametrize("form", ["{code} {name}", "{code} - {name}", "{name} ({code})"])
def test_a_code_and_a_name_in_one_cell(read, form):
    areas = {"011": "Alto Paraíso", "012": "Bela Vista", "020": "Campo"}
    rows = "".join(f"{form.format(code=code, name=name)};5\n" for code, name in areas.items())
    data = read("Município;Casos\n" + rows).data
    assert dict(zip(data["Município code"], data["Município"], strict=True)) == areas


def test_labels_that_only_look_coded_stay_whole(read):
    for labels in (["10 years", "20 years", "30 years"], ["Ward(1)", "Ward(2)", "Ward(3)"]):
        assert (
            read("group,n\n" + "".join(f"{each},5\n" for each in labels)).data["group"].tolist()
            == labels
        )


def test_codes_as_spreadsheets_save_them(read):
    assert read('zip,n\n"=""02134""",1\n\'00501,2\n').data["zip"].tolist() == ["02134", "00501"]
    with pytest.raises(InputError, match=r"'3.6061E\+10', whose digits"):
        read("GEOID,n\n3.6061E+10,1\n3.6061E+10,2\n")


def test_counties_of_one_name_stay_apart(read):
    data = read("State,County,Cases\nIowa,Lee,5\nTexas,Lee,7\n").data
    assert data["County, State"].tolist() == ["Lee, Iowa", "Lee, Texas"]


def test_blanks_are_zeros_only_where_the_counts_show_it(read):
    rows = "".join(f"a{i};1;{'' if i % 2 else 2};-;*;\n" for i in range(15))
    text = "area;2016;2017;2018;2019;2020\nb;3;1;4;1;\n" + rows
    np.testing.assert_equal(read(text).data.iloc[2, 1:].tolist(), [1, 0, 0, np.nan, np.nan])
    for upload in (read(text, blanks="missing"), read(text.replace("b;3", "b;0"))):
        assert upload.data.iloc[2, 2:].isna().all()
    assert read("a,cases,lat\nx,,\ny,2,50\nz,1,51\n", blanks="zero").data.count().tolist() == [
        3,
        3,
        2,
    ]


def test_the_order_of_dates_is_asked_for(read):
    days = ["01/02/2024", "03/02/2024", "03/03/2024", "10/04/2024"]
    text = "onset,ward\n" + "".join(f"{day},a\n" for day in days)
    with pytest.raises(InputError, match="day or the month first"):
        read(text, date="onset", period="month")
    assert read(text, date="onset", period="month", dates="day_first").data["Cases"].tolist() == [
        2,
        1,
        1,
    ]
    assert read(text, dates="month_first").data["onset"][0] == "2024-01-02"
    with pytest.raises(InputError, match="'13/02/2024' in row 6, which is no date"):
        read(text + "13/02/2024,a\n", dates="month_first")


@pytest.mark.parametrize(
    ("heading", "weeks", "first"),
    [
        ("Week", None, "2021-01-04"),
        ("MMWR Week", None, "2021-01-03"),
        ("Week", "mmwr", "2021-01-03"),
    ],
)
def test_iso_and_mmwr_weeks(read, heading, weeks, first):
    rows = "".join(f"2021,{week},{20 + week % 5}\n" for week in range(1, 41))
    upload = read(f"Year,{heading},Cases\n{rows}")
    settings = analysis.SsaSettings(time="Year", within_year=heading, value="Cases", weeks=weeks)
    assert str(Panel.of({"data": upload}, settings, gaps=True).axis.values()[0])[:10] == first


def test_total_is_left_out_only_where_it_is_one(read):
    patients = "id,gastrectomy,age\n1,Partial,50\n2,Total,60\n3,Subtotal,70\n4,Partial,65\n"
    assert len(read(patients).data) == 4
    sexes = "area,sex,cases\na,Total,30\na,F,10\na,M,20\nb,Total,12\nb,F,{}\nb,M,7\n"
    assert read(sexes.format(5)).data["cases"].sum() == 42
    assert read(sexes.format("*"), where="sex = Total").data["cases"].tolist() == [30, 12]
    with pytest.raises(InputError, match="'Total' includes"):
        read(sexes.format(1), by="area", add="cases")
    counties = "Adair,3,700\nAdams,4,710\nCass,5,705\n"
    for text in (f"Iowa,12,2115\n{counties}", f"{counties},12,2115\n"):
        assert read("County,Cases,Population\n" + text).data["Cases"].tolist() == [3, 4, 5]


def test_wider_areas_known_by_their_codes(read):
    census = "STATE,COUNTY,POP\n19,000,50\n19,001,20\n19,003,10\n19,005,15\n"
    assert read(census).data["FIPS"].tolist() == ["19001", "19003", "19005"]
    ons = "Code,Deaths\nE92000001,9\nE12000001,9\nE10000003,5\nE07000008,5\nE06000001,3\n"
    assert read(ons).data["Code"].tolist() == ["E07000008", "E06000001"]


def test_unfinished_last_records_are_no_footnotes(read):
    cases = "county,onset,age,sex,outcome\nPolk,2024-01-03,34,F,alive\nLinn,2024-01-09,54,F,dead\n"
    assert len(read(cases + "Cass,2024-02-03,,,pending\nPrepared by,the registry\n").data) == 3
    assert len(read("County,Cases\nAdair,5\nBoone,7\nWright,\n\nProvisional\n").data) == 3


def test_names_over_their_labels(read):
    text = (
        "GEO_ID,B01_E,B01_M\nGeography,Estimate,Margin\n0500000US19001,40,7\n0500000US19003,50,8\n"
    )
    assert read(text).data["B01_E · Estimate"].tolist() == [40, 50]


def test_a_label_that_is_written_once_for_its_block(read):
    text = "Sex,Age,Cases\nF,0-4,1\n,5-9,2\nM,0-4,3\n,5-9,4\n"
    assert read(text).data["Sex"].tolist() == list("FFMM")
    uneven = text.replace("M,0-4,3\n,", "M,")
    assert read(uneven).data["Sex"].count() == 2
    assert read(uneven, fill_down="Sex").data["Sex"].tolist() == list("FFM")


def test_tables_one_under_another(read):
    text = "".join(
        f"{sex}\n\narea,2019,2020\na,{n},2\nb,3,4\n\n" for sex, n in (("Men", 7), ("Women", 9))
    )
    with pytest.raises(InputError, match="headed in rows 3 and 9"):
        read(text)
    assert [read(text, header_row=row).data["2019"].tolist() for row in (3, 9)] == [[7, 3], [9, 3]]


def test_a_small_range_among_counts_is_suppressed(read):
    status = read("age,cases\n0-4,1-4\n5-9,6\n1-4,7\n").status
    assert status[["column", "status", "upper"]].to_numpy().tolist() == [["cases", "suppressed", 4]]


def test_provisional_years_and_running_totals_are_cautioned(read):
    rows = "".join(f"{year},{50 + year % 7}\n" for year in range(1990, 2024))
    upload = read(
        f"Year,Deaths\n{rows}2024 (provisional and partial),12\n", by="Year", add="Deaths"
    )
    result = analysis.run("ssa", upload, time="Year", value="Deaths")
    assert any("provisional or partial" in notice for notice in result.notices)
    days = ",".join(f"1/{day}/20" for day in range(10, 25))
    assert "running totals" in read(f"area,{days}\na,{str([*range(15)])[1:-1]}\n").notices[-1]


ORDINARY = {
    "a date if dead": "id,Died,Status\n1,2020-03-01,Dead\n2,,Alive\n3,,Alive\n4,2021-05-06,Dead\n",
    "total as an answer": "id,Operation,Age,Side\n1,Partial,50,L\n"
    "2,Total,60,\n3,Partial,70,R\n4,Total,70,\n",
    "a large arm": "Arm,N,Events\nPlacebo,1500,40\nLow,500,22\nMid,500,30\nHigh,500,17\n",
    "words in the first record": "Sample,Ct,Titre\nS1,Undetermined,neg\nS2,23.1,40\nS3,25.5,80\n",
    "gaps in the first record": "Age,Cases,Population\nUnder 1,,\n1,5,6\n2,5,6\n3,7,1\n",
    "a long last diagnosis": "Case,Age,Site,Onset,Ward,Bed\nC-3,5,Lung,2020-01-03,a,b\n"
    "C-4,,Malignant neoplasm of the left breast,2020-01-04,,\nC-5,,Ovary,2020-01-05,,\n",
    "ranges as answers": "Number of cigarettes,Cases\n0,50\n1-9,70\n10,20\n20,6\n",
    "early years": "Age,1880,1885\na,1,2\nb,3,4\n",
    "numbered districts": "State,County,Cases\n1,1,4\n1,2,5\n1,3,6\n2,1,7\n3,1,2\n",
}


@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_table_is_left_as_it_is(read, form):
    data, plain = read(ORDINARY[form]).data, pd.read_csv(io.StringIO(ORDINARY[form]))
    pd.testing.assert_frame_equal(data.isna(), plain.isna())
