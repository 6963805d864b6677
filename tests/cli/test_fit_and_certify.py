import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge, RidgeCV

import pyverify


@pytest.fixture
def rents(root, tmp_path):
    return shutil.copy(root / "examples" / "rents.csv", tmp_path / "rents.csv")


@pytest.fixture
def frame(rents):
    X = pd.read_csv(rents)
    return X, X.pop("rent")


@pytest.fixture
def fit(cli, rents):
    return lambda *options: cli("fit", rents, "--target", "rent", *options)


@pytest.fixture
def certify(cli, rents, tmp_path):
    def certify(coefficients, *options, data=rents):
        pd.Series(coefficients).to_csv(tmp_path / "coef.csv")
        return cli("certify", data, "--target", "rent", "--coef", tmp_path / "coef.csv", *options)

    return certify


def named(model):
    return dict(zip(model.feature_names_in_, model.coef_, strict=True), intercept=model.intercept_)


def test_fit_agrees_with_scikit_learn(fit, frame):
    X, y = frame
    weights = X.pop("floor")
    result = json.loads(fit("--lam", 3, "--weights", "floor", "--json").stdout)
    expected = named(Ridge(alpha=3).fit(X, y, sample_weight=weights))
    assert dict(result["coef"], intercept=result["intercept"]) == pytest.approx(expected, rel=1e-10)
    assert result["certificate"]["digits"] >= 13


def test_fit_chooses_lam_by_leave_one_out(fit, frame):
    result = json.loads(fit("--json").stdout)
    peer = RidgeCV(alphas=result["lam"] * np.array([0.2, 1, 5])).fit(*frame)
    assert (result["lam"], result["cv_error"]) == pytest.approx((peer.alpha_, -peer.best_score_))


def test_fit_prints_what_it_solved_and_keeps_names_as_text(cli, tmp_path):
    (tmp_path / "d.csv").write_text("[red]x[/red],y\n2,4\n1,1\n")
    result = cli("fit", tmp_path / "d.csv", "--target", "y", "--lam", 1, "--no-intercept")
    assert "Σ (yᵢ − xᵢβ)² + λ‖β‖²" in result.stdout
    assert ["[red]x[/red]", "1.5", "16", "0.75"] in map(str.split, result.stdout.splitlines())


@pytest.mark.parametrize("options", [(), ("--no-intercept",), ("--standardize",)])
def test_certify_reads_what_fit_wrote(cli, fit, rents, tmp_path, options):
    (tmp_path / "fit.json").write_text(fit("--lam", 2, "--json", *options).stdout)
    arguments = ("--target", "rent", "--lam", 2, "--coef", tmp_path / "fit.json", "--digits", 12)
    assert cli("certify", rents, *arguments, *options).exit_code == 0


def test_certify_fails_a_wrong_slope_or_intercept(certify, frame):
    right = named(Ridge(alpha=5).fit(*frame))
    assert certify(right, "--lam", 5, "--digits", 9).exit_code == 0
    result = certify(right | {"area": right["area"] + 0.01}, "--lam", 5, "--digits", 9, "--json")
    bounds = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (bounds["lower"], bounds["upper"]) == pytest.approx((0.01, 0.01))
    assert certify(right | {"intercept": 0.0}, "--lam", 5).exit_code == 1


def test_an_intercept_that_is_rounding_noise_is_no_failure(certify, frame, tmp_path):
    X, y = (values - values.mean() for values in frame)
    X.assign(rent=y).to_csv(tmp_path / "centred.csv", index=False)
    model = named(Ridge(alpha=5).fit(X, y))
    assert certify(model, "--lam", 5, "--digits", 9, data=tmp_path / "centred.csv").exit_code == 0


def test_statsmodels_needs_its_convention(certify, frame):
    X, y = sm.add_constant(frame[0]), frame[1]
    params = sm.OLS(y, X).fit_regularized(alpha=0.5, L1_wt=0).params
    coefficients = dict(zip(X, params, strict=True))
    assert certify(coefficients, "--lam", 0.5).exit_code == 1
    declared = ("--convention", "statsmodels,penalized-intercept", "--digits", 9)
    assert certify(coefficients, "--lam", 0.5, *declared).exit_code == 0


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("MASS::lm.ridge(rent ~ ., d, lambda = 20)", ["lm.ridge"]),
        (
            "glmnet::glmnet(d[1:5], d$rent, alpha = 0, lambda = 20, thresh = 1e-22)",
            ["glmnet", "--standardize"],
        ),
    ],
    ids=["lm.ridge", "glmnet"],
)
def test_certify_takes_what_r_writes(cli, rents, tmp_path, model, options):
    script = f"d <- read.csv('rents.csv'); write.csv(as.matrix(coef({model})), 'r.csv')"
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    arguments = ("--target", "rent", "--lam", 20, "--coef", tmp_path / "r.csv", "--digits", 7)
    assert cli("certify", rents, *arguments, "--convention", *options).exit_code == 0
    assert cli("certify", rents, *arguments).exit_code == 1


def test_fit_saves_figures_and_a_certificate_that_lean_accepts(fit, tmp_path, needs_lean):
    assert fit("--figures", tmp_path / "figures", "--save", tmp_path / "fit.cert").exit_code == 0
    saved = sorted(path.name for path in (tmp_path / "figures").iterdir())
    assert saved == ["cross-validation.png", "ridge-trace.png"]
    assert pyverify.recheck(tmp_path / "fit.cert").accepted


def test_an_output_never_replaces_an_input(fit, rents, tmp_path):
    before = rents.read_bytes()
    (tmp_path / "link.csv").symlink_to(rents)
    for name in (rents, tmp_path / "link.csv"):
        result = fit("--save", name)
        assert (result.exit_code, rents.read_bytes()) == (2, before)
        assert "is an input" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--lam", -1), "--lam"), (("--lam", "nan"), "--lam"), (("--weights", "size"), "'size'")],
)
def test_a_mistake_exits_2_with_nothing_on_standard_output(fit, options, message):
    result = fit(*options, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_fit_with_no_unique_answer_is_judged_by_its_predictions(certify, tmp_path):
    (tmp_path / "twins.csv").write_text("a,b,rent\n1,1,2\n2,2,4\n3,3,7\n")
    result = certify({"a": 1, "b": 1}, "--lam", 0, data=tmp_path / "twins.csv")
    assert result.exit_code == 1
    assert "not unique" in result.stdout
    assert certify({"a": 1, "b": 17 / 14}, "--lam", 0, data=tmp_path / "twins.csv").exit_code == 0


def test_ctrl_c_leaves_the_old_output_whole(fit, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "fit.cert").write_text("old")
    monkeypatch.setattr("pathlib.Path.replace", interrupt)
    assert fit("--save", tmp_path / "fit.cert").exit_code == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fit.cert", "rents.csv"]
    assert (tmp_path / "fit.cert").read_text() == "old"


def test_k_fold_shuffles_unless_told_not_to(fit, frame):
    def score(*options):
        return json.loads(fit("--lam", 50, "--json", *options).stdout)["cv_error"]

    def expected(**how):
        return pytest.approx(pyverify.select(*frame, [50], method="kfold", **how).score)

    assert score("--method", "kfold") == expected(seed=0)
    assert score("--folds", 3, "--seed", 7) == expected(folds=3, seed=7)
    assert score("--no-shuffle") == expected(seed=None) != score("--folds", 5)


def test_fit_says_which_edge_of_the_grid(cli, tmp_path):
    (tmp_path / "line.csv").write_text("x,y\n1,2\n3,6\n4,8\n7,14\n")
    assert "at the smallest λ" in cli("fit", tmp_path / "line.csv", "--target", "y").stdout


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lam", [0, 1e308])
def test_extreme_penalties_cause_no_warning(cli, certify, tmp_path, monkeypatch, lam):
    monkeypatch.setenv("PYVERIFY_DEBUG", "1")
    twins = tmp_path / "twins.csv"
    twins.write_text("a,b,rent\n1,1,2\n2,2,4\n3,3,7\n")
    assert cli("fit", twins, "--target", "rent", "--lam", lam, "--figures", tmp_path).exit_code == 0
    assert certify({"a": 1, "b": 1}, "--lam", lam, data=twins).exit_code == 1
