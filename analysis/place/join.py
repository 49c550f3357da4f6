"""Matching area ids between tables and boundaries, as text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed
from analysis.place.boundaries import Boundaries
from analysis.place.spelling import is_worded, joined, loose, plain

# How an id came to fit an area, the surest first.
SPELLED, NAMED, SHORT_NAME, FORMER_CODE = range(4)


def spelled_alike(ids: pd.Series, known: pd.Series) -> pd.DataFrame:
    """A row for each distinct `id` and `area` of `known` that it may mean, and its `rank`."""
    left = pd.Series(ids.unique(), dtype=str)
    known = pd.Series(known[known != ""].unique(), dtype=str)
    exact = pd.Index(known).get_indexer(left) >= 0
    fits = [pd.DataFrame({"id": left[exact], "area": left[exact], "rank": SPELLED})]
    left = left[~exact]
    for rank, key in ((SPELLED, loose), (NAMED, lambda names: joined(plain(names)))):
        if rank == NAMED:  # in a number, punctuation has a meaning
            left, known = left[is_worded(left)], known[is_worded(known)]
        if left.empty or known.empty:
            break
        areas = pd.DataFrame({"area": known, "key": key(known), "rank": rank})
        # Two areas are enough to show that a name is ambiguous.
        areas = areas.groupby("key").head(2) if areas["key"].duplicated().any() else areas
        fits.append(pd.DataFrame({"id": left, "key": key(left)}).merge(areas).drop(columns="key"))
        left = left[pd.Index(fits[-1]["id"].unique()).get_indexer(left) < 0]
    return pd.concat(fits, ignore_index=True)


def unambiguous(fits: pd.DataFrame) -> pd.DataFrame:
    return fits[~fits["id"].duplicated(keep=False)]


def settled(fits: pd.DataFrame) -> pd.Series:
    """The area of each id that fits one only, and fits it more surely than any other id does.

    Ids that differ only in case, spacing or leading zeros are one id.
    """
    fits = unambiguous(fits).dropna(subset="area")
    if fits["area"].duplicated().any():
        fits = fits[fits["rank"] == fits.groupby("area")["rank"].transform("min")]
        fits = fits[loose(fits["id"]).groupby(fits["area"]).transform("nunique") == 1]
    return fits.set_index("id")["area"]


def looked_up(ids: pd.Series, lookup: pd.Series) -> pd.Series:
    """`lookup` at each id, or missing. Each distinct id is looked up once."""
    position, distinct = ids.factorize()
    return lookup.astype(str).reindex(distinct).take(position).set_axis(ids.index).rename(None)


def respell(ids: pd.Series, known: pd.Series) -> pd.Series:
    """Each id as `known` spells it; missing where it has no match, or no clear one."""
    return looked_up(ids, settled(spelled_alike(ids, known)))


def match_rates(ids: pd.Series, boundaries: Boundaries) -> pd.Series:
    """For each attribute, the share of the distinct ids that it holds."""
    ids = ids[ids != ""].drop_duplicates()
    held = {
        name: len(unambiguous(spelled_alike(ids, values)))
        for name, values in boundaries.attributes.items()
    }
    return pd.Series(held) / max(len(ids), 1)


def none_found(
    ids: pd.Series, column: str, attributes: pd.DataFrame, control: str, reasons: Sequence[str] = ()
) -> InputError:
    examples = "; ".join(
        f"{name}: {listed(attributes[name].head(2))}" for name in attributes.columns[:4]
    )
    remedy = " ".join(reasons) or "Choose the column of area codes, or other boundaries."
    return InputError(
        f"No value of '{column}' ({listed(ids.unique()[:3])}) is found in the boundaries "
        f"({examples}). {remedy}",
        control,
    )


def id_attribute(ids: pd.Series, column: str, boundaries: Boundaries, chosen: str | None) -> str:
    """The attribute of `boundaries` that holds the ids of the table's `column`."""
    attributes, rates = boundaries.attributes, match_rates(ids, boundaries)
    if chosen is not None and chosen not in attributes:
        raise InputError(
            f"The boundaries have no attribute '{chosen}', only {listed(attributes, 12)}.",
            "boundary_id",
        )
    if chosen is not None:
        rates = rates[[chosen]]
    if not rates.max() > 0:
        control = "id" if chosen is None else "boundary_id"
        raise none_found(ids, column, attributes[rates.index], control)
    best = [str(name) for name in rates.index[rates == rates.max()]]
    best = [name for name in best if name.casefold() == column.casefold()] or best
    if any(not np.array_equal(loose(attributes[best[0]]), loose(attributes[b])) for b in best[1:]):
        raise InputError(
            f"The values of '{column}' fit the attributes {listed(best)} equally well. "
            "Choose the one that holds the area codes.",
            "boundary_id",
        )
    return best[0]
