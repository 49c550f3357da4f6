"""Giving each column its type, and each marked cell its status."""

import re
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed, shortened
from analysis.reading.cells import (
    CODE_WORDS,
    Cells,
    as_text,
    cellwise,
    is_mark,
    is_number,
    parse,
    relabelled,
    whole_if_possible,
    words,
)
from analysis.reading.choices import Reading
from analysis.reading.draft import Draft, distinct_headings
from analysis.reading.meanings import is_count, is_population
from analysis.reading.upload import absent_in, status_of
from analysis.results import Caution

PROBE = 200
OF_THINGS = re.compile(r"(?i)(number|n|count)[ _](?!(of[ _])?(cases|deaths|events))")
SMALL_RANGE = r"[01] ?[-–] ?(\d\d?)"
DATE = r"^(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)\b"
ANY_DATE = rf"{DATE}|\d{{4}}-\d\d-\d\d"


def apply_choices(draft: Draft, reading: Reading) -> None:
    """Check the columns that the choices name, and apply them to columns that came typed."""
    for choice in ("as_text", "as_number", "fill_down"):
        if unknown := [name for name in getattr(reading, choice) if name not in draft.body]:
            known = listed(draft.body.columns, 12)
            raise InputError(f"There is no column '{shortened(unknown[0])}', only {known}.", choice)
    if reading.dates:
        headings = _dates(pd.Series(draft.body.columns), "header", reading.dates)
        draft.body = draft.body.set_axis(distinct_headings(headings), axis=1)
    for name in draft.body:
        if name in reading.as_number and name in draft.codes:
            draft.body[name] = draft.codes[name]
        values, coded = draft.body[name], CODE_WORDS.intersection(words(name))
        if (
            values.dtype.kind in "iuf"
            and name not in reading.as_number
            and (coded or name in reading.as_text)
        ):
            draft.body[name] = as_text(values).set_axis(values.index)


def typed(draft: Draft, reading: Reading, across: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The data and their status. `across` are the columns that periods head."""
    body = draft.body
    numeric = _numeric(draft, reading, {*across})
    decimal = reading.decimal or str(draft.reading.get("decimal") or _file_decimal(draft, numeric))
    draft.reading["decimal"] = decimal
    codes = pd.to_numeric(pd.Series(reading.missing, dtype=str), errors="coerce").dropna()
    columns: dict[str, Any] = {}
    marked: dict[str, dict[str, Any]] = {}
    for name, values in body.items():
        if name in numeric:
            columns[name], marked[name] = numeric[name].numbers(decimal), numeric[name].status()
        elif values.dtype.kind in "iuf":
            numbers = values.mask(values.isin(codes)).to_numpy(float)
            columns[name], marked[name] = whole_if_possible(numbers), absent_in(numbers)
        elif values.dtype == "str":
            if reading.dates and name not in reading.as_text:
                values = _dates(values, name, reading.dates)
            columns[name] = values.mask(values.isin(["", *reading.missing])).array
        else:
            columns[name] = values.array
    if signed := [name for name, cells in numeric.items() if cells.meaning["unit"].any()]:
        draft.notices.append(f"The signs of percent or money in {listed(signed, 3)} are dropped.")
    return pd.DataFrame(columns, copy=False), status_of(marked)


def _numeric(draft: Draft, reading: Reading, across: set[str]) -> dict[str, Cells]:
    """The columns of text that hold numbers. Those that begin with other words are not parsed."""
    body = draft.body
    names = [name for name in draft.texts if name not in reading.as_text]
    for name in names:
        if is_count(name) and not OF_THINGS.match(name):
            body[name] = _ranges_as_bounds(body[name])
    first = body[names].head(PROBE)
    fitting = cellwise(
        first, lambda text: is_number(text) | is_mark(text) | text.isin(reading.missing)
    )
    likely = fitting.mean() >= 0.5
    names = [
        name
        for name in names
        if name in reading.as_number or (likely[name] and not CODE_WORDS.intersection(words(name)))
    ]
    numeric = {}
    for name, cells in zip(
        names, parse([body[name] for name in names], reading.missing), strict=True
    ):
        forced = name in reading.as_number or name in across
        if "age" in words(name) and not forced and body[name].str.match("<").any():
            continue  # '<1' is an age, and no suppressed count
        if cells.only_marks:
            forced |= bool(first[name].str.lower().eq("suppressed").any())
        if cells.decimals():
            if forced or not (cells.only_marks or cells.is_code):
                numeric[name] = cells
            continue
        _account_strays(draft, name, cells, name in reading.as_number)
    return numeric


def _ranges_as_bounds(text: pd.Series) -> pd.Series:
    """'1-4' among counts is one that is suppressed."""
    ranged = text.str.fullmatch(SMALL_RANGE)
    if not ranged.any() or not (ranged | text.str.fullmatch(r"\d+") | is_mark(text)).all():
        return text
    return text.str.replace(f"^{SMALL_RANGE}$", r"<=\1", regex=True)


def _account_strays(draft: Draft, name: str, cells: Cells, wanted: bool) -> None:
    strays, text = cells.strays(), draft.body[name]
    found = f"'{shortened(text.iloc[strays.argmax()], 30)}' in row {text.index[strays.argmax()]}"
    found += f" and {counted(strays.sum() - 1, 'other row')}" * int(strays.sum() > 1)
    remedy = "Correct it, or enter it as a code for missing."
    if strays[0] and strays.sum() == 1:
        remedy = "If that row is part of the header, say how many rows the header has. " + remedy
    if wanted:
        raise InputError(f"Column '{name}' has {found}, which is no number. {remedy}", "as_number")
    filled = np.count_nonzero(~cells.meaning["mark"][cells.position])
    if 10 * strays.sum() < filled and not {"age", "year"}.intersection(words(name)):  # as '85+'
        draft.notices.append(Caution(f"'{name}' is read as text, because of {found}. {remedy}"))


def _file_decimal(draft: Draft, numeric: dict[str, Cells]) -> str:
    """The decimal sign for columns that fit both: that of the others, or of the format.

    Neither is enough to make fractions of people.
    """
    evident = {cells.decimals()[0] for cells in numeric.values() if len(cells.decimals()) == 1}
    if draft.reading.get("separator") == "," and not evident:
        evident = {"."}
    sign = evident.pop() if len(evident) == 1 else ""
    for name, cells in numeric.items():
        doubtful = np.flatnonzero(cells.ambiguous())
        of_people = is_count(name) or is_population(name)
        if len(doubtful) and (
            not sign or (of_people and sign in draft.body[name].iloc[doubtful[0]])
        ):
            value, row = draft.body[name].iloc[doubtful[0]], draft.body.index[doubtful[0]]
            raise InputError(
                f"Column '{name}' has '{value}' in row {row}, which could be a decimal or a "
                "number of thousands. Choose the decimal sign.",
                "decimal",
            )
    return sign or "."


def _dates(text: pd.Series, name: str, order: str) -> pd.Series:
    """Dates such as 01/02/2024 as year-month-day, with any time of day left as it is."""
    if not text[text != ""].head(PROBE).str.contains(DATE.replace("(", "(?:")).any():
        return text

    born = bool({"birth", "born", "dob"}.intersection(words(name)))

    def rewritten(distinct: pd.Series) -> pd.Series:
        parts = distinct.str.extract(DATE + "(.*)")
        day, month = (0, 1) if order == "day_first" else (1, 0)
        year = (
            parts[2]
            .str.replace(r"^([3-9]\d)$" if born else r"^(69|[7-9]\d)$", r"19\1", regex=True)
            .str.replace(r"^(\d\d)$", r"20\1", regex=True)
        )
        iso = year + "-" + parts[month].str.zfill(2) + "-" + parts[day].str.zfill(2)
        if (
            wrong := iso.notna() & pd.to_datetime(iso, format="%Y-%m-%d", errors="coerce").isna()
        ).any():
            value = distinct[wrong].iloc[0]
            raise InputError(
                f"Column '{name}' has '{shortened(value)}' in row {(text == value).idxmax()}, "
                f"which is no date with the {order.replace('_', ' ')}. Correct it, or choose "
                "the other order.",
                "dates",
            )
        return (iso + parts[3]).fillna(distinct)

    return relabelled(text, rewritten)
