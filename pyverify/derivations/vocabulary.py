"""Writes the facts of a step as statements, and gives the parser the names that they use."""

import ast
import keyword
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress

import sympy as sp

from pyverify.derivations.calculus import INFINITY, limit
from pyverify.derivations.facts import SPELLINGS, Fact, provisos_of
from pyverify.derivations.sections import Step
from pyverify.derivations.terms import Term, as_matrix, diagonal, explicit, stack, term, total
from pyverify.errors import InputError
from pyverify.limits import MAX_CELL_CHARACTERS, MAX_RESULT_DIGITS
from pyverify.statements.algebra.letters import is_explicit, whole
from pyverify.statements.algebra.translation import Translation, size_expression
from pyverify.statements.decision import Decision, decide_parsed
from pyverify.statements.errors import StepError
from pyverify.statements.parser import FUNCTIONS, OPERATORS, Scope, parse
from pyverify.statements.syntax import Node, symbol_node, walk
from pyverify.statements.writing.formulas import written

_WORDS = {
    "λ": "lam", "ε": "eps", "ℓ": "loss", "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar",
    "′": "prime", "″": "prime2", "⊥": "perp", "*": "star", "⁺": "plus", "₋": "minus", "⁻¹": "inv",
    "²": "sq", "𝟏": "one", "Σ": "sum", "∇": "grad", "Δ": "Delta", "Λ": "Lam", "Φ": "Phi",
    "∞": "inf",
}  # fmt: skip
_OPERATORS = {op: kind for kind, op in OPERATORS.items()}


def _total(summand: Term, size: Term) -> Term:
    """Over the index of the entries in it."""
    symbols = (node.symbol for node in walk([summand.node]) if node.op == "symbol")
    indices = {symbol.subscript for symbol in symbols} & summand.node.free
    return total(summand, size, whole(max(indices, default="j")))


def _listed(*items: Term) -> Term:
    is_known = all(is_explicit(item.value) or not item.node.shape for item in items)
    if not is_known or len({item.node.shape for item in items}) > 1 or items[0].node.shape[1:]:
        raise StepError("a list holds numbers, or rows of the same length")
    return explicit([as_matrix(item).flat() for item in items]).provided(*items)


def _on_nodes(function: Callable[..., Term], count: int = 0) -> Callable[..., Node]:
    def call(*nodes: Node) -> Node:
        if count and len(nodes) != count:
            raise StepError(f"this takes {count} arguments")
        return function(*map(Term, nodes)).node

    return call


_OWN_FUNCTIONS = {
    "sum": _on_nodes(_total, 2), "diag": _on_nodes(diagonal, 2), "[]": _on_nodes(_listed),
    "stack": _on_nodes(stack, 2), "limit": _on_nodes(limit, 3),
}  # fmt: skip
_FUNCTIONS = {*FUNCTIONS, *_OWN_FUNCTIONS}


def identifier(symbol: str) -> str:
    """β̂₁ is beta_hat1, and dⱼ is d_j."""
    text = re.sub("‖(.*?)‖", r" norm \1 ", unicodedata.normalize("NFD", symbol))
    text = re.sub("[ᵢⱼₖₚ]+", r" \g<0>", text).replace("−", " minus ")
    for sign, word in _WORDS.items():
        text = text.replace(sign, f" {word} ")
    text = re.sub("[α-ω]", lambda m: f" {unicodedata.name(m[0]).split()[-1].lower()} ", text)
    words = re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFKC", text))
    name = re.sub(r"(?<=[a-z])_(\d)$", r"\1", "_".join(words))
    is_taken = keyword.iskeyword(name) or name in _FUNCTIONS
    return name if name.isidentifier() and not is_taken else f"the_{name}"


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function), list(arguments), [])


def _negated(tree: ast.expr) -> ast.expr:
    """-2 * a, and not -(2 * a)."""
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Mult | ast.Div):
        return ast.BinOp(_negated(tree.left), tree.op, tree.right)
    return ast.UnaryOp(ast.USub(), tree)


class Vocabulary:
    """A name means what it does in the step, or else what it last meant before."""

    def __init__(self, step: Step, earlier: Sequence[Step]) -> None:
        self._names: dict[str, Node] = {"inf": INFINITY.node}
        self._noise: Sequence[tuple[Node, Node]] = ()
        self._is_sized = False
        self.statements: list[tuple[str, list[str]]] = []
        """Each formula that can be decided, with the hypotheses that it uses."""
        for fact in step.facts:
            statement = self._statement(fact)
            is_datum = fact.kind == "definition" and not fact.terms[0].value.free_symbols
            if statement and fact.kind != "assumption" and not is_datum:
                given = map(self._statement, _needs(fact, step))
                self.statements.append((statement, list(dict.fromkeys(given))))
        for fact in (fact for other in reversed(earlier) for fact in other.facts):
            self._text(fact)

    @property
    def scope(self) -> Scope:
        return Scope(
            self._names, _OWN_FUNCTIONS, self._noise, MAX_CELL_CHARACTERS, MAX_RESULT_DIGITS
        )

    def decide(self, statement: str, given: Sequence[str] | str) -> Decision:
        return decide_parsed(parse(statement, given, self.scope), explained=False)

    def _statement(self, fact: Fact) -> str:
        """With I and 0 if the parser can tell their sizes, and else with eye(n) and zeros(n)."""
        if re.search(r"\b[I0]\b", text := self._text(fact)):
            try:
                parse(text, (), self.scope)
            except InputError:
                text = self._text(fact, is_sized=True)
        return text

    def _text(self, fact: Fact, *, is_sized: bool = False) -> str:
        """The chain up to any rounding at its end; empty if that leaves no relation."""
        self._is_sized, signs = is_sized, fact.signs[: (*fact.signs, "≈").index("≈")]
        first, *others = (ast.unparse(self._tree(t.node)) for t in fact.terms[: len(signs) + 1])
        links = (f" {SPELLINGS[sign]} {side}" for sign, side in zip(signs, others, strict=True))
        return first + "".join(links) if signs else ""

    def _named(self, node: Node, name: str, *arguments: ast.expr) -> ast.expr:
        """A name of its own for each value. A matrix I of a lesson's own, with r rows, is I_r."""
        value = Translation()
        sized = f"{name}_{identifier(node.dimensions[0]).removeprefix('the_')}"
        others = (f"{name}_{k}" for k in range(2, len(self._names) + 3))
        for candidate in (*[name] * (name != "I"), sized, *others):
            tree = _call(candidate, *arguments) if arguments else ast.Name(candidate)
            if value(self._names.setdefault(ast.unparse(tree), node)) == value(node):
                break
        return tree

    def _name(self, node: Node) -> ast.expr:
        text = written(node).text
        if (call := re.fullmatch(r"([^ ()]+)\((\d+|\w)\)", text)) is None:
            return self._named(node, identifier(text))
        argument = ast.Name(call[2] if call[2].isdecimal() else identifier(call[2]))
        return self._named(node, identifier(call[1]), argument)

    def _tree(self, node: Node) -> ast.expr:
        if node.op == "named" and node.shown:
            parts = map(self._tree, node.shown)
            if node.name in _FUNCTIONS:
                return _call(node.name, *parts)
            return self._named(node, identifier(node.name), *parts)
        if node.op == "named" and not node.name:
            return self._tree(node.args[0])
        if node.op in ("named", "symbol", "unit", "constant"):
            return self._name(node)
        if node.op in ("I", "0", "ones"):
            return self._filled(node)
        self._noise = self._noise or (node.noise if node.op == "E" else ())
        return self._operation(node, list(map(self._tree, node.args)))

    def _filled(self, node: Node) -> ast.expr:
        if node.op != "ones" and not self._is_sized:
            return ast.Name(node.op)
        function, size = {"I": "eye", "0": "zeros"}.get(node.op, node.op), node.shape[0]
        if (len(node.shape) == 2 and node.op == "0") or not size.isalnum():
            return self._named(node, f"the_{function}")
        return _call(function, self._tree(term(size_expression(size)).node))

    def _operation(self, node: Node, parts: list[ast.expr]) -> ast.expr:
        match node.op:
            case "number":
                top, bottom = map(ast.Constant, node.number.as_integer_ratio())
                return top if node.number.denominator == 1 else ast.BinOp(top, ast.Div(), bottom)
            case op if op in _OPERATORS:
                return ast.BinOp(parts[0], _OPERATORS[op](), parts[1])
            case "neg":
                return _negated(parts[0])
            case "T":
                return ast.Attribute(parts[0], "T") if len(node.shape) == 2 else parts[0]
            case "entry":
                return ast.Subscript(parts[0], ast.Constant(int(node.number)))
            case "norm2":
                return ast.BinOp(_call("norm", *parts), ast.Pow(), ast.Constant(2))
            case "array" if len(node.shape) == 2:
                width = int(node.shape[1])
                return ast.List(
                    [ast.List(parts[k : k + width]) for k in range(0, len(parts), width)]
                )
            case "array":
                return ast.List(parts) if node.shape else parts[0]
            case "diff":
                variable = self._name(symbol_node(node.symbol))
                return _call("grad" if node.symbol.shape else "diff", parts[0], variable)
        return _call(node.op, *parts[: 1 if node.op == "E" else 2])


def _needs(fact: Fact, step: Step) -> list[Fact]:
    """The hypotheses of a fact. A definition needs whatever gives it a value."""
    if fact.kind != "definition":
        return [*fact.given, *fact.provisos]
    supposed = [other for other in step.facts if other.kind == "assumption"]
    inverses = [other for other in supposed if isinstance(other.terms[0].value, sp.Determinant)]
    for given in ([], inverses):
        with suppress(StepError):
            return [*given, *provisos_of(fact.terms, given)]
    return []
