"""Right solvers, written plainly. Each works in float32 when X is float32, else in float64."""

from typing import Any

import numpy as np
import scipy.linalg


def prepared(X: Any, y: Any, weights: Any, intercept: bool) -> tuple[Any, ...]:
    """X and y as matrices, centred and scaled by √w, and their means."""
    X = X.toarray() if hasattr(X, "toarray") else np.asarray(X)
    dtype = np.float32 if X.dtype == np.float32 else np.float64
    X, Y = X.astype(dtype), np.asarray(y, dtype).reshape(len(X), -1)
    w = np.ones(len(X), dtype) if weights is None else np.asarray(weights, dtype)
    x_mean, y_mean = (np.average(a, axis=0, weights=w) * intercept for a in (X, Y))
    root = np.sqrt(w)[:, None]
    return root * (X - x_mean), root * (Y - y_mean), x_mean, y_mean


def solver(method: Any) -> Any:
    """Make a solver of method(Z, z, λ for each column), which sees centred, weighted data."""

    def fit(X: Any, y: Any, lam: Any, weights: Any = None, intercept: bool = True) -> Any:
        Z, z, x_mean, y_mean = prepared(X, y, weights, intercept)
        coef = method(Z, z, np.full(Z.shape[1], lam, Z.dtype))
        offset = y_mean - x_mean @ coef
        return (coef, offset) if np.ndim(y) == 2 else (coef[:, 0], offset[0])

    fit.__qualname__ = method.__name__
    return fit


def normal_equations(Z: Any, z: Any, lam: Any) -> Any:
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(Z.T @ Z + np.diag(lam)), Z.T @ z)


def dual_when_wide(Z: Any, z: Any, lam: Any) -> Any:
    if Z.shape[1] < len(Z) or not lam.all():
        return normal_equations(Z, z, lam)
    system = (Z / lam) @ Z.T + np.eye(len(Z), dtype=Z.dtype)
    return (Z / lam).T @ scipy.linalg.cho_solve(scipy.linalg.cho_factor(system), z)


def singular_values(Z: Any, z: Any, lam: Any) -> Any:
    if np.ptp(lam):
        raise ValueError("λ must be one number")
    U, d, Vt = scipy.linalg.svd(Z, full_matrices=False)
    return Vt.T @ ((d / (d * d + lam[0]))[:, None] * (U.T @ z))


def augmented_qr(Z: Any, z: Any, lam: Any) -> Any:
    Q, R = scipy.linalg.qr(np.vstack([Z, np.diag(np.sqrt(lam))]), mode="economic")
    return scipy.linalg.solve_triangular(R, Q[: len(Z)].T @ z)


def gaussian_elimination(Z: Any, z: Any, lam: Any) -> Any:
    return np.linalg.solve(Z.T @ Z + np.diag(lam), Z.T @ z)


def explicit_inverse(Z: Any, z: Any, lam: Any) -> Any:
    return scipy.linalg.inv(Z.T @ Z + np.diag(lam)) @ (Z.T @ z)


def augmented_least_squares(Z: Any, z: Any, lam: Any) -> Any:
    zeros = np.zeros((len(lam), z.shape[1]), z.dtype)
    return scipy.linalg.lstsq(np.vstack([Z, np.diag(np.sqrt(lam))]), np.vstack([z, zeros]))[0]


def qr_with_ones(X: Any, y: Any, lam: Any, weights: Any = None, intercept: bool = True) -> Any:
    """No centring: the intercept is the coefficient of an unpenalised column."""
    Z, z, _, _ = prepared(X, y, weights, False)
    penalty = np.full(Z.shape[1], lam, Z.dtype)
    if not intercept:
        return augmented_qr(Z, z, penalty)
    ones = np.sqrt(np.ones(len(Z)) if weights is None else weights).astype(Z.dtype)
    coef = augmented_qr(np.column_stack([ones, Z]), z, np.insert(penalty, 0, 0))
    return coef[1:], coef[0]


cholesky, dual = solver(normal_equations), solver(dual_when_wide)
svd, qr = solver(singular_values), solver(augmented_qr)
TEXTBOOK = {"Cholesky": cholesky, "Cholesky, dual when wide": dual, "SVD": svd, "QR": qr}
VARIATIONS = {
    "QR with a column of ones": qr_with_ones,
    "LU": solver(gaussian_elimination),
    "explicit inverse": solver(explicit_inverse),
    "lstsq on augmented data": solver(augmented_least_squares),
}
