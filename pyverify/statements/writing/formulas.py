"""Typesets the nodes of a statement as they would be written on paper."""

from pyverify.statements.syntax import SYMBOLS, Comparison, Node, Statement
from pyverify.statements.writing import notation
from pyverify.statements.writing.notation import Binding, Notation, name

_SIGNS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_LOEWNER = {"<": "≺", "<=": "⪯", ">": "≻", ">=": "⪰"}
_NAMES = {"beta_hat": "β̂", "cov": "Cov", "var": "Var", "trace": "tr"}


def sign_of(comparison: Comparison) -> str:
    return (_LOEWNER if comparison.is_loewner else _SIGNS)[comparison.sign]


def written_comparison(comparison: Comparison) -> Notation:
    left, right = map(written, comparison.sides)
    return notation.chain(left, [(sign_of(comparison), right)])


def written_statement(statement: Statement) -> list[Notation]:
    """One line for each conclusion, and one for the hypotheses."""
    lines = list(map(written_comparison, statement.conclusions))
    if statement.hypotheses:
        given = notation.listed(map(written_comparison, statement.hypotheses))
        lines.append(Notation(f"if {given.text}", rf"\text{{if}}\; {given.latex}"))
    return lines


def _transposed(formula: Notation) -> Notation:
    return notation.power(formula, name("T"))


def _row(node: Node) -> Notation:
    """A vector on the left of a product."""
    if node.op == "@" and len(node.args[0].shape) == 1:
        return notation.multiply(_row(node.args[0]), _factor(node.args[1]))
    return _transposed(written(node))


def _factor(node: Node) -> Notation:
    """An inner product stands in brackets beside other factors."""
    formula = written(node)
    return formula.within("(", ")") if node.op == "@" and not node.shape else formula


def _norm(node: Node) -> Notation:
    return written(node).within("‖", "‖")


def _number(node: Node) -> Notation:
    top, bottom = (name(str(part)) for part in node.number.as_integer_ratio())
    return top if node.number.denominator == 1 else notation.divide(top, bottom)


def written(node: Node) -> Notation:
    """A vector is written as a column. Entries count from 1, as on paper."""
    x, y = (*node.args, node, node)[:2]
    match node.op:
        case "number":
            return _number(node)
        case "symbol":
            return name(SYMBOLS[node.name].letter)
        case "I" | "0":
            return name(node.op)
        case "named" if node.name == "norm":
            return _norm(node.shown[0])
        case "named":
            label = _NAMES.get(node.name, node.name)
            return (
                notation.call(label, notation.listed(map(written, node.shown)))
                if node.shown
                else name(label)
            )
        case "+" | "-":
            return notation.add(written(x), node.op.replace("-", "−"), written(y))
        case "neg":
            return notation.negate(written(x))
        case "*":
            return notation.multiply(_factor(x), _factor(y))
        case "/":
            return notation.divide(written(x), written(y))
        case "**" if y.op == "number" and 2 * y.number == 1:
            return notation.root(written(x))
        case "**":
            return notation.power(written(x), written(y))
        case "@" if len(x.shape) == 2:
            return notation.multiply(written(x), written(y))
        case "@" if len(y.shape) == 2:
            return notation.multiply(_transposed(written(y)), written(x))
        case "@":
            return notation.multiply(_row(x), written(y))
        case "outer":
            return notation.multiply(written(x), _row(y))
        case "T":
            return _transposed(written(x))
        case "inv":
            return notation.power(written(x), name("−1"))
        case "entry":
            return _entry(node)
        case "norm2":
            return notation.power(_norm(x), name("2"))
        case "sqrt":
            return notation.root(written(x))
        case "abs":
            return written(x).within("|", "|")
        case "E":
            return notation.call("E", written(x), "[]")
        case "diff":
            return notation.derivative(
                written(x),
                name(SYMBOLS[node.name].letter),
                is_vector=bool(SYMBOLS[node.name].shape),
            )
    return notation.call(_NAMES.get(node.op, node.op), written(x))


def _entry(node: Node) -> Notation:
    (array,), index = node.args, str(node.number + 1)
    if array.op == "entry":
        array, index = array.args[0], f"{array.number + 1}{index}"
    base, low = written(array).at_least(Binding.ATOM), notation.subscript(index)
    return Notation(base.text + low, base.latex + notation.to_latex(low))
