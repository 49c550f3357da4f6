"""The SQLite database and whole-or-nothing files, shared by all web workers."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from backend.config import folder

FORMAT = 1
SCHEMA = (
    "CREATE TABLE secret (value TEXT NOT NULL)",
    """CREATE TABLE uploads (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
        created REAL NOT NULL)""",
    "CREATE INDEX uploads_by_owner ON uploads (owner)",
    """CREATE TABLE jobs (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, method TEXT NOT NULL, request TEXT NOT NULL,
        key TEXT NOT NULL, state TEXT NOT NULL, progress REAL NOT NULL DEFAULT 0,
        message TEXT NOT NULL DEFAULT '', control TEXT, attempt INTEGER NOT NULL DEFAULT 0,
        lease REAL NOT NULL DEFAULT 0, created REAL NOT NULL)""",
    "CREATE INDEX jobs_by_owner ON jobs (owner, method)",
    "CREATE INDEX jobs_by_key ON jobs (key)",
)


@contextmanager
def database(*, write: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection of the caller's own. With `write`, the block is one transaction."""
    path = folder("database") / "epiloupe.sqlite"
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as connection:
        connection.row_factory = sqlite3.Row
        if _format(connection) != FORMAT:
            _create(connection)
        with connection:
            if write:
                connection.execute("BEGIN IMMEDIATE")
            yield connection


def _format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _create(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if _format(connection) > FORMAT:
            raise RuntimeError("The data folder was written by a newer EpiLoupe. Upgrade this one.")
        if _format(connection) == 0:
            for statement in SCHEMA:
                connection.execute(statement)
            connection.execute("INSERT INTO secret VALUES (?)", [secrets.token_hex(32)])
            connection.execute(f"PRAGMA user_version = {FORMAT}")


def new_id() -> str:
    return secrets.token_hex(12)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` if the block succeeds."""
    partial = path.with_name(f"{new_id()}.partial{path.suffix}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
