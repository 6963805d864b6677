"""Writes a derivation as terminal text, Markdown or a LaTeX document."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyverify.derivations.notation import to_latex

if TYPE_CHECKING:
    from pyverify.derivations.steps import Derivation, Step

EXAMPLE_HEADING = "Worked example, exact for these numbers"
FIXED_SIZE = "Checked exactly, at this fixed size only."
NOTATION = (
    "Unless a step says otherwise, $X$ is $n × p$, $λ > 0$, $A = XᵀX + λI$, $β̂ = A⁻¹Xᵀy$ and "
    "$H = XA⁻¹Xᵀ$."
)
FOOTER = (
    "SymPy checked every formula that is not defined (:=) or supposed, for all sizes except where "
    "noted."
)

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage{amsmath,graphicx}
\usepackage[margin=1in]{geometry}
\setlength{\parindent}{0pt}
\setlength{\emergencystretch}{3em}
% A displayed formula, scaled down if it is wider than the line.
\newcommand{\formula}[1]{\par\nopagebreak\smallskip\sbox0{$\displaystyle #1$}%
  \makebox[\linewidth]{\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}%
  \par\smallskip}
\newcommand{\note}[1]{\nopagebreak{\raggedleft\footnotesize\itshape #1\par}}
\begin{document}"""


@dataclass(frozen=True)
class Prose:
    """Sentences with Unicode formulas between dollar signs. `str` gives plain text."""

    source: str

    @property
    def parts(self) -> list[str]:
        """Words and LaTeX formulas in turn, starting with words."""
        return [to_latex(s) if k % 2 else s for k, s in enumerate(self.source.split("$"))]

    @property
    def markdown(self) -> str:
        return "$".join(self.parts)

    @property
    def latex(self) -> str:
        parts = self.parts
        parts[::2] = [re.sub("[%&#_]", r"\\\g<0>", s).replace("–", "--") for s in parts[::2]]
        return "$".join(parts)

    def __str__(self) -> str:
        return self.source.replace("$", "")


_CLOSING = Prose(f"{NOTATION} {FOOTER}")


def _numbered(derivation: "Derivation") -> Iterator[tuple[int, "Step", str, bool]]:
    """Each step with its number and its note, and whether it opens the worked example."""
    general = len(derivation.sections[0].steps)
    for number, step in enumerate(derivation.steps, 1):
        # The heading of the example speaks for all its steps.
        note = step.note if number <= general else step.note.removeprefix(FIXED_SIZE).strip()
        yield number, step, note, number == general + 1


def _wrapped(prose: Prose, first: str = "") -> str:
    unbroken = re.sub(r"\$(.*?)\$", lambda match: match[1].replace(" ", "\0"), prose.source)
    indent = " " * len(first)
    lines = textwrap.wrap(
        unbroken, 80, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )
    return "\n".join(lines).replace("\0", " ")


def text(derivation: "Derivation") -> str:
    blocks = [f"{derivation.title} ({derivation.id})", _wrapped(derivation.goal)]
    for number, step, note, opens_example in _numbered(derivation):
        if opens_example:
            blocks.append(EXAMPLE_HEADING)
        blocks.append(_wrapped(step.reason, f"{number:2}. "))
        lines = [textwrap.indent(formula.text, " " * 8) for formula in step.formulas]
        if note:
            lines.append(_wrapped(Prose(f"[{note}]"), " " * 8))
        blocks.append("\n".join(lines))
    return "\n\n".join([*blocks, _wrapped(_CLOSING)]) + "\n"


def heading_markdown(derivation: "Derivation") -> str:
    return f"# {derivation.title.markdown}\n\n{derivation.goal.markdown}"


def step_markdown(step: "Step", note: str) -> str:
    blocks = [step.reason.markdown, *(f"$$\n{formula.latex}\n$$" for formula in step.formulas)]
    return "\n\n".join([*blocks, f"*{Prose(note).markdown}*"] if note else blocks)


def markdown(derivation: "Derivation") -> str:
    blocks = [heading_markdown(derivation)]
    for number, step, note, opens_example in _numbered(derivation):
        if opens_example:
            blocks.append(f"## {EXAMPLE_HEADING}")
        blocks.append(f"**{number}.** {step_markdown(step, note)}")
    return "\n\n".join([*blocks, "---", _CLOSING.markdown]) + "\n"


def latex(derivation: "Derivation") -> str:
    lines = [_PREAMBLE, rf"\section*{{{derivation.title.latex}}}", derivation.goal.latex]
    lines.append(r"\begin{enumerate}")
    for number, step, note, opens_example in _numbered(derivation):
        if opens_example:
            lines += [r"\end{enumerate}", rf"\subsection*{{{EXAMPLE_HEADING}}}"]
            lines.append(rf"\begin{{enumerate}}\setcounter{{enumi}}{{{number - 1}}}")
        lines.append(rf"\item {step.reason.latex}")
        lines += [rf"  \formula{{{formula.latex}}}" for formula in step.formulas]
        if note:
            lines.append(rf"  \note{{{Prose(note).latex}}}")
    lines += [r"\end{enumerate}", rf"{{\footnotesize {_CLOSING.latex}\par}}", r"\end{document}"]
    return "\n".join(lines) + "\n"
