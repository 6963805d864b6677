"""Probes what the bounds assume of floating-point arithmetic, as docs/trust.md lists it.

The modes belong to a thread, and any native library can change them, even on being imported.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np

from pyverify.data import Block
from pyverify.errors import InputError

T = TypeVar("T")

# Written as bits, since a mode that flushes would change a literal or a comparison.
_LEAST_SUBNORMAL = np.array([1], dtype=np.uint64).view(np.float64)
_BITS_OF_THREE_TIMES_THAT = 3
_ROUNDED = np.array([1.0, 1.0, -1.0, -1.0])
_ULPS = np.array([0.75, 0.5, -0.75, -0.5]) * 2.0**-52
_NEAREST_EVEN = [1 + 2.0**-52, 1.0, -1 - 2.0**-52, -1.0]
# Large enough for a BLAS to use its other threads.
_ORDER = 128

_FLUSHED = "subnormal numbers are flushed to zero, as libraries built with -ffast-math can cause"


class UnsoundArithmetic(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"no bound can be proved in this process: {cause}")


def require_ieee_arithmetic() -> None:
    """Raise unless this thread and BLAS round to nearest and underflow gradually."""
    with np.errstate(all="ignore"):
        if (3 * _LEAST_SUBNORMAL).view(np.uint64)[0] != _BITS_OF_THREE_TIMES_THAT:
            raise UnsoundArithmetic(_FLUSHED)
        if (_ROUNDED + _ULPS).tolist() != _NEAREST_EVEN:
            raise UnsoundArithmetic("arithmetic does not round to nearest")
        _require_sound_products()


def probed(summarise: Callable[[Block], T], block: Block) -> T:
    """`summarise(block)`, for a block that may be on another thread or machine."""
    require_ieee_arithmetic()
    return summarise(block)


@cache
def _require_sound_products() -> None:
    """Once in a process: BLAS's own threads keep the modes that they started with."""
    rng, identity = np.random.default_rng(0), np.eye(_ORDER)
    tiny = identity * _LEAST_SUBNORMAL
    if not np.array_equal(np.matmul(tiny, identity).view(np.uint64), tiny.view(np.uint64)):
        raise UnsoundArithmetic(f"in BLAS, {_FLUSHED}")
    # Strassen's method, or fewer than 53 bits, would mix or cut entries of such different sizes.
    uneven = np.ldexp(rng.uniform(1, 2, identity.shape), rng.integers(-200, 200, identity.shape))
    if not np.array_equal(np.matmul(uneven, identity), uneven):
        raise UnsoundArithmetic("BLAS does not form each entry of a product as a float64 sum")
    terms = np.zeros_like(identity)
    terms[:, 0], terms[:, 1] = np.resize(_ROUNDED, _ORDER), np.resize(_ULPS, _ORDER)
    if (np.resize(_NEAREST_EVEN, _ORDER) != np.matmul(terms, np.ones_like(identity)).T).any():
        raise UnsoundArithmetic("BLAS does not round to nearest")
