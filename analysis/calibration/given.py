"""Tables from users: the runs of a simulator elsewhere, and ranges."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.calibration.runs import GIVEN, UNIFORM, WEIGHTED, Runs
from analysis.calibration.settings import CalibrationSettings
from analysis.calibration.space import RESERVED, Ranges, Space
from analysis.errors import InputError, counted, listed
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.table import Table

SCORE_WORDS = {"score", "loss", "error", "distance", "objective", "misfit", "deviance", "cost"}
SCORE_WORDS |= {"sse", "rmse", "mse", "gof"}
NOT_PARAMETERS = {*RESERVED, "id", "index", "replicate", "rep", "iteration", "unnamed", "column"}
RANGE_WORDS = {
    "parameter": {"parameter", "name", "variable"},
    "lowest value": {"lower", "lowest", "min", "minimum", "low", "from"},
    "highest value": {"upper", "highest", "max", "maximum", "high", "to"},
}
MOST_RUNS, MOST_LEVELS = 1_000_000, 200


def guess_runs(source: object) -> dict[str, Any]:
    table = Table.of(source, "data")
    roles: dict[str, Any] = {
        name: table.find(name)[0] for name in ("wave", "weight") if table.find(name)
    }
    if score := next(iter(table.find("score")), None) or table.heading(SCORE_WORDS):
        roles["score"] = score
    return roles | {"parameters": _varying(table, set(roles.values()))}


def _varying(table: Table, taken: set[str | None]) -> list[str]:
    """The columns that are mostly numbers, not all alike, and not a run's label."""
    return [
        name
        for name, values in table.data.items()
        if name not in taken
        and not {word for word in words(name) if not word.isdigit()} <= NOT_PARAMETERS
        and values.nunique() > 1
        and pd.to_numeric(values, errors="coerce").count() * 2 > values.count()
    ]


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
    names = list(dict.fromkeys(names)) or _varying(table, taken)
    if (blank := np.isnan(table.numbers(settings.score, "score"))).all():
        raise InputError(f"Column '{settings.score}' is empty. Fill in each run's score.", "score")
    if blank.any():
        notices.append(
            Caution(
                f"Left out: {counted(blank.sum(), 'run')} without a score. If they failed, give "
                "them a high score, or such points will be proposed again."
            )
        )
    table = table.without(blank)
    columns = {name: table.numbers(name, "parameters") for name in names}
    for name, values in columns.items():
        table.refuse(np.isnan(values), name, "parameters", "is blank", "Fill it in.")
    ranges = named(ranges, {name: name for name in names})
    if seen := [name for name in names if name not in ranges]:
        notices.append(f"The ranges of {listed(seen, 12)} are those of the runs.")
    every = {name: ranges.get(name) or _range(values) for name, values in columns.items()}
    space = Space.of(every, "ranges.file" if ranges else "parameters")
    runs = _weighted(table, np.column_stack(list(columns.values())), settings)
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


def _weighted(table: Table, points: np.ndarray, settings: CalibrationSettings) -> Runs:
    """Runs without a wave come first, as one."""
    wave, weights, seeds = (
        table.amounts(name, role) if name else np.full(len(points), np.nan)
        for role, name in (("wave", settings.wave), ("weight", settings.weight), ("seed", None))
    )
    kind = np.where(np.isnan(weights), GIVEN, WEIGHTED)
    if settings.uniform:
        plain = np.isnan(wave) & np.isnan(weights)
        weights, kind = (
            np.where(plain, 1 / max(plain.sum(), 1), weights),
            np.where(plain, UNIFORM, kind),
        )
    key = np.where(np.isnan(wave), np.where(kind == WEIGHTED, -1, -2), wave)
    number = np.unique(key, return_inverse=True)[1] + 1
    runs = Runs(points, table.numbers(str(settings.score), "score"), weights, seeds, number, kind)
    return runs[np.argsort(number, kind="stable")]
