"""The texts of the claims. Reading them imports neither SymPy nor Hypothesis."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from pyverify.statements.parser import parse
from pyverify.statements.sheet import split_line
from pyverify.statements.syntax import Statement
from pyverify.statements.writing.prose import Prose


class Wording(NamedTuple):
    """A claim's sentences, with their formulas marked for typesetting."""

    title: Prose
    statement: Prose
    false: Prose | None
    """The belief that a pitfall refutes. Its `statement` then says what is true."""


@dataclass(frozen=True)
class ClaimText:
    id: str
    topic: str
    title: str
    statement: str
    formulas: tuple[str, ...]
    """What can be said of the claim in the language of `decide`. A pitfall's are false."""
    about: tuple[str, ...]
    """The claims that a pitfall gets wrong."""
    wording: Wording

    @classmethod
    def of(cls, claim_id: str, fields: Mapping[str, Any]) -> "ClaimText":
        title, statement = Prose(fields["title"]), Prose(fields["statement"])
        false = Prose(fields["false"]) if "false" in fields else None
        return cls(
            claim_id,
            fields["topic"],
            str(title),
            f"False: {false} True: {statement}" if false else str(statement),
            tuple(fields.get("formulas", ())),
            tuple(fields.get("about", ())),
            Wording(title, statement, false),
        )

    @property
    def is_pitfall(self) -> bool:
        return self.wording.false is not None

    @property
    def parsed_formulas(self) -> list[Statement]:
        return [parse(*split_line(formula)) for formula in self.formulas]


@cache
def claim_texts() -> tuple[ClaimText, ...]:
    table = tomllib.loads(files(__package__).joinpath("claims.toml").read_text(encoding="utf-8"))
    return tuple(ClaimText.of(claim_id, fields) for claim_id, fields in table.items())


@cache
def claim_titles() -> Mapping[str, Prose]:
    return {claim.id: claim.wording.title for claim in claim_texts()}
