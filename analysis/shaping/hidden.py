"""Exports that leave out their suppressed rows, and say so only in a footnote."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import counted
from analysis.reading import limits
from analysis.reading.cells import KINDS
from analysis.reading.meanings import is_count
from analysis.reading.upload import Upload, status_of
from analysis.results import Caution


def _dimensions(data: pd.DataFrame) -> list[tuple[list[str], np.ndarray]]:
    """The columns before the first count, with each row's level.

    A label goes with its code, and a state with its counties.
    """
    first = next((at for at, name in enumerate(data) if is_count(name)), 0)
    levels = {
        name: pd.factorize(data[name], use_na_sentinel=False)[0] for name in data.columns[:first]
    }
    found: list[tuple[list[str], np.ndarray]] = []
    for name in sorted(levels, key=lambda name: -levels[name].max()):
        for names, finer in found:
            if (levels[name][np.unique(finer, return_index=True)[1]][finer] == levels[name]).all():
                names.append(name)
                break
        else:
            found.append(([name], levels[name]))
    return found


def _bounds(upload: Upload) -> str:
    return "unknown" if upload.hidden == np.inf else f"unknown (0 to {upload.hidden:g})"


def account_hidden(upload: Upload) -> list[str]:
    if upload.hidden is None:
        return []
    cells = math.prod(int(level.max()) + 1 for _, level in _dimensions(upload.data))
    lacking = (
        f"the {cells - len(upload.data):,} combinations" if cells > len(upload.data) else "any"
    )
    return [
        Caution(
            f"The footnotes say that suppressed rows are left out, so {lacking} without a row are "
            f"{_bounds(upload)}, not zero."
        )
    ]


def with_hidden(upload: Upload) -> Upload:
    """With a suppressed row for each that the file left out, so that no sum takes it as zero."""
    dimensions = _dimensions(upload.data) if upload.hidden is not None else []
    shape = [int(level.max()) + 1 for _, level in dimensions]
    if not dimensions or math.prod(shape) <= len(upload.data):
        return upload
    limits.check_table(math.prod(shape), upload.data.shape[1])
    lacking = np.ones(shape, bool)
    lacking[tuple(level for _, level in dimensions)] = False
    added = {
        name: upload.data[name].array.take(np.unique(level, return_index=True)[1][wanted])
        for (names, level), wanted in zip(dimensions, lacking.nonzero(), strict=True)
        for name in names
    }
    data = pd.concat([upload.data, pd.DataFrame(added)], ignore_index=True)
    rows = np.arange(len(upload.data), len(data))
    bounded = {"status": KINDS.index("suppressed"), "lower": 0.0, "upper": upload.hidden}
    marks = {
        name: {"row": rows} | (bounded if is_count(name) else {"status": KINDS.index("absent")})
        for name in data.select_dtypes("number")
        if name not in added
    }
    return replace(
        upload,
        data=data,
        status=pd.concat(
            [upload.status, status_of(marks).replace({"upper": {np.inf: np.nan}})],
            ignore_index=True,
        ),
        rows=None if upload.rows is None else np.pad(upload.rows, (0, len(rows))),
    ).noting(f"Put back {counted(len(rows), 'row')} that the file leaves out, as suppressed.")
