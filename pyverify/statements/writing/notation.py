"""Typesets formulas twice at once, as Unicode text and as LaTeX, in the order they are written."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from string import digits

LINE_WIDTH = 72

_SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺*", "0123456789-+*", strict=True)) | {"ᵀ": r"\top"}
_SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₋₊ᵢⱼₖₘₙₚᵣ", "0123456789-+ijkmnpr", strict=True)) | {"⊥": r"\perp"}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
_COMMANDS = {
    "α": "alpha", "β": "beta", "ε": "varepsilon", "κ": "kappa", "λ": "lambda", "μ": "mu", "π": "pi",
    "σ": "sigma", "τ": "tau", "φ": "phi", "ψ": "psi", "Φ": "Phi", "Σ": "sum", "Π": "prod",
    "∇": "nabla", "∞": "infty", "≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "≺": "prec",
    "⪯": "preceq", "≻": "succ", "⪰": "succeq", "→": "to", "×": "times", "·": "cdot", "…": "dots",
    "δ": "delta", "Δ": "Delta", "η": "eta", "θ": "theta", "Λ": "Lambda", "ν": "nu", "ρ": "rho",
    "ℓ": "ell",
}  # fmt: skip
_SYMBOLS = str.maketrans(
    {symbol: f"\\{command} " for symbol, command in _COMMANDS.items()}
    | {"−": "-", "′": "'", "″": "''", "‖": r"\|", "𝟏": r"\mathbf{1}"}
)
_WORDS = re.compile(r"MSE|GCV|LOO|RSS|Cov|Var|bias|det|df|tr|rank|sign|max|min|diag|exp|log")


def to_latex(formula: str) -> str:
    """LaTeX for a one-line Unicode formula such as `β̂ = A⁻¹Xᵀy`."""
    latex = _WORDS.sub(r"\\operatorname{\g<0>}", formula)
    latex = unicodedata.normalize("NFD", latex).replace("=\u0338", "≠")
    for accent, command in _ACCENTS.items():
        latex = re.sub(f"(.){accent}", rf"\\{command}{{\1}}", latex)
    latex = re.sub("Σ(?=[a-z])", r"\\Sigma ", latex)  # a name, such as Σx², and not an operator
    latex = re.sub(r"√(\d+|.)", r"\\sqrt{\1}", latex)
    latex = re.sub(
        f"(′+)([{''.join(_SUBSCRIPTS)}]+)", r"\2\1", latex
    )  # or a power could not follow
    for mark, scripts in (("^", _SUPERSCRIPTS), ("_", _SUBSCRIPTS)):
        latex = re.sub(f"[{''.join(scripts)}]+", rf"{mark}{{\g<0>}}", latex)
        latex = latex.translate(str.maketrans(scripts))
    return re.sub(r" +(?=[ _^}),']|$)", "", latex.translate(_SYMBOLS))


def subscript(text: str) -> str:
    lowered = {plain: low for low, plain in _SUBSCRIPTS.items()}
    return "".join(lowered[character] for character in text)


class Binding(IntEnum):
    """How tightly a formula holds together, which decides where brackets are needed."""

    SUM = 0
    NEGATIVE = 1
    OPERATOR = 2
    QUOTIENT = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


@dataclass(frozen=True)
class Notation:
    """One formula, as `text` for a terminal and as `latex` that needs only amsmath."""

    text: str
    latex: str
    binding: Binding = Binding.ATOM
    negated: "Notation | None" = None  # what follows a leading minus sign

    def within(self, left: str, right: str) -> "Notation":
        tall = any(command in self.latex for command in (r"\frac", r"\sum", r"\prod", r"\begin"))
        opening, closing = (r"\left", r"\right") if tall else ("", "")
        latex = f"{opening}{to_latex(left)}{self.latex}{closing}{to_latex(right)}"
        return Notation(f"{left}{self.text}{right}", latex)

    def at_least(self, binding: Binding) -> "Notation":
        return self if self.binding >= binding else self.within("(", ")")

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"


def name(text: str) -> Notation:
    if " " in text and not text.endswith(")"):
        binding = Binding.PRODUCT
    else:
        binding = Binding.POWER if text[-1] in _SUPERSCRIPTS or text[-1] == "′" else Binding.ATOM
    return Notation(text, to_latex(text), binding)


def add(left: Notation, sign: str, right: Notation) -> Notation:
    if sign == "−" or right.text.startswith("−"):
        right = right.at_least(Binding.OPERATOR)
    latex = f"{left.latex} {to_latex(sign)} {right.latex}"
    return Notation(f"{left.text} {sign} {right.text}", latex, Binding.SUM)


def negate(operand: Notation) -> Notation:
    operand = operand.at_least(Binding.OPERATOR)
    return Notation(f"−{operand.text}", f"-{operand.latex}", Binding.NEGATIVE, operand)


def multiply(left: Notation, right: Notation) -> Notation:
    if left.negated:
        return negate(multiply(left.negated, right))
    left, right = left.at_least(Binding.QUOTIENT), right.at_least(Binding.OPERATOR)
    binding = min(left.binding, right.binding, Binding.PRODUCT)
    if right.text[0] in digits or Binding.QUOTIENT in (left.binding, right.binding):
        gap = " · "
    else:
        gap = " " if right.binding == Binding.OPERATOR or _WORDS.match(right.text) else ""
    two_fractions = left.latex.startswith(r"\frac") and right.latex.startswith(r"\frac")
    latex_gap = r" \cdot " if two_fractions or right.latex[0] in digits else r"\," if gap else " "
    return Notation(left.text + gap + right.text, left.latex + latex_gap + right.latex, binding)


def divide(top: Notation, bottom: Notation) -> Notation:
    if top.negated:
        return negate(divide(top.negated, bottom))
    text = f"{top.at_least(Binding.PRODUCT).text}/{bottom.at_least(Binding.POWER).text}"
    return Notation(text, rf"\frac{{{top.latex}}}{{{bottom.latex}}}", Binding.QUOTIENT)


def power(base: Notation, exponent: Notation) -> Notation:
    base = base.at_least(Binding.ATOM)
    if re.fullmatch(r"−?\d+|T", exponent.text):
        raised = exponent.text.translate(str.maketrans("0123456789−T", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ"))
        return Notation(base.text + raised, base.latex + to_latex(raised), Binding.POWER)
    text = f"{base.text}^{exponent.at_least(Binding.ATOM).text}"
    return Notation(text, f"{base.latex}^{{{exponent.latex}}}", Binding.QUOTIENT)


def root(operand: Notation) -> Notation:
    text = f"√{operand.at_least(Binding.ATOM).text}"
    return Notation(text, rf"\sqrt{{{operand.latex}}}", Binding.QUOTIENT)


def call(function: str, argument: Notation, brackets: str = "()") -> Notation:
    argument = argument.within(*brackets)
    latex = to_latex(function) + (r"\!" if argument.latex.startswith(r"\left") else "")
    return Notation(function + argument.text, latex + argument.latex)


def operator(text: str, latex: str, operand: Notation) -> Notation:
    """A sum, limit or derivative, which applies to everything on its right."""
    operand = operand.at_least(Binding.OPERATOR)
    return Notation(f"{text} {operand.text}", f"{latex} {operand.latex}", Binding.OPERATOR)


def derivative(operand: Notation, by: Notation, *, is_vector: bool = False) -> Notation:
    if is_vector:
        return operator(f"∇{by.text}", rf"\nabla_{{{by.latex}}}", operand)
    return operator(f"d/d{by.text}", rf"\frac{{d}}{{d{by.latex}}}", operand)


def listed(items: Iterable[Notation]) -> Notation:
    texts, latex = zip(*((item.text, item.latex) for item in items), strict=True)
    return Notation(", ".join(texts), r",\ ".join(latex), Binding.SUM)


def chain(first: Notation, links: Sequence[tuple[str, Notation]]) -> Notation:
    """a = b ≤ c, on one line if that fits, and otherwise with the signs under one another."""
    texts = [f"{sign} {right.text}" for sign, right in links]
    latex = [f"{to_latex(sign)} {right.latex}" for sign, right in links]
    if len(line := " ".join([first.text, *texts])) <= LINE_WIDTH:
        return Notation(line, " ".join([first.latex, *latex]))
    if len(first.text) + max(map(len, texts)) < LINE_WIDTH or len(first.text) < 12:
        columns = sum(not unicodedata.combining(character) for character in first.text)
        rows = rf"{first.latex} &" + r" \\ &".join(latex)
        text = f"{first.text} " + f"\n{' ' * columns} ".join(texts)
    else:
        rows = rf"&{first.latex} \\ &\quad " + r" \\ &\quad ".join(latex)
        text = "\n  ".join([first.text, *texts])
    return Notation(text, rf"\begin{{aligned}} {rows} \end{{aligned}}")


def summation(index: str, size: str, operand: Notation) -> Notation:
    return operator(f"Σ{subscript(index)}", rf"\sum_{{{index}=1}}^{{{size}}}", operand)


def grid(rows: Sequence[Sequence[Notation]]) -> Notation:
    """A matrix. In text, a column is written (a, b)ᵀ and any other matrix row by row."""
    if len(rows[0]) == 1:
        text = f"({', '.join(row[0].text for row in rows)})ᵀ"
    else:
        text = f"[{', '.join('[' + ', '.join(e.text for e in row) + ']' for row in rows)}]"
    body = r" \\ ".join(" & ".join(entry.latex for entry in row) for row in rows)
    return Notation(text, rf"\begin{{pmatrix}} {body} \end{{pmatrix}}")
