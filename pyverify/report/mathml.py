"""The derivations' LaTeX as MathML, which browsers typeset with no script and no download."""

import html
import re
from functools import cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from pyverify.statements.writing.prose import Prose

_RELATIONS = frozenset("=≔<>≤≥≠≈→≺⪯≻⪰")
_UNSPACED = frozenset("‖|⊤⊥∗/′″∞∇")
_ACCENTS = {"^": "ˆ", "~": "˜"}
_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_RESPELLINGS = {
    "{aligned}": "{split}",
    r"&\quad": "&",
    r"\begin{pmatrix}": r"{\left(\begin{matrix}",  # one group, which can take an exponent
    r"\end{pmatrix}": r"\end{matrix}\right)}",
    ":=": "≔",
    "''": "″",
    "'": "′",
    "*": "∗",
}
_THIN = "0.167em"
_LONG_SIDE = 12


def prose(text: Prose) -> Markup:
    """A formula keeps the punctuation round it, and is cut only if it is wider than the page."""
    parts, written = text.parts, Markup()
    for k in range(1, len(parts), 2):
        words, opening = re.split(r"(?=\(?\Z)", parts[k - 1], maxsplit=1)
        _, closing, parts[k + 1] = re.split(r"^([.,:;)]*)", parts[k + 1], maxsplit=1)
        *pieces, last = (_math(piece) for piece in _pieces(parts[k]))
        written += words + Markup('<span class="inline">{}{}<span>{}{}</span></span>').format(
            opening, Markup().join(pieces), last, closing
        )
    return written + parts[-1]


@cache
def display(latex: str) -> list[list[Markup]]:
    """The formulas on a line, each in pieces, as MathML itself never wraps."""
    formulas = map(_pieces, latex.split(r"\qquad"))
    return [[_math(piece, displaystyle="true") for piece in pieces] for pieces in formulas]


@cache
def _pieces(latex: str) -> list[list[Element]]:
    """A formula, cut before each relation, and before the plus and minus signs of a long side."""
    sides: list[list[Element]] = [[]]
    for term in _terms(latex):
        if term.tag == "mo" and term.text in _RELATIONS and sides[-1]:
            term.set("form", "infix")
            sides.append([])
        sides[-1].append(term)
    return [piece for side in sides for piece in _summands(side)]


def _summands(side: list[Element]) -> list[list[Element]]:
    if len(side) <= _LONG_SIDE:
        return [side]
    pieces: list[list[Element]] = [[]]
    depth, in_norm = 0, False
    for term in side:
        depth += (term.text in ("(", "[")) - (term.text in (")", "]"))
        depth -= len(term) and term[0].text in (")", "]")  # a bracket that has an exponent
        in_norm ^= "".join(term.itertext()).count("‖") % 2 == 1
        if term.text in ("+", "−") and "lspace" not in term.attrib and not (depth or in_norm):
            term.set("form", "infix")
            pieces.append([])
        pieces[-1].append(term)
    return pieces


def _math(terms: list[Element], **attributes: str) -> Markup:
    math = Element("math", attributes)
    math.extend(terms)
    return Markup(tostring(math, encoding="unicode"))


def _terms(latex: str) -> list[Element]:
    """The outermost terms of a formula. Aligned lines run on, since the page will wrap them."""
    for written, understood in _RESPELLINGS.items():
        latex = latex.replace(written, understood)
    (row,) = convert_to_element(latex)
    if latex.strip().startswith(r"\begin{split}"):
        cells = row.findall("mtable/mtr/mtd/*")
        row[:1] = [term for term in cells if len(term) or term.text or term.attrib]
    for element in reversed(list(row.iter())):  # children before their parents
        _restyle(element)
        _space_operators(element)
    return list(row)


def _restyle(element: Element) -> None:
    """Browsers implement MathML Core, which lacks some of what latex2mathml counts on."""
    # It leaves character references in the text, for its own writer to undo.
    element.text = element.text and html.unescape(element.text)
    if element.text in _RELATIONS | _UNSPACED:
        element.tag = "mo"
    elif element.text in ("Σ", "Φ", "Δ", "Λ"):
        element.set("mathvariant", "normal")
    elif element.get("mathvariant") == "bold":
        element.attrib = {"class": "bold"}
    elif element.tag in _LIMITS and element[0].text in ("∑", "lim"):
        element.tag = _LIMITS[element.tag]
    elif element.tag == "mover":
        element.set("accent", "true")
    elif element.text in _ACCENTS:
        element.text, element.attrib = _ACCENTS[element.text], {"stretchy": "false"}


def _space_operators(parent: Element) -> None:
    """As TeX does. A browser puts wide gaps round any operator that it takes for an infix."""
    for before, term, after in zip([None, *parent], parent, [*parent[1:], None], strict=False):
        text = term.text or ""
        if term.tag != "mo":
            continue
        if text in _UNSPACED or (text in ("+", "−") and _expects_operand(before)):
            term.attrib.update(lspace="0", rspace="0")
        elif text.isalpha() and text != "lim":
            applied_to_name = after is not None and after.tag not in ("mo", "mspace")
            term.attrib.update(lspace="0", rspace=_THIN if applied_to_name else "0")


def _expects_operand(before: Element | None) -> bool:
    return before is None or (before.tag == "mo" and before.text in {*_RELATIONS, *"([,"})
