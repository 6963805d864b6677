"""Hypothesis laws for each claim that can be tested on the built-in solvers."""

from . import certificates, choice, estimator, family, formulas, lasso, risk, shrinkage
from .law import Law, Outcome

_TOPICS = (estimator, shrinkage, risk, choice, lasso, family, certificates)

LAWS: tuple[Law, ...] = (
    *(value for topic in _TOPICS for value in vars(topic).values() if isinstance(value, Law)),
    *formulas.laws(),
)

__all__ = ["LAWS", "Law", "Outcome"]
