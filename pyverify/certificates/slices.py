"""Matrix-vector products to well past float64's precision, from products that BLAS does not round.

Scale each column of Z, and the vector v, by powers of two to at most 1. Let L be the power of two
at or above the length of a sum.

1. Z is cut exactly into slices and a rest of at most 2⁻ᵈ⁻¹. A fine product has d = 52 and two
   slices of w = 26 bits. A coarse one has one slice of w = d bits: about 32, at most 47 − log₂L.
2. Likewise v is cut into pieces of 53 − w − log₂L bits, and a rest of at most 2⁻ᵈ.
3. In a product of a slice with a piece, every partial sum is an integer of at most 2⁵³ times one
   power of two. So BLAS makes no error in it, in any order.
4. The products with the two rests are rounded. They are of size 2⁻ᵈL, so their errors total at most
   2⁻⁵¹⁻ᵈL(L + 3).
5. The k ≤ 21 results are cut once more, at multiples of 2⁻⁴⁹L. The heads add exactly, and the tails
   with an error of at most k²·2⁻¹⁰³L < 2⁻⁹³L.

The radius is the sum of the last two bounds.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pyverify.data import Array, Block, is_sparse
from pyverify.solvers.error_free import split_off

from .balls import Ball, power_of_two_above
from .blocks import entries, joined, with_entries

_FINE_CUTS = (26, 52)
_COARSE_CUT = 32
_LEAST_PIECE_BITS = 6


class Sliced:
    """A matrix Z, dense or CSR, as two slices and a rest, or as one and a rest if `coarse`.

    `scales` are powers of two, and no entry of a column is larger in size than its scale. The
    slices are kept in units in which the first one holds integers.
    """

    def __init__(
        self,
        scaled: Callable[[Array], Any],
        scales: Array,
        n_rows: int,
        row_length: int,
        coarse: bool,
    ) -> None:
        """`scaled(factors)` makes a new Z, with each column times its factor."""
        self.scales, self.row_length = scales, row_length
        most = 53 - _LEAST_PIECE_BITS - _bits_of_length(max(row_length, n_rows))
        # The rounding of the rest grows with the square of a row's length.
        wanted = max(_COARSE_CUT, 18 + 2 * _bits_of_length(row_length))
        self.cuts = first, *finer = (min(wanted, most),) if coarse else _FINE_CUTS
        Z = scaled(2.0**first / scales)
        rest = entries(Z)
        parts = [split_off(rest), *(split_off(rest, 2.0 ** (first - cut)) for cut in finer), rest]
        self.slices = [with_entries(Z, part) for part in parts]

    @staticmethod
    def of(Z: Any, scales: Array, *, coarse: bool = False) -> "Sliced":
        def scaled(factors: Array) -> Any:
            return with_entries(Z, entries(Z) * (factors[Z.indices] if is_sparse(Z) else factors))

        return Sliced(scaled, scales, Z.shape[0], _row_length(Z), coarse)

    @staticmethod
    def of_block(block: Block, scales: Array, *, coarse: bool) -> "Sliced":
        """Of [X, 1, y]."""
        return Sliced(
            partial(joined, block), scales, len(block.y), _row_length(block.X) + 2, coarse
        )

    def times(self, vector: Ball) -> Ball:
        """Z·vector, for the vector's midpoint; the radius is the same in every row."""
        return self._product(
            self.slices, vector.hi * self.scales, vector.lo * self.scales, self.row_length
        )

    def transposed_times(self, vector: Ball) -> Ball:
        """Zᵀ·vector, for the vector's midpoint."""
        transposes = [Z.T for Z in self.slices]
        return self._product(transposes, vector.hi, vector.lo, len(vector.hi)).scaled(self.scales)

    def _product(self, slices: list[Any], hi: Array, lo: Array, terms_per_sum: int) -> Ball:
        length_bits, width, depth = _bits_of_length(terms_per_sum), self.cuts[0], self.cuts[-1]
        piece_bits = 53 - width - length_bits
        top = power_of_two_above(abs(hi).max())
        whole = hi / top
        pieces = np.empty((-(-depth // piece_bits) + 1, len(whole)))
        pieces[-1] = whole
        for k, piece in enumerate(pieces[:-1], 1):
            split_off(pieces[-1], 2.0 ** (-k * piece_bits), out=piece)
        pieces[-1] += lo / top
        terms = np.empty((len(pieces) * len(self.cuts) + 1, slices[0].shape[0]))
        for k, Z in enumerate(slices[:-1]):
            terms[k * len(pieces) : (k + 1) * len(pieces)] = pieces @ Z.T
        terms[-1] = slices[-1] @ whole
        heads = split_off(terms, 2.0 ** (width + length_bits - 49))
        length = 2.0**length_bits
        radius = np.full(terms.shape[1], length * (2.0 ** (-51 - depth) * (length + 3) + 2.0**-93))
        return Ball(heads.sum(axis=0), terms.sum(axis=0), radius * 2.0**width).scaled(
            top / 2.0**width
        )


def _row_length(Z: Any) -> int:
    """The most entries that a row stores."""
    return int(np.diff(Z.indptr).max() if is_sparse(Z) else Z.shape[1])


def _bits_of_length(terms_per_sum: int) -> int:
    return (terms_per_sum - 1).bit_length()
