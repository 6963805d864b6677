"""Hypothesis strategies for each regime, and the list of problems that one run tries."""

import functools
import itertools
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import hypothesis
from hypothesis import configuration
from hypothesis import strategies as st

from pyverify.errors import InputError

from .generate import VARIANTS, Builder, Pick
from .problem import REGIMES, Problem, check_regimes

EXCLUSIVE = ({"integer", "float32"}, {"sparse", "layout"})
TWISTS = REGIMES[1:]
ORDINARY_PROBLEMS, REPEATS, EXPLORED_PROBLEMS = 24, 2, 60


def _compatible(regimes: Any) -> bool:
    return not any(pair <= set(regimes) for pair in EXCLUSIVE)


@st.composite
def _drawn(draw: st.DrawFn, regimes: tuple[str, ...]) -> Problem:
    def pick(options: Any) -> Any:
        return options[draw(st.integers(0, len(options) - 1))]

    return Builder(pick, {regime: pick(VARIANTS[regime]) for regime in regimes}).build()


def _combinations(regimes: tuple[str, ...], most: int) -> st.SearchStrategy[Problem]:
    chosen = st.lists(st.sampled_from(regimes), max_size=most, unique=True)
    return chosen.filter(_compatible).map(tuple).flatmap(_drawn)


def problems(*regimes: str) -> st.SearchStrategy[Problem]:
    """Problems that lie in all these regimes; with none named, in any one or two."""
    check_regimes(regimes)
    if not _compatible(regimes):
        raise InputError(f"no problem is {' and '.join(regimes)} at once")
    if not regimes:
        return _combinations(TWISTS, 2)
    wanted = set(regimes) - {"ordinary"}
    return _drawn(regimes).filter(lambda problem: wanted <= problem.regimes)


def _cells(shuffler: random.Random) -> Iterator[dict[str, Any]]:
    """Each variant alone, and then beside some variant of every other regime."""
    yield from [{}] * ORDINARY_PROBLEMS
    for regime in TWISTS:
        repeats = 1 if regime == "large" else max(REPEATS, 8 // len(VARIANTS[regime]))
        yield from [{regime: variant} for variant in VARIANTS[regime]] * repeats
    small = [regime for regime in TWISTS if regime != "large"]
    for pair in filter(_compatible, itertools.combinations(small, 2)):
        first, second = (shuffler.sample(VARIANTS[r], len(VARIANTS[r])) for r in pair)
        for i in range(max(len(first), len(second))):
            yield dict(zip(pair, (first[i % len(first)], second[i % len(second)]), strict=True))
    # Large problems cost the most, so each regime meets each kind of size once.
    for regime in small:
        for size in ("rank",) if regime == "wide" else ("rows", "rank"):
            variants = [v for v in VARIANTS[regime] if v != "one row"]
            yield {"large": size, regime: shuffler.choice(variants)}
    # Rounding errors grow with the rows, and show soonest in single precision.
    for regime in ("collinear", "column-scales", "offset"):
        yield from ({"large": "rows", "float32": "all", regime: v} for v in VARIANTS[regime])


def _reaching(pick: Pick, cell: dict[str, Any]) -> Problem:
    """Twists can undo each other, so try a few times for a problem that shows them all."""
    for _ in range(4):
        problem = Builder(pick, cell).build()
        if set(cell) <= problem.regimes:
            break
    return problem


@contextmanager
def scratch_storage() -> Iterator[None]:
    """Hypothesis would leave a cache in the working directory, even without a database."""
    with tempfile.TemporaryDirectory() as folder:
        previous = getattr(configuration, "__hypothesis_home_directory")
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(previous)


def _explored(seed: int) -> list[Problem]:
    found = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=EXPLORED_PROBLEMS,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(_combinations(tuple(r for r in TWISTS if r != "large"), 4))
    def collect(problem: Problem) -> None:
        found.append(problem)

    with scratch_storage():
        collect()
    return found


@functools.lru_cache(maxsize=1)
def plan(seed: int) -> tuple[Problem, ...]:
    """A sweep that misses no variant or pair, and then Hypothesis's own mixtures of up to four."""
    chooser = random.Random(seed)
    sweep = [_reaching(chooser.choice, cell) for cell in _cells(chooser)]
    return (*sweep, *_explored(seed))
