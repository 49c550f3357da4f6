"""From a study to the model, the windows and the reporting limits of its scan."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analysis.errors import InputError, counted
from analysis.results import Caution
from analysis.scan.engine.flexible import Flexible
from analysis.scan.engine.models import Model
from analysis.scan.engine.records import Ladders, ladder
from analysis.scan.engine.shapes import Shapes
from analysis.scan.engine.windows import ROUNDING, Circles
from analysis.scan.input.cells import Cells
from analysis.scan.input.places import Places, find_places
from analysis.scan.input.read import read_study
from analysis.scan.input.study import Study
from analysis.scan.settings import COUNTS, ScanSettings

MAX_PEOPLE = 999_999_999  # the limit of NumPy's hypergeometric sampler
GINI_SHARES = np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50]) / 100


@dataclass(frozen=True, eq=False)
class Problem:
    """`radii` and `shares` are the ladders as users know them."""

    study: Study
    places: Places
    cells: Cells
    model: Model
    null_model: Model
    shapes: Shapes
    radii: np.ndarray
    shares: np.ndarray
    ladders: Ladders
    notices: list[str]

    @classmethod
    def of(cls, study: Study, places: Places) -> Self:
        settings, cells = study.settings, Cells.of(study, places)
        model = cells.model(study)
        size = model.running_size[-1]
        limit = settings.max_share * model.scoring.size if settings.placed else np.inf
        _refuse_unscannable(model, size, limit, settings)
        reach = settings.max_radius or np.inf
        circles = Circles(places.points, places.spherical, size, limit, reach, places.grid)
        shapes = Shapes(circles)
        if settings.shape == "ellipse":
            shapes = Shapes.ellipses(circles, settings.penalty)
        elif places.borders is not None:
            shapes = Flexible.of(circles, places.borders, settings.nearest, model, settings.mid_p)

        widest = settings.max_report_radius or np.inf
        radii = ladder(*circles.radius_range())
        radii = np.append(radii[radii < widest], widest)
        largest = min(settings.max_report_share or 1, settings.max_share if settings.placed else 1)
        shares = GINI_SHARES[(largest > GINI_SHARES) & has_gini(settings)]
        shares = np.append(shares, largest)
        ladders = Ladders(circles.distance(radii), shares * model.scoring.size * ROUNDING**2)
        notices = [*study.notices, *study.sized[1], *places.notices]
        notices += _cautions(model, size, limit, settings)
        null_model = cells.null_model(study, model)
        return cls(study, places, cells, model, null_model, shapes, radii, shares, ladders, notices)

    def until(self, steps: int) -> Self:
        """The same scan, had it been run after so many steps."""
        study = self.study.until(steps)
        if longest := study.settings.max_duration:
            limit = {"max_duration": min(longest, max(1, steps // 2))}
            study = replace(study, settings=study.settings.model_copy(update=limit))
        return self if steps == self.study.steps else self.of(study, self.places)


def prepare(data: Mapping[str, object], settings: ScanSettings) -> Problem:
    """Check the data against the settings. Cheap, and the source of every `InputError`."""
    study = read_study(data, settings)
    return Problem.of(study, find_places(data, study))


def has_gini(settings: ScanSettings) -> bool:
    return settings.model in COUNTS and not settings.timed and settings.shape != "flexible"


def _refuse_unscannable(
    model: Model, size: np.ndarray, limit: float, settings: ScanSettings
) -> None:
    scoring, whole = model.scoring, model.in_whole_numbers().scoring
    if model.is_count and whole.cases < (1 if scoring.low else 2):
        raise InputError(
            f"The counts add up to {scoring.cases:g}, too few cases for a cluster. Choose the "
            "column of case counts, or a longer period.",
            "cases",
        )
    if settings.model == "bernoulli" and not whole.cases < whole.size <= MAX_PEOPLE:
        problem = "no controls" if whole.size <= MAX_PEOPLE else f"over {MAX_PEOPLE:,} people"
        raise InputError(
            f"There are {problem}, which the Bernoulli model cannot take. Check the column of "
            "those at risk, or use the Poisson model.",
            "controls" if settings.controls else "population",
        )
    if (smallest := size[size > 0].min()) > limit * ROUNDING:
        raise InputError(
            f"No circle fits the search limit of {settings.max_share:.3g}: the smallest area has a "
            f"share of {smallest / scoring.size:.3g}. Raise the limit, or use smaller areas.",
            "max_share",
        )


def _cautions(model: Model, size: np.ndarray, limit: float, settings: ScanSettings) -> list[str]:
    notices: list[str] = []
    counts = np.append(model.sums, model.size if settings.model == "bernoulli" else [])
    if model.is_count and (counts % 1).any():
        notices.append(
            Caution(
                "Some counts are fractional: check that they are not rates. Scores use them as "
                "they are; the random maps draw the rounded total."
            )
        )
    if oversized := int((size > limit * ROUNDING).sum()):
        notices.append(
            Caution(
                f"The search limit is smaller than {counted(oversized, 'single area')}, which "
                "therefore cannot be part of any cluster."
            )
        )
    return notices
