import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import ElasticNet, Lasso, Ridge
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.model_selection import KFold, cross_val_score

import pyverify
from pyverify import figures


@pytest.fixture(autouse=True)
def in_scratch(root, tmp_path, monkeypatch):
    shutil.copy(root / "examples" / "rents.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYVERIFY_DEBUG", "1")


@pytest.fixture
def frame():
    X = pd.read_csv("rents.csv")
    return X, X.pop("rent")


@pytest.fixture
def fit(cli):
    def fit(*options, data="rents.csv", target="rent"):
        arguments = "fit", data, "--target", target, *options
        text = cli(*arguments)
        assert text.exit_code == 0, text.output
        return json.loads(cli(*arguments, "--json").stdout) | {"text": text.stdout}

    return fit


def coef(result, key="coef"):
    return list(result[key].values())


@pytest.fixture
def prostate(fit, shared):
    """The Elements of Statistical Learning, table 3.3."""
    data = shared / "data" / "prostate.csv"
    return lambda *options: fit("--test-rows", "train=F", *options, data=data, target="lpsa")


def test_the_prostate_example_for_ridge(prostate):
    result = prostate("--prescale", "--df", 5)
    published = [0.420, 0.238, -0.046, 0.162, 0.227, 0.000, 0.040, 0.133]
    assert (result["rows"], result["test"]["rows"]) == (67, 30)
    assert result["lam"] == pytest.approx(24.17643, abs=5e-6)
    assert coef(result, "standardized_coef") == pytest.approx(published, abs=1e-3)
    assert result["standardized_intercept"] == pytest.approx(2.452, abs=5e-4)
    assert result["test"]["mse"] == pytest.approx(0.492, abs=5e-4)
    assert result["certificate"]["digits"] >= 13
    assert all(figure in result["text"] for figure in ("2.452", "0.4196", "0.492"))


def test_the_prostate_example_for_least_squares(prostate):
    test = prostate("--lam", 0)["test"]
    assert (test["mse"], test["standard_error"]) == pytest.approx((0.521, 0.179), abs=5e-4)


@pytest.mark.parametrize("weights", [None, "floor"])
def test_three_ways_to_hold_rows_out(fit, frame, weights):
    X, y = frame
    whole = X.assign(rent=y)
    whole[:45].to_csv("train.csv", index=False)
    whole[45:].iloc[:, ::-1].to_excel("test.xlsx")
    whole.assign(part=np.where(X.index < 45, "fit", "Held")).to_csv("marked.csv", index=False)
    w = X.pop(weights) if weights else pd.Series(1, X.index)
    peer = Ridge(alpha=3).fit(X[:45], y[:45], w[:45])
    predicted = peer.predict(X[45:])
    expected = [f(y[45:], predicted, sample_weight=w[45:]) for f in (mean_squared_error, r2_score)]
    common = "--lam", 3, *(["--weights", weights] if weights else [])
    for result in (
        fit(*common, "--test", "test.xlsx", data="train.csv"),
        fit(*common, "--test-rows", "part=held", data="marked.csv"),
        fit(*common, "--test-fraction", 0.25, "--no-shuffle"),
    ):
        assert coef(result) == pytest.approx(peer.coef_)
        assert result["r2"] == pytest.approx(peer.score(X[:45], y[:45], w[:45]))
        assert [result["test"]["mse"], result["test"]["r2"]] == pytest.approx(expected)


def test_a_random_split_follows_its_seed(fit):
    errors = [
        fit("--test-fraction", 0.3, *seed)["test"] for seed in ([], ["--seed", 0], ["--seed", 1])
    ]
    assert errors[0] == errors[1] != errors[2]


def test_new_rows_are_read_as_the_fitted_ones_were(cli, fit, tmp_path):
    (tmp_path / "d.csv").write_text(
        "town,day,y\nOslo,13/01/1970,1\nBern,03/02/1970,5\nRome,01/01/1970,2\nOslo,05/01/1970,4\n"
    )
    (tmp_path / "new.csv").write_text(
        "Day;remark;Town\n02/01/1970;x;Rome\n;;Oslo\n01/02/1970;;Rome\n"
    )
    options = "--encode", "town", "--lam", 1, "--predict", "new.csv", "--drop-missing"
    result = fit(*options, "--save-predictions", "out.csv", data="d.csv", target="y")
    expected = (
        result["intercept"]
        + result["coef"]["town=Rome"]
        + result["coef"]["day"] * np.array([1, 31])
    )
    assert result["predictions"] == pytest.approx(expected)
    saved = pd.read_csv("out.csv").to_dict("list")
    assert saved == {"row": [2, 4], "prediction": pytest.approx(result["predictions"])}
    for content, message in {
        "day,town\n02/01/1970,Graz\n": "has 'Graz', but the model knows only",
        "day,town\n25569,Oslo\n": "has numbers, but was fitted on dates",
        "day\n02/01/1970\n": "no column 'town'",
    }.items():
        (tmp_path / "new.csv").write_text(content)
        assert message in cli("fit", "d.csv", "--target", "y", *options).stderr


def test_new_rows_of_one_column(fit, tmp_path):
    (tmp_path / "new.csv").write_text("area\n1,5\n2,5\n")
    result = fit("--features", "area", "--predict", "new.csv")
    assert result["predictions"] == pytest.approx(
        result["intercept"] + coef(result) * np.array([1.5, 2.5])
    )


def test_intervals_at_no_penalty_are_those_of_least_squares(fit, frame):
    X, y = sm.add_constant(frame[0]), frame[1]
    peer = sm.OLS(y, X).fit()
    result = fit("--lam", 0, "--intervals", 0.9, "--predict", "rents.csv")
    np.testing.assert_allclose(coef(result["intervals"]), peer.conf_int(0.1)[1:])
    expected = peer.get_prediction(X).conf_int(obs=True, alpha=0.1)
    np.testing.assert_allclose(result["prediction_intervals"], expected)
    assert "not confidence intervals" in result["text"]
    assert fit("--intervals")["intervals"]["level"] == 0.95


def test_prescaling_all_rows_is_standardising_them(fit):
    options = "--lam", 7, "--intervals", "--predict", "rents.csv"
    scaled, plain = (
        fit("--prescale", *options),
        fit("--convention", "sample-standardized", *options),
    )
    for key in ("coef", "intercept", "standardized_coef", "predictions"):
        assert scaled[key] == pytest.approx(plain[key])
    np.testing.assert_allclose(coef(scaled["intervals"]), coef(plain["intervals"]), atol=0.5)
    np.testing.assert_allclose(
        scaled["prediction_intervals"], plain["prediction_intervals"], atol=5
    )


def test_degrees_of_freedom_and_the_one_standard_error_rule(fit, frame):
    assert fit("--df", 3.5)["df"] == pytest.approx(3.5)
    rule = pyverify.select(*frame, method="kfold", folds=10, one_standard_error=True)
    chosen = fit("--one-standard-error", "--folds", 10)["lam"]
    assert chosen == pytest.approx(rule.lam)
    assert chosen > fit("--folds", 10)["lam"]


@pytest.mark.parametrize("convention", ["glmnet", "lm.ridge", "squared,rows"])
def test_a_chosen_lam_is_shown_in_the_convention(fit, convention):
    chosen = fit("--convention", convention)
    again = fit("--convention", convention, "--lam", chosen["convention_lam"])
    assert coef(again) == pytest.approx(coef(chosen), rel=1e-12)


def test_the_lasso_and_the_elastic_net_agree_with_scikit_learn(fit, frame):
    for options, peer in (
        (["lasso"], Lasso(20, tol=1e-14)),
        (["elastic-net", "--l1-ratio", 0.3], ElasticNet(20, l1_ratio=0.3, tol=1e-14)),
    ):
        result = fit("--model", *options, "--lam", 20, "--convention", "scikit-learn")
        assert coef(result) == pytest.approx(peer.fit(*frame).coef_, abs=1e-8)
        assert result["certificate"]["gap"] < 1e-12 * result["certificate"]["objective"]


def test_the_lasso_is_cross_validated(fit, frame):
    result = fit("--model", "lasso", "--no-shuffle")
    peer = Lasso(result["lam"] / (2 * 48), tol=1e-14, max_iter=10**5)
    errors = cross_val_score(peer, *frame, cv=KFold(5), scoring="neg_mean_squared_error")
    assert result["cv_error"] == pytest.approx(-errors.mean())
    assert fit("--model", "lasso", "--no-shuffle", "--one-standard-error")["lam"] > result["lam"]


@pytest.mark.parametrize("scaling", [[], ["--standardize"]])
@pytest.mark.parametrize("model", ["lasso", "elastic-net"])
def test_the_grid_reaches_a_fit_as_good_as_least_squares(fit, model, scaling):
    unpenalised = fit("--lam", 0, "--method", "kfold")["cv_error"]
    assert fit("--model", model, *scaling)["cv_error"] < 1.001 * unpenalised


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_every_model_agrees_with_glmnet(fit):
    script = """d <- read.csv('rents.csv'); for (a in c(0, 1, 0.5)) cat(as.matrix(coef(
        glmnet::glmnet(d[1:5], d$rent, alpha = a, lambda = 30, thresh = 1e-22)))[-1], '\\n')"""
    lines = subprocess.check_output(["Rscript", "-e", script], text=True).splitlines()
    for model, line in zip(("ridge", "lasso", "elastic-net"), lines, strict=True):
        result = fit("--model", model, "--lam", 30, "--convention", "glmnet", "--standardize")
        assert coef(result) == pytest.approx(list(map(float, line.split())), rel=1e-6)


@pytest.mark.parametrize("model", ["ridge", "lasso"])
def test_the_trace_of_a_standardised_fit_is_in_standardised_units(
    cli, fit, frame, monkeypatch, model
):
    drawn, draw = [], figures.ridge_trace
    monkeypatch.setattr(
        figures, "ridge_trace", lambda path, **how: drawn.append((path, draw(path, **how)))
    )
    options = "--standardize", "--model", model
    result = fit(*options)
    assert coef(result, "standardized_coef") == pytest.approx(
        (coef(result) * frame[0].std(ddof=0)).tolist()
    )
    assert cli("fit", "rents.csv", "--target", "rent", *options, "--figures", "out").exit_code == 0
    [(path, axes)] = drawn
    assert path.coefs[path.lams == result["lam"]][0] == pytest.approx(
        coef(result, "standardized_coef")
    )
    assert axes.get_ylabel() == "standardised coefficient"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--lam 0 --df 2", "only one of --lam and --df"),
        ("--seed 0 --no-shuffle", "only one of"),
        ("--method gcv --folds 3", "--folds needs --method kfold"),
        ("--model lasso --intervals", "--intervals is for ridge"),
        ("--model lasso --convention lm.ridge", "choose from scikit-learn"),
        ("--l1-ratio 0.2", "needs --model elastic-net"),
        ("--convention penalized-intercept", "does not penalise an intercept"),
        ("--df 9", "at most 6"),
        ("--test-fraction nan", "--test-fraction must be finite"),
        ("--test-fraction 0.001", "leaves one part empty"),
        ("--test-rows floor", "a column and a value"),
        ("--test-rows floor=99", "but no '99'"),
        ("--predict rents.csv --save-predictions rents.csv", "is an input"),
    ],
)
def test_options_that_cannot_be_followed_are_refused(cli, options, message):
    result = cli("fit", "rents.csv", "--target", "rent", *options.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
