"""Typesets a tree as it would be written on paper."""

from pyverify.statements.syntax import SIGNS, Comparison, Node, Statement, Symbol
from pyverify.statements.writing import notation
from pyverify.statements.writing.notation import Binding, Notation, name

_LOEWNER = {"<": "≺", "<=": "⪯", ">": "≻", ">=": "⪰"}
_NAMES = {"beta_hat": "β̂", "cov": "Cov", "var": "Var", "trace": "tr"}


def sign_of(comparison: Comparison) -> str:
    return (_LOEWNER if comparison.is_loewner else SIGNS)[comparison.sign]


def written_comparison(comparison: Comparison) -> Notation:
    left, right = map(written, comparison.sides)
    return notation.chain(left, [(sign_of(comparison), right)])


def written_statement(statement: Statement) -> list[Notation]:
    """One line for each chain. The hypotheses follow, on the last line if they fit there."""
    chains: list[list[Comparison]] = []
    for conclusion in statement.conclusions:
        if chains and written(chains[-1][-1].right) == written(conclusion.left):
            chains[-1].append(conclusion)
        else:
            chains.append([conclusion])
    lines = [
        notation.chain(written(links[0].left), [(sign_of(c), written(c.right)) for c in links])
        for links in chains
    ]
    if statement.hypotheses:
        given = notation.listed(map(written_comparison, statement.hypotheses))
        text, latex = f"if {given.text}", rf"\text{{if}}\; {given.latex}"
        if len(lines) == 1 and len(lines[0].text + text) + 3 <= notation.LINE_WIDTH:
            return [Notation(f"{lines[0].text}   {text}", rf"{lines[0].latex} \qquad {latex}")]
        lines.append(Notation(f"  {text}", rf"\qquad {latex}"))
    return lines


def _transposed(formula: Notation) -> Notation:
    return notation.power(formula, name("T"))


def _row(node: Node) -> Notation:
    """A vector on the left of a product."""
    if node.is_row:
        return written(node)
    if node.op == "@" and len(node.args[0].shape) == 1:
        return notation.multiply(_row(node.args[0]), _factor(node.args[1]))
    return _transposed(written(node))


def _column(node: Node) -> Notation:
    return _transposed(written(node)) if node.is_row else written(node)


def _factor(node: Node) -> Notation:
    """An inner product stands in brackets beside other factors. A lesson, which writes its own
    transposes, also places its own brackets."""
    is_inner = node.op == "@" and not node.shape and not node.args[0].is_row
    return written(node).within("(", ")") if is_inner else written(node)


def _symbol(symbol: Symbol) -> Notation:
    return name(symbol.letter + notation.subscript(symbol.subscript))


def _array(node: Node) -> Notation:
    """An entry that is a number stays on one line."""
    if not node.shape:
        return written(node.args[0])
    entries = [written(arg) if arg.free else name(written(arg).text) for arg in node.args]
    width = int(node.dimensions[1])
    return notation.grid([entries[k : k + width] for k in range(0, len(entries), width)])


def _norm(node: Node) -> Notation:
    return written(node).within("‖", "‖")


def _number(node: Node) -> Notation:
    top, bottom = (name(str(part)) for part in node.number.as_integer_ratio())
    return top if node.number.denominator == 1 else notation.divide(top, bottom)


def written(node: Node) -> Notation:
    """A vector is written as a column, unless it `is_row`. Entries count from 1, as on paper."""
    if node.label:
        return node.label
    x, y = (*node.args, node, node)[:2]
    match node.op:
        case "number":
            return _number(node)
        case "symbol":
            return _symbol(node.symbol)
        case "I" | "0" | "ones" | "unit" | "constant":
            return name({"ones": "𝟏", "unit": "eⱼ", "constant": node.name}.get(node.op, node.op))
        case "array":
            return _array(node)
        case "stack":
            top, bottom = written(x), written(y)
            return Notation(f"[{top.text}; {bottom.text}]", notation.grid([[top], [bottom]]).latex)
        case "sum":
            return notation.summation(node.name, written(y).text, written(x))
        case "named" if node.name == "norm" and node.shown:
            return _norm(node.shown[0])
        case "named" if node.shown:
            arguments = notation.listed(map(written, node.shown))
            return notation.call(_NAMES.get(node.name, node.name), arguments)
        case "named":
            return name(_NAMES.get(node.name, node.name)) if node.name else written(x)
        case "+" | "-":
            other = _row(y) if x.is_row else _column(y)
            return notation.add(written(x), node.op.replace("-", "−"), other)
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
        case "@" if len(x.shape) == 2 or x.is_row:
            return notation.multiply(written(x), _column(y))
        case "@" if len(y.shape) == 2:
            return notation.multiply(_transposed(written(y)), written(x))
        case "@":
            return notation.multiply(_row(x), _column(y))
        case "outer":
            return notation.multiply(_column(x), _row(y))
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
            by = node.symbol
            return notation.derivative(written(x), _symbol(by), is_vector=bool(by.shape))
    return notation.call(_NAMES.get(node.op, node.op), written(x))


def _entry(node: Node) -> Notation:
    (array,), index = node.args, str(node.number + 1)
    if array.op == "entry":
        array, index = array.args[0], f"{array.number + 1}{index}"
    base, low = written(array).at_least(Binding.ATOM), notation.subscript(index)
    return Notation(base.text + low, base.latex + notation.to_latex(low))
