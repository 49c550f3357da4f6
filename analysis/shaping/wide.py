"""Tables with periods or groups across their columns, and turning those into rows."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed
from analysis.reading import limits
from analysis.reading.cells import whole_if_possible
from analysis.reading.draft import LEVELS, distinct_headings
from analysis.reading.upload import Upload
from analysis.series import groups
from analysis.series.periods import UNKNOWN_WEEK, read_periods

WITH_YEAR = re.compile(r"(?P<measure>.*?[^\W\d_])[ _.-]?(?P<key>(?:19|20)\d\d)")
YEAR_FIRST = re.compile(r"(?P<key>(?:19|20)\d\d)[ _.-](?P<measure>[^\W\d_].*)")
Spread = dict[str, tuple[str, str]]
"""For each column that is to become rows: what it measures, and of which period or group."""


def period_headings(headings: Iterable[str]) -> list[str]:
    """The headings that are periods of a calendar, if there are several."""
    names = pd.Series([name for name in headings if re.search(r"\d\d", name)], dtype=str)
    if len(names) < 2:
        return []
    try:
        periods = read_periods(names, "")
    except InputError:  # dates in either order are dates still
        return names.tolist()
    if periods.clock.unit == "number" or periods.known.sum() < 2:
        return []
    return names[periods.known | names.str.fullmatch(UNKNOWN_WEEK)].tolist()


def spread_of(data: pd.DataFrame) -> tuple[str, Spread]:
    """What runs across the columns, and where. Nothing, for a table that is long."""
    names = list(data.select_dtypes("number").columns)
    if dated := period_headings(data.columns):
        return _period_noun(dated), {name: ("", name) for name in dated}
    levels = {name: name.split(LEVELS, 1) for name in names if LEVELS in name}
    for at in (0, 1):
        dated = period_headings({parts[at]: None for parts in levels.values()})
        if spread := {n: (p[1 - at], p[at]) for n, p in levels.items() if p[at] in dated}:
            return _period_noun(dated), spread
    if len({upper for upper, _ in levels.values()}) > 1:
        return "Group", {name: (lower, upper) for name, (upper, lower) in levels.items()}
    found = {name: WITH_YEAR.fullmatch(name) or YEAR_FIRST.fullmatch(name) for name in names}
    spread = {name: (parts["measure"], parts["key"]) for name, parts in found.items() if parts}
    if len({year for _, year in spread.values()}) > 1:
        return "Year", spread
    aged = [name for name in names if groups.ages(name)]
    if len(aged) > 1:
        return "Age group", {name: ("", name) for name in aged}
    sexes = [name for name in names if re.fullmatch(r"(?i)(fe)?males?|(wo)?men", name)]
    return ("Sex", {name: ("", name) for name in sexes}) if len(sexes) > 1 else ("", {})


def _period_noun(headings: list[str]) -> str:
    if all(re.fullmatch(r"[XY]?\d{4}", name) for name in headings):
        return "Year"
    return "Week" if all(re.search(r"(?i)w", name) for name in headings) else "Period"


def lengthened(upload: Upload) -> Upload:
    data, status = upload.data, upload.status
    noun, spread = spread_of(data)
    if not spread:
        raise InputError(
            "No periods, age groups or sexes head the columns, so the table is long already.",
            "layout",
        )
    if wordy := [name for name in spread if data[name].dtype.kind not in "iuf"]:
        raise InputError(
            f"Column '{wordy[0]}' holds text among its numbers. Correct it, or enter it as a "
            "code for missing.",
            "missing",
        )
    keys, measures = (list(dict.fromkeys(pair[at] for pair in spread.values())) for at in (1, 0))
    if len({*spread.values()}) < len(spread):
        raise InputError("Two columns are of the same period and measure. Remove one.", "layout")
    staying = data.drop(columns=list(spread))
    limits.check_table(len(data) * len(keys), staying.shape[1] + 1 + len(measures))
    place = {name: at for at, name in enumerate(keys)}
    block = np.full((len(measures), len(data), len(keys)), np.nan)
    for name, (measure, key) in spread.items():
        block[measures.index(measure), :, place[key]] = data[name]
    counts = not ((block < 0) | (block % 1 > 0)).any()
    named = [measure or ("Count" if counts else "Value") for measure in measures]
    headings = distinct_headings([*staying.columns, noun, *named])
    labels = pd.Series(keys, dtype=str).str.replace(r"^[XY](\d{4})$", r"\1", regex=True)
    source = np.repeat(np.arange(len(data)), len(keys))
    columns = [
        *(values.array.take(source) for _, values in staying.items()),
        (labels.astype(int) if noun == "Year" else labels).array.take(
            np.tile(np.arange(len(keys)), len(data))
        ),
        *(whole_if_possible(layer.ravel()) for layer in block),
    ]

    heading = dict(zip(measures, headings[-len(measures) :], strict=True))
    moved, same = status[status["column"].isin(spread)], status[~status["column"].isin(spread)]
    moved = moved.assign(
        row=moved["row"] * len(keys)
        + moved["column"].map({n: place[k] for n, (_, k) in spread.items()}).astype(int),
        column=moved["column"].map({n: heading[m] for n, (m, _) in spread.items()}),
    )
    same = same.loc[same.index.repeat(len(keys))]
    same = same.assign(row=same["row"] * len(keys) + np.arange(len(same)) % len(keys))
    return replace(
        upload,
        data=pd.DataFrame(dict(zip(headings, columns, strict=True))),
        status=pd.concat([same, moved], ignore_index=True).astype({"row": int, "column": str}),
        rows=None if upload.rows is None else upload.rows[source],
    ).noting(
        f"Turned {counted(len(spread), 'column')} into {counted(len(source), 'row')} of "
        f"{listed(headings[staying.shape[1] :])}."
    )
