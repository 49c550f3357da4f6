"""The focused statistics, on rings of areas at one distance from the site, nearest first."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, xlogy

EXCESSES = np.geomspace(0.01, 300, 28)  # Diggle's α, where the test looks for its best fit
REACHES = 20  # and how many values of 1/√β


@dataclass(frozen=True, eq=False)
class Rings:
    """`ring` is each area's; the others are by ring. `people` is for cases and controls only.

    `floor` is the least distance that a weight of 1/d is given.
    """

    ring: np.ndarray
    distance: np.ndarray
    expected: np.ndarray
    people: np.ndarray | None
    floor: float
    radii: np.ndarray

    def counts(self, maps: np.ndarray) -> np.ndarray:
        areas = np.arange(len(self.ring))
        return sparse.csr_array((np.ones(len(areas)), (self.ring, areas))) @ maps

    @cached_property
    def exposure(self) -> np.ndarray:
        """Lawson and Waller's 1/d, centred and scaled so that its sum over the cases is their z."""
        weights, total = 1 / np.maximum(self.distance, self.floor), self.expected.sum()
        weights -= weights @ self.expected / total
        variance = weights**2 @ self.expected
        if self.people is not None:
            variance *= (self.people.sum() - total) / (self.people.sum() - 1)
        return weights / (np.sqrt(variance) or np.inf)

    @cached_property
    def linear(self) -> np.ndarray:
        """The weights of the cut-offs, of Lawson-Waller and of Bithell, whose ties share theirs."""
        areas = np.bincount(self.ring)
        ranks = (
            np.add.reduceat(1 / np.arange(1, len(self.ring) + 1), np.cumsum(areas) - areas) / areas
        )
        return np.vstack([self.distance <= self.radii[:, None] * (1 + 1e-9), self.exposure, ranks])

    def log_risk(self, excess: np.ndarray | float, reach: float) -> np.ndarray:
        """Diggle's log(1 + α exp(−βd²)), with β = 1/reach²."""
        return np.log1p(
            np.multiply.outer(excess, np.exp(-((self.distance / reach) ** 2).clip(max=80)))
        )

    def baseline(self, log_risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part of the log-likelihood ratio that the total fixes, and the best log ρ."""
        total = self.expected.sum()
        level = -np.log(np.exp(log_risk) @ self.expected / total)
        if self.people is None:
            return total * level, level
        share = total / self.people.sum()
        level = level + np.log(share / (1 - share))
        for _ in range(50):
            chance = expit(level[..., None] + log_risk)
            step = (total - chance @ self.people) / ((chance * (1 - chance)) @ self.people)
            level = level + step.clip(-2, 2)
            if np.abs(step).max() < 1e-9:
                break
        null = xlogy(total, share) + xlogy(self.people.sum() - total, 1 - share)
        return total * level - np.logaddexp(
            0, level[..., None] + log_risk
        ) @ self.people - null, level

    @property
    def reaches(self) -> np.ndarray:
        return np.geomspace(max(self.distance[0], self.floor), self.distance[-1], REACHES)


def statistics(rings: Rings, counts: np.ndarray) -> np.ndarray:
    """Chunk: the cut-offs, Stone's two, Lawson-Waller and Bithell, from counts by ring and map."""
    *within, score, ranks = rings.linear @ counts
    return np.vstack(
        [*within, _stone(np.ascontiguousarray(counts.T), rings.expected), score, ranks]
    )


def diggle_grid(rings: Rings, counts: np.ndarray, reach: float) -> np.ndarray:
    """Chunk: each map's best deviance at one β. The likelihood is linear in the counts."""
    log_risk = rings.log_risk(EXCESSES, reach)
    scaled = counts * (rings.expected.sum() / counts.sum(axis=0))
    return 2 * (log_risk @ scaled + rings.baseline(log_risk)[0][:, None]).max(axis=0).clip(0)


def diggle_fit(rings: Rings, counts: np.ndarray) -> tuple[float, float, float, float]:
    """The deviance, α, β and ρ at the maximum nearest to the best of the grid."""

    def deviance(excess: np.ndarray | float, reach: float) -> np.ndarray:
        log_risk = rings.log_risk(excess, reach)
        return 2 * (log_risk @ counts + rings.baseline(log_risk)[0])

    grid = np.array([deviance(EXCESSES, reach) for reach in rings.reaches])
    row, column = np.unravel_index(grid.argmax(), grid.shape)
    found = minimize(
        lambda logs: -deviance(*np.exp(logs)),
        np.log([EXCESSES[column], rings.reaches[row]]),
        bounds=np.log([(1e-6, 1e4), rings.reaches[[0, -1]] * [0.5, 1]]),
    )
    excess, reach = np.exp(found.x) * [found.fun < -1e-9, 1]
    level = rings.baseline(rings.log_risk(excess, reach))[1]
    return max(-float(found.fun), 0), excess, reach**-2, float(np.exp(level))


@njit(cache=True, nogil=True)
def _stone(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each map (row), the largest cumulative ratio, and Σ c log θ with θ falling outwards."""
    found = np.zeros((2, len(counts)))
    cases, size = np.empty(len(expected)), np.empty(len(expected))
    for m, row in enumerate(counts):
        top = -1
        for ring in range(len(expected)):
            top += 1
            cases[top], size[top] = row[ring], expected[ring]
            while top and cases[top] * size[top - 1] >= cases[top - 1] * size[top]:
                cases[top - 1] += cases[top]
                size[top - 1] += size[top]
                top -= 1
        found[0, m], overall = cases[0] / size[0], row.sum() / expected.sum()
        for step in range(top + 1):
            if cases[step] > 0:
                found[1, m] += cases[step] * np.log(cases[step] / size[step] / overall)
    return found
