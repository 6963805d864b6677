"""mlpack's ridge regression as a plain function.

pyverify check examples/mlpack_ridge.py:ridge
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
