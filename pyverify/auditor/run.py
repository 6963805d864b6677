"""`pyverify.audit`."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyverify.certificates.accuracy import DEFAULT_DIGITS, MAX_DIGITS
from pyverify.certificates.observations import Observations
from pyverify.data import ArrayRows, Rows, as_floats, in_memory
from pyverify.errors import InputError
from pyverify.solvers.results import Fit

from .claim import Claim
from .explanations import Case
from .fitted import Fitted, read_estimator, read_own
from .result import Audit, Audits
from .statsmodels_results import read_results


def audit(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    offset: Any = None,
    digits: int = DEFAULT_DIGITS,
) -> Audit | Audits:
    """Judge whether a fitted model minimises the objective that it documents, and if not, why.

    Args:
        model: A linear, logistic or Poisson model of scikit-learn, statsmodels, glum or pyverify.
        X, y, sample_weight: What it was fitted to.
        offset: What was added to each row's linear predictor, if the model does not hold it.
        digits: How many must be right, each coefficient being judged by its effect on the fit.
    """
    if type(digits) is not int or not 0 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 0 to {MAX_DIGITS}, not {digits!r}")
    if isinstance(getattr(model, "fit", None), Fit):  # as `select` and `certified_fit` return
        model = model.fit
    if isinstance(sample_weight, int | float):  # scikit-learn takes one weight for all rows
        sample_weight = np.full(len(y), sample_weight)
    if isinstance(model, Fit):
        fitted = read_own(model, X, y, sample_weight)
    elif type(model).__module__.startswith("statsmodels."):
        fitted = read_results(model, X, y, sample_weight)
    else:
        fitted = read_estimator(model, X, y, sample_weight)
    rows, count = fitted.rows, len(fitted.objectives)
    if offset is not None:
        fitted = fitted._replace(offset=as_floats(rows.in_row_order(offset, "offset"), "offset"))
    if (p := fitted.coef.shape[1] - 1) != rows.n_columns:
        raise InputError(f"X has {rows.n_columns} columns, but the model has {p} coefficients")
    if (rows.n_targets or 1) != count:
        raise InputError(f"y has {rows.n_targets or 1} targets, but the model has {count}")
    if fitted.offset is not None and fitted.offset.shape != (rows.n_rows,):
        raise InputError(f"the offset must have one number for each of the {rows.n_rows} rows")
    if count == 1:
        return _audit(fitted, rows, digits)

    whole = in_memory(rows)
    labels = fitted.labels or rows.target_names or ()
    labels = labels if len(set(labels)) == count else tuple(map(str, range(count)))
    parts = {}
    for k, label in enumerate(labels):
        part = fitted._replace(coef=fitted.coef[[k]], objectives=[fitted.objectives[k]], labels=())
        parts[label] = _audit(part, ArrayRows(whole.X, whole.y[:, k], whole.weights), digits)
    return Audits(parts)


def _audit(fitted: Fitted, rows: Rows, digits: int) -> Audit:
    [objective], observations = fitted.objectives, Observations(rows, fitted.offset)
    known = fitted.knows_penalty
    claim = Claim.of(objective, observations.weight, fitted.scaling)
    claim = claim if known else replace(claim, lam=None)
    case = Case(observations, fitted.coef, claim, digits, fitted.tolerance)
    names = fitted.rows.names or [f"x{j}" for j in range(observations.p)]
    return Audit(case, objective if known else None, names, fitted.labels, leeway="penalty")
