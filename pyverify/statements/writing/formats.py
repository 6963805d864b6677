"""Writes a derivation as terminal text, Markdown, a LaTeX document or a notebook."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from pyverify.statements.writing.cells import Cell, notebook
from pyverify.statements.writing.notation import Notation, to_latex

EXAMPLE_HEADING = "Worked example, exact for these numbers"
FIXED_SIZE = "Checked exactly, at this fixed size only."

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


class WrittenStep(Protocol):
    @property
    def reason(self) -> Prose: ...
    @property
    def formulas(self) -> list[Notation]: ...
    @property
    def note(self) -> str: ...


def _wrapped(prose: Prose, first: str = "") -> str:
    unbroken = re.sub(r"\$(.*?)\$", lambda match: match[1].replace(" ", "\0"), prose.source)
    indent = " " * len(first)
    lines = textwrap.wrap(
        unbroken, 80, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )
    return "\n".join(lines).replace("\0", " ")


def step_markdown(step: WrittenStep, note: str) -> str:
    blocks = [step.reason.markdown, *(f"$$\n{formula.latex}\n$$" for formula in step.formulas)]
    return "\n\n".join([*blocks, f"*{Prose(note).markdown}*"] if note else blocks)


@dataclass(frozen=True, repr=False)
class Document(ABC):
    """Numbered steps, which render themselves in Jupyter."""

    id: str
    title: Prose
    goal: Prose

    @property
    @abstractmethod
    def steps(self) -> Sequence[WrittenStep]: ...

    @property
    @abstractmethod
    def closing(self) -> Prose:
        """The notation, and what was checked."""

    @abstractmethod
    def cells(self) -> Iterator[Cell]: ...

    @property
    def general_steps(self) -> int:
        """How many steps come before the worked example."""
        return len(self.steps)

    @property
    def heading(self) -> str:
        return f"# {self.title.markdown}\n\n{self.goal.markdown}"

    def _numbered(self) -> Iterator[tuple[int, WrittenStep, str, bool]]:
        """Each step with its number and its note, and whether it opens the worked example."""
        general = self.general_steps
        for number, step in enumerate(self.steps, 1):
            # The heading of the example speaks for all its steps.
            note = step.note if number <= general else step.note.removeprefix(FIXED_SIZE).strip()
            yield number, step, note, number == general + 1

    def text(self) -> str:
        blocks = [f"{self.title} ({self.id})" if self.id else str(self.title), _wrapped(self.goal)]
        for number, step, note, opens_example in self._numbered():
            if opens_example:
                blocks.append(EXAMPLE_HEADING)
            blocks.append(_wrapped(step.reason, f"{number:2}. "))
            lines = [textwrap.indent(formula.text, " " * 8) for formula in step.formulas]
            if note:
                lines.append(_wrapped(Prose(f"[{note}]"), " " * 8))
            blocks.append("\n".join(lines))
        return "\n\n".join([*blocks, _wrapped(self.closing)]) + "\n"

    def markdown(self) -> str:
        blocks = [self.heading]
        for number, step, note, opens_example in self._numbered():
            if opens_example:
                blocks.append(f"## {EXAMPLE_HEADING}")
            blocks.append(f"**{number}.** {step_markdown(step, note)}")
        return "\n\n".join([*blocks, "---", self.closing.markdown]) + "\n"

    def latex(self) -> str:
        """A whole document, which needs only LaTeX's base packages."""
        lines = [_PREAMBLE, rf"\section*{{{self.title.latex}}}", self.goal.latex]
        lines.append(r"\begin{enumerate}")
        for number, step, note, opens_example in self._numbered():
            if opens_example:
                lines += [r"\end{enumerate}", rf"\subsection*{{{EXAMPLE_HEADING}}}"]
                lines.append(rf"\begin{{enumerate}}\setcounter{{enumi}}{{{number - 1}}}")
            lines.append(rf"\item {step.reason.latex}")
            lines += [rf"  \formula{{{formula.latex}}}" for formula in step.formulas]
            if note:
                lines.append(rf"  \note{{{Prose(note).latex}}}")
        closing = rf"{{\footnotesize {self.closing.latex}\par}}"
        return "\n".join([*lines, r"\end{enumerate}", closing, r"\end{document}"]) + "\n"

    def ipynb(self) -> str:
        """A notebook, with the code that checks the derivation."""
        return notebook(self.cells())

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()
