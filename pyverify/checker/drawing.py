"""Draws problems: small, well-conditioned numbers, transformed into each regime of a mixture."""

import functools
import itertools
import random
from collections import Counter
from collections.abc import Iterator, Sequence, Set

import numpy as np

from .problem import SMALL_COLUMNS, SMALL_ROWS, Floats, Problem
from .regimes import BY_NAME, compatible, for_response, regimes_of
from .regimes.regime import PENALTIES, Draft, Mixture, Pick

DIGITS = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8, 9, -9)
ORDINARY_PROBLEMS, REPEATS = 20, 2


def draw(pick: Pick, mixture: Mixture, *, each_entry: bool = False) -> Problem:
    """With `each_entry` every number is a choice of its own; otherwise one seed gives them all."""
    regimes = sorted((r for r in BY_NAME.values() if r.name in mixture), key=lambda r: r.stage)
    generator = np.random.default_rng(pick(range(2**16)))
    draft = Draft(mixture, pick, generator, tenths=False)
    shapes = [shape for r in regimes if (shape := r.shape(draft, mixture[r.name]))]
    if shapes:
        n, p = max(shapes, key=np.prod)
    else:
        needs_two = any(regime.least_columns > 1 for regime in regimes)
        p = pick((2, 3, 4, 5) if needs_two else (1, 2, 3, 3, 4, 6))
        n = p + pick((2, 3, 1, 4, 5, 8, 17))
    if n > SMALL_ROWS or p > SMALL_COLUMNS:
        X = draft.numbers(n, p) + generator.integers(0, 3, p)
        draft.X, draft.y = (
            X,
            X[:, :3] @ generator.choice((-2, -1, 1, 2), min(p, 3)) + draft.numbers(n),
        )
    else:
        draft.tenths = not draft.whole and pick((False, True))
        draft.X, draft.y = _ordinary_data(draft, n, p, each_entry=each_entry)
    draft.lam = pick(PENALTIES)
    for regime in regimes:
        regime.transform(draft, mixture[regime.name])
    problem = Problem(draft.X, draft.y, draft.lam, draft.weights)
    for regime in regimes:
        problem = regime.finish(problem, mixture[regime.name])
    return problem


def _ordinary_data(draft: Draft, n: int, p: int, *, each_entry: bool) -> tuple[Floats, Floats]:
    data = draft.numbers(n, p + 1)
    if each_entry:
        whole = np.reshape([draft.pick(DIGITS) for _ in range(data.size)], data.shape)
        data = np.round(whole + draft.tenths * data / 10, 1)
    # In a mixture, a further regime that comes in by chance does no harm.
    alone = each_entry or len(draft.mixture) < 2
    while alone and regimes_of(Problem(data[:, :p], data[:, p], 1.0)) - {"wide"}:
        data = draft.numbers(n, p + 1)
    return data[:, :p].copy(), data[:, p].copy()


def _single_regimes(response: str) -> Iterator[Mixture]:
    """Each variant alone. The regimes take turns, so that a short run still meets them all."""
    turns: list[Sequence[Mixture]] = [[{}] * ORDINARY_PROBLEMS]
    for regime in for_response(response):
        repeats = 1 if regime.costly else max(REPEATS, 8 // len(regime.variants))
        turns.append([{regime.name: variant} for variant in regime.variants] * repeats)
    for turn in itertools.zip_longest(*turns):
        yield from (mixture for mixture in turn if mixture is not None)


def _pairs(response: str, shuffler: random.Random) -> Iterator[Mixture]:
    """Each variant beside some variant of every other regime."""
    regimes = for_response(response)
    cheap = [regime for regime in regimes if not regime.costly]
    for pair in itertools.combinations(cheap, 2):
        if compatible(regime.name for regime in pair):
            first, second = (shuffler.sample(r.variants, len(r.variants)) for r in pair)
            for i in range(max(len(first), len(second))):
                yield {pair[0].name: first[i % len(first)], pair[1].name: second[i % len(second)]}
    # Of a costly regime, only the first two variants meet the others, once each.
    for costly, other in itertools.product((r for r in regimes if r.costly), cheap):
        variants = [variant for variant in other.variants if variant != "one row"]
        for size in costly.variants[other.name == "wide" : 2]:
            if compatible((costly.name, other.name)):
                yield {costly.name: size, other.name: shuffler.choice(variants)}


def _reaching(pick: Pick, mixture: Mixture) -> Problem:
    """Transforms can undo each other, so try a few times for a problem that shows them all."""
    for _ in range(3):
        problem = draw(pick, mixture)
        if set(mixture) <= regimes_of(problem):
            break
    return problem


@functools.lru_cache(maxsize=1)
def _drawn(seed: int) -> dict[str, Problem]:
    """The latest seed's problems are kept, so that several solvers share their exact answers."""
    return {}


def sweep(
    seed: int, response: str = "real", share: float = 1.0, skip: Set[str] = frozenset()
) -> list[Problem]:
    """Problems that miss no variant of any regime, and try this share of the pairs."""
    chooser, drawn, repeats = random.Random(seed), _drawn(seed), Counter[str]()
    named = [mixture for regime in for_response(response) for mixture in regime.mixtures]
    pairs = [pair for pair in _pairs(response, chooser) if chooser.random() < share]
    problems = []
    for mixture in (*_single_regimes(response), *pairs, *named):
        if skip.isdisjoint(mixture):
            # Each has a generator of its own, so that skipping some changes none of the others.
            repeats[str(mixture)] += 1
            key = f"{seed} {mixture} {repeats[str(mixture)]}"
            if key not in drawn:
                drawn[key] = _reaching(random.Random(key).choice, mixture)
            problems.append(drawn[key])
    return problems
