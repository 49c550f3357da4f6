"""Change points: where a stretch stops fitting the structure of the stretch before it.

The heterogeneity of a test stretch against a base is the share of its windows' squared
length that lies outside the base's leading eigenvectors.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from analysis.chunks import Runner, stream
from analysis.errors import InputError
from analysis.inference import critical_value, monte_carlo_p
from analysis.method import Arrays
from analysis.results import Column, Result, Schema, safe
from analysis.ssa import report
from analysis.ssa.decomposition import decompose
from analysis.ssa.model import Model
from analysis.ssa.red_noise import background
from analysis.ssa.residuals import autocovariances
from analysis.ssa.settings import SsaSettings

MOST_PERIODS = 20_000
MOST_SHOWN = 160  # bases, and test stretches, in the matrix
PER_CHUNK = 5
AR_ORDER, RUN_IN = 3, 200
FINER = 16  # frequencies tried between those of the periodogram

_RATIO = Column("Misfit", "safe", help="Of the stretch ending here, relative to the one before")
SCHEMA: Schema = {
    "heterogeneity": safe(test="Test from", base="Base from", heterogeneity="Heterogeneity"),
    "detection": {**safe(time="Period"), "misfit": _RATIO, **safe(threshold="Threshold")},
    "changes": {
        **safe(earliest="Not before", latest="Alarm in"),
        "misfit": _RATIO,
        "p_value": Column("P-value", "safe", help="Allows for the whole scan"),
    },
    "scan": safe(stretch="Stretch", window="Window", rank="Rank", first="Tested from"),
}


def _bases(series: np.ndarray, starts: np.ndarray, base: int, window: int, rank: int) -> np.ndarray:
    """The leading eigenvectors of the stretches that begin at `starts`."""
    windows = sliding_window_view(series, window)[starts[:, None] + np.arange(base - window + 1)]
    return np.linalg.eigh(windows.mT @ windows)[1][..., -rank:]


def heterogeneity(
    series: np.ndarray, starts: np.ndarray, base: int, test: int, window: int, rank: int
) -> np.ndarray:
    """A row for each test stretch, and a column for each base that begins at `starts`."""
    windows, count = np.ascontiguousarray(sliding_window_view(series, window)), test - window + 1

    def by_stretch(rows: np.ndarray) -> np.ndarray:
        running = np.cumsum(np.append(0, (rows**2).sum(axis=1)))
        return running[count:] - running[:-count]

    inside = [by_stretch(windows @ basis) for basis in _bases(series, starts, base, window, rank)]
    return np.asarray((1 - np.array(inside) / by_stretch(windows).clip(1e-300)).T.clip(0))


def misfit(series: np.ndarray, stretch: int, rank: int) -> np.ndarray:
    """For each stretch but the first: what an earlier one's structure leaves of it, relative to
    what it leaves of its own. The base moves up every quarter of a stretch."""
    window, step = stretch // 2, stretch // 4
    count, tests = stretch - window + 1, len(series) - 2 * stretch + 1
    starts = np.arange(0, tests, step)
    padded = sliding_window_view(np.pad(series, (0, step)), window)
    windows = padded[starts[:, None] + np.arange(stretch + step - 1 + count)]
    bases = _bases(series, starts, stretch, window, rank)
    outside = np.cumsum(((windows - windows @ bases @ bases.mT) ** 2).sum(axis=2), axis=1)
    ahead = outside[:, stretch - 1 + count :] - outside[:, stretch - 1 : -count]
    exact = 1e-12 * count * window * series.var() + 1e-300
    return np.asarray(((ahead + exact) / (outside[:, count - 1, None] + exact)).ravel()[:tests])


class Unchanging(NamedTuple):
    """A series without change: `steady`, plus noise from an AR `polynomial` and its `shocks`."""

    steady: np.ndarray
    polynomial: np.ndarray
    shocks: np.ndarray


def _largest_misfits(
    rng: np.random.Generator,
    count: int,
    null: Unchanging,
    known: np.ndarray,
    stretch: int,
    rank: int,
) -> np.ndarray:
    shocks = rng.choice(null.shocks, (count, RUN_IN + len(null.steady)))
    samples = null.steady + known * lfilter([1], null.polynomial, shocks)[:, RUN_IN:]
    tested = _comparable(known, stretch)
    return np.array([misfit(sample, stretch, rank)[tested].max() for sample in samples])


def _comparable(known: np.ndarray, stretch: int) -> np.ndarray:
    """Which test stretches are about as full as their bases. Filled points have no noise."""
    shares = np.convolve(known, np.ones(stretch) / stretch, "valid")
    tests = np.arange(len(known) - 2 * stretch + 1)
    base, test = shares[tests - tests % (stretch // 4)], shares[tests + stretch]
    return np.asarray((np.abs(base - test) <= 0.1) & (np.minimum(base, test) >= 0.6))


def _without_change(series: np.ndarray, known: np.ndarray) -> Unchanging:
    """The model of the whole series or, where a change has spoilt its fit, of the better half."""
    half = len(series) // 2
    whole = _modelled(series, known, len(series))
    if min(known[:half].sum(), known[half:].sum()) < 40:
        return whole
    halves = (_modelled(series[part], known[part], len(series)) for part in np.s_[:half, half:])
    better = min(halves, key=lambda each: each.shocks.var())
    return better if better.shocks.var() < whole.shocks.var() * (1 - 2 / np.sqrt(half)) else whole


def _modelled(series: np.ndarray, known: np.ndarray, span: int) -> Unchanging:
    """A line, the cycles that stand out, and AR noise for the rest, over `span` periods."""
    length, time = len(series), np.arange(span)
    design = np.vander(time / length, 2)
    frequencies = fft.rfftfreq(FINER * length)[2 * FINER :]
    while True:
        steady = design @ np.linalg.lstsq(design[:length], series)[0]
        rest = series - steady[:length]
        power = np.abs(fft.rfft(rest, FINER * length)[2 * FINER :]) ** 2 / length
        excess = power / background(rest).power(frequencies)
        if excess.max() <= np.log(length) + 4 or design.shape[1] >= min(25, length // 4):
            break
        angles = 2 * np.pi * frequencies[excess.argmax()] * time
        design = np.column_stack([design, np.cos(angles), np.sin(angles)])
    lagged = autocovariances(rest, min(AR_ORDER, length // 24))
    polynomial = np.append(1, -np.linalg.lstsq(toeplitz(lagged[:-1]), lagged[1:])[0])
    shocks = np.convolve(rest, polynomial, "valid")[known[len(polynomial) - 1 :]]
    return Unchanging(steady, polynomial, shocks * np.sqrt(length / (length - design.shape[1])))


def _plan(model: Model) -> tuple[int, int]:
    """The stretch and the rank."""
    signal, settings = model.signal, model.settings
    if not 24 <= signal.length <= MOST_PERIODS:
        raise InputError(
            f"Change points need from 24 to {MOST_PERIODS:,} periods, and there are "
            f"{signal.length:,}." + " Narrow it with From and To." * (signal.length > 24),
            "start",
        )
    seasons = int(2 * signal.season) if signal.season and signal.season <= 60 else 112
    usual = np.clip(max(seasons, 24) if signal.season else signal.length // 4, 8, 112)
    if (stretch := settings.stretch or int(min(usual, signal.length // 3))) > signal.length // 3:
        raise InputError(f"Choose a stretch of {signal.length // 3} or less.", "stretch")
    if (settings.change_rank or 0) > (most := stretch // 4):
        raise InputError(f"With a stretch of {stretch}, choose {most} or less.", "change_rank")
    series = model.values[settings.focus - 1]
    starts = np.linspace(0, signal.length - stretch, 9).astype(int)
    fits = (decompose(series[None, at : at + stretch], stretch // 2, most + 1) for at in starts)
    return stretch, settings.change_rank or min(
        most, int(np.median([fit.above_noise(most) for fit in fits]))
    )


def compute(model: Model, runner: Runner) -> Arrays:
    settings, series = model.settings, model.values[model.settings.focus - 1]
    stretch, rank = _plan(model)
    known = ~model.signal.missing[settings.focus - 1]
    if not (tested := _comparable(known, stretch)).any():
        raise InputError("The gaps leave no two stretches that can be compared.", "stretch")
    null = (_without_change(series, known), known, stretch, rank)
    starts = range(0, settings.replicates, PER_CHUNK)
    chunks = [
        (
            stream(settings.seed, "no change", start),
            min(PER_CHUNK, settings.replicates - start),
            *null,
        )
        for start in starts
    ]
    parts = runner.gather(_largest_misfits, chunks, "Simulating series without change")
    shown = np.arange(0, len(series) - stretch + 1, 1 + (len(series) - stretch) // MOST_SHOWN)
    return {
        "plan": np.array([stretch, stretch // 2, rank]),
        "misfit": np.where(tested, misfit(series, stretch, rank), np.nan),
        "largest": np.concatenate(parts),
        "shown": shown,
        "matrix": heterogeneity(series, shown, stretch, stretch, stretch // 2, rank)[shown],
    }


def tables(model: Model, arrays: Arrays) -> Result[SsaSettings]:
    axis, stretch, found = model.signal.panel.axis, int(arrays["plan"][0]), arrays["misfit"]
    threshold, times = critical_value(arrays["largest"], model.settings.level), axis.values()
    # One change keeps the alarm up while it passes through the test stretch and the base.
    alarms = np.flatnonzero(found > threshold)
    episodes = (
        np.split(alarms, np.flatnonzero(np.diff(alarms) > stretch) + 1) if len(alarms) else []
    )
    rows = [
        (
            *(axis.label(each[0] + stretch), axis.label(each[0] + 2 * stretch - 1)),
            *(found[each].max(), float(monte_carlo_p(found[each].max(), arrays["largest"]))),
        )
        for each in episodes
    ]
    test, base = np.meshgrid(times[arrays["shown"]], times[arrays["shown"]], indexing="ij")
    matrix = {"test": test.ravel(), "base": base.ravel(), "heterogeneity": arrays["matrix"].ravel()}
    detection = {"time": times[2 * stretch - 1 :], "misfit": found, "threshold": threshold}
    makers = {
        "heterogeneity": partial(pd.DataFrame, matrix),
        "detection": partial(pd.DataFrame, detection),
        "changes": partial(pd.DataFrame, rows, columns=list(SCHEMA["changes"])),
        "scan": partial(
            pd.DataFrame, [(*arrays["plan"], axis.label(stretch))], columns=list(SCHEMA["scan"])
        ),
    }
    return report.result(model, makers, SCHEMA, [])
