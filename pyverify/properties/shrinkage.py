"""Laws of shrinkage along the singular directions."""

import numpy as np

import pyverify

from .cases import Case, operator, ridge
from .law import agree, holds, law, never_falls, never_rises


@law("svd-shrinkage")
def each_direction_shrinks_by_its_factor(c: Case) -> None:
    whole = pyverify.decompose(c.X, c.y, intercept=False)
    d, V = whole.singular_values, whole.directions
    holds("the singular values are positive", d > 0)
    U = c.X @ V / d
    agree("U and V have orthonormal columns", np.array([U.T @ U, V.T @ V]) - np.eye(len(d)), 0)
    agree("X = UDVᵀ", U * d @ V.T, c.X)
    beta, factors = ridge(c.X, c.y, c.lam), d * d / (d * d + c.lam)
    agree("β̂ = Σ v·d/(d² + λ)·uᵀy", beta, V @ (factors / d * (U.T @ c.y)))
    agree("Xβ̂ = Σ u·d²/(d² + λ)·uᵀy", c.X @ beta, U @ (factors * (U.T @ c.y)))
    agree("the shrinkage factors", whole.shrinkage(c.lam), factors)


@law("hat-matrix")
def leverages_are_the_diagonal(c: Case) -> None:
    H = c.X @ operator(c.X, c.lam)
    leverages = pyverify.decompose(c.X, c.y, intercept=False).leverages(c.lam)
    agree("the leverages are H's diagonal", leverages, H.diagonal())


@law("degrees-of-freedom")
def degrees_of_freedom_fall_from_the_rank(c: Case) -> None:
    whole = pyverify.decompose(c.X, c.y, intercept=False)
    df = np.sum(c.d**2 / (c.d**2 + c.lam))
    agree("the degrees of freedom are tr H", whole.df(c.lam), df)
    agree("they tend to the rank, and to 0", whole.df([1e-16, 1e16]), np.array([len(c.d), 0]))
    if c.X.any():
        holds("they fall strictly with λ", np.diff(whole.df(c.lams)) < 0)
        agree("λ is found from them", pyverify.fit(c.X, c.y, df=df, intercept=False).lam, c.lam)
    counted = pyverify.decompose(c.X, c.y).df(c.lam)
    hat = pyverify.fit(c.X, np.eye(c.n), c.lam).predict(c.X)
    agree("with an intercept they are still tr H", counted, np.trace(hat))


@law("monotone-path")
def path_is_smooth_and_shrinks(c: Case) -> None:
    step = c.lam / 16
    *coefs, limit, near = pyverify.path(
        c.X, c.y, [*c.lams, 1e16, c.lam + step], intercept=False
    ).coefs
    never_rises("‖β̂‖", np.linalg.norm(coefs, axis=1))
    never_falls("the training error", np.array([c.objective(beta, 0) for beta in coefs]))
    agree("β̂ tends to 0", limit, 0)
    terms = [ridge(c.X, c.y, c.lam)]
    for _ in range(10):
        terms.append(-step * np.linalg.solve(c.A, terms[-1]))
    agree("β̂(λ + h) is its Taylor series Σ (−hA⁻¹)ᵏβ̂(λ)", near, np.sum(terms, axis=0))


@law("no-principal-zeros")
def principal_components_keep_their_signs(c: Case) -> None:
    along = c.U.T @ c.y
    present = np.abs(along) > 1e-4
    for lam in c.lam * np.array([1, 1e3, 1e12]):
        signs = np.sign(c.V.T @ ridge(c.X, c.y, lam))
        holds(f"vᵀβ̂ has the sign of uᵀy at λ = {lam:g}", (signs == np.sign(along))[present])
