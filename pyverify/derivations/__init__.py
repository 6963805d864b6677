"""Derivations for teaching, with every step checked by SymPy."""

import difflib
from typing import TYPE_CHECKING

from pyverify.derivations.catalogue import DERIVATIONS
from pyverify.errors import InputError
from pyverify.statements.errors import StepError

if TYPE_CHECKING:
    from pyverify.derivations.steps import Derivation

__all__ = ["DERIVATIONS", "StepError", "derive"]


def derive(claim_id: str, **numbers: object) -> "Derivation":
    """Derive a claim step by step. Raises `StepError` if SymPy cannot confirm a step.

    Numbers add a worked example in exact fractions: `X` and `y`, or `d`, `alpha` and `sigma`,
    with `lam`, and for a few claims `beta0`, `tau` or `lam1`.
    """
    if not isinstance(claim_id, str) or claim_id not in DERIVATIONS:
        close = difflib.get_close_matches(str(claim_id)[:100], DERIVATIONS, n=1)
        hint = f"did you mean {close[0]}?" if close else "`pyverify derive --list` names them all"
        raise InputError(f"there is no derivation of {claim_id!r}; {hint}")
    return DERIVATIONS[claim_id](**{k: v for k, v in numbers.items() if v is not None})
