"""Has the Lean checker judge a saved certificate, or an exact answer."""

import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pyverify.data import Array, as_flag, as_penalty, as_rows, by_column, is_absent
from pyverify.errors import InputError
from pyverify.limits import MAX_CERTIFICATE_BYTES

from . import files, lean
from .accuracy import Accuracy, Minimiser, judge
from .description import Description
from .files import line
from .observations import Observations


@dataclass(frozen=True, eq=False)
class Statement:
    """What an accepted certificate says, as the checker read it."""

    n_rows: int
    data_sha256: str
    """Equal to `pyverify.certificates.data_digest(X, y, weights)` for the data that it is about."""
    lam: Array = field(repr=False)
    standardize: bool
    lower: float
    upper: float
    coef: Array = field(repr=False)
    coef_bounds: Array = field(repr=False)
    intercept: float | None
    intercept_bounds: tuple[float, float] | None = field(repr=False)


@dataclass(frozen=True)
class Verdict:
    """The checker's judgement of a file: a statement that it has proved, or else a reason.

    `accepted` says that the file is sound. Whether the fit is right is for `accuracy` to say.
    """

    statement: Statement | None = None
    reason: str | None = None
    description: Description | None = None
    """What the file says of its data. Lean has not checked it."""
    accuracy: Accuracy | None = None

    @property
    def accepted(self) -> bool:
        return self.statement is not None

    def __bool__(self) -> bool:
        return self.accepted


def recheck(path: str | os.PathLike[str], *, digits: int | None = None) -> Verdict:
    """Run the proved checker on a saved certificate. The first call builds it, with Lean.

    The fit is judged by `digits`, or else by those that were required when it was saved.
    """
    with Path(path).open("rb") as file:
        if not files.as_written(start := file.read(64)).startswith(files.HEADER):
            return Verdict(reason=f"the file does not start with `{files.HEADER.decode()}`")
        if os.fstat(file.fileno()).st_size > MAX_CERTIFICATE_BYTES:
            return Verdict(reason=f"the file is larger than {MAX_CERTIFICATE_BYTES:,} bytes")
        contents = files.as_written(start + file.read())
    if reason := files.damage(contents):
        return Verdict(reason=reason)
    text, contents = files.separate(contents)
    accepted, message = lean.run(contents)
    if not accepted:
        return Verdict(reason=message)
    statement = _statement(json.loads(message), files.stored_data_digest(contents))
    try:
        description = Description.from_json(text or "{}", len(statement.coef))
    except ValueError as error:
        return Verdict(reason=f"the description of the data is not valid: {error}")
    required = description.digits if digits is None else digits
    return Verdict(statement, None, description, _accuracy(statement, contents, required))


def _accuracy(statement: Statement, contents: bytes, required: int) -> Accuracy:
    fit = np.append(statement.coef, statement.intercept or 0.0)[None]
    low, high = np.vstack([statement.coef_bounds, statement.intercept_bounds or (0, 0)]).T
    observations = Observations(files.stored_rows(contents, statement.n_rows))
    intercept = statement.intercept is not None
    return judge(
        observations, fit, Minimiser(low[None], high[None]), intercept=intercept, required=required
    )


def _statement(read: dict[str, Any], digest: str) -> Statement:
    lam, coef, low, high = (
        np.array(list(map(float.fromhex, read[key]))) for key in ("lam", "coef", "low", "high")
    )
    p = len(lam)
    return Statement(
        n_rows=read["rows"],
        data_sha256=digest,
        lam=lam,
        standardize=read["standardize"],
        lower=float.fromhex(read["lower"]),
        upper=float.fromhex(read["upper"]),
        coef=coef[:p],
        coef_bounds=np.column_stack([low[:p], high[:p]]),
        intercept=float(coef[p]) if read["intercept"] else None,
        intercept_bounds=(float(low[p]), float(high[p])) if read["intercept"] else None,
    )


def confirm_exact(
    X: Any,
    y: Any,
    lam: Any,
    coef: Any,
    *,
    intercept: Any,
    weights: Any = None,
    standardize: bool = False,
) -> bool:
    """Whether Lean confirms that rational `coef` and `intercept` minimise the objective exactly.

    The arguments are those of `certify`, but `lam`, `coef` and `intercept` may be fractions.
    """
    from pyverify.exact import rational

    from .dyadic import Dyadic

    rows = as_rows(X, y, weights)
    n, p = rows.n_rows, rows.n_columns
    files.refuse_unsavable(n, p)
    unknowns = rational(by_column(coef, rows.names, "coef"), "coef").ravel()
    if rows.n_targets not in (None, 1) or len(unknowns) != p:
        raise InputError(f"one target and {p} coefficients are needed")
    penalties = as_penalty(lam, p, None, rows.names, convert=rational)[:, 0]
    if not is_absent(intercept):
        unknowns = np.append(unknowns, rational(intercept, "intercept").item())
    numerators, denominator = _over_one_denominator(unknowns)
    # Multiplying the whole objective by the denominator of λ leaves only dyadic numbers.
    whole_lam, multiplier = _over_one_denominator(np.broadcast_to(penalties, p))
    X, y, w, _ = rows.load()
    scaled = Dyadic.of(np.ones(n) if w is None else w) * Dyadic(multiplier)
    data = zip(scaled.hex(), map(files.hexadecimal, np.hstack([y, X])), strict=True)
    lines = [
        line("pyverify-answer", files.LEAN_VERSION),
        *files.problem_lines(
            (n, p),
            (line(*row) for row in data),
            Dyadic(whole_lam).hex(),
            intercept=not is_absent(intercept),
            standardize=as_flag(standardize, "standardize"),
        ),
        line("denominator", *Dyadic(denominator).hex()),
        line("numerators", *Dyadic(numerators).hex()),
    ]
    accepted, message = lean.run(b"".join(files.sealed(lines)))
    if message.startswith("line "):
        raise InputError(f"the answer is past the checker's limits ({message})")
    return accepted


def _over_one_denominator(values: Any) -> tuple[list[int], int]:
    denominator = math.lcm(*(int(value.denominator) for value in values))
    return [int(value * denominator) for value in values], denominator
