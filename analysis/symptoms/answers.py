"""One column of a questionnaire, as its distinct answers and each row's."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.symptoms.patterns import BLANK
from analysis.symptoms.vocabulary import NO, UNANSWERED, YES

EMPTY = -2
"""A cell with nothing in it, where `BLANK` is one that says there was no answer."""
NUMBER = re.compile(r"([+-]?\d+(?:[.,]\d+)?)(?: ?[-=:.,)] ?[^\W\d].*| \(.*\))?")
Key = float | str


def key_of(value: object) -> Key:
    """What an answer is known by: its number, as in '2' or '2 = Moderate', or its lower case."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    text = unicodedata.normalize("NFKC", str(value)).casefold().replace("’", "'").replace("−", "-")
    text = re.sub(r"(?<=\w\w)\.$", "", " ".join(text.split()))
    number = NUMBER.fullmatch(text)
    return float(number[1].replace(",", ".")) if number else text


def codes_for(column: str, entries: Iterable[str], general: bool = True) -> set[Key]:
    """A column's codes for no answer: those written 'column = code', and the `general` ones."""
    codes = set()
    for entry in entries:
        name, equals, code = entry.partition("=")
        if equals and name.strip().casefold() == column.casefold():
            codes.add(key_of(code))
        elif general:
            codes.add(key_of(entry))
    return codes


@dataclass(frozen=True, eq=False)
class Answers:
    """`codes` gives each row's place in `keys` and `labels`, which are sorted, numbers first."""

    keys: list[Key]
    labels: list[str]
    codes: np.ndarray
    ranks: list[float] | None = None  # of `keys`, if the column's categories have an order

    @classmethod
    def of(cls, values: pd.Series, missing: Collection[Key] = ()) -> Self:
        position, distinct = pd.factorize(values.array)
        spelled = distinct.tolist()
        found = [key_of(value) for value in spelled]
        labels: dict[Key, str] = {}
        for key, value in zip(found, spelled, strict=True):
            if key not in missing and key not in UNANSWERED:
                text = f"{value:.15g}" if isinstance(value, float) else str(value).strip()
                labels[key] = min(text, labels.get(key, text))
        keys = sorted(labels, key=lambda key: (isinstance(key, str), key))
        place: dict[Key, int] = {key: at for at, key in enumerate(keys)} | {"": EMPTY}
        codes = np.array([*(place.get(key, BLANK) for key in found), EMPTY])[position]
        ranks = None
        if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
            order = [key for key in map(key_of, values.dtype.categories) if key in labels]
            ranks = [float(order.index(key)) for key in keys]
        return cls(keys, [labels[key] for key in keys], codes, ranks)

    @property
    def numeric(self) -> bool:
        return all(isinstance(key, float) for key in self.keys)

    @property
    def yes_no(self) -> bool:
        return all(key in YES or key in NO or key in (0, 1) for key in self.keys)

    @property
    def affirmed(self) -> list[bool]:
        return [key in YES or key == 1 for key in self.keys]

    def rows_with(self, keys: Collection[Key]) -> np.ndarray:
        return np.isin(self.codes, [at for at, key in enumerate(self.keys) if key in keys])
