"""Periods for which an area has no count: a blank cell, or a missing row that cannot mean zero."""

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.errors import counted, listed
from analysis.results import Caution
from analysis.scan.input.exposure import table_of
from analysis.scan.input.timeline import Timeline

FEW_BLANKS = 0.05  # of an area's rows. More may be suppressed small counts, which would bias it
USUAL, FEWEST = 10, 3  # an area with such counts has no true zeros
MISSED, MOST = 20, 0.75


def few_blanks(ids: pd.Series, counts: np.ndarray, everywhere: bool) -> np.ndarray:
    """The blank rows whose periods can be left out in place of their whole areas."""
    blank = np.isnan(counts)
    if everywhere or not blank.any():
        return blank
    return blank & (pd.Series(blank).groupby(ids).transform("mean") <= FEW_BLANKS).to_numpy()


def unseen(
    rows: pd.DataFrame,
    period: np.ndarray,
    blank: np.ndarray,
    absent: bool,
    timeline: Timeline,
    areas: int,
) -> tuple[np.ndarray, sparse.csr_array]:
    """Which rows to drop, and the share of each area's each step that was not observed.

    `period` numbers the rows' own periods. With `absent`, missing rows are considered too.
    """
    periods = int(timeline.edges[-1] - timeline.edges[0]) // timeline.grain
    cell = rows["area"].to_numpy() * periods + period
    lost = np.unique(cell[blank])
    kept = (period >= 0) & ~np.isin(cell, lost)
    if absent:
        sums = rows["value"][kept].groupby(cell[kept]).sum()
        usual = sums.groupby(sums.index // periods).agg(["size", "median", "min"])
        regular = (
            (2 * usual["size"] >= periods) & (usual["median"] >= USUAL) & (usual["min"] >= FEWEST)
        )
        wanted = usual.index[regular].to_numpy()[:, None] * periods + np.arange(periods)
        lost = np.union1d(lost, np.setdiff1d(wanted, cell[kept]))
    area, own = np.divmod(lost.astype(np.int64), periods)
    step = timeline.step_of(timeline.edges[0] + own * timeline.grain)
    share = timeline.grain / np.diff(timeline.edges)[step]
    return (period >= 0) & ~kept, table_of(share, area, step, areas, timeline.steps)


def account_unseen(shares: sparse.csr_array, names: pd.Series, timeline: Timeline) -> list[str]:
    area, step = shares.nonzero()
    where = [
        f"{names.iat[a]} in {timeline.labels[0][s]}" for a, s in zip(area[:4], step, strict=False)
    ]
    text = (
        f"No count is given for {counted(len(area), 'combination')} of area and period "
        f"({listed(where[:3])}{', …' * (len(area) > 3)}). They count as not observed; write 0 if "
        "there were no cases."
    )
    return [Caution(text)] if len(area) else []


def account_silences(cases: sparse.csr_array, names: pd.Series, timeline: Timeline) -> list[str]:
    """Areas with cases at most steps, but for one stretch in which their share would be many."""
    totals = np.append(0, np.cumsum(cases.sum(axis=0)))
    cases, found = cases.copy(), []
    cases.eliminate_zeros()
    for area in np.flatnonzero(np.diff(cases.indptr) >= USUAL):
        own = slice(*cases.indptr[area : area + 2])
        steps = cases.indices[own]
        starts, stops = np.append(0, steps + 1), np.append(steps, timeline.steps)
        longest = np.argmax(totals[stops] - totals[starts])
        start, stop = starts[longest], stops[longest]
        elsewhere = totals[stop] - totals[start]
        missed = cases.data[own].sum() * elsewhere / (totals[-1] - elsewhere)
        if missed >= MISSED and len(steps) >= MOST * (timeline.steps - (stop - start)):
            first, last = timeline.labels[0][start], timeline.labels[1][stop - 1]
            found.append(f"{names.iat[area]} from {first} to {last}")
    text = (
        f"There are no cases, where many would be usual, in {listed(found, 3)}. If reports are "
        "missing, the area's other periods can show as a cluster: leave it out, or shorten the "
        "study period."
    )
    return [Caution(text)] if found else []
