"""The fast bound: an accurate gradient, a correction, and a bound on what that leaves.

Write θ for β and b together, Z for [X, 1], Λ for the penalties, H = ZᵀWZ + Λ and
g = ZᵀW(y − Zθ) − Λθ. The columns are shifted by `centre`, so the unknowns become β and
b + centre·β. That is an exact change of variables for any vector, so it need not be accurate.

The residuals r and then ZᵀWr come from `slices`, as do the variances of a standardised fit. The
error in r is kept apart, as a change Δ in y with ‖W^½Δ‖ ≤ ν. The first gradient is coarse. A fine
one follows, unless the first gave each unknown's error to a factor of 3, or proved 13 digits of it.

By an inverse. A rounded H is scaled by powers of two into M, whose exact counterpart M* has a
diagonal of at most 1. By Cauchy–Schwarz each entry of M is within γₖ₊₁₀ of M*'s, apart from the
penalty's radius, where k is the longest chain of additions. M only gives an approximate inverse R,
and for any R the scaled error satisfies e = Rg + (I − RM*)e. Let αⱼ bound the absolute row sums of
I − RM*, counting the errors of M and of the product RM. If every αⱼ < ½ then M* is invertible,
which also settles λ = 0, and ‖e‖∞ ≤ 2‖Rg‖∞. So eⱼ is within 2αⱼ‖Rg‖∞ of (Rg)ⱼ. That correction is
known to within |R| times the sum of g's radius, ν and the rounding of the product.

By the penalty. Any solver gives a correction δ, and a second pass gives the gradient h at θ + δ.
Let h̃ be its part for the slopes, centred at the exact means x̄, and v what is left of the error.
Since vᵀHv ≥ Σ λⱼvⱼ² + (Σw)(v_b + x̄·v)², Cauchy–Schwarz gives

    (vᵀHv)^½ ≤ E = (Σ h̃ⱼ²/λⱼ + h_b²/Σw)^½ + ν.

So |vⱼ| ≤ E/√λⱼ, the slopes together are within E/√(min λⱼ), and
|v_b| ≤ E(1/√Σw + (Σ x̄ⱼ²/λⱼ)^½). Of x̄ only this is used: it lies between the column's extremes.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from pyverify.data import Array, Block, is_sparse
from pyverify.data.rows import merge_present
from pyverify.errors import AccuracyWarning, PyverifyError
from pyverify.limits import MAX_ORDER
from pyverify.solvers import ridge
from pyverify.solvers.dual import Dual
from pyverify.solvers.error_free import two_product, two_sum
from pyverify.solvers.linalg import Cholesky
from pyverify.solvers.problem import RegressionProblem
from pyverify.solvers.routes import Penalty, dual_of
from pyverify.solvers.sums import STEP_VALUES, gram_matrix, shifted_sums

from .balls import Ball, U, down, gamma, power_of_two_above, up
from .blocks import entries, joined, with_entries, without_ones
from .enclosure import Enclosure
from .inverse import Inverse
from .problem import CertifiedProblem
from .slices import Sliced

MAX_GRAM_COLUMNS = 5_000
_MAX_SPARSE_GRAM_COLUMNS = 1_000
_CORRECTIONS = 2
_INVERSE_COSTS_A_PASS = 200
"""Past this p²/n, proving an inverse costs more than the further gradient that does without it."""
_AS_GOOD_AS_FINE = 2.0**-44


class Gradient(NamedTuple):
    """Zᵀ W (y − Zθ) for a response y that is off by at most `noise` in each row."""

    value: Ball
    noise: float


class Gram(NamedTuple):
    """[1, X]ᵀW[1, X, y], for the shifted X and y."""

    matrix: Array
    depth: int
    """The most roundings that lie between an entry and any one of its terms."""

    @staticmethod
    def of(block: Block, centre: Array) -> "Gram":
        """For sparse X, `centre` must be zero."""
        X, _, w, _ = block
        p = X.shape[1]
        if not is_sparse(X):
            return Gram(*shifted_sums(block, without_ones(centre), max(p, STEP_VALUES // p)))
        Z = joined(block) if w is None else joined(block) * np.sqrt(w)[:, None]
        order = np.r_[p, :p, p + 1]
        return Gram(gram_matrix(Z)[np.ix_(order[:-1], order)], X.shape[0])

    def merge(self, other: "Gram") -> "Gram":
        return Gram(self.matrix + other.matrix, max(self.depth, other.depth) + 1)


class FastBound:
    """Floating-point enclosures for one problem, and the approximate solver that they use."""

    def __init__(self, problem: CertifiedProblem) -> None:
        self.problem = problem
        low, high, sums, _ = problem.observations.summary
        p = problem.p
        self.scales = power_of_two_above(np.maximum(high, -low))
        self.weight = sums[p]
        gram_limit = (
            _MAX_SPARSE_GRAM_COLUMNS
            if problem.observations.sparse and problem.lam.all()
            else MAX_GRAM_COLUMNS
        )
        self.tall = p <= min(problem.n, gram_limit)
        shifts = problem.intercept and not (self.tall and problem.observations.sparse)
        self.centre = problem.observations.near_means if shifts else np.zeros(p + 2)
        self.penalty = self._penalty()
        self._gram: Gram | None = None
        self.slopes_factor: Cholesky | None = None
        """Of the Hessian for the centred slopes, if the fit has left one."""
        self.solve: Callable[[Array], Array] | None = None
        """Roughly the step that a gradient calls for, both in the shifted unknowns."""

    def enclosures(self, fit: Array) -> Iterator[Enclosure]:
        """Ever better enclosures, or none where float64 is not enough."""
        if self.tall and self.problem.p**2 > _INVERSE_COSTS_A_PASS * self.problem.n:
            quick = next(self._by_penalty(fit), None)
            if quick and quick.knows_each(_AS_GOOD_AS_FINE):
                yield quick
        yield from filter(None, self._by_inverse(fit) if self.tall else self._by_penalty(fit))

    @cached_property
    def regression(self) -> RegressionProblem:
        """The same problem, as the solvers take it."""
        return RegressionProblem(
            self.problem.rows, self.problem.intercept, self.problem.standardize
        )

    @cached_property
    def dual(self) -> Dual | None:
        """For dense, wide data, the system that gives the fit and also its corrections."""
        solver = self.regression
        if self.tall or solver.tall or solver.sparse or solver.n > MAX_ORDER:
            return None
        return dual_of(solver, Penalty.of(self.problem.lam[:, None], None))

    def gram(self) -> Gram:
        """In a pass of its own. If it is not asked for, the first gradient's pass sums it."""
        if self._gram is None:
            summarise = partial(Gram.of, centre=self.centre)
            self._gram = self.problem.observations.sum(
                summarise, Gram.merge, finite=False, large=True
            )
        return self._gram

    def _penalty(self) -> Ball:
        """λⱼsⱼ² for each column of [X, 1, y]."""
        problem, scales = self.problem, self.scales
        lam = Ball.exact(np.concatenate([problem.lam, np.zeros(2)]))
        if not problem.standardize:
            return lam
        first, second = problem.observations.total(
            lambda Z, w: _moments(Z, w, scales),
            lambda a, b: (a[0] + b[0], a[1] + b[1]),
            finite=False,
        )
        share = first[problem.p].reciprocal()
        mean = first * share
        variance = second * share - mean * mean
        parts = [variance.hi, variance.lo, variance.radius]
        return lam * Ball(*np.where(problem.degenerate, [[1], [0], [0]], parts))

    def _pass(
        self, point: Ball, *, gram: bool = False, coarse: bool = False
    ) -> tuple[Gradient, Gram | None]:
        """The shifted gradient at `point` and, in the same pass, the shifted Gram matrix."""
        problem, scales, centre = self.problem, self.scales, self.centre
        hi, lo, radius = np.zeros((3, problem.p + 2))
        hi[: problem.size], lo[: problem.size], hi[-1] = -point.hi, -point.lo, 1
        vector = Ball(hi, lo, radius)

        def summarise(block: Block) -> tuple[Gradient, Gram | None]:
            matrix = Gram.of(block, centre) if gram else None
            sliced = Sliced.of_block(block, scales, coarse=coarse)
            return _gradient(sliced, block.weights, vector), matrix

        (value, noise), matrix = problem.observations.sum(
            summarise, _merge, finite=False, square=gram
        )
        value = value + self.penalty * vector
        if centre.any():
            value = value - Ball.exact(centre) * value[problem.p]
        return Gradient(value[: problem.size], up(noise * np.sqrt(up(self.weight)))), matrix

    def _hessian(self, gram: Gram) -> Array:
        """A new, rounded matrix, with the intercept last."""
        p, size, sums = self.problem.p, self.problem.size, gram.matrix
        M = np.empty((size, size))
        M[:p, :p] = sums[1:, 1:-1]
        M[p:, :p], M[:p, p:], M[p:, p:] = sums[0, 1:-1], sums[1:, :1], sums[0, 0]
        np.einsum("ii->i", M)[:] += self.penalty.hi[:size]
        return M

    def _by_inverse(self, fit: Array) -> Iterator[Enclosure | None]:
        """For tall data: R is nearly the inverse of the scaled Hessian M, so I − RM is small."""
        size = self.problem.size
        coarse, summed = self._pass(Ball.exact(fit), gram=self._gram is None, coarse=True)
        gram, penalty = summed or self.gram(), self.penalty[:size]
        M = self._hessian(gram)
        scales = 1 / power_of_two_above(np.sqrt(up(M.diagonal() + penalty.error())))
        M *= scales
        M *= scales[:, None]
        row_errors = gamma(gram.depth + size + 10) * size + up(
            up(penalty.error() * scales) * scales
        )
        if (inverse := Inverse.of(M, row_errors)) is None:
            return
        R, sizes, contraction = inverse
        self.solve = lambda g: scales * (R @ (scales * g))
        if not inverse.proved:
            return

        def enclose(gradient: Ball, noise: float) -> Enclosure | None:
            g = gradient.hi * scales
            step = R @ g
            radius = up(sizes @ up(gradient.error() * scales + noise + gamma(size) * abs(g)))
            radius = up(radius + contraction * up(2 * (abs(step) + radius).max()))
            return self._unshifted(fit, step * scales, up(radius * scales))

        if (first := enclose(*coarse)) and first.knows_each(_AS_GOOD_AS_FINE):
            yield first
        yield enclose(*self._pass(Ball.exact(fit))[0])

    def _unshifted(self, fit: Array, step: Array, radius: Array) -> Enclosure | None:
        if self.problem.intercept:
            centre = self.centre[: self.problem.p]
            widened = up(radius + gamma(len(step)) * abs(step))
            radius[-1] = up(widened[-1] + abs(centre) @ widened[:-1])
            step[-1] -= centre @ step[:-1]
        return Enclosure.around(self.problem, fit, step, radius)

    def _by_penalty(self, fit: Array) -> Iterator[Enclosure | None]:
        """For many columns: the penalty alone bounds the error that a small gradient allows."""
        problem, p = self.problem, self.problem.p
        floor = down(self.penalty.hi - self.penalty.error())[:p]
        if not (floor > 0).all():
            return
        if not self.tall:
            self.solve = self._solve_by_fitting
        elif slopes := self.slopes_factor:
            self.solve = lambda g: np.append(slopes.solve(g[:p, None]), g[p:] / self.weight)
        elif factor := Cholesky.of(self._hessian(self.gram()), 1 / U):
            self.solve = lambda g: factor.solve(g[:, None])[:, 0]
        else:
            return
        # The shift is only near the true means, but both lie between a column's extremes.
        mismatch = 2 * self.scales[:p]
        reach = up(1 / np.sqrt(floor))
        step = np.zeros(problem.size)
        gradient = self._pass(Ball.exact(fit), coarse=True)[0].value
        for _ in range(_CORRECTIONS):
            change = self.solve(gradient.hi)
            change[p:] -= self.centre[:p] @ change[:p]
            step = step + change
            (gradient, noise), _ = self._pass(Ball(*two_sum(fit, step), 0 * step))
            sizes, factors = gradient.magnitude(), reach
            if problem.intercept:
                sizes[:p] = up(sizes[:p] + mismatch * sizes[p])
                factors = np.append(reach, up(1 / np.sqrt(self.weight)))
            energy = up(_norm(sizes * factors) + noise)
            radius = up(energy * factors)
            radius[p:] = up(radius[p:] + energy * _norm(self.scales[:p] * reach))
            yield Enclosure.around(problem, fit, step, radius, up(energy * reach.max()))

    def _solve_by_fitting(self, gradient: Array) -> Array:
        """(XᵀWX + Λ)⁻¹g is z less the ridge fit to the response Xz, where z = Λ⁻¹g."""
        problem, p = self.problem, self.problem.p
        step = gradient / np.append(self.penalty.hi[:p], self.weight)[: problem.size]
        with suppress(PyverifyError):  # a poor step is caught by the next gradient
            step[:p] -= self._fit_to_predictions(step[:p])
        return step

    def _fit_to_predictions(self, coef: Array) -> Array:
        problem = self.problem
        if dual := self.dual:
            scales = dual.design.scales
            if (fitted := dual.solve(dual.design.times((scales * coef)[:, None]))) is not None:
                return fitted[:, 0] / scales
        X, _, weights, _ = problem.rows.load(sparse=True, finite=False)
        lam = problem.lam if np.ptp(problem.lam) else problem.lam[0]
        model: dict[str, Any] = {"intercept": problem.intercept, "standardize": problem.standardize}
        with warnings.catch_warnings(action="ignore", category=AccuracyWarning):
            return ridge.fit(X, X @ coef, lam, weights=weights, **model).coef


def _norm(sizes: Array) -> Any:
    return up(np.sqrt(up(sizes @ sizes)))


def _gradient(Z: Sliced, w: Array | None, vector: Ball) -> Gradient:
    residuals = Z.times(vector)
    noise = residuals.radius[0]
    if w is None:
        return Gradient(Z.transposed_times(residuals), noise)
    weighted = Ball(residuals.hi, residuals.lo, 0 * w) * Ball.exact(w)
    value = Z.transposed_times(weighted)
    radius = up(value.radius + Z.scales * up(weighted.radius.sum()))
    return Gradient(Ball(value.hi, value.lo, radius), noise)


def _merge(
    a: tuple[Gradient, Gram | None], b: tuple[Gradient, Gram | None]
) -> tuple[Gradient, Gram | None]:
    gradient = Gradient(a[0].value + b[0].value, np.maximum(a[0].noise, b[0].noise))
    return gradient, merge_present(Gram.merge, a[1], b[1])


def _moments(Z: Any, w: Array | None, scales: Array) -> tuple[Ball, Ball]:
    """Σ wz and Σ wz² for each column."""
    weights = Ball.exact(np.ones(Z.shape[0]) if w is None else w)
    squares, lost = (with_entries(Z, part) for part in two_product(entries(Z), entries(Z)))
    limits = scales * scales
    rounding = up(up(gamma(Z.shape[0]) * U * limits) * up(weights.hi.sum()))
    rest = Ball(weights.hi @ lost, 0 * scales, rounding)
    second = Sliced.of(squares, limits).transposed_times(weights) + rest
    return Sliced.of(Z, scales).transposed_times(weights), second
