"""The models that a solver can be judged for, one to a file."""

from typing import Any

from pyverify.errors import InputError

from ..answers import ACCURACY, LAM, Parameter
from .elastic_net import ElasticNet, Lasso
from .gaussian_process import GaussianProcess
from .kernel_ridge import KernelRidge
from .least_squares import LeastSquares
from .logistic import Logistic
from .model import Model
from .nonnegative import Nonnegative
from .poisson import Poisson
from .ridge import Ridge
from .ridge_classifier import RidgeClassifier

ALL: tuple[Model, ...] = (
    Ridge(),
    LeastSquares(),
    Lasso(),
    ElasticNet(),
    GaussianProcess(),
    KernelRidge(),
    Nonnegative(),
    RidgeClassifier(),
    Logistic(),
    Poisson(),
)

MODELS = {model.name: model for model in ALL}
LAWS = tuple(dict.fromkeys(law for model in ALL for law in model.laws))
CLAIMS = tuple(sorted({law.claim for law in LAWS}))
# A reply is read for every model's keys, so that it can be tried against another model.
QUANTITIES = {name: quantity for model in ALL for name, quantity in model.quantities.items()}
_PARAMETERS: list[Parameter[Any]] = [LAM, ACCURACY]
_PARAMETERS += [parameter for model in ALL for parameter in model.parameters]
_PARAMETERS += [parameter for quantity in QUANTITIES.values() for parameter in quantity.parameters]
PARAMETERS = {parameter.name: parameter for parameter in _PARAMETERS}


def find_model(name: str) -> Model:
    if not isinstance(name, str) or name not in MODELS:
        raise InputError(f"no model is called {name!r}; choose from {', '.join(MODELS)}")
    return MODELS[name]
