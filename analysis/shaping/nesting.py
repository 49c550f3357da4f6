"""Categories that contain one another, which must not be added up."""

import re
from collections.abc import Collection, Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from analysis.errors import shortened
from analysis.reading.cells import as_text, words
from analysis.reading.meanings import is_count
from analysis.reading.upload import Upload
from analysis.results import Caution
from analysis.series import groups

WHOLE = re.compile(
    r"(?i)(all|total|any)(?! others?\b)( .*)?|overall"
    r"|.+\b(combined|total|overall|all causes\b.*)\)?"
    r"|males? (and|&) females?.*|persons|both (sexes|genders).*"
)
BOTH_SEXES = {"t", "_t", "b", "both", "btsx", "mf"}
CODES = re.compile(r"(\d{2,5})(?: ?[-–] ?(\d{2,5}))?|([A-Z]\d\d)(?: ?[-–] ?([A-Z]\d\d))?(?: .*)?")
YEARS = re.compile(r"((?:19|20)\d\d) ?[-–] ?(?:19|20)?(\d\d)")
DOTTED = re.compile(r"[A-Z]\d\d")  # ICD-10: C50 holds C50.1
MOST_LEVELS, MOST_COLUMNS, MOST_CELLS = 300, 30, 5_000_000
Pairs = Iterator[tuple[int, int]]


class Nested(Caution):
    """Of a table as it stands: shaping may settle it."""


def _overlapping(labels: list[str], heading: str) -> Pairs:
    """Ages, or rolling periods, that share more than a boundary."""
    if groups.are_ages(labels, heading):
        spans = {at: span for at, label in enumerate(labels) if (span := groups.ages(label))}
    else:
        found = {at: YEARS.fullmatch(label) for at, label in enumerate(labels)}
        years = {at: (int(each[1]), int(each[2])) for at, each in found.items() if each}
        spans = {at: (first, first + (last - first) % 100) for at, (first, last) in years.items()}
        if len({last - first for first, last in spans.values()}) > 1:  # months, such as 2001-03
            return
    for (at, (low, high)), (other, (first, last)) in permutations(spans.items(), 2):
        # '45-64' and '>64' only touch; '0-4' holds '0'.
        shared = min(high, last) - max(low, first)
        if high - low >= last - first and (low, high) != (first, last) and shared >= (first < last):
            yield at, other


def _coded(labels: list[str]) -> Pairs:
    """A range of codes and one within it, or a code and a subdivision of it."""
    found = {at: CODES.fullmatch(label) for at, label in enumerate(labels)}
    ends = {at: [end for end in each.groups() if end] for at, each in found.items() if each}
    for (at, outer), (other, inner) in permutations(ends.items(), 2):
        alike = len(outer[0]) == len(outer[-1]) == len(inner[0])
        if alike and outer != inner and outer[0] <= inner[0] <= inner[-1] <= outer[-1]:
            yield at, other
    for at, label in enumerate(labels):
        if code := DOTTED.fullmatch(label.partition(" ")[0]):
            yield from (
                (at, n) for n, other in enumerate(labels) if other.startswith(code[0] + ".")
            )


def _wholes(labels: list[str], heading: str) -> list[int]:
    """Labels that say that they hold the others. Beside 'Partial' or 'AML', they are kinds."""
    first = [label.lower().partition(" ")[0] for label in labels]
    if (
        {"partial", "subtotal", "aml", "cml", "cll"}.intersection(first)
        and len(first) <= 12
        or first.count("total") > 1
    ):
        return []
    sexes = BOTH_SEXES if groups.SEX_WORDS.intersection(words(heading)) else ()
    return [at for at, each in enumerate(labels) if WHOLE.fullmatch(each) or each.lower() in sexes]


def _by_sum(sums: np.ndarray) -> Pairs:
    """Levels that equal, in every group, all the others or a run of those next to them."""
    totals = np.nansum(sums, axis=1)
    for at in np.flatnonzero(totals >= 50).tolist():
        runs = [[other for other in range(len(sums)) if other != at]]
        for side in (list(range(at + 1, len(sums))), list(range(at - 1, -1, -1))):
            ends = np.flatnonzero(np.cumsum(totals[side]) == totals[at])
            runs += [side[: end + 1] for end in ends[:1]]
        for run in (run for run in runs if len(run) > 1):
            parts = sums[run].sum(axis=0)
            known = (sums[at] > 0) & ~np.isnan(parts)
            # A few sums can agree by chance, and invented ones by being all alike.
            needed = 5 if run is not runs[0] else 1 if len(run) > 2 or totals[at] > 5000 else 3
            varied = (
                len(np.unique(sums[at][known])) >= needed
                and len(np.unique(sums[run][:, known])) > 1
            )
            if varied and np.allclose(sums[at][known], parts[known], 1e-3):
                yield at, run[0]


def _pairs(
    labels: list[str],
    heading: str,
    sums: np.ndarray,
    rows: np.ndarray,
    labelled: bool,
    by_sum: bool,
) -> Iterator[tuple[int, str, int]]:
    def largest(at: int, others: np.ndarray) -> bool:  # All Saints is a place, and ALL a leukaemia
        return bool(10 * (sums[at] < others).sum() < rows[at].sum())

    if not labelled:
        yield from ((at, "overlaps", other) for at, other in _overlapping(labels, heading))
    for at in _wholes(labels, heading):
        if largest(at, np.fmax.reduce(sums)):
            yield from ((at, "includes", n) for n, each in enumerate(labels) if each and n != at)
    if not groups.are_ages(labels, heading):
        yield from ((at, "includes", n) for at, n in _coded(labels) if largest(at, sums[n]))
    if by_sum:
        yield from ((at, "includes", other) for at, other in _by_sum(sums))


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
        labels = as_text(pd.Series(distinct)).tolist()
        width = min(size, MOST_CELLS // len(labels))
        cell = (level * width + group)[used := group < width]
        rows = np.bincount(cell, minlength=len(labels) * width).reshape(-1, width) > 0
        found = np.bincount(cell, values[used], rows.size).reshape(rows.shape)
        # CDC WONDER's code for infants is 1, so ages go by their labels if there are any.
        labelled = name.endswith(" Code") and name.removesuffix(" Code") in data
        pairs = _pairs(labels, name, np.where(rows, found, np.nan), rows, labelled, sums)
        for outer, verb, inner in pairs:
            if (rows[outer] & rows[inner]).any():
                pair = shortened(labels[outer], 40), shortened(labels[inner], 40)
                return f"In '{name}', '{pair[0]}' {verb} '{pair[1]}'"
    return None


def account_nested(upload: Upload) -> list[str]:
    data = upload.data
    counts = [name for name in data.select_dtypes("number") if is_count(name)]
    if not counts:
        return []
    values, together = data[counts[0]].to_numpy(float), np.zeros(len(data), int)
    found = nested(data, values, together, counts, sums=False)
    text = f"{found}, so the sum of '{counts[0]}' counts cases more than once."
    return [Nested(text)] if found else []
