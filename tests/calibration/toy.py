"""A simulator whose posterior is known: a noisy, tilted valley in four parameters."""

import numpy as np
from scipy.special import ndtr

RANGES = {"a": (0, 1), "b": (0, 10, 0.5), "c": (-1, 1), "idle": (1, 3, 1), "held": (7, 7)}
THRESHOLD, NOISE = 2.0, 0.4


def depth(a, b, c):
    return 1 + np.sqrt((30 * (a - b / 12)) ** 2 + (2 * (a - 0.3)) ** 2 + (5 * (c - 0.4 * a)) ** 2)


def score(parameters, seed):
    assert parameters["held"] == 7 and isinstance(parameters.get("idle", 1), int)
    noise = NOISE * np.random.default_rng(seed).normal()
    return depth(parameters["a"], parameters["b"], parameters["c"]) + noise


def posterior():
    """The share of uniform draws that is feasible, and the means and deviations of a, b and c."""
    cells = (np.arange(400) + 0.5) / 400
    grid = np.meshgrid(cells, np.arange(21) / 2, 2 * cells - 1)
    chance = ndtr((THRESHOLD - depth(*grid)) / NOISE)
    means = np.array([np.average(each, weights=chance) for each in grid])
    squares = np.array([np.average(each**2, weights=chance) for each in grid])
    return chance.mean(), means, np.sqrt(squares - means**2)
