"""`read_boundaries`: area outlines from GeoJSON, a shapefile or a GeoPackage, zipped or not."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path, PurePosixPath

import geopandas as gpd
from pydantic import Field
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj.exceptions import CRSError, ProjError
from shapely.errors import ShapelyError

from analysis.errors import InputError, listed, shortened
from analysis.place.boundaries import Boundaries
from analysis.place.formats import (
    FORMATS,
    UNKNOWN_CRS,
    check_shapefile,
    geopackage_layers,
    read_geojson,
    read_geopackage,
    read_shapefile,
)
from analysis.reading import limits
from analysis.reading.files import DAMAGE
from analysis.settings import Settings

BOUNDARY_SUFFIXES = (".geojson", ".json", ".zip", ".gpkg")
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


class LayerChoice(Settings, frozen=True):
    layer: str | None = Field(None, title="Layer", description="The layer that holds your areas.")


def read_boundaries(path: str | PathLike[str], layer: str | None = None) -> Boundaries:
    """Read polygons in any coordinate system, repaired and simplified for drawing."""
    path = Path(path)
    layers = list_layers(path)
    if layers and (layer not in layers if layer else len(layers) > 1):
        raise InputError(f"The file has the layers {listed(layers)}. Choose one.", "layer")
    layer = layer or next(iter(layers), "")
    try:
        zipped = path.suffix.lower() == ".zip"
        return Boundaries.of(_read_zip(path, layer) if zipped else _read_file(path, layer))
    except (CRSError, ProjError) as error:
        raise InputError(UNKNOWN_CRS) from error
    except (DataSourceError, DataLayerError, ShapelyError, UnicodeError) as error:
        raise InputError(f"The boundaries are damaged or incomplete. {FORMATS}") from error


def list_layers(path: Path) -> list[str]:
    """The names of a file's layers. GeoJSON has none."""
    limits.check_file(path)
    suffix = path.suffix.lower()
    if suffix not in BOUNDARY_SUFFIXES:
        raise InputError(f"A '{suffix}' file cannot be read as boundaries. {FORMATS}")
    if suffix in (".geojson", ".json"):
        return []
    layers = geopackage_layers(path) if suffix == ".gpkg" else list(_zipped_layers(path))
    if not layers:
        raise InputError(f"The file holds no layer of polygons. {FORMATS}")
    return layers


def _read_file(path: Path, layer: str) -> gpd.GeoDataFrame:
    return read_geopackage(path, layer) if path.suffix.lower() == ".gpkg" else read_geojson(path)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except DAMAGE as error:
        raise InputError("The zip file is damaged or has a password. Zip it again.") from error


@contextmanager
def _unpacked(path: Path, members: list[str]) -> Iterator[Path]:
    """The first member, with the others beside it, under names that are not the archive's."""
    with tempfile.TemporaryDirectory() as folder:
        targets = [Path(folder, "areas" + _suffix(name)) for name in members]
        with _opened(path) as archive:
            for name, target in zip(members, targets, strict=True):
                with archive.open(name) as source, target.open("wb") as file:
                    shutil.copyfileobj(source, file)
        yield targets[0]


def _zipped_layers(path: Path) -> dict[str, tuple[str, str]]:
    """By the name that the user sees: the member, and the layer within it."""
    layers = {}
    with _opened(path) as archive:
        for name in archive.namelist():
            if PurePosixPath(name.replace("\\", "/")).name.startswith("."):
                continue
            match _suffix(name):
                case ".shp":
                    layers[name[: -len(".shp")]] = name, ""
                case ".gpkg":
                    with _unpacked(path, [name]) as file:
                        layers |= {f"{name}: {own}": (name, own) for own in geopackage_layers(file)}
                case ".geojson" | ".json" as suffix:
                    with archive.open(name) as member:
                        if suffix == ".geojson" or b'"Feature' in member.read(100_000):
                            layers[name] = name, ""
    return layers


def _read_zip(path: Path, layer: str) -> gpd.GeoDataFrame:
    member, within = _zipped_layers(path)[layer]
    if _suffix(member) != ".shp":
        with _unpacked(path, [member]) as file:
            return _read_file(file, within)
    with _opened(path) as archive:
        names = {name.lower(): name for name in archive.namelist()}
        parts = {suffix: names.get(layer.lower() + suffix, "") for suffix in SHAPEFILE_PARTS}
        if missing := [suffix for suffix in (".shx", ".dbf") if not parts[suffix]]:
            raise InputError(
                f"The shapefile '{shortened(layer)}' lacks its {listed(missing)}. "
                "Zip all of its parts together."
            )
        with archive.open(parts[".shp"]) as shapes, archive.open(parts[".shx"]) as index:
            check_shapefile(shapes, index, layer)
    with _unpacked(path, [name for name in parts.values() if name]) as file:
        return read_shapefile(file)
