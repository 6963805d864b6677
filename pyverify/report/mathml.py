"""The derivations' LaTeX as MathML, which browsers typeset with no script and no download."""

import html
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from pyverify.statements.writing.formats import Prose

_RELATIONS = frozenset("=≔<>≤≥≠≈→")
_UNSPACED = frozenset("‖|⊤⊥∗/′∞")
_ACCENTS = {"^": "ˆ", "~": "˜"}
_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_RESPELLINGS = {
    "{aligned}": "{split}",
    r"&\quad": "&",
    r"\begin{pmatrix}": r"{\left(\begin{matrix}",  # one group, which can take an exponent
    r"\end{pmatrix}": r"\end{matrix}\right)}",
    ":=": "≔",
    "'": "′",
    "*": "∗",
}
_THIN = "0.167em"


def prose(text: Prose) -> Markup:
    parts = enumerate(text.parts)
    return Markup().join(_math(_terms(part)) if k % 2 else part for k, part in parts)


def display(latex: str) -> list[list[Markup]]:
    """The formulas on a line, each cut before its relations, as MathML itself never wraps."""
    formulas = []
    for formula in latex.split(r"\qquad"):
        pieces: list[list[Element]] = [[]]
        for term in _terms(formula):
            if term.tag == "mo" and term.text in _RELATIONS and pieces[-1]:
                term.set("form", "infix")
                pieces.append([])
            pieces[-1].append(term)
        formulas.append([_math(piece, displaystyle="true") for piece in pieces])
    return formulas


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
    elif element.text in ("Σ", "Φ"):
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
