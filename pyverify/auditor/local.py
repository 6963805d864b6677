"""The loss near a fit, as a quadratic, on which penalties are tried with no pass over the data.

Nothing here is a proof. What it suggests is certified before anyone sees it.
"""

from typing import NamedTuple

import numpy as np

from pyverify.certificates.accuracy import Effects
from pyverify.certificates.expansion import ConvexProblem, Mask
from pyverify.certificates.objective import Objective
from pyverify.certificates.observations import Observations
from pyverify.data import Array

_MAX_UNKNOWNS = 600
_DAMPING = 2.0**-44
_REFINEMENTS = 3
_FLAT = 0.15
_FALLEN = 0.01


class Shape(NamedTuple):
    """What a penalty falls on."""

    standardize: bool = False
    on_intercept: bool = False

    @staticmethod
    def of(objective: Objective) -> "Shape":
        return Shape(objective.standardize, bool(objective.intercept_penalty))


class _Penalty(NamedTuple):
    """Per unit of λ and λ₁, in the shifted unknowns."""

    curvature: Array
    ridge_gradient: Array
    lasso_gradient: Array
    kink: Array


class Local:
    """On request, or with too many unknowns for a Hessian, its `diagonal` stands in for it."""

    def __init__(
        self,
        observations: Observations,
        loss: str,
        fit: Array,
        *,
        intercept: bool,
        diagonal: bool = False,
    ) -> None:
        self._problem = problem = ConvexProblem(observations, Objective(loss, intercept=intercept))
        self._full = fit.size <= _MAX_UNKNOWNS and not diagonal
        columns = np.arange(observations.p + 1)[0 if self._full else -1 :]
        at = problem.expand(problem.shift(fit), columns)
        self.fit, self.gradient, self._observations = fit, at.gradient.ravel(), observations
        self.usable = bool(np.isfinite(at.hessian.matrix).all() and np.isfinite(at.error).all())
        unit_effects, mass = (
            Effects.of(observations, intercept=intercept),
            at.hessian.matrix[-1, -1],
        )
        effects = np.tile(unit_effects.effect, len(fit))
        self.hessian = at.hessian.matrix if self._full else mass * effects**2
        self._slopes = np.tile(np.arange(observations.p + 1) < observations.p, len(fit))
        self._free = self._slopes | intercept
        self._nonzero = fit.ravel() != 0

        slopes = fit.ravel() * self._slopes
        signal = np.sqrt(abs(slopes @ self._times(self.hessian, slopes)) / mass)
        y_scale = observations.spread.deviation[-1] if loss == "squared" else 1.0
        signal = max(signal, 1e-6 * y_scale)
        level = max(y_scale, signal, (abs(fit) @ abs(unit_effects.mean)).max() / 100)
        self._units = np.where(self._slopes, np.maximum(signal / effects, abs(slopes) / 100), level)
        self._effects = effects
        self._penalties: dict[Shape, _Penalty] = {}

    def _times(self, matrix: Array, vector: Array) -> Array:
        return matrix @ vector if self._full else matrix * vector

    def _penalty(self, shape: Shape) -> _Penalty:
        if shape not in self._penalties:
            deviations = self._observations.spread.deviation[:-2]
            scales = np.where(shape.standardize & (deviations > 0), deviations, 1.0)
            scales = np.append(scales, float(shape.on_intercept))
            # The intercept is the shifted one less centre·β, and so are the penalty's derivatives.
            centre = self._problem.centre

            def in_shifted(derivative: Array) -> Array:
                return np.asarray(derivative - derivative[:, -1:] * centre).ravel()

            curvature = np.tile(scales**2, len(self.fit))
            if self._full:
                root = np.diag(scales)
                root[-1] -= scales[-1] * centre
                curvature = np.kron(np.eye(len(self.fit)), root.T @ root)
            self._penalties[shape] = _Penalty(
                curvature,
                in_shifted(self.fit * scales**2),
                in_shifted(np.sign(self.fit) * scales / 2),
                np.tile(scales / 2, len(self.fit)),
            )
        return self._penalties[shape]

    def _moving(self, sparse: bool) -> Mask:
        return np.asarray(self._free & (self._nonzero | ~self._slopes | (not sparse)))

    def _solve(self, shape: Shape, l2: float, moving: Mask, derivatives: Array) -> Array:
        """The steps that these gradients, one in each column, call for."""
        matrix, steps = (
            self.hessian + l2 * self._penalty(shape).curvature,
            np.zeros(derivatives.shape),
        )
        diagonal = (matrix.diagonal() if self._full else matrix)[moving]
        scales = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1))[:, None]
        scaled = derivatives[moving] * scales
        if self._full:
            matrix = matrix[np.ix_(moving, moving)] * scales * scales.T
            try:
                scaled = np.linalg.solve(matrix + _DAMPING * np.eye(len(matrix)), scaled)
            except np.linalg.LinAlgError:
                return steps + np.inf
        steps[moving] = -scaled * scales
        return steps

    def evidence(self, *, sparse: bool) -> int:
        """How many equations a penalty has to satisfy."""
        return int((self._moving(sparse) & self._slopes).sum())

    def miss(self, shape: Shape, l2: float, l1: float, *, positive: bool = False) -> float:
        """Roughly 10⁻ᵈ, if the fit has d right digits under this penalty."""
        penalty, moving = self._penalty(shape), self._moving(l1 > 0 or positive)
        derivative = self.gradient + l2 * penalty.ridge_gradient + l1 * penalty.lasso_gradient
        step = self._solve(shape, l2, moving, derivative[:, None])[:, 0]
        if (resting := self._free & ~moving).any():
            derivative = derivative + self._times(self.hessian, step)
            matrix = self.hessian + l2 * penalty.curvature
            over = (-derivative if positive else abs(derivative)) - l1 * penalty.kink
            diagonal = matrix.diagonal() if self._full else matrix
            step = np.where(resting & (over > 0), over / diagonal, step)
        return float(np.nan_to_num((abs(step) / self._units).max(), nan=np.inf))

    def estimate(
        self, shape: Shape, rates: Array, *, positive: bool = False
    ) -> tuple[float, float] | None:
        """The λ and λ₁ that suit the fit best, among mixtures of the rows (λ, λ₁) of `rates`."""
        penalty, moving = self._penalty(shape), self._moving(positive or bool(rates[:, 1].any()))
        each = np.column_stack([penalty.ridge_gradient, penalty.lasso_gradient]) @ rates.T
        derivatives, counted = np.column_stack([self.gradient, each]), moving & self._slopes
        if not counted.any():  # then the least λ₁ that keeps every coefficient at 0
            needed = abs(self.gradient / penalty.kink)[self._slopes].max()
            return (0.0, float(needed)) if rates.tolist() == [[0, 1]] else None
        # The first guess solves the equations themselves, and the others make the step shortest.
        table, l2, l1 = derivatives / self._effects[:, None], 0.0, 0.0
        for _ in range(1 + _REFINEMENTS * self._full):
            sizes = abs(table[counted, 1:]).max(axis=0)
            if not (np.isfinite(table).all() and sizes.all()):
                return None
            amounts = np.linalg.lstsq(table[counted, 1:] / sizes, -table[counted, 0], rcond=None)[0]
            l2, l1 = np.maximum(amounts / sizes, 0) @ rates
            table = self._solve(shape, l2, moving, derivatives) / self._units[:, None]
        return (float(l2), float(l1)) if 0 < l2 + l1 < np.inf else None

    def is_flat_along(self, error: Array, whole: Array, l2: float) -> bool:
        """Whether an error lies where the objective is flat, as an iterative solver's does.

        In standardised columns, the curvature along it is then far below that of the unknowns it is
        in. In raw ones, the gradient has fallen far more than the error has, from the `whole` way.
        """
        matrix = self.hessian + l2 * self._penalty(Shape()).curvature
        diagonal = matrix.diagonal() if self._full else matrix
        steps = [vector.ravel() * self._slopes for vector in (error, whole)]
        derivatives = [self._times(matrix, step) * self._slopes for step in steps]
        energy, total = (
            step @ derivative for step, derivative in zip(steps, derivatives, strict=True)
        )
        gradient, first = (derivative @ derivative for derivative in derivatives)
        return bool(
            energy <= _FLAT * (diagonal @ steps[0] ** 2)
            or gradient / first <= _FALLEN * energy / total
        )

    def refutes(self, shape: Shape, *, lasso: bool, digits: int) -> bool:
        """Whether no ridge penalty, or no lasso penalty, makes the fit right to so many digits.

        For the squared loss. If it were right, the gradient would be the Hessian times an error
        within twice the verdict's allowance. That confines λ to one interval for each coefficient.
        """
        if not (self._full and self.usable) or self._problem.loss.growth or shape.on_intercept:
            return False
        spread, penalty = self._observations.spread, self._penalty(shape)
        y_scale = np.hypot(spread.deviation[-1], spread.mean[-1] * (2.0**-40 + ~self._free[-1]))
        sizes = np.where(self._slopes, abs(self.fit[0]), abs(self.fit[0]) @ abs(spread.mean[:-1]))
        allowed = 2 * np.maximum(10.0**-digits * y_scale / self._effects, 1e-5 * sizes)
        room = abs(self.hessian) @ (allowed * self._free) + 2.0**-30 * abs(self.gradient)
        if lasso:
            derivative = penalty.lasso_gradient
            play = np.where(abs(self.fit[0]) > allowed, 0, 2 * penalty.kink)
        else:
            derivative, play = penalty.ridge_gradient, abs(penalty.curvature) @ allowed
        # |gradient + λ·pull| ≤ room + λ·play is two conditions of the form λ·rate ≤ limit.
        rates = np.append((derivative - play)[self._free], (-derivative - play)[self._free])
        limits = np.append((room - self.gradient)[self._free], (room + self.gradient)[self._free])
        most = (limits / rates)[rates > 0].min(initial=np.inf)
        least = (limits / rates)[rates < 0].max(initial=0.0)
        return bool(least > most or (limits[rates == 0] < 0).any())
