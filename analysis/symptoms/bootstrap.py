"""Tests of a latent class model against samples drawn from it."""

import numpy as np

from analysis.chunks import Runner, stream
from analysis.symptoms.latent import SAME, Latent, Search, refit, try_starts
from analysis.symptoms.patterns import Patterns

DRAWN, FINISHED = 64, 8
RETRIES = 3


def likelihood_ratios(
    null: Latent, starts: int | None, samples: int, seed: int, runner: Runner
) -> np.ndarray:
    """2 (LL of one more class − LL) in samples from `null` (McLachlan 1987).

    A sample whose larger model stays below the smaller has failed, and gives infinity,
    which can only raise the p-value.
    """
    stage = f"likelihood ratio {null.classes}"
    chunks = [(stream(seed, stage, block), null, starts) for block in range(samples)]
    doing = f"Testing {null.classes + 1} classes against {null.classes}"
    return np.array(runner.gather(_likelihood_ratio, chunks, doing))


def _likelihood_ratio(rng: np.random.Generator, null: Latent, starts: int | None) -> float:
    sample = null.simulate(rng)
    sizes = (starts, starts) if starts else (DRAWN, FINISHED)
    smaller = try_starts(rng, sample, null.classes, *(sizes if null.classes > 1 else (1, 1)))
    parts = []
    for _ in range(RETRIES):
        parts.append(try_starts(rng, sample, null.classes + 1, *sizes))
        if (gain := Search.joined(parts).best - smaller.best) > -SAME:
            return 2 * max(gain, 0)
    return np.inf


def residuals(latent: Latent) -> np.ndarray:
    """The bivariate residual of each pair of items, in the order of `np.triu_indices`.

    It is Pearson's X² between the pair's table and the model's, per degree of freedom.
    """
    patterns = latent.patterns
    observed, item = patterns.pairs(), patterns.item
    both = _by_pair(patterns, observed)[np.ix_(item, item)]
    expected = both * ((latent.probabilities * latent.shares) @ latent.probabilities.T)
    pearson = _by_pair(patterns, (observed - expected) ** 2 / np.maximum(expected, 1e-300))
    freedom = np.outer(patterns.levels - 1, patterns.levels - 1)
    return (pearson / freedom)[np.triu_indices(len(freedom), 1)]


def null_residuals(latent: Latent, samples: int, seed: int, runner: Runner) -> np.ndarray:
    """`residuals` in samples from the model, each refitted (Oberski and others 2013)."""
    chunks = [(stream(seed, "residuals", block), latent) for block in range(samples)]
    return np.array(runner.gather(_null_residuals, chunks, "Simulating from the model"))


def _null_residuals(rng: np.random.Generator, latent: Latent) -> np.ndarray:
    return residuals(refit(latent.simulate(rng), latent.model))


def _by_pair(patterns: Patterns, cells: np.ndarray) -> np.ndarray:
    starts = patterns.edges[:-1]
    return np.add.reduceat(np.add.reduceat(cells, starts), starts, axis=1)
