"""Simulation runs, written down one by one so that no interruption loses them."""

import json
import sqlite3
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Self

import numpy as np

SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS batches (
        stamp TEXT, name TEXT, plan TEXT NOT NULL, PRIMARY KEY (stamp, name));
    CREATE TABLE IF NOT EXISTS scores (
        stamp TEXT, name TEXT, run INTEGER, score REAL NOT NULL, PRIMARY KEY (stamp, name, run))
        WITHOUT ROWID;
"""


@dataclass(frozen=True, eq=False)
class Batch:
    """Runs that were planned together, one in each row. A score is NaN until its run is done.

    `weights` is the share of all possible points that a run stands for, and `predicted` a
    surrogate's score; each is NaN where there is none.
    """

    points: np.ndarray
    weights: np.ndarray
    predicted: np.ndarray
    seeds: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Journal:
    """An SQLite file of batches by name, for one thread. Each `stamp` sees its own alone."""

    path: str | PathLike[str] = ":memory:"
    stamp: str = ""

    def under(self, stamp: str) -> Self:
        return replace(self, stamp=self.stamp + stamp)

    @cached_property
    def _db(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None)
        connection.executescript(SCHEMA)
        return connection

    def close(self) -> None:
        self._db.close()

    def names(self) -> list[str]:
        found = self._db.execute(
            "SELECT name FROM batches WHERE stamp = ? ORDER BY rowid", [self.stamp]
        )
        return [name for (name,) in found]

    def read(self, name: str) -> Batch | None:
        which = "WHERE stamp = ? AND name = ?", (self.stamp, name)
        found = self._db.execute(f"SELECT plan FROM batches {which[0]}", which[1]).fetchone()
        if found is None:
            return None
        points, weights, predicted, seeds = map(np.array, json.loads(found[0]))
        scores = np.full(len(points), np.nan)
        for run, score in self._db.execute(f"SELECT run, score FROM scores {which[0]}", which[1]):
            scores[run] = score
        return Batch(points, weights, predicted, seeds, scores)

    def begin(self, name: str, batch: Batch) -> None:
        """Another process may be doing the same work. Both plan alike, so either may write."""
        parts = batch.points, batch.weights, batch.predicted, batch.seeds
        plan = json.dumps([each.tolist() for each in parts])
        self._db.execute("INSERT OR IGNORE INTO batches VALUES (?, ?, ?)", (self.stamp, name, plan))

    def record(self, name: str, run: int, score: float) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO scores VALUES (?, ?, ?, ?)", (self.stamp, name, run, score)
        )
