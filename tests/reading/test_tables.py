import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analysis import InputError, read_table
from analysis.reading import limits

CLEAN = "code,name,cases,population\n01001,Doña Ana,12,1500.5\n01003,Köln,0,23000\n12005,NA,7,950\n"
EXPECTED = pd.DataFrame(
    {
        "code": ["01001", "01003", "12005"],
        "name": ["Doña Ana", "Köln", "NA"],
        "cases": [12, 0, 7],
        "population": [1500.5, 23000, 950],
    }
)
GERMAN = CLEAN.replace(",", ";").replace("1500.5", "1.500,5").replace("23000", "23.000")
SAVED = {
    "clean": CLEAN.encode(),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "german": GERMAN.encode(),
    "pipes": CLEAN.replace(",", "|").encode(),
    "grouped": CLEAN.replace("1500.5", '"1,500.5"').replace("23000", "23 000").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "trailing separators": CLEAN.replace("\n", ",,\n").encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "titles": f"Cases by county, 2020\nSource:,Registry,,\n\n{CLEAN}".encode(),
    "separator hint": f"sep=;\n{GERMAN}".encode(),
    "footer": f"{CLEAN}\nCounts are provisional.\nSource: registry, 2021\n".encode(),
    "ruled": CLEAN.replace("\n", "\n----,----,-----,---\n", 1).encode(),
    "total": f"{CLEAN},Total,19,25450.5\n".encode(),
    "repeated header": CLEAN.replace("12005", "code,name,cases,population\n12005").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    pd.testing.assert_frame_equal(read(SAVED[form]).data, EXPECTED)


def test_what_is_left_out_is_accounted_for(read):
    upload = read(f"Title\n\n{CLEAN},Total,19,25450.5\nA note\n")
    assert upload.rows.tolist() == [4, 5, 6]
    assert upload.notices == [
        "Read 3 rows and 4 columns, with the header in row 3.",
        "Left out 1 title row above the header.",
        "Left out 1 footnote row (row 8: 'A note').",
        "Left out 1 total row (row 7: 'Total 19 25450.5').",
    ]


def test_a_column_that_says_total_throughout_is_data(read):
    assert len(read("area,sex,cases\na,Total,1\nb,Total,2\n").data) == 2


def test_marks_are_missing_and_told_apart(read):
    cells = ["4", "Suppressed", "<5", "3 or fewer", "12 (Unreliable)", "", "N/A", "0"]
    upload = read("area,cases\n" + "".join(f"a{i},{cell}\n" for i, cell in enumerate(cells)))
    np.testing.assert_equal(
        upload.data["cases"].tolist(), [4, *[np.nan] * 3, 12, np.nan, np.nan, 0]
    )
    status = upload.status.set_index("row")
    assert status["status"].tolist() == ["suppressed"] * 3 + ["unreliable", "absent", "absent"]
    assert status.loc[[2, 3], "upper"].tolist() == [4, 3]


def test_an_ambiguous_number_is_asked_about(read):
    text = "area;population\na;950\nb;1.113\n"
    with pytest.raises(InputError, match=r"'population' has '1\.113' in row 3") as raised:
        read(text)
    assert raised.value.control == "decimal"
    assert read(text, decimal=",").data["population"].tolist() == [950, 1113]
    assert read(text, decimal=".").data["population"].tolist() == [950, 1.113]
    with pytest.raises(InputError, match="'15.000' in row 2"):
        read("area,population,rate\na,15.000,80.5\n")
    assert read("a;population;rate\na;1.113;2,5\n").data["population"].tolist() == [1113]


def test_workbooks(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Made up"]}).to_excel(book, sheet_name="Cover", index=False)
        EXPECTED.to_excel(book, sheet_name="Counts", index=False, startrow=2, startcol=1)
        pd.DataFrame({"id": [1001], "rate": [1.113]}).to_excel(book, sheet_name="More", index=False)
    upload = read_table(path)
    pd.testing.assert_frame_equal(upload.data, EXPECTED)
    assert "from the sheet 'Counts', with the header in row 3" in upload.notices[0]
    assert read_table(path, sheet="More").data.to_dict("records") == [{"id": "1001", "rate": 1.113}]
    pd.DataFrame({"rate": ["2,5"], "pop": ["1.113"], "share": [1.113]}).to_excel(
        tmp_path / "de.xlsx", index=False
    )
    assert read_table(tmp_path / "de.xlsx", decimal=",").data.iloc[0].tolist() == [2.5, 1113, 1.113]
    with pytest.raises(InputError, match="no sheet 'Other', only Cover, Counts and More"):
        read_table(path, sheet="Other")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "empty"),
        (bytes(range(256)) * 9, "a.csv", "not a table"),
        ("%PDF-1.7\n1 0 obj", "a.csv", "not a table"),
        ('{"type": "Feature",\n"id": 1}', "a.csv", "not a table"),
        ("Dear colleague\nplease find the data attached\n", "a.txt", "lines of text"),
        ("id,cases\n", "a.csv", "no rows under a header"),
        ("a,1,20\nb,2,30\nc,3,40\n", "a.csv", "Row 1 should be the header"),
        ("id,cases\na,1\nb, north,2\nc,3\n", "a.csv", "Row 3 has more cells"),
        ('id,cases\na,1\n"b,2\nc,3\n', "a.csv", "stray quotation mark"),
        (CLEAN, "a.xlsx", "workbook cannot be opened"),
        (CLEAN, "a.docx", "'.docx' file cannot be read"),
        (",".join(["a"] * 6000) + "\n1\n", "a.csv", "6,000 columns; the limit is 5,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_a_table_is_refused(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_file_that_unpacks_too_far_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2000)
    with pytest.raises(InputError, match="once unpacked"):
        read_table(tmp_path / "a.xlsx")


PIECES = ["a", "id", "Total", "1", "007", "1.113", "2,5", "<5", "*", "1e999", "٣", '"', " "]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES + [",", ";", "\t", "\n"] * 3), max_size=30))
def test_any_text_gives_a_table_or_an_input_error(read, pieces):
    try:
        upload = read("".join(pieces))
    except InputError as error:
        assert error.message.endswith(".")
    else:
        assert len(upload.data) == len(upload.rows) > 0
