"""Where each area is: from coordinate columns, uploaded boundaries or a bundled map."""

from dataclasses import dataclass

import geopandas as gpd
import pandas as pd
import shapely

from analysis.errors import InputError, counted, listed
from analysis.place.atlas import ATLASES, atlas, recognise, surroundings
from analysis.place.boundaries import Boundaries, mean_centres
from analysis.place.join import id_attribute, respell
from analysis.place.settings import MapSettings
from analysis.reading.cells import words
from analysis.results import Caution


@dataclass(frozen=True, eq=False)
class Geography:
    """Boundaries joined to a table: `shapes` has `name`, `x`, `y` and an outline, by id."""

    shapes: gpd.GeoDataFrame
    boundaries: Boundaries
    label: str

    def respell(self, ids: pd.Series) -> pd.Series:
        """Ids as the boundaries spell them, which restores lost leading zeros."""
        return respell(ids, self.shapes.index.to_series()).fillna(ids)

    def match(self, ids: pd.Series) -> tuple[float, str]:
        """The share of areas found, rounded down to 0.1%, and a sentence on it."""
        ids = ids.drop_duplicates()
        spelled = self.respell(ids)
        areas = spelled.drop_duplicates()
        matched = int((self.shapes.index.get_indexer(areas) >= 0).sum())
        share = 1000 * matched // len(areas) / 1000
        text = f"Matched {matched:,} of {counted(len(areas), 'area')} ({100 * share:g}%)"
        text += f" to {self.label}"
        if mended := int((spelled != ids).sum()):
            text += f", after restoring the leading zeros or spelling of {counted(mended, 'id')}"
        return share, text + "."


def find_geography(
    ids: pd.Series, column: str | None, source: object, settings: MapSettings, located: bool
) -> Geography | None:
    """Join `ids` to the boundaries given, the atlas chosen or, failing coordinates, recognised."""
    name: str | None = None if source is not None else settings.atlas
    if source is None and name is None and located:
        return None
    if column is None:
        raise InputError("Choose the column of area ids, or else columns of coordinates.", "id")
    if source is not None:
        boundaries = source if isinstance(source, Boundaries) else Boundaries.of(source)
    elif chosen := name or (recognise(ids, column) or [None])[0]:
        name, boundaries = chosen, atlas(chosen)
    else:
        raise InputError(
            f"The areas in '{column}' cannot be placed. Add boundaries, choose a built-in "
            "map, or choose columns of coordinates.",
            "atlas",
        )
    attribute = id_attribute(ids, column, boundaries, None if name else settings.boundary_id)
    keys = boundaries.attributes[attribute]
    names = [column for column in boundaries.attributes if "name" in words(column)]
    shapes = boundaries.shapes.assign(name=boundaries.attributes[names[0]] if names else keys)
    distinct = ids.drop_duplicates()
    used = keys.isin(respell(distinct, keys).dropna())
    if name:
        shapes = shapes[surroundings(name, used)]
    elif 2 * (found := keys[used].nunique()) < min(len(distinct), keys.nunique()):
        raise InputError(
            f"Only {found:,} of the {len(distinct):,} values of '{column}' are found in the "
            "boundaries, which seem to be of other areas. Choose another column, or "
            "other boundaries.",
            "id",
        )
    label = f"the built-in map, {ATLASES[name]}" if name else f"'{attribute}' in the boundaries"
    return Geography(_by_id(shapes, keys[shapes.index], boundaries.spherical), boundaries, label)


def outlines_of(
    ids: pd.Series, column: str, source: object, settings: MapSettings, notices: list[str]
) -> tuple[pd.Series, pd.DataFrame]:
    """For an analysis that needs no map but can show one: `ids` as it spells them, and the map."""
    try:
        geography = find_geography(ids, column, source, settings, False)
    except InputError as error:
        place = "atlas" if source is None else "boundaries.file"
        raise InputError(
            error.message, place if error.control == "id" else error.control
        ) from error
    assert geography is not None
    spelled = geography.respell(ids)
    notices.append(geography.match(ids)[1])
    if lost := ids[~spelled.isin(geography.shapes.index)].tolist():
        notices.append(Caution(f"Analysed, but not found on the map: {listed(lost)}."))
    return spelled, geography.shapes.reset_index()


def _by_id(shapes: gpd.GeoDataFrame, keys: pd.Series, spherical: bool) -> gpd.GeoDataFrame:
    """One row per id: features that share an id are the parts of one area."""
    shapes = shapes.set_axis(pd.Index(keys.mask(keys == "", "\0" + keys.index.astype(str))))
    repeated = shapes.index.duplicated(keep=False)
    if repeated.any():
        parts = shapes[repeated]
        whole = mean_centres(parts, parts.index.to_numpy(), spherical)
        grouped = parts.groupby(level=0)
        whole["name"] = grouped["name"].first()
        outlines = [shapely.union_all(part.to_numpy()) for _, part in grouped["geometry"]]
        whole = gpd.GeoDataFrame(whole, geometry=outlines, crs=shapes.crs)
        shapes = pd.concat([shapes[~repeated], whole])
    return shapes[["name", "x", "y", "geometry"]].rename_axis("id")
