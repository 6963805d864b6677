from functools import partial

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from pyverify import InputError, exact

X = np.array([[1.0, 4], [3, -2], [-2, 1], [5, 3], [0, -3]])
Y, NEW = np.array([[3.0, 1], [-1, 0], [4, 2], [9, -5], [-6, 7]]), np.array([[0.5, 1], [3, -2]])


@pytest.mark.parametrize("nu", [0.5, 1.5, 2.5, np.inf])
def test_scikit_learn_agrees(nu):
    noise = np.array([0.1, 1, 2, 0.5, 3])
    kernel = partial(exact.matern_kernel, length_scale=[2, 5], nu=nu)
    posterior = exact.gaussian_process(kernel, X, Y, noise, NEW)
    model = GaussianProcessRegressor(Matern([2, 5], nu=nu), alpha=noise, optimizer=None).fit(X, Y)
    mean, covariance = model.predict(NEW, return_cov=True)
    assert posterior.mean == pytest.approx(mean)
    assert posterior.covariance == pytest.approx(covariance[..., 0])
    assert posterior.dual_coef == pytest.approx(model.alpha_)
    assert posterior.log_marginal_likelihood == pytest.approx(model.log_marginal_likelihood_value_)


@pytest.mark.parametrize("lam", [1, 1e-90])
def test_a_linear_kernel_gives_ridge_to_the_last_bit(lam):
    posterior = exact.gaussian_process(exact.linear_kernel, X, Y[:, 0], lam, NEW)
    data, new = exact.Ridge(X, Y[:, 0], intercept=False), exact.rational(NEW)
    assert posterior.mean.tolist() == data.fit(lam).predict(NEW).tolist()
    variances = exact.rounded((new @ data.covariance(lam, lam) * new).sum(axis=1))
    assert posterior.variance.tolist() == variances.tolist()


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="lam"):
        exact.gaussian_process(exact.matern_kernel, X, Y, 0, NEW)
    with pytest.raises(InputError, match="one width"):
        exact.gaussian_process(exact.matern_kernel, X, Y, 1, NEW[:, :1])
    with pytest.raises(InputError, match="positive definite"):
        exact.gaussian_process(lambda A, B: -exact.linear_kernel(A, B), X, Y, 1, NEW)
