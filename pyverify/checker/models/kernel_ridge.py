"""Kernel ridge regression."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyverify import exact
from pyverify.errors import InputError

from ..answers import NOISE_VARIANCE, Answer, Comparison, Expected, Parameter, one_number
from ..budget import Standard, beyond_first_order, norms, rounding_units
from ..problem import Floats, Numbers, Problem
from ..protocol import as_text
from ..quantities.quantity import Law, Reference
from .model import Model
from .ridge import loss_worse_than_zero, ridge_reference

KERNELS = ("linear", "poly", "polynomial", "rbf", "laplacian")
MAX_ROWS = 100


class Kernel(NamedTuple):
    """Named and parametrised as in scikit-learn's pairwise metrics."""

    name: str = "linear"
    gamma: float | None = None
    degree: float = 3
    coef0: float = 1

    @classmethod
    def read(cls, value: object, problem: Problem) -> "Kernel":
        if not isinstance(value, dict):
            raise ValueError('it must be like {"name": "rbf", "gamma": 1}')
        numbers = {
            key: one_number(value[key], problem)
            for key in cls._fields[1:]
            if value.get(key) is not None
        }
        kernel = cls(str(value.get("name")), **numbers)
        signs = all(0 <= number < np.inf for number in numbers.values())
        if not (kernel.name in KERNELS and signs and kernel.degree in range(21)):
            raise InputError(
                f"there is no exact answer for {as_text(kernel)}; the kernels are "
                f"{', '.join(KERNELS)}, with a whole degree up to 20 and nothing negative"
            )
        return kernel

    def between(self, A: Numbers, B: Numbers) -> tuple[Numbers, Floats]:
        """The kernel between two sets of rows, and the size against which each entry is rounded."""
        A, B = A.astype(float), B.astype(float)
        gamma = 1 / A.shape[1] if self.gamma is None else self.gamma
        lengths_a, lengths_b = norms(A, 1)[:, None], norms(B, 1)
        if self.name == "linear":
            return exact.linear_kernel(A, B), lengths_a * lengths_b
        if self.name.startswith("poly"):
            degree, coef0 = int(self.degree), self.coef0
            values = exact.polynomial_kernel(A, B, degree=degree, gamma=gamma, coef0=coef0)
            return values, degree * (gamma * lengths_a * lengths_b + coef0) ** degree
        # These are irrational, so the entries are right only to rounding, which the budget covers.
        power = 2 if self.name == "rbf" else 1
        values = np.exp(-gamma * (np.abs(A[:, None] - B) ** power).sum(axis=2))
        values[values < 1e-30] = 0
        return values, 1 + gamma * (lengths_a + lengths_b) ** power


KERNEL = Parameter("kernel", Kernel.read, lasting=True)


class KernelRidge(Model):
    name = "kernel-ridge"
    objective = "Σ wᵢ(yᵢ − b − f(xᵢ))² + λ‖f‖², over the functions f of its kernel"
    parameters = (KERNEL,)
    sufficient = ("coef", "dual_coef", "predictions")
    own_laws = (
        Law("kernel-predictions", "kernel-ridge", "predictions", "they are k(x)ᵀ(K + λI)⁻¹y"),
    )

    def recognises(self, answer: Answer) -> bool:
        return "kernel" in answer or "dual_coef" in answer

    def has_intercept(self, answer: Answer) -> bool:
        return bool(np.any(answer.outputs.get("intercept", 0)))

    def pose(self, problem: Problem) -> Problem | None:
        return problem if len(problem.X) <= MAX_ROWS else None

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        kernel, lam = answer.get(KERNEL, Kernel()), answer.lam(problem)
        primal = None
        if kernel.name == "linear" and "coef" in answer:
            primal = ridge_reference(problem, lam, replace(standard, dual=True))
        penalty = problem.penalties(lam, standard.convention)
        free_intercept = not (problem.intercept and "penalized-intercept" in standard.convention)
        if not (0 < penalty.min() == penalty.max() < np.inf and free_intercept):
            return primal
        dual = KernelReference(problem, penalty[0], kernel, standard.accuracy)
        return _Both(primal, dual) if primal else dual


class _Both(Reference):
    """With a linear kernel the coefficients are judged too, and give the tighter budgets."""

    def __init__(self, primal: Reference, dual: Reference) -> None:
        self.primal, self.dual = primal, dual
        self.condition, self.hopeless = primal.condition, primal.hopeless

    def expected(self, quantity: str, answer: Answer) -> Expected | Comparison | None:
        return self.primal.expected(quantity, answer) or self.dual.expected(quantity, answer)

    def worse_than_zero(self, answer: Answer) -> bool:
        return self.primal.worse_than_zero(answer)


class KernelReference(Reference):
    def __init__(self, problem: Problem, lam: float, kernel: Kernel, accuracy: float) -> None:
        self.problem, self.lam, self.kernel = problem, lam, kernel
        K, sizes = kernel.between(problem.X, problem.X)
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
        K_new, new_sizes = kernel.between(problem.X_new, problem.X)
        self._K, self._K_new, self._new_sizes = K, K_new, new_sizes
        self._rounding = gamma + accuracy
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

    def predictive_variance(self, answer: Answer) -> Expected | None:
        """σ²(1 + (k(x, x) − kᵀ(K + λW⁻¹)⁻¹k)/λ), which is σ²(1 + xᵀA⁻¹x) for the linear kernel."""
        problem, lam = self.problem, self.lam
        if problem.intercept or not problem.small:
            return None
        solved = exact.kernel_ridge(
            self._K, self._K_new.T, lam, intercept=False, weights=problem.weights
        )
        own, own_sizes = map(np.diag, self.kernel.between(problem.X_new, problem.X_new))
        explained = (exact.rational(self._K_new).T * solved.rational_coef).sum(axis=0)
        values = 1 + exact.rounded(exact.rational(own) - explained) / lam
        root_w = np.sqrt(problem.w)[:, None]
        lengths = norms(np.divide(solved.coef, root_w, where=root_w > 0, out=solved.coef * 0))
        # Rounding changes k(x, x), k and K, each against its own size.
        direct = own_sizes + 2 * (self._new_sizes.T * np.abs(solved.coef)).sum(axis=0)
        first_order = self._rounding * (direct / lam + self.condition * lengths**2 + values)
        allowed = beyond_first_order(first_order, self._rounding * self.condition)
        noise = answer.get(NOISE_VARIANCE, 1.0)
        return Expected(noise * values, noise * allowed, noise * values)

    def worse_than_zero(self, answer: Answer) -> bool:
        return loss_worse_than_zero(self.problem, answer, self._predictions.allowed)
