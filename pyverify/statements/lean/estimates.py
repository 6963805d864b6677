"""Removes a product of two sums from an inequality, by (Σfg)² ≤ Σf²·Σg² or by Σfg ≤ Σf·Σg."""

from collections.abc import Iterator, Sequence

import sympy as sp

from pyverify.statements.algebra.polynomials import coefficients, factors, product
from pyverify.statements.lean.signs import Fact
from pyverify.statements.lean.totals import Totals


def estimates(
    totals: Totals, polynomial: sp.Expr, likely: Sequence[sp.Expr]
) -> Iterator[tuple[sp.Expr, Fact]]:
    """Multiples of facts, each of which cancels one product. `likely` sums are tried first."""
    sums = totals.sums_in(polynomial)
    for key, weight in coefficients(polynomial, sums).items():
        if sum(key) != 2:
            continue
        first, second = (x for x, k in zip(sums, key, strict=True) for _ in range(k))
        if first == second and totals.known.evidence(-weight, False):
            yield from ((-weight, fact) for fact in _above(totals, first, [*sums, *likely]))
        elif totals.known.evidence(weight, False):
            yield from ((weight, fact) for fact in _below(totals, first, second))


def _above(totals: Totals, x: sp.Expr, likely: Sequence[sp.Expr]) -> Iterator[Fact]:
    """Bounds on the square of a sum."""
    known = totals.known | totals.local["r"]
    for other in dict.fromkeys([*likely, *totals.sums]):
        if other != x and other in totals.sums and other in totals.nonnegative:
            pairs = zip(totals.sums[x].terms, totals.sums[other].terms, strict=True)
            partner = tuple(a and a**2 / b for a, b in pairs)
            if all(map(known.can_state, partner)):
                yield from _bound(totals, x, 2, other, totals.name("total", partner)[0])


def _below(totals: Totals, v: sp.Expr, w: sp.Expr) -> Iterator[Fact]:
    """Bounds on a product of two sums."""
    if v in totals.nonnegative and w in totals.nonnegative:
        diagonal = tuple(map(sp.Mul, totals.sums[v].terms, totals.sums[w].terms))
        yield from _bound(totals, totals.name("total", diagonal)[0], 1, v, w)
        roots = tuple(map(_square_root, diagonal))
        if v != w and None not in roots:
            yield from _bound(totals, totals.name("total", roots)[0], 2, v, w)


def _square_root(value: sp.Expr) -> sp.Expr | None:
    size, powers = factors(value)
    is_square = sp.sqrt(size).is_Rational and not any(k % 2 for _, k in powers)
    return sp.sqrt(size) * product((base, k // 2) for base, k in powers) if is_square else None


def _bound(totals: Totals, u: sp.Expr, power: int, v: sp.Expr, w: sp.Expr) -> Iterator[Fact]:
    if u in totals.sums and w in totals.nonnegative:
        proof = [
            "SVD.cauchy_schwarz" if power == 2 else "SVD.total_mul_le",
            *(totals.sums[x].proof for x in (u, v, w)),
            *(totals.nonnegative[x] for x in (v, w)),
            f"⟨{', '.join(['fun j ↦ by rational'] * 3)}⟩",
        ]
        formula = f"{v.name} * {w.name} - {u.name}" + " ^ 2" * (power == 2)
        yield totals.state(v * w - u**power, "≥", " ".join(proof), formula)
