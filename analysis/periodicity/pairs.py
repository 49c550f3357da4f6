"""The two leading SSA components of many short profiles at once.

LAPACK spends most of its time on overhead for matrices so small. Here `LANES` profiles go
through Householder's reduction, bisection and inverse iteration together, in vector registers:
the last axis of every array is the profile. The general decomposition is their twin in the tests.
"""

import numpy as np
from numba import njit

LANES = 32
HALVINGS = 46
kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy", forceinline=True)


def leading_pair(
    profiles: np.ndarray, window: int, rebuild: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, (λ₁ + λ₂) / Σλ and, if asked for, its reconstruction from those two."""
    count, length = profiles.shape
    sizes = np.abs(profiles).max(axis=1, keepdims=True).clip(1e-300)
    padded = np.pad(profiles / sizes, [(0, -count % LANES), (0, 0)], "edge")
    blocks = np.ascontiguousarray(padded.reshape(-1, LANES, length).mT)
    shares = _all_blocks(blocks, min(window, length - window + 1), rebuild).ravel()[:count]
    return shares, blocks.mT.reshape(-1, length)[:count] * sizes if rebuild else profiles


@kernel
def _all_blocks(blocks: np.ndarray, window: int, rebuild: bool) -> np.ndarray:
    """The shares. With `rebuild`, each block is replaced by its reconstruction."""
    shares, gram = np.empty((len(blocks), LANES)), np.empty((window, window, LANES))
    diagonal, beside = np.empty((window, LANES)), np.zeros((window, LANES))
    vectors = np.empty((2, window, LANES))
    for number in range(len(blocks)):
        _fill_gram(blocks[number], gram)
        _reduce(gram, diagonal, beside)
        first, second = _eigenvalue(diagonal, beside, 1), _eigenvalue(diagonal, beside, 2)
        shares[number] = np.minimum(first + second, 1)
        if rebuild:
            vectors[:] = 0
            _eigenvector(diagonal, beside, first, vectors[0], vectors[1])
            _eigenvector(diagonal, beside, second, vectors[1], vectors[0])
            _rebuild(blocks[number], gram, vectors)
    return shares


@kernel
def _fill_gram(values: np.ndarray, gram: np.ndarray) -> None:
    """The lower triangle of XXᵀ, scaled to a trace of 1. Each entry follows from its neighbour."""
    window = len(gram)
    columns, trace = len(values) - window + 1, np.full(LANES, 1e-300)
    for i in range(window):
        gram[i, 0] = 0
        for k in range(columns):
            for lane in range(LANES):
                gram[i, 0, lane] += values[i + k, lane] * values[k, lane]
        for j in range(1, i + 1):
            for lane in range(LANES):
                gram[i, j, lane] = (
                    gram[i - 1, j - 1, lane]
                    - values[i - 1, lane] * values[j - 1, lane]
                    + values[i + columns - 1, lane] * values[j + columns - 1, lane]
                )
        trace += gram[i, i]
    scale = 1 / trace
    for i in range(window):
        for j in range(i + 1):
            for lane in range(LANES):
                gram[i, j, lane] *= scale[lane]


@kernel
def _reduce(matrix: np.ndarray, diagonal: np.ndarray, beside: np.ndarray) -> None:
    """To tridiagonal form. Row m is left holding the w of its reflection I - wwᵀ."""
    size = len(matrix)
    w, pushed, total = np.empty((size, LANES)), np.empty((size, LANES)), np.empty(LANES)
    for m in range(size - 1, 0, -1):
        diagonal[m], total[:] = matrix[m, m], 0
        for j in range(m):
            for lane in range(LANES):
                w[j, lane] = matrix[m, j, lane]
                total[lane] += w[j, lane] ** 2
        for lane in range(LANES):
            length, last = np.sqrt(total[lane]), w[m - 1, lane]
            beside[m, lane] = -length if last > 0 else length
            w[m - 1, lane] -= beside[m, lane]
            total[lane] = 1 / np.sqrt(length * (length + abs(last)) + 1e-300)
        for j in range(m):
            for lane in range(LANES):
                w[j, lane] *= total[lane]
                matrix[m, j, lane], pushed[j, lane] = w[j, lane], 0
        for i in range(m):
            for lane in range(LANES):
                total[lane] = matrix[i, i, lane] * w[i, lane]
            for j in range(i):
                for lane in range(LANES):
                    total[lane] += matrix[i, j, lane] * w[j, lane]
                for lane in range(LANES):
                    pushed[j, lane] += matrix[i, j, lane] * w[i, lane]
            for lane in range(LANES):
                pushed[i, lane] += total[lane]
        _take_out(pushed[:m], w[:m], 0.5)
        for i in range(m):
            for j in range(i + 1):
                for lane in range(LANES):
                    matrix[i, j, lane] -= (
                        w[i, lane] * pushed[j, lane] + pushed[i, lane] * w[j, lane]
                    )
    diagonal[0] = matrix[0, 0]


@kernel
def _take_out(vector: np.ndarray, direction: np.ndarray, factor: float) -> None:
    """vector -= factor (direction · vector) direction."""
    along = np.zeros(LANES)
    for i in range(len(vector)):
        for lane in range(LANES):
            along[lane] += factor * direction[i, lane] * vector[i, lane]
    for i in range(len(vector)):
        for lane in range(LANES):
            vector[i, lane] -= along[lane] * direction[i, lane]


@kernel
def _eigenvalue(diagonal: np.ndarray, beside: np.ndarray, rank: int) -> np.ndarray:
    """The `rank`-th largest: as many pivots of T - x are positive as eigenvalues exceed x."""
    low, step = np.zeros(LANES), 1 / rank
    pivot, above = np.empty(LANES), np.empty(LANES)
    for _ in range(HALVINGS):
        step, pivot[:], above[:] = step / 2, 1, 0
        for i in range(len(diagonal)):
            for lane in range(LANES):
                value = diagonal[i, lane] - low[lane] - step - beside[i, lane] ** 2 / pivot[lane]
                pivot[lane] = value if abs(value) > 1e-100 else -1e-100
                above[lane] += 1.0 if value > 1e-100 else 0.0
        for lane in range(LANES):
            low[lane] += step if above[lane] >= rank else 0.0
    return low + step


@kernel
def _eigenvector(
    diagonal: np.ndarray,
    beside: np.ndarray,
    value: np.ndarray,
    vector: np.ndarray,
    other: np.ndarray,
) -> None:
    """By inverse iteration, kept orthogonal to `other`, which a tie would need."""
    size = len(diagonal)
    pivots = np.empty((size, LANES))
    for i in range(size):
        for lane in range(LANES):
            pivot = diagonal[i, lane] - value[lane]
            pivot -= beside[i, lane] ** 2 / pivots[i - 1, lane] if i else 0.0
            pivots[i, lane] = pivot if abs(pivot) > 1e-15 else 1e-15
            vector[i, lane] = 1 + 0.37 * i + other[size - 1 - i, lane] + 0.61 * (i % 3)
    for _ in range(3):
        for i in range(1, size):
            for lane in range(LANES):
                vector[i, lane] -= beside[i, lane] * vector[i - 1, lane] / pivots[i - 1, lane]
        vector[size - 1] /= pivots[size - 1]
        for i in range(size - 2, -1, -1):
            for lane in range(LANES):
                ahead = beside[i + 1, lane] * vector[i + 1, lane]
                vector[i, lane] = (vector[i, lane] - ahead) / pivots[i, lane]
        _take_out(vector, other, 1.0)
        _take_out(vector, other, 1.0)
        vector /= np.sqrt((vector * vector).sum(axis=0)) + 1e-300


@kernel
def _rebuild(values: np.ndarray, reflections: np.ndarray, vectors: np.ndarray) -> None:
    length, window = len(values), vectors.shape[1]
    sums, along = np.zeros((length, LANES)), np.empty(LANES)
    for vector in vectors:
        for m in range(1, window):
            _take_out(vector[:m], reflections[m, :m], 1.0)
        for start in range(length - window + 1):
            along[:] = 0
            for i in range(window):
                for lane in range(LANES):
                    along[lane] += vector[i, lane] * values[start + i, lane]
            for i in range(window):
                for lane in range(LANES):
                    sums[start + i, lane] += along[lane] * vector[i, lane]
    for t in range(length):
        values[t] = sums[t] / min(t + 1, window, length - t)
