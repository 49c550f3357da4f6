"""Datasets: stored files, or an example, plus the choices for reading them."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from analysis.errors import InputError
from analysis.examples import EXAMPLES
from analysis.place.boundaries import Boundaries
from analysis.reading.boundaries import LayerChoice, list_layers, read_boundaries
from analysis.reading.choices import Reading
from analysis.reading.tables import Choices, contents, first_lines, read_unshaped
from analysis.reading.upload import Upload
from analysis.satscan.bundle import Bundle
from analysis.satscan.read import AnalysisChoice, SatscanFiles, read_satscan
from analysis.shaping.settings import Shaping
from analysis.shaping.shape import shaped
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
    choices: dict[str, str | int | list[str]] = {}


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
            return _read_bundle(file, AnalysisChoice.parse(source.choices).analysis)
        if file.kind == "table":
            return _read_table(file, *Choices.parse(source.choices).parts())
        return _read_boundaries(file, LayerChoice.parse(source.choices).layer)


def is_bundle(owner: str, source: Source) -> bool:
    """Whether a source of the key `data` is the files of a SaTScan analysis."""
    file = uploads.owned(owner).get(source.id)
    if file is None or file.kind != "table" or file.path.suffix != ".zip":
        return False
    with suppress(InputError):
        return any(name.lower().endswith((".prm", ".cas")) for name in Bundle.of(file.path).names)
    return False


def parts(owner: str, key: str, source: Source) -> dict[str, list[str]]:
    """The files, sheets, layers or analyses to choose from, by the choice that names one."""
    with suppress(InputError):
        file = find(owner, key, source)
        if file.kind != "table":
            return {"layer": list_layers(file.path)}
        if key == "data" and is_bundle(owner, source):
            return {"analysis": Bundle.of(file.path).parameter_files()}
        return _contents(file, _reading(source).member)
    return {}


def lines(owner: str, key: str, source: Source, most: int) -> list[str]:
    """The first lines of a table that could not be read."""
    with suppress(InputError):
        return first_lines(find(owner, key, source).path, _reading(source), most)
    return []


def _reading(source: Source) -> Reading:
    return Choices(**Choices.usable(source.choices)).parts()[0]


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
    for reader in (_contents, _read_unshaped, _read_table, _read_boundaries, _read_bundle):
        reader.cache_clear()


@contextmanager
def _concerning(key: str) -> Iterator[None]:
    """Tie an error to the file, or to one of its reading choices."""
    try:
        yield
    except InputError as error:
        choice = (error.control or "file").removeprefix("data.")
        raise InputError(error.message, f"{key}.{choice}") from error


@lru_cache
def _example(name: str) -> dict[str, object]:
    return EXAMPLES[name].data()


@lru_cache(maxsize=2)
def _read_bundle(file: StoredFile, analysis: str | None) -> SatscanFiles:
    return read_satscan(file.path, analysis)


@lru_cache
def _contents(file: StoredFile, member: str | None) -> dict[str, list[str]]:
    return contents(file.path, member)


@lru_cache(maxsize=6)
def _read_unshaped(file: StoredFile, reading: Reading) -> Upload:
    return read_unshaped(file.path, reading)


@lru_cache(maxsize=6)
def _read_table(file: StoredFile, reading: Reading, shaping: Shaping) -> Upload:
    return shaped(_read_unshaped(file, reading), shaping)


@lru_cache(maxsize=2)
def _read_boundaries(file: StoredFile, layer: str | None) -> Boundaries:
    # Repairing and simplifying is slow, so its outcome is kept for all workers.
    layer = layer or ""
    ready = file.path.with_name(f"ready-{hashlib.sha256(layer.encode()).hexdigest()[:16]}.parquet")
    if not ready.exists():
        with replacing(ready) as partial:
            read_boundaries(file.path, layer or None).save(partial)
    return Boundaries.load(ready)
