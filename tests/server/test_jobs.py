"""Jobs, stored runs and workspaces, without a browser."""

import io
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import flask
import pandas as pd
import pytest

import analysis
from analysis.breast.inputs import FOLDER
from backend import jobs, runs, uploads, web
from backend.runs import Request
from backend.storage import database
from tests.place.test_counts import ROLES, TABLE


def upload(owner, table=TABLE):
    file = uploads.store(
        owner, "table", "cases.csv", io.BytesIO(table.to_csv(index=False).encode())
    )
    return {"data": {"id": file.id}}


def request(sources, **settings):
    return Request.of("scan", sources, ROLES | settings)


class Gate:
    """Holds every scan at its start, reporting progress, until opened."""

    def __init__(self):
        self.open, self.started, self.ended = (
            threading.Event(),
            *(threading.Semaphore(0) for _ in "ab"),
        )
        self.real = analysis.METHODS["scan"].compute

    def compute(self, problem, settings, runner):
        self.started.release()
        try:
            while not self.open.wait(0.01):
                runner.progress(0.5, "Held")
            return self.real(problem, settings, runner)
        finally:
            self.ended.release()


@pytest.fixture
def gate(monkeypatch):
    gate = Gate()
    monkeypatch.setitem(
        analysis.METHODS, "scan", replace(analysis.METHODS["scan"], compute=gate.compute)
    )
    yield gate
    gate.open.set()
    for thread in threading.enumerate():
        if thread.name == "job":
            thread.join(60)


def test_another_worker_gets_the_same_result_from_disk(gate):
    gate.open.set()
    wanted = request(upload("ann"))
    job = jobs.wait("ann", jobs.submit("ann", wanted), 60)
    assert job.state == "done"
    runs._reporters.clear()
    stored = runs.result("ann", job.request, {"report_radius": 100}).tables["clusters"]
    direct = analysis.spatial_scan(TABLE, analysis.ScanSettings(**ROLES, report_radius=100)).tables[
        "clusters"
    ]
    assert stored.drop(columns=["track", "features"]).equals(direct)
    # Live settings are no part of the run, and a run is computed once.
    assert jobs.submit("ann", request(wanted.sources, report_radius=5, level=0.01)) == job.id
    assert gate.started.acquire(timeout=0) and not gate.started.acquire(timeout=0.1)


def test_a_newer_request_supersedes_only_its_owners(gate):
    sources = upload("ann")
    older, other = jobs.submit("ann", request(sources)), jobs.submit("bo", request(upload("bo")))
    assert jobs.submit("ann", request(sources)) == older
    assert gate.started.acquire(timeout=60) and gate.started.acquire(timeout=60)
    newer = jobs.submit("ann", request(sources, seed=2))
    assert gate.ended.acquire(timeout=60)
    gate.open.set()
    states = [jobs.wait(*job, 60).state for job in (("ann", older), ("ann", newer), ("bo", other))]
    assert states == ["cancelled", "done", "done"]


def test_cancel_stops_the_work_and_only_the_owner_can(gate):
    job = jobs.submit("ann", request(upload("ann")))
    assert gate.started.acquire(timeout=60)
    jobs.cancel("bo", job)
    assert (jobs.status("ann", job).state, jobs.status("bo", job)) == ("running", None)
    jobs.cancel("ann", job)
    assert gate.ended.acquire(timeout=60)
    assert jobs.status("ann", job).state == "cancelled"


@pytest.mark.parametrize(("attempts", "state"), [(1, "done"), (jobs.ATTEMPTS, "failed")])
def test_a_job_whose_worker_died_is_taken_over_but_not_for_ever(gate, attempts, state):
    gate.open.set()
    wanted = request(upload("ann"))
    with database(write=True) as db:
        db.execute(
            "INSERT INTO jobs (id, owner, method, request, key, state, attempt, lease, created) "
            "VALUES ('orphan', 'ann', 'scan', ?, ?, 'running', ?, 1, 1)",
            (wanted.model_dump_json(), wanted.key, attempts),
        )
    assert jobs.wait("ann", "orphan", 60).state == state


def test_bad_input_fails_the_job_with_its_control():
    job = jobs.wait("ann", jobs.submit("ann", request(upload("ann", TABLE.assign(n=-1)))), 60)
    assert (job.state, job.control) == ("failed", "cases")
    assert "negative in row 2" in job.message


def test_files_are_private_and_deleting_removes_what_was_derived(data_dir):
    sources = upload("ann")
    job = jobs.wait("ann", jobs.submit("ann", request(sources)), 60)
    with pytest.raises(analysis.InputError, match="not in this browser's workspace"):
        jobs.submit("bo", request(sources))
    jobs.delete_upload("bo", sources["data"]["id"])
    assert jobs.status("ann", job.id).state == "done"
    jobs.delete_upload("ann", sources["data"]["id"])
    assert jobs.status("ann", job.id) is None
    assert [path.name for path in data_dir.rglob("*") if path.is_file()] == ["epiloupe.sqlite"]


def test_an_example_name_opens_no_one_elses_file():
    sources = {"data": {"id": "north_carolina"}, "population": upload("ann")["data"]}
    with pytest.raises(analysis.InputError):
        jobs.submit("bo", request(sources))


def test_old_runs_are_cleared_away(data_dir, monkeypatch):
    monkeypatch.setattr(jobs, "KEPT_PER_PAGE", 2)
    sources = upload("ann")
    for seed in range(6):
        last = jobs.wait("ann", jobs.submit("ann", request(sources, seed=seed)), 60)
    assert last.state == "done"
    assert len(list((data_dir / "runs").iterdir())) == 3


def test_a_calibration_keeps_its_runs_through_a_cancel_until_its_file_is_deleted(data_dir):
    sources = upload("me", pd.read_csv(FOLDER / "targets.csv"))
    calibration = Request.of("calibration", sources, {"women": 300_000, "budget": 400})
    job = jobs.submit("me", calibration)
    while not runs.so_far("me", calibration):
        assert jobs.wait("me", job, 0.01).state == "running"
    jobs.cancel("me", job)
    for thread in threading.enumerate():
        if thread.name == "job":
            thread.join(60)
    kept = runs.result("me", calibration, {}).tables["runs"]
    assert 0 < len(kept) < 360

    with closing(sqlite3.connect(calibration.journal)) as db, db:  # a score that no run gives
        db.execute("UPDATE scores SET score = 99.5 WHERE run = 0 AND name = 'search 100'")
    assert jobs.wait("me", jobs.submit("me", calibration), 60).state == "done"
    whole = runs.result("me", calibration, {}).tables["runs"]
    assert len(whole) >= 360 and whole["score"][:100].tolist().count(99.5) == 1
    assert whole["seed"][: len(kept)].tolist() == kept["seed"].tolist()
    jobs.delete_upload("me", sources["data"]["id"])
    assert not list((data_dir / "journals").iterdir())


def test_the_upload_route(data_dir, monkeypatch):
    monkeypatch.setattr(web, "MAX_FILE_BYTES", 100)
    server = flask.Flask(__name__)
    web.configure(server, list)
    client = server.test_client()
    stored = client.put("/api/uploads/table?name=../../a.CSV", data=b"x" * 100)
    assert stored.status_code == 201
    assert {"HttpOnly", "SameSite=Lax"} <= set(stored.headers["Set-Cookie"].split("; "))
    assert client.put("/api/uploads/table?name=a.csv", data=b"x" * 101).status_code == 413
    assert (
        "Zip a shapefile"
        in client.put("/api/uploads/boundaries?name=a.shp", data=b"x").json["error"]
    )
    folder = data_dir / "uploads" / stored.json["id"]
    assert set((data_dir / "uploads").rglob("*")) == {folder, folder / "original.csv"}
