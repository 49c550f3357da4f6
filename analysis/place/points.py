"""A table of points beside the areas, such as sites or centres."""

import numpy as np

from analysis.errors import InputError, counted, listed
from analysis.place.guess import guess_numeric
from analysis.place.placeholders import unlocated
from analysis.results import Caution
from analysis.table import Table


def read_point_table(
    source: object, key: str, spherical: bool, most: int, notices: list[str] | None = None
) -> tuple[Table, np.ndarray]:
    """The table, and its rows' x and y or longitude and latitude.

    Rows without a location are left out if there are `notices` to say so, and else refused.
    """
    table, role = Table.of(source, key), f"{key}.file"
    roles, wanted = guess_numeric(table.data), ("lon", "lat") if spherical else ("x", "y")
    if not roles.keys() >= {*wanted} or len(table.data) > most:
        raise InputError(
            f"The table of {key} needs the columns {listed(wanted)}, like the areas' coordinates, "
            f"and at most {most:,} rows. It has {listed(table.data.columns, 8)}.",
            role,
        )
    points = np.column_stack([table.numbers(roles[axis], role) for axis in wanted])
    unknown = unlocated(points, spherical)
    if notices is None or unknown.all():
        problem = "is blank or a placeholder"
        table.refuse(unknown, roles[wanted[0]], role, problem, "Fill in both coordinates.")
    elif unknown.any():
        rows = counted(int(unknown.sum()), "row")
        notices.append(
            Caution(
                f"Passed over {rows} of the {key} table with blank or placeholder coordinates "
                f"({listed(table.rows[unknown], 3)})."
            )
        )
    return table.without(unknown), points[~unknown]
