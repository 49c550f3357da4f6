import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import shapely

from analysis import InputError, read_boundaries
from analysis.place import boundaries as module
from analysis.place.boundaries import Boundaries
from analysis.reading import limits

SQUARES = gpd.GeoDataFrame(
    {"code": ["01", "02", "03"], "name": ["West", "Middle", "East"]},
    geometry=[shapely.box(10 + i / 10, 50, 10 + (i + 1) / 10, 50.1) for i in range(3)],
    crs=4326,
)


def zipped(frame, folder, without=()):
    frame.to_file(folder / "areas.shp")
    with zipfile.ZipFile(folder / "areas.zip", "w") as archive:
        archive.writestr("__MACOSX/maps/._areas.shp", "stray")
        archive.writestr("readme.txt", "stray")
        for part in folder.glob("areas.*"):
            if part.suffix not in (".zip", *without):
                archive.write(part, f"maps/areas{part.suffix.upper()}")
    return folder / "areas.zip"


@pytest.mark.parametrize("crs", [4326, 25832, 3857])
@pytest.mark.parametrize("kind", ["geojson", "gpkg", "zip"])
def test_every_format_and_crs_gives_the_same_areas(tmp_path, kind, crs):
    path = tmp_path / f"areas.{kind}"
    zipped(SQUARES.to_crs(crs), tmp_path) if kind == "zip" else SQUARES.to_crs(crs).to_file(path)
    read = read_boundaries(path)
    assert read.spherical
    assert read.attributes["code"].tolist() == ["01", "02", "03"]
    assert read.shapes["x"].tolist() == pytest.approx([10.05, 10.15, 10.25])
    assert read.shapes["y"].tolist() == pytest.approx([50.05] * 3)


def test_projected_coordinates_without_a_crs_are_planar(tmp_path):
    read = read_boundaries(zipped(SQUARES.to_crs(25832), tmp_path, without=[".prj"]))
    assert not read.spherical
    assert "taken as planar" in read.notices[1]


def test_broken_outlines_are_repaired_and_missing_ones_counted():
    bow_tie = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    frame = SQUARES.set_geometry([bow_tie, None, shapely.box(3, 0, 4, 1).reverse()])
    read = Boundaries.of(frame)
    assert read.attributes["code"].tolist() == ["01", "03"]
    assert shapely.area(read.shapes.geometry.array).tolist() == [2, 1]
    assert read.notices[-2:] == [
        "Repaired 1 invalid outline.",
        "Left out 1 feature without a polygon.",
    ]


def test_simplifying_keeps_shared_borders_and_centres(monkeypatch):
    monkeypatch.setattr(module, "SIMPLIFY_ABOVE", 100)
    read = Boundaries.of(SQUARES.set_geometry(SQUARES.segmentize(0.0001)))
    outlines = read.shapes.geometry.to_numpy()
    assert shapely.get_num_coordinates(outlines).sum() < 100
    assert shapely.coverage_is_valid(outlines)
    assert read.shapes["x"].tolist() == pytest.approx([10.05, 10.15, 10.25])


def test_the_centre_of_an_area_across_the_date_line():
    islands = shapely.MultiPolygon([shapely.box(178, 0, 179, 1), shapely.box(-179, 0, -178, 1)])
    centre = Boundaries.of(SQUARES.head(1).set_geometry([islands])).shapes["x"]
    assert np.abs(centre).tolist() == pytest.approx([180])


def test_layers_are_chosen_not_guessed(tmp_path):
    path = tmp_path / "areas.gpkg"
    SQUARES.to_file(path, layer="counties")
    SQUARES.head(2).to_file(path, layer="states")
    with pytest.raises(InputError, match="layers counties and states"):
        read_boundaries(path)
    assert len(read_boundaries(path, layer="states").shapes) == 2


def test_unusable_boundaries_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"lacks its \.dbf"):
        read_boundaries(zipped(SQUARES, tmp_path, without=[".dbf"]))
    with pytest.raises(InputError, match="no polygons"):
        Boundaries.of(SQUARES.set_geometry(shapely.centroid(SQUARES.geometry.array)))
    with pytest.raises(InputError, match="do not fit the stated coordinate system"):
        Boundaries.of(SQUARES.set_crs(25832, allow_override=True))


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "zip"])
def test_a_file_cannot_make_the_reader_open_another(tmp_path, suffix):
    SQUARES.to_file(tmp_path / "other.gpkg", layer="other")
    (tmp_path / f"a.{suffix}").write_text(
        f'<OGRVRTDataSource><OGRVRTLayer name="other"><SrcDataSource>{tmp_path}/other.gpkg'
        "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    )
    with pytest.raises(InputError):
        read_boundaries(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("document", [[], 3, {"features": []}, {"features": [{"geometry": 1}]}, {}])
def test_json_that_is_not_geojson_is_refused(tmp_path, document):
    (tmp_path / "a.json").write_text(json.dumps(document))
    with pytest.raises(InputError):
        read_boundaries(tmp_path / "a.json")


def saved(frame, folder, kind):
    if kind == "zip":
        return zipped(frame, folder)
    frame.to_file(folder / f"areas.{kind}")
    return folder / f"areas.{kind}"


@pytest.mark.parametrize("kind", ["geojson", "gpkg"])
def test_a_zip_may_hold_any_format_among_stray_files(tmp_path, kind):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(saved(SQUARES, tmp_path, kind), f"../maps/Areas.{kind.upper()}")
        archive.writestr(f"__MACOSX/._areas.{kind}", "stray")
        archive.writestr("maps/about.json", '{"year": 2020}')
    assert read_boundaries(tmp_path / "a.zip").attributes["code"].tolist() == ["01", "02", "03"]


@pytest.mark.parametrize("kind", ["geojson", "zip"])
def test_reversed_rings_keep_their_holes(tmp_path, kind):
    ring = shapely.box(0, 0, 4, 4) - shapely.box(1, 1, 2, 2)
    frame = SQUARES.head(1).set_geometry([shapely.orient_polygons(ring, exterior_cw=True)])
    path = saved(frame, tmp_path, kind)
    if kind == "zip":  # GDAL writes rings the right way round, so turn the ten vertices here
        content = (tmp_path / "areas.shp").read_bytes()
        turned = np.frombuffer(content[-160:]).reshape(2, 5, 2)[:, ::-1]
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("areas.shp", content[:-160] + turned.tobytes())
            for part in ("areas.shx", "areas.dbf"):
                archive.write(tmp_path / part, part)
    assert read_boundaries(path).shapes.geometry[0].equals(ring)
    inside_out = shapely.Polygon(ring.interiors[0], [ring.exterior])
    assert Boundaries.of(frame.set_geometry([inside_out])).shapes.geometry[0].equals(ring)


def test_a_large_map_is_cleaned_where_it_is_faulty(monkeypatch):
    monkeypatch.setattr(module, "CLEAN_ALL_UP_TO", 0)
    edges = [(0, 1.2), (1, 2), (2 + 1e-9, 3), (3, 4), (4, 5), (5, 6)]  # an overlap and a hairline
    boxes = [shapely.box(west, 0, east, 1) for west, east in edges]
    frame = gpd.GeoDataFrame({"code": list("abcdef")}, geometry=boxes, crs=4326)
    outlines = Boundaries.of(frame).shapes.geometry.to_numpy()
    assert shapely.coverage_is_valid(outlines)
    assert shapely.touches(outlines[:-1], outlines[1:]).all()
    monkeypatch.setattr(module, "MAX_CLEANED", 10)
    with pytest.raises(InputError, match="borders do not meet"):
        Boundaries.of(frame)


def test_a_coordinate_system_cannot_name_another_file(tmp_path):
    (other := tmp_path / "systems").write_text("<own> +proj=longlat +datum=WGS84 <>")
    document = SQUARES.__geo_interface__ | {"crs": {"properties": {"name": f"+init={other}:own"}}}
    (tmp_path / "a.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="coordinate system that the file names is unknown"):
        read_boundaries(tmp_path / "a.json")

    wkt = SQUARES.crs.to_wkt("WKT1_GDAL")[:-1] + f',EXTENSION["PROJ4","+init={other}:own"]]'
    with zipfile.ZipFile(zipped(SQUARES, tmp_path, without=[".prj"]), "a") as archive:
        archive.writestr("maps/areas.prj", wkt)
    with closing(sqlite3.connect(saved(SQUARES, tmp_path, "gpkg"))) as database, database:
        database.execute("UPDATE gpkg_spatial_ref_sys SET definition = ?", [wkt])
    for name in ("areas.zip", "areas.gpkg"):
        with pytest.raises(InputError, match="refers to another file"):
            read_boundaries(tmp_path / name)


def test_a_geopackage_cannot_take_a_table_from_another_file(tmp_path):
    SQUARES.to_file(tmp_path / "other.shp")
    sql = f"CREATE VIRTUAL TABLE other USING VirtualOGR('{tmp_path}/other.shp')"
    with closing(sqlite3.connect(saved(SQUARES, tmp_path, "gpkg"))) as database, database:
        database.execute("PRAGMA writable_schema = ON")
        database.execute("INSERT INTO sqlite_master VALUES ('table','other','other',0,?)", [sql])
    with pytest.raises(InputError, match="takes 'other' from elsewhere"):
        read_boundaries(tmp_path / "areas.gpkg")


@pytest.mark.parametrize("kind", ["geojson", "gpkg", "zip"])
def test_vertices_are_counted_before_loading(tmp_path, monkeypatch, kind):
    frame = SQUARES.set_geometry(shapely.segmentize(SQUARES.geometry.array, 0.001))
    path, vertices = saved(frame, tmp_path, kind), frame.count_coordinates().sum()
    monkeypatch.setattr(limits, "MAX_VERTICES", 1.01 * vertices)
    assert len(read_boundaries(path).shapes) == 3
    monkeypatch.setattr(limits, "MAX_VERTICES", 0.99 * vertices)
    monkeypatch.setattr(Boundaries, "of", None)  # which would count them again
    with pytest.raises(InputError, match="vertices; the limit is"):
        read_boundaries(path)


CAPPED = """
import resource, sys
from analysis import InputError, read_boundaries
from analysis.reading import limits

limits.MAX_VERTICES = 100_000
with open("/proc/self/statm") as sizes:
    room = int(sizes.read().split()[0]) * resource.getpagesize() + 60_000_000
seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 3
resource.setrlimit(resource.RLIMIT_AS, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
for path in sys.argv[1:]:
    try:
        read_boundaries(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_too_many_vertices_are_refused_in_little_memory_and_time(tmp_path):
    pytest.importorskip("resource")
    frame = SQUARES.head(1).set_geometry([shapely.box(0, 0, 1, 1).segmentize(2e-6)])
    paths = [saved(frame, tmp_path, kind) for kind in ("zip", "gpkg")] + [tmp_path / "a.json"]
    ring = "[0,0]," * 2_000_000 + "[0,0]"
    paths[-1].write_text(f'{{"geometry": {{"type": "Polygon", "coordinates": [[{ring}]]}}}}')
    command = [sys.executable, "-c", CAPPED, *paths]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.stdout.count("vertices; the limit is 100,000") == 3, done.stderr
