"""A user's table of ranges."""

from typing import Any

import numpy as np

from analysis.calibration.space import Ranges
from analysis.errors import InputError, listed
from analysis.reading.cells import words
from analysis.table import Table

RANGE_WORDS = {
    "parameter": {"parameter", "name", "variable"},
    "lowest value": {"lower", "lowest", "min", "minimum", "low", "from"},
    "highest value": {"upper", "highest", "max", "maximum", "high", "to"},
}


def read_ranges(source: object) -> dict[str, tuple[float, ...]]:
    table, role = Table.of(source, "ranges"), "ranges.file"
    found = {what: table.heading(wanted) for what, wanted in RANGE_WORDS.items()}
    if absent := [what for what, name in found.items() if not name]:
        raise InputError(
            f"The ranges table has no column for the {listed(absent)}. Give it the columns "
            "parameter, lower, upper and, for a grid, step.",
            role,
        )
    name, *ends = map(str, found.values())
    names, step = table.text(name, role), table.heading({"step", "grid"})
    table.refuse(names.duplicated(), name, role, "repeats a parameter", "List each once.")
    columns = [table.numbers(each, role) for each in ends]
    columns += [np.nan_to_num(table.amounts(step, role))] if step else []
    return dict(zip(names, map(tuple, np.column_stack(columns).tolist()), strict=True))


def named(ranges: Ranges, spellings: dict[str, str]) -> dict[str, Any]:
    """`ranges` under the parameters' own names. `spellings` leads to those from any other."""
    known = {tuple(words(other)): name for other, name in spellings.items()}
    own = {
        name: name if name in spellings.values() else known.get(tuple(words(name)))
        for name in ranges
    }
    if unknown := [name for name, found in own.items() if not found]:
        raise InputError(
            f"The ranges table names {listed(unknown)}, but the parameters are "
            f"{listed(dict.fromkeys(spellings.values()), 50)}.",
            "ranges.file",
        )
    return {str(own[name]): each for name, each in ranges.items()}
