"""The models beyond ridge regression: right solvers, planted faults and libraries."""

import importlib
import json
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import nnls
from sklearn import linear_model
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.model_selection import KFold, ShuffleSplit

from pyverify import PyverifyError
from pyverify.checker import MODELS, REGIMES, Problem
from pyverify.checker.answers import Answer
from pyverify.checker.budget import Standard
from pyverify.checker.driver.folds import folds_of
from pyverify.checker.driver.libraries import objective_of

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parents[2] / "examples" / "faults")
    family, planted = map(importlib.import_module, ("family", "family_planted"))

OWN_REGIMES = ("many-classes", "separable", "large-counts", "row-offsets", "labels")
# One of each kind of comparison; benchmarks/family_campaign.py runs them all.
FAULTS = {
    "logistic_mean_loss": "convention.rows",
    "logistic_penalised_intercept": "convention.penalized-intercept",
    "logistic_missed_tolerance": "coef.ordinary",
    "logistic_single_precision": "coef.ordinary",
    "logistic_one_against_the_rest": "coef.many-classes",
    "LogisticUnweightedClasses": "coef.class-weights",
    "poisson_exposure_for_offset": "coef.row-offsets",
    "poisson_predicts_the_logarithm": "predictions.ordinary",
    "nonnegative_by_clipping": "optimality.ordinary",
    "nonnegative_unconstrained": "model.ridge",
    "gp_variance_with_noise": "predictive-variance.ordinary",
    "gp_likelihood_without_its_constant": "log-marginal-likelihood.ordinary",
    "classifier_unsigned_codes": "coef.labels",
    "classifier_threshold_at_a_half": "predicted-classes.ordinary",
    "k_fold_centred_on_all_rows": "fold-scores.ordinary",
    "k_fold_worst_candidate": "choice.ordinary",
    "k_fold_best_score_of_one_fold": "best-score.ordinary",
}


def judged(result):
    return {comparison.quantity for trial in result.trials for comparison in trial.comparisons}


@pytest.mark.parametrize("model", family.RIGHT)
def test_a_right_solver_passes(check, model):
    result = check(family.RIGHT[model][0], *OWN_REGIMES, model=model)
    assert result.ok, result
    assert sum(trial.status == "passed" for trial in result.trials) > 20


@pytest.mark.parametrize(
    ("solver", "model"), [(family.logistic_damped, "logistic"), (family.poisson_damped, "poisson")]
)
def test_a_line_search_and_centring_are_faults_only_by_the_strict_standard(check, solver, model):
    result = check(solver, "outlier", "penalty", model=model)
    assert result.ok, result
    assert not check(solver, "outlier", "penalty", model=model, strict=True).ok


@pytest.mark.parametrize(("name", "id"), FAULTS.items())
def test_a_planted_fault_is_found(check, name, id):
    solver, model, regimes = planted.PLANTED[name]
    assert [finding.id for finding in check(solver, *regimes, model=model).findings] == [id]


KERNEL = 2 * kernels.Matern(3.0, nu=2.5) + kernels.WhiteKernel(0.5) + kernels.DotProduct(2.0)
LIBRARIES = [
    (linear_model.LogisticRegression(solver="newton-cholesky"), "logistic", "predicted_classes"),
    (linear_model.LogisticRegression(solver="liblinear", intercept_scaling=3), "logistic", "coef"),
    (linear_model.PoissonRegressor(solver="newton-cholesky"), "poisson", "predictions"),
    (linear_model.RidgeClassifier(), "ridge-classifier", "predicted_classes"),
    (linear_model.RidgeClassifierCV(), "ridge-classifier", "best_score"),
    (linear_model.RidgeCV(cv=2), "ridge", "choice"),
    (linear_model.RidgeCV(scoring="r2"), "ridge", "best_score"),
    (linear_model.LinearRegression(positive=True), "nonnegative", "optimality"),
    (linear_model.BayesianRidge(), "ridge", "evidence"),
    (nnls, "nonnegative", "optimality"),
    (
        GaussianProcessRegressor(KERNEL, optimizer=None, normalize_y=True),
        "gaussian-process",
        "log_marginal_likelihood",
    ),
]


@pytest.mark.parametrize(("solver", "model", "quantity"), LIBRARIES)
def test_a_library_is_judged_for_its_own_model(check, solver, model, quantity):
    result = check(solver, "many-classes", "class-weights", "labels")
    assert result.ok, result
    assert result.model == model
    assert quantity in judged(result)


def test_statsmodels_takes_its_family_from_the_model(check):
    assert check(sm.GLM, "row-offsets", model="poisson", penalty="none").ok
    with pytest.raises(PyverifyError, match="--model logistic"):
        check(sm.GLM)


class CovarianceInNormalisedUnits(GaussianProcessRegressor):
    def predict(self, X, return_std=False, return_cov=False):
        found = super().predict(X, return_std, return_cov)
        return (found[0], found[1] / self._y_train_std**2) if return_cov else found


class DeviationOfTheFirstTarget(GaussianProcessRegressor):
    def predict(self, X, return_std=False, return_cov=False):
        found = super().predict(X, return_std, return_cov)
        if return_std and found[1].ndim == 2:
            found[1][:] = found[1][:, :1]
        return found


class BroadcastsTheUnits(GaussianProcessRegressor):
    def predict(self, X, return_std=False, return_cov=False):
        found = super().predict(X, return_std, return_cov)
        return (found[0], found[1].T * self._y_train_std) if found[0].ndim == 2 else found


class DividesByNoDeviation(GaussianProcessRegressor):
    def fit(self, X, y):
        super().fit(X, y)
        self.alpha_ = np.where(np.ptp(y, axis=0), self.alpha_, np.nan)
        return self


@pytest.mark.parametrize(
    ("solver", "ids"),
    [
        (GaussianProcessRegressor, []),
        (CovarianceInNormalisedUnits, ["predictive-covariance.ordinary"]),
        (DeviationOfTheFirstTarget, ["predictive-variance.many-targets"]),
        (BroadcastsTheUnits, ["crash.many-targets", "predictive-variance.many-targets"]),
        (DividesByNoDeviation, ["predictions.degenerate"]),
    ],
)
def test_a_gaussian_process_that_normalises_y(check, solver, ids):
    options = {"normalize_y": True, "optimizer": None}
    result = check(solver, "many-targets", "degenerate", options=options)
    assert [finding.id for finding in result.findings] == ids


@pytest.mark.parametrize("scales", [[1.0, 2], [1.0, 2, 3, 4]])
def test_a_kernel_with_a_length_scale_for_each_column_gets_that_many(check, scales):
    solver = GaussianProcessRegressor(2 * kernels.RBF(scales, "fixed"), optimizer=None)
    result = check(solver, "wide", "degenerate")
    assert result.ok, result
    assert {trial.problem.X.shape[1] for trial in result.trials} == {len(scales)}


class OneProbabilityTwice(linear_model.LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, [1, 1]]


def test_both_classes_probabilities_are_judged(check):
    result = check(OneProbabilityTwice, options={"solver": "newton-cholesky"})
    assert [finding.id for finding in result.findings] == ["predictions.ordinary"]


class GridTooLow(linear_model.LassoCV):
    def fit(self, X, y):
        super().fit(X, y)
        self.alphas_ = self.alphas_ * np.append(0.9, np.ones(len(self.alphas_) - 1))
        return self


def test_the_top_of_a_lasso_grid_is_judged(check):
    options = {"cv": 2, "alphas": 4}
    right = check(linear_model.LassoCV, options=options)
    assert right.ok, right
    assert {"grid_top", "fold_scores", "choice"} <= judged(right)
    assert check(GridTooLow, options=options).findings[0].id == "grid-top.ordinary"


@pytest.mark.parametrize("splitter", [ShuffleSplit(2, random_state=0), KFold(2, shuffle=True)])
@pytest.mark.parametrize(
    "name", ["sklearn.linear_model:RidgeCV", "glum:GeneralizedLinearRegressorCV"]
)
def test_splits_that_are_no_steady_folds_leave_the_choice_unjudged(check, name, splitter):
    module, estimator = name.split(":")
    result = check(getattr(pytest.importorskip(module), estimator)(cv=splitter))
    assert result.ok, result
    assert "coef" in judged(result)
    assert "not judged: the scores of this scorer or splitter" in str(result)


@pytest.mark.parametrize("l1", [0.0, 30.0])
def test_a_large_nonnegative_fit_is_started_at_the_right_signs(l1):
    rng = np.random.default_rng(0)
    problem = Problem(rng.integers(-5, 6, (80, 20)) * 1.0, rng.integers(-5, 6, 80) * 1.0, 2.0)
    answer = Answer({"coef": np.ones((20, 1))}, {"l1": l1, "lam": np.array(2.0)})
    reference = MODELS["nonnegative"].reference(problem, answer, Standard())
    best = reference.minimiser().coef
    assert 0 < np.count_nonzero(best) < 20
    assert reference._start() == pytest.approx(best, abs=1e-12)


def test_shuffles_that_agree_by_chance_are_no_steady_folds():
    request = {"y": [0.0, 1, 2, 3]}
    assert all(folds_of(KFold(2, shuffle=True), request) is None for _ in range(100))
    assert sorted(folds_of(KFold(2, shuffle=True, random_state=0), request)) == [0, 0, 1, 1]
    assert list(folds_of(KFold(2), request)) == [0, 0, 1, 1]


class WeightsAsPrecisions(linear_model.BayesianRidge):
    def fit(self, X, y, sample_weight=None):
        if sample_weight is None:
            return super().fit(X, y)
        root = np.sqrt(sample_weight)
        return super().fit(X * root[:, None], y * root)


def test_weights_must_equal_repeated_rows_in_the_evidence(check):
    result = check(WeightsAsPrecisions, "weights", options={"fit_intercept": False})
    assert [finding.id for finding in result.findings] == ["evidence.weights"]


def test_a_wrong_variance_does_not_hide_wrong_evidence(check):
    class Both(WeightsAsPrecisions):
        def predict(self, X, return_std=False):
            found = super().predict(X, return_std)
            return (found[0], 2 * found[1]) if return_std else found

    result = check(Both, "weights", options={"fit_intercept": False})
    assert {f.id for f in result.findings} == {"evidence.weights", "predictive-variance.ordinary"}


@pytest.mark.parametrize(
    ("model", "y", "lam", "weights"),
    [
        ("logistic", [1, 1, 1, 1], 1, None),
        ("logistic", [0, 1, 0, 1], 1, [0, 1, 0, 1]),
        ("logistic", [0, 0, 1, 1], 0, None),
        ("logistic", [0, 1, 0, 2], 0, None),
        ("poisson", [0, 0, 0, 0], 1, None),
        ("poisson", [0, 0, 0, 5], 0, None),
    ],
)
def test_no_problem_without_a_minimiser_is_posed(model, y, lam, weights):
    X, y, weights = np.arange(4.0)[:, None], np.array(y, float), weights and np.array(weights)
    response = MODELS[model].response
    assert MODELS[model].pose(Problem(X, y, lam, weights, response=response)) is None
    overlapping = Problem(X, np.array([0.0, 1, 0, 1]), lam, response=response)
    assert MODELS[model].pose(overlapping) is overlapping


def test_the_objective_of_a_fitted_classifier():
    X, y = [[0], [1], [2], [4]], ["no", "yes", "no", "no"]
    fitted = linear_model.LogisticRegression(C=4, class_weight={"yes": 3}).fit(X, y)
    objective = objective_of(fitted, y)
    assert (objective["model"], objective["lam"]) == ("logistic", 0.25)
    assert objective["class_weights"] == [1, 3]
    with pytest.raises(ValueError, match="L1"):
        objective_of(linear_model.LogisticRegression(l1_ratio=1, solver="liblinear").fit(X, y), y)


def only(*regimes):
    return "--skip", ",".join(set(REGIMES) - {"ordinary", *regimes})


@pytest.mark.parametrize("name", ["classifier_unsigned_codes", "poisson_exposure_for_offset"])
def test_a_script_has_the_labels_and_offsets(cli, tmp_path, monkeypatch, name):
    _, model, regimes = planted.PLANTED[name]
    cli(
        "check", f"{planted.__file__}:{name}", "--model", model, *only(*regimes), "--save", tmp_path
    )
    (script,) = tmp_path.glob("*.py")
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(AssertionError):
        runpy.run_path(str(script))


@pytest.mark.parametrize(
    ("model", "regime"), [("logistic", "many-classes"), ("poisson", "row-offsets")]
)
def test_glmnet(cli, root, model, regime):
    probe = ["Rscript", "-e", "find.package(c('jsonlite', 'glmnet'))"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("R with glmnet and jsonlite is not installed")
    command = shlex.join(["Rscript", f"{root}/examples/r/glmnet_glm.R"])
    regimes = only(regime)
    report = json.loads(
        cli("check", "--command", command, "--model", model, *regimes, "--json").stdout
    )
    assert report["ok"], report["findings"]
    assert report["trials"] > 10


def test_a_first_answer_that_is_square_is_read_the_right_way_round(check):
    """This solver's least size gives its first problem with four classes four columns."""
    result = check(linear_model.LogisticRegressionCV, "many-classes", options={"cv": 2})
    first = next(trial.problem for trial in result.trials if trial.problem.Y.shape[1] > 1)
    assert first.X.shape[1] == first.Y.shape[1]
    assert result.ok, result
