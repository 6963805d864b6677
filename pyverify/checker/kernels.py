"""Exact answers and error budgets for kernel ridge regression."""

from typing import Any

import numpy as np

from pyverify import exact
from pyverify.errors import InputError

from .budget import beyond_first_order, norms, rounding_units
from .comparison import Answer, Expected
from .problem import Floats, Problem
from .reference import loss_worse_than_zero

KERNELS = ("linear", "poly", "polynomial", "rbf", "laplacian")
MAX_ROWS = 100


def check_kernel(kernel: dict[str, Any]) -> None:
    degree = kernel.get("degree", 3)
    if kernel.get("name") not in KERNELS or degree != int(degree) or kernel.get("coef0", 1) < 0:
        raise InputError(
            f"there is no exact answer for the kernel {kernel}; the kernels are "
            f"{', '.join(KERNELS)}, with a whole degree and coef0 ≥ 0"
        )


def _evaluate(kernel: dict[str, Any], A: Any, B: Any) -> tuple[Any, Floats]:
    """The kernel between two sets of rows, and the size against which each entry is rounded."""
    A, B, name = A.astype(float), B.astype(float), kernel["name"]
    gamma = 1 / A.shape[1] if kernel.get("gamma") is None else kernel["gamma"]
    lengths_a, lengths_b = norms(A, 1)[:, None], norms(B, 1)
    if name == "linear":
        return exact.polynomial_kernel(A, B), lengths_a * lengths_b
    if name.startswith("poly"):
        degree, coef0 = int(kernel.get("degree", 3)), kernel.get("coef0", 1)
        values = exact.polynomial_kernel(A, B, degree=degree, gamma=gamma, coef0=coef0)
        return values, degree * (gamma * lengths_a * lengths_b + coef0) ** degree
    # These are irrational, so the entries are right only to rounding, which the budget covers.
    power = 2 if name == "rbf" else 1
    values = np.exp(-gamma * (np.abs(A[:, None] - B) ** power).sum(axis=2))
    values[values < 1e-30] = 0
    return values, 1 + gamma * (lengths_a + lengths_b) ** power


class KernelReference:
    def __init__(self, problem: Problem, lam: float, kernel: Any, accuracy: float) -> None:
        self.problem = problem
        K, sizes = _evaluate(kernel, problem.X, problem.X)
        self.fit = exact.kernel_ridge(
            K, problem.Y, lam, intercept=problem.intercept, weights=problem.weights
        )
        root_w = np.sqrt(problem.w)[:, None]
        gamma = rounding_units(problem.eps, *problem.X.shape)[1] + len(K) * problem.eps
        size = float(np.linalg.norm(root_w * sizes * root_w.T)) + lam
        self.condition = size / lam
        scaled = norms(np.divide(self.fit.coef, root_w, where=root_w > 0, out=self.fit.coef * 0))
        rounded = (gamma + accuracy) * (size * scaled + norms(root_w * problem.Y))
        self._dual_error = root_w * beyond_first_order(rounded / lam, gamma * self.condition)
        self.hopeless = not np.isfinite(self._dual_error).all()

        def at(row_sizes: Floats) -> Floats:
            return row_sizes @ (self._dual_error + gamma * np.abs(self.fit.coef))

        shares = problem.w / problem.w.sum()
        level = at(shares @ sizes) + gamma * np.abs(problem.Y).max(axis=0)
        self._intercept_error = level if problem.intercept else np.zeros_like(level)
        K_new, new_sizes = _evaluate(kernel, problem.X_new, problem.X)
        values = self.fit.predict(K_new)
        allowed = at(new_sizes) + self._intercept_error
        self._predictions = Expected(values, allowed, np.abs(values).max(axis=0))

    def dual_coef(self, answer: Answer) -> Expected:
        return Expected(self.fit.coef, self._dual_error, np.abs(self.fit.coef).max(axis=0))

    def intercept(self, answer: Answer) -> Expected:
        scale = np.abs(self.problem.Y).max(axis=0)
        return Expected(self.fit.intercept, self._intercept_error, scale)

    def predictions(self, answer: Answer) -> Expected:
        return self._predictions

    def worse_than_zero(self, answer: Answer) -> bool:
        return loss_worse_than_zero(self.problem, answer, self._predictions.allowed)
