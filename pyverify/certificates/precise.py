"""Newton steps at any precision, for problems too ill conditioned for float64.

Nothing here is trusted: a step is judged by the exact gradient where it lands.
"""

from collections.abc import Iterator

import numpy as np
from flint import arb_mat, ctx, fmpz_mat

from pyverify.data.rows import drop_zero_weights

from .blocks import joined
from .dyadic import DigitMatrix, Dyadic, gram
from .system import System, exact_weights

_MAX_BITS = 2**14
_MAX_WORK = 2**39


def precisions(order: int, first: int = 256) -> Iterator[int]:
    """Doubling numbers of bits, for as long as a system of this order is affordable."""
    bits = first
    while bits <= _MAX_BITS and order**3 * bits <= _MAX_WORK:
        yield bits
        bits *= 2


def solve(matrix: Dyadic, rhs: Dyadic, bits: int) -> Dyadic:
    """Gaussian elimination with `bits` bits. It gives zeros if the matrix looks singular."""
    order = len(matrix.integers)
    A, B = (
        arb_mat(fmpz_mat(order, a.integers.size // order, a.integers.ravel().tolist()))
        for a in (matrix, rhs)
    )
    try:
        with ctx.workprec(bits):
            solution = A.solve(B, algorithm="approx")
    except ZeroDivisionError:
        return rhs.masked(False)
    pairs = [tuple(map(int, x.mid().man_exp())) for x in solution.entries()]
    least = min((e for m, e in pairs if m), default=0)
    integers = np.array([m and m << (e - least) for m, e in pairs], object)
    return Dyadic(integers.reshape(rhs.integers.shape), least + rhs.exponent - matrix.exponent)


def order(system: System) -> int:
    """The size of the smaller of the two systems that give a Newton step."""
    return min(system.problem.size, system.problem.n + len(system.free))


def newton_step(system: System, gradient: Dyadic, bits: int) -> Dyadic:
    if order(system) == system.problem.size:
        return solve(system.hessian, gradient, bits)
    return _dual_step(system, gradient, bits)


def _dual_step(system: System, gradient: Dyadic, bits: int) -> Dyadic:
    """Solve for α = WZδ, one unknown per row, and for the unpenalised part of the step δ.

    With d = top/penalty and F the free columns, ZdZᵀα + top·W⁻¹α − F·top·δ_F = Zdg and Fᵀα = g_F.
    """
    size, free, penalty = system.problem.size, system.free, system.penalty
    block = drop_zero_weights(system.problem.rows.load(sparse=True))
    Z, w = joined(block), block.weights
    Z, n = Z[:, :size], Z.shape[0]
    digits, total = DigitMatrix.of(Z), n + len(free)
    top, penalised = penalty[penalty.integers.argmax()], penalty.integers != 0
    d = top.over(penalty[penalised], bits).placed(size, penalised)
    F = digits @ Dyadic(np.eye(len(free), dtype=object)).placed((size, len(free)), free)
    head, tail, shape = slice(n), slice(n, total), (total, total)
    matrix = (
        gram(Z.T, d).placed(shape, (head, head))
        + top.over(system.factor * exact_weights(w, n), bits).placed(shape, np.diag_indices(n))
        - F.placed(shape, (head, tail))
        + F.T.placed(shape, (tail, head))
    )
    rhs = (digits @ (d * gradient)).placed(total, head) + gradient[free].placed(total, tail)
    solution = solve(matrix, rhs, bits)
    scaled_step = d * (gradient - digits.T @ solution[head]) + solution[tail].placed(size, free)
    return scaled_step.over(top, bits)
