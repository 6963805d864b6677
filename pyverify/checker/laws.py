"""The laws that a solver is held to, each the consequence of one claim."""

from collections.abc import Set
from typing import NamedTuple


class Law(NamedTuple):
    """It governs `quantity`; with `when`, only in that regime or for that kind of fit."""

    name: str
    claim: str
    quantity: str
    statement: str
    when: str | None = None


_TABLE = (
    ("lasso-answers", "elastic-net-kkt", "answer", "there is a minimiser to return", "lasso"),
    ("answers", "gram-posdef", "answer", "A is invertible, so there is an answer to return"),
    ("inputs-unchanged", "closed-form", "inputs", "a fit reads its inputs and leaves them alone"),
    ("posterior-mean", "posterior", "coef", "the posterior mean is β̂", "bayesian"),
    ("least-squares", "least-squares-limit", "coef", "λ = 0 is least squares", "unpenalised"),
    ("weighted-fit", "sample-weights", "coef", "weights scale the rows by √w", "weights"),
    ("wide-fit", "push-through", "coef", "β̂ = Xᵀ(XXᵀ + λI)⁻¹y when p ≥ n", "wide"),
    ("rescaled-fit", "equivariance", "coef", "β̂ follows a change of units", "units"),
    ("coefficients", "closed-form", "coef", "the coefficients are A⁻¹Xᵀy"),
    ("optimality", "elastic-net-kkt", "optimality", "the elastic-net objective is at its least"),
    ("dual-coefficients", "kernel-ridge", "dual_coef", "the dual coefficients are (K + λI)⁻¹y"),
    ("intercept", "intercept", "intercept", "the intercept is ȳ − x̄ᵀβ̂"),
    ("kernel-predictions", "kernel-ridge", "predictions", "they are k(x)ᵀ(K + λI)⁻¹y", "kernel"),
    ("lasso-predictions", "elastic-net-kkt", "predictions", "they are b + xβ", "lasso"),
    ("predictions", "closed-form", "predictions", "the predictions are b + xβ̂"),
    ("lasso-minimises", "elastic-net-kkt", "objective", "it is no worse than at β = 0", "lasso"),
    ("minimises", "normal-equations", "objective", "the objective is no worse than at β = 0"),
    ("posterior-covariance", "posterior", "covariance", "the posterior covariance is σ²A⁻¹"),
    ("predictive-variance", "posterior", "predictive_variance", "it is σ²(1 + xᵀA⁻¹x)"),
    ("loo-predictions", "leave-one-out", "loo_predictions", "they equal those of refitting"),
    ("loo-losses", "leave-one-out", "loo_losses", "they equal those of refitting"),
    ("chosen-penalty", "leave-one-out", "lam", "the chosen λ has the least leave-one-out loss"),
)
LAWS = tuple(Law(*row) for row in _TABLE)
CLAIMS = tuple(sorted({law.claim for law in LAWS}))
# An error in one quantity is taken to explain errors in those after it.
QUANTITIES = tuple(dict.fromkeys(law.quantity for law in LAWS))


def law_for(quantity: str, circumstances: Set[str]) -> Law:
    governing = (law for law in LAWS if law.quantity == quantity)
    return next(law for law in governing if law.when is None or law.when in circumstances)
