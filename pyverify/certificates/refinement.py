"""The exact bound: a point is refined, in exact arithmetic, until its gradient is small enough."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pyverify.data import Array

from .curvature import Curvature, curvature
from .dyadic import Dyadic
from .enclosure import Enclosure
from .fast import FastBound
from .precise import newton_step, order, precisions
from .problem import CertifiedProblem
from .system import System

_FLOAT_STEPS = 16
_LEAST_GAIN_BITS = 4


@dataclass(frozen=True)
class Witness:
    """No exact unknown is farther than `radius` from `point`, as the Lean checker can confirm."""

    point: Dyadic
    radius: Dyadic
    curvature: Curvature

    def enclosure(self, problem: CertifiedProblem, fit: Array) -> Enclosure | None:
        step = self.point - Dyadic.of(fit)
        correction = step.rounded()
        if not np.isfinite(correction).all():
            return None
        radius = abs(step - Dyadic.of(correction)) + self.radius
        return Enclosure.around(problem, fit, correction, radius.above())


def witnesses(fast: FastBound, fit: Array, start: Enclosure | None) -> Iterator[Witness]:
    """Ever smaller radii, until the work allowed runs out. Raises NoBound if there is none."""
    system = System(fast.problem)
    evidence = curvature(system)
    known, values = fast.problem.known_exactly()
    point = Dyadic.of(np.where(known, values, fit))
    if start is not None:
        point = point + Dyadic.of(np.where(known, 0, start.correction))
    gradient = system.gradient(point)
    radius = evidence.radius(gradient)
    yield Witness(point, radius, evidence)

    def improves(step: Dyadic) -> bool:
        nonlocal point, gradient, radius
        moved = point + step
        there = system.gradient(moved)
        smaller = evidence.radius(there)
        if radius <= smaller.scaled(_LEAST_GAIN_BITS):
            return False
        point, gradient, radius = moved, there, smaller
        return True

    for _ in range(_FLOAT_STEPS):
        step = fast.solve and _float_step(fast.solve, fast.centre, system, gradient)
        if step is None or not improves(step):
            break
        yield Witness(point, radius, evidence)
    for bits in precisions(order(system)):
        if improves(newton_step(system, gradient, bits)):
            yield Witness(point, radius, evidence)


def _float_step(
    solve: Callable[[Array], Array], centre: Array, system: System, gradient: Dyadic
) -> Dyadic | None:
    """The fast bound's solver, with its shift of the columns made and undone exactly."""
    problem = system.problem
    if not np.isfinite(centre).all():
        return None
    shift = Dyadic.of(centre[: problem.size])
    shifted = (gradient - shift * gradient[-1]).over(system.factor, 64)
    size = shifted.log2_above()
    floats = solve(shifted.scaled(-size).rounded())
    if not np.isfinite(floats).all():
        return None
    step = Dyadic.of(floats).scaled(size)
    return step - (shift * step).sum().placed(problem.size, slice(-1, None))
