"""A table of the runs of a simulator elsewhere."""

import numpy as np
import pandas as pd

from analysis.calibration.guess import doubts, rises_with_fit, varying
from analysis.calibration.range_table import named
from analysis.calibration.runs import GIVEN, UNIFORM, WEIGHTED, Runs
from analysis.calibration.settings import CalibrationSettings
from analysis.calibration.space import Ranges, Space, distinct
from analysis.errors import InputError, counted, listed
from analysis.results import Caution
from analysis.table import Table

FAILED = "(?i)inf(inity)?|fail(ed|ure)?|error|crashed|timeout"
WAVE = r"^(\d+)(?: \(up to (-?[\d.]+(?:e[-+]\d+)?)\))?$"
MOST_RUNS, MOST_LEVELS = 1_000_000, 200


def wave_label(number: int, threshold: float) -> str:
    """A wave's weights serve the limit that it was aimed at, so its label carries that."""
    return f"{number} (up to {threshold:.15g})"


def read_runs(
    source: object, ranges: Ranges, settings: CalibrationSettings
) -> tuple[Space, Runs, list[str]]:
    table, notices = Table.of(source, "data"), list[str]()
    if len(table.data) > MOST_RUNS:
        raise InputError(
            f"The table has {len(table.data):,} runs; the limit is {MOST_RUNS:,}.", "data.file"
        )
    if not settings.score:
        raise InputError("Choose the column that holds each run's score.", "score")
    roles = {"score": settings.score, "wave": settings.wave, "weight": settings.weight}
    taken = {table.column(name, role).name for role, name in roles.items() if name}
    names = [table.column(name, "parameters").name for name in settings.parameters]
    if taken.intersection(names):
        raise InputError(
            f"{listed(taken.intersection(names))} cannot be a parameter too.", "parameters"
        )
    names = list(dict.fromkeys(names)) or varying(table, taken)
    table, scores = _scored(table, settings.score, notices)
    columns = {name: table.numbers(name, "parameters") for name in names}
    for name, values in columns.items():
        table.refuse(np.isnan(values), name, "parameters", "is blank", "Fill it in.")
    ranges = named(ranges, {name: name for name in names})
    if seen := [name for name in names if name not in ranges]:
        notices.append(f"The ranges of {listed(seen, 12)} are those of the runs.")
    every = {name: ranges.get(name) or _range(values) for name, values in columns.items()}
    space = Space.of(every, "ranges.file" if ranges else "parameters")
    runs = _weighted(table, np.column_stack(list(columns.values())), scores, settings, notices)
    first = runs[runs.wave == 1]
    notices += doubts(space.table(first.points), pd.Series(first.scores))
    if (beyond := ((runs.points < space.lower) | (runs.points > space.upper)).any(axis=1)).all():
        raise InputError("No run lies within the ranges. Check their units.", "ranges.file")
    if beyond.any():
        notices.append(Caution(f"Left out: {counted(beyond.sum(), 'run')} beyond the ranges."))
    return space, runs[np.flatnonzero(~beyond)], notices


def _range(values: np.ndarray) -> tuple[float, float, float]:
    """With the step of the grid that the values lie on, if they are few and repeat."""
    levels = np.unique(values)
    if 1 < len(levels) <= min(MOST_LEVELS, len(values) / 2):
        steps = (levels - levels[0]) / np.diff(levels).min()
        if np.allclose(steps, np.rint(steps), rtol=0, atol=1e-6) and steps[-1] <= MOST_LEVELS:
            return levels[0], levels[-1], (levels[-1] - levels[0]) / round(steps[-1])
    return levels[0], levels[-1], 0


def _scored(table: Table, column: str, notices: list[str]) -> tuple[Table, np.ndarray]:
    """The rows that have a score, and those scores. A failed run's is infinite."""
    if rises_with_fit(column):
        raise InputError(
            f"By its heading, '{column}' rises as the fit improves, but lower scores count as "
            "better. Give its negative, headed 'loss'.",
            "score",
        )
    failed = table.text(column, "score").str.fullmatch(FAILED).to_numpy(bool)
    scores = np.full(len(failed), np.inf)
    scores[~failed] = table.without(failed).numbers(column, "score")
    if not np.isfinite(scores).any():
        raise InputError(
            f"Column '{column}' is empty of numbers. Fill in each run's score.", "score"
        )
    if (blank := np.isnan(scores)).any():
        notices.append(
            Caution(
                f"Left out: {counted(blank.sum(), 'run')} whose score is blank or suppressed. If "
                "they failed, write 'failed', or such points will be proposed again."
            )
        )
    return table.without(blank), scores[~blank]


def _waves(table: Table, column: str | None) -> np.ndarray:
    """Each run's wave, and the limit that it was aimed at; NaN where it does not say."""
    if not column:
        return np.full((2, len(table.data)), np.nan)
    labels = table.text(column, "wave")
    found = labels.str.extract(WAVE).astype(float).to_numpy().T
    remedy = "Keep it as in the points that you downloaded."
    table.refuse(np.isnan(found[0]) & (labels != ""), column, "wave", "is no wave", remedy)
    return np.asarray(found)


def _weighted(
    table: Table,
    points: np.ndarray,
    scores: np.ndarray,
    settings: CalibrationSettings,
    notices: list[str],
) -> Runs:
    """Runs without a wave come first, as one."""
    (wave, aim), nothing = _waves(table, settings.wave), np.full(len(points), np.nan)
    weights = table.amounts(settings.weight, "weight") if settings.weight else nothing
    if (
        stricter := np.isfinite(weights) & (aim < (settings.threshold or 0) - 1e-12 * abs(aim))
    ).any():
        weights = np.where(stricter, np.nan, weights)
        notices.append(
            Caution(
                f"Not in the posterior: {counted(stricter.sum(), 'run')} aimed at a limit of "
                f"{aim[stricter].max():g} or less, as they skipped most of what now fits."
            )
        )
    kind = np.where(np.isnan(weights), GIVEN, WEIGHTED)
    if settings.uniform:
        plain = np.isnan(wave) & np.isnan(weights)
        kind, drawn = np.where(plain, UNIFORM, kind), np.flatnonzero(plain)
        if len(drawn) and pd.DataFrame(points[drawn]).duplicated(keep=False).all():
            drawn = drawn[distinct(points[drawn])]
            notices.append("Every point was run more than once. Its first run is its uniform draw.")
        weights = weights.copy()
        weights[drawn] = 1 / max(len(drawn), 1)
    key = np.where(np.isnan(wave), np.where(kind == WEIGHTED, -1, -2), wave)
    number = np.unique(key, return_inverse=True)[1] + 1
    runs = Runs(points, scores, weights, nothing, number, kind)
    return runs[np.argsort(number, kind="stable")]
