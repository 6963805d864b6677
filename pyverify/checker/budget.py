"""How far rounding may move a textbook method's answer.

Each entry's budget is the largest of the bounds that QR, the SVD and Cholesky obey on that input.
They are first-order rounding analysis with generous constants, and not theorems in Lean.

Z and z are X and y, centred if there is an intercept, with row i scaled by √wᵢ. Λ is the diagonal
matrix of penalties, A = ZᵀZ + Λ, β = A⁻¹Zᵀz, r = z − Zβ and T = A⁻¹Zᵀ. D holds the square roots dⱼ
of A's diagonal, and a subscript on a matrix picks a row. xⱼ and y are the weighted column and
response before centring. ε is 2⁻²³ if X or y is float32, and 2⁻⁵² otherwise.

Bounds have a row for each entry of the answer and a column for each target.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyverify.models.conventions import Convention

from .problem import Floats, Numbers

# A stopping test on a norm may neglect a column by this factor, and no more.
NEGLECT = 32
# A documented tolerance on the gradient is a reason to stop; a solver may miss it by this factor.
TOLERANCE_MARGIN = 10


def norms(array: Numbers, axis: int = 0) -> Floats:
    return np.asarray(np.sqrt(np.square(array).sum(axis=axis)))


def beyond_first_order(bound: Floats, perturbation: float | Floats) -> Floats:
    """Sum the Neumann series; once it diverges the method promises nothing."""
    return np.asarray(np.where(perturbation < 0.5, bound / (1 - perturbation), np.inf))


def rounding_units(eps: float, n: int, p: int) -> tuple[float, float]:
    """γ, the relative error in a column from sums of n terms; γₛ, that in the norm from an SVD.

    The last term of γₛ is LAPACK's convergence tolerance. Only γ grows with n: long sums run down
    a column, and what mixes columns works on p numbers. So a rank cut-off of n·ε·‖X‖ is no excuse.
    """
    return (n + 4 * p + 24) * eps, (4 * p + 8 + eps**-0.125) * eps


@dataclass(frozen=True)
class Standard:
    """What a solver is held to."""

    convention: Convention = ()
    strict: bool = False
    minimum_norm: bool = False
    accuracy: float = 0.0
    dual: bool = False  # it solves in the dual at every shape, as a kernel method does
    may_stall: bool = True  # now and then its line search cannot see the last step's progress


@dataclass(frozen=True, eq=False)
class Budget:
    Z: Floats
    z: Floats
    x_norms: Floats  # of the columns of √W·X, before centring
    y_norms: Floats
    penalty: Floats
    coef: Floats
    rank: int  # of A
    intercept: bool
    eps: float
    standard: Standard

    @cached_property
    def gamma(self) -> float:
        return rounding_units(self.eps, *self.Z.shape)[0]

    @cached_property
    def d(self) -> Floats:
        """The square roots of A's diagonal."""
        return np.asarray(np.sqrt(norms(self.Z) ** 2 + self.penalty))

    @cached_property
    def _factors(self) -> tuple[Floats, Floats]:
        """F and U with A⁻¹ = FFᵀ and A⁻¹Zᵀ = FUᵀ, found without forming A."""
        scale = self.d if self.rank == len(self.d) else np.ones_like(self.d)
        stacked = np.vstack([self.Z, np.diag(np.sqrt(self.penalty))]) / scale
        U, singular, Vt = np.linalg.svd(stacked, full_matrices=False)
        kept = slice(self.rank)
        return Vt[kept].T / singular[kept] / scale[:, None], U[: len(self.Z), kept]

    @cached_property
    def inverse(self) -> Floats:
        return self._factors[0] @ self._factors[0].T

    @cached_property
    def operator(self) -> Floats:
        """A⁻¹Zᵀ."""
        return self._factors[0] @ self._factors[1].T

    @cached_property
    def _roots(self) -> Floats:
        """The square roots of A⁻¹'s diagonal."""
        return norms(self._factors[0], 1)

    @property
    def condition(self) -> float:
        """An estimate of κ(A), within a factor p²."""
        return float(np.sum(self.d**2) * np.sum(self._roots**2))

    @cached_property
    def _kernel_norm(self) -> float:
        """Of the dual system's matrix, divided by λ."""
        return float(np.sum(norms(self.Z) ** 2 / self.penalty) + 1)

    @cached_property
    def c(self) -> Floats:
        """How far a backward-stable method may move each column of B, Z stacked over √Λ.

        QR moves a column by γ times its length, centring by γ times its length before centring,
        and an SVD by γₛ‖B‖.
        """
        normwise = np.full_like(self.d, norms(self.d))
        if self.penalty.all():  # an SVD takes one λ per column by rescaling the columns
            normwise = np.maximum(normwise, np.sqrt(self.penalty * self._kernel_norm))
        columnwise = np.sqrt(self.x_norms**2 + self.penalty)
        spectral = rounding_units(self.eps, *self.Z.shape)[1]
        return np.asarray(self.gamma * columnwise + spectral * normwise)

    @cached_property
    def moved(self) -> Floats:
        """m, a bound on ‖Δz − ΔZ·β‖ for those changes."""
        return np.asarray(self.gamma * self.y_norms + norms(self.c[:, None] * self.coef))

    @cached_property
    def _residual(self) -> Floats:
        return norms(self.z - self.Z @ self.coef)

    @cached_property
    def _size(self) -> Floats:
        """‖Dβ‖ + ‖y‖, against which the normal equations are rounded."""
        return np.asarray(norms(self.d[:, None] * self.coef) + self.y_norms)

    @cached_property
    def _perturbations(self) -> dict[str, float]:
        """η: for each method allowed, its rounding as a share of what would make A singular."""
        shares = {"stable": float(norms(self._roots * self.c))}
        n, p = self.Z.shape
        if self.rank < p:
            # Centring far from the origin leaves noise that no rank decision can tell from data.
            return shares if norms(self.x_norms) <= 4 * norms(self.d) else {"stable": np.inf}
        if not self.standard.strict:
            shares["cholesky"] = self.gamma * float(norms(self._roots * self.d)) ** 2
            wide = p >= min(n, np.count_nonzero(norms(self.Z, 1)))
            if (wide or self.standard.dual) and self.penalty.all():
                shares["dual"] = self.gamma * self._kernel_norm
        return shares

    def _largest(self, **bounds: Callable[[], Floats]) -> Floats:
        shares = self._perturbations.items()
        summed = [beyond_first_order(bounds[method](), share) for method, share in shares]
        return np.asarray(np.nan_to_num(np.max(summed, axis=0), nan=np.inf, posinf=np.inf))

    def _stable(self) -> Floats:
        """QR and the SVD return the exact answer for slightly changed data.

        With ρ the stacked residual, the normal equations give δβ = A⁻¹ΔBᵀρ + A⁻¹Bᵀ(Δz − ΔBβ).
        Row j of A⁻¹Bᵀ has length √(A⁻¹)ⱼⱼ, so with C = diag(c),

            |δβⱼ| ≤ ‖(A⁻¹C)ⱼ‖·‖ρ‖ + √(A⁻¹)ⱼⱼ·(m + η²‖ρ‖).

        Unless the standard is strict, ‖z‖ replaces ‖ρ‖, which admits V(Σ² + λ)⁻¹Vᵀ·Zᵀz. At λ = 0
        on dependent columns this is the only bound, with the pseudo-inverse for A⁻¹.
        """
        penalty = self.penalty @ self.coef**2
        rest = np.sqrt(self._residual**2 + penalty) if self.standard.strict else norms(self.z)
        # A large error along a nearly dependent direction is itself moved, into the other columns.
        moved = self.moved + min(self._perturbations["stable"], 1) ** 2 * rest
        bound = np.outer(norms(self.inverse * self.c, 1), rest) + np.outer(self._roots, moved)
        if self.rank < len(self.d):  # the null space turns too
            return np.asarray(bound + norms(self._roots) * self.moved)
        return np.asarray(bound)

    def _cholesky(self) -> Floats:
        """Forming and factorising A moves entry (i, j) by γdᵢdⱼ, and entry i of Zᵀz by γdᵢ‖y‖.

        Then δβ = A⁻¹(Δb − ΔAβ), which depends on the condition of D⁻¹AD⁻¹. A plain ε·κ(A) would
        allow any answer once one column is 10⁸ times another, where Cholesky keeps nearly every
        digit. Diagonalising ZᵀZ does lose them, and is a finding.
        """
        return np.asarray(self.gamma * np.outer(norms(self.inverse * self.d, 1), self._size))

    def _dual(self) -> Floats:
        """With K = ZΛ⁻¹Zᵀ + I, moved by γ‖K‖, it solves Kr = z and returns β = Λ⁻¹Zᵀr.

        On tall data r stays large as λ → 0, so this grows as 1/λ however well conditioned X is.
        No textbook takes the dual there, so only kernel methods are granted it.
        """
        rows = self._kernel_norm * norms(self.operator, 1) + norms(self.Z) / self.penalty
        return np.asarray(self.gamma * np.outer(rows, self._residual + self.moved))

    @cached_property
    def coefficients(self) -> Floats:
        """A declared accuracy is a relative residual in the normal equations."""
        rounding = self._largest(stable=self._stable, cholesky=self._cholesky, dual=self._dual)
        if not self.standard.accuracy:
            return rounding
        neglected = norms(self.inverse * np.minimum(self.d.max(), NEGLECT * self.d), 1)
        size = norms(self.d[:, None] * self.coef) + norms(self.z)
        return np.asarray(rounding + self.standard.accuracy * np.outer(neglected, size))

    @property
    def coefficients_by_columns(self) -> Floats:
        """The bound for Cholesky alone, which the units of the columns do not change."""
        return beyond_first_order(self._cholesky(), self._perturbations.get("cholesky", np.inf))

    @property
    def fitted(self) -> Floats:
        """A first-order bound on ‖δβ‖ in A's norm, which is small even where δβ is not.

        Its square is the objective's excess. While 100 times this is below ‖y‖, a fit must be
        finite, and no more than 10⁴ times as far from β as 0 is, which spares explicit inverses.
        """
        bounds = {
            "stable": lambda: self._perturbations["stable"] * norms(self.z) + self.moved,
            "cholesky": lambda: self.gamma * norms(self._roots * self.d) * self._size,
            "dual": lambda: self.gamma * self._kernel_norm * (self._residual + self.moved),
        }
        return np.asarray(np.max([bounds[method]() for method in self._perturbations], axis=0))

    def covariance(self) -> Floats:
        """For the entries of A⁻¹, from δ(A⁻¹) = −A⁻¹ΔA·A⁻¹ and, in the dual, from Woodbury."""
        stable = np.outer(norms(self.inverse * self.c, 1), self._roots)
        scaled, rows = norms(self.inverse * self.d, 1), norms(self.operator, 1)
        inverse_roots = self.penalty**-0.5
        return self._largest(
            stable=lambda: stable + stable.T,
            cholesky=lambda: self.gamma * np.outer(scaled, scaled),
            dual=lambda: (
                self.gamma
                * (
                    self._kernel_norm * np.outer(rows, rows)
                    + np.outer(inverse_roots, inverse_roots)
                )
            ),
        )

    def leave_one_out(self, rows: Numbers, remainders: Floats, residuals: Floats) -> Floats:
        """For √wᵢ times the leave-one-out residuals of some rows, given those and 1 − Hᵢᵢ.

        With M = I − H that residual is rᵢ/Mᵢᵢ. Row i of M is at most ℓ = √(‖M‖Mᵢᵢ) long, and tᵢ is
        column i of T. These errors go through the quotient rule:

                                  in rᵢ            in Mᵢᵢ
            SVD                   ℓm + ‖Ctᵢ‖‖r‖    2ℓ‖Ctᵢ‖
            dual                  γ‖K‖ℓ‖r‖         γ‖K‖ℓ²
            the last subtraction  γ‖M‖‖y‖          γ‖M‖

        On wide data with a small λ both methods get M as a sum of positive terms, so finding
        1 − Hᵢᵢ by subtraction loses digits that the data support.
        """
        n, p = self.Z.shape
        # ‖I − H‖. On wide data it can be tiny, and need not be found by subtracting from 1.
        top = 1.0
        if p >= n > 1 and self.penalty.all():
            singular = np.linalg.svd(self.Z / np.sqrt(self.penalty), compute_uv=False)
            top = 1 / (1 + singular[n - 1 - self.intercept] ** 2)
        length, sizes = np.sqrt(top * remainders)[:, None], np.abs(residuals)
        rest = np.minimum(self._residual + self.moved, top * norms(self.z))
        moved, scaled = (
            norms(v[:, None] * self.operator[:, rows])[:, None] for v in (self.c, self.d)
        )

        def quotient(of_residual: Floats, of_remainder: Floats, share: float) -> Floats:
            shift = (of_remainder + self.gamma * top) / remainders[:, None]
            bound = (of_residual + self.gamma * top * self.y_norms) / remainders[:, None]
            return beyond_first_order(bound + shift * sizes, np.maximum(shift, share))

        share = self._perturbations["stable"] if top == 1 else 0.0
        svd = quotient(length * self.moved + moved * rest, 2 * length * moved, share)
        growth = self.gamma * self._kernel_norm
        dual = quotient(growth * length * rest, growth * length**2, growth * top)
        if p < n:  # at this shape the dual bound can be vast, so it counts only up to Cholesky's
            share = self._perturbations.get("cholesky", 0.0)
            primal = quotient(self.gamma * scaled * self._size, self.gamma * scaled**2, share)
            dual = np.fmin(dual, primal) * (not self.standard.strict)
        return np.asarray(np.fmax(svd, dual))
