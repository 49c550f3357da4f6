"""From counts by area to the model and the windows of a scan."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.errors import InputError, counted
from analysis.place.counts import AreaCounts, area_counts
from analysis.results import Caution
from analysis.scan.models import Model
from analysis.scan.settings import ScanSettings
from analysis.scan.windows import MAX_LOCATIONS, ROUNDING, Circles, to_space

MAX_PEOPLE = 999_999_999  # the limit of NumPy's hypergeometric sampler


@dataclass(frozen=True, eq=False)
class Problem:
    """Areas at the same coordinates form one location; `location` gives each area's."""

    counts: AreaCounts
    location: np.ndarray
    model: Model
    windows: Circles
    by_id: np.ndarray  # the areas, sorted by id as text
    first_area: np.ndarray  # of each location, by id as text
    id_order: np.ndarray  # each location's rank by that id
    notices: list[str]


def prepare(data: Mapping[str, object], settings: ScanSettings) -> Problem:
    """Check the data against the settings. Cheap, and the source of every `InputError`."""
    bernoulli = settings.model == "bernoulli"
    counts = area_counts(data, settings, people=bernoulli)
    areas = counts.areas
    x = areas["x"].to_numpy()
    if counts.spherical:
        x = np.where(np.abs(x) > 180, (x + 180) % 360 - 180, x)
    space = to_space(x, areas["y"].to_numpy(), counts.spherical) + 0.0  # no negative zero
    points, location = np.unique(space, axis=0, return_inverse=True)
    if not 2 <= len(points) <= MAX_LOCATIONS:
        raise InputError(
            f"The table has {counted(len(points), 'location')}; a scan takes from 2 to "
            f"{MAX_LOCATIONS:,}. Add up larger tables by area.",
            "id",
        )
    # Adding in the order of ids makes the result independent of the order of rows.
    by_id = areas["id"].argsort().to_numpy()
    cases, size = (
        np.bincount(location[by_id], areas[column].to_numpy()[by_id])
        for column in ("cases", "population" if bernoulli else "expected")
    )
    model = Model.of(settings.model, settings.direction, cases, size)
    limit = settings.max_share * model.scoring.size
    _refuse_unscannable(model, limit, settings)
    windows = Circles(points, counts.spherical, size, limit, settings.max_radius or np.inf)
    id_order = np.unique(location[by_id], return_index=True)[1]
    notices = counts.notices + _notices(model, limit, len(areas) - len(points), settings)
    return Problem(counts, location, model, windows, by_id, by_id[id_order], id_order, notices)


def _refuse_unscannable(model: Model, limit: float, settings: ScanSettings) -> None:
    scoring, whole = model.scoring, model.in_whole_numbers().scoring
    if whole.cases < (1 if scoring.low else 2):
        raise InputError(
            f"Column '{settings.cases}' adds up to {scoring.cases:g}, too few cases for a cluster. "
            "Choose the column of case counts, or combine more years.",
            "cases",
        )
    if settings.model == "bernoulli" and not whole.cases < whole.size <= MAX_PEOPLE:
        problem = "no controls" if whole.size <= MAX_PEOPLE else f"over {MAX_PEOPLE:,} people"
        raise InputError(
            f"There are {problem}, which the Bernoulli model cannot take. Check the column of "
            "those at risk, or use the Poisson model.",
            "controls" if settings.controls else "population",
        )
    if (smallest := model.size[model.size > 0].min()) > limit * ROUNDING:
        raise InputError(
            f"No circle fits the search limit of {settings.max_share:.3g}: the smallest area has a "
            f"share of {smallest / scoring.size:.3g}. Raise the limit, or use smaller areas.",
            "max_share",
        )


def _notices(model: Model, limit: float, merged: int, settings: ScanSettings) -> list[str]:
    notices: list[str] = []
    if merged:
        notices.append(f"Joined {counted(merged, 'area')} to another at the same coordinates.")
    if (model.cases % 1).any() or (settings.model == "bernoulli" and (model.size % 1).any()):
        notices.append(
            Caution(
                "Some counts are fractional: check that they are not rates. Scores use them as "
                "they are; the random maps draw the rounded total."
            )
        )
    if oversized := int((model.size > limit * ROUNDING).sum()):
        notices.append(
            Caution(
                f"The search limit is smaller than {counted(oversized, 'single area')}, which "
                "therefore cannot be part of any cluster."
            )
        )
    return notices
