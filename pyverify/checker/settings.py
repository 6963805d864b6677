"""The options of a check, validated."""

import math
import numbers
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pyverify.errors import InputError

from .problem import check_regimes


def number(value: Any, name: str, *, below: float = math.inf) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not 0 < float(value) < below
    ):
        limit = "" if below == math.inf else f" below {below:g}"
        raise InputError(f"{name} must be a positive number{limit}, not {value!r}")
    return float(value)


@dataclass(frozen=True)
class Scope:
    """The problems that the user says the solver supports."""

    skip: frozenset[str]
    magnitudes: tuple[float, float]

    @classmethod
    def of(cls, skip: str | Iterable[str], magnitudes: tuple[float, float] | None) -> "Scope":
        names = tuple(skip.split(",") if isinstance(skip, str) else skip)
        check_regimes(names)
        if "ordinary" in names:
            raise InputError("the ordinary regime cannot be skipped")
        if magnitudes is None:
            return cls(frozenset(names), (0, math.inf))
        if np.shape(magnitudes) != (2,):
            raise InputError("magnitudes must be a pair: the least and the greatest")
        low, high = (number(bound, "a magnitude") for bound in magnitudes)
        if low > 1 or high < 10:
            raise InputError("the magnitudes must include those of ordinary problems, 1 to 10")
        return cls(frozenset(names), (low, high))


def known_failures(known: Mapping[str, str] | str | Path | None) -> dict[str, str]:
    """Finding ids with their reasons, given as a mapping or as a TOML file of `"id" = "reason"`."""
    if isinstance(known, str | Path):
        try:
            known = tomllib.loads(Path(known).read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the known failures in {known}: {error}") from error
    if known is not None and not isinstance(known, Mapping):
        raise InputError("known must map the id of each finding to a reason")
    for key, reason in (known or {}).items():
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f'the known failure {key} needs a reason: "its id" = "the reason"')
    return dict(known or {})
