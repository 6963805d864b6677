"""Joins the statements with whatever names their ids: theorems, derivations and laws."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pyverify.claims.glossary import glossary
from pyverify.errors import InputError
from pyverify.statements.catalogue import ClaimText, claim_texts

NOT_PROVED = "This claim is not proved in Lean."


@dataclass(frozen=True)
class Claim(ClaimText):
    lean: tuple[str, ...]
    derivation: str | None
    laws: tuple[str, ...]


def notation() -> str:
    """Every symbol of the claims with its meaning, one on each line."""
    return "\n".join(f"{entry.symbol}: {entry.meaning}" for entry in glossary())


def theorems_by_claim() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("theorems.toml").read_text(encoding="utf-8"))


def join(
    texts: Sequence[ClaimText],
    theorems: Mapping[str, Sequence[str]],
    derivations: Iterable[str],
    laws: Sequence[tuple[str, str]],
) -> tuple[Claim, ...]:
    """`laws` holds (claim id, law name) pairs. An id that has no statement is an error."""
    derived = set(derivations)
    if unknown := {*theorems, *derived, *(claim for claim, _ in laws)} - {t.id for t in texts}:
        raise LookupError(f"no claim has the id {', '.join(sorted(unknown))}")
    return tuple(
        Claim(
            **vars(text),
            lean=tuple(theorems.get(text.id, ())),
            derivation=text.id if text.id in derived else None,
            laws=tuple(dict.fromkeys(name for claim, name in laws if claim == text.id)),
        )
        for text in texts
    )


@cache
def all_claims() -> tuple[Claim, ...]:
    from pyverify import checker, derivations, properties

    laws = [(law.claim, law.name) for law in properties.LAWS]
    laws += [(law.claim, law.name) for law in checker.LAWS]
    return join(claim_texts(), theorems_by_claim(), derivations.DERIVATIONS, laws)


def find_claim(claim_id: str) -> Claim:
    claims = {claim.id: claim for claim in all_claims()}
    if claim_id in claims:
        return claims[claim_id]
    near = difflib.get_close_matches(claim_id.lower(), claims)
    hint = f"did you mean {' or '.join(near)}?" if near else "`pyverify claims` lists them"
    raise InputError(f"no claim has the id {claim_id!r}; {hint}")
