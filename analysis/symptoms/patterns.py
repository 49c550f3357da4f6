"""Patients' answers as distinct patterns in a fixed order, whatever the order of the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numba import njit

BLANK = -1
ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Patterns:
    """`codes` numbers the answers from 0, by pattern and item. `weights` counts the patients.

    The answers of all items stand in one list, item j's from `edges[j]` to `edges[j + 1]`.
    """

    codes: np.ndarray
    weights: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, levels: np.ndarray) -> tuple[Self, np.ndarray]:
        """The patterns in rows of `codes`, and each row's pattern."""
        key, span = np.zeros(len(codes), np.int64), 1
        for column, radix in zip(codes.T, (levels + 1).tolist(), strict=True):
            if span * radix >= 2**62:
                key, span = np.unique(key, return_inverse=True)[1], len(codes)
            key, span = key * radix + (column + 1), span * radix
        _, pattern, weights = np.unique(key, return_inverse=True, return_counts=True)
        example = np.empty(len(weights), np.intp)
        example[pattern] = np.arange(len(codes))
        return cls(np.ascontiguousarray(codes[example]), weights, levels), pattern

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def patients(self) -> int:
        return int(self.weights.sum())

    @cached_property
    def edges(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.levels))

    @cached_property
    def item(self) -> np.ndarray:
        """The item of each answer."""
        return np.repeat(np.arange(len(self.levels)), self.levels)

    @cached_property
    def rows(self) -> np.ndarray:
        """The pattern of each patient, in the fixed order."""
        return np.repeat(np.arange(len(self)), self.weights)

    @cached_property
    def totals(self) -> np.ndarray:
        """How many patients gave each answer."""
        return self.tally(self.weights[:, None])[:, 0]

    def weighted(self, weights: np.ndarray) -> Self:
        """With other numbers of patients, and without the patterns that have none."""
        return type(self)(self.codes[weights > 0], weights[weights > 0], self.levels)

    def thinned(self, most: int) -> Self:
        """At most `most` patients, taken at even steps."""
        if self.patients <= most:
            return self
        taken = self.rows[((np.arange(most) + 0.5) * self.patients / most).astype(int)]
        return self.weighted(np.bincount(taken, minlength=len(self)))

    def tally(self, weights: np.ndarray) -> np.ndarray:
        """Sums of `weights` (pattern by group) over those who gave each answer."""
        return _tally(self.codes, self.edges, np.ascontiguousarray(weights, float))

    def gather(self, values: np.ndarray) -> np.ndarray:
        """Sums of `values` (answer by group) over each pattern's answers."""
        return _gather(self.codes, self.edges, np.ascontiguousarray(values, float))

    def shares(self, counts: np.ndarray) -> np.ndarray:
        """`counts` (answer first) as shares of each item's total; NaN where that is zero."""
        totals = np.add.reduceat(counts, self.edges[:-1])[self.item]
        return counts / np.where(totals > 0, totals, np.nan)

    def indicators(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Some patterns at a time: which answers they gave, and which they could have given."""
        level = np.arange(self.edges[-1]) - self.edges[self.item]
        for start in range(0, len(self), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            codes = self.codes[part][:, self.item]
            yield part, (codes == level).astype(float), (codes != BLANK).astype(float)

    def pairs(self) -> np.ndarray:
        """How many patients gave each pair of answers."""
        counts = np.zeros((len(self.item),) * 2)
        for part, given, _ in self.indicators():
            counts += (given.T * self.weights[part]) @ given
        return counts


@njit(cache=True, nogil=True)
def _tally(codes: np.ndarray, edges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    counts = np.zeros((edges[-1], weights.shape[1]))
    for i in range(len(codes)):
        for j in range(codes.shape[1]):
            if codes[i, j] != BLANK:
                answer = edges[j] + codes[i, j]
                for k in range(weights.shape[1]):
                    counts[answer, k] += weights[i, k]
    return counts


@njit(cache=True, nogil=True)
def _gather(codes: np.ndarray, edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(codes), values.shape[1]))
    for i in range(len(codes)):
        for k in range(values.shape[1]):
            total = 0.0
            for j in range(codes.shape[1]):
                if codes[i, j] != BLANK:
                    total += values[edges[j] + codes[i, j], k]
            sums[i, k] = total
    return sums
