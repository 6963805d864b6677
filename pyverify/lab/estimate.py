"""What is asked of a fit, and what every model gives in return."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from pyverify.certificates.accuracy import Accuracy
from pyverify.errors import InputError
from pyverify.solvers.choice import Choice
from pyverify.solvers.results import Fit, Path


@dataclass(frozen=True)
class Plan:
    intercept: bool = True
    standardize: bool = False
    convention: str = ""
    lam: float | None = None
    """In the convention. Without it or `df`, cross-validation chooses."""
    df: float | None = None
    l1_ratio: float = 0.0
    method: str = "loo"
    folds: int | None = None
    seed: int | None = 0
    one_standard_error: bool = False

    @property
    def chooses(self) -> bool:
        return self.lam is None and self.df is None


class Estimate(ABC):
    fit: Fit
    accuracy: Accuracy
    lam: float
    """In the plan's convention, as are the penalties of `choice` and `curves`."""
    standardize: bool
    """A convention may ask for it, where the plan does not."""
    choice: Choice | None = None
    """None if the rows are too few to cross-validate."""
    notes: list[str]

    @abstractmethod
    def curves(self) -> tuple[Path, Choice]:
        """The coefficients and the cross-validation error over a whole grid."""

    def _cannot_validate(self, plan: Plan, error: InputError) -> None:
        if plan.chooses:
            raise InputError(f"λ cannot be chosen, so give --lam: {error}") from error
        self.notes.append(f"There is no cross-validation error: {error}.")
