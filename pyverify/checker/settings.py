"""The options of a check, validated."""

import math
import numbers
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pyverify.errors import InputError

from .budget import Standard
from .judge import OUTPUTS
from .models.model import Model
from .protocol import Message
from .regimes import CAPABILITIES, REGIMES, check_regimes


def number(value: object, name: str, *, below: float = math.inf) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not 0 < float(value) < below
    ):
        limit = "" if below == math.inf else f" below {below:g}"
        raise InputError(f"{name} must be a positive number{limit}, not {value!r}")
    return float(value)


@dataclass(frozen=True)
class Settings:
    """See `check` for their meanings."""

    options: Message
    model: Model | None
    standard: Standard
    skip: frozenset[str]
    require: tuple[str, ...]
    magnitudes: tuple[float, float]
    float32: bool
    penalty: str | None
    command: tuple[str, ...]
    timeout: float
    deadline: float  # on the monotonic clock

    def __post_init__(self) -> None:
        check_regimes(self.skip)
        if "ordinary" in self.skip:
            raise InputError("the ordinary regime cannot be skipped")
        known = dict.fromkeys([*REGIMES, "intercept", *CAPABILITIES, *OUTPUTS])
        for name in self.require:
            if name not in known:
                raise InputError(f"{name!r} cannot be required; choose from {', '.join(known)}")
            if name in self.skip:
                raise InputError(f"{name} is both required and skipped")

    @property
    def greeting(self) -> Message:
        named = {"model": self.model.name} if self.model else {}
        return {"op": "describe", "options": self.options, "penalty": self.penalty, **named}


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    """From a list, in which each entry may hold several with commas between."""
    entries = [given] if isinstance(given, str) else given
    return tuple(
        name.strip() for entry in entries for name in str(entry).split(",") if name.strip()
    )


def magnitude_range(magnitudes: tuple[float, float] | None) -> tuple[float, float]:
    if magnitudes is None:
        return 0, math.inf
    if np.shape(magnitudes) != (2,):
        raise InputError("magnitudes must be a pair: the least and the greatest")
    low, high = (number(bound, "a magnitude") for bound in magnitudes)
    if low > 1 or high < 10:
        raise InputError("the magnitudes must include those of ordinary problems, 1 to 10")
    return low, high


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
