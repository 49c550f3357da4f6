"""Reading columns of text as numbers, with the marks that agencies put in their place."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

SUPPRESSED = (
    r"(?i)(data |value )?suppressed( .*)?|confidential|\*+|\^|x|\[[cx]\]|: ?c|n\.?p\.?|(<=?|≤) ?\d+"
    r"|\d+ or (fewer|less)|(fewer|less) than \d+"
)
WITHHELD = r"(?i)withheld|data not available|\[.* note\]|¶+"
ABSENT = (
    r"(?i)|n/?a|n\.a\.|k\. ?a\.|#n/a|#null!|#div/0!|nan|null|none|\.+|…|:( ?[a-z]{1,3})?|[-–—]+"
    r"|\?|~|/|\[z\]|missing|unknown|not (applicable|available)"
)
MARK = "|".join((SUPPRESSED, WITHHELD[4:], ABSENT[4:]))
FLAGS = {  # after a number: the words of CDC WONDER, and the letters of Eurostat and the ONS
    "unreliable": r"(?i:\(?unreliable\)?)|\[u\]| [bdep]*u",
    "provisional": r"(?i:\(provisional[a-z ]*\))|\[p\]|\(p\)| [bde]*p",
    "flagged": r"\[[ber]\]|\([er]\)| [bdefrs]{1,2}|[*†‡§]+",
}
FLAGGED = rf"^(.*?[0-9]) ?(?:{'|'.join(FLAGS.values())})$"
UNIT = r"^(?:[$€£]|R\$) ?| ?[%‰$€£]$"
DIGIT_GAP = "(\\d)[ '’\u00a0\u202f\u2009](\\d{3})"
PLAIN = r"-?[0-9]+(\.([0-9]{1,2}|[0-9]{4,}))?"  # no mark or flag, and only one reading
CODE_WORDS = {"id", "code", "codes", "fips", "geoid", "zip", "postcode", "iso", "key", "tract"}
GROUPING = {".": ",", ",": "."}
KINDS = ("suppressed", "withheld", *FLAGS, "absent")
SUPPRESSED_KIND, ABSENT_KIND = KINDS.index("suppressed") + 1, KINDS.index("absent") + 1
MEANING = np.dtype(
    [(".", float), (",", float), ("upper", np.float32), ("kind", np.int8)]
    + [(name, bool) for name in ("mark", "code", "unit")]
)
PROBE = 10_000


def _number(decimal: str) -> str:
    point, group = re.escape(decimal), re.escape(GROUPING[decimal])
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    return rf"[+-]?({whole}({point}\d*)?|{point}\d+)([eE][+-]?\d+)?".replace(r"\d", "[0-9]")


NUMBER = {decimal: _number(decimal) for decimal in GROUPING}


def words(heading: str) -> list[str]:
    """'CountyFIPS_2020' -> ['county', 'fips', '2020']."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"([a-z])([A-Z])", r"\1 \2", heading).lower())


def as_text(values: pd.Series) -> pd.Series:
    """Labels as text, with '' for blanks. A code that was stored as 1001.0 is '1001'."""
    text = values.astype(str).fillna("").str.strip()
    return text.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True).reset_index(drop=True)


def _bare(text: pd.Series) -> pd.Series:
    text = text.str.replace(FLAGGED, r"\1", regex=True).str.replace("−", "-")
    text = text.str.replace(UNIT, "", regex=True)
    for _ in range(2):  # neighbouring gaps share a digit, so one pass takes every other
        text = text.str.replace(DIGIT_GAP, r"\1\2", regex=True)
    return text


def is_number(text: pd.Series) -> pd.Series:
    return _bare(text).str.fullmatch("|".join(NUMBER.values()))


def is_mark(text: pd.Series) -> pd.Series:
    """Which cells are blank, or say that there is no number."""
    return text.str.fullmatch(rf"{MARK}|\(?unreliable\)?")


def _stacked(texts: Iterable[pd.Series | pd.Index]) -> pd.Series:
    """In one piece: Arrow compiles a pattern again for each piece of a column."""
    arrays = [pa.array(each.array, pa.large_string()) for each in texts]
    pieces = [piece for each in arrays for piece in getattr(each, "chunks", [each])]
    return pd.Series(pa.concat_arrays(pieces), dtype=str)


def cellwise(cells: pd.DataFrame, test: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    """`test` on every cell, in one call however many columns there are."""
    if cells.empty:
        return pd.DataFrame(False, cells.index, cells.columns)
    stacked = _stacked(column for _, column in cells.items())
    passed = test(stacked).to_numpy(bool).reshape(cells.shape[::-1]).T
    return pd.DataFrame(passed, cells.index, cells.columns)


def relabelled(text: pd.Series, change: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """`change`, worked out once for each distinct value."""
    position, distinct = text.factorize(use_na_sentinel=False)
    return change(pd.Series(distinct)).take(position).set_axis(text.index)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column: what each distinct text in it means, and where each stands."""

    meaning: np.ndarray  # of `MEANING`; a `kind` counts from 1 in `KINDS`
    position: np.ndarray

    @property
    def only_marks(self) -> bool:
        return bool(self.meaning["mark"].all())

    def decimals(self) -> list[str]:
        """The decimal signs under which the column holds numbers, and else only marks."""
        return [sign for sign in NUMBER if self._fits(sign).all()]

    @property
    def is_code(self) -> bool:
        """Whether leading zeros or great length show that the digits are labels."""
        return bool(self.meaning["code"].any())

    def ambiguous(self) -> np.ndarray:
        """Which cells, like 1.113, have another value under the other decimal sign."""
        differ = ~self.meaning["mark"] & (self.meaning["."] != self.meaning[","])
        return (differ & (len(self.decimals()) == 2))[self.position]

    def strays(self) -> np.ndarray:
        """Which cells are not numbers in the style that most of the column has."""
        return ~max((self._fits(sign)[self.position] for sign in NUMBER), key=np.count_nonzero)

    def numbers(self, decimal: str) -> np.ndarray:
        """The values, under `decimal` if that fits: integers, or floats with NaN for marks."""
        values = self.meaning[decimal if self._fits(decimal).all() else GROUPING[decimal]]
        return whole_if_possible(values)[self.position]

    def whole(self) -> np.ndarray:
        """The whole numbers, under whichever decimal sign makes them so, and NaN for all else."""
        point, comma = self.meaning["."], self.meaning[","]
        return np.where(point % 1 == 0, point, np.where(comma % 1 == 0, comma, np.nan))[
            self.position
        ]

    def status(self) -> dict[str, np.ndarray]:
        """The cells that are not plain numbers, with the bounds of suppressed counts."""
        rows = np.flatnonzero((self.meaning["kind"] > 0)[self.position])
        marked = self.meaning[self.position[rows]]
        return {
            "row": rows,
            "status": marked["kind"] - 1,
            "lower": np.where(marked["kind"] == SUPPRESSED_KIND, 0.0, np.nan),
            "upper": marked["upper"].astype(float),
        }

    def _fits(self, decimal: str) -> np.ndarray:
        """A sign such as % must be on all numbers or none: 5% beside 0.05 has no one scale."""
        number, unit = ~np.isnan(self.meaning[decimal]), self.meaning["unit"]
        if unit.any():
            number &= (unit == (2 * unit.sum() > number.sum())) | (self.meaning[decimal] == 0)
        return self.meaning["mark"] | number


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    whole = (np.abs(values) < 1e15).all() and (values == np.rint(values)).all()
    return values.astype(np.int64 if whole else float)


def parse(columns: list[pd.Series], missing: Collection[str] = ()) -> list[Cells]:
    """Parse the distinct texts of all columns together. Those in `missing` are absent."""
    if not columns:
        return []
    positions, distinct = zip(*map(_distinct, columns), strict=True)
    text = _stacked(distinct)
    meanings = _meanings(text)
    if missing:
        codes = pd.Series(list(missing), dtype=str).str.strip()
        declared = text.str.lower().isin(codes.str.lower()).to_numpy(copy=True)
        numbers = _meanings(codes)["."]
        for sign in NUMBER:  # -9 stands for -9.0 too
            declared |= np.isin(meanings[sign], numbers[numbers < 0])
        meanings[declared] = (np.nan, np.nan, np.nan, ABSENT_KIND, True, False, False)
    ends = np.cumsum([len(each) for each in distinct])[:-1]
    return list(map(Cells, np.split(meanings, ends), positions))


def _distinct(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Finding the repeats of a long column that has few costs more than it saves."""
    if len(column) > PROBE and 2 * column.head(PROBE).nunique() > PROBE:
        return np.arange(len(column)), pd.Index(column)
    return column.factorize()


def _floats(text: pd.Series) -> np.ndarray:
    values = text.astype("float64[pyarrow]").to_numpy(float)
    return np.where(np.isinf(values), np.nan, values)


def _meanings(text: pd.Series) -> np.ndarray:
    meanings = np.zeros(len(text), MEANING)
    plain = text.str.fullmatch(PLAIN).to_numpy()
    meanings["."][plain] = _floats(text[plain])
    meanings[","] = np.where(text.str.contains(".", regex=False), np.nan, meanings["."])
    meanings["upper"] = np.nan
    meanings[~plain] = _marked(text[~plain])
    meanings["code"] = text.str.fullmatch(r"0\d+|\d{16,}")
    return meanings


def _marked(text: pd.Series) -> np.ndarray:
    meanings, bare = np.zeros(len(text), MEANING), _bare(text)
    for sign, pattern in NUMBER.items():
        fits = bare.str.fullmatch(pattern).to_numpy()
        meanings[sign] = np.nan
        meanings[sign][fits] = _floats(
            bare[fits].str.replace(GROUPING[sign], "").str.replace(",", ".")
        )
    number = ~np.isnan(meanings["."]) | ~np.isnan(meanings[","])
    meanings["mark"], meanings["unit"] = is_mark(text), number & text.str.contains(UNIT)
    tests = [
        *(text.str.fullmatch(pattern) for pattern in (SUPPRESSED, WITHHELD)),
        *(text.str.fullmatch(rf"(?:.*[0-9] ?)?(?:{pattern})") for pattern in FLAGS.values()),
        meanings["mark"],
    ]
    meanings["kind"] = np.select(tests, range(1, len(KINDS) + 1), 0)
    marks = text[suppressed := meanings["kind"] == SUPPRESSED_KIND]
    below = marks.str.match(r"(?i)< ?\d|(fewer|less) than")
    meanings["upper"] = np.nan
    meanings["upper"][suppressed] = marks.str.extract(r"([0-9]{1,6})")[0].astype(float) - below
    return meanings
