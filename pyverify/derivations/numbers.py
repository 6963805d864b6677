"""Reads a teacher's numbers as exact fractions and finds the worked example that takes them."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar

import sympy as sp

from pyverify.derivations.example_numbers import NUMBERS
from pyverify.derivations.terms import Term, as_matrix, explicit, shape
from pyverify.errors import InputError
from pyverify.limits import MAX_EXAMPLE_DIGITS, MAX_EXAMPLE_SIZE

# Scalars that an example takes as 1 when they are not given.
_DEFAULT_ONE = ("lam", "lam1", "sigma", "tau")
# Part of the same problem as another number, so no mistake where an example has no use for them.
_COMPANIONS = {"y": "X", "alpha": "d", "sigma": "d"}
_SAME_LENGTH = (("y", "X", 0), ("beta0", "X", 1), ("alpha", "d", 0))
_NUMBER = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)")

Script = TypeVar("Script", bound=Callable[..., object])


def _fraction(name: str, value: object) -> sp.Rational:
    """A float is read as the decimal that it prints as, so 0.1 is 1/10."""
    text = "" if isinstance(value, int) and value.bit_length() > 300 else str(value)
    text = text.strip().replace("−", "-")
    if len(text) > 100 or not _NUMBER.fullmatch(text) or re.search("/0+$", text):
        raise InputError(f"{name}: {text[:30]!r} is not a number such as 3, -0.25 or 2/3")
    number = Fraction(text)
    if max(abs(number.numerator), number.denominator) >= 10**MAX_EXAMPLE_DIGITS:
        raise InputError(f"{name}: {text} has more than {MAX_EXAMPLE_DIGITS} digits as a fraction")
    return sp.Rational(number)


def _items(name: str, value: Any) -> list[Any]:
    if isinstance(value, str):
        value = re.split(r"\s*,\s*|\s+", value.strip(" \t\n[]()"))
    value = value.tolist() if hasattr(value, "tolist") else value
    items = list(islice(value, MAX_EXAMPLE_SIZE + 1)) if isinstance(value, Iterable) else [value]
    if not 1 <= len(items) <= MAX_EXAMPLE_SIZE:
        raise InputError(
            f"{name}: a worked example takes from 1 to {MAX_EXAMPLE_SIZE} rows and columns"
        )
    return items


def _rows(name: str, value: Any) -> list[list[sp.Rational]]:
    if isinstance(value, str):
        lines = re.split(r"\]\s*,?\s*\[|[;\n]", value.strip())
        value = lines if len(lines) > 1 or re.match(r"\s*\[\s*\[", value) else value
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    rows = [[_fraction(name, e) for e in _items(name, row)] for row in _items(name, value)]
    if len({len(row) for row in rows}) > 1:
        raise InputError(f"{name}: the rows have different lengths")
    return rows


def exact(name: str, value: object) -> Term:
    """The number, vector or matrix called `name`. A flat list is one column."""
    if name not in NUMBERS:
        raise InputError(f"{name} is not one of the numbers {', '.join(NUMBERS)}")
    kind = NUMBERS[name]
    rows = _rows(name, value)
    values = [number for row in rows for number in row]
    if kind.axes == 0 and len(values) > 1:
        raise InputError(f"{name} must be a single number")
    if kind.axes == 1 and min(len(rows), len(rows[0])) > 1:
        raise InputError(f"{name} must be a vector, not a matrix")
    if kind.least == "positive" and min(values) <= 0:
        raise InputError(f"{name} must be positive")
    if kind.least == "zero" and min(values) < 0:
        raise InputError(f"{name} must not be negative")
    return explicit(rows if kind.axes == 2 else values).named(kind.symbol)


def exact_numbers(numbers: Mapping[str, object]) -> dict[str, Term]:
    terms = {name: exact(name, value) for name, value in numbers.items()}
    for name, other, axis in _SAME_LENGTH:
        if name in terms and other in terms:
            length, wanted = shape(terms[name])[0], shape(terms[other])[axis]
            if length != wanted:
                raise InputError(
                    f"{name} needs {wanted} entries to match {other}, but has {length}"
                )
    return terms


def parameters(script: Callable[..., object]) -> list[str]:
    return list(inspect.signature(script).parameters)


def choose_example(
    claim_id: str, examples: Sequence[Script], numbers: Mapping[str, Term]
) -> tuple[Script, dict[str, Term]]:
    """The first example that the numbers fit, and its arguments."""
    if not examples:
        raise InputError(f"{claim_id} has its own witness and takes no numbers")
    available = {name: exact(name, 1) for name in _DEFAULT_ONE} | dict(numbers)
    for script in examples:
        wanted = parameters(script)
        unused = [n for n in numbers if n not in wanted and _COMPANIONS.get(n) not in wanted]
        if not unused and set(wanted) <= set(available):
            return script, {name: available[name] for name in wanted}
    choices = (
        ", ".join(f"[{name}]" if name in _DEFAULT_ONE else name for name in parameters(script))
        for script in examples
    )
    raise InputError(
        f"the worked example of {claim_id} takes {' or '.join(choices)}, "
        f"but was given {', '.join(numbers)}"
    )


def numbers_taken(examples: Sequence[Script], given: Collection[str]) -> list[str]:
    """Those of the given numbers that the first example which they suffice for takes."""
    for script in examples:
        if set(wanted := parameters(script)) <= {*given, *_DEFAULT_ONE}:
            return [name for name in given if name in wanted or _COMPANIONS.get(name) in wanted]
    return []


def as_literal(name: str, numbers: Term) -> str:
    """Python source that `exact` reads back."""
    rows = [
        [int(e) if e.is_Integer else str(e) for e in row] for row in as_matrix(numbers).tolist()
    ]
    return repr([rows[0][0], [row[0] for row in rows], rows][NUMBERS[name].axes])
