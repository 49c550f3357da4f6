"""The latent class model, and the search for its best fit.

P(y) = Σ_k π_k Π_j ρ_jk(y_j), over the items that were answered.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from analysis.chunks import Runner, stream
from analysis.errors import InputError, counted
from analysis.symptoms import em
from analysis.symptoms.patterns import Patterns

SCREENING, FINISHING = 6, 2000  # cycles of three EM steps
SAME = 0.01  # log-likelihoods this close are taken for one optimum
# Up to so many patterns: the rounds, the chunks in each, and a chunk's starts drawn and finished.
PLANS = {
    1000: (3, 4, 128, 16),
    4000: (3, 2, 128, 16),
    15_000: (2, 2, 64, 8),
    math.inf: (1, 2, 32, 8),
}
PATTERN_CYCLES = 20_000_000  # surplus classes crawl, so by default large tables stop sooner


@dataclass(frozen=True, eq=False)
class Latent:
    """A model, laid out as in `em`, and the patterns that it describes."""

    patterns: Patterns
    model: np.ndarray

    @property
    def classes(self) -> int:
        return int(self.model.shape[1])

    @property
    def shares(self) -> np.ndarray:
        return self.model[-1]

    @property
    def probabilities(self) -> np.ndarray:
        return self.model[:-1]

    @cached_property
    def _scored(self) -> tuple[np.ndarray, np.ndarray]:
        return mixture(self.patterns.gather(np.log(self.probabilities)) + np.log(self.shares))

    @property
    def log_probabilities(self) -> np.ndarray:
        return self._scored[0]

    @property
    def posterior(self) -> np.ndarray:
        return self._scored[1]

    @property
    def loglik(self) -> float:
        return float(self.patterns.weights @ self.log_probabilities)

    @cached_property
    def assigned(self) -> np.ndarray:
        return self.posterior.argmax(axis=1)

    @property
    def entropy(self) -> float:
        """1 for certain classes, 0 for a guess; undefined for one class."""
        if self.classes == 1:
            return math.nan
        doubt = self.posterior * np.log(np.maximum(self.posterior, 1e-300))
        most = self.patterns.patients * math.log(self.classes)
        return 1 + float((self.patterns.weights @ doubt).sum()) / most

    @property
    def confusion(self) -> np.ndarray:
        """The expected patients of each class (rows) among those assigned to each (columns)."""
        return (self.posterior.T * self.patterns.weights) @ np.eye(self.classes)[self.assigned]

    def simulate(self, rng: np.random.Generator) -> Patterns:
        """As many patients from the model, with the same items blank."""
        patterns = self.patterns
        member = rng.choice(self.classes, patterns.patients, p=self.shares / self.shares.sum())
        codes = np.zeros((len(patterns.levels), patterns.patients), np.int8)
        for column, item in zip(
            codes, np.split(self.probabilities, patterns.edges[1:-1]), strict=True
        ):
            draws = rng.random(patterns.patients)
            for bound in np.cumsum(item[:-1], axis=0):
                column += draws >= bound[member]
        observed = patterns.codes[patterns.rows]
        return Patterns.of(np.where(observed < 0, observed, codes.T), patterns.levels)[0]


@dataclass(frozen=True, eq=False)
class Search:
    """The best model of some starts, and the log-likelihood of each start that was finished."""

    model: np.ndarray
    converged: bool
    drawn: int
    logliks: np.ndarray

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        best = max(parts, key=lambda part: part.best)
        logliks = np.concatenate([part.logliks for part in parts])
        return cls(best.model, best.converged, sum(part.drawn for part in parts), logliks)

    @property
    def best(self) -> float:
        return float(self.logliks.max())

    @property
    def reached(self) -> int:
        return int(np.count_nonzero(self.logliks > self.best - SAME))


def mixture(log_joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logarithm of each row's sum of exponentials, and each column's share of it."""
    top = log_joint.max(axis=1)
    joint = np.exp(log_joint - top[:, None])
    total = joint @ np.ones(joint.shape[1])
    return top + np.log(total), joint / total[:, None]


def parameters(levels: np.ndarray, classes: int) -> int:
    return classes - 1 + classes * int((levels - 1).sum())


def obstacle(patterns: Patterns, classes: int) -> str | None:
    """Why this many classes cannot be fitted, if they cannot."""
    free, cells = parameters(patterns.levels, classes), math.prod(patterns.levels.tolist())
    if classes > len(patterns):
        return f"The patients gave only {counted(len(patterns), 'different set')} of answers"
    if free >= cells:
        return (
            f"The model is not identified: it has {free} parameters, and {len(patterns.levels)} "
            f"items with {cells} possible sets of answers can fix only {cells - 1}"
        )
    return None


@cache
def identified(levels: tuple[int, ...], classes: int) -> bool:
    """Whether the parameters are fixed by the table of all possible answers, at a random point.

    Counting them is not enough: three classes of four yes/no items pass it, and fail this.
    Only small tables can fail.
    """
    if math.prod(levels) > 2000:
        return True
    codes = np.indices(levels, np.int8).reshape(len(levels), -1).T
    table = Patterns(np.ascontiguousarray(codes), np.ones(len(codes)), np.array(levels))
    drawn = stream(0, "identification", 0).uniform(0.2, 1, (sum(levels), classes))
    within = np.exp(table.gather(np.log(drawn)))
    [(_, given, _)] = table.indicators()
    jacobian = (given[:, :, None] * within[:, None, :]).reshape(len(codes), -1)
    return bool(np.linalg.matrix_rank(jacobian) == parameters(table.levels, classes) + 1)


def random_models(
    rng: np.random.Generator, patterns: Patterns, classes: int, count: int
) -> np.ndarray:
    """Every other start is near the whole sample, which suits many items; the rest lie anywhere."""
    drawn = rng.exponential(size=(count, len(patterns.item), classes))
    drawn[1::2] = (1 + 0.3 * drawn[1::2]) * (patterns.totals[:, None] + 0.5)
    models = np.full((count, len(patterns.item) + 1, classes), 1 / classes)
    models[:, :-1] = patterns.shares(drawn.swapaxes(0, 1)).swapaxes(0, 1)
    return models


def try_starts(
    rng: np.random.Generator,
    patterns: Patterns,
    classes: int,
    drawn: int,
    finished: int,
    cycles: int = FINISHING,
) -> Search:
    """Take `drawn` random starts a few steps, and the best `finished` to convergence."""
    data, models = em.blocks(patterns), random_models(rng, patterns, classes, drawn)
    if finished < drawn:
        early, _ = em.climb(data, models, SCREENING)
        models = models[np.argsort(-early, kind="stable")[:finished]]
    logliks, converged = em.climb(data, models, cycles)
    best = int(logliks.argmax())
    return Search(models[best], bool(converged[best]), drawn, logliks)


def search(
    patterns: Patterns, classes: int, starts: int | None, seed: int, runner: Runner
) -> Search:
    """The best of `starts` or, by default, of rounds of starts until two reach the best."""
    if cause := obstacle(patterns, classes):
        raise InputError(
            f"{cause}, so {classes} classes cannot be fitted. Ask for fewer, or add items.",
            "clusters",
        )
    if classes == 1:
        return try_starts(stream(seed, "starts", 0), patterns, 1, 1, 1)
    rounds, chunks, *sizes = next(PLANS[most] for most in PLANS if len(patterns) <= most)
    plan = [(*sizes, min(max(PATTERN_CYCLES // len(patterns), 150), FINISHING))] * chunks
    if starts:
        size = 2 * sizes[1]
        rounds, plan = 1, [(min(size, starts - done),) * 2 for done in range(0, starts, size)]
    parts: list[Search] = []
    for _ in range(rounds):
        arguments = [
            (stream(seed, f"starts {classes}", len(parts) + block), patterns, classes, *sizes)
            for block, sizes in enumerate(plan)
        ]
        parts += runner.gather(try_starts, arguments, f"Fitting {classes} latent classes")
        if Search.joined(parts).reached > 1:
            break
    return Search.joined(parts)


def refit(patterns: Patterns, model: np.ndarray) -> Latent:
    """The optimum nearest to `model`."""
    start = (
        0.99 * model + 0.01 * random_models(stream(0, "refit", 0), patterns, model.shape[1], 2)[1:]
    )
    em.climb(em.blocks(patterns), start, FINISHING)
    return Latent(patterns, start[0])
