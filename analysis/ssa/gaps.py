"""Filling gaps from the structure of the rest of a series."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analysis.chunks import Runner
from analysis.errors import InputError, counted
from analysis.method import Arrays
from analysis.results import Caution
from analysis.ssa import continuation
from analysis.ssa.decomposition import Decomposition, decompose
from analysis.ssa.settings import SsaSettings
from analysis.ssa.signal import Signal
from analysis.ssa.trajectory import Trajectory

MOST_ROUNDS = 3_000
SETTLED = 1e-9  # of the spread of the values
USUAL_WINDOW, USUAL_RANK = 200, 5  # at most


def fill(signal: Signal, settings: SsaSettings, runner: Runner) -> Arrays:
    """`filled` holds the values for `signal.missing`; `filling` the window and rank used."""
    if not signal.missing.any():
        return {}
    values, window = signal.values, _window(signal, settings)
    joined = np.array([interpolated(row) for row in values])
    rank = settings.fill_rank or decompose(joined, window, USUAL_RANK + 2).above_noise(USUAL_RANK)
    if rank >= (most := min(window, signal.length - window + 1)):
        raise InputError(f"With a window of {window}, choose a rank below {most}.", "fill_rank")
    if settings.fill == "iterative":
        filled = _iterative(values, window, rank, runner)
    else:
        trajectory = Trajectory(values, (1, window))
        if trajectory.columns < 2 * rank:
            raise _unworkable(f"too few windows of {window} are without a gap")
        found = Decomposition.of(trajectory, rank)
        by_row = _sequential if settings.fill == "sequential" else _simultaneous
        try:
            filled = np.array([by_row(row, found) for row in values])
        except continuation.Upright:
            filled = values
        if np.isnan(filled).any():
            raise _unworkable(f"with a window of {window} some are too long or too close")
    return {"filled": filled[signal.missing], "filling": np.array([window, rank])}


def completed(signal: Signal, arrays: Arrays, settings: SsaSettings) -> np.ndarray:
    """The values on the working scale, gaps filled."""
    if "filled" not in arrays:
        return signal.values
    values = signal.values.copy()
    values[signal.missing] = arrays["filled"]
    floor = signal.never_negative and settings.negative == "floor"
    return np.where(signal.missing & floor, np.maximum(values, signal.zero), values)


def account(signal: Signal, arrays: Arrays) -> list[str]:
    if "filled" not in arrays:
        return []
    (window, rank), gaps = arrays["filling"], int(signal.missing.sum())
    first = signal.panel.axis.label(int(signal.missing.any(axis=0).argmax()))
    return [
        Caution(
            f"{counted(gaps, 'missing value')} ({gaps / signal.missing.size:.1%}, the first in "
            f"{first}) filled by SSA with window {window} and rank {rank}, not taken as zero. "
            "Filled points are smoother than real ones, cannot show an outbreak, and lean high "
            "where a count was suppressed for being small."
        )
    ]


def interpolated(row: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(row))
    return np.asarray(np.interp(np.arange(len(row)), known, row[known]))


def _runs(row: np.ndarray) -> np.ndarray:
    """The start and the end of each run of NaN."""
    return np.flatnonzero(np.diff(np.isnan(row), prepend=False, append=False)).reshape(-1, 2)


def _window(signal: Signal, settings: SsaSettings) -> int:
    if settings.fill_window:
        return signal.window(settings.fill_window, "fill_window")
    longest = max(np.diff(_runs(row)).max(initial=0) for row in signal.values)
    usual = min(USUAL_WINDOW, int(2 * signal.season) if signal.season else signal.length // 4)
    return int(np.clip(max(usual, min(3 * longest, 1_000)), 3, signal.length // 2))


def _unworkable(reason: str) -> InputError:
    return InputError(
        f"The gaps cannot be filled this way: {reason}. Fill them iteratively.", "fill"
    )


def _iterative(values: np.ndarray, window: int, rank: int, runner: Runner) -> np.ndarray:
    """Start from the mean, and replace the gaps by the reconstruction until they settle."""
    missing, spread = np.isnan(values), np.nanstd(values)
    filled = np.where(missing, np.nanmean(values, axis=1, keepdims=True), values)
    for _ in range(MOST_ROUNDS):
        again = decompose(filled, window, rank).rebuilt(range(rank))[missing]
        change = np.abs(again - filled[missing]).max() / spread
        filled[missing] = again
        if change < SETTLED:
            return filled
        runner.progress(float(np.clip(np.log(change) / np.log(SETTLED), 0, 1)) / 2, "Filling gaps")
    if change < 1e-4:
        return filled
    raise InputError(
        f"The filled values do not settle with window {window} and rank {rank}. Try rank "
        f"{max(1, min(rank - 2, 3))}, or a stretch with shorter gaps.",
        "fill_rank",
    )


def _sequential(row: np.ndarray, found: Decomposition) -> np.ndarray:
    """Forecast into each gap from both sides, and fade from one forecast to the other."""
    forwards, backwards = map(continuation.recurrence, (found.left, found.left[:, ::-1]))
    filled = row.copy()
    for start, end in _runs(row).tolist():
        sides = [
            continuation.recur(weights, past[None], end - start)[0]
            if len(past) >= len(weights)
            else np.full(end - start, np.nan)
            for weights, past in ((forwards, filled[:start]), (backwards, row[end:][::-1]))
        ]
        early, late = sides[0], sides[1][::-1]
        fade = np.linspace(0, 1, end - start) if end - start > 1 else 0.5
        both = (1 - fade) * early + fade * late
        filled[start:end] = np.where(np.isnan(late), early, np.where(np.isnan(early), late, both))
    return filled


def _simultaneous(row: np.ndarray, found: Decomposition) -> np.ndarray:
    """Fit the eigenvectors to what each window has, and average what they give for its gaps."""
    basis, sums, counts = found.left, np.zeros(len(row)), np.zeros(len(row))
    windows = sliding_window_view(row, basis.shape[1])
    for start in np.flatnonzero(np.convolve(np.isnan(row), np.ones(basis.shape[1]), "valid")):
        gaps = np.isnan(windows[start])
        fit, _, rank, _ = np.linalg.lstsq(basis[:, ~gaps].T, windows[start, ~gaps], rcond=1e-4)
        if rank == len(basis):
            sums[start + np.flatnonzero(gaps)] += fit @ basis[:, gaps]
            counts[start + np.flatnonzero(gaps)] += 1
    return np.where(np.isnan(row), sums / np.where(counts, counts, np.nan), row)
