"""Right solvers for the models beyond ridge regression: two or three each, by different methods.

`pyverify check examples/faults/family.py:logistic_newton --model logistic` has no finding.
"""

import itertools

import numpy as np
from scipy import linalg, sparse, special


def floats(X):
    return np.array(X.toarray() if sparse.issparse(X) else X, dtype=float)


def row_weights(weights, y):
    return np.ones(len(y)) if weights is None else np.array(weights, dtype=float)


def column_penalties(lam, X):
    return np.broadcast_to(lam, X.shape[1]).astype(float)


# Newton's method on the Hessian, in centred columns, with a line search on the slope.


def softmax_terms(eta, Y):
    """The gradient and Hessian of each row's loss. One column stands for two classes."""
    means = special.expit(eta) if Y.shape[1] == 1 else special.softmax(eta, axis=1)
    curvatures = -means[:, :, None] * means[:, None, :]
    others = special.expit(-eta) if Y.shape[1] == 1 else means @ (1 - np.eye(Y.shape[1]))
    curvatures[:, range(Y.shape[1]), range(Y.shape[1])] = means * others
    return means * (1 - Y) - others * Y, curvatures


def poisson_terms(eta, Y):
    return np.exp(eta) - Y, np.exp(eta)[:, :, None]


def newton(terms, X, Y, lam, intercept, weights, offset, steps=200):
    X, w = floats(X), row_weights(weights, Y)
    offset = np.zeros(len(X)) if offset is None else floats(offset)
    X, Y, offset, w = (values[w > 0] for values in (X, Y, offset[:, None], w))
    centre = np.median(X, axis=0) * intercept
    Z = np.column_stack([X - centre, np.ones((len(X), int(intercept)))])
    penalty, k = np.append(column_penalties(lam, X), [0.0] * intercept), Y.shape[1]
    theta = np.zeros((Z.shape[1], k))

    def derivatives(theta):
        slopes, curvatures = terms(Z @ theta + offset, Y)
        return Z.T @ (w[:, None] * slopes) + penalty[:, None] * theta, curvatures

    previous = np.inf
    for _ in range(steps):
        gradient, curvatures = derivatives(theta)
        hessian = np.einsum("ia,ikl,ib->akbl", w[:, None] * Z, curvatures, Z, optimize=len(Z) > 50)
        hessian = hessian.reshape(theta.size, -1) + np.diag(np.repeat(penalty, k))
        if k > 1:  # a number added to every class changes nothing, so pin their sum
            hessian += np.kron(np.diag(np.diag(hessian)[::k]), np.ones((k, k)))
        scales = np.sqrt(np.diag(hessian))
        scaled = np.linalg.solve(hessian / np.outer(scales, scales), gradient.ravel() / scales)
        step = -(scaled / scales).reshape(theta.shape)
        move = np.abs(Z @ step).max()
        if move > 0.5:
            step *= np.log1p(move) / move
            for _ in range(60):
                if not np.sum(derivatives(theta + 2 * step)[0] * step) < 0:
                    break
                step *= 2
        theta += step
        if move == 0 or previous / 2 < move < 1e-4:
            break
        previous = move
    p = X.shape[1]
    return theta[:p], theta[p:].sum(axis=0) - centre @ theta[:p]


def indicators(y, classes):
    y = floats(y)
    return y[:, None] if classes == 2 else np.eye(classes)[y.astype(int)]


def logistic_newton(X, y, lam, *, intercept=True, weights=None, offset=None, classes=2, X_new=None):
    coef, b = newton(softmax_terms, X, indicators(y, classes), lam, intercept, weights, offset)
    eta = floats(X_new) @ coef + b
    means = special.expit(eta) if classes == 2 else special.softmax(eta, axis=1)
    return {"coef": coef, "intercept": b, "predictions": means}


def poisson_newton(X, y, lam, *, intercept=True, weights=None, offset=None, X_new=None):
    coef, b = newton(poisson_terms, X, floats(y)[:, None], lam, intercept, weights, offset)
    return {"coef": coef, "intercept": b, "predictions": np.exp(floats(X_new) @ coef + b)}


# Iteratively reweighted least squares, by QR, with a column of ones and step halving.


def reweighted(cumulant, mean, variance, X, y, lam, intercept, weights, offset):
    X, y, w = floats(X), floats(y), row_weights(weights, y)
    offset = 0 * y if offset is None else floats(offset)
    Z = np.column_stack([X, np.ones((len(X), int(intercept)))])
    Z, y, offset, w = (values[w > 0] for values in (Z, y, offset, w))
    penalty = np.append(column_penalties(lam, X), [0.0] * intercept)

    def objective(theta):
        eta = Z @ theta + offset
        return w @ (cumulant(eta) - y * eta) + penalty @ theta**2 / 2

    theta, small_steps = np.zeros(Z.shape[1]), 0
    for _ in range(500):
        eta = Z @ theta + offset
        stacked = np.vstack([np.sqrt(w * variance(eta))[:, None] * Z, np.diag(np.sqrt(penalty))])
        gradient = Z.T @ (w * (mean(eta) - y)) + penalty * theta
        step = -linalg.cho_solve((np.linalg.qr(stacked, mode="r"), False), gradient)
        while np.abs(Z @ step).max() > 1 and not objective(theta + step) < objective(theta):
            step /= 2
        theta += step
        small_steps += np.abs(Z @ step).max() < 1e-3
        if small_steps > 5:
            break
    return theta[: X.shape[1]], theta[X.shape[1] :].sum()


# Each family's cumulant, mean and variance, as functions of η.
BINOMIAL = (
    lambda eta: np.logaddexp(0, eta),
    special.expit,
    lambda eta: special.expit(eta) * special.expit(-eta),
)
POISSON = (np.exp, np.exp, np.exp)


def logistic_reweighted(X, y, lam, *, intercept=True, weights=None, offset=None):
    return reweighted(*BINOMIAL, X, y, lam, intercept, weights, offset)


def poisson_reweighted(X, y, lam, *, intercept=True, weights=None, offset=None):
    return reweighted(*POISSON, X, y, lam, intercept, weights, offset)


# Damped Newton as textbooks print it: centre the columns, backtrack by Armijo's rule, and stop
# when the objective no longer falls.


def damped(cumulant, mean, variance, X, y, lam, intercept, weights):
    X, y, w = floats(X), floats(y), row_weights(weights, y)
    X, y, w = X[w > 0], y[w > 0], w[w > 0]
    centre = np.average(X, axis=0, weights=w) * intercept
    Z = np.column_stack([X - centre, np.ones((len(X), int(intercept)))])
    penalty = np.append(column_penalties(lam, X), [0.0] * intercept)

    def objective(theta):
        return w @ (cumulant(Z @ theta) - y * (Z @ theta)) + penalty @ theta**2 / 2

    theta = np.zeros(Z.shape[1])
    for _ in range(500):
        gradient = Z.T @ (w * (mean(Z @ theta) - y)) + penalty * theta
        hessian = (Z.T * (w * variance(Z @ theta))) @ Z + np.diag(penalty)
        step, before = -linalg.cho_solve(linalg.cho_factor(hessian), gradient), objective(theta)
        while step.any() and not objective(theta + step) <= before + 1e-4 * gradient @ step:
            step /= 2
        theta += step
        if not objective(theta) < before:
            break
    coef = theta[: X.shape[1]]
    return coef, theta[X.shape[1] :].sum() - centre @ coef


def logistic_damped(X, y, lam, *, intercept=True, weights=None):
    return damped(*BINOMIAL, X, y, lam, intercept, weights)


def poisson_damped(X, y, lam, *, intercept=True, weights=None):
    return damped(*POISSON, X, y, lam, intercept, weights)


# Non-negative ridge, as least squares on centred, weighted rows stacked over √λ·I.


def stacked_problem(X, y, lam, intercept, weights):
    X, y, w = floats(X), floats(y), row_weights(weights, y)
    if y.ndim != 1:
        raise ValueError("y must be one column")
    x_mean, y_mean = (np.average(values, axis=0, weights=w) * intercept for values in (X, y))
    A = np.vstack([np.sqrt(w)[:, None] * (X - x_mean), np.diag(np.sqrt(column_penalties(lam, X)))])
    return A, np.append(np.sqrt(w) * (y - y_mean), np.zeros(X.shape[1])), x_mean, y_mean


def nonnegative_lawson_hanson(X, y, lam, *, intercept=True, weights=None):
    A, b, x_mean, y_mean = stacked_problem(X, y, lam, intercept, weights)
    lengths = np.linalg.norm(A, axis=0)
    lengths[lengths == 0] = 1
    A, coef, free = A / lengths, np.zeros(A.shape[1]), np.zeros(A.shape[1], bool)
    for _ in range(5 * len(coef)):
        downhill = np.where(free, 0, A.T @ (b - A @ coef))
        if downhill.max() <= 4e-16 * np.linalg.norm(b):
            break
        free[downhill.argmax()] = True
        while True:
            target = np.zeros_like(coef)
            target[free] = np.linalg.lstsq(A[:, free], b)[0]
            if not (blocked := np.flatnonzero(target < 0)).size:
                break
            shares = coef[blocked] / (coef[blocked] - target[blocked])
            coef = np.maximum(coef + shares.min() * (target - coef), 0)
            free[blocked[shares.argmin()]] = False
        coef = target
    return coef / lengths, y_mean - x_mean @ (coef / lengths)


def nonnegative_by_subsets(X, y, lam, *, intercept=True, weights=None):
    """The best of the unconstrained fits, to each subset of the columns, that are non-negative."""
    A, b, x_mean, y_mean = stacked_problem(X, y, lam, intercept, weights)
    if A.shape[1] > 7:
        raise ValueError("there are too many subsets")
    fits = [np.zeros(A.shape[1])]
    for chosen in map(np.array, itertools.product((True, False), repeat=A.shape[1])):
        Q, R = np.linalg.qr(A[:, chosen])
        if chosen.any() and (np.abs(np.diag(R)) > 1e-15 * np.linalg.norm(R, axis=0)).all():
            fits.append(np.zeros(A.shape[1]))
            fits[-1][chosen] = np.maximum(np.linalg.solve(R, Q.T @ b), 0)
    coef = min(fits, key=lambda coef: np.linalg.norm(A @ coef - b))
    return coef, y_mean - x_mean @ coef


# Gaussian processes.


def squared_distances(A, B):
    return np.square(floats(A)[:, None] - floats(B)).sum(axis=2)


def gp_cholesky(X, y, lam, *, X_new, weights=None):
    """Algorithm 2.1 of Rasmussen and Williams, with an RBF kernel."""
    y, noise = floats(y), np.diag(lam / row_weights(weights, y))
    L = np.linalg.cholesky(np.exp(-squared_distances(X, X) / 50) + noise)
    cross = linalg.solve_triangular(L, np.exp(-squared_distances(X, X_new) / 50), lower=True)
    whitened = linalg.solve_triangular(L, y, lower=True)
    volume = 2 * np.log(np.diag(L)).sum() + len(y) * np.log(2 * np.pi)
    return {
        "covariance_function": {"name": "rbf", "length_scale": 5},
        "predictions": cross.T @ whitened,
        "predictive_variance": 1 - np.sum(cross**2, axis=0),
        "log_marginal_likelihood": -(np.sum(whitened**2) + y[0].size * volume) / 2,
    }


def gp_spectral(X, y, lam, *, X_new):
    """By the eigenvectors of 2·Matérn(ν = 3/2)."""

    def kernel(A, B):
        r = np.sqrt(3 * squared_distances(A, B)) / 4
        return 2 * (1 + r) * np.exp(-r)

    Y = floats(y).reshape(len(y), -1)
    values, vectors = np.linalg.eigh(kernel(X, X))
    values, cross, along = values + lam, kernel(X_new, X) @ vectors, vectors.T @ Y
    parts = [{"name": "constant", "value": 2}, {"name": "matern", "length_scale": 4, "nu": 1.5}]
    terms = along**2 / values[:, None] + np.log(2 * np.pi * values)[:, None]
    return {
        "covariance_function": {"name": "product", "parts": parts},
        "predictions": cross / values @ along,
        "predictive_variance": 2 - cross**2 @ (1 / values),
        "log_marginal_likelihood": -terms.sum() / 2,
    }


# Ridge classifiers, and ridge with K-fold cross-validation.


def ridge_qr(X, Y, lam, intercept, w):
    x_mean, y_mean = (np.average(values, axis=0, weights=w) * intercept for values in (X, Y))
    root_w = np.sqrt(w)[:, None]
    Q, R = np.linalg.qr(
        np.vstack([root_w * (X - x_mean), np.diag(np.sqrt(column_penalties(lam, X)))])
    )
    coef = np.linalg.solve(R, Q[: len(X)].T @ (root_w * (Y - y_mean)))
    return coef, y_mean - x_mean @ coef


def ridge_normal(X, Y, lam, intercept, w):
    x_mean, y_mean = (w @ values / w.sum() * intercept for values in (X, Y))
    weighted = (X - x_mean).T * w
    gram = weighted @ (X - x_mean) + np.diag(column_penalties(lam, X))
    coef = linalg.cho_solve(linalg.cho_factor(gram), weighted @ (Y - y_mean))
    return coef, y_mean - x_mean @ coef


def classifier_qr(X, y, lam, *, intercept=True, weights=None, classes=2, X_new=None):
    codes = 2 * indicators(y, classes) - 1
    coef, b = ridge_qr(floats(X), codes, lam, intercept, row_weights(weights, y))
    scores = floats(X_new) @ coef + b
    chosen = scores[:, 0] > 0 if classes == 2 else scores.argmax(axis=1)
    return {"coef": coef, "intercept": b, "predictions": scores, "predicted_classes": chosen}


def classifier_normal(X, y, lam, *, intercept=True, weights=None):
    codes = np.where(np.asarray(y) == np.max(y), 1.0, -1.0)[:, None]
    return ridge_normal(floats(X), codes, lam, intercept, row_weights(weights, y))


def validated(fit, scorer, score, fold_of, X, y, lam, intercept, weights):
    X, Y, w = floats(X), floats(y).reshape(len(y), -1), row_weights(weights, y)
    folds, grid = fold_of(len(X)), [lam / 20, lam, 30 * lam]
    if np.ndim(lam) or not lam or len(X) < 2 or not np.bincount(folds, w).all():
        raise ValueError("it needs one positive λ, and weight in each fold")
    scores = np.zeros((3, folds.max() + 1))
    for (i, candidate), fold in itertools.product(enumerate(grid), range(folds.max() + 1)):
        held = folds == fold
        coef, b = fit(X[~held], Y[~held], candidate, intercept, w[~held])
        scores[i, fold] = score(Y[held] - X[held] @ coef - b, w[held])
    best = scores.mean(axis=1).argmax()
    coef, b = fit(X, Y, grid[best], intercept, w)
    plan = {"candidates": grid, "folds": folds, "scorer": scorer, "weighted_scores": True}
    return {"coef": coef, "intercept": b, "lam": grid[best], **plan}, scores


def squared_error(residuals, w):
    return -np.average(residuals**2, axis=0, weights=w).mean()


def in_turn(n):
    return np.arange(n) % 3


def k_fold_qr(X, y, lam, *, intercept=True, weights=None):
    scoring = "neg_mean_squared_error", squared_error, in_turn
    fit, scores = validated(ridge_qr, *scoring, X, y, lam, intercept, weights)
    return {**fit, "fold_scores": scores}


def k_fold_normal(X, y, lam, *, intercept=True, weights=None):
    def score(residuals, w):
        return -(w @ np.abs(residuals)).mean() / w.sum()

    scoring = "neg_mean_absolute_error", score, lambda n: np.arange(n) * min(n, 3) // n
    fit, scores = validated(ridge_normal, *scoring, X, y, lam, intercept, weights)
    return {**fit, "best_score": scores.mean(axis=1).max()}


RIGHT = {
    "logistic": (logistic_newton, logistic_reweighted, logistic_damped),
    "poisson": (poisson_newton, poisson_reweighted, poisson_damped),
    "nonnegative": (nonnegative_lawson_hanson, nonnegative_by_subsets),
    "gaussian-process": (gp_cholesky, gp_spectral),
    "ridge-classifier": (classifier_qr, classifier_normal),
    "ridge": (k_fold_qr, k_fold_normal),
}
