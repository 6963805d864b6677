"""Finds the linear relations among the sums, so that those that remain are independent."""

from collections.abc import Sequence

import sympy as sp

from pyverify.statements.algebra import polynomials
from pyverify.statements.algebra.polynomials import coefficients, factors
from pyverify.statements.lean.signs import Knowledge, symbols_of
from pyverify.statements.lean.totals import FAMILIES, Totals, is_local
from pyverify.statements.syntax import SYMBOLS


class Relations:
    def __init__(self, totals: Totals) -> None:
        self._totals, self._found = totals, Knowledge()
        self._seen: set[sp.Expr] = set()

    def all(self) -> Knowledge:
        sums = self._totals.sums
        if self._seen != set(sums):
            for x in [x for x in sums if x not in self._seen]:
                self._split(x)
            self._seen = set(sums)
            solved = {rule.symbol for _, rule in self._found.equations}
            self._relate([x for x in sums if x not in solved])
        return self._found

    def _add(self, weights: dict[sp.Expr, sp.Expr], unknowns: Sequence[sp.Expr]) -> None:
        if fact := self._totals.vanishing(weights):
            known = self._totals.known | self._found
            known.add_equation(fact, unknowns)
            self._found.equations += [eq for eq in known.equations if eq[0] is fact]

    def _split(self, x: sp.Expr) -> None:
        """Where the terms of a sum have other sums as factors, take those out."""
        terms = self._totals.sums[x].terms
        below = [base**-k for term in terms for base, k in factors(term).powers if k < 0]
        trapped = symbols_of(*(part for part in below if any(map(is_local, symbols_of(part)))))
        outer = [
            s for s in symbols_of(*terms) if not (is_local(s) or s.name in SYMBOLS or s in trapped)
        ]
        if not outer:
            return
        scale = sp.Mul(*{part for part in below if part.has(*outer)})
        columns = [coefficients(term * scale, outer) for term in terms]
        weights = {x: -sp.S.One}
        for key in dict.fromkeys(key for column in columns for key in column):
            part, _ = self._totals.name("total", tuple(c.get(key, sp.S.Zero) for c in columns))
            weights[part] = (
                weights.get(part, 0) + polynomials.product(zip(outer, key, strict=True)) / scale
            )
        self._add(weights, [x])

    def _relate(self, sums: Sequence[sp.Expr]) -> None:
        totals = self._totals
        live = [(k, family) for k, family in enumerate(FAMILIES) if family not in totals.empty]

        def as_function(x: sp.Expr) -> sp.Expr:
            known = ((k, f, totals.known | totals.local[f]) for k, f in live)
            terms = totals.sums[x].terms
            return sp.Add(*(sp.Symbol(f"{f} j") * at.reduced(terms[k])[0] for k, f, at in known))

        functions = list(map(as_function, sums))
        local = [s for s in symbols_of(*functions) if is_local(s)]
        for relation in polynomials.linear_relations(functions, local):
            weights = {sums[place]: weight for place, weight in sorted(relation.items())}
            self._add(weights, list(weights)[::-1])
