"""What a solver may mean by λ. A convention is a set of terms, each of which rescales it."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.errors import InputError

Floats = NDArray[np.float64]
Convention = tuple[str, ...]


class Facts(NamedTuple):
    """What a convention may ask about the data. Moments are weighted, with divisor Σw."""

    lam: Any
    rows: int
    total_weight: Any
    y_deviation: Any  # about the mean if there is an intercept, else about 0
    variances: Any = 1
    mean_squares: Any = 1  # of the columns, about the same centre as y's


class Term(NamedTuple):
    group: str  # two terms of one group are never tried together
    meaning: str
    factor: Callable[[Facts], Any]


TERMS = {
    "half": Term("constant", "λ halved (a factor of 2)", lambda _: 0.5),
    "double": Term("constant", "λ doubled (a factor of 2)", lambda _: 2),
    "squared": Term("constant", "λ squared", lambda f: f.lam),
    "reciprocal": Term(
        "power", "1/λ in place of λ (scikit-learn's C)", lambda f: 1 / f.lam / f.lam
    ),
    "rows": Term("count", "λ times n, the number of rows", lambda f: f.rows),
    "total-weight": Term("count", "λ times the total weight", lambda f: f.total_weight),
    "mean-weight": Term("count", "weights scaled to mean 1", lambda f: f.total_weight / f.rows),
    "per-row": Term("count", "λ divided by the number of rows", lambda f: 1 / f.rows),
    "standardized": Term("columns", "standardised columns", lambda f: f.variances),
    "sample-standardized": Term(
        "columns",
        "columns standardised with divisor n − 1",
        lambda f: f.variances * f.rows / max(f.rows - 1, 1),
    ),
    "root-mean-square": Term(
        "columns",
        "columns scaled to mean square 1, after centring only if there is an intercept",
        lambda f: f.mean_squares,
    ),
    "y-deviation": Term("y", "λ divided by sd(y)", lambda f: 1 / f.y_deviation),
    "penalized-intercept": Term("intercept", "a penalised intercept", lambda _: 1),
}
ALIASES = {
    "scikit-learn": (),
    "statsmodels": ("total-weight",),
    "glmnet": ("total-weight", "y-deviation"),
    "lm.ridge": ("root-mean-square",),
    "matlab": ("sample-standardized",),
    "C": ("reciprocal",),
}


def parse(text: str | Iterable[str]) -> Convention:
    names = [name.strip() for name in (text.split(",") if isinstance(text, str) else text)]
    terms = {term for name in names if name for term in ALIASES.get(name, (name,))}
    if unknown := terms - set(TERMS):
        known = ", ".join([*TERMS, *ALIASES])
        raise InputError(f"no convention is called {min(unknown)!r}; choose from {known}")
    return tuple(term for term in TERMS if term in terms)


def describe(convention: Convention) -> str:
    text = " and ".join(TERMS[term].meaning for term in convention) or "the plain objective"
    like_glmnet = set(ALIASES["glmnet"]) <= {t.replace("rows", "total-weight") for t in convention}
    return f"{text} (glmnet's n·λ/sd(y))" if like_glmnet else text


def candidates() -> Iterator[Convention]:
    """Every convention of up to three terms that is defined at λ = 0, the simplest first."""
    defined = [term for term in TERMS if term != "reciprocal"]
    for size in range(4):
        for terms in itertools.combinations(defined, size):
            if len({TERMS[term].group for term in terms}) == size:
                yield terms


def plain_penalty(convention: Convention, facts: Facts) -> Any:
    """The λ of Σ wᵢ(yᵢ − b − xᵢβ)² + λ‖β‖² that `facts.lam` stands for."""
    return math.prod((TERMS[term].factor(facts) for term in convention), start=facts.lam)


def _mean_squares(values: Any, weights: Floats, *, centre: bool) -> Floats:
    if centre:
        # Shifting by a row that counts makes a constant column's variance exactly 0.
        values = values - values[weights.argmax()].astype(float)
        values = values - np.average(values, axis=0, weights=weights)
    return np.asarray(np.average(np.square(values, dtype=float), axis=0, weights=weights))


def column_penalties(
    convention: Convention,
    lam: float | Floats,
    X: Floats,
    Y: Floats,
    weights: Floats,
    *,
    intercept: bool,
) -> Floats:
    """The plain λ of each column; not finite where the convention does not define one.

    Y has a column for each target.
    """
    if convention:
        columns = (_mean_squares(X, weights, centre=centre) for centre in (True, intercept))
        # Beside an intercept a constant column gets coefficient 0, at any positive penalty.
        scales = (np.where(s > 0, s, 1.0 if intercept else np.nan) for s in columns)
        deviations = np.sqrt(_mean_squares(Y, weights, centre=intercept))
        deviation = deviations[0] if len(deviations) == 1 else np.nan
        lam = plain_penalty(convention, Facts(lam, len(X), weights.sum(), deviation, *scales))
    return np.asarray(np.ones(X.shape[1]) * lam)
