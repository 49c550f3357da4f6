"""A run is a value: its request fixes its result, which is computed once and kept."""

import hashlib
import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

import analysis
from analysis.chunks import one_blas_thread
from analysis.disclosure import OWNER, Released, release
from analysis.journal import Journal
from backend import datasets
from backend.config import folder
from backend.datasets import Source
from backend.storage import replacing

IN_MEMORY, BYTES_IN_MEMORY = 16, 300_000_000  # runs, and the size of their stored arrays

Reporter = Callable[[Any], analysis.Result[Any]]
_reporters: OrderedDict[str, tuple[Reporter, int]] = OrderedDict()
_lock = threading.Lock()


class Request(BaseModel, frozen=True):
    """A method, its datasets, and the settings of its costly stage."""

    method: str
    sources: dict[str, Source]
    settings: dict[str, Any]

    @classmethod
    def of(cls, method: str, sources: Mapping[str, Any], settings: Mapping[str, Any]) -> Self:
        chosen = analysis.METHODS[method]
        costly = chosen.settings.parse(settings).model_dump(
            mode="json", exclude=set(chosen.live - chosen.ahead)
        )
        return cls(method=method, sources=dict(sources), settings=costly)

    @property
    def key(self) -> str:
        return _digest([_engine(), self.model_dump()])

    @property
    def journal(self) -> Path | None:
        """Where its simulations are kept as they finish, with those of the same study."""
        if not (keeping := analysis.METHODS[self.method].keeping):
            return None
        study = self.model_dump(include={"sources": True, "settings": set(keeping.settings)})
        return folder("journals") / f"{_digest(study)}.sqlite"

    @property
    def shows_unfinished(self) -> bool:
        keeping = analysis.METHODS[self.method].keeping
        return bool(keeping and keeping.so_far)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@cache
def _engine() -> str:
    """A digest of the analysis code and its bundled data, so that no upgrade reuses old runs."""
    digest = hashlib.sha256()
    for path in sorted(Path(analysis.__file__).parent.rglob("*")):
        if path.suffix in (".py", ".csv", ".parquet"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def path_of(key: str) -> Path:
    return folder("runs") / f"{key}.npz"


@one_blas_thread()
def compute(owner: str, request: Request, runner: analysis.Runner) -> None:
    """Do the costly stage and store its arrays."""
    method = analysis.METHODS[request.method]
    runner.progress(0, "Reading the data")
    prepared = _prepare(owner, request)
    runner.progress(0, "Starting")
    if journal := request.journal:
        runner = replace(runner, journal=Journal(journal, _engine()))
    arrays = method.compute(prepared, method.settings.parse(request.settings), runner)
    with replacing(path_of(request.key)) as partial:
        np.savez(partial, allow_pickle=False, **arrays)
    _remember(request.key, method.finish(prepared, arrays, True))


@one_blas_thread()
def result(owner: str, request: Request, live: Mapping[str, Any]) -> Released[Any]:
    """A computed run at the `live` settings, through the disclosure gate."""
    method, key = analysis.METHODS[request.method], request.key
    settings = method.settings.parse(request.settings | {n: live[n] for n in method.live & {*live}})
    reporter, _ = _reporters.get(key, (None, 0))
    if reporter is None and not path_of(key).exists() and (early := so_far(owner, request)):
        return release(early(settings), OWNER)
    if reporter is None:
        with np.load(path_of(key), allow_pickle=False) as stored:
            reporter = method.finish(_prepare(owner, request), dict(stored), True)
    _remember(key, reporter)
    return release(reporter(settings), OWNER)


def so_far(owner: str, request: Request) -> Reporter | None:
    """What an unfinished run can show, if anything."""
    method, journal = analysis.METHODS[request.method], request.journal
    if not (method.keeping and method.keeping.so_far and journal and journal.exists()):
        return None
    prepared = _prepare(owner, request)
    arrays = method.keeping.so_far(prepared, Journal(journal, _engine()))
    return method.finish(prepared, arrays, True) if arrays else None


def discard_journal(journal: Path) -> None:
    for path in journal.parent.glob(f"{journal.name}*"):  # with SQLite's own beside it
        path.unlink(missing_ok=True)


def discard(key: str) -> None:
    path_of(key).unlink(missing_ok=True)
    with _lock:
        _reporters.pop(key, None)


def _prepare(owner: str, request: Request) -> Any:
    method = analysis.METHODS[request.method]
    tables = datasets.load(owner, request.sources)
    return method.prepare(tables, method.settings.parse(request.settings))


def _remember(key: str, reporter: Reporter) -> None:
    with _lock:
        _reporters[key] = _reporters.get(key) or (reporter, path_of(key).stat().st_size)
        _reporters.move_to_end(key)
        while len(_reporters) > IN_MEMORY or (
            len(_reporters) > 1 and sum(size for _, size in _reporters.values()) > BYTES_IN_MEMORY
        ):
            _reporters.popitem(last=False)
