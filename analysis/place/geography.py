"""Where each area is: from coordinate columns, uploaded boundaries or a bundled map."""

from collections.abc import Callable
from dataclasses import dataclass

import geopandas as gpd
import pandas as pd
import shapely

from analysis.errors import InputError, counted, listed
from analysis.place.atlas import find_on, recognise, surroundings
from analysis.place.boundaries import Boundaries, mean_centres
from analysis.place.bundled import ATLASES, VINTAGES, atlas
from analysis.place.join import SPELLED, id_attribute, looked_up, none_found, settled, spelled_alike
from analysis.place.matching import account_counties, account_matching
from analysis.place.settings import MapSettings
from analysis.reading.cells import words
from analysis.results import Caution


@dataclass(frozen=True, eq=False)
class Geography:
    """Boundaries joined to a table: `shapes` has `name`, `x`, `y` and an outline, by id.

    An area that was found by its name or by a former code keeps the table's id.
    """

    shapes: gpd.GeoDataFrame
    boundaries: Boundaries
    label: str
    spelling: pd.Series  # the id in `shapes` for each of the table's, or else missing
    find: Callable[[pd.Series], pd.Series]  # the same for the distinct ids of another table
    notices: list[str]

    def respell(self, ids: pd.Series) -> pd.Series:
        """Ids as `shapes` spells them, which restores lost leading zeros."""
        distinct = ids.drop_duplicates()
        spelling = self.spelling.reindex(distinct)
        if (new := self.spelling.index.get_indexer(distinct) < 0).any():
            found = self.find(distinct).reindex(distinct[new])
            spelling = spelling.fillna(found[~found.isin(spelling)])
        return looked_up(ids, spelling).fillna(ids)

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
    return _join(ids.drop_duplicates(), column, boundaries, name, settings.boundary_id)


def _join(
    ids: pd.Series, column: str, boundaries: Boundaries, name: str | None, chosen: str | None
) -> Geography:
    """`ids` are distinct, and `name` is that of a bundled map."""
    if name:
        attribute, fits = find_on(name, ids)
    else:
        attribute = id_attribute(ids, column, boundaries, chosen)
        fits = spelled_alike(ids, boundaries.attributes[attribute])
    keys, areas = boundaries.attributes[attribute], settled(fits)
    notices = account_matching(fits, areas)
    if name in VINTAGES:
        notices += account_counties(name, ids, fits, areas)
    if areas.empty:
        raise none_found(ids, column, boundaries.attributes, "id", notices)
    names = [column for column in boundaries.attributes if "name" in words(column)]
    shapes = boundaries.shapes.assign(name=boundaries.attributes[names[0]] if names else keys)
    used = pd.Series(pd.Index(areas.unique()).get_indexer(keys) >= 0)
    if name:
        shapes = shapes[surroundings(name, used)]
    elif 2 * (found := areas.nunique()) < min(len(ids), keys.nunique()):
        raise InputError(
            f"Only {found:,} of the {len(ids):,} values of '{column}' are found in the "
            "boundaries, which seem to be of other areas. Choose another column, or "
            "other boundaries.",
            "id",
        )
    named = fits[(fits["rank"] > SPELLED) & (areas.index.get_indexer(fits["id"]) >= 0)]
    own = named.groupby("area")["id"].first()

    def as_in_table(keys: pd.Series) -> pd.Series:
        return looked_up(keys, own).fillna(keys)

    def find(others: pd.Series) -> pd.Series:
        if not name:
            return as_in_table(settled(spelled_alike(others, keys)))
        return as_in_table(settled(find_on(name, others, attribute)[1]))

    shapes = _by_id(shapes, as_in_table(keys[shapes.index]), boundaries.spherical)
    label = f"the built-in map, {ATLASES[name]}" if name else f"'{attribute}' in the boundaries"
    return Geography(shapes, boundaries, label, as_in_table(areas).reindex(ids), find, notices)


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
    notices += [geography.match(ids)[1], *geography.notices]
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
