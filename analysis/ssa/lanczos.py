"""The leading eigenvectors of a positive semi-definite operator, by block Lanczos.

Two vectors go together. They share each pass over the basis and each vectorised transform,
and they resolve the near-equal pairs that every cycle gives.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

BLOCK = 2
TOLERANCE = 1e-6  # of a residual to its eigenvalue; the eigenvalue's error is about its square
ROUNDING = 1e-15  # of the largest eigenvalue
ORTHOGONAL = 1e-13
BASIS_VALUES = 40_000_000
CHEAP_CHECKS = 50_000  # beyond this size a step costs more than a check of convergence
Progress = Callable[[float], None]

# A call that is not inlined reaches one copy of the callee when freshly compiled and another when
# cached, and the two may round differently.
kernel = njit(cache=True, nogil=True, fastmath=True, forceinline=True)


def leading(
    apply: Callable[[np.ndarray], np.ndarray], size: int, count: int, progress: Progress
) -> np.ndarray:
    """Rows are the `count` leading eigenvectors. `size` must be well above `count`."""
    most = min(size - BLOCK, max(2 * count + 20, min(10 * count + 60, BASIS_VALUES // size)))
    basis, projected = np.empty((most + BLOCK, size)), np.zeros((most + BLOCK, most + BLOCK))
    rng = np.random.default_rng(0)
    basis[:BLOCK] = np.linalg.qr(rng.random((size, BLOCK)) - 0.5)[0].T
    used, steps, check, before = 0, 0, count if size > CHEAP_CHECKS else 4 * count + 12, (0, 0.0)
    while True:
        used, steps = used + BLOCK, steps + BLOCK
        basis[used : used + BLOCK] = apply(basis[used - BLOCK : used])
        _orthogonalise(basis, used, projected)
        progress(steps / (steps + 3 * count))
        full = used + BLOCK > most
        if steps < check and not full:
            continue
        values, vectors = np.linalg.eigh(projected[:used, :used])
        values, vectors = values[::-1], vectors[:, ::-1]
        residuals = np.linalg.norm(
            projected[used : used + BLOCK, :used] @ vectors[:, :count], axis=0
        )
        excess = np.max(residuals / (TOLERANCE * np.abs(values[:count]) + ROUNDING * values[0]))
        if excess <= 1:
            return np.ascontiguousarray(vectors[:, :count].T) @ basis[:used]
        # Checks are dear, so aim at where convergence, which speeds up, should end.
        slope = (before[1] - np.log(excess)) / (steps - before[0])
        ahead = np.log(excess) / max(1.5 * slope, 0.2) if before[0] else np.log(excess) * 2
        check = steps + (0 if size > CHEAP_CHECKS else int(np.clip(ahead, 4, steps // 2)))
        before = (steps, np.log(excess))
        if full:
            used = _restart(basis, projected, used, values, vectors, (count + used) // 2)


def _restart(
    basis: np.ndarray,
    projected: np.ndarray,
    used: int,
    values: np.ndarray,
    vectors: np.ndarray,
    kept: int,
) -> int:
    """Shrink the basis to its `kept` best vectors, in place."""
    rotation = np.ascontiguousarray(vectors[:, :kept].T)
    for start in range(0, basis.shape[1], 4096):
        basis[:kept, start : start + 4096] = rotation @ basis[:used, start : start + 4096]
    basis[kept : kept + BLOCK] = basis[used : used + BLOCK]
    projected[:] = 0
    projected[range(kept), range(kept)] = values[:kept]
    return kept


@kernel
def _orthogonalise(basis: np.ndarray, used: int, projected: np.ndarray) -> None:
    """Make the two rows after `used` orthonormal to all before, and note the coefficients.

    The lower triangle of `projected` is the operator in the basis.
    """
    projected[used - 2 : used, :used] = 0
    # The last four rows hold nearly everything, so one pass over all then leaves only rounding.
    for first in (max(0, used - 4), 0):
        for row in range(first, used, 4):
            _remove_four(basis, row, min(4, used - row), used, projected)
    for new in range(2):
        vector, column = basis[used + new], used - 2 + new
        scale = np.sqrt(np.sum(projected[column, :used] ** 2) + _dot(vector, vector))
        if new:
            projected[used, column] = _remove(vector, basis[used])
        length = np.sqrt(_dot(vector, vector))
        projected[used + new, column] = length
        if length <= 1e-3 * scale:
            _renew(basis, used + new, length)
        else:
            vector /= length


@kernel
def _remove_four(basis: np.ndarray, row: int, rows: int, used: int, projected: np.ndarray) -> None:
    """Take four rows out of the two new ones in one sweep; or two, read twice."""
    one, other = basis[used], basis[used + 1]
    a, b, c, d = basis[row], basis[row + 1], basis[row + rows - 2], basis[row + rows - 1]
    a1 = b1 = c1 = d1 = a2 = b2 = c2 = d2 = 0.0
    for at in range(len(one)):
        x, y = one[at], other[at]
        a1, b1, c1, d1 = a1 + a[at] * x, b1 + b[at] * x, c1 + c[at] * x, d1 + d[at] * x
        a2, b2, c2, d2 = a2 + a[at] * y, b2 + b[at] * y, c2 + c[at] * y, d2 + d[at] * y
    if rows == 2:
        c1 = d1 = c2 = d2 = 0.0
    for offset, (first, second) in enumerate(((a1, a2), (b1, b2), (c1, c2), (d1, d2))):
        projected[used - 2, row + offset] += first
        projected[used - 1, row + offset] += second
    if abs(a1) + abs(b1) + abs(c1) + abs(d1) + abs(a2) + abs(b2) + abs(c2) + abs(d2) < (
        ORTHOGONAL * min(projected[used - 2, used - 2], projected[used - 1, used - 1])
    ):
        return
    for at in range(len(one)):
        one[at] -= a1 * a[at] + b1 * b[at] + c1 * c[at] + d1 * d[at]
    for at in range(len(one)):
        other[at] -= a2 * a[at] + b2 * b[at] + c2 * c[at] + d2 * d[at]


@kernel
def product(matrix: np.ndarray, pair: np.ndarray) -> np.ndarray:
    """`pair @ matrix` for a symmetric matrix; BLAS is slow on so thin a factor."""
    found, one, other = np.empty_like(pair), pair[0], pair[1]
    for row in range(len(matrix)):
        line, first, second = matrix[row], 0.0, 0.0
        for at in range(len(line)):
            first, second = first + line[at] * one[at], second + line[at] * other[at]
        found[0, row], found[1, row] = first, second
    return found


@kernel
def _renew(basis: np.ndarray, row: int, length: float) -> None:
    """Where little was left of a vector, it is mostly rounding: orthogonalise it again."""
    vector = basis[row]
    for attempt in range(1, 20):
        if length < 1e-150 or attempt % 4 == 0:
            vector[:] = np.sin((row + attempt) * np.arange(1.0, len(vector) + 1) ** 1.5)
            length = np.sqrt(_dot(vector, vector))
        vector /= length
        for earlier in range(row):
            _remove(vector, basis[earlier])
        length = np.sqrt(_dot(vector, vector))
        if length > 0.5:
            break
    vector /= length


@kernel
def _dot(one: np.ndarray, other: np.ndarray) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@kernel
def _remove(vector: np.ndarray, direction: np.ndarray) -> float:
    share = _dot(vector, direction)
    for at in range(len(vector)):
        vector[at] -= share * direction[at]
    return share
