"""The steps of a Lean proof. The search leaves many that lead nowhere, and those are dropped."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pyverify.statements.lean.printing import Printer
from pyverify.statements.lean.terms import BINDERS, Term, parts

_ABBREVIATED = {"inv": "R", "diff": "D", "E": "E"}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.replace("ᵀ", " ").replace("⁻¹", " ")))


def _brackets(text: str) -> Iterator[tuple[int, int]]:
    """The places of each pair of brackets."""
    starts = []
    for match in re.finditer(r"[()]", text):
        if match[0] == "(":
            starts.append(match.start())
        else:
            yield starts.pop(), match.start()


def _denominators(text: str) -> Iterator[str]:
    return (text[start:end] for start, end in _brackets(text) if text.startswith(")⁻¹", end))


def bare(proof: str) -> str:
    return proof[1:-1] if (0, len(proof) - 1) in _brackets(proof) else proof


def listed(facts: Iterable[str]) -> str:
    return f"[{', '.join(dict.fromkeys(facts))}]"


class Rewrite(NamedTuple):
    proof: str
    leaves: tuple[Term, ...] = ()
    """The terms that are still there afterwards."""


def rewrites_in(terms: Iterable[Term], rewrites: Mapping[Term, Rewrite]) -> Iterator[str]:
    """Arguments for `simp`. The arrow makes it try a term before the parts of that term."""
    waiting, seen = list(terms), set()
    while waiting:
        if (x := waiting.pop()) not in seen:
            seen.add(x)
            if x in rewrites:
                yield f"↓{rewrites[x].proof}"
            waiting += rewrites[x].leaves if x in rewrites else x.args


class Script:
    def __init__(self, sizes: Mapping[str, int] | None = None) -> None:
        self.print = Printer(sizes, self._abbreviate)
        self._steps: list[tuple[list[str], str]] = []
        self._counts: Counter[str] = Counter()
        self._signs: dict[str, set[str]] = {}

    def _abbreviate(self, x: Term, text: str) -> str | None:
        """Names the long terms that are rewritten whole, so that no tactic has to look inside."""
        if x.op not in _ABBREVIATED or x.bound_variables or any(p.op == "noise" for p in parts(x)):
            return None
        if x.op == "inv" and any(len(p.shape) == 1 or p.op in ("rank", *BINDERS) for p in parts(x)):
            return None  # its parts are rewritten first
        name = self.fresh(_ABBREVIATED[x.op])
        self._steps.append(([name], f"let {name} : {self.print.type(x.shape)} := {bare(text)}"))
        return name

    def fresh(self, letter: str = "h") -> str:
        self._counts[letter] += 1
        return f"{letter}{self._counts[letter]}"

    def have(self, statement: str, proof: str, binders: str = "", name: str = "") -> str:
        if re.fullmatch(r"h\d+(\.\d)?", proof) and not (name or binders):
            return proof
        name = name or self.fresh()
        self._steps.append(([name], f"have {name}{binders} : {statement} :=\n    {bare(proof)}"))
        return name

    def obtain(self, names: list[str], proof: str, statement: str = "") -> None:
        pattern = f"⟨{', '.join(names)}⟩" + f" : {statement}" * bool(statement)
        self._steps.append((names, f"obtain {pattern} := {proof}"))

    def note_sign(self, variable: str, proof: str) -> None:
        """Tactics look in the context for the sign of a denominator, with no name to show it."""
        self._signs.setdefault(variable, set()).update(_words(proof))

    def lines(self, last: str) -> list[str]:
        needed, kept = _words(last), [last]
        for names, text in reversed(self._steps):
            if needed.intersection(names).difference("_"):
                kept.append(text)
                needed |= _words(text)
                for variable in _words(" ".join(_denominators(text))):
                    needed |= self._signs.get(variable, set())
        return kept[::-1]
