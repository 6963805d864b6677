"""Removes terms of rank one, which are not diagonal in the bases of an SVD."""

from collections.abc import Callable
from functools import reduce

from pyverify.statements import budget
from pyverify.statements.lean.script import Script, listed
from pyverify.statements.lean.terms import Term, number, term, zero

Pairs = list[tuple[Term, Term]]


class RankOne:
    """`prove` and `suppose` take propositions, and `vanishes` says whether a vector is 0."""

    def __init__(
        self,
        script: Script,
        prove: Callable[[Term], str],
        suppose: Callable[[Term, str], None],
        vanishes: Callable[[Term], bool],
    ) -> None:
        self._script, self._print = script, script.print
        self._prove, self._suppose, self._vanishes = prove, suppose, vanishes
        self._inverses: dict[Term, tuple[Term, str]] = {}

    def occurs_in(self, matrix: Term) -> bool:
        budget.check()
        if matrix.op == "outer":
            return not any(map(self._vanishes, matrix.args))
        return any(self.occurs_in(arg) for arg in matrix.args if len(arg.shape) == 2)

    def rewritten(self, x: Term) -> tuple[Term, str] | None:
        """An equal term that is nearer to having no matrix of rank one, and the proof."""
        if x.op == "outer" and not self.occurs_in(x):
            side, vector = next(p for p in zip("lr", x.args, strict=True) if self._vanishes(p[1]))
            vanishes = self._prove(term("==", vector, zero(vector.shape)))
            return self._equal(x, zero(x.shape), f"vecMulVec_of_eq_zero (.in{side} {vanishes})")
        matrix = x.args[0] if x.args and len(x.shape) < 2 else x
        if matrix is x or len(matrix.shape) < 2 or not self.occurs_in(matrix):
            return None
        if x.op == "@":
            facts = ["action_simps"]
            acted = self._acting(matrix, x.args[1], facts)
            return self._equal(x, acted, f"by simp only {listed(facts)}")
        if x.op == "trace":
            base, a, b, split = self._peeled(matrix)
            value = term("+", term("trace", base), term("@", a, b))
            return self._equal(x, value, f"trace_add_vecMulVec {split}")
        if x.op == "det":
            base, a, b, split = self._peeled(matrix)
            proof = f"det_add_vecMulVec {split} {self._prove(term('invertible', base))}"
            return self._equal(x, term("*", term("det", base), _pivot(base, a, b)), proof)
        return None

    def _equal(self, x: Term, value: Term, proof: str) -> tuple[Term, str]:
        return value, self._script.have(self._print(term("==", x, value)), proof)

    def prove(self, claim: Term) -> str:
        """Lean picks a vector on which the claim fails, if there is any, and it holds there."""
        matrix = claim.args[0]
        if claim.op == "invertible":
            return f"{self._inverse(matrix)[1]}.1"
        x = term("symbol", shape=matrix.shape[1:], name=self._script.fresh("x"))
        names = [x.name, self._script.fresh()]
        if claim.op == "==":
            sides = " ".join(map(self._print.argument, claim.args))
            self._script.obtain(names, f"exists_probe_eq {sides}")
            return f"{names[1]} {self._prove(term('==', *(term('@', m, x) for m in claim.args)))}"
        symmetric = self._prove(term("==", term("T", matrix), matrix))
        if claim.op == "definite":
            self._script.obtain(
                [*names, nonzero := self._script.fresh()], f"exists_probe_posDef {symmetric}"
            )
            self._suppose(term("!=", x, zero(x.shape)), nonzero)
        else:
            self._script.obtain(names, f"exists_probe_posSemidef {symmetric}")
        form = term("@", x, term("@", matrix, x))
        order = "<" if claim.op == "definite" else "<="
        return f"{names[1]} {self._prove(term(order, number(0), form))}"

    def _inverse(self, matrix: Term) -> tuple[Term, str]:
        """By the Sherman–Morrison formula."""
        if matrix not in self._inverses:
            base, a, b, split = self._peeled(matrix)
            inverse, pivot = term("inv", base), _pivot(base, a, b)
            conditions = term("invertible", base), term("!=", pivot, number(0))
            update = term("@", term("@", inverse, term("outer", a, b)), inverse)
            value = term("-", inverse, term("*", term("/", number(1), pivot), update))
            both = term("invertible", matrix), term("==", term("inv", matrix), value)
            proof = " ".join(["inverse_add_vecMulVec", split, *map(self._prove, conditions)])
            self._inverses[matrix] = (
                value,
                self._script.have(" ∧ ".join(map(self._print, both)), proof),
            )
        return self._inverses[matrix]

    def _opened(self, matrix: Term, facts: list[str]) -> Term:
        """An equal matrix that is neither an inverse nor a transpose."""
        if matrix.op == "inv":
            value, proof = self._inverse(matrix.args[0])
            facts.append(f"↓{proof}.2")
            return value
        if matrix.op != "T":
            return matrix
        if matrix.args[0].op == "T":
            return self._opened(matrix.args[0].args[0], facts)
        inner = self._opened(matrix.args[0], facts)
        args = [term("T", arg) if len(arg.shape) == 2 else arg for arg in inner.args]
        return term(inner.op, *args[:: -1 if inner.op in ("@", "outer") else 1])

    def _acting(self, matrix: Term, x: Term, facts: list[str]) -> Term:
        if not self.occurs_in(matrix):
            return term("@", matrix, x)
        matrix = self._opened(matrix, facts)
        a, b = matrix.args[0], matrix.args[-1]
        match matrix.op:
            case "outer":
                return term("*", term("@", b, x), a)
            case "@":
                return self._acting(a, self._acting(b, x, facts), facts)
            case "*":
                return term("*", a, self._acting(b, x, facts))
        return term(matrix.op, *(self._acting(arg, x, facts) for arg in matrix.args))

    def _split(self, matrix: Term) -> tuple[Term, Pairs]:
        """A matrix with no term of rank one, and the pairs whose outer products are added to it."""
        if not self.occurs_in(matrix):
            return matrix, []
        matrix = self._opened(matrix, [])
        first, last = matrix.args[0], matrix.args[-1]
        if matrix.op == "outer":
            return zero(matrix.shape), [(first, last)]
        base, pairs = self._split(last)
        if matrix.op in ("*", "neg"):
            scale = matrix.args[:-1]
            return term(matrix.op, *scale, base), [
                (term(matrix.op, *scale, a), b) for a, b in pairs
            ]
        left, own = self._split(first)
        if matrix.op == "@":
            own = [(a, term("@", term("T", last), b)) for a, b in own]
            return term("@", left, base), own + [(term("@", left, a), b) for a, b in pairs]
        pairs = [(term("neg", a) if matrix.op == "-" else a, b) for a, b in pairs]
        return left if base.is_zero else term(matrix.op, left, base), own + pairs

    def _peeled(self, matrix: Term) -> tuple[Term, Term, Term, str]:
        """B, a and b, and a proof that the matrix is B + abᵀ."""
        base, pairs = self._split(matrix)
        base = reduce(lambda m, pair: term("+", m, term("outer", *pair)), pairs[:-1], base)
        whole = term("+", base, term("outer", *pairs[-1]))
        same = term("==", matrix, whole)
        proof = (
            self._script.have(self._print(same), "rfl") if whole is matrix else self._prove(same)
        )
        return base, *pairs[-1], proof


def _pivot(base: Term, a: Term, b: Term) -> Term:
    return term("+", number(1), term("@", b, term("@", term("inv", base), a)))
