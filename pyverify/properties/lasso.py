"""Laws of the lasso and the elastic net."""

import numpy as np

import pyverify
from pyverify.data import Array

from .cases import FULL_RANK, Case, norm, squared
from .law import agree, at_most, holds, law


def _penalties(c: Case) -> tuple[float, float]:
    return c.pick("lam1", 1.0, 10.0, 100.0, 0.1, 0.0), c.pick("lam2", 0.0, c.lam)


def _net(X: Array, y: Array, lam1: float, lam2: float) -> Array:
    return pyverify.fit_lasso(X, y, lam1, lam2=lam2, intercept=False).coef


@law("elastic-net-kkt")
def minimisers_meet_the_kkt_conditions(c: Case) -> None:
    lam1, lam2 = _penalties(c)
    limit = 2 * np.abs(c.X.T @ c.y).max()

    def breaches(beta: Array) -> Array:
        g = 2 * c.X.T @ (c.y - c.X @ beta) - 2 * lam2 * beta
        return np.where(beta != 0, abs(g - lam1 * np.sign(beta)), np.maximum(abs(g) - lam1, 0))

    best, other = _net(c.X, c.y, lam1, lam2), c.vector("beta", c.p)
    agree("the breaches of the conditions", breaches(best), 0, unit=1 + limit)
    least, there = (c.objective(beta, lam2, lam1) for beta in (best, other))
    at_most("a β that meets the conditions minimises F", least, there)
    if breaches(other).max() > 0.01:
        holds("a β that breaches them does not", least < there)
    holds("0 is the minimiser at λ₁ = 2‖Xᵀy‖∞", _net(c.X, c.y, limit or 1, lam2) == 0)
    if limit:
        holds("0 is not a minimiser below that", _net(c.X, c.y, 0.999 * limit, lam2).any())


@law("soft-threshold", FULL_RANK)
def orthonormal_fit_is_soft_thresholding(c: Case) -> None:
    (lam1, lam2), along = _penalties(c), c.U.T @ c.y
    right = np.sign(along) * np.maximum(np.abs(along) - lam1 / 2, 0) / (1 + lam2)
    agree("Xᵀy soft-thresholded at λ₁/2, over 1 + λ₂", _net(c.U, c.y, lam1, lam2), right)


@law("duality-gap")
def dual_values_bound_the_objective(c: Case) -> None:
    lam1, lam2 = _penalties(c)

    def dual(theta: Array) -> float:
        correlations = 2 * np.abs(c.X.T @ theta)
        if lam2:
            conjugate = squared(np.maximum(correlations - lam1, 0)) / (4 * lam2)
            return float(2 * theta @ c.y - squared(theta) - conjugate)
        if correlations.max() > lam1 + 1e-10:
            theta = theta * lam1 / correlations.max()
        return float(2 * theta @ c.y - squared(theta))

    best, unit = _net(c.X, c.y, lam1, lam2), 1 + squared(c.y)
    least, residual = c.objective(best, lam2, lam1), c.y - c.X @ best
    theta = residual + c.vector("move", c.n) * c.pick("step", 1e-3, 0.1, 10.0)
    at_most("the dual value at θ is at most F", dual(theta), least, unit=unit)
    if lam1 or lam2:
        agree("the gap closes at the minimiser's residual", dual(residual), least, unit=100 * unit)
    tol = c.pick("tol", 0.3, 0.01, 1e-4)
    rough = pyverify.fit_lasso(c.X, c.y, lam1, lam2=lam2, intercept=False, tol=tol)
    excess = c.objective(rough.coef, lam2, lam1) - least
    at_most("an early stop is within its reported gap", excess, rough.gap, unit=unit)
    at_most("the reported gap is within tol", rough.gap, tol * squared(c.y))


@law("grouping")
def similar_columns_share_their_weight(c: Case) -> None:
    lam1 = c.pick("lam1", 1.0, 10.0, 0.1)
    X = np.column_stack([c.X, c.X[:, 0] + c.vector("change", c.n) / 64, c.X[:, 0]])
    beta = _net(X, c.y, lam1, c.lam)
    agree("equal columns get equal coefficients", beta[-1], beta[0])
    reach = norm(c.y) * np.linalg.norm(X[:, :, None] - X[:, None, :], axis=0)
    at_most("λ₂|βᵢ − βⱼ| ≤ ‖y‖·‖xᵢ − xⱼ‖", c.lam * np.abs(beta[:, None] - beta), reach)

    doubled = np.column_stack([c.X, c.X[:, 0]])
    single, share = _net(c.X, c.y, lam1, 0), c.pick("share", 0.5, 0.0, 0.25, 1.0)
    split = np.array([share * single[0], *single[1:], (1 - share) * single[0]])
    theirs, ours = (
        squared(c.y - doubled @ b) + lam1 * np.abs(b).sum()
        for b in (split, _net(doubled, c.y, lam1, 0))
    )
    agree("any split between equal columns is a lasso minimiser", theirs, ours)


@law("bridge-threshold", FULL_RANK)
def only_powers_up_to_one_give_zeros(c: Case) -> None:
    q = c.pick("q", 1.0, 2.0, 0.5, 1.5, 0.1, 0.9, 1.1, 4.0)
    small = c.lam ** (1 / (2 - min(q, 1))) * np.array([0.4, -0.01, 1e-9])
    z = np.concatenate([c.y, [0], small])
    b = pyverify.bridge_threshold(z, c.lam, q)

    def objective(values: Array) -> Array:
        return np.asarray((z - values) ** 2 + c.lam * np.abs(values) ** q)

    rivals = np.vstack([np.outer(np.linspace(0, 1, 201), z), np.outer([0.999, 1.001], b)])
    at_most("b minimises (z − b)² + λ|b|^q", objective(b), objective(rivals).min(axis=0))
    if q > 1:
        holds("for q > 1, b = 0 only when z = 0", (b == 0) == (z == 0))
    else:
        holds("for q ≤ 1, b = 0 for small z", b[-len(small) :] == 0)
