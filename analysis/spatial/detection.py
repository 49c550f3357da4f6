"""Where the clusters are, by Turnbull's CEPP and by Besag and Newell's windows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import gammainc

from analysis.place.frame import CASES, EXPECTED, from_cases
from analysis.results import Column, safe
from analysis.spatial import combine
from analysis.spatial.battery import Battery
from analysis.spatial.windows import in_order

MOST_CLUSTERS, MOST_CANDIDATES = 10, 400
COLUMNS = {
    **safe(cluster="Cluster", centre="Centre id", name="Centre", areas="Areas"),
    "cases": CASES,
    "expected": EXPECTED,
    **from_cases(ratio="Observed / expected", p_value="p"),
}
SCHEMA = {
    "cepp": COLUMNS
    | {"p_adjusted": Column("p, for all sizes", "derived", "cases")}
    | safe(members="Members"),
    "besag_newell": COLUMNS | from_cases(p_value="p, not adjusted") | safe(members="Members"),
}


def _apart(
    battery: Battery, centres: np.ndarray, sizes: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Those of `centres` whose window of this expected count shares no area with an earlier one."""
    taken, found, tried = np.zeros(len(battery.expected), bool), 0, 0
    for centre, size in zip(centres.tolist(), sizes.tolist(), strict=True):
        if found == MOST_CLUSTERS or tried == MOST_CANDIDATES:
            return
        if not taken[centre]:
            order, tried = in_order(battery.circles, centre), tried + 1
            members = order[
                : np.searchsorted(np.cumsum(battery.expected[order]), size * (1 - 1e-12)) + 1
            ]
            if not taken[members].any():
                taken[members], found = True, found + 1
                yield centre, members


def _table(
    battery: Battery,
    name: str,
    found: list[tuple[int, np.ndarray]],
    cases: np.ndarray,
    expected: np.ndarray,
    **tests: np.ndarray,
) -> pd.DataFrame:
    areas, centres = battery.region.areas, [centre for centre, _ in found]
    ids = areas["id"].to_numpy(object)
    columns = {
        "cluster": np.arange(1, len(found) + 1),
        "centre": ids[centres],
        "name": areas["name"].array[centres],
        "areas": np.array([len(members) for _, members in found], int),
        "cases": cases,
        "expected": expected,
        "ratio": cases / expected,
        **tests,
        "members": pd.Series([ids[members].tolist() for _, members in found], dtype=object),
    }
    return pd.DataFrame(columns)[list(SCHEMA[name])]


def cepp(battery: Battery, held: np.ndarray, maxima: np.ndarray, at: int) -> pd.DataFrame:
    """The fullest windows of the size `at`. `maxima` are by size and map, the observed first."""
    size = battery.sizes[at]
    centres = np.argsort(-held[at].round(9), kind="stable")
    beaten = combine.at_least(maxima[at], held[at][centres]) / maxima.shape[1]
    centres = centres[(beaten <= 0.5) | (np.arange(len(centres)) == 0)]
    found = list(_apart(battery, centres, np.full(len(centres), size)))
    cases = held[at][[centre for centre, _ in found]]
    p_value = combine.at_least(maxima[at], cases) / maxima.shape[1]
    p_adjusted = combine.allowing_for(combine.p_values(maxima), p_value)
    return _table(
        battery,
        "cepp",
        found,
        cases,
        np.full(len(found), size),
        p_value=p_value,
        p_adjusted=p_adjusted,
    )


def besag_newell(battery: Battery, needed: np.ndarray, at: int) -> pd.DataFrame:
    """The windows of so many cases that are each significant at 5%, the strongest first."""
    centres = np.argsort(needed[at].round(9), kind="stable")[: np.isfinite(needed[at]).sum()]
    found = list(_apart(battery, centres, needed[at][centres]))
    cases = np.array([battery.region.cases[members].sum() for _, members in found])
    expected = needed[at][[centre for centre, _ in found]]
    p_value = gammainc(battery.cases[at], expected)
    return _table(battery, "besag_newell", found, cases, expected, p_value=p_value)
