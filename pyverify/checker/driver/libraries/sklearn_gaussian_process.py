"""scikit-learn's GaussianProcessRegressor, judged at the kernel with which its fit ends."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..adapter import Estimator, Message
from ..expressions import MODEL, X_NEW, Expression, helper


def described(kernel: Any) -> Message:
    kind = type(kernel).__name__
    if kind in ("Sum", "Product"):
        return {"name": kind.lower(), "parts": [described(kernel.k1), described(kernel.k2)]}
    kinds = {
        "RBF": ("rbf", {"length_scale": "length_scale"}),
        "Matern": ("matern", {"length_scale": "length_scale", "nu": "nu"}),
        "DotProduct": ("dot-product", {"sigma_0": "sigma_0"}),
        "ConstantKernel": ("constant", {"value": "constant_value"}),
        "WhiteKernel": ("white", {"value": "noise_level"}),
    }
    if kind not in kinds:
        raise ValueError(f"there is no right answer for a {kind}, only for {', '.join(kinds)}")
    name, attributes = kinds[kind]
    return {"name": name, **{key: getattr(kernel, own) for key, own in attributes.items()}}


def posterior_variance(model: Any, X_new: Any) -> Any:
    """Of the last target."""
    deviations = np.asarray(model.predict(X_new, return_std=True)[1])
    return deviations.reshape(len(deviations), -1)[:, -1] ** 2


def posterior_covariance(model: Any, X_new: Any) -> Any:
    """Of the last target."""
    covariances = np.asarray(model.predict(X_new, return_cov=True)[1])
    return covariances.reshape(len(covariances), len(covariances), -1)[:, :, -1]


class GaussianProcessRegressor(Estimator):
    classes = ("sklearn.GaussianProcessRegressor",)
    model = "gaussian-process"
    penalty_forms = ()

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        if self.setting("n_targets") is not None:
            raise ValueError("leave n_targets unset, since the number of targets varies")
        kernel = self.setting("kernel")
        if kernel is not None:
            described(kernel)

    def describe(self) -> Message:
        kernel = self.setting("kernel")
        sizes = [] if kernel is None else [part.n_elements for part in kernel.hyperparameters]
        if max(sizes, default=1) == 1:
            return super().describe()
        return {**super().describe(), "least": [1, max(sizes)], "columns": max(sizes)}

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        return {
            "dual_coef": MODEL.alpha_,
            "predictions": MODEL.predict(X_NEW),
            "predictive_variance": helper(posterior_variance)(MODEL, X_NEW),
            "predictive_covariance": helper(posterior_covariance)(MODEL, X_NEW),
            "log_marginal_likelihood": MODEL.log_marginal_likelihood_value_,
        }

    def objective(self, fitted: Any, request: Message) -> Message:
        return {
            "covariance_function": described(fitted.kernel_),
            "normalized_y": fitted.normalize_y,
        }
