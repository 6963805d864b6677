"""Matrix-vector products to well past float64's precision, from products that BLAS does not round.

Scale each column of Z, and the vector v = hi + lo, by powers of two to at most 1. Let n be the
length of a sum, L the power of two at or above it, and u = 2⁻⁵³.

1. Z is cut exactly into slices and a rest of at most 2⁻ᵈ⁻¹. A fine product has d = 52 and two
   slices of w = 26 bits. A coarse one has one slice of w = d bits: about 30, at most 45 − log₂L.
2. Likewise hi is cut into pieces, each an integer of at most 2ᵇ times its unit, where
   b = 53 − w − log₂L. Rounding to nearest leaves half a unit, so each piece takes b + 1 bits. After
   c pieces, what is left is at most ρ = 2^(−c(b + 1)). With lo added, that is v's rest.
3. In a product of a slice with a piece, every partial sum is an integer of at most 2⁵³ times one
   power of two. So BLAS makes no error in it, in any order.
4. The slices times v's rest, and Z's rest times hi, are rounded. The slices' sizes add up to at
   most 1 + 2⁻²⁷, so the terms of these sums total about n(ρ + u + 2⁻ᵈ⁻¹). Each is rounded at most n
   times. One more rounding covers adding lo to v's rest, or leaving it out beside Z's. The error is
   at most γₙ₊₁·n(ρ + u + 2⁻ᵈ⁻¹), where `gamma`'s margin covers the factor 1 + 2⁻²⁷.
5. The k ≤ 21 results are cut once more, at multiples of 2⁻⁴⁹L. The heads add exactly, and the tails
   with an error of at most k²·2⁻¹⁰³L < 2⁻⁹³L.

The radius is the sum of the last two bounds.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pyverify.data import Array, Block, is_sparse
from pyverify.solvers.error_free import split_off, two_sum
from pyverify.solvers.sums import rows_times

from .balls import Ball, U, gamma, power_of_two_above, up
from .blocks import entries, joined, with_entries

_FINE_CUTS = (26, 52)
_COARSE_CUT = 30
_LEAST_PIECE_BITS = 8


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
        wanted = max(_COARSE_CUT, 16 + 2 * _bits_of_length(row_length))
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
        transposes = [Z.T for Z in self.slices]
        hi, lo = vector.hi * self.scales, vector.lo * self.scales
        return self._product(hi, lo, transposes, self.row_length, 1.0)

    def transposed_times(self, vector: Ball) -> Ball:
        """Zᵀ·vector, for the vector's midpoint."""
        return self._product(vector.hi, vector.lo, self.slices, len(vector.hi), self.scales)

    def _product(self, hi: Array, lo: Array, slices: list[Any], n: int, scales: Any) -> Ball:
        """(hi + lo) times the sum of the slices, with its entries times `scales`."""
        length_bits, width, depth = _bits_of_length(n), self.cuts[0], self.cuts[-1]
        bits = 54 - width - length_bits
        count, top = -(-min(depth + 1, 52) // bits), power_of_two_above(abs(hi).max())
        pieces = np.empty((count + 1, len(hi)))
        # The results then come out in the unit at which they are cut.
        unit = 2.0 ** (49 - width - length_bits)
        whole = np.multiply(hi, unit / top)
        rest = np.multiply(lo, unit / top, out=pieces[-1])
        left = whole.copy()
        for k in range(count):
            split_off(left, unit * 2.0 ** (1 - (k + 1) * bits), out=pieces[k])
        rest += left
        exact = (rows_times(pieces, Z) for Z in slices[:-1])
        terms = np.concatenate([*exact, (whole @ slices[-1])[None]])
        heads = split_off(terms)
        rests = 2.0 ** (-count * bits) + U + 2.0 ** (-depth - 1)
        radius = up(gamma(n + 1) * n * rests + 2.0 ** (length_bits - 93)) * top
        back = top * 2.0 ** (length_bits - 49)
        total = (np.add.reduce(part) * (back * scales) for part in (heads, terms))
        return Ball(*two_sum(*total), np.full(terms.shape[1], up(radius * scales)))


def _row_length(Z: Any) -> int:
    """The most entries that a row stores."""
    return int(np.diff(Z.indptr).max() if is_sparse(Z) else Z.shape[1])


def _bits_of_length(terms_per_sum: int) -> int:
    return (terms_per_sum - 1).bit_length()
