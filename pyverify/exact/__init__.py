"""Right answers, in rational arithmetic on the very numbers that were passed in.

Results are NumPy object arrays of `flint.fmpq`; `rounded` turns them into the nearest floats.
"""

from .gaussian_process import Posterior, gaussian_process, matern_kernel
from .glm import GlmFit, logistic, multinomial, poisson
from .kernel import kernel_ridge, linear_kernel, polynomial_kernel
from .lasso import duality_gap, elastic_net, elastic_net_objective, kkt_violation
from .nonnegative import nonnegative
from .rational import fraction, matmul, rational, rounded, solve
from .regression import Fit, Ridge, ridge

__all__ = [
    "Fit",
    "GlmFit",
    "Posterior",
    "Ridge",
    "duality_gap",
    "elastic_net",
    "elastic_net_objective",
    "fraction",
    "gaussian_process",
    "kernel_ridge",
    "kkt_violation",
    "linear_kernel",
    "logistic",
    "matern_kernel",
    "matmul",
    "multinomial",
    "nonnegative",
    "poisson",
    "polynomial_kernel",
    "rational",
    "ridge",
    "rounded",
    "solve",
]
