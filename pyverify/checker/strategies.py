"""Hypothesis strategies for problems, and how the checker runs Hypothesis."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import hypothesis
from hypothesis import configuration
from hypothesis import strategies as st

from pyverify.errors import InputError

from .drawing import draw as draw_problem
from .problem import Problem
from .regimes import BY_NAME, check_regimes, compatible, for_response, regimes_of
from .regimes.regime import T
from .responses import as_classes, as_counts

_BYTE, _TWO_BYTES = (st.binary(min_size=size, max_size=size) for size in (1, 2))


@st.composite
def _in_regimes(draw: st.DrawFn, regimes: Sequence[str]) -> Problem:
    def pick(options: Sequence[T]) -> T:
        return options[draw(st.integers(0, len(options) - 1))]

    mixture = {name: pick(BY_NAME[name].variants) for name in regimes}
    problem, kinds = draw_problem(pick, mixture, each_entry=True), _responses(regimes)
    return (
        problem if "real" in kinds else (as_classes if "classes" in kinds else as_counts)(problem)
    )


def _responses(regimes: Sequence[str]) -> set[str]:
    """The kinds of y for which all these regimes exist."""
    kinds = {"real", "classes", "counts"}
    return kinds.intersection(*(BY_NAME[name].responses or kinds for name in regimes))


def problems(*regimes: str) -> st.SearchStrategy[Problem]:
    """Problems that lie in all these regimes; with none named, in any one or two."""
    check_regimes(regimes)
    wanted = [name for name in regimes if name != "ordinary"]
    if not (compatible(regimes) and _responses(wanted)):
        raise InputError(f"no problem is {' and '.join(regimes)} at once")
    if not regimes:
        names = st.sampled_from([regime.name for regime in for_response("real")])
        return st.lists(names, max_size=2, unique=True).filter(compatible).flatmap(_in_regimes)
    return _in_regimes(wanted).filter(lambda problem: regimes_of(problem).issuperset(wanted))


@st.composite
def mixtures(draw: st.DrawFn, regimes: Sequence[str], sizes: Sequence[int]) -> Problem:
    """Problems in some of these regimes at once, from few choices, so that `target` can steer."""

    def pick(options: Sequence[T]) -> T:
        if len(options) == 1:
            return options[0]
        # Hypothesis mixes the constants of whatever modules are loaded into the integers that it
        # draws. Drawing bytes keeps a seed's problems the same when a solver's source changes.
        chosen = draw(_BYTE if len(options) <= 256 else _TWO_BYTES)
        return options[int.from_bytes(chosen) % len(options)]

    mixture: dict[str, object] = {}
    for _ in range(pick(sizes)):
        if free := [
            name for name in regimes if name not in mixture and compatible([*mixture, name])
        ]:
            name = pick(free)
            mixture[name] = pick(BY_NAME[name].variants)
    return draw_problem(pick, mixture)


def quiet_settings(max_examples: int, phases: Iterable[hypothesis.Phase]) -> hypothesis.settings:
    """The same whichever profile the user's tests have loaded."""
    return hypothesis.settings(
        max_examples=max_examples,
        phases=tuple(phases),
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        print_blob=False,
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
    )


@contextmanager
def scratch_storage() -> Iterator[None]:
    """Hypothesis would leave a cache in the working directory, even without a database."""
    home = configuration.storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            # Later releases wrap the path in an object.
            configuration.set_hypothesis_home_dir(home if isinstance(home, Path) else home.path)
