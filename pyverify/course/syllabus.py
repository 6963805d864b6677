"""The topics, in the order in which they are taught."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pyverify.errors import InputError
from pyverify.statements.catalogue import ClaimText, claim_texts
from pyverify.statements.writing.prose import Prose


@dataclass(frozen=True)
class Topic:
    id: str
    title: Prose
    level: str
    needs: str
    summary: Prose
    claims: tuple[ClaimText, ...]
    true_or_false: tuple[str, ...]
    """Lines of a sheet for `decide`, some of them false."""


@cache
def topics() -> tuple[Topic, ...]:
    table = tomllib.loads(files(__package__).joinpath("topics.toml").read_text(encoding="utf-8"))
    return tuple(
        Topic(
            topic_id,
            title := Prose(fields["title"]),
            fields["level"],
            fields["needs"],
            Prose(fields["summary"]),
            tuple(claim for claim in claim_texts() if claim.topic == str(title)),
            tuple(fields["true_or_false"]),
        )
        for topic_id, fields in table.items()
    )


def topic_of(claim: ClaimText) -> Topic:
    return next(topic for topic in topics() if str(topic.title) == claim.topic)


def _key(name: object) -> str:
    return re.sub(r"[\s_]+", "-", str(name).strip(" ,").lower())


def find_topic(name: str) -> Topic | None:
    """The topic with this id or title."""
    return next((t for t in topics() if _key(name) in (t.id, _key(t.title))), None)


def unknown(name: str, kind: str, known: Iterable[str]) -> InputError:
    close = difflib.get_close_matches(_key(name)[:100], list(known), n=1)
    hint = f"did you mean {close[0]}?" if close else "`pyverify derive --list-topics` names them"
    return InputError(f"there is no {kind} {name!r}; {hint}")


def chosen_claims(names: Iterable[str]) -> list[ClaimText]:
    """The claims that these ids and topics name, once each and in the order given."""
    by_id = {claim.id: claim for claim in claim_texts()}
    chosen: list[ClaimText] = []
    for name in names:
        if _key(name) in by_id:
            chosen.append(by_id[_key(name)])
        elif topic := find_topic(name):
            chosen += topic.claims
        else:
            raise unknown(name, "claim or topic", [*by_id, *(topic.id for topic in topics())])
    if not chosen:
        raise InputError("name at least one claim or topic")
    return list(dict.fromkeys(chosen))
