"""Finds exact evidence for an enclosure's bounds, and writes the certificate file."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pyverify.data import Array
from pyverify.errors import InputError
from pyverify.limits import MAX_ANCHOR_WORK
from pyverify.output import replacing

from . import files
from .curvature import NoBound
from .description import Description
from .dyadic import Dyadic
from .enclosure import Enclosure
from .fast import FastBound
from .files import hexadecimal, line
from .problem import CertifiedProblem
from .refinement import Witness, witnesses


class _Claims(NamedTuple):
    lower: float
    upper: float
    low: Array
    high: Array


def save(
    path: Path, problem: CertifiedProblem, enclosure: Enclosure, description: Description
) -> None:
    files.refuse_unsavable(problem.n, problem.p)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file for the certificate")
    _refuse_anchors(int((problem.lam == 0).sum()) + problem.intercept, problem.size)
    witness, claims = _evidence(problem, enclosure)
    _refuse_anchors(len(witness.curvature.rows), problem.size)
    with replacing(path) as scratch, scratch.open("wb") as file:
        head = files.opening(description.to_json())
        file.writelines(files.sealed(chain(head, _lines(problem, enclosure.fit, claims, witness))))


def _refuse_anchors(count: int, size: int) -> None:
    if count**2 * size > MAX_ANCHOR_WORK:
        raise InputError(
            f"{count:,} unpenalised coefficients of {size:,} are too many for a certificate file: "
            f"the square of the first times the second may be at most {MAX_ANCHOR_WORK:,}"
        )


def _evidence(problem: CertifiedProblem, enclosure: Enclosure) -> tuple[Witness, _Claims]:
    fast = FastBound(problem)
    next(fast.enclosures(enclosure.fit), None)  # this sets up its solver
    reason = "the problem is too ill conditioned for its size, or the data have changed"
    try:
        for witness in witnesses(fast, enclosure.fit, enclosure):
            if claims := _supported(problem, enclosure, witness):
                return witness, claims
    except NoBound as error:
        reason = str(error)
    raise InputError(f"no exact evidence for these bounds was found to save: {reason}")


def _supported(problem: CertifiedProblem, enclosure: Enclosure, witness: Witness) -> _Claims | None:
    """The enclosure's bounds, if the Lean checker would accept them from this witness.

    The checker cannot confirm an exact value, so its interval takes the witness's width.
    """
    p, (lower, upper), (low, high) = problem.p, enclosure.distance, enclosure.intervals
    point, radius = witness.point, witness.radius
    known = problem.known_exactly()[0] | (enclosure.radius == 0)
    gaps = abs(point - Dyadic.of(enclosure.fit))[:p]
    nearest, farthest = (gaps - radius).masked(radius <= gaps), gaps + radius
    if radius.integers != 0:
        low = np.where(known, np.minimum(low, -(radius - point).above()), low)
        high = np.where(known, np.maximum(high, (point + radius).above()), high)
        upper = upper or float(farthest.sum().above())
    if not np.isfinite([*low, *high, upper]).all():
        return None
    distance = Dyadic.of(np.array([lower, upper]))
    squares = distance * distance
    accepted = (
        (Dyadic.of(low) <= point - radius).all()
        and (point + radius <= Dyadic.of(high)).all()
        and squares[0] <= (nearest * nearest).sum()
        and (farthest * farthest).sum() <= squares[1]
    )
    return _Claims(lower, upper, low, high) if accepted else None


def _lines(
    problem: CertifiedProblem, fit: Array, claims: _Claims, witness: Witness
) -> Iterator[str]:
    evidence = witness.curvature
    yield from files.problem_lines(
        (problem.n, problem.p),
        files.data_lines(problem.rows.load()),
        [hexadecimal(problem.lam)],
        intercept=problem.intercept,
        standardize=problem.standardize,
    )
    yield line("lower", hexadecimal(claims.lower))
    yield line("upper", hexadecimal(claims.upper))
    yield line("coefficients")
    yield from (line(hexadecimal(row)) for row in np.column_stack([fit, claims.low, claims.high]))
    yield line("point", *witness.point.hex())
    yield line("radius", *witness.radius.hex())
    yield line("floor", *evidence.floor.hex())
    yield line("ratio", *evidence.ratio.hex())
    yield line("anchors", len(evidence.rows))
    yield line("anchor-rows", *evidence.rows)
    yield line("anchor-columns", *evidence.columns)
    yield line("inverse", *evidence.inverse.hex())
