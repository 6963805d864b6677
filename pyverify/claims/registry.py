"""Joins the statements with whatever names their ids: theorems, derivations and laws."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pyverify.errors import InputError


@dataclass(frozen=True)
class Claim:
    id: str
    topic: str
    title: str
    statement: str
    lean: tuple[str, ...]
    derivation: str | None
    laws: tuple[str, ...]


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def notation() -> str:
    return _read("notation.txt").strip()


def theorems_by_claim() -> dict[str, list[str]]:
    return tomllib.loads(_read("theorems.toml"))


def join(
    statements: Mapping[str, Mapping[str, str]],
    theorems: Mapping[str, Sequence[str]],
    derivations: Iterable[str],
    laws: Sequence[tuple[str, str]],
) -> tuple[Claim, ...]:
    """`laws` holds (claim id, law name) pairs. An id that has no statement is an error."""
    derived = set(derivations)
    if unknown := {*theorems, *derived, *(claim for claim, _ in laws)} - set(statements):
        raise LookupError(f"no claim has the id {', '.join(sorted(unknown))}")
    return tuple(
        Claim(
            id=claim_id,
            **text,
            lean=tuple(theorems.get(claim_id, ())),
            derivation=claim_id if claim_id in derived else None,
            laws=tuple(dict.fromkeys(name for claim, name in laws if claim == claim_id)),
        )
        for claim_id, text in statements.items()
    )


@cache
def all_claims() -> tuple[Claim, ...]:
    from pyverify import checker, derivations, properties

    laws = [(law.claim, law.name) for law in properties.LAWS]
    laws += [(law.claim, law.name) for law in checker.LAWS]
    statements = tomllib.loads(_read("statements.toml"))
    return join(statements, theorems_by_claim(), derivations.DERIVATIONS, laws)


def find_claim(claim_id: str) -> Claim:
    claims = {claim.id: claim for claim in all_claims()}
    if claim_id in claims:
        return claims[claim_id]
    near = difflib.get_close_matches(claim_id.lower(), claims)
    hint = f"did you mean {' or '.join(near)}?" if near else "`pyverify claims` lists them"
    raise InputError(f"no claim has the id {claim_id!r}; {hint}")
