"""scikit-learn's estimators that choose their own penalty, and its ridge classifiers."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..adapter import Estimator, Message, parameters
from ..containers import SPARSE
from ..expressions import MODEL, WEIGHTS, Expression, Statement, Y, helper
from ..folds import (
    UNJUDGED_CHOICE,
    elastic_net_candidates,
    folds_of,
    for_folds,
    require_weight_in_each_fold,
    times_total_weight,
    validation,
)
from ..responses import Classifier, offering
from . import scikit_learn
from .scikit_learn import elastic_net_penalties, three_penalties

REGRESSION_SCORERS = (
    *("neg_mean_squared_error", "neg_root_mean_squared_error", "neg_mean_absolute_error", "r2"),
)


class RidgeCV(scikit_learn.RidgeCV):
    """With `best_score_`, and the choice under any scorer that is known."""

    scorers: tuple[str, ...] = REGRESSION_SCORERS
    usual_scorer = "r2"  # of K-fold
    stratified = False

    def _scorer(self) -> Any:
        return self.setting("scoring") or (None if self.leaves_one_out else self.usual_scorer)

    def _folds(self, request: Message) -> Any:
        return folds_of(self.setting("cv"), request, stratified=self.stratified)

    def _scores_are_known(self, request: Message) -> bool:
        known = self._scorer() in (None, *self.scorers)
        return known and (self.leaves_one_out or self._folds(request) is not None)

    def describe(self) -> Message:
        limits = {"least": [2, 1]} if self.leaves_one_out else for_folds(self.setting("cv"))
        return {**super().describe(), **limits}

    def prepare(self, request: Message) -> list[Statement]:
        if not self.leaves_one_out:
            require_weight_in_each_fold(self.setting("cv"), request, stratified=self.stratified)
        return super().prepare(request)

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        outputs = super().outputs(fitted, request)
        if self._scores_are_known(request) and np.size(getattr(fitted, "best_score_", [])) == 1:
            outputs["best_score"] = MODEL.best_score_
        return outputs

    def remarks(self, fitted: Any, request: Message) -> Message:
        remarks = super().remarks(fitted, request)
        if not self.leaves_one_out and request["container"] in SPARSE:
            remarks["accuracy"] = 1e-4  # each fit is Ridge's, by conjugate gradients
        if self._scores_are_known(request):
            remarks["scorer"] = self._scorer()
            remarks["folds"] = None if self.leaves_one_out else self._folds(request)
            if "grid" not in remarks:
                remarks["candidates"] = self.grid or three_penalties(request["lam"])
        else:
            remarks.update(UNJUDGED_CHOICE)
        return remarks


class RidgeClassifier(Classifier, scikit_learn.Ridge):
    classes = ("sklearn.RidgeClassifier",)
    model = "ridge-classifier"
    penalty_forms = ("zero-penalty",)

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        if self.setting("positive"):
            raise ValueError("no model covers a classifier whose coefficients must be positive")

    def describe(self) -> Message:
        return offering(super().describe(), ["many-classes"])


class RidgeClassifierCV(Classifier, RidgeCV):
    classes = ("sklearn.RidgeClassifierCV",)
    signatures = ()
    model = "ridge-classifier"
    scorers = ("accuracy",)
    usual_scorer = "accuracy"
    stratified = True

    def describe(self) -> Message:
        return offering(super().describe(), ["many-classes"])

    def objective(self, fitted: Any, request: Message) -> Message:
        return {**super().objective(fitted, request), "lam": fitted.alpha_}


def negated_by_fold(errors: Any) -> Any:
    """A row for each candidate, and a column for each fold."""
    return -np.reshape(errors, (-1, np.shape(errors)[-1]))


def first(values: Any) -> Any:
    return np.ravel(values)[0]


class ElasticNetCV(Estimator):
    """It makes its own grid, so λ is no input. Each fit stops as ElasticNet's does."""

    classes = ("sklearn.ElasticNetCV", "sklearn.LassoCV", "celer.ElasticNetCV", "celer.LassoCV")
    penalty_names = ()
    penalty_forms = ()

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        self.ratios = np.ravel(self.setting("l1_ratio", 1.0)).astype(float)
        self.model = "lasso" if (self.ratios == 1).all() else "elastic-net"

    def describe(self) -> Message:
        return {**offering(super().describe(), []), **for_folds(self.setting("cv"))}

    def prepare(self, request: Message) -> list[Statement]:
        require_weight_in_each_fold(self.setting("cv"), request)
        return super().prepare(request)

    def _ratio(self, fitted: Any) -> float:
        return float(getattr(fitted, "l1_ratio_", self.ratios[0]))

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        outputs, plain, ratio = (
            super().outputs(fitted, request),
            helper(times_total_weight),
            self._ratio(fitted),
        )
        outputs["lam"] = plain(MODEL.alpha_, Y, WEIGHTS, 1 - ratio)
        outputs["l1"] = plain(MODEL.alpha_, Y, WEIGHTS, 2 * ratio)
        outputs["fold_scores"] = helper(negated_by_fold)(MODEL.mse_path_)
        # Whether the top of the grid heeds `positive` has changed from release to release.
        if not np.ndim(self.setting("alphas")) and not self.setting("positive"):
            outputs["grid_top"] = plain(
                helper(first)(MODEL.alphas_), Y, WEIGHTS, 2 * float(self.ratios[0])
            )
        return outputs

    def objective(self, fitted: Any, request: Message) -> Message:
        chosen = {**request, "lam": fitted.alpha_}
        return {"l1": 0.0, **elastic_net_penalties(chosen, self._ratio(fitted))}

    def remarks(self, fitted: Any, request: Message) -> Message:
        grid = elastic_net_candidates(fitted.alphas_, self.ratios, request)
        plan = validation(self.setting("cv"), request, "neg_mean_squared_error", grid)
        return {"accuracy": self.setting("tol"), **plan}


class LassoLars(Estimator):
    """It follows the path to its α, so it has no tolerance."""

    classes = ("sklearn.LassoLars",)
    model = "lasso"
    penalty_forms = ("zero-penalty",)

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        if self.setting("jitter") is not None or self.setting("normalize", False):
            raise ValueError(
                "with jitter or normalize it solves another problem than the one given"
            )

    def objective(self, fitted: Any, request: Message) -> Message:
        return elastic_net_penalties(request, 1.0)


class BayesianRidge(scikit_learn.BayesianRidge):
    """With the updates by which it estimates the noise and the prior."""

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        estimates = {"noise_variance": helper(quotient)(1, MODEL.alpha_)}
        estimates["lam"] = helper(quotient)(MODEL.lambda_, MODEL.alpha_)
        return {**super().outputs(fitted, request), **estimates}

    def remarks(self, fitted: Any, request: Message) -> Message:
        if not (hasattr(fitted, "n_iter_") and "lambda_2" in parameters(type(fitted))):
            return {}
        updates = {
            "steps": fitted.n_iter_,
            "noise_precision": fitted.alpha_init
            or 1 / (np.var(request["y"]) + np.finfo(float).eps),
            "prior_precision": request["lam"],
            "noise_shape": fitted.alpha_1,
            "noise_rate": fitted.alpha_2,
            "prior_shape": fitted.lambda_1,
            "prior_rate": fitted.lambda_2,
        }
        return {"evidence_updates": updates}


def quotient(top: float, bottom: float) -> float:
    return float(top) / float(bottom)
