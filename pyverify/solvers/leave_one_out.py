"""Leverages, leave-one-out residuals and generalised cross-validation, for all λ at once."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pyverify.data import Array, Block, Indices
from pyverify.data.rows import merge_present
from pyverify.errors import InputError

from .centring import Centre, column_squares
from .factorisation import require_resolved, stable_spectrum
from .high_leverage import subset_errors, wide_errors
from .outliers import OUTLIER_RATIO, Subset, positions_of, root_weights
from .problem import RegressionProblem
from .spectrum import OutlierTerms, Spectrum
from .threads import one_thread

_FEW_COMPONENTS = 20
_LEAST_SLACK = 1e-2
_SLACK_PER_CONDITION = 1e-6


class Smoother(NamedTuple):
    """The hat matrix at each λ, in a form that is applied to a block in a few matrix products."""

    origin: Centre
    intercept: bool
    basis: Array
    kept: Array
    """By λ: minus the shrinkage factors, and then 1."""
    c: Array
    """By target: its principal coordinates, and then 1."""
    least_shrunk: int
    least_slack: float
    """Where 1 − Hᵢᵢ is below this, subtraction loses too many digits and the row is set aside."""
    outliers: OutlierTerms | None
    origin_residuals: Array

    @staticmethod
    def of(problem: RegressionProblem, spectrum: Spectrum, lams: Array) -> "Smoother":
        root = np.sqrt(spectrum.origin.weight)
        basis = spectrum.V / spectrum.scales[:, None] * (root / spectrum.d)
        kept, c = (
            np.vstack([A, np.ones(A.shape[1])]).T for A in (-spectrum.kept(lams), spectrum.c / root)
        )
        least_slack = max(_LEAST_SLACK, spectrum.gram_condition * _SLACK_PER_CONDITION)
        if _nearly_interpolates(spectrum, lams):  # so few rows that all of them can be set aside
            least_slack = 1
        return Smoother(
            spectrum.origin, problem.intercept, basis, kept, c, int(lams.argmin()), least_slack,
            spectrum.outliers, spectrum.origin_residuals(lams),
        )  # fmt: skip

    def shares(self, block: Block) -> Array:
        weights = np.ones(len(block.y)) if block.weights is None else block.weights
        return weights / self.origin.weight

    def components(self, block: Block) -> Array:
        """The rows' principal components, down the columns, with a last row to spare."""
        p, r = self.basis.shape
        U = np.empty((r + 1, len(block.y)))
        np.matmul(self.basis.T, self.origin.subtract(block.X, slice(p)).T, out=U[:r])
        U[r] = 0
        return U

    def squares(self, U: Array, block: Block) -> Array:
        """The squares of the components about the mean of all rows, times the rows' shares."""
        if self.outliers:
            root, positions = np.sqrt(self.origin.weight), positions_of(block)
            here = np.isin(self.outliers.positions, positions)
            U = U + root * np.append(self.outliers.origin_coordinates, 0)[:, None]
            U[:-1, self.outliers.positions[here] - block.start] = (
                root * self.outliers.coordinates[here].T
            )
        squares = U * U
        squares *= self.shares(block)
        return squares

    def slack(self, U: Array, block: Block) -> Array:
        """1 − Hᵢᵢ, by λ and row."""
        squares, shares = self.squares(U, block), self.shares(block)
        squares[-1] = 1 - shares if self.intercept else 1
        return self.kept @ squares

    def residuals(self, U: Array, block: Block) -> Iterator[Array]:
        """For each target, y − ŷ by λ and row."""
        y = self.origin.subtract(block.y, slice(len(self.basis), None))
        for column, c, at_origin in zip(y.T, self.c, self.origin_residuals.T, strict=True):
            U[-1] = column
            residuals = (self.kept * c) @ U
            yield residuals + at_origin[:, None] if self.outliers else residuals

    def held_out(self, block: Block) -> tuple[Iterator[Array], Indices]:
        """Leave-one-out residuals as for `residuals`, but 0 in the rows to set aside; and those."""
        U = self.components(block)
        slack = self.slack(U, block)
        unsafe = slack[self.least_shrunk] < self.least_slack
        if self.outliers:
            unsafe |= np.isin(positions_of(block), self.outliers.positions)
        aside = np.flatnonzero(unsafe)
        slack[:, aside] = np.inf
        return (np.divide(e, slack, out=e) for e in self.residuals(U, block)), aside

    def mean_squares(self, errors: Iterator[Array], block: Block) -> Array:
        """The block's part of the weighted mean square at each λ, averaged over targets."""
        shares = self.shares(block)
        if block.weights is None:
            return sum(np.vecdot(e, e) for e in errors) * (shares[0] / len(self.c))  # type: ignore[no-any-return]
        return sum(np.square(e, out=e) @ shares for e in errors) / len(self.c)  # type: ignore[return-value]


def leverages(problem: RegressionProblem, spectrum: Spectrum, lam: float) -> Array:
    smoother = Smoother.of(problem, spectrum, np.array([lam]))

    def summarise(block: Block) -> list[Array]:
        squares = smoother.squares(smoother.components(block), block)[:-1]
        return [smoother.shares(block) * smoother.intercept - smoother.kept[0, :-1] @ squares]

    return np.concatenate(problem.rows.reduce(summarise, list.__add__, task="Leverages"))


def loo_residuals(problem: RegressionProblem, spectrum: Spectrum, lam: float) -> Array:
    _require_others(problem, spectrum)
    lams = np.array([lam])
    if spectrum.outliers:
        require_resolved(problem, spectrum, spectrum.coefs(lams)[0])
    if _nearly_interpolates(spectrum, lams) and spectrum.origin.count == problem.n:
        roots = root_weights(problem.rows.load(sparse=True, finite=False))
        return wide_errors(problem, spectrum, lams, roots)[:, :, 0].T / roots[:, None]
    smoother = Smoother.of(problem, spectrum, lams)

    def summarise(block: Block) -> tuple[list[Array], Subset | None]:
        errors, aside = smoother.held_out(block)
        return [np.vstack(list(errors)).T], Subset.of(block, aside)

    parts, aside = problem.rows.reduce(summarise, _merge_parts, task="Cross-validating")
    residuals = np.concatenate(parts)
    if aside:
        weighted = subset_errors(problem, spectrum, aside, lams)[:, :, 0].T
        residuals[aside.positions] = weighted / root_weights(aside.rows)[:, None]
    return residuals


def loo_scores(problem: RegressionProblem, spectrum: Spectrum, lams: Array) -> Array:
    _require_others(problem, spectrum)
    if spectrum.left is not None:
        return _score(spectrum, wide_errors(problem, spectrum, lams))
    smoother = Smoother.of(problem, spectrum, lams)

    def summarise(block: Block) -> tuple[Array, Subset | None]:
        errors, aside = smoother.held_out(block)
        return smoother.mean_squares(errors, block), Subset.of(block, aside)

    # Products with few terms are bound by memory, and threads would move their results about.
    with one_thread(len(spectrum.d) < _FEW_COMPONENTS):
        scores, aside = problem.rows.reduce(
            summarise,
            _merge_parts,
            task="Cross-validating",
            block_rows=problem.block_rows(len(lams)),
            finite=False,
        )
    if aside:
        scores += _score(spectrum, subset_errors(problem, spectrum, aside, lams))
    return scores


def gcv_scores(problem: RegressionProblem, spectrum: Spectrum, lams: Array) -> Array:
    _require_others(problem, spectrum)
    n, weight = spectrum.origin.count, spectrum.origin.weight
    spare = n - problem.intercept - len(spectrum.d)
    removed = spectrum.removed(lams) if spare else spectrum.relative_removed(lams)
    squares = unexplained(problem, spectrum).mean() + (spectrum.c**2).mean(axis=1) @ removed**2
    return np.asarray(squares / weight * (n / (spare + removed.sum(axis=0))) ** 2)


def unexplained(problem: RegressionProblem, spectrum: Spectrum) -> Array:
    """The least residual sum of squares of each target. From a Gram matrix it would cancel."""
    if spectrum.origin.count == problem.intercept + len(spectrum.d):
        return np.zeros(problem.k)
    if spectrum.unexplained is not None:
        return spectrum.unexplained
    summarise = partial(_residual_squares, spectrum.origin, spectrum.coefs(np.zeros(1))[0])
    squares: Array = problem.sum(summarise, np.add, "Summing residuals", finite=False)
    # If outliers are fitted almost exactly, their rounding can be all that this sum holds.
    if (OUTLIER_RATIO**2 * squares < column_squares(spectrum.c)).any() and problem.outliers:
        return unexplained(problem, stable_spectrum(problem))
    return squares


def _residual_squares(origin: Centre, coef: Array, block: Block) -> Array:
    p = len(coef)
    r = origin.subtract(block.y, slice(p, None)) - origin.subtract(block.X, slice(p)) @ coef
    return column_squares(r) if block.weights is None else block.weights @ (r * r)


def _nearly_interpolates(spectrum: Spectrum, lams: Array) -> bool:
    """Whether the data are wide, and λ is not so large that it keeps every leverage low."""
    return spectrum.left is not None and bool(spectrum.kept(lams).max(initial=0) > _LEAST_SLACK)


def _require_others(problem: RegressionProblem, spectrum: Spectrum) -> None:
    if problem.intercept and spectrum.origin.count < 2:
        raise InputError("X needs at least two rows of positive weight for cross-validation")


def _merge_parts(first: tuple[Any, Subset | None], second: tuple[Any, Subset | None]) -> Any:
    return first[0] + second[0], merge_present(Subset.join, first[1], second[1])


def _score(spectrum: Spectrum, errors: Array) -> Array:
    """From √w times residuals, by target, row and λ."""
    root = np.sqrt(spectrum.origin.weight)
    return sum(column_squares(e / root) for e in errors) / len(errors)  # type: ignore[return-value]
