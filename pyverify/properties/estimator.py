"""Laws of the ridge estimator."""

import numpy as np

import pyverify

from .cases import Case, norm, ridge
from .law import agree, at_most, holds, law, never_rises


@law("gram-posdef")
def penalty_lifts_the_spectrum(c: Case) -> None:
    whole = pyverify.decompose(c.X, c.y, intercept=False)
    eigenvalues = np.linalg.eigvalsh(c.A)[::-1]
    lifted = np.pad(whole.singular_values**2, (0, c.p - whole.rank)) + c.lam
    agree("A's eigenvalues are those of XᵀX plus λ", lifted, eigenvalues)
    inverse = pyverify.posterior(c.X, c.y, c.lam, sigma=1, intercept=False).covariance
    agree("A is invertible", inverse @ c.A, np.eye(c.p))
    holds("A is positive definite", np.linalg.eigvalsh(inverse) > 0)
    agree("A's condition number", whole.condition_number(c.lam), eigenvalues[0] / eigenvalues[-1])
    never_rises("the condition number", whole.condition_number(c.lams))


@law("normal-equations")
def least_squares_solves_the_normal_equations(c: Case) -> None:
    """The case λ = 0 at any rank, which the formulas cannot state."""
    move, beta = c.vector("move", c.p), ridge(c.X, c.y, 0)
    agree("XᵀXβ̂ = Xᵀy at λ = 0", c.X.T @ c.X @ beta, c.X.T @ c.y)
    rise = c.objective(beta + move, 0) - c.objective(beta, 0)
    if (c.X @ move).any():
        holds("a β that fails the equations is not a minimiser", rise > 0)
    else:
        agree("every solution of the equations is a minimiser", rise, 0)


@law("push-through")
def kernel_solver_agrees_with_the_primal(c: Case) -> None:
    K, fitted = c.X @ c.X.T, c.X @ ridge(c.X, c.y, c.lam)
    dual = pyverify.fit_kernel(K, c.y, c.lam, kernel="precomputed", intercept=False)
    agree("the kernel solver's fitted values", dual.predict(K), fitted)


@law("intercept")
def intercept_is_centring(c: Case) -> None:
    fit, means = pyverify.fit(c.X, c.y, c.lam), c.X.mean(axis=0)
    agree("the slopes of centred data", fit.coef, ridge(*c.centred(True, None), c.lam))
    agree("b = ȳ − x̄ᵀβ̂", fit.intercept, c.y.mean() - means @ fit.coef)
    shifts, lift = c.vector("column shifts", c.p), c.pick("y shift", 1.0, -7.0, 1000.0)
    moved = pyverify.fit(c.X + shifts, c.y + lift, c.lam)
    agree("shifts leave the slopes alone", moved.coef, fit.coef)
    agree("shifts move b", moved.intercept, fit.intercept + lift - shifts @ fit.coef)
    agree("the prediction tends to ȳ", pyverify.fit(c.X, c.y, 1e16).predict(c.X), c.y.mean())


@law("sample-weights")
def weights_scale_and_repeat_rows(c: Case) -> None:
    counts, intercept = c.weights(), c.pick("intercept", False, True)
    weights = counts * c.pick("weight unit", 0.3, 1.0, 2.5)
    fit = pyverify.fit(c.X, c.y, c.lam, weights=weights, intercept=intercept)
    agree("weights are rows scaled by √w", fit.coef, ridge(*c.centred(intercept, weights), c.lam))
    level = np.average(c.y - c.X @ fit.coef, weights=weights)
    agree("the intercept comes from weighted means", fit.intercept, intercept * level)
    rows = np.repeat(np.arange(c.n), counts.astype(int))
    counted = pyverify.fit(c.X, c.y, c.lam, weights=counts, intercept=intercept)
    repeated = pyverify.fit(c.X[rows], c.y[rows], c.lam, intercept=intercept)
    agree("a whole weight repeats its row, and 0 drops it", counted.coef, repeated.coef)
    agree("the intercept of the repeated rows", counted.intercept, repeated.intercept)


@law("equivariance")
def fit_follows_its_data(c: Case) -> None:
    beta = ridge(c.X, c.y, c.lam)
    scale, order = c.pick("c", 2.0, -1.0, 0.3, -1000.0), c.order("row order", c.n)
    agree("the order of the rows does not matter", ridge(c.X[order], c.y[order], c.lam), beta)
    Q = np.linalg.qr(np.outer(c.vector("mixing", c.p), np.ones(c.p)) + np.eye(c.p))[0]
    agree("β̂ follows an orthogonal map of the columns", ridge(c.X @ Q, c.y, c.lam), Q.T @ beta)
    agree("β̂(cX, c²λ) = β̂/c", scale * ridge(scale * c.X, c.y, scale**2 * c.lam), beta)


@law("standardisation")
def standardised_fit_ignores_units(c: Case) -> None:
    X = np.column_stack([c.X, np.full(c.n, c.pick("constant column", 1.0, 0.1, -2024.0))])
    units = c.pick("sign", 1, -1) * 10 ** c.vector("powers of ten", c.p + 1)
    fit, converted = (pyverify.fit(Z, c.y, c.lam, standardize=True) for Z in (X, X * units))
    agree("predictions do not depend on units", converted.predict(X * units), fit.predict(X))
    varies = np.ptp(X, axis=0) > 0
    holds("a constant column gets coefficient 0", fit.coef[~varies] == 0)
    deviations = np.where(varies, X.std(axis=0), np.inf)
    by_hand = pyverify.fit(X / deviations, c.y, c.lam).coef / deviations
    agree("the fit is that of standardised columns, in the data's units", fit.coef, by_hand)


@law("shrink-to-target")
def target_shifts_the_fit(c: Case) -> None:
    target = c.vector("target", c.p)
    beta = ridge(c.X, c.y, c.lam, shrink_to=target)
    agree("β̂ = β₀ + the fit of y − Xβ₀", beta, target + ridge(c.X, c.y - c.X @ target, c.lam))
    agree("β̂ is stationary for the penalty λ‖β − β₀‖²", c.A @ beta, c.X.T @ c.y + c.lam * target)


@law("augmented-data")
def ridge_is_augmented_least_squares(c: Case) -> None:
    X, y = np.vstack([c.X, np.sqrt(c.lam) * np.eye(c.p)]), np.pad(c.y, (0, c.p))
    beta = ridge(c.X, c.y, c.lam)
    agree("β̂ is least squares on X over √λ·I", beta, np.linalg.lstsq(X, y)[0])
    agree("the solver's own least squares on X over √λ·I", ridge(X, y, 0), beta)


@law("constrained-form")
def ridge_is_least_squares_on_a_ball(c: Case) -> None:
    beta = ridge(c.X, c.y, c.lam)
    if not (c.X.T @ c.y).any():
        return
    bound = pyverify.fit(c.X, c.y, radius=norm(beta), intercept=False)
    agree("the ball of radius ‖β̂‖ gives β̂", bound.coef, beta)
    radius = c.pick("share of the radius", 0.5, 0.01, 0.99) * norm(np.linalg.pinv(c.X, 1e-9) @ c.y)
    lam = pyverify.fit(c.X, c.y, radius=radius, intercept=False).lam
    below, at, above = (norm(ridge(c.X, c.y, factor * lam)) for factor in (0.99, 1, 1.01))
    agree("the radius belongs to the λ that was found", at, radius)
    holds("the radius belongs to no other λ", below > radius > above)


@law("least-squares-limit")
def small_penalties_approach_least_squares(c: Case) -> None:
    shortest = c.V @ (c.U.T @ c.y / c.d)
    for lam in c.lam * np.array([1e-3, 1e-8, 1e-14]):
        reach = norm(shortest) * lam / (c.d.min(initial=np.inf) ** 2 + lam)
        distance = norm(ridge(c.X, c.y, lam) - shortest)
        at_most(
            f"the distance from least squares at λ = {lam:g}",
            distance,
            reach,
            unit=1 + norm(shortest),
        )
    agree("β̂(0) is the least-squares solution of least norm", ridge(c.X, c.y, 0), shortest)
