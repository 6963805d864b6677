"""Evidence that a small gradient means a small error, in the form that the Lean checker reads.

A penalised unknown is held by its penalty. The others, the intercept among them, are held by as
many independent *anchor* rows, from whose predictions an approximate inverse recovers them.

With H and g as in `fast`, let t be any point, v = θ̂ − t and M = maxⱼ |vⱼ|. Since θ̂ is at least as
good as t, vᵀHv ≤ 2g(t)ᵀv ≤ 2‖g(t)‖₁M.

The evidence has numbers ω (`floor`) and η < 1 (`ratio`). Suppose that vᵀHv ≤ ωη²M², with M > 0.
Then |vⱼ| ≤ ηM wherever the penalty is at least ω, and |zᵢv| ≤ ηM for each row of weight at least ω.
For each other unknown j, a combination c of anchor rows is the j-th unit vector but for a leftover:

    vⱼ = Σₛ cₛ(zₛv) + r·v, so |vⱼ| ≤ (η‖c‖₁ + η‖r_penalised‖₁ + ‖r_others‖₁)M.

The checker confirms that each such factor is below 1. Then no |vⱼ| reaches M, which is absurd. So
M ≤ 2‖g(t)‖₁/(ωη²). This is crude, but t may have any number of digits.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import nmod_mat
from numpy.typing import NDArray

from pyverify.data import Array, Block, dense
from pyverify.data.rows import take

from .blocks import joined
from .dyadic import DigitMatrix, Dyadic
from .precise import precisions, solve
from .system import System

# Rows that are independent modulo a prime are independent. The converse fails about once in 2**62.
_PRIME = 2**62 - 57


class NoBound(Exception):
    """Nothing can be proved, for the reason in the message."""


@dataclass(frozen=True)
class Curvature:
    floor: Dyadic
    ratio: Dyadic
    """This and `floor` are powers of two."""
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    inverse: Dyadic

    def radius(self, gradient: Dyadic) -> Dyadic:
        """How far any one unknown can be from a point that has this gradient."""
        return abs(gradient).sum().scaled(1 - self.floor.exponent - 2 * self.ratio.exponent)


class _Anchors(NamedTuple):
    numbers: NDArray[np.intp]
    weights: Array
    Z: Any


def curvature(system: System) -> Curvature:
    problem, free = system.problem, system.free
    penalised = system.penalty.integers != 0
    holds = [system.penalty[penalised]] if penalised.any() else []
    rows, inverse, reach = free, Dyadic(np.zeros((0, 0), object)), 0
    if len(free):
        rows, weights, Z = _anchors(system)
        holds.append(system.factor * Dyadic.of(weights))
        inverse, leftover = _inverse(Z[:, : problem.size], free)
        reach = max(0, (abs(inverse).sum(1) + abs(leftover).sum(1)).log2_above())
    floor = min(Dyadic(h.integers.min(), h.exponent).log2_above() for h in holds) - 1
    return Curvature(Dyadic(1, floor), Dyadic(1, -2 - reach), rows, free, inverse)


def _anchors(system: System) -> _Anchors:
    free = system.free

    def independent(rows: _Anchors) -> _Anchors:
        """As many independent rows as there are, from as few of the first rows as will do."""
        count = len(free)
        while True:
            residues = Dyadic.of(dense(rows.Z[:count][:, free])).integers.T % _PRIME
            echelon, rank = nmod_mat(*residues.shape, residues.ravel().tolist(), _PRIME).rref()
            if rank == len(free) or count >= len(rows.numbers):
                break
            count *= 4
        pivots, column = [], 0
        for i in range(rank):
            while not int(echelon[i, column]):
                column += 1
            pivots.append(column)
        return _Anchors(*(part[np.array(pivots, int)] for part in rows))

    def summarise(block: Block) -> _Anchors:
        weights = np.ones(len(block.y)) if block.weights is None else block.weights
        rows = np.flatnonzero(weights)
        found = independent(_Anchors(block.start + rows, weights[rows], joined(take(block, rows))))
        return found._replace(Z=dense(found.Z))

    def merge(a: _Anchors, b: _Anchors) -> _Anchors:
        if len(a.Z) == len(free):
            return a
        return independent(_Anchors._make(map(np.concatenate, zip(a, b, strict=True))))

    if len(free) <= system.problem.n:
        if not any(precisions(len(free))):
            raise NoBound(f"{len(free):,} unpenalised columns are too many for exact arithmetic")
        if len((anchors := system.problem.observations.reduce(summarise, merge)).Z) == len(free):
            return anchors
    raise NoBound("the minimiser is not unique, since the columns with no penalty are dependent")


def _inverse(Z: Array, free: Any) -> tuple[Dyadic, Dyadic]:
    """C with C·Z near the identity in the free columns, and all that it leaves over."""
    identity = Dyadic(np.eye(len(free), dtype=object))
    wanted = identity.placed(Z.shape, (slice(None), free))
    square, digits = Dyadic.of(Z[:, free]), DigitMatrix.of(Z)
    for bits in precisions(len(free), first=64):
        inverse = solve(square, identity, bits)
        leftover = wanted - (digits.T @ inverse.T).T
        if (abs(leftover[:, free]).sum(1) <= Dyadic(1, -1)).all():
            return inverse, leftover
    raise NoBound("the columns with no penalty are too nearly dependent for their number")
