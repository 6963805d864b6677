"""Newton's method for a penalised likelihood, with a proved bound on the distance left.

Let H be the Hessian at θ and ν the gradient's length in the norm of H⁻¹. Let R bound how far any
row's predictors move along a step of length 1 in the norm of H. At a distance t along such a step
the curvature is at least e^(−Rt), so the slope is at least (1 − e^(−Rt))/R − ν. If Rν < 1 the slope
turns positive in every direction before t = ν/(1 − Rν). So there is one minimiser, within that
distance, and coefficient j is within √(H⁻¹)ⱼⱼ times that distance of it.
"""

import contextlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from .balls import ACCURATE_BITS, Balls, balls, inverse, midpoints, product, with_enough_bits
from .likelihoods import Likelihood, Numbers
from .rational import rounded

# In floats, which only give a start, predictors are clipped so that nothing overflows.
FLOAT_LIMIT = 300
MAX_STEPS = 100
# Where a minimiser is known to exist, a long flat valley is followed at about one unit a step.
MAX_STEPS_IF_ONE_EXISTS = 2000
TOO_FLAT = "the objective is too flat near its minimiser for 4,096 bits to locate it"
NO_MINIMISER = (
    "no minimiser was found; without a penalty there is none if a direction separates the "
    "classes, or the zero counts from the rest"
)


class Step(NamedTuple):
    direction: Numbers
    gradient: Numbers
    inverse_diagonal: Numbers  # of the Hessian


@dataclass(frozen=True)
class Objective:
    """Σ wᵢ·loss(zᵢθC + oᵢ) + Σ λⱼ‖θⱼC‖²/2, where C is the likelihood's contrasts."""

    likelihood: Likelihood
    design: Numbers
    y: Numbers
    weights: Numbers
    offset: Numbers
    penalty: Numbers

    def converted(self, convert: Any) -> "Objective":
        arrays = self.design, self.y, self.weights, self.offset, self.penalty
        return Objective(self.likelihood, *map(convert, arrays))

    def _predictors(self, theta: Numbers) -> Numbers:
        return product(self.design, product(theta, self.likelihood.contrasts))

    def _eta(self, theta: Numbers) -> Numbers:
        eta = self._predictors(theta) + self.offset
        return eta if eta.dtype == object else np.clip(eta, -FLOAT_LIMIT, FLOAT_LIMIT)

    def value(self, theta: Numbers) -> Any:
        coef = product(theta, self.likelihood.contrasts)
        losses = self.likelihood.losses(self._eta(theta), self.y)
        return (self.weights * losses).sum() + (self.penalty[:, None] * coef * coef).sum() / 2

    def step(self, theta: Numbers) -> Step:
        (columns, free), contrasts = theta.shape, self.likelihood.contrasts
        eta = self._eta(theta)
        slopes, curvatures = self.likelihood.derivatives(eta, self.y)
        metric = contrasts @ contrasts.T
        gradient = product(self.design.T, self.weights[:, None] * slopes)
        gradient = gradient + self.penalty[:, None] * product(theta, metric)
        curvatures = self.weights[:, None, None] * curvatures
        scaled = curvatures[:, :, None] * self.design[:, None, :, None]
        hessian = product(self.design.T, scaled.reshape(len(eta), -1)).reshape(theta.size, -1)
        inverted = inverse(hessian + np.kron(np.diag(self.penalty), metric))
        direction = -product(inverted, gradient.ravel()).reshape(columns, free)
        return Step(direction, gradient, np.diag(inverted).reshape(columns, free))

    def largest_move(self, direction: Numbers) -> Any:
        """How far a step moves the predictors, in the sense in which curvature falls with it."""
        moves = np.abs(self._predictors(direction))
        moves = midpoints(moves) if moves.dtype == object else moves
        return moves.max() * min(moves.shape[1], 2)

    def advanced(self, theta: Numbers, direction: Numbers, move: Any) -> Numbers:
        """A step that is sure to descend, doubled for as long as that descends further."""
        if move < 0.5:
            return np.asarray(theta + direction)
        direction = direction * (np.log1p(move) / move)
        least = self.value(theta + direction)
        while (value := self.value(theta + 2 * direction)) < least:
            least, direction = value, 2 * direction
        return np.asarray(theta + direction)

    def radii(self, step: Step) -> Balls | None:
        """The bound on each entry's distance from the minimiser, if Rν < 1/2."""
        roots = np.sqrt(step.inverse_diagonal)
        decrement = abs((step.gradient * step.direction).sum()).upper().sqrt()
        # By the triangle inequality no predictor moves further than the sum of its terms' moves.
        extents = np.frompyfunc(arb.abs_upper, 1, 1)(self.design).max(axis=0)
        reach = (extents[:, None] * roots).sum() * min(self.y.shape[1], 2)
        if not reach * decrement < 0.5:
            return None
        return np.asarray(roots * (decrement / (1 - reach * decrement)))


def _approach(objective: Objective, theta: Numbers) -> Numbers:
    """Get near the minimiser cheaply, in floats. The bound does not rely on this."""
    with np.errstate(all="ignore"), contextlib.suppress(np.linalg.LinAlgError):
        previous = np.inf
        for _ in range(MAX_STEPS):
            direction = objective.step(theta).direction
            move = objective.largest_move(direction)
            following = objective.advanced(theta, direction, move)
            if move < 1e-7 or previous < move < 0.5:
                return following
            if not (move < 0.5 or objective.value(following) < objective.value(theta)):
                break
            theta, previous = following, move
    return theta


def minimiser(objective: Objective, *, exists: bool) -> Balls:
    """Balls round the minimiser of an objective whose data are rational."""
    origin = np.zeros((len(objective.penalty), len(objective.likelihood.contrasts)))
    theta = balls(
        np.nan_to_num(_approach(objective.converted(rounded), origin), posinf=0, neginf=0)
    )
    steps = iter(range(MAX_STEPS_IF_ONE_EXISTS if exists else MAX_STEPS))

    def converge() -> Balls | None:
        nonlocal theta
        precise, tiny = objective.converted(balls), arb(2) ** -ACCURATE_BITS
        previous = arb("inf")
        for _ in steps:
            step = precise.step(theta)
            direction = midpoints(step.direction)
            move = precise.largest_move(direction)
            # Steps that are lost in rounding are as small as this precision can make them.
            lost = all(entry.contains(0) for entry in step.direction.flat)
            stalled, previous = lost or previous / 2 < move < tiny, move
            if (stalled or move < tiny) and (radii := precise.radii(step)) is not None:
                # An entry may be exactly 0; it is then known by its effect on the predictors.
                settled = stalled and precise.largest_move(radii) < tiny * tiny
                if settled or (radii < tiny * np.abs(theta)).all():
                    return np.asarray(theta + radii * arb(0, 1))
            if stalled:
                return None
            before, theta = theta, midpoints(precise.advanced(theta, direction, move))
            if move >= 0.5 and not precise.value(theta) < precise.value(before):
                return None  # the valley is too flat to be seen at this precision
        return None

    return with_enough_bits(converge, TOO_FLAT if exists else NO_MINIMISER)
