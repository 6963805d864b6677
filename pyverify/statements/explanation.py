"""Writes the proof of a statement as a derivation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import sympy as sp

from pyverify.statements.algebra.directions import ALL_FAMILIES, Directions
from pyverify.statements.algebra.polynomials import Substitution
from pyverify.statements.algebra.proof import Case
from pyverify.statements.algebra.prover import Argument
from pyverify.statements.algebra.readback import as_node
from pyverify.statements.algebra.signs import Line
from pyverify.statements.errors import StepError
from pyverify.statements.syntax import Comparison, Node, Statement, walk
from pyverify.statements.writing import notation
from pyverify.statements.writing.cells import Cell, code_cell, markdown_cell
from pyverify.statements.writing.formats import Document, WrittenStep
from pyverify.statements.writing.formulas import sign_of, written, written_comparison
from pyverify.statements.writing.notation import Notation, name
from pyverify.statements.writing.prose import Prose

_SVD = (
    "Take an SVD of $X$, whose rank is $r$, and write every vector in its orthonormal bases. The "
    "index $j$ runs over the $r$ singular values $dⱼ > 0$, $k$ over the $p − r$ directions of the "
    "null space of $X$, and $i$ over the $n − r$ of that of $Xᵀ$."
)
_SPACES = {
    "range": "singular values",
    "null": "directions in the null space of $X$",
    "left null": "directions in the null space of $Xᵀ$",
}
_TOO_LONG = Notation("…", r"\dots")
_LONGEST_FORMULA = 600


@dataclass(frozen=True)
class ProofStep:
    reason: Prose
    formulas: list[Notation]
    note: str = ""


@dataclass(frozen=True, repr=False)
class Explanation(Document):
    """The derivation of a statement that `decide` found true."""

    statement: Statement
    lines: tuple[ProofStep, ...]

    @property
    def steps(self) -> Sequence[WrittenStep]:
        return self.lines

    @property
    def closing(self) -> Prose:
        return Prose(
            "Here $X$ is $n × p$, and $λ$, $μ$, $σ$ and $τ$ are positive. SymPy derived every "
            "formula, for all sizes and ranks."
        )

    def cells(self) -> Iterator[Cell]:
        yield from super().cells()
        yield markdown_cell("Change the statement and run the cell to have it decided again.")
        arguments = f"    {self.statement.text!r},\n    given={list(self.statement.given)!r},\n"
        yield code_cell(f"import pyverify\n\npyverify.decide(\n{arguments})")


def explain(statement: Statement, cases: Sequence[Case]) -> Explanation:
    steps = [
        ProofStep(
            Prose("This is the statement."), list(map(written_comparison, statement.conclusions))
        )
    ]
    if statement.hypotheses:
        steps.append(
            ProofStep(Prose("Suppose this."), list(map(written_comparison, statement.hypotheses)))
        )
    if definitions := _definitions(statement):
        steps.append(ProofStep(Prose("Recall what the names stand for."), definitions))
    svd = notation.chain(name("X"), [("=", name("UDVᵀ"))])
    steps.append(ProofStep(Prose(_SVD), [svd], "Takes the spectral theorem as known."))
    for number, case in enumerate(cases, 1):
        steps += _case_steps(case, f"Case {number} of {len(cases)}. " if len(cases) > 1 else "")
    goal = "We show that the statement holds for all $n$, $p$ and values"
    goal += " that meet its hypotheses." if statement.hypotheses else "."
    return Explanation("", Prose("Derivation"), Prose(goal), statement, tuple(steps))


def _definitions(statement: Statement) -> list[Notation]:
    names = (n for n in walk(statement.sides) if n.op == "named" and n.name not in ("norm",))
    lines = [notation.chain(written(node), [(":=", written(node.args[0]))]) for node in names]
    if any(node.op == "E" for node in walk(statement.sides)):
        lines.append(_in_words("y = Xβ + ε", "within a mean, where", "E[ε] = 0,  E[εεᵀ] = σ²I"))
    for size, letter in (("n", "e"), ("p", "f")):
        for k in sorted({n.number for n in walk(statement.sides) if _picks(n, size)}):
            vector = letter + "′" * int(k)
            lines.append(_in_words(f"{vector}/‖{vector}‖", f"picks entry {k + 1} of", size))
    return list(dict.fromkeys(lines))


def _picks(node: Node, size: str) -> bool:
    return node.op == "entry" and node.args[0].shape[0] == size


def _in_words(before: str, words: str, after: str) -> Notation:
    latex = rf"{notation.to_latex(before)} \text{{ {words} }} {notation.to_latex(after)}"
    return Notation(f"{before} {words} {after}", latex)


def _typeset(value: sp.Expr) -> Notation:
    return written(as_node(value))


def _shown(directions: Directions, value: sp.Expr) -> Notation:
    try:
        formula = _typeset(directions.shown(value))
    except StepError:
        return _TOO_LONG
    return formula if len(formula.text) <= _LONGEST_FORMULA else _TOO_LONG


def _equation(directions: Directions, equation: Substitution) -> Notation:
    left = _typeset(equation.symbol**equation.power)
    return notation.chain(left, [("=", _shown(directions, equation.value))])


def _case_steps(case: Case, label: str) -> Iterator[ProofStep]:
    directions = case.directions
    if case.suppositions:
        reason = "Suppose this."
        if any(supposition.left.shape for supposition in case.suppositions):
            reason = "A norm has a derivative where its vector is not $0$, or stands still at $0$."
        yield ProofStep(Prose(label + reason), list(map(written_comparison, case.suppositions)))
        label = ""
    if tuple(directions.families) != ALL_FAMILIES or directions.equations:
        yield _structure_step(directions, label)
    checks = [
        _chain(written(subject), value, (sign, _typeset(right)))
        for (_, subject, (_, sign, right)), argument in case.conditions
        for value in [_shown(directions, argument.left) if argument else written(subject)]
    ]
    if checks:
        reason = "Every inverse, quotient, root and derivative exists."
        yield ProofStep(Prose(reason), list(dict.fromkeys(checks)))
    for conclusion, argument in case.conclusions:
        if argument:
            yield from _argument_steps(directions, conclusion, argument)
        else:
            reason = "Multiply out, cancel, and use the hypotheses."
            yield ProofStep(Prose(reason), [written_comparison(conclusion)])


def _chain(first: Notation, second: Notation, *links: tuple[str, Notation]) -> Notation:
    """first = second, unless they read the same, and then the links."""
    is_same = first.text == second.text and links
    return notation.chain(first, [*([] if is_same else [("=", second)]), *links])


def _structure_step(directions: Directions, label: str) -> ProofStep:
    sentences, formulas = [], [_equation(directions, e) for e in directions.equations]
    for space, words in _SPACES.items():
        families = [family for family in directions.families if family.space == space]
        if not families or families[0].is_single:
            count = {"range": "r", "null": "p − r", "left null": "n − r"}[space]
            formulas.append(notation.chain(name(count), [("=", name(str(len(families))))]))
        if len(families) > 1:
            sentences.append(f"The {words} fall into {len(families)} groups.")
        for family in (family for family in families if family.equations):
            copy = directions.copy(family, 0)
            equations = (Substitution(copy[x], k, v.xreplace(copy)) for x, k, v in family.equations)
            line = notation.listed(_equation(directions, e) for e in equations)
            if len(families) > 1:
                group = families.index(family) + 1
                line = Notation(
                    f"{line.text} in group {group}", rf"{line.latex} \text{{ in group {group}}}"
                )
            formulas.append(line)
    reason = " ".join([f"{label}In these bases, the hypotheses say this.", *sentences])
    return ProofStep(Prose(reason), formulas)


def _argument_steps(
    directions: Directions, conclusion: Comparison, argument: Argument
) -> Iterator[ProofStep]:
    reason, sides = _as_scalars(conclusion)
    values = [_shown(directions, value) for value in (argument.left, argument.right)]
    pairs = (pair for pair in zip(sides, values, strict=True) if pair[0].text != pair[1].text)
    if formulas := [_chain(*pair) for pair in pairs]:
        yield ProofStep(Prose(reason), formulas)
    for sentence, lines in groupby(argument.lines, key=lambda line: line.reason):
        yield ProofStep(Prose(sentence), [_line(directions, line) for line in lines])
    if conclusion.sign == "==":
        reason = "The two sides are the same"
        reason += (
            "." if values[0] == values[1] else ", once the sums are gathered and multiplied out."
        )
    else:
        reason = "So it holds." if argument.lines else "The signs of the factors settle it."
    left, right = map(written, conclusion.sides)
    yield ProofStep(Prose(reason), [notation.chain(left, [(sign_of(conclusion), right)])])


def _line(directions: Directions, line: Line) -> Notation:
    """An inequality is turned so that its formula is the positive one."""
    first, *rest = line.chain
    if rest in (["≤", 0], ["<", 0]):
        first, rest = -sp.sympify(first), ["≥" if rest[0] == "≤" else ">", sp.S.Zero]
    links = [(sign, _shown(directions, x)) for sign, x in zip(rest[::2], rest[1::2], strict=True)]
    # The term of one direction is already in the form that shows its sign.
    is_term = not sp.sympify(first).has(*directions.totals, *directions.roots)
    return notation.chain(_typeset(first) if is_term else _shown(directions, first), links)


def _as_scalars(conclusion: Comparison) -> tuple[str, list[Notation]]:
    """The two sides as the prover compared them."""
    sides, shape = list(map(written, conclusion.sides)), conclusion.left.shape
    if not shape:
        return "Write the sides in these bases.", sides
    if conclusion.sign == "!=":
        gap = sides[0] if conclusion.right.op == "0" else notation.add(sides[0], "−", sides[1])
        size = notation.power(gap.within("‖", "‖"), name("2"))
        return "The sides differ if the norm of their difference is positive.", [size, name("0")]
    sides = [notation.multiply(name("aᵀ"), side) for side in sides]
    if len(shape) == 1:
        return "Multiply the sides by any vector $a$, and write them in these bases.", sides
    if conclusion.is_loewner:
        reason = "Both sides are symmetric. Compare their quadratic forms at any $a ≠ 0$."
        return reason, [notation.multiply(side, name("a")) for side in sides]
    reason = "Put the sides between any vectors $a$ and $b$, and write them in these bases."
    return reason, [notation.multiply(side, name("b")) for side in sides]
