"""What can be derived. Reading this does not import SymPy."""

import importlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from pyverify.statements.catalogue import claim_titles

if TYPE_CHECKING:
    from pyverify.derivations.steps import Lesson

# Each module of `lessons` defines one lesson for each of its claims, named after the claim.
_MODULES = {
    "estimator": "one-predictor gram-posdef normal-equations closed-form push-through",
    "variants": "intercept shrink-to-target augmented-data constrained-form",
    "scaling": "sample-weights equivariance standardisation",
    "shrinkage": "svd-shrinkage hat-matrix degrees-of-freedom monotone-path no-principal-zeros",
    "risk": "bias-variance hoerl-kennard-derivative hoerl-kennard orthonormal-optimum",
    "least_squares": "least-squares-limit gauss-markov theobald",
    "validation": "optimism leave-one-out gcv k-fold",
    "bayes": "map-estimate posterior bayes-risk",
    "kernels": "representer kernel-ridge gaussian-process",
    "sparsity": "soft-threshold bridge-threshold",
    "optimality": "elastic-net-kkt nonnegative-kkt grouping duality-gap",
    "error_bounds": "residual-bound error-enclosure perturbation",
    "convex": "convex-loss",
    "glm": "logistic-ridge poisson-ridge glm-error-bound pitfall-separation",
    "pitfalls": """
        pitfall-derivative-power pitfall-sup-norm pitfall-coefficient-path pitfall-hat-spectrum
        pitfall-df-start pitfall-prior-optimum pitfall-zero-signal pitfall-intercept-df
        pitfall-scale-invariance pitfall-projection
    """,
}
_MODULE_OF = {claim: module for module, claims in _MODULES.items() for claim in claims.split()}


class _Lessons(Mapping[str, "Lesson"]):
    def __getitem__(self, claim_id: str) -> "Lesson":
        module = importlib.import_module(f"{__package__}.lessons.{_MODULE_OF[claim_id]}")
        lesson: Lesson = getattr(module, claim_id.replace("-", "_"))
        return lesson

    def __contains__(self, claim_id: object) -> bool:
        return claim_id in _MODULE_OF

    def __iter__(self) -> Iterator[str]:
        """In teaching order."""
        return (claim_id for claim_id in claim_titles() if claim_id in _MODULE_OF)

    def __len__(self) -> int:
        return len(_MODULE_OF)


DERIVATIONS: Mapping[str, "Lesson"] = _Lessons()
