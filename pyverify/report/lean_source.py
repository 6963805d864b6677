"""Finds theorems as their authors wrote them, and the definitions that they use.

The record holds each statement as Lean prints it, which is complete and hard to read.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pyverify.proofs import LeanProject, Record, Theorem

_DECLARATION = re.compile(
    r"""
    ^(?:namespace\ (?P<opened>\S+) | end\ (?P<closed>\S+)
      | (?:/--(?P<doc>(?:(?!-/).)*)-/\s*)? (?:@\[[^\]]*\]\s*)?
        (?P<code>(?:(?:noncomputable|protected|public)\ )*
            (?P<kind>theorem|lemma|def|abbrev|structure|local\ notation)\ (?P<name>\S+)
            [^\n]*(?:\n[ ][^\n]*)*))
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_NAME = re.compile(r"[^\W\d][\w.']*")
_OPENING, _CLOSING = "([{⟨", ")]}⟩"
READABLE_MODULE = "Ridge.Statements"


@dataclass(frozen=True)
class Declaration:
    name: str
    doc: str
    code: str
    """All of a definition, and a theorem without its proof."""


def _signature(code: str) -> str:
    """A theorem up to the `:=` that is neither in brackets nor that of a `let`."""
    depth = lets = 0
    for token in re.finditer(r":=|\b(?:let|have)\b|[][(){}⟨⟩]", code):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        if depth == 0:
            lets += (token[0] in ("let", "have")) - (token[0] == ":=")
            if lets < 0:
                return code[: token.start()].rstrip()
    return ""


class LeanSource:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.theorems: dict[str, Declaration] = {}
        self._definitions: dict[str, Declaration] = {}
        self._notations: dict[str, Declaration] = {}
        for text in texts:
            self._read(text)

    @classmethod
    def of(cls, record: Record) -> "LeanSource":
        """The sources that the record was made from; empty if they are not at hand."""
        project = LeanProject.beside_package()
        if project is None or project.sources_sha256() != record.sources_sha256:
            return cls()
        files = sorted((project.root / "lean" / "Ridge").rglob("*.lean"))
        return cls(file.read_text(encoding="utf-8") for file in files)

    def _read(self, text: str) -> None:
        namespaces: list[str] = []
        for found in _DECLARATION.finditer(re.sub(r"/-(?!-).*?-/", "", text, flags=re.DOTALL)):
            if found["opened"]:
                namespaces.append(found["opened"])
            elif found["closed"]:
                namespaces = namespaces[:-1] if namespaces[-1:] == [found["closed"]] else namespaces
            else:
                name = ".".join([*namespaces, found["name"]]).rpartition("_root_.")[2]
                doc, code = " ".join((found["doc"] or "").split()), found["code"]
                if found["kind"] == "local notation":
                    self._notations[found["name"].strip('"')] = Declaration(name, doc, code)
                elif found["kind"] not in ("theorem", "lemma"):
                    self._definitions[name] = Declaration(name, doc, code)
                elif signature := _signature(code):
                    self.theorems[name] = Declaration(name, doc, signature)

    def _mentioned(self, code: str, within: str) -> Iterator[Declaration]:
        parts = within.split(".")
        prefixes = [".".join([*parts[:k], ""]) for k in range(len(parts) - 1, -1, -1)]
        for word in _NAME.findall(code):
            names = [prefix + word for prefix in prefixes]
            if "." in word and len(field := word.rpartition(".")[2]) > 1:  # as in X.ThinSVD
                names += [
                    name
                    for name in self._definitions
                    if name.endswith(f".{field}") and name.removesuffix(f".{field}") != "Ridge"
                ]
            if name := next((name for name in names if name in self._definitions), None):
                yield self._definitions[name]

    def definitions(self, theorems: Iterable[Theorem]) -> list[Declaration]:
        """What the statements use, each after the definitions that it uses in turn."""
        found: dict[Declaration, None] = {}
        seen: set[Declaration] = set()

        def visit(code: str, within: str) -> None:
            for definition in self._mentioned(code, within):
                if definition not in seen:
                    seen.add(definition)
                    visit(definition.code, definition.name)
                    found[definition] = None

        for theorem in theorems:
            visit(theorem.statement, "")
            if written := self.theorems.get(theorem.name):
                found |= {n: None for sign, n in self._notations.items() if sign in written.code}
        return list(found)
