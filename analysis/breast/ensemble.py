"""Calibrated parameters: those bundled with the model, or a table of the user's."""

from functools import cache

import numpy as np
import pandas as pd

from analysis.breast.inputs import FOLDER
from analysis.breast.registry import Registry
from analysis.breast.settings import History, Parameters, RegistrySettings
from analysis.calibration.posterior import FEWEST_EFFECTIVE, effective, resampled
from analysis.chunks import stream
from analysis.errors import InputError, counted, listed
from analysis.journal import Batch
from analysis.results import Caution
from analysis.table import Table

ENSEMBLE, RUNS = FOLDER / "ensemble.csv", FOLDER / "runs.parquet"
NAMES = (
    *History.model_fields,
    *(name for name in Parameters.model_fields if name not in History.model_fields),
)
ROLE = "ensemble.file"


def suits(registry: Registry) -> bool:
    """Whether the bundled ensemble was calibrated to this."""
    return registry.identity == Registry.of({}, RegistrySettings()).identity


@cache
def saved(stamp: str) -> dict[str, Batch]:
    """The bundled batches of the calibration with this stamp, by name."""
    table = pd.read_parquet(RUNS, filters=[("stamp", "==", stamp)])
    columns = [
        table[list(NAMES)],
        *(table[each] for each in ("weight", "predicted", "seed", "score")),
    ]
    arrays = [each.to_numpy() for each in columns]
    batches = table.groupby("batch", observed=True).indices
    return {name: Batch(*(each[rows] for each in arrays)) for name, rows in batches.items()}


def members(
    source: object, threshold: float, count: int, seed: int
) -> tuple[list[Parameters], list[str]]:
    """An equally weighted sample. Parameters without a column take their published values."""
    table = Table.of(pd.read_csv(ENSEMBLE) if source is None else source, "ensemble")
    columns = {name: table.numbers(name, ROLE) for name in NAMES if table.find(name)}
    if not columns:
        raise InputError(
            f"The ensemble has none of the columns {listed(NAMES, 4)}. Upload the feasible points "
            "of a calibration.",
            ROLE,
        )
    notices, weights = list[str](), np.ones(len(table.data))
    if absent := [
        name for name in History.model_fields if name not in columns and source is not None
    ]:
        notices.append(f"The ensemble lacks {listed(absent, 10)}: the published values are used.")
    if table.find("weight"):
        weights = np.nan_to_num(table.amounts("weight", ROLE))
    else:
        notices.append(
            Caution("The ensemble has no weights. Its spread holds only if it was drawn uniformly.")
        )
    scored = source is not None and table.find("score")
    if scored and (poor := ~(table.numbers("score", ROLE) <= threshold)).any():
        weights = weights * ~poor
        notices.append(
            Caution(
                f"Left out of the ensemble: {counted(poor.sum(), 'run')} that scored over "
                f"{threshold}."
            )
        )
    if not weights.any():
        raise InputError(
            "No point of the ensemble is feasible and has a weight. Continue its calibration.", ROLE
        )
    if (size := round(effective(weights))) < FEWEST_EFFECTIVE:
        notices.append(
            Caution(
                f"The ensemble is worth only {counted(size, 'point')}: its spread is too narrow."
            )
        )
    rng = stream(seed, "members", 0)
    order = rng.permutation(len(weights))
    return [
        _member(table, columns, row) for row in order[resampled(weights[order], count, rng)]
    ], notices


def _member(table: Table, columns: dict[str, np.ndarray], row: int) -> Parameters:
    try:
        return Parameters.parse({name: float(values[row]) for name, values in columns.items()})
    except InputError as error:
        where = f"{table.row_word.capitalize()} {table.rows[row]} of the ensemble"
        raise InputError(f"{where}: {error.message}", ROLE) from error
