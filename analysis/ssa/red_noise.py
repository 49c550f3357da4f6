"""Monte Carlo SSA: which frequencies hold more than red noise would give them?

The windows of the series are projected on tapered sinusoids, which are nearly the eigenvectors
of red noise. Projecting on the series' own eigenvectors, as the first form of the test did,
favours it. Each frequency is judged against the surrogates' largest excess over all of them.

References
----------
Allen and Smith (1996). Monte Carlo SSA: detecting irregular oscillations in the presence of
colored noise. Journal of Climate 9, 3373-3404.
Golyandina. Detection of signals by Monte Carlo singular spectrum analysis: multiple testing.
arXiv:1903.01485.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import fft
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.signal import detrend, lfilter

from analysis.chunks import Runner, stream
from analysis.errors import InputError
from analysis.inference import critical_value, monte_carlo_p
from analysis.method import Arrays
from analysis.results import Column, Result, Schema, safe
from analysis.ssa import report
from analysis.ssa.model import Model
from analysis.ssa.residuals import autocovariances
from analysis.ssa.settings import SsaSettings

LONGEST_WINDOW = 20_000
SLOWEST = 2  # the first j of the frequencies j / 2L that are tested: a cycle as long as the window
_COEFFICIENTS = np.tanh(np.linspace(-2, 4.4, 65))[:, None]
_WHITE_PARTS = np.append(0, np.geomspace(0.1, 300, 12))[:, None, None]  # variance, to the shocks'
VALUES_PER_CHUNK = 200_000
MAX_STORED = 20_000_000

_P = Column("P-value", "safe", help="Allows for having tried every frequency")
SCHEMA: Schema = {
    "frequencies": {
        **safe(frequency="Frequency", period="Period", power="Power"),
        **safe(typical="Typical of red noise", threshold="Threshold"),
        "p_value": _P,
    },
    "peaks": {**safe(period="Period"), "ratio": Column("Times red noise", "safe"), "p_value": _P},
    "noise": safe(coefficient="AR(1) coefficient", shock="Its shocks", white="White noise"),
}


def red_noise(rng: np.random.Generator, coefficient: float, shape: tuple[int, int]) -> np.ndarray:
    """Stationary AR(1) series with innovations of variance 1."""
    shocks = rng.standard_normal(shape)
    shocks[:, 0] /= np.sqrt(1 - coefficient**2)
    return np.asarray(lfilter([1], [1, -coefficient], shocks))


class Background(NamedTuple):
    """AR(1) noise with shocks of size `shock`, plus white noise of size `white`."""

    coefficient: float
    shock: float
    white: float

    def power(self, frequencies: np.ndarray) -> np.ndarray:
        bend = 1 + self.coefficient**2 - 2 * self.coefficient * np.cos(2 * np.pi * frequencies)
        return np.asarray(self.shock**2 / bend + self.white**2)


def background(series: np.ndarray) -> Background:
    """The noise beneath a series' peaks, by Whittle's fit.

    Left in, a strong cycle would tilt the noise. Without the white part, a slow drift would
    push it down at short periods. Either would make other frequencies look significant.
    """
    length = len(series)
    power = np.abs(fft.rfft(series))[2:] ** 2 / length + 1e-14 * series.var() + 1e-300
    frequencies, kept = fft.rfftfreq(length)[2:], np.ones(len(power), bool)
    # The fit works on means over bands, which are single frequencies in all but long series.
    band = np.geomspace(1, len(power) + 1, 600).searchsorted(np.arange(1, len(power) + 1), "right")
    for _ in range(8):
        counts = np.bincount(band[kept])
        means, centres = (
            np.bincount(band[kept], each[kept])[counts > 0] / counts[counts > 0]
            for each in (power, frequencies)
        )
        weights = counts[counts > 0] / counts.sum()
        red = 1 / (1 + _COEFFICIENTS**2 - 2 * _COEFFICIENTS * np.cos(2 * np.pi * centres))
        shapes = red + _WHITE_PARTS * (_COEFFICIENTS > 0)
        scales = (means / shapes) @ weights
        white, at = np.unravel_index(
            (np.log(scales) + np.log(shapes) @ weights).argmin(), scales.shape
        )
        coefficient, shock = float(_COEFFICIENTS[at, 0]), float(np.sqrt(scales[white, at]))
        found = Background(
            coefficient,
            shock,
            shock * float(np.sqrt(_WHITE_PARTS[white, 0, 0])) * (coefficient > 0),
        )
        peaks = power > (np.log(length) + 3) * found.power(frequencies)
        narrowed = kept & (np.convolve(peaks, np.ones(3))[1:-1] == 0)
        if narrowed.sum() == kept.sum() or narrowed.mean() < 0.5:
            break
        kept = narrowed
    return found


def _powers(series: np.ndarray, window: int) -> np.ndarray:
    """The mean squared projection of the windows on a tapered sinusoid at each j / 2L."""
    taper = autocovariances(np.hanning(window + 2)[1:-1], window)
    tapered = autocovariances(detrend(series), window) * taper / taper[0]
    return np.asarray(fft.dct(tapered, 1).clip(0))


def _surrogates(
    rng: np.random.Generator,
    shape: tuple[int, int],
    noise: Background,
    envelope: np.ndarray,
    window: int,
) -> np.ndarray:
    series = noise.shock * red_noise(rng, noise.coefficient, shape)
    return _powers(envelope * (series + noise.white * rng.standard_normal(shape)), window)


def compute(model: Model, runner: Runner) -> Arrays:
    settings, series = model.settings, model.values[model.settings.focus - 1]
    window = int(np.clip(model.window, 4, min(LONGEST_WINDOW, len(series) // 2)))
    if settings.replicates > (most := MAX_STORED // window):
        raise InputError(f"With this window the limit is {most:,} replicates.", "replicates")
    noise = background(detrend(series))
    # Noise that grows or shrinks over time, as that of counts does, varies more in its spectrum.
    local = uniform_filter1d(np.pad(np.diff(series, 2), 1, "edge") ** 2, max(12, len(series) // 5))
    envelope = np.sqrt(local.clip(0) / max(local.mean(), 1e-300) + 1e-6)
    size = max(1, VALUES_PER_CHUNK // len(series))
    starts = range(0, settings.replicates, size)
    chunks = [
        (
            stream(settings.seed, "red noise", start),
            (min(size, settings.replicates - start), len(series)),
            noise,
            envelope,
            window,
        )
        for start in starts
    ]
    parts = runner.gather(_surrogates, chunks, "Simulating red noise")
    # Cube roots of such sums of squares are nearly normal, so frequencies become comparable.
    own = _powers(series, window)
    roots = np.cbrt(np.vstack([own, *parts])[:, SLOWEST:])
    # A strong peak of the series itself must not widen the yardstick.
    centre, spread = roots[1:].mean(axis=0), roots[1:].std(axis=0)
    excess, count = (roots - centre) / spread, settings.replicates
    # So each surrogate too is measured by the others alone.
    largest = excess[1:].max(axis=1)
    largest *= np.sqrt(count / (count - 1 - largest**2).clip(1e-9))
    return {
        "power": own,
        "typical": np.array([centre, spread]),
        "excess": excess[0],
        "largest": largest,
        "noise": np.array(noise),
    }


def _peaks(power: np.ndarray, table: pd.DataFrame, level: float, share: float) -> pd.DataFrame:
    """Significant tops that also stand out from their surroundings, and from what stronger ones
    spill. `power` starts at j = 0; the window is `share` of the series."""
    ratio = (table["power"] / table["typical"]).to_numpy()
    around = median_filter(ratio, 33, mode="mirror").clip(1) * table["threshold"] / table["typical"]
    turns = np.flatnonzero(np.diff(np.sign(np.diff(power, prepend=0, append=0))) < 0)
    rows = []
    for j in turns[turns >= SLOWEST].tolist():
        at = j - SLOWEST
        if table["p_value"].iat[at] <= level and ratio[at] > 0.8 * around[at]:
            stronger = turns[power[turns] > power[j]]
            apart = np.maximum(np.abs(stronger - j) / 2, 1.5)
            spilt = power[stronger] @ ((1 / (apart**2 - 1) ** 2 + share) / (np.pi * apart) ** 2)
            rows += [at] * bool(power[j] > 3 * spilt)
    peaks = table.assign(ratio=ratio).iloc[rows].sort_values("power", ascending=False)
    return peaks[list(SCHEMA["peaks"])].reset_index(drop=True)


def tables(model: Model, arrays: Arrays) -> Result[SsaSettings]:
    (centre, spread), power, level = arrays["typical"], arrays["power"], model.settings.level
    window, size = len(power) - 1, model.signal.sizes[model.settings.focus - 1, 0]
    frequency = np.arange(SLOWEST, window + 1) / (2 * window)
    table = pd.DataFrame(
        {
            "frequency": frequency,
            "period": 1 / frequency,
            "power": power[SLOWEST:] * size**2,
            "typical": centre**3 * size**2,
            "threshold": (centre + critical_value(arrays["largest"], level) * spread) ** 3
            * size**2,
            "p_value": monte_carlo_p(arrays["excess"], arrays["largest"]),
        }
    )
    noise = [arrays["noise"] * [1, size, size]]
    makers = {
        "frequencies": table.copy,
        "peaks": partial(_peaks, power, table, level, window / model.signal.length),
        "noise": partial(pd.DataFrame, noise, columns=list(SCHEMA["noise"])),
    }
    return report.result(model, makers, SCHEMA, [])
