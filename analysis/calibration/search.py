"""The search in waves: learn from all runs so far, and simulate where they look promising.

A weighted wave is acceptance sampling with most of the hopeless runs skipped. Each candidate
is simulated with a known probability, and then stands for the reciprocal of that (lazy ABC,
Prangle 2016). A poor surrogate costs precision, but adds no bias.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat

import numpy as np
from scipy.special import log_ndtr, softmax, stdtr
from scipy.stats import multivariate_normal

from analysis.calibration.lab import Lab, Plan, Problem
from analysis.calibration.posterior import resampled
from analysis.calibration.runs import FRESH, SUREST, UNIFORM, WEIGHTED, Runs, Surrogate
from analysis.calibration.space import Space, distinct
from analysis.journal import Batch

FIRST_WAVES, USUAL_WAVE, MOST_WAVES = (100, 100, 100, 150, 200, 250, 300, 400), 500, 24
SUREST_RUNS, FRESH_RUNS = 220, 200
CANDIDATES, UNIFORM_SHARE, DOUBT = 100_000, 0.2, 0.1
FEWEST_RUNS = 10
FEWEST_HITS, GREED, SCOUTED = 0.07, 2.5, 200  # scouting ends once so many runs are feasible
DOING = {
    UNIFORM: "drawing uniformly",
    WEIGHTED: "closing in",
    SUREST: "the surest points",
    FRESH: "fresh seeds",
}


def schedule(budget: int, rounds: int) -> Iterator[tuple[str, int, int]]:
    """Each wave's name, kind and size. A name lists the sizes so far, which fix its points."""
    surest, fresh = min(SUREST_RUNS, budget // 8), min(FRESH_RUNS, budget // 10)
    sizes, name = chain(FIRST_WAVES, repeat(max(USUAL_WAVE, budget // MOST_WAVES))), "search"
    for _ in range(rounds):
        waves, left = list[tuple[int, int]](), budget - surest - fresh
        while left:
            size = next(sizes)
            size = size if left >= 1.5 * size else left
            waves.append((UNIFORM if name == "search" and not waves else WEIGHTED, size))
            left -= size
        for kind, size in (*waves, (SUREST, surest), (FRESH, fresh)):
            name += f" {size}" + {SUREST: "s", FRESH: "f"}.get(kind, "")
            yield name, kind, size


def search(lab: Lab, budget: int, rounds: int) -> Runs:
    waves, total, spent = list[tuple[int, Batch]](), budget * rounds, 0
    for name, kind, size in schedule(budget, rounds):
        plan = partial(_plan, lab.problem, waves, kind, size)
        doing = f"Wave {len(waves) + 1}, {DOING[kind]}"
        waves.append((kind, lab.part(spent / size, total / size).run(name, plan, doing)))
        spent += size
    return Runs.of(waves)


def so_far(lab: Lab, budget: int, rounds: int) -> Runs | None:
    """The runs of that search which have been kept, if any."""
    kept = [(kind, lab.kept(name)) for name, kind, _ in schedule(budget, rounds)]
    waves = [(kind, batch) for kind, batch in kept if batch]
    return (Runs.of(waves) or None) if waves else None


def _plan(
    problem: Problem, waves: list[tuple[int, Batch]], kind: int, size: int, rng: np.random.Generator
) -> Plan:
    if kind == UNIFORM:
        return Plan(problem.space.uniform(rng, size), 1 / size)
    runs = Runs.of(waves)
    if kind == FRESH:
        return Plan(rng.permutation(runs.feasible(problem.threshold).points)[:size])
    return next_wave(problem, runs, kind, size, rng)


def next_wave(problem: Problem, runs: Runs, kind: int, size: int, rng: np.random.Generator) -> Plan:
    """Points that serve the posterior (`WEIGHTED`), or the new ones most likely to be feasible."""
    space = problem.space
    if len(runs) < FEWEST_RUNS or (runs.scores == runs.scores[0]).all():
        return Plan(space.uniform(rng, size), 1 / size)
    surrogate = Surrogate.of(space, runs, rng)
    # Until enough runs are feasible, aim at what the best have reached.
    ranked = np.sort(runs.capped())
    reached = ranked[min(len(runs) // 10, 20)]
    goal = max(problem.threshold + 0.5 * (runs.capped() % 1 == 0).all(), reached)
    points, stands_for = _candidates(space, runs, goal, max(CANDIDATES, 50 * size), rng)
    margin = surrogate.margin(space.to_unit(points), goal)
    weights: np.ndarray | float = np.nan
    if kind == SUREST:
        order = np.argsort(-margin, kind="stable")[: 50 * size + len(runs)]
        new = distinct(np.vstack([runs.points, points[order]])) - len(runs)
        chosen = order[new[new >= 0][:size]]
    else:
        lost = (runs.scores <= problem.threshold).sum() < SCOUTED
        merits, sound = _merits(margin, stands_for, lost)
        odds = _inclusion(merits, size)
        chosen = resampled(odds, size, rng)
        weights = stands_for[chosen] / odds[chosen] if sound else np.nan
    return Plan(points[chosen], weights, surrogate(space.to_unit(points[chosen])))


def _merits(margin: np.ndarray, stands_for: np.ndarray, lost: bool) -> tuple[np.ndarray, bool]:
    """How to share out the runs, and whether their weights will be even enough to use.

    Runs in proportion to the root of the chance of success give the least variance. Where few
    of those would succeed, a search that is still `lost` scouts more greedily instead. A part is
    always spent as if the surrogate's errors had long tails, in case it is wrong.
    """
    chance = log_ndtr(margin)
    trusting, greedy = (softmax(np.log(stands_for) + power * chance) for power in (0.5, GREED))
    doubting = stands_for * np.sqrt(stdtr(4, margin))
    sound = not lost or bool(trusting @ np.exp(chance) >= FEWEST_HITS)
    return (1 - DOUBT) * (trusting if sound else greedy) + DOUBT * doubting / doubting.sum(), sound


def _candidates(
    space: Space, runs: Runs, goal: float, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Points from around the good runs and from everywhere, and the share that each stands for."""
    good = space.to_unit(runs.points[(runs.capped() <= goal) & np.isfinite(runs.scores)])
    sides, everywhere = good.shape[1], round(UNIFORM_SHARE * count)
    # Few runs say little about the shape, so it leans towards that of the whole cube.
    spread = np.cov(good.T, ddof=0).reshape(sides, sides)
    spread = 1.5 * spread + np.eye(sides) * sides / 12 / (sides + len(good)) ** 1.5
    around = multivariate_normal(good.mean(axis=0), spread)
    near = around.rvs(count - everywhere, rng).reshape(-1, sides)
    unit = np.vstack([rng.random((everywhere, sides)), near[((near > 0) & (near < 1)).all(axis=1)]])
    unit = rng.permutation(unit)
    return space.from_unit(unit), 1 / (everywhere + (count - everywhere) * around.pdf(unit))


def _inclusion(merits: np.ndarray, size: int) -> np.ndarray:
    """Probabilities in proportion to `merits`, but at most 1, that add up to `size`."""
    ranked = np.sort(merits)[::-1]
    scales = (size - np.arange(size)) / np.cumsum(ranked[::-1])[::-1][:size]
    return np.minimum(1, merits * scales[np.argmax(scales * ranked[:size] <= 1)])
