"""Prints terms in Lean's syntax."""

from pyverify.statements.errors import TooHardError
from pyverify.statements.lean.terms import Term, has_natural_exponent, noisy, replaced, symbol, term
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
_DEFINITIONS = {
    "A": "let A (l : ℝ) : Matrix (Fin p) (Fin p) ℝ := Xᵀ * X + l • 1",
    "H": "let H (l : ℝ) : Matrix (Fin n) (Fin n) ℝ := X * (A l)⁻¹ * Xᵀ",
    "beta_hat": "let beta_hat (y : Fin n → ℝ) (l : ℝ) := (A l)⁻¹ *ᵥ Xᵀ *ᵥ y",
}


def type_of(shape: Shape) -> str:
    indices = [f"Fin {name}" for name in shape]
    if len(shape) == 2:
        return f"Matrix ({indices[0]}) ({indices[1]}) ℝ"
    return " → ".join([*indices, "ℝ"])


def _shorthand(x: Term) -> tuple[str, list[Term]] | None:
    """The name in `_DEFINITIONS` that the term is an application of, and its arguments."""
    X = symbol("X")
    transposed = term("T", X)

    def penalty(inverse: Term) -> list[Term]:
        found = inverse.op == "inv" and _shorthand(inverse.args[0])
        return found[1] if found and found[0] == "A" else []

    match x.op, x.args:
        case "+", (gram, Term(op="*", args=(lam, Term(op="I")))):
            return ("A", [lam]) if gram is term("@", transposed, X) else None
        case "@", (Term(op="@", args=(a, inverse)), b) if (a, b) == (X, transposed):
            return ("H", found) if (found := penalty(inverse)) else None
        case "@", (inverse, Term(op="@", args=(a, y), shape=(_,))) if a is transposed:
            return ("beta_hat", [y, *found]) if (found := penalty(inverse)) else None
    return None


def _is_literal(x: Term) -> bool:
    """Whether it has a type only from its neighbour, unless one is written out."""
    is_whole = x.op == "number" and x.number.denominator == 1
    return is_whole or x.op in ("I", "0") or (x.op == "*" and x.args[1].op == "I")


class Printer:
    def __init__(self) -> None:
        self._known: dict[Term, tuple[str, int]] = {}
        self._shorthands: set[str] = set()

    def definitions(self) -> list[str]:
        """Those that the terms printed so far rely on."""
        return [text for name, text in _DEFINITIONS.items() if name in self._shorthands]

    def __call__(self, x: Term, level: int = _BINDER) -> str:
        if x not in self._known:
            self._known[x] = self._printed(x)
        text, own = self._known[x]
        if len(text) > _MAX_CHARACTERS:
            raise TooHardError("a formula is too long for Lean")
        return text if own >= level else f"({text})"

    def proposition(self, x: Term) -> str:
        return self(x, _RELATION)

    def _applied(self, function: str, *args: Term) -> tuple[str, int]:
        return " ".join([function, *(self(arg, _ATOM) for arg in args)]), _APPLICATION

    def _infix(self, x: Term, sign: str, *levels: int) -> str:
        """For two terms of one type. Lean reads a lone numeral as a natural number, so one of them
        always shows the type."""
        a, b = x.args
        pairs = zip((a, b), (b, a), levels, strict=True)
        return f" {sign} ".join(
            self._untyped(side) if _is_literal(side) and not _is_literal(other) else self(side, at)
            for side, other, at in pairs
        )

    def _untyped(self, x: Term) -> str:
        if x.op == "*":
            return f"{self(x.args[0], _FACTOR)} • 1"
        return {"I": "1", "0": "0"}.get(x.op) or str(x.number).replace("/", " / ")

    def _printed(self, x: Term) -> tuple[str, int]:
        if found := _shorthand(x):
            self._shorthands |= {"A", found[0]}
            return self._applied(found[0], *found[1])
        if x.op in _RELATIONS:
            return self._infix(x, _RELATIONS[x.op], _SUM, _SUM), _RELATION
        if x.op in _FUNCTIONS:
            return self._applied(_FUNCTIONS[x.op], *x.args)
        if not x.args:
            return self._leaf(x)
        return self._arithmetic(x, x.args[0], x.args[-1]) or self._analysis(x)

    def _leaf(self, x: Term) -> tuple[str, int]:
        if x.op == "noise":
            return f"ε {x.name}", _APPLICATION
        if x.op == "symbol":
            return f"({x.name} : ℝ)" if x.is_size else x.name, _ATOM
        return f"({self._untyped(x)} : {type_of(x.shape)})", _ATOM

    def _arithmetic(self, x: Term, a: Term, b: Term) -> tuple[str, int] | None:
        axes = len(a.shape), len(b.shape)
        chained = _PRODUCT if a.op == x.op else _FACTOR
        match x.op:
            case "+" | "-":
                return self._infix(x, x.op, _SUM, _PRODUCT), _SUM
            case "neg":
                return f"-{self(a, _APPLICATION)}", _SUM
            case "*" if b.shape:
                return f"{self(a, _FACTOR)} • {self(b, _FACTOR)}", _PRODUCT
            case "*" | "/":
                return self._infix(x, x.op, chained, _FACTOR), _PRODUCT
            case "@" if axes in _PRODUCTS:
                return f"{self(a, _FACTOR)} {_PRODUCTS[axes]} {self(b, _FACTOR)}", _PRODUCT
            case "@":
                return f"{self(a, chained)} * {self(b, _FACTOR)}", _PRODUCT
            case "**" if has_natural_exponent(x):
                return f"{self(a, _APPLICATION)} ^ {b.name or b.number}", _FACTOR
            case "**":
                return self._applied("Real.rpow", a, b)
            case "T" | "inv":
                return self(a, _ATOM) + ("ᵀ" if x.op == "T" else "⁻¹"), _APPLICATION
            case "sqrt":
                return f"√({self(a)})", _FACTOR
            case "abs":
                return self._applied("abs", a)
            case "rank":
                return f"(rank {self(a, _ATOM)} : ℝ)", _ATOM
            case "entry":
                # Lean has to know the type of a product before it can apply it to an index.
                is_plain = a.op in ("symbol", "entry", "I") or _shorthand(a)
                array = self(a) if is_plain else f"({self(a)} : {type_of(a.shape)})"
                return f"{array} {x.number}", _APPLICATION
        return None

    def _analysis(self, x: Term) -> tuple[str, int]:
        if x.op == "real power":
            base, exponent = (self(arg, _ATOM) for arg in x.args[0].args)
            cases = f"0 < {base} ∨ {base} = 0 ∧ 0 ≤ {exponent} ∨ {base} < 0"
            return f"{cases} ∧ ∃ k : ℤ, {exponent} = k", _BINDER
        binder = x.args[0] if x.op == "exists" else x
        body, variable, point = binder.args[:3]
        typed = f"{variable.name} : {type_of(variable.shape)}"
        if x.op == "near":
            return f"∀ᶠ {typed} in 𝓝 {self(point, _ATOM)}, {self(body)}", _BINDER
        if binder.op == "diff":
            if x.op == "exists":
                head = "HasPartials" if variable.shape else "DifferentiableAt ℝ"
            else:
                head = ("jacobian" if body.shape else "grad") if variable.shape else "deriv"
            return self._applied(f"{head} (fun {typed} ↦ {self(body)})", point)
        value, outcome = replaced(body, variable, noisy(binder)), f"ω{variable.name[1:]}"
        if x.op == "surely":
            return f"∀ᵐ {outcome} ∂P, {self(value)}", _BINDER
        is_matrix = len(body.shape) == 2
        integrand = f"({self(value)} : {type_of(value.shape)}) i j" if is_matrix else self(value)
        if x.op == "exists":
            integrable = f"Integrable (fun {outcome} ↦ {integrand}) P"
            return (f"∀ i j, {integrable}", _BINDER) if is_matrix else (integrable, _APPLICATION)
        integral = f"∫ {outcome}, {integrand} ∂P"
        return (
            (f"of (fun i j ↦ {integral})", _APPLICATION) if is_matrix else (f"({integral})", _ATOM)
        )
