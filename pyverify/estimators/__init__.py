"""The solvers as scikit-learn estimators, with scikit-learn's names and conventions."""

from importlib.util import find_spec

from pyverify.errors import MissingToolError

if find_spec("sklearn") is None:
    raise MissingToolError("the estimators need scikit-learn: pip install 'pyverify[sklearn]'")

from .kernel import KernelRidge, KernelRidgeCV
from .linear import ElasticNet, Lasso, Ridge, RidgeCV

__all__ = ["ElasticNet", "KernelRidge", "KernelRidgeCV", "Lasso", "Ridge", "RidgeCV"]
