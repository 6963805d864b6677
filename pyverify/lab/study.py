"""One model fitted to training rows, with its errors, intervals and predictions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block, Rows
from pyverify.lab.estimate import Estimate, Plan
from pyverify.lab.ridge import RidgeEstimate
from pyverify.lab.scores import score
from pyverify.lab.views import Scaled, Scaling
from pyverify.models import conventions
from pyverify.solvers.choice import Choice
from pyverify.solvers.results import Path


class Predictions(NamedTuple):
    values: Array
    intervals: Array | None
    """A row [low, high] for each new response, of weight 1."""


class Study:
    """With `prescale`, the model is fitted to the rows as `Scaling` prepares them."""

    def __init__(
        self,
        training: Rows,
        test: Rows | None,
        plan: Plan,
        *,
        weighted: bool,
        prescale: bool = False,
        level: float | None = None,
    ) -> None:
        self.plan, self.level = plan, level
        self.scaling = Scaling.of(training, [test] if test else []) if prescale else None
        rows = Scaled(training, self.scaling) if self.scaling else training
        self.estimate = estimate = _estimate(
            rows, replace(plan, intercept=False) if prescale else plan
        )
        self.fit = self.scaling.in_data_units(estimate.fit) if self.scaling else estimate.fit
        """In the units of the data."""
        self.training = score(training, self.fit, weighted=weighted)
        self.test = score(test, self.fit, weighted=weighted) if test else None

        self.deviations = self.scaling.deviations if self.scaling else self.training.deviations
        if "sample-standardized" in conventions.parse(plan.convention):
            self.deviations = self.deviations * np.sqrt(rows.n_rows / max(rows.n_rows - 1, 1))
        self._posterior = None
        if level is not None:
            assert isinstance(estimate, RidgeEstimate)
            self._posterior = estimate.factors.posterior(estimate.fit.lam)

    @property
    def standardized_coef(self) -> Array:
        """The change in the prediction for one standard deviation of each column."""
        with np.errstate(all="ignore"):
            return self.estimate.fit.coef if self.scaling else self.fit.coef * self.deviations

    def credible_intervals(self) -> Array | None:
        """A row [low, high] for each coefficient, in the units of the data."""
        if self._posterior is None or self.level is None:
            return None
        intervals = np.column_stack(self._posterior.credible_interval(self.level))
        return intervals / self.deviations[:, None] if self.scaling else intervals

    def predict(self, rows: Rows) -> Predictions:
        def predict_block(block: Block) -> list[Array]:
            columns = [self.fit.predict(block.X)]
            if self._posterior and self.level:
                X = self.scaling.apply(block.X) if self.scaling else block.X
                shift = self.scaling.level if self.scaling else 0.0
                columns += [
                    end + shift for end in self._posterior.predictive_interval(X, self.level)
                ]
            return [np.column_stack(columns)]

        table = np.concatenate(rows.reduce(predict_block, list.__add__, task="Predicting"))
        return Predictions(table[:, 0], table[:, 1:] if self._posterior else None)

    @property
    def is_standardized(self) -> bool:
        return self.estimate.standardize or self.scaling is not None

    def curves(self) -> tuple[Path, Choice]:
        """The coefficients are in the units in which they were penalised."""
        path, choice = self.estimate.curves()
        if self.estimate.standardize:
            path = replace(path, coefs=path.coefs * self.deviations)
        return path, choice


def _estimate(rows: Rows, plan: Plan) -> Estimate:
    if not plan.l1_ratio:
        return RidgeEstimate(rows, plan)
    from pyverify.lab.lasso import LassoEstimate

    return LassoEstimate(rows, plan)
