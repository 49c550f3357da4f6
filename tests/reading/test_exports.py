"""Real exports, against the readings that their README gives."""

import pytest

import analysis
from analysis import InputError


@pytest.fixture
def export(reference):
    return lambda name, **choices: analysis.read_table(reference / "user-files" / name, **choices)


def marked(upload, status, column=None):
    cells = upload.status[upload.status["status"] == status]
    return cells if column is None else cells[cells["column"] == column]


def test_wonder_deaths_by_county(export):
    upload = export("wonder-breast-deaths-county.txt")
    data = upload.data
    assert (len(data), data["Deaths"].sum(), data["Deaths"].count()) == (986, 256_446, 870)
    assert data["Population"].sum() == 1_048_717_946
    assert marked(upload, "suppressed", "Deaths")["upper"].tolist() == [9] * 116
    unreliable = marked(upload, "unreliable", "Crude Rate")["row"]
    assert data["Crude Rate"][unreliable].count() == 131


def test_wonder_incidence_by_site(export):
    name = "wonder-incidence-iowa-site-year.txt"
    upload = export(name)
    data, said = upload.data, " ".join(upload.notices)
    assert (len(data), data["Cancer Sites"].nunique(), data["Year"].nunique()) == (2087, 97, 24)
    assert "241 combinations without a row are unknown (0 to 15)" in said
    assert "counts cases more than once" in said
    assert export(name, where={"Cancer Sites Code": 0}).data["Count"].sum() == 426_873
    assert export(name, where={"Cancer Sites": "Cervix Uteri"}).data["Count"].sum() == 2705
    for sites in ([], ["Cancer Sites = Digestive System", "Cancer Sites = Stomach"]):
        with pytest.raises(InputError, match="includes .* twice"):
            export(name, where=sites, by="Year", add="Count")
    with pytest.raises(InputError, match="may have had cases"):
        analysis.run(
            "ssa", upload, time="Year", series="Cancer Sites", value="Count", absent="zero"
        )


def test_state_cancer_profiles(export):
    upload = export("state-cancer-profiles-iowa.csv")
    assert (upload.reading["header_row"], len(upload.data)) == (9, 99)
    assert upload.data["Average Annual Count"].sum() == 20_048
    assert upload.data["County"][0] == "Cass County"
    assert "Age-Adjusted Incidence Rate - cases per 100,000" in upload.data
    assert "yearly mean" in upload.notices[-1]


def test_state_cancer_profiles_saved_again(export):
    upload, count = export("state-cancer-profiles-lung-resaved.csv"), "Average Annual Count"
    data = upload.data
    assert (len(data), data[count].sum(), data[count].count()) == (719, 44_953, 548)
    assert data["FIPS"].str.fullmatch(r"\d{5}").all() and data["FIPS"].str.match("0").sum() == 314
    assert marked(upload, "suppressed", count)["upper"].tolist() == [3] * 66
    assert data["FIPS"][marked(upload, "withheld", count)["row"]].str[:2].tolist() == ["20"] * 105


def test_seerstat(export):
    upload = export("seerstat-survival.txt")
    data = upload.data
    assert (data.shape, data["Died"].sum()) == ((788, 17), 97_302)
    assert data["Year of diagnosis 1975-2017"].agg(["min", "max"]).tolist() == [1975, 2017]
    assert (len(upload.status), upload.status["row"].nunique()) == (144, 18)
    first = data[data["Interval"] == "<1 yr"].groupby("Site recode NHL &CML")["Alive at Start"]
    assert first.sum().tolist() == [16_011, 160_545]


def test_seer_explorer(export):
    data = export("seer-explorer-trends.csv", layout="long").data
    assert (data.shape, data["Group"].nunique(), data.isna().sum().sum()) == ((120, 6), 5, 0)
    hispanic = data[data["Group"] == "Hispanic (any race)"]
    assert hispanic["Rate per 100,000"].sum() == pytest.approx(9144.7)


def test_nordcan(export):
    data = export("nordcan-breast-finland.csv").data
    assert (len(data), (data["Numbers"] % 1 > 0).sum()) == (30, 25)
    assert data["Numbers"].sum() == pytest.approx(41_639.0)
    assert "Alpha-3 code" in data


def test_global_cancer_observatory(export):
    data = export("gco-cervix-countries.csv").data
    assert (len(data), data["Number"].sum()) == (185, 662_044)
    assert data["Population code (ISO/UN)"].str.fullmatch(r"0\d\d").sum() == 22
    assert "Côte d'Ivoire" in {*data["Label"]}


def test_eurostat(export):
    upload = export("eurostat-weekly-deaths.tsv", layout="long")
    data = upload.data
    assert (len(data), data["Week"].nunique()) == (16 * 1114, 1114)
    assert (len(marked(upload, "absent")), len(marked(upload, "provisional"))) == (5845, 4670)
    with pytest.raises(InputError, match="'T' includes"):
        analysis.shape_table(upload, by=["geo", "Week"], add="Count")
    where = ["sex = T", "geo = FI", "geo = SE", "Week >= 2019-W01", "Week <= 2019"]
    years = analysis.shape_table(upload, where=where, by="geo", add="Count")
    assert years.data["Count"].tolist() == [53_714, 85_936]
    roles = {"time": "Week", "value": "Count", "where": {"sex": "T", "geo": "SE"}}
    result = analysis.run("ssa", upload, **roles, start="2019", end="2019")
    assert any("21 rows whose period is unknown" in notice for notice in result.notices)


def test_tabnet(export):
    upload = export("tabnet-hospital-spending.csv")
    data = upload.data
    assert (data.shape, len(upload.status)) == ((27, 2 + 152), 2)
    assert data["2008/Jan"].sum() == pytest.approx(408_424_859.23, abs=0.005)
    assert data.iloc[0, :2].tolist() == ["11", "Rondônia"]
    years = export(
        "tabnet-hospital-spending.csv", layout="long", date="Period", period="year", add="Value"
    )
    assert years.data["Year"].tolist() == list(range(2008, 2021))


def test_survstat(export):
    upload = export("survstat-legionellosis-districts.zip")
    counts = upload.data.set_index("Kreis")
    assert (counts.shape, counts.sum().sum(), counts["2018"].sum()) == ((413, 20), 14_118, 1447)
    assert (counts == 0).sum().sum() == 3523 - 413 and counts["2020"].isna().all()
    assert {"SK München", "LK München", "Unbekannt"} <= {*counts.index}


def test_fingertips(export):
    name = "fingertips-campylobacter.csv"
    upload = export(name)
    assert (len(upload.data), upload.left_out) == (517 - 61, {"national or regional row": 61})
    counts = export(name, where="Time period = 2017").data["Count"]
    assert (len(counts), counts.sum(), counts.isna().sum()) == (152, 53_395, 2)
    with pytest.raises(InputError, match="'All ages' includes '0-9 yrs'"):
        export(name, where="Time period = 2016", by="Area Code", add="Count")


def test_redcap(export):
    upload = export("redcap-checkboxes.csv")
    assert upload.data.filter(like="___").sum().tolist() == [2, 1, 1, 1, 1, 1, 1, 1, 0]
    assert "1 record (4)" in upload.questions["unticked"]
    assert "check two: E" in export("redcap-checkboxes.csv", headings="labels").data


def test_spss(export):
    data = export("spss-labels-missing.sav").data
    assert (data.shape, data["mynum"].count()) == ((7, 7), 5)
    assert data["mynum"].sum() == pytest.approx(0.9)
    assert data["myord"].value_counts(sort=False).to_dict() == {"low": 3, "medium": 1, "high": 1}
    assert data["mylabl"].value_counts().to_dict() == {"Male": 3, "Female": 2}
