"""`certify` and `recheck`: one verdict in any units, and what explains a wrong one."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import linear_model

import pyverify
from pyverify.certificates import lean_is_available
from pyverify.certificates.description import Description
from pyverify.certificates.rounding import supported
from pyverify.cli import main

N, NAMES = 300, list("abcdef")
RNG = np.random.default_rng(0)
UNITS = np.array([1, 1e3, 0.1, 20, 1, 3e4])
X = (RNG.standard_normal((N, 6)) + RNG.standard_normal((N, 1)) + 2) * UNITS
Y = X @ (np.array([3, -2, 1, 0.5, 0, 2]) / UNITS) + 2 * RNG.standard_normal(N)
W = RNG.uniform(0.1, 3, N)
needs_lean = pytest.mark.skipif(not lean_is_available(), reason="needs Lean")


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    return result.exit_code, result.output


@pytest.fixture
def certify(tmp_path):
    def certify(coef, intercept, options="", X=X, y=Y, as_json=True):
        weights = {"w": W} if "--weights" in options else {}
        pd.DataFrame(X, columns=NAMES).assign(y=y, **weights).to_csv(
            tmp_path / "d.csv", index=False
        )
        named = dict(zip(NAMES, np.ravel(coef).tolist(), strict=True))
        named |= {} if intercept is None else {"(Intercept)": float(np.ravel(intercept)[0])}
        (tmp_path / "c.json").write_text(json.dumps(named))
        files = tmp_path / "d.csv", "--target", "y", "--coef", tmp_path / "c.json"
        status, output = run("certify", *files, *options.split(), *["--json"] * as_json)
        return status, json.loads(output) if as_json else output

    return certify


def printed(values, digits=6):
    return np.array([float(f"{value:.{digits}g}") for value in np.ravel(values)])


def solved(lam, X=X, **options):
    fit = pyverify.fit(X, Y, lam, **options)
    return printed(fit.coef), printed(fit.intercept)


def test_a_flipped_sign_in_large_units_is_wrong_and_is_not_explained_away(certify):
    coef, intercept = solved(1.0)
    status, output = certify(coef * [1, 1, 1, 1, 1, -1], intercept, "--lam 1", as_json=False)
    assert status == 1
    assert "No explanation was found" in output
    assert output.splitlines()[-1].startswith("The fit is wrong, with 0 digits right")
    assert "worst coefficient is f" in output
    assert f"prediction is {abs(2 * coef[5] * X[:, 5]).max():.3g}" in output


@pytest.mark.parametrize("error", [0, 3e-5, 3e-2])
def test_rescaling_a_column_changes_nothing(certify, error):
    found = []
    for scale in (np.ones(6), np.array([1e-9, 7, 1, 1e11, 1, 1e-3])):
        fit = pyverify.fit(X * scale, Y, 30.0, standardize=True)
        coef = fit.coef * (1 + np.array([0, 0, 0, error + 3e-9, 0, 0]))
        status, report = certify(coef, fit.intercept, "--lam 30 --standardize", X * scale)
        found.append((status, report["digits"], report["worst"]))
    assert found[0] == found[1]
    assert found[0][::2] == (int(error > 1e-3), "d")


def test_six_digits_pass_however_large_the_means_but_a_harmful_intercept_does_not(certify):
    far = X + 1e7 * np.eye(6)[0]
    assert certify(*solved(1.0, far), "--lam 1", far)[0] == 0
    fit = pyverify.fit(far, Y, 1.0)
    assert certify(fit.coef, fit.intercept + 10, "--lam 1", far)[0] == 1


GLMNET = N * 5 / Y.std()
STANDARD = ["standardized"]


@pytest.mark.parametrize(
    ("fitted", "options", "lam", "convention", "words"),
    [
        ({"lam": 25.0}, "--lam 40", 25, [], "ridge at λ = 25"),
        ({"lam": 5.0 * N}, "--lam 5", 5, ["total-weight"], "statsmodels"),
        ({"lam": 50.0}, "--lam 0.01", 0.01, ["half", "reciprocal"], "C = 0.01"),
        ({"lam": 0.0}, "--lam 40", 0, [], "least squares"),
        ({"lam": 40.0}, "--lam 40 --weights w", 40, [], "weights ignored"),
        (
            {"lam": GLMNET, "standardize": True},
            "--lam 5",
            5,
            ["total-weight", *STANDARD, "y-deviation"],
            "glmnet",
        ),
        (
            {"lam": GLMNET, "standardize": True},
            "--lam 8 --convention glmnet --standardize",
            5,
            ["total-weight", *STANDARD, "y-deviation"],
            "λ = 5",
        ),
        (
            {"lam": 40 * N / (N - 1), "standardize": True},
            "--lam 40",
            40,
            ["sample-standardized"],
            "MATLAB",
        ),
        ({"lam": 40.0, "intercept": False}, "--lam 40", 40, [], "no intercept"),
    ],
)
def test_what_a_wrong_fit_does_solve(certify, fitted, options, lam, convention, words):
    status, report = certify(*solved(**fitted), options)
    best = report["explanations"][0]
    assert (status, best["lam"], best["convention"]) == (1, lam, convention)
    assert words in best["text"]
    assert best["digits"] >= 5


def test_a_lasso_with_no_negative_coefficient_is_not_said_to_be_constrained(certify):
    scaled = X / UNITS
    y = Y + 2.5 * scaled[:, 1] - scaled[:, 4] / 4
    fit = linear_model.Lasso(0.5, tol=1e-12).fit(scaled, y)
    assert fit.coef_.min() == 0
    _, report = certify(printed(fit.coef_), fit.intercept_, "--lam 0.5", scaled, y)
    assert [found["model"] for found in report["explanations"]] == ["lasso"]


def test_a_penalised_intercept_scaled_units_and_other_units_are_found(certify):
    whole = pyverify.fit(np.column_stack([X, np.ones(N)]), Y, 40.0, intercept=False).coef
    scaled = pyverify.fit((X - X.mean(0)) / X.std(0), Y, 40.0)
    for coef, intercept, words in [
        (whole[:-1], whole[-1], "a penalised intercept"),
        (scaled.coef, scaled.intercept, "scaled units"),
        (scaled.coef, None, "scaled units"),
        (*solved(40.0, X * [100, 1, 1, 1, 1, 1]), "a multiplied by 100"),
        (np.round(solved(40.0)[0], 2), np.round(solved(40.0)[1], 2), "rounded to 2 decimals"),
    ]:
        status, report = certify(coef, intercept, "--lam 40")
        assert (status, report["explanations"][0]["lam"]) == (1, 40)
        assert words in report["explanations"][0]["text"]


def test_a_lasso_is_no_ridge_fit(certify):
    lasso = linear_model.Lasso(0.3, tol=1e-13, max_iter=10_000).fit(X, Y)
    status, report = certify(lasso.coef_, lasso.intercept_, "--lam 0.3")
    best = report["explanations"][0]
    assert (status, best["model"], best["lam"]) == (1, "lasso", 0.3)
    again = f"--model lasso --lam 0.3 --convention {','.join(best['convention'])}"
    assert certify(lasso.coef_, lasso.intercept_, again)[0] == 0
    assert certify(lasso.coef_, lasso.intercept_, "--model ridge")[0] == 1


def test_each_model_in_its_librarys_convention(certify):
    Z, tight = X / UNITS, {"tol": 1e-12, "max_iter": 10_000}
    newton = {"solver": "newton-cholesky", **tight}
    for model, name, y in [
        (linear_model.ElasticNet(0.3, **tight), "elastic-net", Y),
        (linear_model.LogisticRegression(C=0.3, **newton), "logistic", (Y > 9) * 1),
        (linear_model.PoissonRegressor(alpha=0.3, **newton), "poisson", abs(Y).round()),
    ]:
        fit, options = model.fit(Z, y), f"--model {name} --convention scikit-learn"
        assert certify(fit.coef_, fit.intercept_, f"{options} --lam 0.3", Z, y)[0] == 0
        status, report = certify(fit.coef_, fit.intercept_, f"{options} --lam 0.7", Z, y)
        assert (status, report["explanations"][0]["lam"]) == (1, pytest.approx(0.3))


def test_with_no_lam_it_is_found_or_the_fit_fails(certify):
    status, report = certify(*solved(37.0))
    assert (status, report["lam"]) == (0, 37)
    assert certify(*solved(GLMNET, standardize=True))[1]["explanations"][0]["lam"] == 5
    coef, intercept = solved(37.0)
    status, report = certify(coef * [1, -1, 1, 1, 1, 1], intercept)
    assert (status, report["explanations"]) == (1, [])


def test_noise_is_never_explained(certify):
    coef, intercept = solved(37.0)
    for seed in range(6):
        noise = 1 + 0.1 * np.random.default_rng(seed).standard_normal(6)
        assert certify(coef * noise, intercept, "--lam 37")[1]["explanations"] == []


@needs_lean
@pytest.mark.parametrize(
    ("options", "status"),
    [("37", 0), ("3700", 1), ("37 --digits 9", 1), ("37 --convention penalized-intercept", 1)],
)
def test_recheck_gives_the_same_verdict(certify, tmp_path, options, status):
    saved = tmp_path / "fit.cert"
    found, report = certify(*solved(37.0), f"--lam {options} --save {saved}")
    again, output = run("recheck", saved, "--data", tmp_path / "d.csv")
    assert found == again == status
    assert output.startswith("The file is sound")
    assert "It is about" in output
    assert output.splitlines()[-1] == report["summary"]


@needs_lean
def test_a_certificate_knows_its_data(tmp_path):
    frame = pd.DataFrame({"x": X[:30, 0], "data": ["u", "penalties", "é"] * 10, "y": Y[:30]})
    frame.loc[4, "x"] = np.nan
    data, saved = tmp_path / "d.csv", tmp_path / "fit.cert"
    frame.to_csv(data, index=False)
    options = f"--target y --lam 1 --encode data --drop-missing --save {saved}"
    assert run("fit", data, *options.split())[0] == 0
    described = pyverify.recheck(saved).description
    assert (described.target, len(described.encoding), len(described.dropped_rows)) == ("y", 3, 1)
    for other, status in [
        (frame[["y", "data", "x"]].assign(more=1.5), 0),
        (frame.assign(y=frame.y + 1e-9), 1),
        (frame.drop(columns="x"), 1),
        (frame[:-1], 1),
    ]:
        other.to_csv(data, index=False)
        found, output = run("recheck", saved, "--data", data, "--json")
        assert (found, json.loads(output)["data_matches"]) == (status, status == 0)
    saved.write_text(saved.read_text().replace('"target": "y"', '"target": "z"'))
    assert "checksum" in pyverify.recheck(saved).reason


def test_another_problem_stopped_early_is_not_taken_for_the_stated_one(certify):
    close = X / UNITS + 8 * (X / UNITS).mean(axis=1, keepdims=True)
    means, deviations = close.mean(axis=0), close.std(axis=0)
    lasso = linear_model.Lasso(0.05, tol=3e-4, max_iter=10**5).fit((close - means) / deviations, Y)
    coef = lasso.coef_ / deviations
    status, report = certify(coef, lasso.intercept_ - means @ coef, "--lam 0.05", close)
    assert (status, report["explanations"][0]["model"]) == (1, "lasso")
    assert "stopped early" in report["explanations"][0]["text"]


def test_an_elastic_net_offered_as_ridge_keeps_its_lam(certify):
    net = linear_model.ElasticNet(0.3, l1_ratio=0.4, tol=1e-13, max_iter=10_000).fit(X, Y)
    best = certify(net.coef_, net.intercept_, "--lam 0.3")[1]["explanations"][0]
    assert (best["lam"], best["l1_ratio"], best["convention"]) == (0.3, 0.4, ["scikit-learn"])


@pytest.mark.parametrize(
    "text",
    ["[]", "{", '{"names": ["a"]}', '{"digits": true}', '{"encoding": {"a": 1}}', '{"x": 1}'],
)
def test_a_description_that_was_not_written_by_us_is_refused(text):
    with pytest.raises(ValueError, match=r"object|cannot have|Expecting"):
        Description.from_json(text, 2)


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [(1.23449, 1.23451, "1.2345"), (1240, 1249, "1.2e+3"), (-1e-9, 2e-9, "0 ± 3e-09"), (2, 2, "2")],
)
def test_no_digit_is_printed_that_the_bound_does_not_support(low, high, text):
    assert supported(low, high) == text
