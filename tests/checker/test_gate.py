"""What keeps a regression from passing: promises, requirements, baselines and known findings."""

import json
import time

import numpy as np
import pytest
from hypothesis.database import InMemoryExampleDatabase
from scipy import sparse
from sklearn.linear_model import Ridge

from pyverify import InputError


def ids(result):
    return [finding.id for finding in result.findings]


def notes(result, kind):
    return [note.subject for note in result.notes if note.kind == kind]


@pytest.fixture
def spoiled(textbook):
    """A right function, whose coefficients pass through change(coef, X, weights)."""

    def build(change=lambda coef, X, weights: coef):
        def solver(X, y, lam, weights=None):
            coef, intercept = textbook.qr(X, y, lam, weights)
            return change(coef, X, weights), intercept

        return solver

    return build


def refuse_weights(coef, X, weights):
    if weights is not None:
        raise NotImplementedError("no weights")
    return coef


def times_if_weighted(factor):
    return lambda coef, X, weights: coef if weights is None else coef * factor


def test_an_unintended_error_on_what_the_signature_declares_is_a_finding(check, spoiled):
    solver = spoiled(lambda coef, X, weights: coef if weights is None else weights.no_such_name)
    assert ids(check(solver, "weights")) == ["crash.weights"]


def test_an_unintended_error_on_what_the_tags_declare_is_a_finding(check):
    class Broken(Ridge):
        def fit(self, X, y):
            return super().fit(X.A if sparse.issparse(X) else X, y)

    assert ids(check(Broken, "sparse")) == ["crash.sparse"]
    assert check(Broken, "sparse", options={"solver": "svd"}).ok  # whose tags say dense only


def test_the_tags_of_older_scikit_learns_are_promises_too(check, textbook):
    class OneTarget:
        def __init__(self, alpha=1.0):
            self.alpha = alpha

        def fit(self, X, y):
            self.coef_, self.intercept_ = textbook.qr(X, y.reshape(len(y)), self.alpha)

    class Tagged(OneTarget):
        def _get_tags(self):
            return {"multioutput": True}

    assert check(OneTarget, "many-targets").ok
    assert ids(check(Tagged, "many-targets")) == ["crash.many-targets"]


def test_one_refused_combination_leaves_the_rest_to_be_tried(check):
    class WrongIfSparse(Ridge):
        def fit(self, X, y):
            super().fit(X, y).coef_ *= 10 if sparse.issparse(X) else 1

    result = check(WrongIfSparse, "sparse", "no-intercept", options={"solver": "cholesky"})
    assert ids(result) == ["coef.no-intercept+sparse"]


@pytest.mark.parametrize("what", ["weights", "csr", "per-target", "loo_losses", "no-intercept"])
def test_what_is_required_must_be_there(check, spoiled, what):
    def solver(X, y, lam, weights=None):
        return spoiled(refuse_weights)(np.asarray(X, float), y, lam, weights)

    regimes = ("weights", "sparse", "penalty", "many-targets", "no-intercept")
    result = check(solver, *regimes, require=[what, "penalty", "intercept"])
    assert ids(result) == [f"missing.{what.replace('_', '-')}"]


def test_an_output_that_is_not_judged_is_never_silent(check, textbook):
    def returning(**extra):
        def solver(X, y, lam):
            return {"coef": textbook.qr(X, y, lam, intercept=False)[0], **extra}

        return check(solver)

    misspelt, strange = returning(loo_prediction=0), returning(iterations=3)
    assert (misspelt.verdict, misspelt.ok) == ("not judged", False)
    assert "did you mean loo_predictions" in misspelt.summary
    assert (strange.ok, notes(strange, "not judged")) == (True, ["iterations"])


def test_a_kernel_solver_s_variance_is_judged(check):
    def solver(X, y, lam, X_new, factor=1):
        K, k = X @ X.T + lam * np.eye(len(X)), X_new @ X.T
        variance = lam + np.sum(X_new**2, axis=1) - np.sum(k.T * np.linalg.solve(K, k.T), axis=0)
        spread = {"predictive_variance": factor * variance, "noise_variance": lam}
        return {"dual_coef": np.linalg.solve(K, y), **spread}

    assert check(solver, "wide").ok
    assert ids(check(solver, options={"factor": 1.001})) == ["predictive-variance.ordinary"]


def test_severities_rank_findings_and_set_the_threshold(check, spoiled, textbook):
    def solver(X, y, lam, weights=None):
        coef, intercept = textbook.qr(X, y, lam, weights)
        extreme, wide = np.abs(X).max() < 1e-12, X.shape[1] >= len(X)
        return coef * (2 if extreme or weights is not None else 1 + 1e-10 * wide), intercept

    result = check(solver, "wide", "units", "weights")
    ranked = [(finding.id, finding.severity) for finding in result.findings]
    assert ranked == [("coef.weights", "critical"), ("coef.units", "high"), ("coef.wide", "low")]
    assert result.findings[0].remedies == ("without weights",)
    assert 1e-15 < np.abs(result.findings[1].problem.X).max() < 1e-12  # the mildest that fails
    assert check(solver, "wide", fail_on="medium").ok
    assert not check(solver, "units", fail_on="high").ok


def test_what_a_tighter_tolerance_mends_ranks_lower(check):
    (finding,) = check(Ridge, "column-scales", options={"solver": "sparse_cg"}).findings
    assert (finding.severity, finding.mended_by_tolerance) == ("high", True)
    assert finding.remedies == ("after scaling the columns alike", "with a tighter tol")


def test_a_known_loss_of_digits_hides_no_nan(check, spoiled):
    solver = spoiled(times_if_weighted(np.nan))
    (finding,) = check(solver, "weights", known={"coef.weights": "loses digits"}).findings
    assert "NaN" in finding.not_accepted
    assert check(solver, "weights", known={"coef.weights": "gives NaN; reported"}).ok


def test_a_baseline_accepts_the_same_and_no_more(check, spoiled, tmp_path):
    path, slight = tmp_path / "baseline.json", times_if_weighted(1 + 1e-11)

    def against(change, **settings):
        return check(spoiled(change), "weights", "wide", baseline=path, **settings)

    assert not check(spoiled(slight), "weights", "wide", save_baseline=path).ok
    saved = json.loads(path.read_text())
    assert (saved["version"], saved["findings"][0]["id"]) == (1, "coef.weights")
    assert against(slight).ok
    assert against(slight, seed=5).ok
    for factor in 1 + 1e-8, 2, np.nan:
        (finding,) = against(times_if_weighted(factor)).findings
        assert "worse" in finding.not_accepted
    assert ids(against(refuse_weights)) == ["missing.weights"]
    also_wide = against(lambda coef, X, w: slight(coef, X, w) * (1 + (X.shape[1] > len(X))))
    assert "coef.wide" in ids(also_wide)
    mended = against(times_if_weighted(1))
    assert (mended.ok, notes(mended, "mended")) == (True, ["coef.weights"])


def test_a_baseline_tells_what_was_always_refused_from_what_is_lost(check, textbook, tmp_path):
    def solver(X, y, lam, weights=None, limit=np.inf, outputs=2):
        if (weights is not None and X.shape[1] >= len(X)) or max(abs(X).max(), max(abs(y))) > limit:
            raise ValueError("this is not supported")
        return textbook.qr(X, y, lam, weights)[slice(2) if outputs == 2 else 0]

    def run(**settings):
        return check(solver, "weights", "wide", "offset", **settings)

    assert run(save_baseline=(path := tmp_path / "baseline.json")).ok
    assert run(baseline=path).ok
    assert ids(run(require="weights")) == ["missing.weights"]
    assert ids(run(baseline=path, options={"limit": 100})) == ["missing.offset"]
    assert "missing.intercept" in ids(run(baseline=path, options={"outputs": 1}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "other file"),
        ({"findings": [{}]}, "missing"),
        ({"findings": 3}, "cannot read"),
        ({"model": "lasso"}, "for lasso"),
    ],
)
def test_a_baseline_that_does_not_fit_is_refused(check, spoiled, tmp_path, change, message):
    empty = {"format": "pyverify baseline", "version": 1, "model": "ridge", "capabilities": []}
    (path := tmp_path / "baseline.json").write_text(json.dumps({**empty, "findings": [], **change}))
    with pytest.raises(InputError, match=message):
        check(spoiled(), baseline=path)


def test_own_data_are_shrunk_and_a_database_replays_them(check, spoiled):
    data = np.random.default_rng(0).normal(size=(300, 6)).round(2)
    data[170, 2] = 7.77
    solver = spoiled(lambda coef, X, weights: coef * (1 + (X == 7.77).any()))
    database = InMemoryExampleDatabase()
    assert check(solver, database=database).ok
    own = (data[:, :5], data[:, 5])
    (finding,) = check(solver, data=own, database=database).findings
    assert (finding.id, finding.problem.X.shape) == ("coef.ordinary", (2, 1))
    assert ids(check(solver, database=database)) == ["coef.ordinary"]
    assert check(spoiled(), database=database).ok
    assert not any(database.data.values())  # what is mended is forgotten


def test_own_data_that_cannot_be_tried_are_no_pass(check, spoiled):
    result = check(spoiled(), data=(1e9 * np.eye(3), np.arange(3)), magnitudes=(0.1, 100))
    assert result.verdict == "not judged"
    with pytest.raises(InputError, match="limited"):
        check(spoiled(), data=(np.zeros((2, 101)), np.zeros(2)))


def test_a_time_limit_ends_the_run_with_what_it_has(check, spoiled):
    def slow(coef, X, weights):
        time.sleep(0 if weights is None else 600)
        return coef

    result = check(spoiled(slow), "weights", time_limit=3, timeout=500)
    assert (result.verdict, result.findings) == ("not judged", ())
    assert "time limit" in result.summary


def test_ctrl_c_gives_the_findings_so_far(check, spoiled):
    def interrupt(stage, done, total):
        if done == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        check(spoiled(times_if_weighted(2)), "weights", progress=interrupt)
    assert ids(caught.value.result) == ["coef.weights"]
    assert "interrupted" in caught.value.result.summary
