"""What the gaps in a table mean, going by its footnotes and its numbers."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import counted, listed
from analysis.reading.cells import whole_if_possible, words
from analysis.reading.draft import Draft
from analysis.reading.upload import Upload
from analysis.results import Caution

COUNT_WORDS = {"cases", "case", "deaths", "count", "counts", "number", "numbers", "events", "n"}
COUNT_WORDS |= {"anzahl", "fälle", "casos", "óbitos", "cas", "observed"}
PEOPLE = re.compile(
    r"\b(pop|pyears|denominator|resident|inhabitant|einwohner|bevölk|poblaci)"
    r"|^persons?$|\bperson ?(years|months|weeks|days|time)"
)
THRESHOLD = re.compile(r"(?i)suppress[^.]{0,200}?(?:(?:fewer|less) than|under|below) (\d{1,3})\b")
TREATMENT = {
    "suppressed": "read as missing, never as zero",
    "withheld": "read as missing, and could be of any size",
    "unreliable": "any number is kept",
    "provisional": "the number is kept",
    "flagged": "the number is kept",
    "absent": "read as missing",
}


def is_count(name: str) -> bool:
    said = {*words(name)}
    return (
        bool(said & COUNT_WORDS)
        and not said & {"rate", "per", "percent", "pct", "code", "id"}
        and "%" not in name
    )


def is_population(name: str) -> bool:
    return not is_count(name) and bool(PEOPLE.search(" ".join(words(name))))


def with_footnotes(upload: Upload, notes: str) -> Upload:
    """The bound on suppressed counts, and rows that are not there at all."""
    bounds = {int(each) - 1 for each in THRESHOLD.findall(notes)}
    upper, status = max(bounds, default=np.nan), upload.status
    counts = status["column"].isin([name for name in upload.data if is_count(name)])
    unbounded = counts & (status["status"] == "suppressed") & status["upper"].isna()
    upload = replace(upload, status=status.assign(upper=status["upper"].mask(unbounded, upper)))
    if re.search(r"(?i)show suppressed( values)?: false", notes):
        return replace(upload, hidden=upper if bounds else np.inf)
    if re.search(r"(?i)show zero values: false", notes):
        return upload.noting(
            "The footnotes say that rows without cases are left out: they are zeros."
        )
    return upload


def with_zeros(upload: Upload, draft: Draft, across: list[str], blanks: str | None) -> Upload:
    """Blanks and dashes as zeros: if chosen, or in counts by period that have ones and no zero.

    A period without any number is yet to come, or was not recorded, and stays missing.
    """
    status, data = upload.status, upload.data
    absent = status[status["status"] == "absent"]
    if blanks == "missing" or absent.empty:
        return upload
    if blanks is None:
        if re.search(
            r"(?i)\b(blanks?|empty|dash(es)?)\b", draft.notes
        ):  # they have their own meaning
            return upload
        values = data[across].select_dtypes("number").to_numpy(float)
        values = values[~np.isnan(values)]
        if (
            len(values) < 20
            or (values < 1).any()
            or (values % 1).any()
            or np.mean(values == 1) < 0.1
        ):
            return upload
    names = across or [name for name in data if is_count(name)] or list(data.columns)
    data, zeros = data.copy(), []
    for name, cells in absent[absent["column"].isin(names)].groupby("column"):
        written = draft.body[name].iloc[cells["row"]].astype(str).fillna("")
        cells = cells[written.str.fullmatch("[-–—]?").to_numpy()]
        if len(cells) < len(data):
            numbers = data[name].to_numpy(float, copy=True)
            numbers[cells["row"]] = 0
            data[name] = whole_if_possible(numbers)
            zeros += cells.index.tolist()
    if not zeros:
        return upload
    where = listed(status["column"][sorted(zeros)].unique(), 3)
    text = f"Read {counted(len(zeros), 'blank cell')} in {where} as zero"
    notice = (
        f"{text}, as chosen."
        if blanks
        else Caution(f"{text}: these counts have many ones, but no zero is written.")
    )
    status, reading = (
        status.drop(index=zeros).reset_index(drop=True),
        upload.reading | {"blanks": "zero"},
    )
    return replace(upload, data=data, status=status, reading=reading).noting(notice)


def describe(upload: Upload) -> list[str]:
    """The marked cells, and counts that are not what they seem."""
    notices: list[str] = []
    for kind, cells in upload.status.groupby("status"):
        where, upper = listed(cells["column"].unique(), 3), cells["upper"].max()
        bound = f" (counts of at most {upper:g})" if pd.notna(upper) else ""
        notices.append(
            f"{counted(len(cells), f'{kind} value')} in {where}{bound}: {TREATMENT[str(kind)]}."
        )
    for name in filter(is_count, upload.data.select_dtypes("number")):
        notices += averaged(name)
        if fractions := int((upload.data[name] % 1 > 0).sum()):
            notices.append(
                f"'{name}' has {counted(fractions, 'fractional count')}, kept unrounded."
            )
    return notices


def averaged(name: str) -> list[str]:
    text = (
        f"'{name}' is a yearly mean, not the count over all its years. Tests on it find less "
        "than the full count would show."
    )
    said = {*words(name)}
    return (
        [Caution(text)] if said & {"average", "mean", "avg"} and said & {"annual", "yearly"} else []
    )


def provisional(source: object) -> list[str]:
    """For an analysis of `source`: a fall at the end may be no more than late reports."""
    if not isinstance(source, Upload) or not (source.status["status"] == "provisional").any():
        return []
    text = (
        "The table marks some figures as provisional or partial. They are used as they stand, so "
        "the latest periods may look too low."
    )
    return [Caution(text)]


def cumulative(upload: Upload, across: list[str]) -> list[str]:
    """Columns of days or weeks that never fall are running totals."""
    if len(across) < 10 or all(len(name) <= 5 for name in across):
        return []
    steps = np.diff(upload.data[across].select_dtypes("number").to_numpy(float))
    text = (
        "The counts hardly ever fall from one column to the next. If they are running totals, do "
        "not add them up or analyse them as new cases."
    )
    return [Caution(text)] if (steps > 0).sum() >= max(9, 20 * (steps < 0).sum()) else []
