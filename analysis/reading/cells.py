"""Reading columns of text as numbers, with the marks that agencies put in their place."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

SUPPRESSED = r"(?i)suppressed|\*+|x|\[[cx]\]|(<=?|≤) ?\d+|\d+ or (fewer|less)"
ABSENT = (
    r"(?i)|n/?a|n\.a\.|#n/a|nan|null|none|\.+|…|:|[-–—]+|\?|missing|unknown"
    r"|not (applicable|available)|data not available|\[.* note\]"
)
UNRELIABLE = r"(?i) ?\(?unreliable\)?$"
DIGIT_GAP = "(\\d)[ '’\u00a0\u202f\u2009](\\d{3})"
CODE_WORDS = {"id", "code", "codes", "fips", "geoid", "zip", "postcode", "iso", "key", "tract"}
GROUPING = {".": ",", ",": "."}


def _number(decimal: str) -> str:
    point, group = re.escape(decimal), re.escape(GROUPING[decimal])
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    return rf"[+-]?({whole}({point}\d*)?|{point}\d+)([eE][+-]?\d+)?".replace(r"\d", "[0-9]")


NUMBER = {decimal: _number(decimal) for decimal in GROUPING}


def words(heading: str) -> list[str]:
    """'CountyFIPS_2020' -> ['county', 'fips', '2020']."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"([a-z])([A-Z])", r"\1 \2", heading).lower())


def _bare(text: pd.Series) -> pd.Series:
    text = text.str.replace(UNRELIABLE, "", regex=True).str.replace("−", "-")
    for _ in range(2):  # neighbouring gaps share a digit, so one pass takes every other
        text = text.str.replace(DIGIT_GAP, r"\1\2", regex=True)
    return text


def is_number(text: pd.Series) -> pd.Series:
    return _bare(text).str.fullmatch("|".join(NUMBER.values()))


def cellwise(cells: pd.DataFrame, test: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    """`test` on every cell, in one call however many columns there are."""
    stacked = pd.concat([column for _, column in cells.items()], ignore_index=True)
    passed = test(stacked).to_numpy(bool).reshape(cells.shape[::-1]).T
    return pd.DataFrame(passed, cells.index, cells.columns)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column: what each distinct text in it means, and where each stands."""

    meaning: np.ndarray  # a record array; see `_meanings`
    position: np.ndarray

    def decimals(self) -> list[str]:
        """The decimal signs under which the column holds numbers, and else only marks."""
        if self.meaning["mark"].all():
            return []
        return [sign for sign in NUMBER if self._fits(sign).all()]

    def is_code(self, heading: str) -> bool:
        """Whether the digits in this column are labels, which must keep their spelling."""
        return bool(CODE_WORDS.intersection(words(heading)) or self.meaning["code"].any())

    def ambiguous(self) -> np.ndarray:
        """Which cells, like 1.113, have another value under the other decimal sign."""
        differ = ~self.meaning["mark"] & (self.meaning["."] != self.meaning[","])
        return (differ & (len(self.decimals()) == 2))[self.position]

    def strays(self) -> np.ndarray:
        """Which cells are not numbers in the style that most of the column has."""
        return ~max(map(self._fits, NUMBER), key=np.count_nonzero)[self.position]

    def numbers(self, decimal: str) -> np.ndarray:
        """The values, under `decimal` if that fits: integers, or floats with NaN for marks."""
        values = self.meaning[decimal if self._fits(decimal).all() else GROUPING[decimal]]
        whole = (np.abs(values) < 1e15).all() and (values == np.rint(values)).all()
        return values.astype(np.int64 if whole else float)[self.position]

    def status(self) -> dict[str, np.ndarray]:
        """The cells that are not plain numbers, with the bounds of suppressed counts."""
        rows = np.flatnonzero((self.meaning["mark"] | self.meaning["unreliable"])[self.position])
        marked = self.meaning[self.position[rows]]
        kinds = ["suppressed", "unreliable"]
        return {
            "row": rows,
            "status": np.select([marked[kind] for kind in kinds], kinds, "absent"),
            "lower": np.where(marked["suppressed"], 0.0, np.nan),
            "upper": marked["upper"],
        }

    def _fits(self, decimal: str) -> np.ndarray:
        return self.meaning["mark"] | ~np.isnan(self.meaning[decimal])


def parse(columns: list[pd.Series]) -> list[Cells]:
    """Parse the distinct texts of all columns together."""
    positions, distinct = zip(*(column.factorize() for column in columns), strict=True)
    meanings = _meanings(pd.Series(distinct[0].append(list(distinct[1:])), dtype=str))
    ends = np.cumsum([len(each) for each in distinct])[:-1]
    return list(map(Cells, np.split(meanings, ends), positions))


def _meanings(text: pd.Series) -> np.ndarray:
    bare = _bare(text)
    suppressed = bare.str.fullmatch(SUPPRESSED)
    marks = bare[suppressed]
    fields = {
        "mark": suppressed | bare.str.fullmatch(ABSENT),
        "suppressed": suppressed,
        "unreliable": text.str.contains(UNRELIABLE),
        "code": text.str.fullmatch(r"0\d+|\d{16,}"),
        "upper": marks.str.extract(r"([0-9]+)")[0].astype(float) - marks.str.match(r"< ?\d"),
    }
    for sign, pattern in NUMBER.items():
        digits = bare[bare.str.fullmatch(pattern)].str.replace(GROUPING[sign], "")
        fields[sign] = digits.str.replace(",", ".").astype(float)
    return np.asarray(pd.DataFrame(fields).to_records(index=False))
