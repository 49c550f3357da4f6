"""A table of places and values as a grid: as it stands, or interpolated from scattered points."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree, QhullError

from analysis.errors import InputError, counted, listed
from analysis.fields.settings import FieldSettings
from analysis.place.guess import guess_numeric
from analysis.reading.cells import CODE_WORDS, words
from analysis.results import Caution
from analysis.series.axis import spacing
from analysis.series.groups import ages, are_ages
from analysis.series.guess import VALUE_WORDS
from analysis.series.panel import PER
from analysis.series.rows import filtered
from analysis.table import Table

MAX_CELLS = 2_000_000
FEWEST_ALONG = 4
REACH = 4  # usual spacings: a cell farther from every point is outside the region
AXES = (
    {"x", "ap", "row", "lon", "longitude", "year", "period"},
    {"y", "dv", "column", "col", "lat", "latitude", "age"},
)
Bounds = list[tuple[float | None, float | None]]


def _numbered(headings: list[str]) -> np.ndarray:
    return np.asarray(pd.to_numeric(pd.Series(headings, dtype=str), errors="coerce"), float)


def guess_field(data: pd.DataFrame) -> dict[str, Any]:
    if np.isfinite(_numbered(data.columns.tolist()[1:])).sum() >= FEWEST_ALONG:
        return {"row": data.columns[0]}
    spare = [name for name in data.select_dtypes("number") if not CODE_WORDS & {*words(name)}]
    roles: dict[str, Any] = {}
    for role, said in zip(("row", "column"), AXES, strict=True):
        free = [name for name in data if name not in roles.values() and "person" not in words(name)]
        if named := [name for name in free if said & {*words(name)}]:
            roles[role] = min(named, key=lambda name: len(words(name)))
    counted_in = guess_numeric(data.drop(columns=[*roles.values()]))
    if {"cases", "population"} <= counted_in.keys():
        roles |= {"value": counted_in["cases"], "population": counted_in["population"]}
    spare = [name for name in spare if name not in roles.values()]
    # A column that only counts the rows is an id.
    spare = [name for name in spare if not (data[name].diff().dropna() == 1).all()]
    for role in ("row", "column"):
        if role not in roles and len(spare) > 1:
            roles[role] = spare.pop(0)
    named = [name for name in spare if VALUE_WORDS & {*words(name)}]
    value = named[0] if named else counted_in.get("cases", spare[0] if len(spare) == 1 else None)
    return ({"value": value} if value else {}) | roles


class Grid:
    """`values` is first axis by second, NaN outside the region. A true grid has no `points`."""

    def __init__(self, tables: Mapping[str, object], settings: FieldSettings) -> None:
        table = Table.of(tables.get("data"), "data")
        self.notices: list[str] = []
        roles = (settings.row, settings.column, settings.value)
        table = filtered(table, settings.where, roles.__contains__, self.notices)
        places, values, rows = self._read(table, settings)
        bounds = [(settings.row_from, settings.row_to), (settings.column_from, settings.column_to)]
        inside = within(places, bounds)
        if np.isfinite(values[inside]).sum() < FEWEST_ALONG**2:
            role = "value" if inside.all() else "row_from"
            raise InputError(
                f"Fewer than {FEWEST_ALONG**2} places have a value. Take in more.", role
            )
        if not inside.all():
            self.notices.append(f"Left out {counted((~inside).sum(), 'place')} beyond the limits.")
        self.points: tuple[np.ndarray, np.ndarray] | None = None
        steps = (settings.row_step, settings.column_step)
        if any(steps) or not self._as_grid(
            places[inside], values[inside], rows[inside], table.row_word
        ):
            known = ~np.isnan(values)
            if blank := int((~known).sum()):
                self.notices.append(f"Left out {counted(blank, 'blank or suppressed point')}.")
            self._interpolate(places[known], values[known], bounds, steps)
            self.points = (places[known & inside], values[known & inside])
        if min(self.values.shape) < FEWEST_ALONG:
            raise InputError(
                f"The grid has {self.values.shape[0]} by {self.values.shape[1]} cells, and needs "
                f"{FEWEST_ALONG} each way. For a single line, use singular spectrum analysis.",
                "row_step" if any(steps) else "column",
            )
        if not np.nanmax(self.values, initial=-np.inf) > np.nanmin(self.values, initial=np.inf):
            raise InputError("The values are the same everywhere: nothing to decompose.", "value")

    def _read(self, table: Table, settings: FieldSettings) -> tuple[np.ndarray, ...]:
        if not settings.row or bool(settings.column) != bool(settings.value):
            role = "row" if not settings.row else "value" if settings.column else "column"
            raise InputError(
                "Choose both axes and the value; for a matrix, the first axis alone.", role
            )
        if settings.row in (settings.column, settings.value) or (
            settings.value and settings.value == settings.column
        ):
            raise InputError("A column has two roles. Give it one.", "value")

        def axis(column: str, role: str) -> np.ndarray:
            worded = set(table.find(column)) <= set(table.worded)
            labels = table.text(column, role) if worded else pd.Series(dtype=str)
            if worded and are_ages(labels.unique()[:200], column):
                spans = labels.map({label: ages(label) for label in labels.unique()})
                table.refuse(
                    spans.isna(),
                    column,
                    role,
                    "is not an age",
                    "Keep the other rows with 'Only rows where'.",
                )
                self.notices.append(f"Each age group in '{column}' stands at its first year.")
                return np.array([span[0] for span in spans], float)
            found = table.numbers(column, role)
            table.refuse(np.isnan(found), column, role, "is blank", "Give its position.")
            return found

        first = axis(settings.row, "row")
        if settings.column and settings.value:
            places = np.column_stack([first, axis(settings.column, "column")])
            values = table.numbers(settings.value, "value")
            if settings.population:
                people = table.amounts(settings.population, "population")
                bad = ~(people > 0) & (values > 0)
                table.refuse(
                    bad, settings.population, "population", "is blank or zero", "Correct it."
                )
                values = PER * values / np.where(people > 0, people, np.nan)
            return places, values, table.rows
        if settings.population:
            raise InputError("Person-years need a table with a row for each cell.", "population")
        headings = [name for name in table.data if name not in table.find(settings.row)]
        second = _numbered(headings)
        if others := [name for name, at in zip(headings, second, strict=True) if np.isnan(at)]:
            if len(others) == len(headings):
                raise InputError(
                    "The headings are not positions. Choose the second axis.", "column"
                )
            self.notices.append(
                Caution(f"Left out columns not headed by a number: {listed(others)}.")
            )
        block = table.block([name for name in headings if name not in others], "value")
        places = np.stack(np.meshgrid(first, second[~np.isnan(second)]), axis=-1).reshape(-1, 2)
        return places, block.ravel(), np.tile(table.rows, len(block))

    def _as_grid(self, places: np.ndarray, values: np.ndarray, rows: np.ndarray, word: str) -> bool:
        """Take the places as cells if they fill a quarter of an even grid, or most of another."""
        self.axes, cells, stepped = [], [], False
        for along in places.T:
            distinct, number = np.unique(along, return_inverse=True)
            _, counts, uneven = (
                spacing(distinct) if len(distinct) > 1 else (0, np.empty(0, int), np.False_)
            )
            if uneven.any() or counts.sum() > len(places):
                self.axes.append(distinct)
                cells.append(number)
                stepped = True
                continue
            self.axes.append(np.linspace(distinct[0], distinct[-1], counts.sum() + 1))
            cells.append(np.append(0, np.cumsum(counts))[number])
        shape = (len(self.axes[0]), len(self.axes[1]))
        if shape[0] * shape[1] > (1.25 if stepped else 4) * len(places):
            return False
        if stepped:
            self.notices.append(Caution("The lines of the grid are uneven, and taken as if even."))
        _check_size(shape, "row_from")
        flat = np.ravel_multi_index(tuple(cells), shape)
        if (twice := np.bincount(flat)[flat] > 1).any():
            same = flat == flat[twice.argmax()]
            raise InputError(
                "The place ({:g}, {:g}) ".format(*places[same][0])
                + f"stands more than once ({word}s {listed(rows[same], 3)}). Keep one kind with "
                "'Only rows where' or, to average them, give a cell width.",
                "where",
            )
        self.values = np.full(shape, np.nan)
        self.values.flat[flat] = values
        if empty := int(np.isnan(self.values).sum()):
            self.notices.append(
                f"Left outside the region: {counted(empty, 'blank, suppressed or absent cell')}."
            )
        return True

    def _interpolate(
        self,
        places: np.ndarray,
        values: np.ndarray,
        bounds: Bounds,
        steps: tuple[float | None, ...],
    ) -> None:
        distinct, number = np.unique(places, axis=0, return_inverse=True)
        means = np.bincount(number, values) / np.bincount(number)
        spans = np.ptp(distinct, axis=0)
        # Axes of like extent are taken to share a unit; others are stretched to a square.
        unit = np.ones(2) if spans.max() <= 5 * spans.min() else spans.clip(1e-300)
        try:
            surface = LinearNDInterpolator(distinct / unit, means)
        except QhullError:
            raise InputError(
                "The points lie on one line. Use singular spectrum analysis.", "column"
            ) from None
        usual = np.sqrt(np.prod(spans / unit) / len(distinct))
        ends = [
            (
                along.min() if low is None else low,
                along.max() if high is None else high,
                step or float(f"{usual * size:.2g}"),
            )
            for along, (low, high), step, size in zip(distinct.T, bounds, steps, unit, strict=True)
        ]
        counts = [int((high - low) / step + 1e-9) + 1 for low, high, step in ends]
        _check_size((counts[0], counts[1]), "row_step")
        self.axes = [
            low + step * np.arange(count)
            for (low, _, step), count in zip(ends, counts, strict=True)
        ]
        cells = np.stack(np.meshgrid(*self.axes, indexing="ij"), axis=-1) / unit
        near = KDTree(distinct / unit).query(cells, distance_upper_bound=REACH * usual)[0] < np.inf
        self.values = np.where(near, surface(cells), np.nan)
        self.notices.append(
            f"Interpolated {counted(len(places), 'scattered point')} linearly to cells of "
            f"{ends[0][2]:g} by {ends[1][2]:g}."
            + " Points at one place were averaged."
            * (len(distinct) < len(places))
        )


def within(places: np.ndarray, bounds: Bounds) -> np.ndarray:
    inside = np.ones(len(places), bool)
    for along, (low, high) in zip(places.T, bounds, strict=True):
        slack = 1e-9 * np.abs(along).max()
        inside &= along >= (-np.inf if low is None else low - slack)
        inside &= along <= (np.inf if high is None else high + slack)
    return inside


def _check_size(shape: tuple[int, int], role: str) -> None:
    if shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            f"A grid of {shape[0]:,} by {shape[1]:,} is past the limit of {MAX_CELLS:,} cells. "
            "Choose larger cells, or a part of the field.",
            role,
        )
