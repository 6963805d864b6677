"""What a fit is said to solve, in the user's own terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyverify.certificates.objective import Objective
from pyverify.certificates.observations import Observations
from pyverify.errors import InputError
from pyverify.models import conventions
from pyverify.models.conventions import Convention

_MEAN_LOSS = ("total-weight",)
# Where a library's name means something other than it does for ridge.
_LIBRARIES: dict[str, dict[str, Convention]] = {
    "lasso": dict.fromkeys(("scikit-learn", "statsmodels", "glmnet"), ("double", *_MEAN_LOSS)),
    "elastic-net": {"scikit-learn": _MEAN_LOSS, "statsmodels": _MEAN_LOSS},
    "logistic": {"scikit-learn": ("reciprocal",), "glmnet": _MEAN_LOSS},
    "poisson": {"scikit-learn": _MEAN_LOSS, "glmnet": _MEAN_LOSS},
}
_HALVE_ONLY_THE_SQUARES = {"scikit-learn", "statsmodels", "glmnet"}


@dataclass(frozen=True)
class Claim:
    """The penalty λ(R‖β‖₁ + (1 − R)‖β‖²), where R is `l1_ratio` and λ is `lam` in `convention`."""

    loss: str = "squared"
    lam: float | None = None
    """None if it is not known."""
    convention: Convention = ()
    l1_ratio: float = 0.0
    l1_factor: float = 1.0
    """2 for a library whose elastic net halves the squared terms, but not the absolute one."""
    intercept: bool = True
    positive: bool = False

    @staticmethod
    def parse(
        model: str,
        lam: float | None,
        convention: str,
        *,
        intercept: bool,
        standardize: bool,
        l1_ratio: float = 0.5,
    ) -> "Claim":
        """From the words of the command line."""
        names = [name.strip() for name in convention.split(",")]
        own = _LIBRARIES.get(model, {})
        terms = conventions.parse(term for name in names for term in own.get(name, (name,)))
        if standardize and not scales_columns(terms):
            terms = conventions.parse([*terms, "standardized"])
        if model == "least-squares":
            if lam:
                raise InputError("least squares has no penalty; leave out --lam")
            lam = 0.0
        doubled = model == "elastic-net" and not _HALVE_ONLY_THE_SQUARES.isdisjoint(names)
        return Claim(
            model if model in ("logistic", "poisson") else "squared",
            lam,
            terms,
            {"lasso": 1.0, "elastic-net": l1_ratio}.get(model, 0.0),
            2.0 if doubled else 1.0,
            intercept,
        )

    @staticmethod
    def of(objective: Objective, weight: float, scaling: str | None = None) -> "Claim":
        """With λ as a library has it: plain, or with the `scaling` "total-weight" or "reciprocal".

        With a penalty for each column, λ is the largest.
        """
        l2, l1 = float(np.max(objective.lam)), float(np.max(objective.l1))
        terms = ["standardized"] * objective.standardize
        terms += ["penalized-intercept"] * bool(objective.intercept_penalty)
        lam, factor = l1 + l2, 1.0
        if scaling and lam:
            factor, l1 = 2.0, l1 / 2
            lam = float(f"{1 / (l1 + l2) if scaling == 'reciprocal' else (l1 + l2) / weight:.14g}")
            terms.append(scaling)
            if scaling == "total-weight" and not l2:
                factor, terms = 1.0, [*terms, "double"]
        ratio, convention = l1 / (l1 + l2) if l1 else 0.0, conventions.parse(terms)
        return Claim(
            objective.loss, lam, convention, ratio, factor, objective.intercept, objective.positive
        )

    def convention_names(self) -> list[str]:
        """As `--convention` takes them. An elastic net's `l1_factor` goes by a library's name."""
        names = list(self.convention)
        if self.l1_factor == 2 and self.l1_ratio and "total-weight" in names:
            names[names.index("total-weight")] = "scikit-learn"
        return names

    def objective(self, observations: Observations) -> Objective:
        """The plain objective that the claim stands for, with its penalties rounded to floats."""
        assert self.lam is not None
        terms, standardize = self.convention, scales_columns(self.convention)
        on_intercept = self.intercept and "penalized-intercept" in terms
        if standardize and (on_intercept or ("root-mean-square" in terms and not self.intercept)):
            raise InputError(
                "--convention: this scaling of the columns needs a model with an unpenalised "
                "intercept"
            )
        mean, deviation = observations.spread.mean[-1], observations.spread.deviation[-1]
        deviation = float(deviation) if self.intercept else math.hypot(mean, deviation)
        if "y-deviation" in terms and deviation == 0:
            raise InputError("--convention: λ cannot be divided by sd(y), which is 0")
        if "reciprocal" in terms and self.lam == 0:
            raise InputError("--convention: C is 1/λ, so it cannot be 0")
        facts = conventions.Facts(self.lam, observations.n, observations.weight, deviation)
        l2 = float(conventions.plain_penalty(terms, facts))
        # The absolute penalty needs no sd(y) to have the units of y, and scales with sⱼ, not sⱼ².
        l1 = float(conventions.plain_penalty(without(terms, "y", "columns"), facts))
        if "sample-standardized" in terms:
            l1 *= math.sqrt(observations.n / max(observations.n - 1, 1))
        if not (math.isfinite(l1) and math.isfinite(l2)):
            raise InputError("--convention: the penalty is too large for float64")
        return Objective(
            self.loss,
            l2 * (1 - self.l1_ratio),
            l1 * self.l1_ratio * self.l1_factor,
            self.intercept,
            float(on_intercept),
            standardize,
            self.positive,
        )


def scales_columns(terms: Sequence[str]) -> bool:
    return any(conventions.TERMS[term].group == "columns" for term in terms)


def without(terms: Sequence[str], *groups: str) -> Convention:
    return tuple(term for term in terms if conventions.TERMS[term].group not in groups)
