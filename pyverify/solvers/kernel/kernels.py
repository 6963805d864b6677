"""The kernels: their matrices, and their explicit features where those are few."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from pyverify.data import Array, as_floats, as_number, dense, is_sparse
from pyverify.data.rows import BLOCK_VALUES
from pyverify.errors import InputError
from pyverify.limits import MAX_KERNEL_DEGREE, MAX_LOADED_VALUES

NAMES = ("linear", "polynomial", "rbf", "precomputed")
_FEW_FEATURES = 1_000
_ASYMMETRY = 1e-5
# ‖a‖² + ‖b‖² − 2aᵀb is trusted while it is at least this share of ‖a‖² + ‖b‖².
_CANCELLATION = 1 / 64


@dataclass(frozen=True)
class Kernel:
    kind: str | Callable[[Any, Any], Any]
    gamma: float
    degree: int
    coef0: float
    up_to_constant: bool
    """An intercept absorbs any constant added to the kernel, which lets the RBF keep its digits."""

    def has_few_features(self, n_rows: int, n_columns: int) -> bool:
        if self.kind != "polynomial":
            return self.kind == "linear"
        return self.has_features_within(max(n_rows, _FEW_FEATURES), n_rows, n_columns)

    def has_features_within(self, limit: int, n_rows: int, n_columns: int) -> bool:
        return self.count_features(n_columns) <= min(limit, MAX_LOADED_VALUES // n_rows)

    def count_features(self, n_columns: int) -> float:
        """How many explicit features a kernel other than the linear one has."""
        if self.kind != "polynomial":
            return math.inf
        return math.comb(n_columns + self.degree, self.degree)

    def features(self, X: Any) -> Any:
        """Φ with ΦΦᵀ = K, for the linear and polynomial kernels."""
        if self.kind == "linear":
            return X
        constant = np.full(X.shape[0], math.sqrt(self.coef0))
        factors = np.vstack([constant, math.sqrt(self.gamma) * dense(X).T])
        terms = list(itertools.combinations_with_replacement(range(len(factors)), self.degree))
        orderings = [
            math.factorial(self.degree) / math.prod(map(math.factorial, Counter(term).values()))
            for term in terms
        ]
        features = np.outer(np.sqrt(orderings), np.ones(X.shape[0]))
        with np.errstate(over="ignore", invalid="ignore"):
            for chosen in zip(*terms, strict=True):
                features *= factors[list(chosen)]
        return as_floats(features.T, "the polynomial kernel")

    def between(self, A: Any, B: Any) -> Array:
        """The kernel of each row of A with each row of B."""
        if callable(self.kind):
            K = as_floats(self.kind(A, B), "kernel(A, B)")
            if K.shape != (shape := (A.shape[0], B.shape[0])):
                raise InputError(
                    f"kernel(A, B) must return a matrix with a row for each row of A and a column "
                    f"for each row of B, here {shape}, but its shape is {K.shape}"
                )
            return K
        if self.kind == "precomputed":
            return dense(A)
        with np.errstate(over="ignore", invalid="ignore"):
            if self.kind == "rbf":
                return _rbf(A, B, self.gamma, np.expm1 if self.up_to_constant else np.exp)
            K = (self.gamma * dense(A @ B.T) + self.coef0) ** self.degree
        return as_floats(K, "the polynomial kernel")

    def matrix(self, X: Any) -> Array:
        """The symmetric kernel matrix of the training rows."""
        K = self.between(X, X)
        if self.kind in ("rbf", "polynomial") or linalg.issymmetric(K):
            return K
        if np.abs(K - K.T).max() > _ASYMMETRY * np.abs(K).max():
            raise InputError("the kernel matrix must be symmetric")
        return (K + K.T) / 2


def as_kernel(
    kernel: Any, gamma: Any, degree: Any, coef0: Any, *, n_columns: int, intercept: bool
) -> Kernel:
    if not (callable(kernel) or (isinstance(kernel, str) and kernel in (*NAMES, "poly"))):
        raise InputError(f"kernel must be a function or one of {', '.join(NAMES)}, not {kernel!r}")
    power = as_number(degree, "degree")
    if not (power.is_integer() and 1 <= power <= MAX_KERNEL_DEGREE):
        raise InputError(
            f"degree must be a whole number from 1 to {MAX_KERNEL_DEGREE}, not {degree}"
        )
    return Kernel(
        "polynomial" if kernel == "poly" else kernel,
        1 / n_columns if gamma is None else as_number(gamma, "gamma", positive=True),
        int(power),
        as_number(coef0, "coef0"),
        intercept,
    )


def _squared_norms(X: Any) -> Array:
    return np.asarray((X * X).sum(axis=1) if is_sparse(X) else np.einsum("ij,ij->i", X, X))


def _rbf(A: Any, B: Any, gamma: float, exp: np.ufunc) -> Array:
    """exp(−γ‖a − b‖²) by a matrix product, and by subtraction for the pairs where that cancels."""
    A = type(B)(A) if is_sparse(B) else dense(A)
    root = math.sqrt(gamma)
    left, right = ((X if is_sparse(X) else X - B.mean(axis=0)) * root for X in (A, B))
    left_norms, right_norms = _squared_norms(left), _squared_norms(right)
    K = np.ascontiguousarray(dense(2 * left @ right.T))
    height = max(1, BLOCK_VALUES // (4 * K.shape[1]))
    pairs = max(1, BLOCK_VALUES * B.shape[0] // max(B.size, 1))
    for start in range(0, len(K), height):
        block = K[start : start + height]
        norms = left_norms[start : start + height, None] + right_norms
        block -= norms
        close = np.flatnonzero(~(block < -_CANCELLATION * norms))
        for first in range(0, len(close), pairs):
            i, j = np.divmod(close[first : first + pairs], K.shape[1])
            block[i, j] = -_squared_norms((A[start + i] - B[j]) * root)
        exp(block, out=block)
    return K
