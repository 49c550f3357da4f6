"""Configuration, from EPILOUPE_* environment variables."""

import os
from pathlib import Path

from platformdirs import user_data_path


def data_dir() -> Path:
    """The one folder that holds all state."""
    return Path(os.environ.get("EPILOUPE_DATA_DIR") or user_data_path("epiloupe", appauthor=False))


def folder(name: str) -> Path:
    """A subfolder of the data folder, readable by this account only."""
    path = data_dir() / name
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.mkdir(mode=0o700, exist_ok=True)
    return path
