"""What a linear model minimises."""

from dataclasses import dataclass

import numpy as np

from pyverify.data import Array

_DEVIANCES = {
    "logistic": "the binomial deviance",
    "multinomial": "the multinomial deviance",
    "poisson": "the Poisson deviance",
}


@dataclass(frozen=True, eq=False)
class Objective:
    """deviance + Σ lamⱼsⱼ²βⱼ² + Σ l1ⱼsⱼ|βⱼ|, where sⱼ is 1 unless `standardize`.

    The deviance of the squared loss is Σ wᵢ(yᵢ − b − xᵢβ)². Any other is twice the weighted
    negative log-likelihood, up to a constant.
    """

    loss: str = "squared"
    """Or "logistic", "poisson" or "multinomial", whose y numbers the classes from 0."""
    lam: float | Array = 0.0
    l1: float | Array = 0.0
    intercept: bool = True
    intercept_penalty: float = 0.0
    """The intercept times this is penalised as a coefficient is."""
    standardize: bool = False
    positive: bool = False
    """Whether the coefficients may not be negative."""

    @property
    def is_ridge(self) -> bool:
        """Least squares included."""
        return self.loss == "squared" and not np.any(self.l1) and not self.positive

    @property
    def model(self) -> str:
        """Its name, as `--model` takes it."""
        if self.loss != "squared":
            return "poisson" if self.loss == "poisson" else "logistic"
        if np.any(self.l1):
            return "elastic-net" if np.any(self.lam) else "lasso"
        if self.positive:
            return "nonnegative"
        return "ridge" if np.any(self.lam) else "least-squares"

    def formula(self, *, weighted: bool) -> str:
        squares = f"Σ {'wᵢ' * weighted}(yᵢ{' − b' * self.intercept} − xᵢβ)²"
        terms = [_DEVIANCES.get(self.loss, squares)]
        if np.any(self.l1):
            terms.append("λ₁ Σ sⱼ|βⱼ|" if self.standardize else "λ₁‖β‖₁")
            terms += ["λ₁|b|"] * bool(self.intercept_penalty)
        if np.any(self.lam):
            terms.append("λ Σ sⱼ²βⱼ²" if self.standardize else "λ‖β‖²")
            terms += ["λb²"] * bool(self.intercept_penalty)
        remarks = [", weighted"] * (weighted and self.loss != "squared")
        remarks += [", with no intercept"] * (not self.intercept and self.loss != "squared")
        return "".join([" + ".join(terms), *remarks, ", over β ≥ 0" * self.positive])

    def penalties(self) -> str:
        """Such as "λ = 2.5", or nothing if there is no penalty."""
        named = {"λ₁": self.l1, "λ": self.lam}
        return " and ".join(_span(name, value) for name, value in named.items() if np.any(value))


def _span(name: str, values: float | Array) -> str:
    least, most = np.min(values), np.max(values)
    return f"{name} = {most:.12g}" if least == most else f"{name} from {least:.6g} to {most:.6g}"
