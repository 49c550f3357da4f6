"""A study's rows added up into the cells of a model."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from analysis.errors import InputError
from analysis.scan.engine.models import Model, ShuffledDates, WithinPeriods, rounded
from analysis.scan.input.exposure import table_of
from analysis.scan.input.outcome_model import outcome_model
from analysis.scan.input.places import Places
from analysis.scan.input.study import Study

MAX_PERIODS, MAX_CELL_BYTES = 1_000_000, 4_000_000
LONGEST_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Cells:
    """Each slab is a time step, except that the first also holds the `skipped` steps before it.

    A prospective scan's windows never reach those.
    """

    places: Places
    skipped: int
    duration: int  # of the longest period
    periods: np.ndarray
    slabs: sparse.csr_array  # steps by slabs

    @classmethod
    def of(cls, study: Study, places: Places) -> Self:
        settings, steps = study.settings, study.steps
        duration = settings.max_duration or max(1, steps // 2)
        if settings.timed and duration > (longest := max(1, int(LONGEST_SHARE * steps))):
            raise InputError(
                f"The study period has {steps:,} time steps, so a cluster can last {longest:,} at "
                "most. Lower the limit.",
                "max_duration",
            )
        skipped = steps - duration - 1 if settings.prospective else 0
        count = steps - skipped
        stops = np.array([count]) if settings.prospective else np.arange(1, count + 1)
        width = 2 if settings.of_cases else 8 * max(2, len(getattr(study.outcomes, "labels", "")))
        cells = len(places.points) * count
        if len(stops) * duration > MAX_PERIODS or (count > 1 and cells * width > MAX_CELL_BYTES):
            raise InputError(
                f"Periods of up to {duration:,} of {steps:,} time steps, at {len(places.points):,} "
                "locations, are too many to search. Choose longer steps, a shorter duration or "
                "study period, or larger areas.",
                "max_duration",
            )
        stop, length = (each.ravel() for each in np.meshgrid(stops, np.arange(1, duration + 1)))
        periods = np.column_stack([stop - length, stop])[stop >= length]
        step = np.arange(steps)
        slabs = table_of(np.ones(steps), step, (step - skipped).clip(0), steps, count)
        return cls(places, skipped, duration, periods, slabs)

    def model(self, study: Study) -> Model:
        settings, size = (
            study.settings,
            study.sized[0].over(self.places.joined, self.slabs).T.ravel(),
        )
        count, cell = study.rows["value"].to_numpy(), self._cell(study)
        if study.outcomes:
            return outcome_model(study.outcomes, count, cell, size, self.periods, settings)
        cases = np.bincount(cell, count, len(size))
        if len(stray := np.flatnonzero((cases[cell] > 0) & (size[cell] <= 0) & (count > 0))):
            area, step = study.rows[["area", "step"]].iloc[stray[0]]
            when = f" in {study.timeline.labels[0][step]}" if study.timeline else ""
            raise InputError(
                f"Area {study.areas['id'].iat[area]} has cases{when}, but no population then. "
                "Correct it, or choose longer steps.",
                "population",
            )
        return replace(
            Model.of(settings.model, settings.direction, cases, size), periods=self.periods
        )

    def null_model(self, study: Study, model: Model) -> Model:
        """`model` with the way to draw its null maps."""
        if study.settings.trend == "periods":
            return WithinPeriods(**_parts(model))
        if study.settings.model != "permutation":
            return model
        count = study.rows["value"].to_numpy()
        if (count % 1).any():
            study = replace(study, rows=study.rows.assign(value=(count := rounded(count))))
            model = self.model(study)
        strata, locations = study.strata, len(self.places.points)
        slab, location = np.divmod(self._cell(study), locations)
        by_place, by_slab = (
            table_of(count, strata, column, strata.max() + 1, length).toarray()
            for column, length in ((location, locations), (slab, model.slabs))
        )
        return ShuffledDates(**_parts(model), by_place=by_place, by_slab=by_slab)

    def _cell(self, study: Study) -> np.ndarray:
        slab = (study.rows["step"].to_numpy() - self.skipped).clip(0)
        return slab * len(self.places.points) + self.places.location[study.rows["area"].to_numpy()]


def _parts(model: Model) -> dict[str, Any]:
    return {name: getattr(model, name) for name in ("scoring", "sums", "size", "periods")}
