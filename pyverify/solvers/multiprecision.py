"""FLINT's matrices as floating point of any precision, for steps in which float64 would cancel.

The precision is chosen beforehand. Callers drop the radii with `mid`, since FLINT saves work by
computing no more digits than a radius leaves meaningful.
"""

import numpy as np
from flint import arb_mat

from pyverify.data import Array


def to_matrix(values: Array) -> arb_mat:
    """A 2-D array of floats, or of FLINT's numbers, without rounding."""
    return arb_mat(*values.shape, values.ravel().tolist())


def to_numbers(matrix: arb_mat) -> Array:
    """An object array, on which NumPy's arithmetic is FLINT's, entry by entry."""
    return np.array(matrix.mid().entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def to_floats(matrix: arb_mat) -> Array:
    return to_numbers(matrix).astype(float)
