"""Finding areas by code and by name, on the bundled maps and on uploaded ones."""

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod

from analysis import InputError
from analysis.place.atlas import recognise
from analysis.place.bundled import VINTAGES, atlas
from analysis.place.counties import county_codes, retired
from analysis.place.counts import area_counts
from analysis.place.gazetteer import codes_by_name, names_of
from analysis.place.geography import find_geography
from analysis.place.guess import guess_roles
from analysis.place.settings import AreaSettings, MapSettings
from analysis.results import Caution
from tests.reading.test_boundaries import SQUARES

SETTINGS = {"id": "area", "cases": "n", "population": "pop"}


def found(ids, name=None, boundaries=None):
    """The map's name for each id, or '', and the notices."""
    ids = pd.Series(ids, dtype=str)
    geography = find_geography(ids, "area", boundaries, MapSettings(atlas=name), False)
    names = geography.shapes["name"].reindex(geography.respell(ids))
    return names.fillna("").tolist(), " ".join(geography.notices)


def table(ids):
    return pd.DataFrame({"area": ids, "n": 10.0 + np.arange(len(ids)), "pop": 1000})


def test_the_counties_of_2023_agree_with_those_of_2017():
    old, new = (atlas(name).shapes.set_axis(atlas(name).attributes["fips"]) for name in VINTAGES)
    gone, added = old.drop(new.index, errors="ignore"), new.drop(old.index, errors="ignore")
    assert {*gone.index} == {"02261", *(f"09{code:03}" for code in range(1, 16, 2))}
    assert {*added.index} == {"02063", "02066", *(f"09{code}" for code in range(110, 191, 10))}

    def overlap(one, other):
        shared = shapely.area(shapely.intersection(one, other))
        return shared / (shapely.area(one) + shapely.area(other) - shared)

    assert overlap(gone.union_all(), added.union_all()) > 0.99
    old, new = old.drop(gone.index), new.drop(added.index)
    metres = Geod(ellps="WGS84").inv(old["x"], old["y"], new["x"], new["y"])[2]
    assert np.quantile(metres, 0.99) < 500
    assert old.index[metres > 4000].tolist() == ["69085"]  # a chain of far-flung islands
    assert np.mean(overlap(old.geometry.to_numpy(), new.geometry.to_numpy()) > 0.9) > 0.98


@pytest.mark.parametrize(
    ("ids", "name"),
    [
        (["01001", "01003"], "us_counties"),
        (["01001", "01003", "01005", "02261", "02063"], "us_counties"),
        (["01001", "01003", "01005", "01007", "09110"], "us_counties_2023"),
        (["Chugach Census Area, AK", "Nome Census Area, AK"], "us_counties_2023"),
        (["Texas", "Delaware", "Oklahoma"], "us_states"),
        (["EL", "UK", "FI"], "world"),
        (["Washington County", "Jefferson County", "Franklin County"], None),
        (["Kent", "Sussex"], None),
    ],
)
def test_the_map_that_fits_is_recognised(ids, name):
    assert (recognise(pd.Series(ids), "area") or [None])[0] == name


def test_the_wrong_vintage_points_to_the_other():
    _, notices = found(["01001", "09110"], "us_counties")
    assert "Newer than the map: 09110 (Capitol, CT)" in notices
    assert "US counties (2023) fits better: it has 2 of the 2" in notices
    with pytest.raises(InputError, match=r"planning regions.*US counties \(2017\) fits better"):
        found(["09001", "09003"], "us_counties_2023")


def test_retired_codes_are_explained_and_renamed_counties_placed():
    data = {"data": table(["46113", "46003", "51515", "51019", "12025"])}
    counts = area_counts(data, AreaSettings(**SETTINGS))
    names = dict(zip(counts.areas["id"], counts.areas["name"], strict=True))
    assert (names["46113"], names["12025"]) == ("Oglala Lakota, SD", "Miami-Dade, FL")
    assert counts.left_out["id"].tolist() == ["51515"]
    assert counts.areas["cases"].tolist() == [10, 11, 13, 14]
    notices = " ".join(counts.notices)
    assert "46113 (Shannon, SD) was renamed Oglala Lakota (46102) in 2015" in notices
    assert "51515 (Bedford city, VA) became part of Bedford County (51019) in 2013" in notices


def test_an_old_and_a_new_code_are_not_added_up():
    data = {"data": table(["46113", "46102", "46003"])}
    counts = area_counts(data, AreaSettings(**SETTINGS, atlas="us_counties"))
    assert counts.areas[["id", "cases"]].to_numpy().tolist() == [["46102", 11], ["46003", 12]]
    cautions = [notice for notice in counts.notices if isinstance(notice, Caution)]
    assert any("'46102' and '46113'" in caution for caution in cautions)


def test_a_population_table_may_use_the_other_code_but_is_not_counted_twice():
    cases, settings = table(["46113", "46003"]), AreaSettings(**SETTINGS, unlisted="leave_out")
    for ids in (["46102", "46003"], ["46102", "46113", "46003"]):
        counts = area_counts(
            {"data": cases.drop(columns="pop"), "population": table(ids)}, settings
        )
        assert counts.areas["population"].tolist() == [1000, 1000]


def test_the_codes_that_retired_counties_point_to_exist():
    named = retired()["fate"].str.findall(r"\d{5}").explode()
    assert len(county_codes(named.reset_index(drop=True))) == len(named)
    assert not retired().index.isin(atlas("us_counties_2023").attributes["fips"]).any()


COUNTIES = {
    "Autauga County, AL": "Autauga, AL",
    "Owsley County, Kentucky": "Owsley, KY",
    "IA: Adair County": "Adair, IA",
    "OBRIEN CO., IOWA": "O'Brien, IA",
    "Dona Ana County (NM)": "Doña Ana, NM",
    "La Salle Parish, Louisiana": "LaSalle, LA",
    "Juneau City and Borough, Alaska": "Juneau, AK",
    "Ohio County, West Virginia": "Ohio, WV",
    "Saint Louis County, MO": "St. Louis County, MO",
    "St Louis City, Missouri": "St. Louis city, MO",
    "City of Richmond, VA": "Richmond city, VA",
    "James City County, VA": "James City, VA",
    "Alexandria, VA": "Alexandria city, VA",
    "District of Columbia": "District of Columbia, DC",
    "Shannon County, SD": "Oglala Lakota, SD",
    "0500000US06037": "Los Angeles, CA",
    "Bedford city, VA": "",
    "Baltimore, MD": "",
    "Adams County, AL": "",
}
COUNTRIES = {
    "Korea, Rep.": "South Korea",
    "Democratic People's Republic of Korea": "North Korea",
    "Congo, Dem. Rep.": "Democratic Republic of the Congo",
    "Congo, Republic of": "Congo",
    "Iran (Islamic Republic of)": "Iran",
    "Cote d’Ivoire": "Côte d'Ivoire",
    "St. Kitts & Nevis": "Saint Kitts and Nevis",
    "Gambia, The": "Gambia",
    "Türkiye": "Turkey",
    "France, La Réunion": "Réunion",
    "EL": "Greece",
    "Korea": "",
}


@pytest.mark.parametrize(("name", "names"), [("us_counties", COUNTIES), ("world", COUNTRIES)])
def test_names_as_agencies_write_them(name, names):
    matched, notices = found(list(names), name)
    assert matched == list(names.values())
    assert "Ambiguous, and so not matched: 1 name" in notices


def test_every_bundled_name_leads_to_its_own_area():
    counties = atlas("us_counties_2023").attributes
    assert counties["name"].is_unique
    fits = county_codes(counties["name"])
    assert len(fits.merge(counties, left_on=["id", "code"], right_on=["name", "fips"])) == 3233
    fits = codes_by_name(names_of("world")["name"].drop_duplicates(), "world")
    assert {*fits["id"][fits["id"].duplicated()]} == {"Korea", "Virgin Islands"}


def test_bare_county_names_find_their_one_state():
    names, notices = found(["Adair County", "Allamakee County", "Story", "Polk County", "Iowa"])
    assert names == ["Adair, IA", "Allamakee, IA", "Story, IA", "Polk, IA", ""]
    assert "taken to be of IA" in notices
    with pytest.raises(InputError, match="County names need their state"):
        found(["Washington", "Jefferson", "Franklin"], "us_counties")


def test_uploaded_names_match_without_accents_but_never_merge():
    squares = SQUARES.assign(name=["Île-de-Ré", "München", "Ward 1-12"])
    assert found(["ile de re", "MUNCHEN", "Ward 11-2"], None, squares)[0] == [
        "Île-de-Ré",
        "München",
        "",
    ]
    ids = ["Ile de Re", "Ward 1/12", "LK München", "SK München"]
    assert found(ids, None, squares)[0] == ["Île-de-Ré", "Ward 1-12", "", ""]
    names, notices = found(["München", "Munchen", "Ile de Re", "ile de re"], None, squares)
    assert names == ["München", "", "Île-de-Ré", "Île-de-Ré"]
    assert "these are not matched: Munchen" in notices
    assert "Taken as one area" in notices


def test_an_area_found_by_name_keeps_the_id_of_the_table():
    ids = ["Adair County, Iowa", "Polk County, Iowa"]
    people = table(["IA: Polk", "IA: Adair"]).assign(pop=[500, 700])
    data = {"data": table(ids).drop(columns="pop"), "population": people}
    counts = area_counts(data, AreaSettings(**SETTINGS))
    assert counts.areas["id"].tolist() == ids
    assert counts.areas["population"].tolist() == [700, 500]
    assert counts.shapes.loc[ids, "name"].tolist() == ["Adair, IA", "Polk, IA"]


def test_wonder_counties_by_code_and_by_name(reference):
    path = reference / "user-files" / "wonder-breast-deaths-county.txt"
    rows = pd.read_csv(path, sep="\t", dtype=str).dropna(subset="County")
    names, notices = found(rows["County Code"])
    assert found(rows["County"]) == (names, notices)
    assert names.count("") == 5
    for code in ("02201", "02232", "02270", "02280", "46113", "51515", "51560"):
        assert f"{code} (" in notices


def test_globocan_countries_by_code_and_by_name(reference):
    rows = pd.read_csv(reference / "user-files" / "gco-cervix-countries.csv")[:-1]
    names, _ = found(rows["Alpha-3 code"])
    assert found(rows["Label"])[0] == names
    assert len({*names} - {""}) == 185
    roles = guess_roles(rows)
    assert [roles[role] for role in ("atlas", "name", "cases")] == ["world", "Label", "Number"]
