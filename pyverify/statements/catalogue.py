"""The texts of the claims. Reading them imports neither SymPy nor Hypothesis."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pyverify.statements.parser import parse
from pyverify.statements.sheet import split_line
from pyverify.statements.syntax import Statement


@dataclass(frozen=True)
class ClaimText:
    id: str
    topic: str
    title: str
    statement: str
    formulas: tuple[str, ...]
    """What can be said of the claim in the language of `decide`. A pitfall's are false."""

    @property
    def is_pitfall(self) -> bool:
        return self.topic == "Pitfalls"

    @property
    def parsed_formulas(self) -> list[Statement]:
        return [parse(*split_line(formula)) for formula in self.formulas]


@cache
def claim_texts() -> tuple[ClaimText, ...]:
    table = tomllib.loads(files(__package__).joinpath("claims.toml").read_text(encoding="utf-8"))
    return tuple(
        ClaimText(claim_id, **fields | {"formulas": tuple(fields.get("formulas", ()))})
        for claim_id, fields in table.items()
    )
