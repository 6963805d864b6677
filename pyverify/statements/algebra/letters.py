"""The kinds of matrix that the algebra needs and SymPy lacks, and sums over their entries."""

from typing import Any, NamedTuple

import sympy as sp


def whole(letter: str) -> sp.Symbol:
    """A size or an index."""
    return sp.Symbol(letter, real=True, integer=True, positive=True)


j = whole("j")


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


class Ones(sp.MatrixSymbol):  # type: ignore[misc]
    """The vector of ones."""


KINDS = {
    "": sp.MatrixSymbol, "symmetric": Symmetric, "semidefinite": Semidefinite,
    "orthonormal": Orthonormal, "complement": Complement,
}  # fmt: skip


class Diagonal(sp.MatrixExpr):  # type: ignore[misc]
    """Diagonal(entry, size) is the diagonal matrix whose entry j is `entry`."""

    @property
    def entry(self) -> sp.Expr:
        return self.args[0]

    @property
    def shape(self) -> tuple[sp.Expr, sp.Expr]:
        return self.args[1], self.args[1]


class Spectral(sp.MatrixExpr):  # type: ignore[misc]
    """Spectral(f, c, rows, columns) is a function of X. It multiplies each pair of singular
    vectors by f, and the null space by c, which is 0 unless the matrix is square."""

    @property
    def shape(self) -> tuple[sp.Expr, sp.Expr]:
        return self.args[2], self.args[3]


class Rank(sp.Expr):  # type: ignore[misc]
    is_commutative = True
    is_integer = True
    is_nonnegative = True


class Root(sp.Function):  # type: ignore[misc]
    """A square root that SymPy leaves alone. Its own would try to rewrite the matrices within."""

    is_nonnegative = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return 1 / (2 * self)

    def _eval_power(self, exponent: sp.Expr) -> sp.Expr | None:
        return self.args[0] ** (exponent // 2) if exponent.is_Integer and exponent.is_even else None


class Over(sp.Expr):  # type: ignore[misc]
    """Over(operator, entry) is a sum or a product such as Σⱼ dⱼ², only to be shown."""

    is_commutative = True


class SquaredNorm(sp.Expr):  # type: ignore[misc]
    """‖v‖², kept whole so that its sign is known."""

    is_commutative = True
    is_nonnegative = True

    @property
    def trace(self) -> sp.Trace:
        return sp.Trace(sp.MatMul(sp.Transpose(self.args[0]), self.args[0]))


def is_explicit(value: sp.Expr) -> bool:
    """Whether it is a matrix whose entries are written out."""
    return isinstance(value, sp.MatrixBase)


def transposed(factor: sp.Expr) -> sp.Expr:
    if not factor.is_Matrix:
        return factor
    if is_explicit(factor):
        return factor.T
    return factor.arg if isinstance(factor, sp.Transpose) else sp.Transpose(factor)


def matrix_factors(matrix: sp.MatrixExpr) -> tuple[sp.Expr, list[sp.MatrixExpr]]:
    """The scalar factor and the matrix factors of a product, with those of products within it."""
    if isinstance(matrix, sp.Transpose) and isinstance(matrix.arg, sp.MatAdd):
        return sp.S.One, [sp.MatAdd(*map(transposed, matrix.arg.args))]
    if isinstance(matrix, sp.Transpose):
        scale, chain = matrix_factors(matrix.arg)
        return scale, list(map(transposed, reversed(chain)))
    if not isinstance(matrix, sp.MatMul):
        return (sp.S.One, [matrix]) if matrix.is_Matrix else (matrix, [])
    scales, chains = zip(*map(matrix_factors, matrix.args), strict=True)
    return sp.Mul(*scales), [factor for chain in chains for factor in chain]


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
    if not limits[2].is_positive:  # an empty sum has no term to speak for it
        return None
    linear = value.xreplace(sums)
    weights = {total: linear.diff(symbol) for total, symbol in sums.items()}
    if linear.has(limits[0]) or any(weight.has(*sums.values()) for weight in weights.values()):
        return None
    summand = sp.Add(*(weight * total.function for total, weight in weights.items()))
    return Termwise(summand, limits, linear.xreplace(dict.fromkeys(sums.values(), sp.S.Zero)))
