"""Matrix-vector products to well past float64's precision, from products that BLAS does not round.

The matrix and the vector are cut into pieces so short that every partial sum of their products is
a float. Such sums are exact in any order. docs/trust.md bounds what is left.
"""

from typing import Any

import numpy as np

from pyverify.data import Array, is_sparse

from .balls import Ball, power_of_two_above
from .problem import entries, with_entries

_FINE_CUTS = (26, 52)
_COARSE_CUT = 32
_LEAST_PIECE_BITS = 6


def _take(values: Array, bits: int, out: Array | None = None) -> Array:
    """Move the nearest multiples of 2**-bits out of `values`, which are at most 2**(51 - bits)."""
    shift = 1.5 * 2.0 ** (52 - bits)
    head = np.add(values, shift, out=out)
    head -= shift
    values -= head
    return head


class Sliced:
    """A matrix Z, dense or CSR, as two slices and a rest, or as one and a rest if `coarse`.

    `scales` are powers of two, and no entry of a column is larger in size than its scale.
    Z is given with each column divided by its scale, and is overwritten.
    """

    def __init__(self, Z: Any, scales: Array, *, coarse: bool = False) -> None:
        self.scales = scales
        self.row_length = int(np.diff(Z.indptr).max()) if is_sparse(Z) else Z.shape[1]
        margin = 53 - _LEAST_PIECE_BITS - _bits_of_length(max(self.row_length, Z.shape[0]))
        # The rounding of the rest grows with the square of a row's length.
        wanted = max(_COARSE_CUT, 18 + 2 * _bits_of_length(self.row_length))
        self.cuts = (min(wanted, margin),) if coarse else _FINE_CUTS
        rest = entries(Z)
        parts = [*(_take(rest, cut) for cut in self.cuts), rest]
        self.slices = [with_entries(Z, part) for part in parts]

    @staticmethod
    def of(Z: Any, scales: Array) -> "Sliced":
        """From Z itself, which is left as it is."""
        unit = entries(Z) * ((1 / scales)[Z.indices] if is_sparse(Z) else 1 / scales)
        return Sliced(with_entries(Z, unit), scales)

    def times(self, vector: Ball) -> Ball:
        """Z·vector, for the vector's midpoint; the radius is the same in every row."""
        scaled = Ball(vector.hi * self.scales, vector.lo * self.scales, vector.radius)
        return self._product(self.slices, scaled, self.row_length)

    def transposed_times(self, vector: Ball) -> Ball:
        """Zᵀ·vector, for the vector's midpoint."""
        return self._product([Z.T for Z in self.slices], vector, len(vector.hi)).scaled(self.scales)

    def _product(self, slices: list[Any], vector: Ball, terms_per_sum: int) -> Ball:
        length_bits, depth = _bits_of_length(terms_per_sum), self.cuts[-1]
        piece_bits = 53 - self.cuts[0] - length_bits
        top = power_of_two_above(abs(vector.hi).max())
        whole = vector.hi / top
        pieces = np.empty((-(-depth // piece_bits) + 1, len(whole)))
        pieces[-1] = whole
        for k, piece in enumerate(pieces[:-1], 1):
            _take(pieces[-1], k * piece_bits, out=piece)
        pieces[-1] += vector.lo / top
        terms = np.empty((len(pieces) * len(self.cuts) + 1, slices[0].shape[0]))
        columns = np.ascontiguousarray(pieces.T)
        for k, Z in enumerate(slices[:-1]):
            terms[k * len(pieces) : (k + 1) * len(pieces)] = (Z @ columns).T
        terms[-1] = slices[-1] @ whole
        heads = _take(terms, 49 - length_bits)
        length = 2.0**length_bits
        radius = np.full(terms.shape[1], length * (2.0 ** (-51 - depth) * (length + 3) + 2.0**-93))
        return Ball(heads.sum(axis=0), terms.sum(axis=0), radius).scaled(top)


def _bits_of_length(terms_per_sum: int) -> int:
    return (terms_per_sum - 1).bit_length()
