"""The notation that the lessons share."""

import sympy as sp

from pyverify.derivations.facts import definition, equal
from pyverify.derivations.steps import Step
from pyverify.derivations.terms import (
    Term,
    applied,
    diagonal,
    identity,
    indexed,
    matrix,
    norm2,
    scalar,
    shape,
    term,
    total,
)
from pyverify.statements.algebra.letters import Complement, Ones, Orthonormal, Unit
from pyverify.statements.writing import notation

n, p, r = (scalar(name, integer=True, positive=True) for name in "npr")
lam, sigma, tau = (scalar(name, positive=True) for name in "λστ")
X, y, beta, eps = matrix("X", n, p), matrix("y", n), matrix("β", p), matrix("ε", n)
d, alpha, z = indexed("d", positive=True), indexed("α"), indexed("z")
# The symbol λ, for worked examples in which `lam` is a number.
penalty = lam


class Ridge:
    """Ridge regression of y on X, in symbols or in numbers."""

    def __init__(self, X: Term = X, y: Term = y, lam: Term = lam) -> None:
        self.X, self.y, self.lam = X, y, lam
        self.I = identity(shape(X)[1])
        self.A = (X.T * X + lam * self.I).named("A")
        self.beta_hat = (self.A.inv * X.T * y).named("β̂")
        self.H = (X * self.A.inv * X.T).named("H")

    def J(self, beta: Term) -> Term:
        return applied("J", beta, norm2(self.y - self.X * beta) + self.lam * norm2(beta))


class Centred:
    """X and y less their means. `mark` is added to each name."""

    def __init__(self, X: Term, y: Term, mark: str = "") -> None:
        one, rows = ones(shape(X)[0]), term(shape(X)[0]).named("n")
        self.raw = X, y
        self.x_bar = (X.T * one / rows).named(f"x̄{mark}")
        self.y_bar = (one.T * y / rows).named(f"ȳ{mark}")
        self.X = (X - one * self.x_bar.T).named(f"X̃{mark}")
        self.y = (y - self.y_bar * one).named(f"ỹ{mark}")


class Svd:
    """Any X ≠ 0, any y and any β, written in the coordinates of a thin SVD X = UDVᵀ.

    y is Uz + y⊥ and β is Vα + β⊥, where the parts marked ⊥ are orthogonal to U and to V.
    With full column rank, V is square and there is no β⊥.
    """

    def __init__(self, *, full_rank: bool = False) -> None:
        self.rank = p if full_rank else r
        self.D, self.I_r = (
            diagonal(d, self.rank).named("D"),
            diagonal(term(1), self.rank).named("I"),
        )
        # A diagonal factor, even I, marks where a product can be written as a sum over j.
        self.U = (matrix("U", n, self.rank, Orthonormal) * self.I_r).named("U")
        self.V = (matrix("V", p, self.rank, Orthonormal) * self.I_r).named("V")
        unit = term(Unit.of(self.rank.value))
        self.u, self.v = (self.U * unit).named("uⱼ"), (self.V * unit).named("vⱼ")

        self.y_perp = (
            matrix("U", n, n - self.rank, Complement) * matrix("y⊥", n - self.rank)
        ).named("y⊥")
        self.y = (self.U * matrix("z", self.rank) + self.y_perp).named("y")
        beta, I_p = self.V * matrix("α", self.rank), self.V * self.V.T
        A_inv = self.V * (self.D**2 + lam * self.I_r).inv * self.V.T
        if not full_rank:
            null = matrix("V", p, p - r, Complement)
            self.beta_perp = (null * matrix("β⊥", p - r)).named("β⊥")
            beta, I_p = beta + self.beta_perp, I_p + null * null.T
            A_inv += null * null.T / lam

        self.beta, self.I = beta.named("β"), I_p.named("I")
        self.X = (self.U * self.D * self.V.T).named("X")
        self.A = (self.X.T * self.X + lam * self.I).named("A")
        self.A_inv = A_inv.named("A⁻¹")
        equal(self.A * self.A_inv, self.I)  # so it deserves its name
        self.beta_hat = self.estimate(self.y)
        self.H = (self.X * self.A_inv * self.X.T).named("H")

    def estimate(self, y: Term) -> Term:
        return (self.A_inv * self.X.T * y).named("β̂")

    def sum(self, summand: Term) -> Term:
        return total(summand, self.rank)

    def outer_sum(self, left: Term, weight: Term, right: Term, vector: Term | None = None) -> Term:
        """Σ leftⱼ · weight · rightⱼᵀ over the columns of U or V, times `vector` if one is given."""
        column = {self.U: self.u, self.V: self.v}
        value = left * diagonal(weight, self.rank) * right.T
        row = column[right].T
        if vector is not None:
            value, row = value * vector, row * vector
        summand = notation.multiply((column[left] * weight).written, row.written)
        return value.rewritten(notation.summation("j", str(self.rank), summand))

    def fit_step(self) -> Step:
        return Step(
            "Take a thin SVD $X = UDVᵀ$, with singular values $d₁, …, dᵣ > 0$, and let $zⱼ$ be "
            "the coordinate of $y$ along $uⱼ$. Ridge then works on each direction separately "
            "(see svd-shrinkage).",
            equal(z, self.u.T * self.y),
            equal(self.beta_hat, self.outer_sum(self.V, d / (d**2 + lam), self.U, self.y)),
        )


def take(*numbers: Term) -> Step:
    return Step("Take these numbers.", *map(definition, numbers))


def ones(size: sp.Expr) -> Term:
    return term(sp.ones(size, 1)).named("𝟏") if size.is_Integer else term(Ones("𝟏", size, 1))
