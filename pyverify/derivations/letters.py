"""The kinds of matrix that derivations need and SymPy lacks, and sums over their entries."""

from typing import Any, NamedTuple

import sympy as sp

j = sp.Symbol("j", integer=True, positive=True)


def entry(name: str) -> sp.Indexed:
    """Entry j of the vector with this name."""
    return sp.IndexedBase(name, real=True)[j]


class Symmetric(sp.MatrixSymbol):  # type: ignore[misc]
    """A matrix with Mᵀ = M."""


class Semidefinite(Symmetric):
    """A symmetric matrix with no negative eigenvalue."""


class Orthonormal(sp.MatrixSymbol):  # type: ignore[misc]
    """A matrix with orthonormal columns: QᵀQ = I."""


class Complement(Orthonormal):
    """The columns that complete the orthonormal matrix of the same name to a square one."""

    @property
    def completes(self) -> Orthonormal:
        return Orthonormal(self.name, self.rows, self.rows - self.cols)


class Unit(Orthonormal):
    """The unit vector that picks out entry j."""

    @classmethod
    def of(cls, size: sp.Expr) -> "Unit":
        return cls("eⱼ", size, 1)


class Diagonal(sp.MatrixExpr):  # type: ignore[misc]
    """Diagonal(entry, size) is the diagonal matrix whose entry j is `entry`."""

    @property
    def entry(self) -> sp.Expr:
        return self.args[0]

    @property
    def shape(self) -> tuple[sp.Expr, sp.Expr]:
        return self.args[1], self.args[1]


class SquaredNorm(sp.Expr):  # type: ignore[misc]
    """‖v‖², kept whole so that its sign is known."""

    is_commutative = True
    is_nonnegative = True

    @property
    def trace(self) -> sp.Trace:
        return sp.Trace(sp.MatMul(sp.Transpose(self.args[0]), self.args[0]))


class Termwise(NamedTuple):
    """Sum(summand, limits) + rest."""

    summand: sp.Expr
    limits: Any
    rest: sp.Expr

    @property
    def spread(self) -> sp.Expr:
        """The summand with an equal share of the rest, so that it alone sums to the whole."""
        return self.summand + self.rest / self.limits[2]


def termwise(value: sp.Expr) -> Termwise | None:
    """Gather a linear combination of sums over one range under a single sum."""
    sums = {total: sp.Dummy() for total in value.atoms(sp.Sum)}
    if len({total.limits for total in sums}) != 1:
        return None
    (limits,) = next(iter(sums)).limits
    linear = value.xreplace(sums)
    weights = {total: linear.diff(symbol) for total, symbol in sums.items()}
    if linear.has(limits[0]) or any(weight.has(*sums.values()) for weight in weights.values()):
        return None
    summand = sp.Add(*(weight * total.function for total, weight in weights.items()))
    return Termwise(summand, limits, linear.xreplace(dict.fromkeys(sums.values(), sp.S.Zero)))
