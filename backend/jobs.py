"""Jobs: runs in progress, recorded in SQLite so that any worker can answer for them.

The worker that runs a job renews its lease. Cancelling, or a newer request,
changes the job's row, which that worker notices at its next report. If the
lease runs out, the next worker asked about the job starts it again.
"""

import json
import logging
import sqlite3
import threading
import time
from dataclasses import dataclass
from functools import cache
from typing import Literal

import analysis
from analysis.errors import InputError
from analysis.examples import EXAMPLES
from backend import datasets, runs, uploads
from backend.runs import Request
from backend.storage import database, new_id

LEASE_SECONDS = 15.0
REPORT_SECONDS = 0.2
ATTEMPTS = 3
KEPT_PER_PAGE = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    id: str
    request: Request
    state: Literal["running", "done", "failed", "cancelled"]
    progress: float
    message: str
    control: str | None


class Cancelled(Exception):
    """The job is no longer this thread's to run."""


def submit(owner: str, request: Request) -> str:
    """The id of a job for `request`. The owner's other jobs for that method stop."""
    for name, source in request.sources.items():
        if source.id not in EXAMPLES:
            datasets.find(owner, name, source)
    mine, key = (owner, request.method), request.key
    with database(write=True) as db:
        _stop(db, "owner = ? AND method = ? AND key != ?", (*mine, key))
        done = runs.path_of(key).exists()
        same = db.execute(
            "SELECT id FROM jobs WHERE owner = ? AND method = ? AND key = ? AND state = ?",
            (*mine, key, "done" if done else "running"),
        ).fetchone()
        job_id = str(same["id"]) if same else new_id()
        db.execute(
            "INSERT INTO jobs (id, owner, method, request, key, state, created) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET created = excluded.created",
            (
                job_id,
                *mine,
                request.model_dump_json(),
                key,
                "done" if done else "running",
                time.time(),
            ),
        )
        # Finished jobs are counted apart, so that failures never push out the last result.
        for finished in (True, False):
            _delete(
                db,
                "id IN (SELECT id FROM jobs WHERE owner = ? AND method = ? "
                "AND (state = 'done') = ? ORDER BY created DESC LIMIT -1 OFFSET ?)",
                (*mine, finished, KEPT_PER_PAGE),
            )
    status(owner, job_id)
    return job_id


def status(owner: str, job_id: str) -> Job | None:
    """The owner's job as it stands. Asking starts it, if nobody holds its lease."""
    with database() as db:
        row = db.execute(
            "SELECT * FROM jobs WHERE id = ? AND owner = ?", (job_id, owner)
        ).fetchone()
    if row is None:
        return None
    request = Request.model_validate_json(row["request"])
    if row["state"] == "done" and not runs.path_of(request.key).exists():
        return None  # computed by another version, or cleared away
    if row["state"] == "running" and row["lease"] < time.time():
        _Attempt(owner, job_id, row["attempt"] + 1, request).claim()
    return Job(job_id, request, row["state"], row["progress"], row["message"], row["control"])


def wait(owner: str, job_id: str, seconds: float) -> Job | None:
    """`status`, once the job has ended or `seconds` have passed."""
    deadline = time.monotonic() + seconds
    while (job := status(owner, job_id)) and job.state == "running" and time.monotonic() < deadline:
        time.sleep(0.008)
    return job


def cancel(owner: str, job_id: str) -> None:
    with database(write=True) as db:
        _stop(db, "owner = ? AND id = ?", (owner, job_id))


def delete_upload(owner: str, upload_id: str) -> None:
    """Delete one of the owner's files with everything that was computed from it."""
    if file := uploads.owned(owner).get(upload_id):
        with database(write=True) as db:
            _delete(db, "owner = ? AND instr(request, ?)", (owner, file.id))
        uploads.remove(file)
        datasets.forget()


@cache
def start_warm_up() -> None:
    """Compile the kernels, or load them from numba's cache, in the background."""

    def in_turn() -> None:  # numba compiles one function at a time anyway
        for method in analysis.METHODS.values():
            if method.warm_up:
                method.warm_up()

    threading.Thread(target=in_turn, name="warm-up", daemon=True).start()


def _stop(db: sqlite3.Connection, condition: str, values: tuple[object, ...]) -> None:
    db.execute(
        f"UPDATE jobs SET state = 'cancelled' WHERE state = 'running' AND {condition}", values
    )


def _delete(db: sqlite3.Connection, condition: str, values: tuple[object, ...]) -> None:
    """Delete jobs, and the stored runs that no other job refers to."""
    rows = db.execute(f"SELECT key, request FROM jobs WHERE {condition}", values).fetchall()
    db.execute(f"DELETE FROM jobs WHERE {condition}", values)
    for row in rows:
        _discard_if_unused(db, row["key"], Request.model_validate_json(row["request"]))


def _discard_if_unused(db: sqlite3.Connection, key: str, request: Request) -> None:
    if not db.execute("SELECT 1 FROM jobs WHERE key = ?", [key]).fetchone():
        runs.discard(key)
    if journal := request.journal:
        methods = json.dumps([name for name, each in analysis.METHODS.items() if each.keeping])
        others = db.execute(
            "SELECT DISTINCT request FROM jobs WHERE method IN (SELECT value FROM json_each(?))",
            [methods],
        )
        if all(Request.model_validate_json(row[0]).journal != journal for row in others):
            runs.discard_journal(journal)


class _Attempt:
    """One go at a job. Its number fences off any earlier attempt that is still alive."""

    def __init__(self, owner: str, job_id: str, number: int, request: Request) -> None:
        self.owner, self.job_id, self.number, self.request = owner, job_id, number, request
        self.latest = (0.0, "Starting")
        self.over = threading.Event()

    def claim(self) -> None:
        with database(write=True) as db:
            claimed = db.execute(
                "UPDATE jobs SET attempt = ?, lease = ? "
                "WHERE id = ? AND attempt = ? AND state = 'running'",
                (self.number, time.time() + LEASE_SECONDS, self.job_id, self.number - 1),
            ).rowcount
        if claimed and self.number > ATTEMPTS:
            message = "The server stopped repeatedly during this run. Try a smaller search."
            self._update(state="failed", message=message)
        elif claimed:
            for target in (self._work, self._report):
                threading.Thread(target=target, name="job", daemon=True).start()

    def _progress(self, done: float, doing: str) -> None:
        if self.over.is_set():
            raise Cancelled
        self.latest = (done, doing)

    def _report(self) -> None:
        while not self.over.wait(REPORT_SECONDS):
            done, doing = self.latest
            if not self._update(progress=done, message=doing, lease=time.time() + LEASE_SECONDS):
                self.over.set()

    def _work(self) -> None:
        try:
            runs.compute(self.owner, self.request, analysis.Runner(progress=self._progress))
            if not self._update(state="done", progress=1, message=""):
                raise Cancelled
        except Cancelled:
            with database(write=True) as db:  # its upload may be gone by now
                _discard_if_unused(db, self.request.key, self.request)
        except InputError as error:
            self._update(state="failed", message=error.message, control=error.control)
        except Exception:
            if threading.main_thread().is_alive():  # at shutdown, leave it to the next server
                log.exception("Job %s failed", self.job_id)
                message = "The analysis failed unexpectedly. The server's log has the details."
                self._update(state="failed", message=message)
        finally:
            self.over.set()

    def _update(self, **values: object) -> bool:
        """Write to the job's row, and say whether it is still ours."""
        columns = ", ".join(f"{name} = ?" for name in values)
        with database(write=True) as db:
            changed = db.execute(
                f"UPDATE jobs SET {columns} WHERE id = ? AND attempt = ? AND state = 'running'",
                (*values.values(), self.job_id, self.number),
            )
            return bool(changed.rowcount)
