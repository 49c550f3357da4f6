"""Categories that contain one another, which must not be added up."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from analysis.errors import shortened
from analysis.reading.cells import as_text
from analysis.reading.meanings import is_count
from analysis.reading.upload import Upload
from analysis.results import Caution
from analysis.series import groups

WHOLE = re.compile(
    r"(?i)(all|total|both|any)(?! others?\b)( .*)?|.*\b(combined|total|overall)\)?"
    r"|males? (and|&) females?.*|persons"
)
CODES = re.compile(r"([A-Z]?\d{2,5})(?: ?[-–] ?([A-Z]?\d{2,5}))?")
DOTTED = re.compile(r"[A-Z]\d\d")  # ICD-10: C50 holds C50.1
MOST_LEVELS, MOST_COLUMNS, MOST_CELLS = 300, 30, 5_000_000


def _by_label(labels: list[str], heading: str) -> Iterator[tuple[int, int]]:
    """Pairs of which the first says that it holds the second, or shares ages with it."""
    if groups.are_ages(labels, heading):
        spans = {at: span for at, label in enumerate(labels) if (span := groups.ages(label))}
        for at, other in ((at, other) for at in spans for other in spans if at != other):
            wider = spans[at][1] - spans[at][0] > spans[other][1] - spans[other][0]
            shared = min(spans[at][1], spans[other][1]) - max(spans[at][0], spans[other][0])
            # '45-64' and '>64' only touch; '0-4' holds '0'.
            if wider and shared >= (spans[other][0] < spans[other][1]):
                yield at, other
    else:
        found = {at: CODES.fullmatch(label) for at, label in enumerate(labels)}
        codes = {at: (each[1], each[2] or each[1]) for at, each in found.items() if each}
        for at, (low, high) in codes.items():
            for other, (first, last) in codes.items() if low < high else ():
                if (
                    at != other
                    and len(low) == len(high) == len(first)
                    and low <= first <= last <= high
                ):
                    yield at, other
    for at, label in enumerate(labels):
        if WHOLE.fullmatch(label):
            yield from (
                (at, other) for other in range(len(labels)) if other != at and labels[other]
            )
        elif DOTTED.fullmatch(label):
            yield from ((at, n) for n, other in enumerate(labels) if other.startswith(label + "."))


def _by_sum(sums: np.ndarray) -> Iterator[tuple[int, int]]:
    """Levels that equal, in every group, all the others or a run of those next to them."""
    totals = np.nansum(sums, axis=1)
    for at in np.flatnonzero(totals >= 100).tolist():
        runs = [[other for other in range(len(sums)) if other != at]]
        for side in (list(range(at + 1, len(sums))), list(range(at - 1, -1, -1))):
            runs += [
                side[: n + 1] for n in np.flatnonzero(np.cumsum(totals[side]) == totals[at])[:1]
            ]
        for run in runs:
            parts = sums[run].sum(axis=0)
            known = (sums[at] > 0) & ~np.isnan(parts)
            # A few small sums can agree by chance, and invented ones by being all alike.
            telling = len(np.unique(sums[at][known])) >= 5 or (
                len(sums) <= 5 and totals[at] >= 10_000 and totals[at] % 10
            )
            if (
                len(run) > 1
                and known.any()
                and telling
                and np.allclose(sums[at][known], parts[known], 1e-3)
            ):
                yield at, run[0]


def nested(
    data: pd.DataFrame,
    values: np.ndarray,
    group: np.ndarray,
    skip: Collection[str | None],
    sums: bool = True,
) -> str | None:
    """A clause on the first column whose categories overlap within a `group` of rows.

    Labels and codes tell it, if the `values` bear them out; with `sums`, the values alone can.
    """
    size = int(group.max()) + 1
    if size == len(data) or np.nanmax(values, initial=0) <= 1:  # a row for each person
        return None
    for name in data.columns[:MOST_COLUMNS]:
        if (
            name in skip
            or data[name].dtype.kind == "f"
            or data[name].head(5000).nunique() > MOST_LEVELS
        ):
            continue
        level, distinct = pd.factorize(data[name], use_na_sentinel=False)
        if not 1 < len(distinct) <= (9 if data[name].dtype.kind in "iu" else MOST_LEVELS):
            continue
        labels, width = (
            as_text(pd.Series(distinct)).tolist(),
            min(size, MOST_CELLS // len(distinct)),
        )
        cell = (level * width + group)[used := group < width]
        rows = np.bincount(cell, minlength=len(labels) * width).reshape(-1, width)
        found = np.where(
            rows, np.bincount(cell, values[used], rows.size).reshape(rows.shape), np.nan
        )
        for outer, inner in (*_by_label(labels, name), *(_by_sum(found) if sums else ())):
            both = (rows[outer] > 0) & (rows[inner] > 0)
            named = WHOLE.fullmatch(labels[outer])  # but All Saints is a place, and ALL a leukaemia
            smaller = (found[outer] < (np.fmax.reduce(found) if named else found[inner]))[both]
            ages = groups.ages(labels[outer]) and groups.ages(labels[inner])
            if both.any() and (ages or smaller.mean() < 0.1):
                pair = shortened(labels[outer], 40), shortened(labels[inner], 40)
                return f"In '{name}', '{pair[0]}' {'overlaps' if ages else 'includes'} '{pair[1]}'"
    return None


def account_nested(upload: Upload) -> list[str]:
    data = upload.data
    counts = [name for name in data.select_dtypes("number") if is_count(name)]
    if not counts:
        return []
    values, together = data[counts[0]].to_numpy(float), np.zeros(len(data), int)
    found = nested(data, values, together, counts, sums=False)
    text = f"{found}, so the sum of '{counts[0]}' counts cases more than once."
    return [Caution(text)] if found else []
