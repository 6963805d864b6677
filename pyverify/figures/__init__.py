"""Figures for teaching. Each draws on `ax`, or on new pyplot axes, and returns the axes.

`**model` stands for the options of `pyverify.fit`: `intercept`, `weights` and `standardize`.
"""

from .canvas import new_axes
from .error_curves import bias_variance, cross_validation, train_test_error
from .models import kernel_fit, posterior
from .paths import ridge_trace, shrinkage_factors
from .penalties import penalty_balls, penalty_paths

__all__ = [
    "bias_variance",
    "cross_validation",
    "kernel_fit",
    "new_axes",
    "penalty_balls",
    "penalty_paths",
    "posterior",
    "ridge_trace",
    "shrinkage_factors",
    "train_test_error",
]
