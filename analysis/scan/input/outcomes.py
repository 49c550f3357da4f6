"""Reading people's categories, survival times or measurements."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.place.join import loose
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.scan.settings import ScanSettings
from analysis.table import UNKNOWN, Table, as_text

MAX_CATEGORIES = 50
NO_CATEGORY = [*UNKNOWN, "unstaged", "x", "?"]
ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6}
RANKED = r"(?P<word>[a-z]*?) ?(?P<rank>-?\d+(?:\.\d+)?|iv|vi|v|i{1,3})(?P<rest>[a-d]?\d?\+?|\W.*)"
SCALES = (
    ("none", "very low", "low", "mild", "medium", "moderate", "high", "severe", "very high"),
    ("in situ", "local", "localized", "localised", "regional", "distant", "metastatic"),
    ("early", "late", "advanced"),
    ("no", "yes"),
)
YES, NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
CASE_OR_CONTROL = {"case": 1, "control": 0}
CODES = r"8+|9*[89]"  # that often mean unknown
DIED, LIVED = ("dead", "died", "death", "deceased", "event"), ("alive", "censored", "lost")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """By row: a category's position in `labels`; or a time, with 1 for an event; or a
    measurement, with its weight. Rows whose outcome is not known hold NaN."""

    value: np.ndarray
    mark: np.ndarray
    labels: list[str] = field(default_factory=list)

    def only(self, rows: np.ndarray) -> Self:
        return replace(self, value=self.value[rows], mark=self.mark[rows])


def read_outcomes(table: Table, settings: ScanSettings) -> tuple[Outcomes, str, list[str]]:
    """Also the role of the column read, and notices."""
    role = {"exponential": "follow_up", "normal": "value"}.get(settings.model, "category")
    if not (column := getattr(settings, role)):
        title = str(ScanSettings.model_fields[role].title)
        raise InputError(f"Choose the column for '{title}'.", role)
    read = {"category": _categories, "follow_up": _survival, "value": _measurements}[role]
    if settings.unknown:
        coded = loose(table.text(column, role)).isin(loose(as_text(pd.Series(settings.unknown))))
        cleared = {table.find(column)[0]: table.column(column, role).mask(coded)}
        table = replace(table, data=table.data.assign(**cleared))
    notices: list[str] = []
    return read(table, column, settings, notices), role, notices


def _keys(labels: pd.Series) -> pd.Series:
    return loose(as_text(labels).str.normalize("NFKC"))


def _refuse_code(code: str, column: str, otherwise: str = "") -> None:
    raise InputError(
        f"Column '{column}' has the value {code}, which often means unknown. If so, list it among "
        f"the codes for unknown{otherwise}.",
        "unknown",
    )


def _refuse_codes(values: np.ndarray, column: str) -> None:
    """A row of nines that stands far from all other values."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) > 5:
        low, high = (f"{each:.15g}" for each in distinct[[0, -1]])
        if re.fullmatch(r"-9+", low) and distinct[1] >= 0:
            _refuse_code(low, column)
        if len(high) > 1 and re.fullmatch(CODES, high) and distinct[-1] > 1.5 * distinct[-2]:
            _refuse_code(high, column)


def _categories(table: Table, column: str, settings: ScanSettings, notices: list[str]) -> Outcomes:
    values = table.column(column, "category")
    position, written = table.text(column, "category").factorize()
    keys = _keys(pd.Series(written))
    found = dict(zip(keys[::-1], written[::-1], strict=True))  # each as first written
    known = [key for key in keys.unique() if key not in NO_CATEGORY]
    if len(known) > MAX_CATEGORIES:
        raise InputError(
            f"Column '{column}' has {len(known):,} different values; the limit is "
            f"{MAX_CATEGORIES}. Merge rare categories, or scan it as measurements.",
            "category",
        )
    given = list(settings.category_order)
    if not given and isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
        given = as_text(values.dtype.categories.to_series()).tolist()
    if given:
        order = _keys(pd.Series(given)).drop_duplicates().tolist()
        found = dict(zip(_keys(pd.Series(given)), given, strict=True)) | found
        if lacking := [found[key] for key in known if key not in order]:
            raise InputError(f"The order lacks {listed(lacking)}. Add all.", "category_order")
    elif (ranks := _ranks(known)) is not None:
        order = sorted(known, key=ranks.__getitem__)
    elif settings.model == "multinomial":
        order = sorted(known)
    else:
        raise InputError(
            f"The order of {listed([found[key] for key in known], 8)} is not evident. List them "
            "from the lowest, or scan them as categories without an order.",
            "category_order",
        )
    labels = [found[key] for key in order]
    if settings.model == "ordinal":
        notices.append(f"The categories, from low to high: {', '.join(labels)}.")
        for before, key in () if given else zip(order[1:], order[2:], strict=False):
            if re.fullmatch(CODES, key) and before != str(int(key) - 1):
                _refuse_code(key, column, "; if not, list the categories in their order")
    code = pd.Index(order).get_indexer(keys)[position]
    return Outcomes(np.where(code >= 0, code, np.nan), np.ones(len(code)), labels)


def _ranks(keys: list[str]) -> dict[str, tuple[float, str]] | None:
    """For labels such as '2', 'stage IIb', 'T3' or 'mild'."""
    for scale in SCALES:
        if set(keys) <= set(scale):
            return {key: (scale.index(key), "") for key in keys}
    parts = [found for key in keys if (found := re.fullmatch(RANKED, key))]
    if len(parts) < len(keys) or len({part["word"] for part in parts}) > 1:
        return None
    return {part[0]: (float(ROMAN.get(part["rank"], part["rank"])), part["rest"]) for part in parts}


def _survival(table: Table, column: str, settings: ScanSettings, notices: list[str]) -> Outcomes:
    time = table.amounts(column, "follow_up")
    _refuse_codes(time, column)
    if settings.censored and settings.event:
        raise InputError("Choose either the column of censoring or that of events.", "event")
    role, event = "event" if settings.event else "censored", np.ones(len(time))
    if flags := getattr(settings, role):
        text = table.text(flags, role).str.lower()
        seen, unseen = (YES, NO) if role == "event" else (NO, YES)
        event = np.select([text.isin(seen + DIED), text.isin(unseen + LIVED)], [1, 0], np.nan)
        remedy = "Use 1 and 0, yes and no, or dead and alive."
        table.refuse(np.isnan(event) & ~text.isin(UNKNOWN), flags, role, "is unclear", remedy)
        notices.append(f"By '{flags}', {np.nansum(event):,.0f} of the rows end in the event.")
    elif status := [name for name in table.data if {"status", "vital"} & {*words(name)}]:
        raise InputError(
            f"Column '{status[0]}' may say who died. Choose it as Event if 1 means dead, or as "
            "Censored if 1 means alive.",
            "event",
        )
    else:
        notices.append(Caution("No column of censoring is chosen: every time ends in the event."))
    if not (time > 0).any():
        raise InputError(f"Column '{column}' has no time above zero. Choose another.", "follow_up")
    if instant := int(np.count_nonzero(time == 0)):
        half = time[time > 0].min() / 2
        notices.append(
            Caution(
                f"'{column}' is 0 in {counted(instant, 'row')}, which would make a rate infinite. "
                f"They count as {half:g}, half of the shortest other time."
            )
        )
        time = np.where(time == 0, half, time)
    return Outcomes(np.where(np.isnan(event), np.nan, time), event)


def _measurements(
    table: Table, column: str, settings: ScanSettings, notices: list[str]
) -> Outcomes:
    values = table.numbers(column, "value")
    _refuse_codes(values, column)
    if settings.log:
        remedy = "Logarithms need values above zero."
        table.refuse(values <= 0, column, "value", "is zero or negative", remedy)
        values = np.log(values)
    weights = np.ones(len(values))
    if settings.weight:
        weights = table.amounts(settings.weight, "weight")
        remedy = "Give a weight above zero, or clear it."
        table.refuse(weights == 0, settings.weight, "weight", "is zero", remedy)
    values = np.where(np.isnan(weights), np.nan, values)
    if len(known := (values * np.sqrt(weights))[~np.isnan(values)]) > 10 and not settings.weight:
        squares = (known - known.mean()) ** 2
        if squares.max() > max(0.25, 30 / len(known)) * squares.sum() > 0:
            row = table.rows[np.nanargmax(np.abs(values - known.mean()))]
            notices.append(
                Caution(
                    f"The value in {table.row_word} {row} holds "
                    f"{squares.max() / squares.sum():.0%} of the variance and can hide any "
                    "cluster. Check it, or take logarithms."
                )
            )
    return Outcomes(values, weights)


def without_empty(outcomes: Outcomes, count: np.ndarray) -> tuple[Outcomes, list[str]]:
    """Without the categories that no one is in. Every row here has people."""
    used = np.bincount(outcomes.value.astype(int), count, len(outcomes.labels)) > 0
    if used.all():
        return outcomes, []
    labels = np.array(outcomes.labels, object)
    renumbered = (np.cumsum(used) - 1.0)[outcomes.value.astype(int)]
    notice = f"No one is in the category {listed(labels[~used])}, which is left out."
    return replace(outcomes, value=renumbered, labels=labels[used].tolist()), [notice]
