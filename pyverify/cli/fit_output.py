"""How `fit` and `certify` show a model and its certificate."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyverify.cli.printing import console, table

if TYPE_CHECKING:
    from pyverify import Certificate
    from pyverify.data import Array
    from pyverify.files import Dataset


def finite(value: float | None) -> float | None:
    """JSON has no infinity."""
    return float(value) if value is not None and math.isfinite(value) else None


def objective(data: "Dataset", *, intercept: bool, standardize: bool) -> str:
    weight = "" if data.weights is None else "wᵢ"
    penalty = "λ Σ sⱼ²βⱼ²" if standardize else "λ‖β‖²"
    return f"Σ {weight}(yᵢ{' − b' if intercept else ''} − xᵢβ)² + {penalty}"


def data_line(data: "Dataset") -> str:
    weights = "" if data.weights is None else f"; w is {data.weights}"
    return f"{data.n_rows:,} rows × {data.n_columns:,} features; y is {data.target}{weights}"


def certificate_fields(certificate: "Certificate", names: Sequence[str]) -> dict[str, object]:
    intercept_bounds = certificate.intercept_bounds
    bounds = ([finite(low), finite(high)] for low, high in certificate.coef_bounds)
    return {
        "lower": certificate.lower,
        "upper": finite(certificate.upper),
        "digits": certificate.digits,
        "coef_digits": dict(zip(names, certificate.coef_digits.tolist(), strict=True)),
        "coef_bounds": dict(zip(names, bounds, strict=True)),
        "intercept_digits": certificate.intercept_digits,
        "intercept_bounds": intercept_bounds and list(map(finite, intercept_bounds)),
    }


def print_facts(facts: dict[str, str]) -> None:
    for name, text in facts.items():
        console().print(f"{name:<{max(map(len, facts))}}  {text}", soft_wrap=True)


def print_coefficients(
    names: Sequence[str],
    coef: "Array",
    intercept: float | None,
    certificate: "Certificate",
    *,
    with_bounds: bool,
) -> None:
    rows = list(zip(names, coef, certificate.coef_digits, certificate.coef_bounds, strict=True))
    if intercept is not None:
        digits, bounds = certificate.intercept_digits, certificate.intercept_bounds
        rows.insert(0, ("(intercept)", intercept, digits, bounds))
    headers = ("digits", "exact value") if with_bounds else ("certified digits",)
    shown = table("", "coefficient", *headers)
    for name, value, digits, (low, high) in rows:
        exact = [_enclosure(float(low), float(high))] if with_bounds else []
        shown.add_row(name, f"{float(value): }", str(digits), *exact)
    console().print("", shown, "")


def _enclosure(low: float, high: float) -> str:
    # Three times the width leaves room for rounding the middle, and for printing both numbers.
    reach = 3 * (high - low)
    return f"{low / 2 + high / 2: } ± {reach:.0e}" if math.isfinite(reach) else "unknown"


def print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        console().print(note, soft_wrap=True)
