"""How `fit` and `certify` show a model and its certificate."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyverify.cli.printing import console

if TYPE_CHECKING:
    from pyverify.certificates.accuracy import Accuracy
    from pyverify.certificates.assessment import AnyCertificate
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


def certificate_fields(certificate: "AnyCertificate", names: Sequence[str]) -> dict[str, object]:
    from pyverify import Certificate

    level = certificate.intercept_bounds
    bounds = ([finite(low), finite(high)] for low, high in certificate.coef_bounds)
    fields: dict[str, object] = {
        "lower": certificate.lower,
        "upper": finite(certificate.upper),
        "coef_bounds": dict(zip(names, bounds, strict=True)),
        "intercept_bounds": None if level is None else list(map(finite, level)),
    }
    if not isinstance(certificate, Certificate):
        return fields | {"gap": finite(certificate.gap), "unique": certificate.unique}
    return fields | {
        "coef_digits": dict(zip(names, certificate.coef_digits.tolist(), strict=True)),
        "intercept_digits": certificate.intercept_digits,
    }


def verdict_fields(accuracy: "Accuracy", names: Sequence[str], sentence: str) -> dict[str, object]:
    return {
        "ok": accuracy.ok,
        "verdict": accuracy.verdict,
        "digits": accuracy.digits,
        "required_digits": accuracy.required,
        "worst": accuracy.worst_name(names),
        "prediction_change": list(map(finite, accuracy.prediction_change)),
        "summary": sentence,
    }


def print_facts(facts: dict[str, str]) -> None:
    for name, text in facts.items():
        console().print(f"{name:<{max(map(len, facts))}}  {text}", soft_wrap=True)


def print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        console().print(note, soft_wrap=True)
