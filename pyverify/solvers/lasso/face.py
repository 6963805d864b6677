"""Newton's method on a face: the coefficients that are not zero, with their signs held.

Coordinate descent finds the face quickly but crawls along it when columns are correlated.
There the objective is quadratic, so one factorisation finishes the job.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg.blas import dtrsv

from pyverify.data import Array

from ..centring import EPS
from . import loops
from .columns import Columns
from .compilation import run

_REFINEMENTS = 3


def _factor(face: Columns, l2: Array, stable: bool) -> Array:
    """An upper triangular R with RᵀR = XᵀX + diag(l2), plus a damping term as big as rounding.

    The damping makes the step along dependent columns long instead of undefined, so that it
    runs until a coefficient reaches zero.
    """
    if not stable:
        gram = face.gram()
        gram.flat[:: len(l2) + 1] += l2 + 4 * len(l2) * EPS
        with suppress(np.linalg.LinAlgError):
            return np.ascontiguousarray(np.linalg.cholesky(gram, upper=True))
    stacked = np.vstack([face.dense(), np.diag(np.sqrt(l2) + 8 * EPS)])
    return np.ascontiguousarray(np.linalg.qr(stacked, mode="r"))


def minimise_on_face(
    face: Columns,
    l1: Array,
    l2: Array,
    coef: Array,
    residual: Array,
    noise: float,
    *,
    stable: bool,
) -> None:
    """Moves `coef` and `residual`, in place, to the least point of the face or of one of its edges.

    `stable` asks for a QR factorisation, which does not square the condition number.
    """
    R = _factor(face, l2, stable)
    signs = np.sign(coef)
    thresholds = np.maximum(l1, noise)
    full_steps = 0
    while full_steps < _REFINEMENTS:
        descent = (face.correlate(residual) - l2 * coef - thresholds * signs) * np.abs(signs)
        if np.abs(descent).max() < noise / 2:
            return
        step = dtrsv(R.T, dtrsv(R.T, descent, lower=True), lower=True, trans=True)
        crossing = np.flatnonzero((coef + step) * signs < 0)
        if crossing.size:
            lengths = -coef[crossing] / step[crossing]
            first = crossing[lengths.argmin()]
            step *= lengths.min()
            step[first], signs[first] = -coef[first], 0.0
            run(loops.drop_variable, R.size, R, first)
        else:
            full_steps += 1
        coef += step
        residual -= face.combine(step)
