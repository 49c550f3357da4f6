"""A scan's clusters as a layer for a GIS."""

import io

import geopandas as gpd
import numpy as np
import shapely

from analysis.errors import InputError
from analysis.satscan.write import Scan

UNKNOWN_PLANE = 'LOCAL_CS["Undefined Cartesian SRS"]'  # as GeoPackage names it
MARGIN = 0.005  # around points, as a share of the map's width


def cluster_layer(result: Scan) -> gpd.GeoDataFrame:
    """A row for each cluster, outlined as on the map: by its areas, its squares or its hull."""
    if not result.settings.placed:
        raise InputError("Clusters in time alone have no outline.")
    clusters, features = result.tables["clusters"], result.tables["features"]
    shapes, degrees = result.tables.get("shapes"), result.tables["summary"].at[0, "unit"] == "km"
    xy = features[["x", "y"]].to_numpy()
    crs = (4326 if degrees else None) if shapes is None else shapes.crs
    polygons = np.full(len(features), None)
    if shapes is not None:
        polygons = shapes.set_index("id").geometry.reindex(features["id"]).to_numpy()
    outlines = []
    for rows in result.tables["outlines"]["features"]:
        outline = shapely.union_all(polygons[np.unique(rows)])
        if shapes is None:
            outline = shapely.multipoints(xy[rows]).convex_hull.buffer(MARGIN * np.ptp(xy, 0).max())
        outlines.append(shapely.multipolygons(shapely.get_parts(outline)))
    table = clusters[[name for name in clusters if name not in ("track", "features")]]
    if result.tables["summary"].at[0, "aggregated"]:
        table = table.drop(columns=["centre", "name", "members"], errors="ignore")
    elif "members" in table:
        table = table.assign(members=table["members"].map("; ".join))
    table = table.replace(np.inf, np.nan).dropna(axis=1, how="all" if len(table) else "any")
    return gpd.GeoDataFrame(table, geometry=outlines, crs=crs)


def to_gis(result: Scan, driver: str) -> bytes:
    """`cluster_layer` as a file. `driver` is 'GeoJSON' or 'GPKG'."""
    layer, file = cluster_layer(result), io.BytesIO()
    if driver == "GeoJSON":
        return str(layer.to_json(drop_id=True, to_wgs84=layer.crs is not None)).encode()
    layer = layer if layer.crs else layer.set_crs(UNKNOWN_PLANE)
    layer.to_file(file, driver=driver, layer="clusters")
    return file.getvalue()
