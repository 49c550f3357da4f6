"""Expected cases that allow for the whole map's trend and weekly pattern."""

import numpy as np
from scipy.stats import chi2

from analysis.errors import InputError
from analysis.results import Caution
from analysis.scan.input.exposure import Spread, ratio
from analysis.scan.input.timeline import Timeline
from analysis.scan.settings import ScanSettings


def adjusted(
    expected: Spread, cases: np.ndarray, timeline: Timeline, settings: ScanSettings
) -> tuple[Spread, list[str]]:
    """Allow for the trend and the weekly pattern of `cases`, the whole map's by step."""
    before, notices = expected.of_steps(), list[str]()
    if settings.trend == "periods":
        return expected.times(ratio(cases, before)), notices
    factors = np.ones(len(cases))
    if settings.trend != "none":
        factors = _trend(cases, before, 1 + (settings.trend == "quadratic"))
        if settings.trend == "linear":
            notices.append(f"Adjusted for an overall trend of {_change(factors, timeline)}.")
    elif settings.placed and np.count_nonzero(cases) > 2:
        fitted = _trend(cases, before, 1)
        gain = 2 * cases @ np.log(fitted)
        if chi2.sf(gain, 1) < 0.001:
            notices.append(
                Caution(
                    f"The whole map's rate changes by {_change(fitted, timeline)}, which alone can "
                    "make clusters. Consider adjusting for the overall trend."
                )
            )
    if settings.weekday:
        day = timeline.days[:-1] % 7
        factors *= ratio(np.bincount(day, cases), np.bincount(day, before * factors))[day]
    return expected.times(factors), notices


def _change(factors: np.ndarray, timeline: Timeline) -> str:
    unit = timeline.unit if timeline.length == 1 else "step"
    return f"{100 * (factors[1] / factors[0] - 1):+.2g}% a {unit}"


def _trend(cases: np.ndarray, expected: np.ndarray, degree: int) -> np.ndarray:
    """The factors of a Poisson regression on powers of time, by Newton's method."""
    if np.count_nonzero(cases) <= degree:
        raise InputError("Too few time steps have cases for such a trend to be fitted.", "trend")
    powers = np.vander(np.linspace(-1, 1, len(cases)), degree + 1)
    logs = np.zeros(len(cases))
    for _ in range(500):
        fitted = expected * np.exp(logs)
        move = powers @ np.linalg.lstsq((powers.T * fitted) @ powers, (cases - fitted) @ powers)[0]
        logs += move / max(1, np.abs(move[fitted > 1e-9]).max())
        if np.abs(move).max() < 1e-10:
            break
    return np.exp(logs.clip(-700, 700))
