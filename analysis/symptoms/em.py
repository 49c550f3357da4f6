"""The EM algorithm for latent classes, on eight starts at once.

A model is an array with a column for each class: a row of probabilities for each answer,
and last the class shares. Items are taken in blocks. Each combination of answers that
occurs in a block gets its probability once per step, so a pattern costs one product for
each block and not for each item. Steps are extrapolated by SQUAREM (Varadhan and Roland 2008).
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from analysis.symptoms.lanes import LANES, every, larger, load, split, store, zeros
from analysis.symptoms.patterns import BLANK, Patterns

TOLERANCE = 1e-10  # on the gain in log-likelihood from one EM step
ROUNDING = 4e-15  # the gain, as a share of the log-likelihood, that floats cannot show
FLOOR = 1e-12  # no probability is smaller, so that each can still grow
HEADROOM = 960  # products start at 2^960, and so stay in range down to probabilities of 1e-570
TINY = 1e-285


class Blocks(NamedTuple):
    """Each pattern's combination in each block; each combination's rows of a model, then -1.

    Patterns of equal weight stand together.
    """

    combinations: np.ndarray
    members: np.ndarray
    weights: np.ndarray
    edges: np.ndarray


def blocks(patterns: Patterns) -> Blocks:
    order = np.argsort(patterns.weights, kind="stable")
    most = min(max(len(patterns) // 24, 8), 256)
    combinations, members = _blocks(patterns.codes[order], patterns.edges, most)
    return Blocks(combinations, members, patterns.weights[order].astype(float), patterns.edges)


@njit(cache=True, nogil=True)
def _blocks(codes: np.ndarray, edges: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Add items to a block while it has at most `most` combinations, and 12 items."""
    count, items = codes.shape
    combinations = np.empty((items, count), np.int32)
    members = np.full((items * most + edges[-1] + items, 14), -1, np.int32)
    block = first = used = 0
    while first < items:
        label, distinct, last = np.zeros(count, np.int32), 1, first
        while last < min(items, first + 12):
            radix = edges[last + 1] - edges[last] + 1
            renamed, wider, found = np.full(distinct * radix, -1), np.empty_like(label), 0
            for i in range(count):
                key = label[i] * radix + codes[i, last] + 1
                if renamed[key] < 0:
                    renamed[key], found = found, found + 1
                wider[i] = renamed[key]
            if found > most and last > first:
                break
            label, distinct, last = wider, found, last + 1
        seen = 0
        for i in range(count):
            combinations[block, i] = used + label[i]
            if label[i] == seen:
                at = 0
                if block == 0:  # the class shares count as an answer that everyone gave
                    members[used + seen, 0], at = edges[-1], 1
                for j in range(first, last):
                    if codes[i, j] != BLANK:
                        members[used + seen, at], at = edges[j] + codes[i, j], at + 1
                seen += 1
        block, first, used = block + 1, last, used + distinct
    return combinations[:block].T.copy(), members[:used].copy()


@njit(cache=True, nogil=True, error_model="numpy")
def _normalise(model: np.ndarray, edges: np.ndarray, classes: int) -> None:
    for j in range(len(edges)):
        for k in range(classes if j + 1 < len(edges) else 1):
            if j + 1 < len(edges):
                first, last, stride = edges[j] * classes + k, edges[j + 1] * classes, classes
            else:
                first, last, stride = edges[j] * classes, len(model), 1
            total, row = every(0.0), first
            while row < last:
                total, row = total + load(model, row), row + stride
            scale, row = every(1.0) / total, first
            while row < last:
                store(model, row, larger(load(model, row) * scale, every(FLOOR)))
                row += stride


@njit(cache=True, nogil=True, error_model="numpy")
def _step(data: Blocks, model: np.ndarray, improved: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """One EM step from `model` to `improved`. Gives the log-likelihoods of `model`."""
    combinations, members, weights, edges = data
    classes = len(model) // (edges[-1] + 1)
    size = len(members) * classes
    table, counts, joint = scratch[:size], scratch[size : 2 * size], scratch[2 * size :]
    for c in range(len(members)):
        for k in range(classes):
            product, m = every(1.0), 0
            while members[c, m] >= 0:
                product, m = product * load(model, members[c, m] * classes + k), m + 1
            store(table, c * classes + k, product)
            store(counts, c * classes + k, every(0.0))

    # Patterns of equal weight share one logarithm, that of the product of their probabilities.
    loglik, mantissa, exponent = np.zeros(LANES), every(1.0), every(0.0)
    for i in range(len(weights)):
        total = every(0.0)
        for k in range(classes):
            product = every(2.0**HEADROOM)
            for b in range(combinations.shape[1]):
                product = product * load(table, combinations[i, b] * classes + k)
            product = larger(product, every(TINY))
            store(joint, k, product)
            total = total + product
        scale = every(weights[i]) / total
        for k in range(classes):
            expected = load(joint, k) * scale
            for b in range(combinations.shape[1]):
                row = combinations[i, b] * classes + k
                store(counts, row, load(counts, row) + expected)
        mantissa, power = split(mantissa * total)
        exponent = exponent + (power - every(HEADROOM))
        if i + 1 == len(weights) or weights[i + 1] != weights[i]:
            store(joint, 0, mantissa)
            store(joint, 1, exponent)
            for lane in range(LANES):
                loglik[lane] += weights[i] * (np.log(joint[0, lane]) + joint[1, lane] * np.log(2))
            mantissa, exponent = every(1.0), every(0.0)

    for row in range(len(improved)):
        store(improved, row, every(TINY))
    for c in range(len(members)):
        for k in range(classes):
            expected, m = load(counts, c * classes + k), 0
            while members[c, m] >= 0:
                row, m = members[c, m] * classes + k, m + 1
                store(improved, row, load(improved, row) + expected)
    _normalise(improved, edges, classes)
    return loglik


@njit(cache=True, nogil=True, error_model="numpy")
def _leap(start: np.ndarray, one: np.ndarray, two: np.ndarray, longest: np.ndarray) -> np.ndarray:
    """Extrapolate from `start` through two steps, into `one`. Gives the lengths taken."""
    lengths, speed, bend = zeros(2), every(0.0), every(TINY)
    for row in range(len(start)):
        r = load(one, row) - load(start, row)
        v = load(two, row) - load(one, row) - r
        speed, bend = speed + r * r, bend + v * v
    store(lengths, 0, speed / bend)
    for lane in range(LANES):
        lengths[0, lane] = min(max(np.sqrt(lengths[0, lane]), 1.0), longest[lane])
    length = load(lengths, 0)
    for row in range(len(start)):
        r = load(one, row) - load(start, row)
        v = load(two, row) - load(one, row) - r
        far = load(start, row) + length * (r + r + length * v)
        store(one, row, larger(far, load(two, row) * every(0.1)))
    return lengths[0]


@njit(cache=True, nogil=True, error_model="numpy")
def climb(data: Blocks, models: np.ndarray, cycles: int) -> tuple[np.ndarray, np.ndarray]:
    """Improve each of `models` in place, for at most `cycles` of three EM steps.

    Gives their log-likelihoods, and which converged. A lane takes the next model as soon
    as its own is done; lanes never mix, so a model's result does not depend on the others.
    """
    count, rows, classes = models.shape
    flat = models.reshape(count, rows * classes)
    size = rows * classes
    now, one, two, three = zeros(size), zeros(size), zeros(size), zeros(size)
    scratch = zeros((2 * len(data.members) + 2) * classes)
    logliks, converged = np.empty(count), np.zeros(count, np.bool_)
    held, age, longest = np.full(LANES, -1), np.zeros(LANES, np.intp), np.ones(LANES)
    now[:] = 1 / classes
    taken = done = 0
    while done < count:
        for lane in range(LANES):
            if held[lane] < 0 and taken < count:
                for row in range(size):
                    now[row, lane] = flat[taken, row]
                held[lane], age[lane], longest[lane], taken = taken, 0, 4.0, taken + 1
        before = _step(data, now, one, scratch)
        after = _step(data, one, two, scratch)
        for lane in range(LANES):
            age[lane] += 1
            still = after[lane] - before[lane] < max(TOLERANCE, -ROUNDING * after[lane])
            if held[lane] >= 0 and (still or age[lane] >= cycles):
                for row in range(size):
                    flat[held[lane], row] = two[row, lane]
                logliks[held[lane]], converged[held[lane]] = after[lane], still
                held[lane], done = -1, done + 1
        lengths = _leap(now, one, two, longest)
        _normalise(one, data.edges, classes)
        leapt = _step(data, one, three, scratch)
        now, three = three, now
        for lane in range(LANES):
            if not leapt[lane] >= after[lane]:
                for row in range(size):
                    now[row, lane] = two[row, lane]
                longest[lane] = max(lengths[lane] / 4, 2.0)
            elif lengths[lane] == longest[lane]:
                longest[lane] *= 4
    return logliks, converged
