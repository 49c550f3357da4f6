"""The methods that tICS is compared with. Each gives an unmixing matrix, best component first."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg
from numba import njit

from analysis.tics import separate
from analysis.tics.separate import Whitening

ANGLE = 1e-8  # SOBI ends when no rotation is larger
SWEEPS = 20_000
OVERSHOOT = 1.8
SIGN_STEPS = 2_000


class NotConverged(Exception):
    """An iteration found no solution for these data."""


def tics(centred: np.ndarray, white: Whitening, lag: int) -> np.ndarray:
    return separate.diagonalise(white, separate.autocovariance(centred, lag)).unmixing


def pca(white: Whitening) -> np.ndarray:
    """Of the unscaled series, by variance."""
    return np.linalg.svd(white.root)[0].T


def fobi(centred: np.ndarray, white: Whitening) -> np.ndarray:
    """ICS with the matrix of fourth moments, by distance from a normal series' eigenvalue, 1."""
    series, periods = centred.shape
    weighted = centred * np.linalg.norm(white.inverse @ centred, axis=0)
    fourth = weighted @ weighted.T * periods / ((periods - 1) ** 2 * (series + 2))
    return separate.diagonalise(white, fourth - white.root @ white.root.T).unmixing


def two_lag(centred: np.ndarray, white: Whitening, lag: int, second: int) -> np.ndarray:
    """Diagonalise two autocovariance matrices, and order by autocorrelation at the first lag.

    Neither need be positive definite, so eigenvalues can come in complex pairs. Such a pair
    fixes only a plane, in which tICS then chooses the components.
    """
    whitened = white.inverse @ centred
    first = separate.autocovariance(whitened, lag)
    values, vectors = scipy.linalg.eig(separate.autocovariance(whitened, second), first)
    rows = []
    for value, vector in zip(values, vectors.T, strict=True):
        if not value.imag < 0:
            parts = [vector.real, vector.imag] if value.imag > 0 else [vector.real]
            plane = np.linalg.qr(np.transpose(parts))[0]
            rows += list((plane @ np.linalg.eigh(plane.T @ first @ plane)[1]).T)
    unmixing = np.array(rows)
    persistence = np.abs(((unmixing @ first) * unmixing).sum(axis=1))
    return np.asarray(unmixing[np.argsort(-persistence)] @ white.inverse)


def spatial_sign(centred: np.ndarray, white: Whitening, lag: int) -> np.ndarray:
    """tICS on directions alone, so that an outlying period counts no more than any other."""
    signs, standardising = spatial_signs(white.inverse @ centred)
    identity = np.eye(len(signs))
    return np.asarray(
        tics(signs, Whitening(identity, identity), lag) @ standardising @ white.inverse
    )


def spatial_signs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each period's direction from the Hettmansperger-Randles centre, and the shape's whitener.

    That centre and shape make the directions average zero, with a covariance of I/p.
    """
    series, periods = values.shape
    identity, standardising, moved = np.eye(series), np.eye(series), values
    for _ in range(SIGN_STEPS):
        distance = np.maximum(np.sqrt((moved * moved).sum(axis=0)), 1e-12)
        signs = moved / distance
        pull, shape = signs.sum(axis=1), signs @ signs.T * (series / periods)
        shift = pull / (1 / distance).sum()
        if max(np.abs(shift).max(), np.abs(shape - identity).max()) < 1e-9:
            return signs, standardising
        if np.abs(standardising).max() > 1e8:  # many periods are tied, or lie in one plane
            break
        step = separate.whitening(shape, separate.RIDGE).inverse
        standardising, moved = step @ standardising, step @ (moved - shift[:, None])
    raise NotConverged


def sobi(centred: np.ndarray, white: Whitening, lags: Sequence[int]) -> np.ndarray:
    """Make the autocovariance matrices at all `lags` as nearly diagonal as one rotation can.

    Ordered by summed squared autocovariance. The search starts from tICS, which makes
    the optimum that it finds affine invariant.
    """
    start = tics(centred, white, lags[0])
    scores = start @ centred
    matrices = np.stack([separate.autocovariance(scores, lag) for lag in lags], axis=-1)
    if not _diagonalise_jointly(matrices, start):
        raise NotConverged
    return start[np.argsort(-(np.diagonal(matrices) ** 2).sum(axis=0))]


@njit(cache=True, nogil=True, fastmath=True)
def _diagonalise_jointly(matrices: np.ndarray, unmixing: np.ndarray) -> bool:
    """Jacobi rotations, in place, of `matrices` (row by column by lag) and of `unmixing`.

    The criterion is a sinusoid in a rotation's angle, so any angle short of twice the best
    improves it. Overshooting saves most of the sweeps in the slow last phase.
    """
    size, _, lags = matrices.shape
    rows = matrices.reshape(size, size * lags)
    for sweep in range(SWEEPS):
        turned = False
        for i in range(size - 1):
            for j in range(i + 1, size):
                along = across = 0.0
                for lag in range(lags):
                    apart, shared = (
                        matrices[i, i, lag] - matrices[j, j, lag],
                        2 * matrices[i, j, lag],
                    )
                    along += apart * apart - shared * shared
                    across += 2 * apart * shared
                angle = np.arctan2(across, along) / 4
                if abs(angle) < ANGLE or abs(across) + abs(along) < 1e-24:
                    continue
                if sweep >= 8 and abs(angle) < 0.1:
                    angle *= OVERSHOOT
                turned, cos, sin = True, np.cos(angle), np.sin(angle)
                _rotate(unmixing[i], unmixing[j], cos, sin)
                _rotate(rows[i], rows[j], cos, sin)
                for row in range(size):
                    for lag in range(lags):
                        one, other = matrices[row, i, lag], matrices[row, j, lag]
                        matrices[row, i, lag] = cos * one + sin * other
                        matrices[row, j, lag] = cos * other - sin * one
        if not turned:
            return True
    return False


@njit(cache=True, nogil=True, fastmath=True, forceinline=True)
def _rotate(ones: np.ndarray, others: np.ndarray, cos: float, sin: float) -> None:
    for at in range(len(ones)):
        one, other = ones[at], others[at]
        ones[at], others[at] = cos * one + sin * other, cos * other - sin * one
