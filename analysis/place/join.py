"""Matching area ids between tables and boundaries, as text."""

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed
from analysis.place.boundaries import Boundaries


def loose(labels: pd.Series) -> pd.Series:
    """Labels without what spreadsheets and typists change: case, spacing, leading zeros."""
    labels = labels.str.lower().str.replace(r"\s+", " ", regex=True)
    return labels.str.replace(r"^0+(\d+)$", r"\1", regex=True)


def respell(ids: pd.Series, known: pd.Series) -> pd.Series:
    """Each id as `known` spells it; missing where it has no match, or several."""
    known = known[known != ""].drop_duplicates()
    keys = loose(known)
    lookup = pd.Series(known.to_numpy(), index=keys)[~keys.duplicated(keep=False).to_numpy()]
    position, distinct = ids.factorize()
    exact = pd.Series(distinct, dtype=str)
    spelled = exact.where(pd.Index(known).get_indexer(distinct) >= 0, loose(exact).map(lookup))
    return spelled.astype(str).take(position).set_axis(ids.index)


def match_rates(ids: pd.Series, boundaries: Boundaries) -> pd.Series:
    """For each attribute, the share of the distinct ids that it holds."""
    ids = ids[ids != ""].drop_duplicates()
    attributes = boundaries.attributes
    return pd.Series({name: respell(ids, attributes[name]).notna().mean() for name in attributes})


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
        examples = "; ".join(
            f"{name}: {listed(attributes[name].head(2))}" for name in rates.index[:4]
        )
        raise InputError(
            f"No value of '{column}' ({listed(ids.unique()[:3])}) is found in the boundaries "
            f"({examples}). Choose the column of area codes, or other boundaries.",
            "id" if chosen is None else "boundary_id",
        )
    best = [str(name) for name in rates.index[rates == rates.max()]]
    best = [name for name in best if name.casefold() == column.casefold()] or best
    if any(not np.array_equal(loose(attributes[best[0]]), loose(attributes[b])) for b in best[1:]):
        raise InputError(
            f"The values of '{column}' fit the attributes {listed(best)} equally well. "
            "Choose the one that holds the area codes.",
            "boundary_id",
        )
    return best[0]
