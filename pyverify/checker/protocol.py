"""The messages of docs/protocol.md. Nothing that a solver sends is used before it is read here."""

import json
from collections.abc import Mapping
from typing import Any

from pyverify.errors import PyverifyError

# Parsed JSON, or what the driver would turn into JSON if it ran in another process.
Message = dict[str, Any]

MAX_TEXT = 500


def encode(request: Mapping[str, object]) -> str:
    """Python writes the shortest decimal that reads back as the same float."""
    return json.dumps(request, default=lambda array: array.tolist())


def as_text(value: object) -> str:
    """A solver's words as one short line, with control characters spelt out."""
    line = " ".join(str(value)[: 20 * MAX_TEXT].split())
    line = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)
    return line if len(line) <= MAX_TEXT else f"{line[:MAX_TEXT]}…"


def checked(reply: Message) -> Message:
    for key in ("error", "warning", "blame", "name", "version"):
        if reply.get(key) is not None:
            reply[key] = as_text(reply[key])
    least = reply.get("least", [1, 1])
    if not (isinstance(least, list) and [type(size) for size in least] == [int, int]):
        raise PyverifyError(f"least must be [rows, columns], not {as_text(least)}")
    return reply
