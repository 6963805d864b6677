"""Prints bounds with no digit that they do not support."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

_MOST_DIGITS = 15


def _rounded(value: float, digits: int, mode: str) -> Decimal:
    return Context(prec=digits, rounding=mode).create_decimal_from_float(float(value))


def _text(value: Decimal, digits: int) -> str:
    """Zeros at the end are left out, and none stands in for a digit that is not known."""
    value = value.normalize(Context(prec=digits))
    plain = -5 < value.adjusted() < digits
    return f"{value:f}" if plain else f"{value:e}"


def at_most(bound: float, digits: int = 2) -> str:
    """An upper bound, rounded up."""
    return f"{float(_rounded(bound, digits, ROUND_CEILING)):g}"


def at_least(bound: float, digits: int = 2) -> str:
    """A lower bound, rounded down."""
    return f"{float(_rounded(bound, digits, ROUND_FLOOR)):g}"


def supported(low: float, high: float, digits: int = _MOST_DIGITS) -> str:
    """The number that lies in [low, high], to as many digits as the two ends round alike to."""
    if not (math.isfinite(low) and math.isfinite(high)):
        return "unknown"
    for count in range(digits, 0, -1):
        ends = [_rounded(end, count, ROUND_HALF_EVEN) for end in (low, high)]
        if ends[0] == ends[1]:
            return _text(ends[1], count) if ends[1] else "0"
    if low <= 0 <= high:
        return f"0 ± {at_most(max(-low, high), 1)}"
    return f"{at_least(low)} to {at_most(high)}"
