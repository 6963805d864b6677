"""Right answers, in rational arithmetic on the very numbers that were passed in.

Results are NumPy object arrays of `flint.fmpq`; `rounded` turns them into the nearest floats.
"""

from .kernel import kernel_ridge, polynomial_kernel
from .lasso import duality_gap, elastic_net, elastic_net_objective, kkt_violation
from .rational import MAX_ENTRIES, MAX_ORDER, fraction, matmul, rational, rounded, solve
from .regression import Fit, Ridge, ridge

__all__ = [
    "MAX_ENTRIES",
    "MAX_ORDER",
    "Fit",
    "Ridge",
    "duality_gap",
    "elastic_net",
    "elastic_net_objective",
    "fraction",
    "kernel_ridge",
    "kkt_violation",
    "matmul",
    "polynomial_kernel",
    "rational",
    "ridge",
    "rounded",
    "solve",
]
