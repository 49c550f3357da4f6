"""Standard populations, and rates standardised directly to one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from analysis.errors import InputError, listed
from analysis.series.groups import Ages, ages
from analysis.table import Table

STANDARDS = {
    "us_2000": "US 2000",
    "who": "WHO World 2000-2025",
    "segi": "Segi World 1960",
    "european_2013": "European 2013",
}
# Five-year groups from birth, the last open. The infants' part of the first is in _INFANTS.
_WEIGHTS = {
    "us_2000": "69135 72533 73032 72169 66478 64529 71044 80762 81851 72118 62716 48454 38793 "
    "34264 31773 26999 17842 15508",
    "who": "88569 86870 85970 84670 82171 79272 76073 71475 65877 60379 53681 45484 37187 29590 "
    "22092 15195 9097 6348",
    "segi": "12000 10000 9000 9000 8000 8000 6000 6000 6000 6000 5000 4000 4000 3000 2000 1000 "
    "500 500",
    "european_2013": "5000 5500 5500 5500 6000 6000 6500 7000 7000 7000 7000 6500 6000 5500 5000 "
    "4000 2500 1500 1000",
}
_INFANTS = {"us_2000": 13818, "european_2013": 1000}
Standard = dict[Ages, float]


def built_in(name: str) -> Standard:
    weights = list(map(float, _WEIGHTS[name].split()))
    groups: Standard = {(5 * at, 5 * at + 4): weight for at, weight in enumerate(weights[:-1])}
    if name in _INFANTS:
        groups |= {(0, 0): _INFANTS[name], (1, 4): groups.pop((0, 4)) - _INFANTS[name]}
    return groups | {(5 * len(weights) - 5, math.inf): weights[-1]}


def uploaded(source: object) -> Standard:
    """A table with a column of age groups, and one of their people or shares."""
    table, role = Table.of(source, "standard"), "standard.file"
    every = table.data.columns.tolist()
    found = {
        name: sum(ages(label) is not None for label in table.text(name, role)[:200])
        for name in every[:20]
    }
    first = max(found, key=lambda name: (name in table.worded and found[name] > 0, found[name]))
    others = [name for name in every if name != first]
    names = [first, *([name for name in others if name not in table.worded] or others)]
    if len(names) != 2:
        raise InputError(
            f"The standard has the columns {listed(every)}. Give it one of age groups and one of "
            "weights.",
            role,
        )
    spans = [ages(label) for label in table.text(names[0], role)]
    table.refuse(
        np.array([not span for span in spans]),
        names[0],
        role,
        "is no age group",
        "Write it like 0-4 or 85+.",
    )
    weights = table.amounts(names[1], role)
    table.refuse(np.isnan(weights), names[1], role, "is blank", "Fill it in.")
    groups = {span: weight for span, weight in zip(spans, weights.tolist(), strict=True) if span}
    if len(groups) < len(spans) or overlap(list(groups)):
        raise InputError("The standard's age groups overlap. List each age once.", role)
    return groups


def overlap(spans: Sequence[Ages]) -> bool:
    ordered = sorted(spans)
    return any(a[1] >= b[0] for a, b in zip(ordered, ordered[1:], strict=False))


@dataclass(frozen=True, eq=False)
class Weighting:
    """`group` is the place in `weights` of each of the data's age groups."""

    group: dict[Ages, int]
    weights: np.ndarray
    notices: list[str]


def weighting(spans: Sequence[Ages], standard: Standard, role: str) -> Weighting:
    """Groups within one of the standard's are merged. One that is cut is split evenly by year."""
    top = max(standard)
    merged: dict[object, list[Ages]] = {}
    for low, high in sorted(spans):
        around = [band for band in standard if band[0] <= low and high <= band[1]]
        merged.setdefault(around[0] if around else (low, high, "own"), []).append((low, high))
    weights, cut = list[float](), False
    for members in merged.values():
        low, high = members[0][0], members[-1][1]
        shares = {
            band: float(low <= band[0] <= high)
            if math.isinf(band[1])
            else max(0, min(high, band[1]) - max(low, band[0]) + 1) / (band[1] - band[0] + 1)
            for band in standard
        }
        if low < min(standard)[0] or high > top[1] or not any(shares.values()):
            raise InputError(
                f"The standard does not cover the ages from {low:g} to {high:g}, or has them in a "
                "wider open group than the table. Merge the oldest groups, or choose another.",
                role,
            )
        cut |= any(0 < share < 1 for share in shares.values())
        weights.append(sum(standard[band] * share for band, share in shares.items()))
    notices = ["Some age groups cut across the standard's, which were split evenly by year."] * cut
    if (covered := sum(weights) / sum(standard.values())) < 0.9999:
        notices.append(
            f"The table's ages make up {covered:.0%} of the standard, so the standardised rates "
            "are for those ages alone."
        )
    if not covered:
        raise InputError("The standard gives the table's ages no weight.", role)
    group = {span: at for at, members in enumerate(merged.values()) for span in members}
    return Weighting(group, np.array(weights) / sum(weights), notices)


def direct_moments(cases: np.ndarray, people: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The rate, its variance and the largest weight of one case, from tables of area by age.

    An age group in which an area has nobody adds nothing to its rate.
    """
    each = weights / np.where(people > 0, people, np.inf)
    return np.array([(each * cases).sum(axis=1), (each**2 * cases).sum(axis=1), each.max(axis=1)])


def gamma_limits(
    rate: np.ndarray, variance: np.ndarray, largest: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fay and Feuer's (1997) interval. For one stratum it is the exact Poisson interval."""

    def quantile(mean: np.ndarray, spread: np.ndarray, share: float) -> np.ndarray:
        scale = spread / np.where(mean > 0, mean, np.nan)
        return np.where(mean == 0, 0, scale * gammaincinv(mean / scale, share))

    upper = quantile(rate + largest, variance + largest**2, 1 - level / 2)
    return quantile(rate, variance, level / 2), upper
