"""A table of points beside the areas, such as sites or centres."""

import numpy as np

from analysis.errors import InputError, listed
from analysis.place.guess import guess_numeric
from analysis.table import Table


def read_point_table(
    source: object, key: str, spherical: bool, most: int
) -> tuple[Table, np.ndarray]:
    """The table, and its rows' x and y or longitude and latitude."""
    table, role = Table.of(source, key), f"{key}.file"
    roles, wanted = guess_numeric(table.data), ("lon", "lat") if spherical else ("x", "y")
    if not roles.keys() >= {*wanted} or len(table.data) > most:
        raise InputError(
            f"The table of {key} needs the columns {listed(wanted)}, like the areas' coordinates, "
            f"and at most {most:,} rows. It has {listed(table.data.columns, 8)}.",
            role,
        )
    points = np.column_stack([table.numbers(roles[axis], role) for axis in wanted])
    for axis, values in zip(wanted, points.T, strict=True):
        table.refuse(np.isnan(values), roles[axis], role, "is blank", "Fill it in.")
    return table, points
