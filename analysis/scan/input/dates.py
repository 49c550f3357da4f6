"""A table's column of dates or periods, and what becomes of rows without a usable one."""

import numpy as np

from analysis.errors import InputError, counted
from analysis.results import Caution
from analysis.scan.input.timeline import Timeline
from analysis.scan.settings import ScanSettings
from analysis.series.periods import Periods

STRAYS, MISSED = 3, 20  # so few cases beyond an empty stretch in which so many were due


def account_dates(
    dates: Periods, step: np.ndarray, counts: np.ndarray, timeline: Timeline, settings: ScanSettings
) -> list[str]:
    """What became of the rows without a step, and whether a date looks mistyped."""
    notices = [dates.notice] if dates.notice else []
    (starts, ends), noun = timeline.labels, "cases" if settings.of_cases else "people"
    outside = f"dated outside the study period, {starts[0]} to {ends[-1]}"
    for rows, why in ((~dates.known, "without a date"), (dates.known & (step < 0), outside)):
        if rows.any():
            lost = np.nansum(counts[rows])
            text = f"Left out {counted(int(rows.sum()), 'row')} {why} ({noun}: {lost:,.10g})."
            notices.append(Caution(text) if lost else text)
    totals = np.bincount(step[step >= 0], np.nan_to_num(counts[step >= 0]), timeline.steps)
    used, so_far = np.flatnonzero(totals), np.cumsum(totals)
    usual = np.median(totals[used]) * len(used) / (np.ptp(used) + 1) if len(used) else 0
    for at in np.flatnonzero((np.diff(used) - 1) * usual >= MISSED):
        before, after = used[at : at + 2]
        late = so_far[-1] - so_far[before] <= STRAYS and not settings.end
        if late or (so_far[before] <= STRAYS and not settings.start):
            text = (
                f"There are no {noun} between {ends[before]} and {starts[after]}, and hardly any "
                f"{'after' if late else 'before'}. Correct a mistyped date, or set the study "
                "period."
            )
            if (late and settings.prospective) or settings.model == "poisson":
                raise InputError(text, "end" if late else "start")
            notices.append(Caution(text))
    return notices
