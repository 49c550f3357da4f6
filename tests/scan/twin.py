"""Every model, period and shape by brute force, from the rows themselves.

Scores are differences of SciPy's log likelihoods. Nothing is shared with the engine.
"""

from itertools import combinations

import numpy as np
from scipy import optimize, stats
from scipy.sparse.csgraph import connected_components
from scipy.special import xlogy

from tests.scan import naive

ELLIPSES = [(1, 1), (1.5, 4), (2, 6), (3, 9), (4, 12), (5, 15)]


def windows(xy, size, share, shape="circle", grid=None):
    """(centre, members, penalty)."""
    for ratio, turns in ELLIPSES if shape == "ellipse" else ELLIPSES[:1]:
        for turn in range(turns):
            for centre, point in enumerate(xy if grid is None else grid):
                away = ((xy - point) @ [1, 1j]) * np.exp(-1j * np.pi * turn / turns)
                order = np.argsort(np.hypot(away.real / ratio, away.imag))
                fitting = np.cumsum(size[order]) <= share * size.sum() * (1 + 1e-12)
                for length in range(1, fitting.sum() + 1):
                    yield centre, order[:length], np.sqrt(4 * ratio) / (ratio + 1)


def connected_sets(xy, borders, nearest):
    found = set()
    for centre, point in enumerate(xy):
        others = np.argsort(np.hypot(*(xy - point).T))[1:nearest]
        for count in range(nearest):
            for chosen in combinations(others, count):
                found.add(tuple(sorted([centre, *chosen])))
    return [
        list(each) for each in found if connected_components(borders[np.ix_(each, each)])[0] == 1
    ]


def periods(steps, longest, prospective):
    every = [(a, b) for b in range(1, steps + 1) for a in range(max(0, b - longest), b)]
    return [(a, b) for a, b in every if b == steps or not prospective]


def score(kind, direction, inside, columns):
    """Of the rows `inside`, on each dataset. `columns` are by row and dataset."""
    if "cases" in columns:
        cases, size = columns["cases"], columns["size"]
        model = kind.replace("permutation", "poisson")
        window = (cases[inside].sum(axis=0), cases[:, 0].sum(), size[inside].sum(), size.sum())
        return naive.scores(model, direction, *window)
    datasets = next(iter(columns.values())).shape[1]
    if not inside.any() or inside.all():
        return np.zeros(datasets)
    if kind in ("ordinal", "multinomial"):
        return np.array([_categories(kind, direction, inside, c) for c in columns["stage"].T])
    if kind == "exponential":
        time, died = columns["months"], 1 - columns["censored"]

        def fit(rows):
            rate = np.maximum(died[rows].sum(axis=0), 1e-200) / time[rows].sum(axis=0)
            law = stats.expon(scale=1 / rate)
            return np.where(died[rows], law.logpdf(time[rows]), law.logsf(time[rows])).sum(0), rate

        (within, rate), (without, other), (whole, _) = map(fit, (inside, ~inside, slice(None)))
        high, low = (rate > other) & (died[inside].sum(axis=0) >= 2), rate < other
        llr = within + without - whole
    else:
        value = columns["value"]
        weight = columns["weight"] if kind == "weighted" else np.ones_like(value)

        def likelihood(means):
            variance = (weight * (value - means) ** 2).mean(axis=0)
            return stats.norm.logpdf(value, means, np.sqrt(variance / weight)).sum(axis=0)

        mean, other, whole = (
            np.average(value[rows], 0, weight[rows]) for rows in (inside, ~inside, slice(None))
        )
        llr = likelihood(np.where(inside[:, None], mean, other)) - likelihood(whole)
        enough = inside.sum() > 1 or (kind, direction) == ("normal", "high")
        high, low = (mean > other) & enough, (mean < other) & enough
    return np.where({"high": high, "low": low, "both": high | low}[direction], llr, 0)


def _categories(kind, direction, inside, category):
    """Each category's chance of lying inside, free or monotone, against one chance for all."""
    totals = np.bincount(category)
    within, totals = (
        np.bincount(category[inside], None, len(totals))[totals > 0],
        totals[totals > 0],
    )
    fits = [within / totals]
    if kind == "ordinal":
        rising = {"high": [True], "low": [False], "both": [True, False]}[direction]
        fits = [
            optimize.isotonic_regression(fits[0], weights=totals, increasing=up).x for up in rising
        ]

    def likelihood(chance):
        return (xlogy(within, chance) + xlogy(totals - within, 1 - chance)).sum()

    return max(likelihood(fit.clip(0, 1)) for fit in fits) - likelihood(inside.mean())


def clusters(found, steps, floor):
    """From (score, centre, members, start, stop): SaTScan's list, by its recursive definition."""

    def best_in(own, first, last, least):
        fitting = [each for each in own if first <= each[3] and each[4] <= last and each[0] > least]
        if not fitting:
            return []
        top = max(fitting, key=lambda each: (round(each[0], 7), -len(each[2])))
        earlier = best_in(own, first, top[3] - 1, 1)
        return [top, *earlier, *best_in(own, top[4] + 1, min(last, steps - 1), 1)]

    offers = [
        offer
        for centre in {each[1] for each in found}
        for offer in best_in([each for each in found if each[1] == centre], 0, steps, 0.001)
    ]
    chosen = []
    for offer in sorted(offers, key=lambda each: (-round(each[0], 7), len(each[2]), each[1])):
        clear = all(
            not {*offer[2]} & {*other[2]} or offer[4] < other[3] or offer[3] > other[4]
            for other in chosen
        )
        if not chosen or (clear and offer[0] > floor):
            chosen.append(offer)
    return chosen
