"""One problem, through every container and every entry point: the same answer, or a refusal."""

from decimal import Decimal
from fractions import Fraction

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import pyverify as pv
from pyverify import estimators, exact, figures
from pyverify.certificates import data_digest

NAMES = ["t", "a", "b"]
NANOSECONDS = 1_700_000_000_000_000_001


def frame(X):
    return pd.DataFrame(X, columns=NAMES).astype({"a": float, "b": float})


def labelled(X, y, w):
    index = [f"row {i}" for i in range(len(y))]
    y, w = pd.Series(y, index), pd.Series(w, index)
    return frame(X).set_axis(index), y[::-1], w.sample(frac=1, random_state=0)


def lazy_frame(X, y, w):
    whole = dd.from_pandas(frame(X).assign(y=y, w=w), npartitions=2)
    return whole[NAMES], whole.y, whole.w


def of_X(convert):
    return lambda X, y, w: (convert(X), y, w)


CONTAINERS = {
    "integers": of_X(np.asfortranarray),
    "objects": of_X(lambda X: X.astype(object)),
    "long doubles": of_X(lambda X: X.astype(np.longdouble)),
    "decimals": of_X(lambda X: [list(map(Decimal, row)) for row in X.tolist()]),
    "fractions": of_X(lambda X: [list(map(Fraction, row)) for row in X.tolist()]),
    "lists": lambda X, y, w: ([[t, float(a), b] for t, a, b in X.tolist()], list(y), tuple(w)),
    "unmasked": lambda X, y, w: (np.ma.array(X), np.ma.array(y), np.ma.array(w)),
    "sparse": of_X(scipy.sparse.coo_array),
    "mixed frame": of_X(frame),
    "nullable": of_X(lambda X: frame(X).convert_dtypes()),
    "Arrow columns": of_X(lambda X: pd.DataFrame(X).astype("int64[pyarrow]")),
    "Arrow table": lambda X, y, w: (pa.table(frame(X)), pa.array(y), pa.chunked_array([w])),
    "Arrow with an index": of_X(lambda X: pa.table(frame(X).set_axis(np.arange(len(X)) ** 2))),
    "Polars": lambda X, y, w: (pl.from_pandas(frame(X)), pl.Series(y), pl.Series(w)),
    "labelled": labelled,
    "Dask array": lambda X, y, w: (da.from_array(X, (5, 2)), da.from_array(y, 3), w),
    "Dask frame": lazy_frame,
    "Dask target": lambda X, y, w: (frame(X), *lazy_frame(X, y, w)[1:]),
}


def drawn(figure, *arguments, **options):
    ax = figure(*arguments, **options, ax=Figure().subplots())
    return np.concatenate([line.get_ydata() for line in ax.lines])


def estimated(estimator):
    def run(X, y, w):
        model = estimator().fit(X, y, sample_weight=w)
        return np.append(model.predict(X), model.score(X, y, sample_weight=w))

    return run


COEF = [1.0, 2.0, 3.0]
RIDGE, LASSO = pv.Fit(np.array(COEF), 1.0, 1.0), estimators.Lasso(0.1).fit(np.eye(3), COEF)
ENTRY_POINTS = {
    "fit": lambda X, y, w: pv.fit(X, y, 1, weights=w).predict(X),
    "path": lambda X, y, w: pv.path(X, y, [1, 2], weights=w).predict(X),
    "select": lambda X, y, w: pv.select(X, y, [1, 2], weights=w).scores,
    "kfold": lambda X, y, w: pv.select(X, y, [1], weights=w, method="kfold").scores,
    "decompose": lambda X, y, w: pv.decompose(X, y, weights=w).loo_residuals(1),
    "risk": lambda X, y, w: pv.risk(X, [1], beta=COEF, sigma=1, weights=w).mse,
    "posterior": lambda X, y, w: pv.posterior(X, y, 1, weights=w).predictive_interval(X),
    "fit_kernel": lambda X, y, w: pv.fit_kernel(X, y, 1, weights=w).predict(X),
    "select_kernel": lambda X, y, w: pv.select_kernel(X, y, [1], weights=w).scores,
    "fit_lasso": lambda X, y, w: pv.fit_lasso(X, y, 1, weights=w).predict(X),
    "lasso_path": lambda X, y, w: pv.lasso_path(X, y, [2, 1], weights=w).coefs,
    "certify": lambda X, y, w: pv.certify(X, y, 1, COEF, intercept=1, weights=w).coef_bounds,
    "certified_fit": lambda X, y, w: pv.certified_fit(X, y, 1, weights=w).certificate.coef_bounds,
    "certify_lasso": lambda X, y, w: pv.certify_lasso(X, y, 1, COEF, intercept=1, weights=w).gap,
    "audit": lambda X, y, w: pv.audit(RIDGE, X, y, w).certificate.coef_bounds,
    "audit of a lasso": lambda X, y, w: pv.audit(LASSO, X, y, w).certificate.coef_bounds,
    "data_digest": lambda X, y, w: list(bytes.fromhex(data_digest(X, y, w))),
    "trace": lambda X, y, w: drawn(figures.ridge_trace, X, y, [1, 2], weights=w),
    "shrinkage": lambda X, y, w: drawn(figures.shrinkage_factors, X, [1, 2], weights=w),
    "errors": lambda X, y, w: drawn(
        figures.train_test_error, X, y, X, y, [1, 2], weights=w, test_weights=w
    ),
} | {name: estimated(getattr(estimators, name)) for name in estimators.__all__}


def problem(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-9, 10, (12, 3))
    return X, X @ COEF + rng.normal(size=12), rng.uniform(1, 3, 12)


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("entry", ENTRY_POINTS)
@settings(max_examples=1)
@given(seed=st.integers(1, 1000))
def test_the_answer_does_not_depend_on_the_container(entry, seed):
    X, y, w = problem(seed)
    right = ENTRY_POINTS[entry](X.astype(float), y, w)
    for name, container in CONTAINERS.items():
        got = ENTRY_POINTS[entry](*container(X, y, w))
        np.testing.assert_allclose(got, right, rtol=1e-6, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("entry", ENTRY_POINTS)
def test_timestamps_that_would_be_rounded_are_refused(entry):
    X, y, w = problem(0)
    X[:, 0] += NANOSECONDS
    for name, container in CONTAINERS.items():
        if name != "long doubles" or np.finfo(np.longdouble).nmant > 52:
            with pytest.raises(pv.InputError, match=r"integers past 2\*\*53"):
                ENTRY_POINTS[entry](*container(X, y, w))


@pytest.mark.parametrize("name", CONTAINERS)
def test_exact_answers_keep_every_digit_of_a_timestamp(name):
    X, y, w = problem(0)
    right = exact.ridge(X, y, 1, weights=w).coef
    X[:, 0] += NANOSECONDS if np.finfo(np.longdouble).nmant > 52 or name != "long doubles" else 0
    X, y, w = CONTAINERS[name](X, y, w)
    assert np.array_equal(exact.ridge(X, y, 1, weights=w).coef, right)


@pytest.mark.parametrize("entry", ENTRY_POINTS)
@pytest.mark.parametrize("place", [0, 2], ids=["X", "weights"])
def test_a_masked_value_is_refused(entry, place):
    data = list(problem(0))
    data[place] = np.ma.masked_equal(data[place], data[place].flat[0])
    with pytest.raises(pv.InputError, match="masked"):
        ENTRY_POINTS[entry](*data)


def test_every_public_function_that_takes_data_is_listed():
    without_data = {"bridge_threshold", "check", "decide", "derive", "recheck"}
    functions = {name for name in pv.__all__ if name.islower() and callable(getattr(pv, name))}
    assert functions - without_data <= set(ENTRY_POINTS)
