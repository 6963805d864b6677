"""The lasso and the elastic net, at a given λ or at the one that K-fold prefers."""

from functools import cached_property
from typing import Any

import numpy as np

from pyverify.certificates.assessment import assess
from pyverify.certificates.lasso import certify_lasso
from pyverify.certificates.objective import Objective
from pyverify.certificates.observations import Observations
from pyverify.data import Array, Block, Rows
from pyverify.errors import InputError
from pyverify.lab.estimate import Estimate, Plan
from pyverify.lab.penalties import convert_penalty
from pyverify.lab.scores import spreads
from pyverify.lab.views import Part
from pyverify.models import conventions
from pyverify.solvers.choice import Choice, choose
from pyverify.solvers.k_fold import Folds
from pyverify.solvers.lasso.fits import LassoFit, LassoPath, fit_lasso, lasso_path
from pyverify.solvers.results import Path

# Each library halves the mean squared error and the squared norm, but not the absolute one.
# These are the conventions in which its squared norm is a ridge penalty.
_SQUARED_NORM = {"scikit-learn": "total-weight", "statsmodels": "total-weight", "glmnet": "glmnet"}
_NEGLIGIBLE_SHRINKAGE = 1e-4


def penalty_rates(rows: Rows, plan: Plan) -> tuple[float, float]:
    """λ₁ and λ₂ for λ = 1."""
    if not plan.convention:
        return plan.l1_ratio, 1 - plan.l1_ratio
    if plan.convention not in _SQUARED_NORM:
        raise InputError(f"--convention: for this model, choose from {', '.join(_SQUARED_NORM)}")

    def rate(name: str) -> float:
        terms = conventions.parse(name)
        return convert_penalty(rows, 1.0, terms, intercept=plan.intercept, standardize=False).lam

    squared = rate(_SQUARED_NORM[plan.convention])
    return 2 * plan.l1_ratio * rate("total-weight"), (1 - plan.l1_ratio) * squared


class LassoEstimate(Estimate):
    fit: LassoFit

    def __init__(self, rows: Rows, plan: Plan) -> None:
        self._rows, self._plan, self.standardize, self.notes = rows, plan, plan.standardize, []
        self._model: dict[str, Any] = {"intercept": plan.intercept, "standardize": plan.standardize}
        self._rates = penalty_rates(rows, plan)
        try:
            self.choice = self._validate(self._grid if plan.lam is None else np.array([plan.lam]))
            self.lam = self.choice.lam
        except InputError as error:
            self._cannot_validate(plan, error)
            self.lam = plan.lam or 0.0
        lam1, lam2 = (rate * self.lam for rate in self._rates)
        self.fit = fit = fit_lasso(rows, None, lam1, lam2=lam2, **self._model)
        intercept = fit.intercept if plan.intercept else None
        self.certificate = certify_lasso(
            rows, None, lam1, fit.coef, lam2=lam2, intercept=intercept, standardize=plan.standardize
        )
        objective = Objective("squared", lam2, lam1, plan.intercept, standardize=plan.standardize)
        unknowns = np.append(fit.coef, fit.intercept)[None]
        self.accuracy = assess(Observations(rows), objective, unknowns).accuracy

    @cached_property
    def _grid(self) -> Array:
        """From the least λ at which β = 0, down to where neither penalty moves any coefficient."""
        # Only the solver's grid is wanted, and any coefficients meet this tolerance.
        lams = lasso_path(self._rows, None, tol=1.0, **self._model).lams / self._rates[0]
        [X] = spreads(self._rows, lambda block: block.X)
        variances = X.variance[X.variance > 0]
        if self.standardize or not len(variances):
            variances = np.ones(1)
        least = lams[-1] * np.sqrt(variances.min() / variances.max())
        if self._rates[1]:
            least = min(least, _NEGLIGIBLE_SHRINKAGE * X.weight * variances.min() / self._rates[1])
        return np.geomspace(lams[0], least, len(lams))

    def _path(self, rows: Rows, lams: Array) -> LassoPath:
        lam1s, lam2s = (rate * lams for rate in self._rates)
        return lasso_path(rows, None, lam1s, lam2=lam2s, **self._model)

    def _validate(self, lams: Array) -> Choice:
        plan = self._plan
        folds = Folds.of(plan.folds or 5, plan.seed, self._rows.n_rows)
        labels = folds.by_row()
        scores = np.array([self._mean_squares(labels == fold, lams) for fold in range(folds.size)])
        return Choice(**choose(lams, scores, one_standard_error=plan.one_standard_error))

    def _mean_squares(self, held_out: Any, lams: Array) -> Array:
        path = self._path(Part(self._rows, ~held_out), lams)

        def squared_errors(block: Block) -> Array:
            return np.square(block.y - path.predict(block.X).T)

        return spreads(Part(self._rows, held_out), squared_errors)[0].mean

    def curves(self) -> tuple[Path, Choice]:
        choice = (self.choice if self._plan.chooses else None) or self._validate(self._grid)
        path = self._path(self._rows, choice.lams)
        sizes = np.count_nonzero(path.coefs, axis=1) + self._plan.intercept
        no_shrinkage_factors = np.empty((len(sizes), 0))
        trace = Path(
            choice.lams, path.coefs, path.intercepts, sizes, no_shrinkage_factors, path.names
        )
        return trace, choice
