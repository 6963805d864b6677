"""Shrinks a failure to a few small numbers, and to the regimes that it needs.

The steps are those of a person writing a bug report: switch an option off, drop a row, take a
column back to ordinary units. Each thereby tests whether one regime is part of the cause.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .attempts import Attempt, Failure
from .problem import Problem
from .subject import Subject

# In fits of a small problem. Counting work rather than time keeps a run repeatable.
EFFORT = 400
COSTS = {"death": 50, "hang": 200}
# An example stays this far out of budget, if it starts so, lest it hang on the last bit.
CLEARLY = 100


def _without_options(problem: Problem) -> Iterator[Problem]:
    X, y, lam = problem.X, problem.y, problem.lam
    yield replace(problem, refit=None)
    yield replace(problem, container="array")
    weights = problem.weights if problem.weights is None else problem.w
    yield replace(problem, X=X.astype(float), y=y.astype(float), weights=weights)
    yield replace(problem, weights=None)
    yield replace(problem, weights=None, lam=lam / problem.w.mean())
    yield replace(problem, intercept=True)
    yield replace(problem, lam=float(np.max(lam)))
    for j in range(min(y.shape[1], 3) if y.ndim == 2 else 0):
        yield replace(problem, y=y[:, j], lam=float(lam[0, j]) if np.ndim(lam) == 2 else lam)


def _cuts(count: int, most: int = 12) -> Iterator[Any]:
    """Masks that drop a half, then a quarter, and so on down to single entries of a few."""
    length = count // 2
    while length and count // length <= most:
        for start in range(0, count, length):
            if count <= 2 * most or start in (0, count // length * length - length):
                yield (np.arange(count) - start) // length != 0
        length //= 2


def _smaller(problem: Problem) -> Iterator[Problem]:
    X, y, lam, weights = problem.X, problem.y, problem.lam, problem.weights
    n, p = X.shape
    if n == p > 2 and np.ndim(lam) != 1:
        yield replace(
            problem, X=X[1:, 1:], y=y[1:], weights=weights if weights is None else weights[1:]
        )
    for kept in _cuts(p):
        yield replace(problem, X=X[:, kept], lam=lam[kept] if np.ndim(lam) == 1 else lam)
    for kept in _cuts(n):
        if problem.w[kept].any():
            some = weights if weights is None else weights[kept]
            yield replace(problem, X=X[kept], y=y[kept], weights=some)
    for kept in _cuts(y.shape[1] if y.ndim == 2 else 0):
        yield replace(problem, y=y[:, kept], lam=lam[:, kept] if np.ndim(lam) == 2 else lam)


def _decade(values: Any, axis: int | None = None) -> Any:
    size = np.abs(values).max(axis=axis).astype(float)
    return 10 ** np.floor(np.log10(np.where(size > 0, size, 1)))


def _rounded(values: Any, digits: int) -> Any:
    flat = [float(f"{value:.{digits}g}") for value in np.ravel(values).tolist()]
    return np.reshape(flat, np.shape(values))


def _plainer(problem: Problem) -> Iterator[dict[str, Any]]:
    X, y, lam, (n, p) = problem.X, problem.y, problem.lam, problem.X.shape
    fresh = np.random.default_rng(0).integers(-4, 5, (n, p + 1))
    fresh_y = np.resize(fresh[:, p], y.shape[::-1]).T
    yield {"X": fresh[:, :p], "y": fresh_y, "lam": np.ones_like(lam)}
    yield {"lam": np.ones_like(lam)}
    yield {"y": fresh_y}
    yield {"X": fresh[:, :p]}
    yield {"X": X / _decade(X), "lam": lam / _decade(X) ** 2}
    yield {"X": X / _decade(X, 0)}
    yield {"X": X / _decade(X, 0), "lam": np.ones_like(lam)}
    yield {"y": y / _decade(y)}
    yield {"X": X - X[0]}
    yield {"y": y - y[0]}
    if problem.weights is not None:
        yield {"weights": 1 + np.arange(n) % 3, "lam": lam / _decade(problem.w)}
    if X.size > 200:
        return
    yield {"lam": _rounded(lam, 1)}
    for name in ("X", "y") if problem.weights is None else ("X", "y", "weights"):
        values = getattr(problem, name)
        yield from (
            {name: v} for v in (np.round(values), _rounded(values, 1), _rounded(values, 12))
        )
    for j in range(p):
        for column in fresh[:, j], fresh[:, j] * _decade(X[:, j]), _rounded(X[:, j], 1):
            yield {"X": np.where(np.arange(p) == j, column[:, None], X)}


def _candidates(problem: Problem) -> Iterator[Problem]:
    yield from _without_options(problem)
    yield from _smaller(problem)
    for changes in _plainer(problem):
        lam = np.asarray(changes.pop("lam", problem.lam), dtype=float)
        typed = {key: value.astype(getattr(problem, key).dtype) for key, value in changes.items()}
        candidate = replace(problem, lam=lam if lam.ndim else float(lam), **typed)
        if candidate.w.any():
            yield candidate


def complexity(problem: Problem) -> tuple[int, ...]:
    numbers = np.concatenate([problem.X.ravel()[:200], problem.y.ravel()[:200], problem.w[:200]])
    ink = len(str([*np.abs(numbers).tolist(), *np.ravel(problem.lam).tolist()]).replace(".0,", ","))
    return len(problem.regimes), problem.X.size + problem.y.size, ink


def _simpler(subject: Subject, current: Problem) -> Iterator[Problem]:
    limit = complexity(current)
    for problem in filter(None, map(subject.adapt, _candidates(current))):
        if problem.regimes <= current.regimes and complexity(problem) < limit:
            yield problem


def _as_clear(failure: Failure, before: Failure) -> bool:
    if not (failure.comparison and before.comparison):
        return failure.kind == before.kind
    if before.kind == "wrong-result" and failure.error < min(before.error, 0.1):
        return False
    if failure.comparison.supported > max(before.comparison.supported, 1e-3):
        return False
    return failure.comparison.excess >= min(before.comparison.excess, CLEARLY)


def shrink(
    subject: Subject, attempt: Attempt, quantity: str, *, keep_kind: bool = False
) -> Attempt:
    """Greedy: take any step that is simpler, enters no new regime, and fails as clearly.

    Unless `keep_kind` is set, leaving a regime is worth a failure that is less clear.
    """
    effort = EFFORT
    while before := attempt.failure(quantity):
        for problem in _simpler(subject, attempt.problem):
            if effort <= 0:
                return attempt
            tried = subject.attempt(problem)
            effort -= COSTS.get(tried.reply.get("blame", ""), 1 + problem.X.size // 500)
            failure = tried.failure(quantity)
            freer = problem.regimes < attempt.problem.regimes and not keep_kind
            if failure and (_as_clear(failure, before) or (freer and failure.comparison)):
                attempt = tried
                break
        else:
            break
    return attempt
