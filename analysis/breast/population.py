"""The women who are simulated: their numbers by cohort and age, and their use of screening."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.breast.inputs import AGES, Inputs
from analysis.breast.kernel import CYCLES, LEVELS, Women
from analysis.breast.settings import Constants

LIFE = np.arange(CYCLES + 1)
"""The cycles of life. The last stands for all that comes after age 99."""

# Participants are annual (40%), biennial (35%) or irregular (25%), in any phase.
HABITS = np.repeat(
    [0x5555, 0xAAAA, 0x1111, 0x2222, 0x4444, 0x8888, 0xFFFF], [16, 16, 7, 7, 7, 7, 20]
)
CHANCES = np.where(HABITS == 0xFFFF, 0.1, 1.0)
RANKS = 64  # levels of a woman's readiness to be screened
IN_TWO_YEARS = 0.75 + 0.25 * (1 - 0.9**4)

# Years since a diagnosis of distant disease in 1975-79, and cause-specific survival (SEER 9).
DISTANT_SURVIVAL = {
    0: 1.0, 1: 0.6, 2: 0.4158, 3: 0.3033, 4: 0.2339, 5: 0.1886,
    7: 0.1396, 10: 0.1043, 15: 0.0789, 20: 0.0711, 25: 0.0688,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Screening:
    """The `share` of women who take part, by cohort and cycle of life, and how they attend."""

    share: np.ndarray
    habits: np.ndarray
    chances: np.ndarray

    @classmethod
    def historical(cls, inputs: Inputs, constants: Constants, times: np.ndarray) -> Self:
        groups = np.append(np.repeat(inputs.screening.groups(), 2), -1)
        use = inputs.screening.at(times, before=0) / 100
        own = np.take_along_axis(use, np.broadcast_to(groups, times.shape)[None], 0)[0]
        share = np.minimum(1, constants.true_use * own * (groups >= 0) / IN_TWO_YEARS)
        return cls(share, HABITS, CHANCES)

    @classmethod
    def regular(cls, first_age: int, last_age: int, interval: int, attendance: float) -> Self:
        """For one cohort: a mammogram in the first half of those years of age."""
        share = np.zeros((1, len(LIFE)))
        share[0, 2 * (np.arange(first_age, last_age + 1, interval) - AGES[0])] = attendance
        return cls(share, np.array([0xFFFF]), np.ones(1))

    def mammograms(self) -> np.ndarray:
        """The expected number for a woman in each cycle."""
        return self.share * np.mean(np.bitwise_count(self.habits) / 16 * self.chances)


@dataclass(frozen=True, eq=False)
class Cohorts:
    """Yearly birth cohorts. Tables are by cohort and cycle of life."""

    times: np.ndarray  # the middle of the cycle
    alive: np.ndarray  # the share of 20-year-olds who reach its start

    @classmethod
    def of(cls, inputs: Inputs, first_year: int, last_year: int) -> Self:
        """Those who turn 20 from `first_year` to `last_year`."""
        entry = np.arange(first_year, last_year + 1)
        years = np.arange(first_year, last_year + len(AGES)) + 0.5
        grouped = np.log(np.maximum(inputs.deaths.at(years), 1e-3) / 1e5)
        by_age = _extended(AGES + 0.5, inputs.deaths.middles, grouped)
        ages = LIFE[:-1] // 2
        hazard = np.exp(by_age[ages, (entry - first_year)[:, None] + ages])
        alive = np.exp(-np.cumsum(np.pad(hazard, ((0, 0), (1, 0))), axis=1) / 2)
        return cls(entry[:, None] + LIFE / 2 + 0.25, alive * (LIFE < CYCLES))

    def women(self, screening: Screening, slot: np.ndarray, census_year: int) -> Women:
        """As the kernel takes them. Survivors are counted at the end of `census_year`."""
        years, survival = np.array(list(DISTANT_SURVIVAL.items())).T
        to_death = np.interp(-np.log(LEVELS), -np.log(survival), years, right=CYCLES)
        census = np.minimum((self.times < census_year + 1).sum(axis=1), CYCLES)
        return Women(
            float(self.times[0, 0] - 0.25),
            _by_place(self.alive).ravel().astype(np.float32),
            _by_place(slot).ravel().astype(np.uint16),
            (256 * np.arange(len(census)) + census).astype(np.uint16),
            _invited(screening.share),
            screening.habits.astype(np.uint16),
            screening.chances.astype(np.float32),
            np.rint(2 * to_death).astype(np.uint16),
        )


def _by_place(table: np.ndarray) -> np.ndarray:
    return np.pad(table, ((0, 0), (0, 256 - len(LIFE))))


def _invited(share: np.ndarray) -> np.ndarray:
    """A woman takes part while her rank is below the share. Each cohort's ranks are evenly
    spaced from a start of its own, so that their rounding cancels."""
    count = RANKS if len(share) > 1 else 1000
    starts = (0.5 + np.arange(len(share)) * (5**0.5 - 1) / 2) % 1
    ranks = (starts[:, None] + np.arange(count)) / count
    taking_part = _by_place(share)[:, None] > ranks[..., None]
    bits = np.packbits(taking_part, axis=2, bitorder="little").view("<u2").astype(np.uint32)
    pairs = bits | np.roll(bits, -1, axis=2) << 16
    return np.ascontiguousarray(pairs.transpose(0, 2, 1).reshape(-1, count))


def _extended(ages: np.ndarray, middles: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Rows of `values` interpolated between `middles`, and carried on straight past the last."""
    if len(middles) == 1:
        return values[np.zeros(len(ages), int)]
    below = np.clip(np.searchsorted(middles, ages) - 1, 0, len(middles) - 2)
    part = np.maximum(0, (ages - middles[below]) / np.diff(middles)[below])[:, None]
    return (1 - part) * values[below] + part * values[below + 1]
