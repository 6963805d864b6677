"""Guaranteed bounds on the error of one ridge fit."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, is_absent
from pyverify.errors import InputError

from .accuracy import DIGIT_LIMITS
from .assumptions import UnsoundArithmetic, require_ieee_arithmetic
from .description import Description
from .enclosure import Enclosure, norm_bounds
from .fast import FastBound
from .problem import CertifiedProblem


@dataclass(frozen=True, eq=False)
class Certificate:
    """How far a fit is from the exact minimiser β̂, for the binary numbers that were given.

    A number has d correct digits if its error is at most 10⁻ᵈ of the exact value; 16 is the most.
    """

    lower: float
    upper: float
    """lower ≤ ‖coef − β̂‖ ≤ upper, in the Euclidean norm and without the intercept."""
    digits: int
    """Of the coefficients as one vector."""
    coef_bounds: Array = field(repr=False)
    """A row [low, high] for each exact coefficient."""
    coef_digits: NDArray[np.int64] = field(repr=False)
    intercept_bounds: tuple[float, float] | None = field(repr=False)
    intercept_digits: int | None = field(repr=False)
    reason: str | None
    """None if the bounds are tight. Otherwise why they are loose, or why there are none."""
    _problem: CertifiedProblem = field(repr=False)
    _enclosure: Enclosure | None = field(repr=False)

    @property
    def bounded(self) -> bool:
        """False if nothing could be proved; `upper` is then infinite."""
        return self._enclosure is not None

    def save(self, path: str | os.PathLike[str], description: Description | None = None) -> None:
        """Write the data, the bounds and the evidence for them, for `pyverify.recheck`.

        By default the description has the names of a data frame's columns.
        """
        from .saving import save

        if self._enclosure is None:
            raise InputError(f"there is no certificate to save: {self.reason}")
        require_ieee_arithmetic()
        with np.errstate(all="ignore"):
            named = description or Description(self._problem.rows.names or ())
            save(Path(path), self._problem, self._enclosure, named)


# Overflow is caught in the results, and underflow is bounded.
@np.errstate(all="ignore")
def certify(
    X: Any,
    y: Any,
    lam: Any,
    coef: Any,
    *,
    intercept: Any,
    weights: Any = None,
    standardize: bool = False,
) -> Certificate:
    """Bound the distance from `coef` to the minimiser of Σ wᵢ(yᵢ − b − xᵢβ)² + λ‖β‖².

    `intercept` is the fitted b, or None for a model without one; a fit of pyverify's own says which
    it has. `lam` is a number, or one per column.
    With `standardize` the penalty is λ Σ sⱼ²βⱼ², with the exact weighted variances sⱼ².
    Where no useful bound can be had, the result's `reason` says why.
    """
    fitted = not is_absent(intercept)
    problem = CertifiedProblem.of(
        X, y, lam, intercept=fitted, weights=weights, standardize=standardize
    )
    fit = problem.unknowns(coef, intercept)
    return certificate_of(problem, fit)


def certificate_of(
    problem: CertifiedProblem, fit: Array, fast: FastBound | None = None
) -> Certificate:
    try:
        require_ieee_arithmetic()
        enclosure, reason = _enclose(fast or FastBound(problem), fit)
        return _certificate(problem, enclosure and _with_exact_zeros(problem, enclosure), reason)
    except UnsoundArithmetic as error:
        return _certificate(problem, None, str(error))


def fast_certificate(problem: CertifiedProblem, fit: Array) -> Certificate | None:
    """The certificate, if floating point alone makes it tight."""
    with suppress(UnsoundArithmetic):
        require_ieee_arithmetic()
        for enclosure in FastBound(problem).enclosures(fit):
            if enclosure.is_tight():
                return _certificate(problem, enclosure, None)
    return None


def _enclose(fast: FastBound, fit: Array) -> tuple[Enclosure | None, str | None]:
    problem, found = fast.problem, []
    for enclosure in fast.enclosures(fit):
        if enclosure.is_tight():
            return enclosure, None
        found.append(enclosure)

    from .curvature import NoBound
    from .refinement import witnesses

    def best() -> Enclosure | None:
        return min(found, key=lambda enclosure: enclosure.distance[1], default=None)

    reason = "the problem is too ill conditioned for its size"
    try:
        for witness in witnesses(fast, fit, best()):
            if (refined := witness.enclosure(problem, fit)) is not None:
                if refined.is_tight():
                    return refined, None
                found.append(refined)
            elif witness.radius.log2_above() < 0:
                return None, "the exact coefficients, or the errors, are too large for float64"
    except NoBound as error:
        reason = str(error)
    return best(), f"the bounds hold but may be loose: {reason}" if found else reason


def _with_exact_zeros(problem: CertifiedProblem, enclosure: Enclosure) -> Enclosure:
    """No bound of positive width gives a digit to slopes that are all 0, and rightly so."""
    p, (lower, upper) = problem.p, enclosure.distance
    if enclosure.fit[:p].any() or not lower == 0 < upper:
        return enclosure
    from .system import is_uncorrelated

    if not is_uncorrelated(problem):
        return enclosure
    rest = np.arange(problem.size) >= p
    return Enclosure(p, enclosure.fit, enclosure.correction * rest, enclosure.radius * rest)


def _digits(errors: Any, sizes: Any) -> Any:
    shares = np.where(errors == 0, 0, errors / sizes)
    return (shares[..., None] <= DIGIT_LIMITS).sum(axis=-1)


def _certificate(
    problem: CertifiedProblem, enclosure: Enclosure | None, reason: str | None
) -> Certificate:
    p, unbounded = problem.p, np.full(problem.size, np.inf)
    low, high = enclosure.intervals if enclosure else (-unbounded, unbounded)
    lower, upper = enclosure.distance if enclosure else (0.0, np.inf)
    sizes = np.maximum(np.maximum(low, -high), 0)
    digits = _digits(enclosure.errors if enclosure else unbounded, sizes)
    return Certificate(
        lower=lower,
        upper=upper,
        digits=int(_digits(np.float64(upper), norm_bounds(sizes[:p])[0])),
        coef_bounds=np.array([low[:p], high[:p]]).T.copy(),
        coef_digits=digits[:p],
        intercept_bounds=(float(low[p]), float(high[p])) if problem.intercept else None,
        intercept_digits=int(digits[p]) if problem.intercept else None,
        reason=reason,
        _problem=problem,
        _enclosure=enclosure,
    )
