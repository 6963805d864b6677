"""Prints terms in Lean's syntax."""

from collections.abc import Callable, Mapping

from pyverify.statements.errors import TooHardError
from pyverify.statements.lean.terms import Term, has_natural_exponent, noisy, replaced
from pyverify.statements.syntax import Shape

_MAX_CHARACTERS = 100_000

# How tightly a piece of text holds together.
_BINDER, _RELATION, _SUM, _PRODUCT, _FACTOR, _APPLICATION, _ATOM = range(7)
_RELATIONS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤"}
_FUNCTIONS = {
    "trace": "trace", "det": "det", "outer": "vecMulVec", "invertible": "IsUnit",
    "semidefinite": "PosSemidef", "definite": "PosDef",
}  # fmt: skip
# By the numbers of axes of the factors.
_PRODUCTS = {(2, 1): "*ᵥ", (1, 2): "ᵥ*", (1, 1): "⬝ᵥ"}


class Printer:
    """`sizes` has the values of n and p, where they are not variables. `abbreviate` gets each
    term with its text, and may give a name to be printed instead."""

    def __init__(
        self,
        sizes: Mapping[str, int] | None = None,
        abbreviate: Callable[[Term, str], str | None] = lambda *_: None,
    ) -> None:
        self._sizes, self._abbreviate = sizes or {}, abbreviate
        self._known: dict[Term, tuple[str, int]] = {}

    def size(self, name: str) -> str:
        return str(self._sizes.get(name, name))

    def type(self, shape: Shape, field: str = "ℝ") -> str:
        indices = [f"Fin {self.size(name)}" for name in shape]
        if len(shape) == 2:
            return f"Matrix ({indices[0]}) ({indices[1]}) {field}"
        return " → ".join([*indices, field])

    def __call__(self, x: Term, level: int = _BINDER) -> str:
        if x not in self._known:
            whole = self._printed(x)
            name = self._abbreviate(x, whole[0])
            self._known[x] = (name, _ATOM) if name else whole
        text, own = self._known[x]
        if len(text) > _MAX_CHARACTERS:
            raise TooHardError("a formula is too long for Lean")
        return text if own >= level else f"({text})"

    def argument(self, x: Term) -> str:
        return self(x, _ATOM)

    def proposition(self, x: Term) -> str:
        return self(x, _RELATION)

    def function(self, variable: Term, body: Term) -> str:
        return f"(fun {variable.name} : {self.type(variable.shape)} ↦ {self(body)})"

    def _printed(self, x: Term) -> tuple[str, int]:
        if x.op in _RELATIONS:
            left, right = (self(side, _SUM) for side in x.args)
            return f"{left} {_RELATIONS[x.op]} {right}", _RELATION
        if x.op in _FUNCTIONS:
            return " ".join([_FUNCTIONS[x.op], *map(self.argument, x.args)]), _APPLICATION
        if not x.args:
            return self._leaf(x)
        return self._arithmetic(x, x.args[0], x.args[-1]) or self._analysis(x)

    def _leaf(self, x: Term) -> tuple[str, int]:
        if x.op == "noise":
            return f"ε {x.name}", _APPLICATION
        if x.is_size:
            return f"(({self.size(x.name)} : ℕ) : ℝ)" if self._sizes else f"({x.name} : ℝ)", _ATOM
        if x.op == "symbol":
            return x.name, _ATOM
        value = {"I": "1", "0": "0"}.get(x.op) or str(x.number).replace("/", " / ")
        return f"({value} : {self.type(x.shape)})", _ATOM

    def _arithmetic(self, x: Term, a: Term, b: Term) -> tuple[str, int] | None:
        axes = len(a.shape), len(b.shape)
        match x.op:
            case "+" | "-":
                return f"{self(a, _SUM)} {x.op} {self(b, _PRODUCT)}", _SUM
            case "neg":
                return f"-{self.argument(a)}", _SUM
            case "*" if b.shape:
                return f"{self(a, _FACTOR)} • {self(b, _FACTOR)}", _PRODUCT
            case "@" if axes in _PRODUCTS:
                return f"{self(a, _FACTOR)} {_PRODUCTS[axes]} {self(b, _FACTOR)}", _PRODUCT
            case "*" | "/" | "@":
                left = self(a, _PRODUCT if a.op == x.op else _FACTOR)
                return f"{left} {x.op.replace('@', '*')} {self(b, _FACTOR)}", _PRODUCT
            case "**" if has_natural_exponent(x):
                return f"{self.argument(a)} ^ {self.size(b.name) or b.number}", _FACTOR
            case "**":
                return f"Real.rpow {self.argument(a)} {self.argument(b)}", _APPLICATION
            case "T" | "inv":
                return self.argument(a) + ("ᵀ" if x.op == "T" else "⁻¹"), _APPLICATION
            case "sqrt":
                return f"√({self(a)})", _FACTOR
            case "abs":
                return f"abs {self.argument(a)}", _APPLICATION
            case "rank":
                return f"(rank {self.argument(a)} : ℝ)", _ATOM
            case "entry" if a.op == "I":
                return f"(Pi.single {x.number} 1 : {self.type(x.shape)})", _ATOM
            case "entry":
                # Lean has to know the type of a product before it can apply it to an index.
                is_plain = a.op in ("symbol", "entry")
                array = self(a) if is_plain else f"({self(a)} : {self.type(a.shape)})"
                return f"{array} {x.number}", _APPLICATION
        return None

    def _analysis(self, x: Term) -> tuple[str, int]:
        if x.op == "real power":
            base, exponent = map(self.argument, x.args[0].args)
            cases = f"0 < {base} ∨ {base} = 0 ∧ 0 ≤ {exponent} ∨ {base} < 0"
            return f"{cases} ∧ ∃ k : ℤ, {exponent} = k", _BINDER
        binder = x.args[0] if x.op == "exists" else x
        body, variable, point = binder.args[:3]
        if x.op == "near":
            typed = f"{variable.name} : {self.type(variable.shape)}"
            return f"∀ᶠ {typed} in 𝓝 {self.argument(point)}, {self(body)}", _BINDER
        if binder.op == "diff":
            if x.op == "exists":
                head = "HasPartials" if variable.shape else "DifferentiableAt ℝ"
            else:
                head = ("jacobian" if body.shape else "grad") if variable.shape else "deriv"
            return f"{head} {self.function(variable, body)} {self.argument(point)}", _APPLICATION
        value, outcome = replaced(body, variable, noisy(binder)), f"ω{variable.name[1:]}"
        if x.op == "surely":
            return f"∀ᵐ {outcome} ∂P, {self(value)}", _BINDER
        is_matrix = len(body.shape) == 2
        integrand = f"({self(value)} : {self.type(value.shape)}) i j" if is_matrix else self(value)
        if x.op == "exists":
            return "∀ i j, " * is_matrix + f"Integrable (fun {outcome} ↦ {integrand}) P", _BINDER
        integral = f"∫ {outcome}, {integrand} ∂P"
        return (
            (f"of (fun i j ↦ {integral})", _APPLICATION) if is_matrix else (f"({integral})", _ATOM)
        )
