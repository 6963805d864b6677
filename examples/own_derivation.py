"""A derivation of your own. Change a formula into a false one, and the script fails."""

from pyverify.derivations.facts import definition, equal, holds, stated, supposed
from pyverify.derivations.lessons.models import Ridge, X, lam, y
from pyverify.derivations.steps import Step, lesson
from pyverify.derivations.terms import norm2


@lesson("Residuals and fitted values", "In ridge they are not orthogonal, as in least squares.")
def residual_angle():
    ridge = Ridge()
    beta_hat = ridge.beta_hat
    residual = (y - X * beta_hat).named("r")
    yield Step(
        "Rewrite the normal equations in terms of the residual.",
        definition(residual),
        equal(X.T * residual, lam * beta_hat),
    )
    yield Step(
        "Multiply by $β̂ᵀ$. The angle is never obtuse.",
        holds((X * beta_hat).T * residual, "=", lam * norm2(beta_hat), "≥", 0),
    )
    # Facts can also be written in the language of `pyverify decide`.
    signal = supposed("X.T @ y != 0")
    yield Step(
        "With any signal at all, it is acute.",
        signal,
        stated("(H @ y) @ (y - H @ y) > 0", given=[signal]),
    )


print(residual_angle().text())
