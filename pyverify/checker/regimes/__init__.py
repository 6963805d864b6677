"""The regimes, one to a file, and what they say about a problem."""

from collections.abc import Iterable

from pyverify.errors import InputError

from ..problem import Problem
from .class_weights import ClassWeights
from .collinear import Collinear
from .column_scales import ColumnScales
from .degenerate import Degenerate
from .float32 import Float32
from .integer import Integer
from .labels import Labels
from .large import Large
from .large_counts import LargeCounts
from .layout import Layout
from .many_classes import ManyClasses
from .many_targets import ManyTargets
from .no_intercept import NoIntercept
from .offset import Offset
from .outlier import Outlier
from .overflow import Overflow
from .penalty import Penalty
from .rare_events import RareClass, ZeroCounts
from .refit import Refit
from .regime import Capability, Regime
from .row_offsets import RowOffsets
from .separable import Separable
from .sparse import Sparse
from .ties import Ties
from .units import Units
from .weights import Weights
from .wide import Wide

# A finding's id names its regimes in this order, so the order of those that are here must stay.
ALL: tuple[Regime, ...] = (
    NoIntercept(),
    Wide(),
    Collinear(),
    Degenerate(),
    Offset(),
    ColumnScales(),
    Outlier(),
    Ties(),
    Units(),
    Penalty(),
    Weights(),
    ManyTargets(),
    Integer(),
    Float32(),
    Sparse(),
    Layout(),
    Refit(),
    Large(),
    ManyClasses(),
    Separable(),
    RareClass(),
    ZeroCounts(),
    LargeCounts(),
    Overflow(),
    RowOffsets(),
    ClassWeights(),
    Labels(),
)
REGIMES = ("ordinary", *(regime.name for regime in ALL))
BY_NAME = {regime.name: regime for regime in ALL}
CAPABILITIES = {
    capability.name: capability
    for regime in sorted(ALL, key=lambda regime: regime.stage)
    for capability in regime.capabilities
}


def for_response(response: str) -> tuple[Regime, ...]:
    return tuple(regime for regime in ALL if response in (regime.responses or [response]))


def regimes_of(problem: Problem) -> frozenset[str]:
    """Those that it lies in; none if it is ordinary."""
    if "regimes" not in problem.cache:
        candidates = for_response(problem.response)
        problem.cache["regimes"] = frozenset(r.name for r in candidates if r.holds(problem))
    return frozenset(problem.cache["regimes"])


def capabilities_of(problem: Problem) -> tuple[Capability, ...]:
    return tuple(capability for capability in CAPABILITIES.values() if capability.used_by(problem))


def is_hard(problem: Problem) -> bool:
    """Whether it strains the arithmetic, and not just the interface."""
    extreme_weights = problem.w.min() < 1e-2 or problem.w.max() > 1e2
    return bool(extreme_weights or any(BY_NAME[name].hard for name in regimes_of(problem)))


def compatible(names: Iterable[str]) -> bool:
    chosen = set(names)
    return not any(chosen.intersection(r.excludes) for r in ALL if r.name in chosen)


def in_order(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names), key=REGIMES.index))


def check_regimes(names: Iterable[str]) -> None:
    for name in names:
        if name not in REGIMES:
            raise InputError(f"no regime is called {name!r}; choose from {', '.join(REGIMES)}")
