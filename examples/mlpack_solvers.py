"""mlpack's ridge regression and lasso as plain functions.

pyverify check examples/mlpack_solvers.py:ridge
pyverify check examples/mlpack_solvers.py:lasso
"""

import mlpack
import numpy as np


def _table(values):
    return np.array(values, dtype=float, order="C")


def ridge(X, y, lam):
    trained = mlpack.linear_regression_train(
        _table(X), training_responses=_table(y), lambda_=float(lam)
    )
    (fit,) = trained["output_model"].get_cpp_params().values()
    intercept, *coef = fit["parameters"].ravel()
    return np.array(coef), intercept


def lasso(X, y, lam):
    """It documents ‖Xβ − y‖²/2 + λ₁‖β‖₁. Its predictions at the unit vectors are β."""
    options = {"lambda1": float(lam), "no_intercept": True, "no_normalize": True}
    model = mlpack.lars_train(_table(X), _table(y), **options)["output_model"]
    columns = np.shape(X)[1]
    units = np.vstack([np.eye(columns), np.zeros((1, columns))])
    coef = mlpack.lars_predict(input_model=model, test=units)["predictions"].ravel()[:-1]
    return {"coef": coef, "l1": 2 * lam}
