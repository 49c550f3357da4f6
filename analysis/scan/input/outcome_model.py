"""People's outcomes as the sums that their model scores."""

import numpy as np

from analysis.errors import InputError
from analysis.scan.engine import scores
from analysis.scan.engine.models import Model, ShuffledCategories, ShuffledValues, scoring_of
from analysis.scan.input.outcomes import Outcomes
from analysis.scan.settings import CATEGORIES, ScanSettings

MAX_PEOPLE = 5_000_000


def outcome_model(
    outcomes: Outcomes,
    count: np.ndarray,
    cell: np.ndarray,
    size: np.ndarray,
    periods: np.ndarray,
    settings: ScanSettings,
) -> Model:
    """`count` people of each row are in its `cell`; `size` holds the people in every cell."""
    value, mark, people = outcomes.value, outcomes.mark, count.sum()
    if settings.model in CATEGORIES:
        kinds, code = np.unique(value[count > 0]), value.astype(int)
        if len(kinds) < 2:
            raise InputError("Everyone is in one category; a scan needs two.", "category")
        counts = np.bincount(code * len(size) + cell, count, len(outcomes.labels) * len(size))
        counts = counts.reshape(-1, len(size))[kinds.astype(int)]
        ordinal, totals = settings.model == "ordinal", counts.sum(axis=1)
        return ShuffledCategories(
            scoring=scoring_of(
                scores.ORDINAL if ordinal else scores.MULTINOMIAL, settings.direction, 0, people
            ),
            sums=counts - np.outer(totals, size / people),
            size=size,
            periods=periods,
            totals=totals,
        )
    if people > MAX_PEOPLE:
        raise InputError(
            f"The rows hold {people:,.0f} people; the limit is {MAX_PEOPLE:,}.", "cases"
        )
    if settings.model == "exponential":
        kind, events, totals = scores.EXPONENTIAL, count @ mark, np.zeros(1)
        if events < 2:
            raise InputError(
                f"{'Only one time ends' if events else 'All times are censored: none ends'} in "
                "the event, so there is no survival to compare. Check that 1 means what the "
                "column's role says.",
                "event" if settings.event else "censored",
            )
        expected = value * (events / (count @ value))
        parts = [mark - expected, expected]
    else:
        kind, events = scores.WEIGHTED if settings.weight else scores.NORMAL, 0
        if not np.ptp(value[count > 0]):
            raise InputError(f"'{settings.value}' is the same in every row.", "value")
        away = value - np.average(value, weights=count * mark)
        totals = np.array([count @ (mark * away**2), count @ mark])
        parts = [mark * away, mark][: 1 + bool(settings.weight)]
    each = np.column_stack(parts).repeat(count.astype(np.int64), axis=0)
    return ShuffledValues(
        scoring=scoring_of(kind, settings.direction, events, people),
        sums=np.array([np.bincount(cell, count * part, len(size)) for part in parts]),
        size=size,
        periods=periods,
        totals=totals,
        people=each[np.lexsort(each.T)],  # so that the order of the rows does not matter
    )
