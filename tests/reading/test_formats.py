"""Each format gives the table that a plain CSV would."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import analysis
from analysis import InputError, read_table
from tests.reading.test_tables import CLEAN, EXPECTED

DIC = """[System]
Output filename={elsewhere}
[Export Options]
Variable format=numeric
Field delimiter=tab
Variable names included=false
[Variables]
Var1Name=Sex
Var2Name=Year of diagnosis
Var3Name=Rate
Var4Name=Count
[Format=Sex]
1="  Male"
2="  Female"
[Format=Year of diagnosis]
0=2000
"""
SURVEY = "record_id,sx___1,sx___2,visit_complete\n1,1,0,2\n2,0,0,2\n3,0,0,0\n"
DICTIONARY = (
    'field,form,section,type,label,choices\nsx,visit,,checkbox,<b>Has</b>,"1, Pain | 2, Nausea"\n'
)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


WRITERS = {
    "a.sav": pyreadstat.write_sav,
    "a.dta": pyreadstat.write_dta,
    "a.xpt": pyreadstat.write_xport,
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "a.ods": lambda frame, path: frame.to_excel(path, index=False),
    "a.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_alone_or_zipped(read, tmp_path, name):
    WRITERS[name](EXPECTED, str(tmp_path / name))
    pd.testing.assert_frame_equal(read_table(tmp_path / name).data, EXPECTED)
    content = (tmp_path / name).read_bytes()
    files = {f"export/{name}": content, f"__MACOSX/._{name}": "x", "README.txt": "x", "a.pdf": "x"}
    pd.testing.assert_frame_equal(read(zipped(files), "a.zip").data, EXPECTED)
    with pytest.raises(InputError, match="cannot be opened|damaged"):
        read(content[:90], name)


def test_text_that_is_called_xls_or_is_set_apart_by_spaces(read):
    pd.testing.assert_frame_equal(read(CLEAN.replace(",", "\t"), "a.xls").data, EXPECTED)
    spaced = "Invented deaths, by year and age\n\n  Year  Age  Female\n" + "".join(
        f"  {1990 + i}  5   {i}.50\n" for i in range(9)
    )
    assert read(spaced, "a.txt").data.iloc[2].tolist() == [1992, 5, 2.5]
    with pytest.raises(InputError, match="web page"):
        read("<html><table></table></html>", "a.xls")


def test_another_encoding_is_a_choice(read):
    content = "area;cases\nŁódź;4\nKraków;5\n".encode("cp1250")
    assert read(content, encoding="cp1250").data["area"].tolist() == ["Łódź", "Kraków"]
    assert read(CLEAN.encode("cp1252")).reading["encoding"] == "cp1252"


def test_a_zip_of_several_tables_asks_which(read):
    both = zipped({"a.csv": CLEAN, "b.csv": "x,y\n1,2\n"})
    with pytest.raises(InputError, match=r"a.csv and b.csv. Choose one. \[member"):
        read(both, "a.zip")
    assert read(both, "a.zip", member="b.csv").data.shape == (1, 2)
    with pytest.raises(InputError, match="no table among a.pdf"):
        read(zipped({"a.pdf": "x"}), "a.zip")


def test_labels_and_declared_missing_codes(tmp_path):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.integers(0, 3, (60, 3)).astype(float), columns=["a", "b", "c"])
    frame.loc[:1, "a"], frame["score"], frame["fips"] = 9, [99, *range(59)], 1001
    words = {0: "Gone", 1: "Bothersome", 2: "Awful", 9: "Refused"}
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        column_labels={"a": "Pain"},
        variable_value_labels=dict.fromkeys("abc", words) | {"score": {0: "Lowest"}},
        missing_ranges={"a": [9], "score": [{"lo": 90, "hi": 99}]},
    )
    upload = read_table(tmp_path / "a.sav", headings="labels")
    assert upload.data["Pain"].cat.codes.tolist() == frame["a"].replace(9, -1).tolist()
    assert (upload.data["score"].max(), upload.data["fips"][0]) == (58, "01001")
    assert "3 cells, in a (2) and score (1)" in upload.notices[1]
    coded = read_table(tmp_path / "a.sav", as_number=list("abc"))
    assert coded.data["b"].tolist() == frame["b"].tolist()
    fits = [
        analysis.run("clustering", table, items=list("abc"), clusters=2, algorithm="kmeans")
        for table in (coded, read_table(tmp_path / "a.sav"))
    ]
    pd.testing.assert_frame_equal(*(fit.tables["fit"] for fit in fits))


def test_statas_lettered_missing_values(tmp_path):
    frame = pd.DataFrame({"cases": [1, "a", 3], "onset": pd.to_datetime(["2020-01-02"] * 3)})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values={"cases": ["a"]})
    data = read_table(tmp_path / "a.dta").data
    np.testing.assert_equal(data["cases"].tolist(), [1, np.nan, 3])
    assert data["onset"][0] == pd.Timestamp("2020-01-02")


def test_seerstat_takes_all_from_its_dictionary_but_no_path(read, tmp_path):
    (tmp_path / "secret.txt").write_text("1\t0\t9\t999\n")
    dic, table = DIC.format(elsewhere=tmp_path / "secret.txt"), "1\t0\t1.113\t20\n2\t0\t^\t^\n"
    with pytest.raises(InputError, match="needs its .dic file"):
        read(table.replace("^", "3"), "rates.txt")
    with pytest.raises(InputError, match="no table"):
        read(dic, "other.dic")
    (tmp_path / "rates.dic").write_text(dic)
    for upload in (
        read(table, "rates.txt"),
        read(zipped({"x.txt.gz": gzip.compress(table.encode()), "y.dic": dic}), "a.zip"),
    ):
        assert upload.data.iloc[0].tolist() == ["Male", 2000, 1.113, 20]
        assert upload.status["status"].tolist() == ["suppressed"] * 2
    with pytest.raises(InputError, match="4 variables, but the table has 3"):
        read("1\t0\t5\n", "rates.txt")
    with pytest.raises(InputError, match="There is no '../secret.txt'"):
        read(zipped({"a.csv": CLEAN}), "a.zip", member="../secret.txt")


def test_redcap_asks_about_a_form_that_may_be_unanswered(read, tmp_path):
    (tmp_path / "Trial_DataDictionary_2024-01-02.csv").write_text(DICTIONARY)
    name = "Trial_DATA_2024-01-02_1015.csv"
    upload = read(SURVEY, name, headings="labels")
    np.testing.assert_equal(upload.data["Has: Nausea"].tolist(), [0, 0, np.nan])
    assert "1 record (3)" in upload.questions["unticked"]
    answered = read(SURVEY, name, unticked="no")
    assert (answered.data["sx___1"].tolist(), answered.questions) == ([1, 0, 0], {})
    worded = "Record ID,Has (choice=Pain),Complete?\n1,Checked,Complete\n2,Unchecked,Complete\n"
    assert read(worded).data["Has (choice=Pain)"].tolist() == [1, 0]
