"""Leverages, leave-one-out residuals and generalised cross-validation, for all λ at once."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block, Indices
from pyverify.data.rows import merge_present, summarise_weighed, take
from pyverify.errors import InputError

from .centring import EPS, Centre, column_norms, column_squares
from .problem import Problem
from .spectrum import Spectrum, from_condensed
from .summaries import Condensed

_LEAST_SLACK = 1e-2
_SLACK_PER_CONDITION = 1e-6
_NO_SLACK = 1e-13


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

    @staticmethod
    def of(problem: Problem, spectrum: Spectrum, lams: Array) -> "Smoother":
        root = np.sqrt(spectrum.origin.weight)
        basis = spectrum.V / spectrum.scales[:, None] * (root / spectrum.d)
        kept, c = (
            np.vstack([A, np.ones(A.shape[1])]).T for A in (-spectrum.kept(lams), spectrum.c / root)
        )
        least_slack = max(_LEAST_SLACK, spectrum.gram_condition * _SLACK_PER_CONDITION)
        if spectrum.left is not None:  # so few rows that all of them can be set aside
            least_slack = 1
        return Smoother(
            spectrum.origin, problem.intercept, basis, kept, c, int(lams.argmin()), least_slack
        )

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

    def slack(self, U: Array, shares: Array) -> Array:
        """1 − Hᵢᵢ, by λ and row."""
        squares = U * U
        squares *= shares
        squares[-1] = 1 - shares if self.intercept else 1
        return self.kept @ squares

    def residuals(self, U: Array, block: Block) -> Iterator[Array]:
        """For each target, y − ŷ by λ and row."""
        y = self.origin.subtract(block.y, slice(len(self.basis), None))
        for column, c in zip(y.T, self.c, strict=True):
            U[-1] = column
            yield (self.kept * c) @ U

    def held_out(self, block: Block) -> tuple[Iterator[Array], Indices]:
        """Leave-one-out residuals as for `residuals`, but 0 in the rows to set aside; and those."""
        U = self.components(block)
        slack = self.slack(U, self.shares(block))
        aside = np.flatnonzero(slack[self.least_shrunk] < self.least_slack)
        slack[:, aside] = np.inf
        return (np.divide(e, slack, out=e) for e in self.residuals(U, block)), aside

    def mean_squares(self, errors: Iterator[Array], block: Block) -> Array:
        """The block's part of the weighted mean square at each λ, averaged over targets."""
        shares = self.shares(block)
        return sum(np.square(e, out=e) @ shares for e in errors) / len(self.c)  # type: ignore[return-value]


class Aside(NamedTuple):
    positions: Indices
    rows: Block

    @staticmethod
    def of(block: Block, rows: Indices) -> "list[Aside]":
        return [Aside(block.start + rows, take(block, rows))] if len(rows) else []


def leverages(problem: Problem, spectrum: Spectrum, lam: float) -> Array:
    smoother = Smoother.of(problem, spectrum, np.array([lam]))

    def summarise(block: Block) -> list[Array]:
        squares = smoother.components(block)[:-1] ** 2
        return [smoother.shares(block) * (smoother.intercept - smoother.kept[0, :-1] @ squares)]

    return np.concatenate(problem.rows.reduce(summarise, list.__add__, task="Leverages"))


def loo_residuals(problem: Problem, spectrum: Spectrum, lam: float) -> Array:
    _require_others(problem, spectrum)
    lams = np.array([lam])
    if spectrum.left is not None and spectrum.origin.count == problem.n:
        weights = problem.rows.load(sparse=True, finite=False).weights
        errors = np.hstack(list(_explicit_errors(spectrum, slice(None), lams)))
        return errors if weights is None else errors / np.sqrt(weights)[:, None]
    smoother = Smoother.of(problem, spectrum, lams)

    def summarise(block: Block) -> tuple[list[Array], list[Aside]]:
        errors, aside = smoother.held_out(block)
        return [np.vstack(list(errors)).T], Aside.of(block, aside)

    parts, aside = problem.rows.reduce(summarise, _add_each, task="Cross-validating")
    residuals = np.concatenate(parts)
    if aside:
        positions, roots, weighted = _set_aside_errors(problem, aside, lams)
        residuals[positions] = np.hstack(list(weighted)) / roots[:, None]
    return residuals


def loo_scores(problem: Problem, spectrum: Spectrum, lams: Array) -> Array:
    _require_others(problem, spectrum)
    if spectrum.left is not None:
        return _score(problem, spectrum, _explicit_errors(spectrum, slice(None), lams))
    smoother = Smoother.of(problem, spectrum, lams)

    def summarise(block: Block) -> tuple[Array, list[Aside]]:
        errors, aside = smoother.held_out(block)
        return smoother.mean_squares(errors, block), Aside.of(block, aside)

    scores, aside = problem.rows.reduce(
        summarise,
        _add_each,
        task="Cross-validating",
        block_rows=problem.block_rows(2 * len(lams)),
        finite=False,
    )
    if aside:
        scores += _score(problem, spectrum, _set_aside_errors(problem, aside, lams)[2])
    return scores  # type: ignore[no-any-return]


def gcv_scores(problem: Problem, spectrum: Spectrum, lams: Array) -> Array:
    _require_others(problem, spectrum)
    n, weight = spectrum.origin.count, spectrum.origin.weight
    spare = n - problem.intercept - len(spectrum.d)
    removed = spectrum.removed(lams) if spare else _relative_removed(spectrum, lams)
    squares = unexplained(problem, spectrum).mean() + (spectrum.c**2).mean(axis=1) @ removed**2
    return squares / weight * (n / (spare + removed.sum(axis=0))) ** 2  # type: ignore[no-any-return]


def unexplained(problem: Problem, spectrum: Spectrum) -> Array:
    """The least residual sum of squares of each target. From a Gram matrix it would cancel."""
    if spectrum.origin.count == problem.intercept + len(spectrum.d):
        return np.zeros(problem.k)
    if spectrum.unexplained is not None:
        return spectrum.unexplained
    summarise = partial(_residual_squares, spectrum.origin, spectrum.coefs(np.zeros(1))[0])
    return problem.sum(summarise, np.add, "Summing residuals", finite=False)


def _residual_squares(origin: Centre, coef: Array, block: Block) -> Array:
    p = len(coef)
    r = origin.subtract(block.y, slice(p, None)) - origin.subtract(block.X, slice(p)) @ coef
    return column_squares(r) if block.weights is None else block.weights @ (r * r)


def _require_others(problem: Problem, spectrum: Spectrum) -> None:
    if problem.intercept and spectrum.origin.count < 2:
        raise InputError("X needs at least two rows of positive weight for cross-validation")


def _add_each(first: tuple, second: tuple) -> tuple:  # type: ignore[type-arg]
    return tuple(a + b for a, b in zip(first, second, strict=True))


def _score(problem: Problem, spectrum: Spectrum, errors: Iterator[Array]) -> Array:
    root = np.sqrt(spectrum.origin.weight)
    return sum(column_squares(e / root) for e in errors) / problem.k  # type: ignore[return-value]


def _set_aside_errors(
    problem: Problem, aside: list[Aside], lams: Array
) -> tuple[Indices, Array, Iterator[Array]]:
    """Positions, root weights and weighted errors of the rows that nearly decide their own fit.

    Leverages sum to at most p + 1, so they are few. Beside the other rows, condensed, they
    make a problem small enough for a complete orthogonal basis.
    """
    positions = np.concatenate([part.positions for part in aside])
    X, y, weights, _ = zip(*(part.rows for part in aside), strict=True)
    w = None if weights[0] is None else np.concatenate(weights)
    centred = problem.centred
    explicit = Condensed.uncompressed(Block(np.vstack(X), np.vstack(y), w, 0), centred)

    def summarise(block: Block) -> Condensed | None:
        others = ~np.isin(block.start + np.arange(len(block.y)), positions)
        return summarise_weighed(partial(Condensed.of, centred=centred), take(block, others))

    merge = partial(merge_present, Condensed.merge)
    rest = problem.rows.reduce(
        summarise, merge, task="Factorising", block_rows=problem.block_rows()
    )
    spectrum = from_condensed(problem, explicit.stack(rest) if rest else explicit, left=True)
    return positions, explicit.x[:, 0], _explicit_errors(spectrum, slice(len(positions)), lams)


def _explicit_errors(spectrum: Spectrum, rows: slice, lams: Array) -> Iterator[Array]:
    """For each target, √w times the leave-one-out residuals, by row and λ.

    With a complete basis, 1 − Hᵢᵢ is a sum of positive terms, and nothing cancels.
    """
    assert spectrum.left is not None
    assert spectrum.left_y is not None
    r, left = len(spectrum.d), spectrum.left[rows]
    U, beyond = left[:, :r], left[:, r:]
    # A row that least squares fits exactly has λ as a factor of both its residual and 1 − Hᵢᵢ.
    rounding = max(_NO_SLACK, 16 * EPS * spectrum.gram_condition)
    exact = (column_norms(beyond.T) <= rounding * column_norms(left.T))[:, None]
    removed, relative = spectrum.removed(lams), _relative_removed(spectrum, lams)

    def filtered(A: Array, rest: Array) -> Array:
        if exact.all():
            return A @ relative
        return np.where(exact, A @ relative, A @ removed + rest[:, None])

    slack = filtered(U * U, column_squares(beyond.T))
    return (filtered(U * c[:r], beyond @ c[r:]) / slack for c in spectrum.left_y.T)


def _relative_removed(spectrum: Spectrum, lams: Array) -> Array:
    """λ/(d² + λ) over its largest value, which has a limit at λ = 0."""
    roots = spectrum.roots(lams)
    return (roots[-1:] / roots) ** 2
