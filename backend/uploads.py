"""Uploaded files. Each belongs to one workspace and never changes."""

import shutil
import tempfile
import time
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO

from analysis.errors import InputError, listed, shortened
from analysis.reading.boundaries import BOUNDARY_SUFFIXES
from analysis.reading.files import COMPANION_SUFFIXES, PACKED_SUFFIXES, TABLE_SUFFIXES, suffix_of
from backend.config import folder
from backend.storage import database, new_id, replacing

SUFFIXES = {"table": (*TABLE_SUFFIXES, *PACKED_SUFFIXES), "boundaries": BOUNDARY_SUFFIXES}


@dataclass(frozen=True)
class StoredFile:
    id: str
    kind: str
    name: str
    created: float

    @property
    def path(self) -> Path:
        return folder("uploads") / self.id / f"original{PureWindowsPath(self.name).suffix.lower()}"


def store(owner: str, kind: str, name: str, stream: IO[bytes]) -> StoredFile:
    """Copy `stream` to disk without holding it in memory."""
    file = StoredFile(new_id(), kind, PureWindowsPath(name).name[-200:], time.time())
    if file.path.suffix not in SUFFIXES[kind]:
        raise InputError(
            f"'{shortened(file.name)}' cannot be read as {'a ' * (kind == 'table')}{kind}. "
            f"The types that can are {listed(SUFFIXES[kind], 20)}."
            + " Zip a shapefile's parts together." * (file.path.suffix == ".shp")
            + " Choose it together with its table." * (file.path.suffix in COMPANION_SUFFIXES)
        )
    file.path.parent.mkdir()
    try:
        with replacing(file.path) as partial, partial.open("wb") as target:
            shutil.copyfileobj(stream, target, 1 << 20)
        with database(write=True) as db:
            row = (file.id, owner, kind, file.name, file.created)
            db.execute("INSERT INTO uploads VALUES (?, ?, ?, ?, ?)", row)
    except BaseException:
        shutil.rmtree(file.path.parent)
        raise
    return file


def store_together(owner: str, streams: Mapping[str, IO[bytes]]) -> StoredFile:
    """Files that belong together as one zip, named after SaTScan's .prm or else the table."""
    paths = {PureWindowsPath(name): stream for name, stream in streams.items()}
    main = [path for path in paths if suffix_of(path.name) in (".prm", *TABLE_SUFFIXES)]
    if not main:
        raise InputError(
            "Choose a table, with any dictionary that it has; or all the files of a SaTScan "
            "analysis at once, with its .prm file."
        )
    first = min(main, key=lambda path: (path.suffix.lower() != ".prm", len(path.name)))
    with tempfile.TemporaryFile(dir=folder("uploads")) as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for path, stream in paths.items():
                with archive.open(path.name, "w") as member:
                    shutil.copyfileobj(stream, member, 1 << 20)
        packed.seek(0)
        return store(owner, "table", f"{first.stem}.zip", packed)


def owned(owner: str) -> dict[str, StoredFile]:
    """The owner's files by id, newest first. There is no other way to a stored file."""
    query = "SELECT id, kind, name, created FROM uploads WHERE owner = ? ORDER BY created DESC"
    with database() as db:
        return {row["id"]: StoredFile(*row) for row in db.execute(query, [owner])}


def remove(file: StoredFile) -> None:
    with database(write=True) as db:
        db.execute("DELETE FROM uploads WHERE id = ?", [file.id])
    shutil.rmtree(file.path.parent)
