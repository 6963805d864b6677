"""An approximate inverse, with a proof of how good it is."""

from typing import NamedTuple

import numpy as np

from pyverify.data import Array

from .balls import up


class Inverse(NamedTuple):
    """R, for a symmetric M* whose diagonal is at most 1."""

    matrix: Array
    sizes: Array
    """|R|."""
    contraction: Array
    """Bounds the absolute row sums of I − RM*."""

    @staticmethod
    def of(M: Array, row_errors: Array) -> "Inverse | None":
        """`row_errors` bounds the row sums of |M − M*|, plus the rounding of a product with M."""
        try:
            R = np.asarray(np.linalg.inv(M), np.float64)
        except np.linalg.LinAlgError:
            return None
        sizes, defect = abs(R), R @ M
        defect.flat[:: len(M) + 1] -= 1
        return Inverse(R, sizes, up(abs(defect).sum(axis=1) + sizes @ row_errors))

    @property
    def proved(self) -> bool:
        """Whether M* is invertible, with ‖M*⁻¹g‖∞ ≤ 2‖Rg‖∞ for every g."""
        return bool(self.contraction.max() < 0.5)
