"""A scan by brute force, with likelihoods from SciPy. It shares no code with the engine."""

import numpy as np
from scipy.stats import binom


def circles(xy, size, max_share, max_radius=np.inf):
    """Every window, as (centre, members, radius)."""
    for centre, point in enumerate(xy):
        distance = np.sqrt(((xy - point) ** 2).sum(axis=1))
        order = np.lexsort((xy[:, 1], xy[:, 0], distance))
        for length in range(1, len(xy) + 1):
            members, radius = order[:length], distance[order[length - 1]]
            if size[members].sum() > max_share * size.sum() * (1 + 1e-12) or radius > max_radius:
                break
            yield centre, members, radius


def scores(model, direction, inside, total, size, whole):
    """Log likelihood ratios of windows of one size that hold `inside` of `total` cases."""
    inside = np.asarray(inside)
    if size == 0:
        return np.zeros(inside.shape)
    if model == "poisson" and total > 10**7:  # where logpmf loses digits and pmf does not
        llr = np.log(
            binom.pmf(inside, total, inside / total) / binom.pmf(inside, total, size / whole)
        )
    elif model == "poisson":
        llr = binom.logpmf(inside, total, inside / total)
        llr -= binom.logpmf(inside, total, size / whole)
    else:
        llr = sum(
            binom.logpmf(cases, people, cases / people) - binom.logpmf(cases, people, total / whole)
            for cases, people in ((inside, size), (total - inside, whole - size))
        )
    expected = float(total) * size / whole
    high, low = (inside > expected) & (inside >= 2), inside < expected
    return np.where({"high": high, "low": low, "both": high | low}[direction], llr, 0)


def maxima(model, direction, xy, size, maps, max_share, max_radius=np.inf):
    """The best score on each of `maps` (locations by maps)."""
    best, total = np.zeros(maps.shape[1]), maps[:, 0].sum()
    for _, members, _ in circles(xy, size, max_share, max_radius):
        inside = maps[members].sum(axis=0)
        found = scores(model, direction, inside, total, size[members].sum(), size.sum())
        best = np.maximum(best, found)
    return best


def clusters(model, direction, xy, size, cases, max_share, max_radius=np.inf):
    """(score, members) of each centre's best window, best first, without overlaps."""
    best = {}
    for centre, members, _ in circles(xy, size, max_share, max_radius):
        window = (cases[members].sum(), cases.sum(), size[members].sum(), size.sum())
        llr = float(scores(model, direction, *window))
        if llr > best.get(centre, (0.001,))[0] + 1e-9:
            best[centre] = (llr, set(members.tolist()))
    chosen = []
    for centre in sorted(best, key=lambda c: (-round(best[c][0], 7), len(best[c][1]), c)):
        if not any(best[centre][1] & members for _, members in chosen):
            chosen.append(best[centre])
    return chosen
