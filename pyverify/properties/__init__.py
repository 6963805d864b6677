"""One Hypothesis law for each claim that can be tested on the built-in solvers."""

from . import certificates, choice, estimator, lasso, risk, shrinkage
from .law import Law, Outcome

LAWS: tuple[Law, ...] = tuple(
    value
    for topic in (estimator, shrinkage, risk, choice, lasso, certificates)
    for value in vars(topic).values()
    if isinstance(value, Law)
)

__all__ = ["LAWS", "Law", "Outcome"]
