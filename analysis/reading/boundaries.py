"""`read_boundaries`: area outlines from GeoJSON, a zipped shapefile or a GeoPackage."""

import json
import shutil
import tempfile
import zipfile
import zlib
from os import PathLike
from pathlib import Path, PurePosixPath

import geopandas as gpd
import pyogrio
from pydantic import Field
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj.exceptions import CRSError
from shapely.errors import ShapelyError

from analysis.errors import InputError, listed, shortened
from analysis.place.boundaries import Boundaries
from analysis.reading import limits
from analysis.settings import Settings

BOUNDARY_SUFFIXES = (".geojson", ".json", ".zip", ".gpkg")
FORMATS = "Give a GeoJSON file, a GeoPackage, or a zip of a shapefile's parts."
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


class LayerChoice(Settings, frozen=True):
    layer: str | None = Field(None, title="Layer", description="The layer that holds your areas.")


def read_boundaries(path: str | PathLike[str], layer: str | None = None) -> Boundaries:
    """Read polygons in any coordinate system, repaired and simplified for drawing."""
    path = Path(path)
    layers = list_layers(path)
    if layers and (layer not in layers if layer else len(layers) > 1):
        raise InputError(f"The file has the layers {listed(layers)}. Choose one.", "layer")
    try:
        match path.suffix.lower():
            case ".zip":
                frame = _read_shapefile(path, layer or layers[0])
            case ".gpkg":
                frame = gpd.read_file(path, layer=layer or layers[0])
            case _:
                frame = _read_geojson(path)
    except CRSError as error:
        raise InputError(
            "The coordinate system that the file names is unknown. Export the layer again as "
            "longitude and latitude."
        ) from error
    except (DataSourceError, DataLayerError, ShapelyError) as error:
        raise InputError(f"The boundaries are damaged or incomplete. {FORMATS}") from error
    return Boundaries.of(frame)


def list_layers(path: Path) -> list[str]:
    """The names of a file's layers. GeoJSON has none."""
    limits.check_file(path)
    suffix = path.suffix.lower()
    if suffix not in BOUNDARY_SUFFIXES:
        raise InputError(f"A '{suffix}' file cannot be read as boundaries. {FORMATS}")
    if suffix == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            layers = [stem for stem, parts in _shapefiles(archive).items() if ".shp" in parts]
    elif suffix == ".gpkg" and _is_geopackage(path):
        try:
            found = pyogrio.list_layers(path)
        except DataSourceError:
            found = []
        layers = [name for name, kind in found if kind and ("Polygon" in kind or kind == "Unknown")]
    elif suffix in (".geojson", ".json"):
        return []
    else:
        layers = []
    if not layers:
        raise InputError(f"The file holds no layer of polygons. {FORMATS}")
    return layers


# GDAL picks its driver by content, and some drivers follow paths and URLs that
# they find there. So it only sees files whose first bytes are of the two formats
# meant, and GeoJSON, whose "crs" can be a link, is parsed here.


def _is_geopackage(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and header[68:70] == b"GP"


def _shapefiles(archive: zipfile.ZipFile) -> dict[str, dict[str, str]]:
    """The archive's members, by name without suffix and then by suffix."""
    found: dict[str, dict[str, str]] = {}
    for name in archive.namelist():
        member = PurePosixPath(name)
        if member.suffix.lower() in SHAPEFILE_PARTS and not member.name.startswith("."):
            found.setdefault(str(member.with_suffix("")), {})[member.suffix.lower()] = name
    return found


def _read_shapefile(path: Path, layer: str) -> gpd.GeoDataFrame:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        parts = _shapefiles(archive)[layer]
        if missing := [suffix for suffix in (".shx", ".dbf") if suffix not in parts]:
            raise InputError(
                f"The shapefile '{shortened(layer)}' lacks its {listed(missing)}. "
                "Zip all of its parts together."
            )
        main = Path(folder, "areas.shp")
        try:
            for suffix, name in parts.items():
                with archive.open(name) as source, main.with_suffix(suffix).open("wb") as target:
                    shutil.copyfileobj(source, target)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError("The zip file is damaged or has a password. Zip it again.") from error
        with main.open("rb") as file:
            if file.read(4) != b"\0\0\x27\x0a":
                raise InputError(f"'{shortened(layer)}.shp' is not a shapefile. {FORMATS}")
        return gpd.read_file(main)


def _read_geojson(path: Path) -> gpd.GeoDataFrame:
    try:
        document = json.loads(path.read_bytes())
        features = document.get("features", [document])
        for feature in features:
            own_id = {"id": feature["id"]} if "id" in feature else {}
            feature["properties"] = own_id | (feature.get("properties") or {})
        crs = (document.get("crs") or {}).get("properties", {}).get("name")
        return gpd.GeoDataFrame.from_features(features, crs=crs)
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise InputError(f"This is not a GeoJSON collection of features. {FORMATS}") from error
