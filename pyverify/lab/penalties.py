"""Converts another tool's meaning of λ."""

from dataclasses import dataclass

from pyverify.auditor.claim import Claim
from pyverify.certificates.observations import Observations
from pyverify.data import Rows, as_number
from pyverify.models import conventions


@dataclass(frozen=True)
class Penalty:
    """A penalty in the terms of `pyverify.certify`."""

    lam: float
    standardize: bool
    on_intercept: bool


def convert_penalty(
    data: Rows,
    lam: float,
    convention: conventions.Convention,
    *,
    intercept: bool,
    standardize: bool,
) -> Penalty:
    """The plain penalty that `lam` stands for, rounded to a float."""
    lam = as_number(lam, "--lam")
    if not convention:
        return Penalty(lam, standardize, on_intercept=False)
    names = ",".join(convention)
    claim = Claim.parse("ridge", lam, names, intercept=intercept, standardize=standardize)
    plain = claim.objective(Observations(data))
    return Penalty(float(plain.lam), plain.standardize, bool(plain.intercept_penalty))
