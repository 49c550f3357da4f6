"""Which areas adjoin: from a table of pairs, or from outlines that share a point."""

import numpy as np
import pandas as pd
import shapely
from scipy import sparse

from analysis.errors import InputError, counted, listed
from analysis.place.join import respell
from analysis.results import Caution
from analysis.table import Table, as_text

NO_NEIGHBOURS = "Add boundaries, or a table of neighbours."


def find_neighbours(
    source: object, shapes: pd.DataFrame | None, areas: pd.DataFrame, notices: list[str]
) -> sparse.csr_array | None:
    """A symmetric matrix of 0 and 1 over `areas` (`id`, `name`); None if no pair is known."""
    ids = areas["id"]
    if source is not None:
        first, second = _listed(Table.of(source, "neighbours"), ids, notices)
    elif shapes is not None:
        outlines = shapes["geometry"].reindex(ids).to_numpy()
        first, second = shapely.STRtree(outlines).query(outlines, "intersects")
    else:
        return None
    apart = first != second
    pairs = sparse.coo_array((np.ones(apart.sum()), (first[apart], second[apart])), (len(ids),) * 2)
    matrix = ((pairs + pairs.T).tocsr() > 0).astype(float)
    if not matrix.nnz:
        return None
    if len(islands := np.flatnonzero(np.diff(matrix.indptr) == 0)):
        notices.append(
            (Caution if 5 * len(islands) > len(ids) else str)(
                f"Without a neighbour: {counted(len(islands), 'area')} "
                f"({listed(areas['name'].iloc[islands], 3)}). Each stays in, and stands alone."
            )
        )
    return matrix


def _listed(table: Table, ids: pd.Series, notices: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The two columns that hold the most ids are the pairs."""
    known, found = pd.Index(ids), {}
    for name in table.data.columns[:6]:
        position, distinct = pd.factorize(
            table.column(name, "neighbours.file"), use_na_sentinel=False
        )
        labels = as_text(pd.Series(distinct))
        if (at := known.get_indexer(labels)).min() < 0:
            at = known.get_indexer(respell(labels, ids))
        found[name] = at[position], labels[at < 0]
    best = sorted(found, key=lambda name: np.count_nonzero(found[name][0] < 0))[:2]
    both = np.all([found[name][0] >= 0 for name in best], axis=0)
    reached = np.unique([found[name][0][both] for name in best])
    if len(best) < 2 or 2 * len(reached) < len(ids):
        raise InputError(
            f"The table of neighbours pairs only {len(reached) * (len(best) > 1):,} of the "
            f"{len(ids):,} areas. Give it two columns of area ids, with a row for each pair.",
            "neighbours.file",
        )
    if unknown := sorted({label for name in best for label in found[name][1] if label}):
        notices.append(
            Caution(
                f"Passed over {counted(np.count_nonzero(~both), 'pair')} of neighbours with an "
                f"area that is not analysed ({listed(unknown, 3)})."
            )
        )
    return found[best[0]][0][both], found[best[1]][0][both]
