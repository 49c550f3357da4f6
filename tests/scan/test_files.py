"""SaTScan's files in and out, and clusters for a GIS."""

import io
import json
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.examples import EXAMPLES
from analysis.scan.output.layers import to_gis
from tests.scan.simulated import ROLES, simulated
from tests.scan.test_time import run

PRM = """[Input]
;a comment
CaseFile=C:\\Users\\data\\Cases.CAS
PopulationFile=../people.pop
CoordinatesFile=places.geo
PrecisionCaseTimes=2
StartDate=1999/1/1
EndDate=2000/12/31
CoordinatesType=0
[Analysis]
AnalysisType=3
ModelType=0
TimeAggregationUnits=2
TimeAggregationLength=3
MonteCarloReps=99
"""
FILES = {
    "my.prm": PRM,
    "cases.cas": "a 9 2000/11\r\n\r\nb\t2\t03/1999\t\r\nc 3 1999-7-14\r\na 1 99/2",
    "people.pop": "a 99 100\nb 99 200\nc 99 150\nd 99 300\na 00 100\nb 00 200\nc 00 150\nd 00 300",
    "places.geo": "a 0 0\nb 5 0\nc 0 7\nd 9 9\n",
}


def zipped(folder, files):
    with zipfile.ZipFile(folder / "files.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"study/{name}", text)
    return folder / "files.zip"


def test_files_as_people_keep_them(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for path in (tmp_path / "my.prm", zipped(tmp_path, FILES)):
        files = analysis.read_satscan(path)
        top = analysis.run("scan", files.tables, **files.settings).tables["clusters"].iloc[0]
        assert top[["members", "start", "end", "observed"]].tolist() == [
            ["a"],
            "2000-10",
            "2000-12",
            9,
        ]
        assert top["expected"] == pytest.approx(15 * 100 / 750 * 92 / 731)


@pytest.mark.parametrize(
    "option",
    [
        *("IterativeScan=y", "ModelType=6", "AnalysisType=5", "IncludePurelyTemporal=y"),
        *("CriteriaForReportingSecondaryClusters=1", "MinimumCasesInHighRateClusters=5"),
        *("TimeTrendAdjustmentType=4", "UseNeighborsFile=y", "CaseFile2=more.cas"),
        *("RiskLimitHighClusters=y", "MinimumTemporalClusterSize=6", "CaseFile-SourceType=0"),
        *("UseMaxCirclePopulationFileOption=y", "IsotonicScan=1", "SpatialAdjustmentType=2"),
        *("UseAdjustmentsByRRFile=y", "PerformStandardDrilldown=y", "SomethingNew=3"),
    ],
)
def test_an_option_that_we_lack_is_refused_by_name(tmp_path, option):
    with pytest.raises(analysis.InputError, match=f"asks for {option}, which EpiLoupe lacks"):
        analysis.read_satscan(zipped(tmp_path, FILES | {"my.prm": PRM + option}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cases.cas": "a 1 2000/1\nb 1"}, "Line 2 of 'study/cases.cas' has 2 fields"),
        ({"cases.cas": "a 1 2000/1\n\nb 1 2000/13"}, r"is not a date in line 3 \('2000/13'\)"),
        ({"cases.cas": "a 1 2000"}, "not precise enough in line 1"),
        ({"cases.cas": "a x 2000/1"}, "is not a number in line 1"),
        ({"cases.cas": "e 1 2000/1"}, "without coordinates .the first is of 'e'"),
        ({"cases.cas": "a 1 2000/1 male"}, "has 0 covariates, and the case file 1"),
        ({"places.geo": "a 0 0 0"}, "more than two dimensions"),
        ({"my.prm": PRM.replace("places.geo", "other.geo")}, "'other.geo', .* is missing"),
        ({"my.prm": "3\n0\n"}, "not a parameter file"),
        ({"second.prm": PRM}, "several analyses"),
    ],
)
def test_trouble_in_the_files_is_named(tmp_path, change, message):
    with pytest.raises(analysis.InputError, match=message):
        analysis.read_satscan(zipped(tmp_path, FILES | change))


def test_a_parameter_file_reaches_only_the_files_beside_it(tmp_path):
    (tmp_path / "study").mkdir()
    for name, text in FILES.items():
        (tmp_path / (name if name == "people.pop" else f"study/{name}")).write_text(text)
    with pytest.raises(analysis.InputError, match="'people.pop', .* is missing"):
        analysis.read_satscan(tmp_path / "study" / "my.prm")


@pytest.mark.parametrize(
    ("kind", "steps", "more"),
    [
        *((kind, 1, {}) for kind in ROLES if kind != "permutation"),
        *((kind, 9, {"timing": "prospective"}) for kind in ROLES),
        ("poisson", 30, {"trend": "linear", "weekday": True, "time_step": 1}),
        ("poisson", 30, {"timing": "temporal", "time_unit": "week"}),
        ("bernoulli", 9, {"timing": "temporal_prospective", "time_step": 2}),
        ("permutation", 21, {"weekday": True, "covariates": ["group"], "max_radius": 40}),
        ("poisson", 1, {"x": None, "y": None, "lon": "lon", "lat": "lat", "shape": "ellipse"}),
        ("normal", 1, {"x": None, "y": None, "lon": "lon", "lat": "lat", "report_radius": 30}),
    ],
)
def test_an_export_reads_back_as_the_same_scan(tmp_path, kind, steps, more):
    table, settings = simulated(kind, 4, steps=steps, people=600, effect=0.8)
    table = table.assign(lon=table["x"] / 50 + 9, lat=table["y"] / 50 + 49, group=table.index % 2)
    result = run(table.assign(id="Area " + table["id"]), settings | more)
    (tmp_path / "out.zip").write_bytes(analysis.to_satscan(result))
    files = analysis.read_satscan(tmp_path / "out.zip")
    before, after = (
        each.tables["clusters"].head(2) for each in (result, run(files.tables, files.settings))
    )
    for name in {"llr", "observed", "expected", "radius", "areas", "start", "end"} & {*before}:
        assert after[name][0] == pytest.approx(before[name][0], nan_ok=True), name


def test_clusters_for_a_gis():
    example = EXAMPLES["north_carolina"]
    result = run(example.data(), example.settings)
    clusters, shapes = result.tables["clusters"], result.tables["shapes"].set_index("id")
    assert json.loads(to_gis(result, "GeoJSON"))["features"][0]["properties"]["observed"] == 403
    with pytest.warns(RuntimeWarning, match="extension"):  # it has no name here
        layer = gpd.read_file(io.BytesIO(to_gis(result, "GPKG")))
    assert layer.crs.to_epsg() == 4326
    assert layer["llr"].tolist() == clusters["llr"].tolist()
    assert layer.geometry[0].equals(shapes.geometry[clusters["members"][0]].union_all())
    flat = pd.DataFrame({"x": np.arange(4), "y": 0, "n": 3, "people": 9})
    nothing = run(flat, {"x": "x", "y": "y", "cases": "n", "population": "people"})
    assert json.loads(to_gis(nothing, "GeoJSON"))["features"] == []
    assert to_gis(nothing, "GPKG").startswith(b"SQLite")
