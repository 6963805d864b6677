"""Certifies another tool's fit, under that tool's meaning of λ."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyverify.certificates.certificate import Certificate, certify
from pyverify.data import Block, Chunk, Rows, as_number
from pyverify.data.rows import sum_present
from pyverify.errors import InputError
from pyverify.files.coefficients import Coefficients
from pyverify.models import conventions
from pyverify.solvers.summaries import Moments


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
    standardize |= any(conventions.TERMS[term].group == "columns" for term in convention)
    on_intercept = intercept and "penalized-intercept" in convention
    if standardize and (on_intercept or ("root-mean-square" in convention and not intercept)):
        raise InputError(
            "--convention: this scaling of the columns needs a model with an unpenalised intercept"
        )
    facts = conventions.Facts(lam, data.n_rows, *_weight_and_deviation(data, centred=intercept))
    if "y-deviation" in convention and facts.y_deviation == 0:
        raise InputError("--convention: λ cannot be divided by sd(y), which is 0")
    return Penalty(float(conventions.plain_penalty(convention, facts)), standardize, on_intercept)


def _weight_and_deviation(data: Rows, *, centred: bool) -> tuple[float, float]:
    def summarise(block: Block) -> Moments | None:
        return Moments.of(block._replace(X=block.y), centred, len(block.y))

    moments = sum_present(data, summarise, Moments.merge, task="Converting λ")
    weight = moments.centre.weight
    return weight, float(np.sqrt(moments.products(centred)[0].item() / weight))


class _WithOnes(Rows):
    def __init__(self, data: Rows) -> None:
        self._data, self.n_rows, self.n_columns = data, data.n_rows, data.n_columns + 1

    def chunks(self, task: str) -> Iterator[Chunk]:
        for X, y, weights in self._data.chunks(task):
            yield np.column_stack([X, np.ones(len(X))]), y, weights


def certify_foreign(data: Rows, fit: Coefficients, penalty: Penalty) -> Certificate:
    """A penalised intercept is one more coefficient, so it counts in the distance as well."""
    if fit.intercept is None or not penalty.on_intercept:
        lam, standardize = penalty.lam, penalty.standardize
        return certify(data, None, lam, fit.coef, intercept=fit.intercept, standardize=standardize)
    coef = np.append(fit.coef, fit.intercept)
    whole = certify(_WithOnes(data), None, penalty.lam, coef, intercept=None)
    return dataclasses.replace(
        whole,
        coef_bounds=whole.coef_bounds[:-1],
        coef_digits=whole.coef_digits[:-1],
        intercept_bounds=tuple(whole.coef_bounds[-1].tolist()),
        intercept_digits=int(whole.coef_digits[-1]),
    )


def has_digits(data: Rows, fit: Coefficients, certificate: Certificate, digits: int) -> bool:
    """Whether the slopes, as one vector, and the intercept are right to that many digits."""
    if certificate.digits < digits:
        return False
    if certificate.intercept_bounds is None or (certificate.intercept_digits or 0) >= digits:
        return True
    # On centred data the exact intercept is rounding noise, so the spread of y sets the scale.
    error = np.abs(np.subtract(certificate.intercept_bounds, fit.intercept or 0.0)).max()
    return bool(error <= 10.0**-digits * _weight_and_deviation(data, centred=True)[1])
