"""Matrix-vector products to twice float64's precision, from products that BLAS does not round.

The matrix and the vector are cut into pieces so short that every partial sum of their products is
a float. Such sums are exact in any order. docs/trust.md bounds what is left.
"""

from typing import Any

import numpy as np

from pyverify.data import Array
from pyverify.data.arguments import is_sparse

from .balls import Ball, power_of_two_above
from .problem import entries, with_entries

_SLICE_BITS = 26


def _take(values: Array, bits: int, out: Array | None = None) -> Array:
    """Move the nearest multiples of 2**-bits out of `values`, which are at most 2**(51 - bits)."""
    shift = 1.5 * 2.0 ** (52 - bits)
    head = np.add(values, shift, out=out)
    head -= shift
    values -= head
    return head


class Sliced:
    """A matrix Z, dense or CSR, as three slices.

    `scales` are powers of two, and no entry of a column is larger in size than its scale.
    """

    def __init__(self, Z: Any, scales: Array) -> None:
        self.scales = scales
        rest = entries(Z) * ((1 / scales)[Z.indices] if is_sparse(Z) else 1 / scales)
        first, second = _take(rest, _SLICE_BITS), _take(rest, 2 * _SLICE_BITS)
        self.slices = [with_entries(Z, part) for part in (first, second, rest)]
        self.row_length = int(np.diff(Z.indptr).max()) if is_sparse(Z) else Z.shape[1]

    def times(self, vector: Ball) -> Ball:
        """Z·vector, for the vector's midpoint; the radius is the same in every row."""
        scaled = Ball(vector.hi * self.scales, vector.lo * self.scales, vector.radius)
        return _product(scaled, [Z.T for Z in self.slices], self.row_length)

    def transposed_times(self, vector: Ball) -> Ball:
        """Zᵀ·vector, for the vector's midpoint."""
        return _product(vector, self.slices, len(vector.hi)).scaled(self.scales)


def _product(vector: Ball, slices: list[Any], terms_per_sum: int) -> Ball:
    length_bits = (terms_per_sum - 1).bit_length()
    piece_bits = 53 - _SLICE_BITS - length_bits
    top = power_of_two_above(abs(vector.hi).max())
    whole = vector.hi / top
    pieces = np.empty((-(-52 // piece_bits) + 1, len(whole)))
    pieces[-1] = whole
    for k, piece in enumerate(pieces[:-1], 1):
        _take(pieces[-1], k * piece_bits, out=piece)
    pieces[-1] += vector.lo / top
    terms = np.vstack([pieces @ slices[0], pieces @ slices[1], whole @ slices[2]])
    heads = _take(terms, 49 - length_bits)
    length = 2.0**length_bits
    radius = np.full(terms.shape[1], 2.0**-102 * length * (length + 512))
    return Ball(heads.sum(axis=0), terms.sum(axis=0), radius).scaled(top)
