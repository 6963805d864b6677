"""What a regime is: a way in which a problem differs from a small, well-conditioned one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import Any, Protocol, TypeVar

import numpy as np

from ..problem import Floats, Numbers, Penalty, Problem

T = TypeVar("T")
# One variant for each of some regimes. Only its own regime knows what a variant means.
Mixture = Mapping[str, Any]
# The same problem with a regime switched off, after words that finish "It is right ...".
Alternative = tuple[str, Problem]

PENALTIES = (1.0, 2.0, 0.5, 3.0, 0.1, 10.0, 0.7, 40.0)
# Two sizes that are this far apart are not of the same order.
FAR = 50


class Pick(Protocol):
    """Makes a choice, for Hypothesis or for a seeded generator. The simplest option comes first."""

    def __call__(self, options: Sequence[T], /) -> T: ...


class Stage(IntEnum):
    """The order in which regimes change a draft, so that none undoes an earlier one."""

    SHAPE = auto()
    PATTERN = auto()
    DEPENDENCE = auto()
    SCALES = auto()
    ORIGIN = auto()
    UNITS = auto()
    WEIGHTS = auto()
    PENALTY = auto()
    FORM = auto()


@dataclass
class Draft:
    """A problem in the making, in float64."""

    mixture: Mixture
    pick: Pick
    random: np.random.Generator
    # Tenths fill the whole significand, which shows rounding that integers would hide.
    tenths: bool
    X: Floats = field(init=False)
    y: Floats = field(init=False)
    lam: Penalty = 1.0
    weights: Numbers | None = None

    @property
    def single(self) -> bool:
        return "float32" in self.mixture

    @property
    def whole(self) -> bool:
        return "integer" in self.mixture

    def numbers(self, *shape: int) -> Floats:
        """Ordinary ones, from −9 to 9."""
        divisor = 10 if self.tenths else 1
        return self.random.integers(-9 * divisor, 9 * divisor + 1, shape) / divisor

    def power(self, double: int, single: int) -> float:
        """A power of ten, from exponents for float64 and for float32."""
        exponent = single if self.single else double
        return float(f"1e{min(abs(exponent), 9) if self.whole else exponent}")

    def two_columns(self) -> tuple[int, int]:
        p = self.X.shape[1]
        first = self.pick(range(p))
        return first, (first + self.pick(range(1, p))) % p


@dataclass(frozen=True)
class Capability:
    """Something that a solver need not offer. A benign problem that uses it finds out."""

    name: str
    used_by: Callable[[Problem], bool]
    # Makes a benign problem use it, in the form in which the second problem does.
    equip: Callable[[Problem, Problem], Problem]
    # Code that was written without a thought for it may still accept it, and go wrong.
    accidental: bool = True


def container(name: str, *, accidental: bool = True) -> Capability:
    """The capability of taking X in this form."""
    return Capability(
        name,
        lambda problem: problem.container == name,
        lambda benign, _: replace(benign, container=name),
        accidental,
    )


class Regime:
    name: str
    variants: Sequence[object] = (None,)
    stage = Stage.FORM
    hard = False  # it strains the arithmetic, and not just the interface
    costly = False  # its problems take long, so it is mixed with others sparingly
    least_columns = 1
    excludes: tuple[str, ...] = ()
    responses: tuple[str, ...] = ()  # set if it exists only for some kinds of y
    capabilities: tuple[Capability, ...] = ()
    # Mixtures that every run tries, besides each variant alone and each pair of regimes.
    mixtures: Sequence[Mixture] = ()

    def holds(self, problem: Problem) -> bool:
        """Measured on the data, so that it stays true while a problem shrinks."""
        raise NotImplementedError

    def shape(self, draft: Draft, variant: Any) -> tuple[int, int] | None:
        """The rows and columns, if this regime decides them."""
        return None

    def transform(self, draft: Draft, variant: Any) -> None:
        """Change the draft's numbers, so that it lies in this regime."""

    def finish(self, problem: Problem, variant: Any) -> Problem:
        """Change the types or the form, once all the numbers are settled."""
        return problem

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        """Problems like this one that may lie outside the regime, the nearest first."""
        raise NotImplementedError

    def lesser_remedies(self, problem: Problem) -> Iterator[Alternative]:
        """Smaller changes that may mend a failure, though they stay within the regime."""
        return iter(())

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        """With milder magnitudes. The last option of each pick must leave the problem as it is."""
        return problem


def decade(values: Numbers, axis: int | None = None) -> Floats:
    """The power of ten of the largest magnitude; 1 for zeros."""
    size = np.abs(np.asarray(values, float)).max(axis=axis)
    return np.asarray(10 ** np.floor(np.log10(np.where(size > 0, size, 1))))


def part_of(factor: float | Floats, pick: Pick) -> float:
    """A power of ten to divide by: anything from all of `factor` to none of it."""
    exponent = round(float(np.log10(factor)))
    return float(f"1e{np.sign(exponent) * pick(range(abs(exponent), -1, -1))}")


def fresh(problem: Problem) -> tuple[Floats, Floats]:
    """An X and a y of the same shapes, in small whole numbers."""
    n, p = problem.X.shape
    data = np.random.default_rng(0).integers(-4, 5, (n, p + 1)).astype(float)
    if problem.X.dtype.kind in "bu":
        data[:, :p] = data[:, :p] > 0 if problem.X.dtype == bool else np.abs(data[:, :p])
    return data[:, :p], np.resize(data[:, p], problem.y.shape[::-1]).T


def with_fresh_numbers(problem: Problem, words: str) -> Iterator[Alternative]:
    """For a regime that lies in a coincidence of the numbers: replace some, and then all."""
    X, y = fresh(problem)
    scaled, p = X * decade(problem.X, 0), X.shape[1]
    for j in range(p if problem.small else 0):
        yield words, problem.with_values(X=np.where(np.arange(p) == j, scaled, problem.X))
    yield words, problem.with_values(y=y)
    yield words, problem.with_values(X=scaled)
    yield words, problem.with_values(X=X)
    yield words, problem.with_values(X=X, y=y)
    yield words, problem.with_values(np.ones_like(problem.lam), X=X, y=y)
