"""The three stages that every analysis goes through."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from analysis.chunks import Runner, one_blas_thread
from analysis.errors import InputError, listed
from analysis.journal import Journal
from analysis.reading.upload import Upload
from analysis.results import Result
from analysis.settings import Settings

S = TypeVar("S", bound=Settings)
Data: TypeAlias = pd.DataFrame | Upload | Mapping[str, object] | None
Arrays = dict[str, np.ndarray]
TABLE = "table "


def packed(tables: Mapping[str, pd.DataFrame]) -> Arrays:
    """Small tables as arrays of records, which can be stored beside others."""
    arrays = {}
    for name, table in tables.items():
        columns = [
            each.to_numpy(str if each.dtype.kind == "O" else None) for _, each in table.items()
        ]
        kinds = [(key, each.dtype) for key, each in zip(table, columns, strict=True)]
        arrays[TABLE + name] = np.rec.fromarrays(columns, kinds).view(np.ndarray)
    return arrays


def unpacked(arrays: Arrays) -> dict[str, pd.DataFrame]:
    names = (name for name in arrays if name.startswith(TABLE))
    return {name.removeprefix(TABLE): pd.DataFrame(arrays[name]) for name in names}


@dataclass(frozen=True)
class Keeping:
    """Of a method that writes its runs to the runner's journal.

    Runs with the same data and `settings` share a journal. `so_far` gives the arrays of an
    unfinished run, or None if there is nothing to show yet.
    """

    settings: frozenset[str]
    so_far: Callable[[Any, Journal], Arrays | None] | None = None


@dataclass(frozen=True)
class Method(Generic[S]):
    """An analysis, split so that a slider redoes only what it affects.

    `prepare` validates the tables. `compute` does the costly work and returns
    plain arrays, which can be stored. `finish` turns those into a function from
    settings to a result, quick for any value of the `live` settings; its last
    argument says whether a page will call it repeatedly. `warm_up` compiles kernels.
    Settings in `ahead` are live for small data only, so `compute` is told of them too.
    """

    settings: type[S]
    tables: tuple[str, ...]
    live: frozenset[str]
    prepare: Callable[[Mapping[str, object], S], Any]
    compute: Callable[[Any, S, Runner], Arrays]
    finish: Callable[[Any, Arrays, bool], Callable[[S], Result[S]]]
    warm_up: Callable[[], None] | None = None
    ahead: frozenset[str] = frozenset()
    keeping: Keeping | None = None

    @one_blas_thread()
    def run(self, data: Data, settings: S, runner: Runner | None = None) -> Result[S]:
        tables = data if isinstance(data, Mapping) else {"data": data}
        if unused := [key for key in tables if key not in self.tables and tables[key] is not None]:
            raise InputError(f"This method takes {listed(self.tables)}, not {listed(unused)}.")
        prepared = self.prepare(tables, settings)
        arrays = self.compute(prepared, settings, runner or Runner())
        return self.finish(prepared, arrays, False)(settings)
