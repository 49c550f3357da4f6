"""The file formats of boundaries, each sized up and screened before its shapes are loaded.

GDAL picks its driver by content, and some drivers follow paths and URLs that they find there,
as PROJ does in a coordinate system. So GDAL only sees files whose first bytes are of the two
formats meant, and GeoJSON, whose "crs" can be a link, is parsed here.
"""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
from shapely.geometry import shape

from analysis.errors import InputError, shortened
from analysis.place.boundaries import MAX_FEATURES, NO_POLYGONS, check_size
from analysis.reading import limits

FORMATS = "Give a GeoJSON file, a GeoPackage, or a zip of either or of a shapefile's parts."
EXPORT = "Export the layer again as longitude and latitude."
UNKNOWN_CRS = f"The coordinate system that the file names is unknown. {EXPORT}"
CRS_CODE = r"(?i)\b(EPSG|ESRI|OGC)[:/](?:[\d.]*[:/])?(\w+)$"
NAMES_A_FILE = r"(?i)PARAMETERFILE|PROJ4_GRIDS|(init|file|model|grids)\s*=(?!@null[\s\"])"
VERTEX_BYTES = {5: 16, 15: 32, 25: 24}  # by a shapefile's type: polygons, with Z and with M
RECORD_BYTES = 48  # beside the vertices; a GeoPackage takes a few more


def check_shapefile(shapes: IO[bytes], index: IO[bytes], name: str) -> None:
    """From the header of the .shp, and the lengths of its records in the .shx."""
    header = shapes.read(100)
    if len(header) < 100 or not header.startswith(b"\0\0\x27\x0a"):
        raise InputError(f"'{shortened(name)}.shp' is not a shapefile. {FORMATS}")
    if header[32] not in VERTEX_BYTES:
        raise InputError(NO_POLYGONS)
    records = index.read(100 + 8 * (MAX_FEATURES + 1))[100:]
    lengths = 2.0 * np.frombuffer(records, ">u4", len(records) // 4)[1::2]
    vertices = (lengths - RECORD_BYTES).clip(0).sum() // VERTEX_BYTES[header[32]]
    check_size(len(lengths), vertices)


def read_shapefile(path: Path) -> gpd.GeoDataFrame:
    """One that has passed `check_shapefile`."""
    if (projection := path.with_suffix(".prj")).exists():
        with projection.open(encoding="latin-1") as file:
            definition = file.read(100_000)
        projection.write_text(definition, "latin-1")  # so that no more is read than is screened
        _screen_crs(definition)
    # Holes are then known by where they lie, and not by the way round that they run.
    pyogrio.set_gdal_config_options({"OGR_ORGANIZE_POLYGONS": "DEFAULT"})
    return gpd.read_file(path)


def geopackage_layers(path: Path) -> list[str]:
    """The tables that may hold polygons."""
    with path.open("rb") as file:
        header = file.read(72)
    if not (header.startswith(b"SQLite format 3\0") and header[68:70] == b"GP"):
        return []
    with _database(path) as database:
        found = database.execute(
            "SELECT table_name, geometry_type_name FROM gpkg_geometry_columns "
            "WHERE table_name IN (SELECT name FROM sqlite_master WHERE type = 'table')"
        )
        return [name for name, kind in found if re.search("(?i)POLYGON|SURFACE|GEOMETRY", kind)]


def read_geopackage(path: Path, layer: str) -> gpd.GeoDataFrame:
    """`layer` is one of `geopackage_layers`."""
    with _database(path) as database:
        column, system, z, m = database.execute(
            "SELECT column_name, srs_id, z = 1, m = 1 FROM gpkg_geometry_columns "
            "WHERE table_name = ?",
            [layer],
        ).fetchone()
        for row in database.execute("SELECT * FROM gpkg_spatial_ref_sys WHERE srs_id=?", [system]):
            _screen_crs(" ".join(map(str, row)))
        table, column = ('"' + name.replace('"', '""') + '"' for name in (layer, column))
        query = f"SELECT count(*), total(length({column})) FROM {table}"
        features, size = database.execute(query).fetchone()
        check_size(features, (size - RECORD_BYTES * features) // (8 * (2 + z + m)))
    return gpd.read_file(path, layer=layer)


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    """A GeoPackage that holds its own data: a virtual table can stand for any other file."""
    try:
        address = f"{path.resolve().as_uri()}?immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            entries = database.execute("SELECT type, name, rootpage, sql FROM sqlite_master")
            for kind, name, page, sql in entries.fetchall():
                index = re.match(r'(?i)CREATE VIRTUAL TABLE ("[^"]+"|\w+) USING rtree\b', sql or "")
                virtual = kind.lower() == "table" and not page and not index
                if virtual or (kind.lower() == "view" and name.lower().startswith("gpkg")):
                    raise InputError(
                        f"The GeoPackage takes '{shortened(name)}' from elsewhere. Export the "
                        "layer of your areas to a new file."
                    )
            yield database
    except (sqlite3.Error, UnicodeError, TypeError, AttributeError) as error:
        raise InputError(f"The GeoPackage is damaged or incomplete. {FORMATS}") from error


def _screen_crs(definition: str) -> None:
    if re.search(NAMES_A_FILE, definition):
        raise InputError(f"The coordinate system refers to another file. {EXPORT}")


def read_geojson(path: Path) -> gpd.GeoDataFrame:
    limits.check_file(path)  # it may have come out of a zip
    features = brackets = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 22):
            features += chunk.count(b'"Feature"')
            brackets += chunk.count(b"[")
    check_size(features, brackets - 3 * features)  # each vertex opens one, as does each ring
    try:
        document = json.loads(path.read_bytes(), object_hook=_with_shape)
        found = document.get("features", [document])
        outlines = [feature["geometry"] for feature in found]
        rows = [
            ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
            for feature in found
        ]
        crs = (document.get("crs") or {}).get("properties", {}).get("name")
        code = re.search(CRS_CODE, crs or "")
        properties = pd.DataFrame(rows).drop(columns="geometry", errors="ignore")
        frame = gpd.GeoDataFrame(properties, geometry=gpd.GeoSeries(outlines))
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise InputError(f"This is not a GeoJSON collection of features. {FORMATS}") from error
    if crs and not code:
        raise InputError(UNKNOWN_CRS)
    return frame.set_crs(":".join(code.groups()).upper()) if code else frame


def _with_shape(entry: dict[str, Any]) -> dict[str, Any]:
    """Each outline is packed as soon as it is parsed: as lists, all would not fit in memory."""
    if isinstance(entry.get("geometry"), dict):
        entry["geometry"] = shape(entry["geometry"]) if entry["geometry"] else None
    return entry
