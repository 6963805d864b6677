"""Sentences with formulas in them."""

import re
from dataclasses import dataclass

from pyverify.statements.writing.notation import to_latex

_LATEX_LETTERS = str.maketrans({"–": "--", "“": "``", "”": "''", "’": "'"})


@dataclass(frozen=True)
class Prose:
    """Sentences with Unicode formulas between dollar signs. `str` gives plain text."""

    source: str

    @property
    def formulas(self) -> list[str]:
        return self.source.split("$")[1::2]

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
        parts[::2] = [re.sub("[%&#_]", r"\\\g<0>", s).translate(_LATEX_LETTERS) for s in parts[::2]]
        return "$".join(parts)

    def __str__(self) -> str:
        return self.source.replace("$", "")
