"""Datasets: stored files, or an example, plus the choices for reading them."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from analysis.errors import InputError
from analysis.examples import EXAMPLES
from analysis.place.boundaries import Boundaries
from analysis.reading.boundaries import list_layers, read_boundaries
from analysis.reading.grid import list_sheets
from analysis.reading.tables import Upload, read_table
from analysis.satscan.bundle import Bundle
from analysis.satscan.read import SatscanFiles, read_satscan
from backend import uploads
from backend.storage import replacing
from backend.uploads import StoredFile

EXTRAS = (
    *("neighbours", "sites", "standard", "centres"),
    *("background", "deaths", "screening", "ensemble", "ranges"),
)
"""The files that change no column's role, and so can go with an example too."""
KINDS = dict.fromkeys(("data", "population", *EXTRAS), "table")
KINDS["boundaries"] = "boundaries"


class Source(BaseModel, frozen=True, extra="forbid"):
    """An upload's id, or under the key `data` an example's name."""

    id: str
    choices: dict[str, str | int] = {}


Sources = Mapping[str, Source]


def load(owner: str, sources: Sources) -> dict[str, Any]:
    """The tables of an analysis, by the keys that `analysis.run` takes."""
    tables: dict[str, Any] = {}
    for key, source in sorted(sources.items(), key=lambda pair: pair[0] != "data"):
        if key == "data" and source.id in EXAMPLES:
            tables |= _example(source.id)
        else:
            found = read(owner, key, source)
            tables |= found.tables if isinstance(found, SatscanFiles) else {key: found}
    return tables


def read(owner: str, key: str, source: Source) -> Upload | Boundaries | SatscanFiles:
    file = find(owner, key, source)
    with _concerning(key):
        if key == "data" and is_bundle(owner, source):
            return _read_bundle(file, source.choices.get("analysis"))
        return _read(file, tuple(sorted(source.choices.items())))


def is_bundle(owner: str, source: Source) -> bool:
    """Whether a source of the key `data` is the files of a SaTScan analysis."""
    file = uploads.owned(owner).get(source.id)
    return file is not None and file.kind == "table" and file.path.suffix == ".zip"


def parts(owner: str, key: str, source: Source) -> list[str]:
    """The sheets, layers or analyses to choose from; none if the file cannot be opened."""
    try:
        file = find(owner, key, source)
        if is_bundle(owner, source):
            return Bundle.of(file.path).parameter_files()
        return list_sheets(file.path) if file.kind == "table" else list_layers(file.path)
    except InputError:
        return []


def find(owner: str, key: str, source: Source) -> StoredFile:
    file = uploads.owned(owner).get(source.id)
    if file is None or file.kind != KINDS.get(key):
        raise InputError(
            "That file is not in this browser's workspace. Upload it again.", f"{key}.file"
        )
    return file


def title(owner: str, sources: Sources) -> str:
    source = sources["data"]
    return EXAMPLES[source.id].title if source.id in EXAMPLES else find(owner, "data", source).name


def forget() -> None:
    """Drop this worker's copies of what was read."""
    _read.cache_clear()
    _read_bundle.cache_clear()


@contextmanager
def _concerning(key: str) -> Iterator[None]:
    """Tie an error to the file, or to one of its reading choices."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message, f"{key}.{error.control or 'file'}") from error


@lru_cache
def _example(name: str) -> dict[str, object]:
    return EXAMPLES[name].data()


@lru_cache(maxsize=2)
def _read_bundle(file: StoredFile, analysis: str | None) -> SatscanFiles:
    return read_satscan(file.path, analysis)


@lru_cache(maxsize=8)
def _read(file: StoredFile, choices: tuple[tuple[str, str | int], ...]) -> Upload | Boundaries:
    if file.kind == "table":
        return read_table(file.path, **dict(choices))
    # Repairing and simplifying is slow, so its outcome is kept for all workers.
    layer = str(dict(choices).get("layer", ""))
    ready = file.path.with_name(f"ready-{hashlib.sha256(layer.encode()).hexdigest()[:16]}.parquet")
    if not ready.exists():
        with replacing(ready) as partial:
            read_boundaries(file.path, layer or None).save(partial)
    return Boundaries.load(ready)
