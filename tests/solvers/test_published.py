"""Published answers, and inputs on which released libraries are wrong."""

import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import load_diabetes
from statsmodels.datasets import longley, randhie

import pyverify
from pyverify import exact


def diabetes():
    return load_diabetes(return_X_y=True, as_frame=True, scaled=False)


def health_insurance():
    data = randhie.load_pandas()
    return data.exog, data.endog


@pytest.mark.parametrize("load", [diabetes, health_insurance])
@pytest.mark.parametrize("standardize", [False, True])
def test_real_data_against_exact_arithmetic(load, standardize):
    X, y = load()
    model = exact.Ridge(X.to_numpy(), y.to_numpy(), standardize=standardize)
    for lam in (0, 1, 1e4):
        got, right = pyverify.fit(X, y, lam, standardize=standardize), model.fit(lam)
        np.testing.assert_allclose(got.coef, right.coef, rtol=1e-10)
        np.testing.assert_allclose(got.intercept, right.intercept, rtol=1e-10)


# Float64 QR gets 12.1 digits on Norris, 9.3 on Wampler1 and 7.5 on Filip.
@pytest.mark.parametrize(
    ("name", "digits"),
    {
        "Norris": 13,
        "Pontius": 13,
        "NoInt1": 14,
        "Wampler1": 14,
        "Filip": 7.55,
    }.items(),
)
def test_nist_certified_values(shared, name, digits):
    file = shared / "data" / f"{name}.dat"
    found = dict(re.findall(r"^\s+B(\d+)\s+(\S+)\s+\S+\s*$", file.read_text(), re.MULTILINE))
    certified, intercept = np.array(list(found.values()), dtype=float), "0" in found
    data = np.loadtxt(file, skiprows=60)
    X = data[:, 1:] ** np.arange(1, len(found) + 1 - intercept)
    fit = pyverify.fit(X, data[:, 0], 0, intercept=intercept)
    got = np.r_[fit.intercept, fit.coef] if intercept else fit.coef
    np.testing.assert_allclose(got, certified, rtol=10.0**-digits)


def test_longley_as_certified_by_nist():
    data = longley.load_pandas()
    certified = [
        -3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683,
        -1.03322686717359, -0.511041056535807e-01, 1829.15146461355,
    ]  # fmt: skip
    fit = pyverify.fit(data.exog, data.endog, 0)
    np.testing.assert_allclose([fit.intercept, *fit.coef], certified, rtol=1e-14)


def test_longley_as_in_mass():
    in_units_of_r = {"TOTEMP": 1000, "GNPDEFL": 1, "GNP": 1000, "UNEMP": 10, "ARMED": 10}
    data = longley.load_pandas().data / pd.Series(in_units_of_r | {"POP": 1000, "YEAR": 1})
    data = data[["TOTEMP", "GNPDEFL", "GNP", "UNEMP", "ARMED", "POP", "YEAR"]]
    X, y = data.drop(columns="GNPDEFL"), data["GNPDEFL"]
    for method, published in ("hkb", 0.006836982), ("lawless-wang", 0.05267247):
        got = pyverify.select(X, y, method=method, standardize=True)
        assert got.lam == pytest.approx(published, rel=1e-7)
    # MASS leaves the intercept out of GCV's degrees of freedom.
    lams, model = np.arange(1001) / 1e4, {"intercept": False, "standardize": True}
    assert pyverify.select(X - X.mean(), y - y.mean(), lams, method="gcv", **model).lam == 0.0057
    X = data.drop(columns="TOTEMP")
    scaled = pyverify.fit(X, data["TOTEMP"], 0.03, standardize=True).coef * X.std(ddof=0)
    published = [0.2200496, 0.7693585, -1.1894102, -0.5223393, -0.6861816, 4.0064269]
    np.testing.assert_allclose(scaled, published, atol=5e-8, rtol=0)


def test_prostate_as_in_the_elements_of_statistical_learning(shared):
    data = pd.read_csv(shared / "data" / "prostate.csv", index_col=0)
    train, y, X = data.pop("train") == "T", data.pop("lpsa"), data
    X, level = (X - X.mean()) / X.std(), y[train].mean()
    fit = pyverify.fit(X[train], y[train] - level, df=5, intercept=False)
    assert fit.lam == pytest.approx(24.17643, abs=5e-6)
    published = [0.420, 0.238, -0.046, 0.162, 0.227, 0.000, 0.040, 0.133]
    np.testing.assert_allclose(fit.coef, published, atol=1e-3)
    test_error = np.mean((y[~train] - level - fit.predict(X[~train])) ** 2)
    assert test_error == pytest.approx(0.492, abs=5e-4)


@pytest.mark.parametrize(
    "name",
    [
        "him-kernelridge-weights-intercept",
        "him-ridge-many-targets",
        "intelex-ridge-timestamp-offset",
        "sk-bayesianridge-sigma-wide",
        "sk-ols-float32-cutoff",
        "sk-ridge-saga-weights",
        "sk-ridge-sparse-unscaled",
        "sk-ridgecv-int-x",
        "sk-ridgecv-loo-pred-units",
        "sk-ridgecv-loo-wide-tiny-alpha",
        "sk-ridgecv-tiny-alpha",
        "sk-ridgecv-unscaled-column",
        "sm-ridge-vector-alpha-wide",
    ],
)
def test_known_faults(real_fault, name):
    fault = real_fault(name)
    X, y, params = np.array(fault["X"], fault["dtype"]), np.array(fault["y"]), fault["params"]
    X = scipy.sparse.csr_array(X) if fault["sparse"] else X
    lam = np.squeeze(params.get("alpha", params.get("alphas", 0)))
    model = {"weights": fault["sample_weight"], "intercept": "intercept free" in fault["objective"]}
    if fault["package"] == "statsmodels":
        lam = lam * len(y)
    if fault["quantity"] == "sigma":
        # The estimator updates its two precisions once before it reports a covariance.
        first = pyverify.decompose(X, y, **model)
        fit, df = first.fit(1), first.df(1)
        noise = np.sum((y - fit.predict(X)) ** 2) / (len(y) - df)
        lam = noise * df / (fit.coef @ fit.coef)
    got = {
        "coef": lambda: pyverify.fit(X, y, lam, **model).coef,
        "prediction": lambda: pyverify.fit(X, y, lam, **model).predict(X),
        "loo_prediction": lambda: y - pyverify.decompose(X, y, **model).loo_residuals(lam),
        "loo_sq_error": lambda: pyverify.decompose(X, y, **model).loo_residuals(lam) ** 2,
        "sigma": lambda: first.posterior(lam, sigma=np.sqrt(noise)).covariance,
    }[fault["quantity"]]()
    np.testing.assert_allclose(got, fault["right"], rtol=1e-12)
