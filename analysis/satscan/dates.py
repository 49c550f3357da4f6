"""Dates as SaTScan's files write them."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, shortened
from analysis.satscan.options import Options
from analysis.table import Table

CODES: dict[str, Any] = {"year": "Y", "month": "M", "day": "D", "generic": "D"}
CENSUS = {"Y": "-07-01", "M": "-15", "D": ""}


@dataclass(frozen=True)
class Calendar:
    """The study period. Generic time is held as days from 1970."""

    first: np.datetime64
    last: np.datetime64
    generic: bool

    @classmethod
    def of(cls, options: Options, generic: bool) -> Self:
        ends = []
        for key in ("StartDate", "EndDate"):
            if (date := _parse(text := options.text(key), generic, (1900, 1999))) is None:
                raise InputError(f"{key} in '{options.name}' is '{shortened(text)}', not a date.")
            ends.append(date)
        precision: Any = np.datetime_data(ends[1].dtype)[0]
        last = (ends[1] + np.timedelta64(1, precision)).astype("M8[D]")
        return cls(ends[0].astype("M8[D]"), last - np.timedelta64(1, "D"), generic)

    def length(self, unit: str) -> int:
        ends = np.array([self.first, self.last]).astype(f"M8[{CODES[unit]}]")
        return int(np.diff(ends.astype(np.int64))[0]) + 1

    def written(self, date: np.datetime64, unit: str, later: int = 0) -> str:
        date = date.astype(f"M8[{CODES[unit]}]") + np.timedelta64(later, CODES[unit])
        return str(date.astype(np.int64) if self.generic else date)

    def read(self, table: Table, unit: str | None) -> pd.Series:
        """The column `date`, cut to `unit` or, without one, as precise as it is throughout."""
        position, distinct = table.data["date"].factorize()
        years = (int(str(self.first)[:4]), int(str(self.last)[:4]))
        parsed = [_parse(text, self.generic, years) for text in distinct]
        unread = np.array([date is None for date in parsed])[position]
        table.refuse(unread, "date", "file", "is not a date", "Write it like 2001/11/24.")
        dates = [date for date in parsed if date is not None]
        codes = [np.datetime_data(date.dtype)[0] for date in dates]
        if unit:
            vague = np.array(["YMD".index(code) < "YMD".index(CODES[unit]) for code in codes])
            remedy = f"The parameter file says that cases are dated to the {unit}."
            table.refuse(vague[position], "date", "file", "is not precise enough", remedy)
        if unit or self.generic:
            texts = [self.written(date, unit or "generic") for date in dates]
        else:
            mixed = len(set(codes)) > 1
            texts = [
                str(date) + CENSUS[code] * mixed for date, code in zip(dates, codes, strict=True)
            ]
        return pd.Series(pd.array(texts, dtype=str).take(position))


def _parse(text: str, generic: bool, years: tuple[int, int]) -> np.datetime64 | None:
    """Year first, or month first and year last. Two-digit years belong to the study period."""
    if generic:
        return np.datetime64(int(text), "D") if re.fullmatch(r"-?\d{1,7}", text) else None
    if not re.fullmatch(r"\d{1,4}([/\-.*]\d{1,4}){0,2}", text):
        return None
    parts = re.split(r"\D", text)
    if len(parts[-1]) == 4:
        parts = parts[-1:] + parts[:-1]
    year, *rest = map(int, parts)
    if len(parts[0]) <= 2:
        first, last = years
        year += 100 * (first // 100 if year >= first % 100 else last // 100)
    try:
        return np.datetime64("-".join([f"{year:04}", *(f"{part:02}" for part in rest)]))
    except ValueError:
        return None
