"""The numbers of the first page: two nearly equal columns, and the two-point example."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

import pyverify
from pyverify.data import Array
from pyverify.derivations.calculus import at, derivative, evaluated, solution
from pyverify.derivations.facts import definition, equal
from pyverify.derivations.steps import Step, lesson
from pyverify.derivations.terms import applied, scalar

LAMS = np.array([0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000])
SAMPLES, ROWS = 10, 20
TRUTH = np.array([1.0, 1.0])
_CALM = 7  # the place in LAMS of the penalty that the table shows
_WIDTH, _HEIGHT, _MARGIN = 360, 210, 26


def fits() -> Array:
    """The coefficients for each λ, sample and column."""
    random = np.random.default_rng(8)
    X = random.standard_normal((SAMPLES, ROWS, 1)) + 0.05 * random.standard_normal(
        (SAMPLES, ROWS, 2)
    )
    y = X @ TRUTH + random.standard_normal((SAMPLES, ROWS))
    paths = (pyverify.path(*sample, LAMS, intercept=False) for sample in zip(X, y, strict=True))
    return np.stack([path.coefs for path in paths], axis=1)


@lesson(
    "Two points, by hand",
    "Take one measurement, $x$, and call the number to be predicted $y$. We have two examples: "
    "$x = 2$ with $y = 4$, and $x = 1$ with $y = 1$. Our prediction is $βx$, where the "
    "coefficient $β$ (beta) is the slope of a line through the origin.",
)
def two_points() -> Iterator[Step]:
    beta, lam = scalar("β"), scalar("λ", nonnegative=True)
    J = applied("J", beta, (4 - 2 * beta) ** 2 + (1 - beta) ** 2 + lam * beta**2)
    yield Step(
        "Add the two squared errors and the penalty. The total is called the objective.",
        definition(J),
    )
    yield Step(
        "Multiply out. This is a parabola that opens upward.",
        equal(J, (5 + lam) * beta**2 - 18 * beta + 17),
    )
    slope = derivative(J, beta).named("J′(β)")
    best = solution(slope, beta, name="β̂")
    yield Step(
        "It is least where its derivative is $0$. That best slope is written $β̂$ (beta hat).",
        equal(slope, 2 * (5 + lam) * beta - 18),
        equal(best, 9 / (5 + lam)),
    )
    yield Step(
        "Try $λ = 0$, $1$, $5$ and $20$. The penalty only adds to the divisor, so the slope "
        "shrinks toward $0$ and never gets there.",
        *(evaluated(at(best, lam, k, f"β̂({k})")) for k in (0, 1, 5, 20)),
    )


def _signed(number: float, places: int = 1) -> str:
    return f"{number:z.{places}f}".replace("-", "−")


@cache
def introduction() -> dict[str, Any]:
    """The values of the page's template."""
    coefs = fits()
    reach = np.ceil(np.abs(coefs).max())
    xs = np.linspace(_MARGIN + 12, _WIDTH - 10, SAMPLES)

    def height(value: Any) -> Any:
        return (8 + (_HEIGHT - _MARGIN - 8) * (reach - value) / (2 * reach)).round(1)

    errors = np.sqrt(((coefs - TRUTH) ** 2).mean(axis=(1, 2)))
    step = int(reach // 2)
    return {
        "rows": ROWS,
        "lams": [f"{lam:g}" for lam in LAMS],
        "errors": [f"{error:.2f}" for error in errors],
        "calm": _CALM,
        "size": (_WIDTH, _HEIGHT, _MARGIN),
        "xs": xs.round(1).tolist(),
        "ticks": {_signed(k * step, 0): height(k * step) for k in range(-2, 3)},
        "truth": height(TRUTH[0]),
        "lines": [
            [" ".join(map("{:.1f},{}".format, xs, height(at_lam))) for at_lam in coefs[..., column]]
            for column in range(2)
        ],
        "table": [[*map(_signed, [*coefs[0, k], *coefs[_CALM, k]])] for k in range(4)],
        "two_points": two_points(),
    }
