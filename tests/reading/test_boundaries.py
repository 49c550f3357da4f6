import json
import zipfile

import geopandas as gpd
import numpy as np
import pytest
import shapely

from analysis import InputError, read_boundaries
from analysis.place import boundaries as module
from analysis.place.boundaries import Boundaries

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
