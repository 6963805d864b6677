"""Error-free transformations: each gives a rounded result and exactly what the rounding lost.

Certificates rest on these, and iterative refinement uses them too.
"""

from typing import Any

import numpy as np

from pyverify.data import Array


def two_sum(a: Any, b: Any) -> tuple[Array, Array]:
    """The rounded sum, and exactly what it lost (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: Any) -> tuple[Array, Array]:
    scaled = a * (2.0**27 + 1)
    head = scaled - (scaled - a)
    return head, a - head


def two_product(a: Any, b: Any) -> tuple[Array, Array]:
    """The rounded product, and what it lost (Dekker): exact but for underflow."""
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return product, (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2


def split_off(values: Array, unit: Any = None, out: Array | None = None) -> Array:
    """The nearest multiples of `unit`, a power of two or else 1. `values` keeps the remainders.

    Short multiples of one unit are multiplied and summed by BLAS without rounding (Ozaki).
    """
    if unit is None:
        head = np.rint(values, out=out)
    else:
        head = np.divide(values, unit, out=out)
        np.rint(head, out=head)
        head *= unit
    values -= head
    return head
