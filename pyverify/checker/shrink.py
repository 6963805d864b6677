"""Shrinks a failure to the regimes that it needs, and then to a few small, mild numbers.

Each regime is switched off in turn, which tests whether it is part of the cause. Hypothesis then
shrinks what is left, whether the problem was drawn, replayed or the user's own.

Hypothesis shrinks only what it has drawn, so it draws edits of the failing problem: which rows and
columns to keep, how many powers of ten to take off, which digits to drop. Each choice is one byte,
and any large byte means "leave it", so it soon draws the problem itself and shrinks from there.
"""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence

import hypothesis
import numpy as np
from hypothesis import Phase
from hypothesis import strategies as st

from .capabilities import Support
from .problem import SMALL_ROWS, Numbers, Problem, Selection
from .regimes import BY_NAME, in_order, regimes_of
from .regimes.regime import Alternative, Pick, T, decade, fresh
from .strategies import quiet_settings
from .trials import Failure, Trial

# A family of simpler problems. If each pick takes its last option, the problem stays as it is.
Edit = Callable[[Problem, Pick], Problem]

# In fits of a small problem. Counting work rather than time keeps a run repeatable.
EFFORT = 600
COSTS = {"death": 75, "hang": 300}
# An example stays this far out of budget, if it starts so, lest it hang on the last bit.
CLEARLY = 100
FEW = 12
# A problem with more entries is cut down first, since a few fits of it would use up the effort.
VAST = 20_000


def _some(count: int, pick: Pick) -> Selection:
    """Of a few lines, any that are picked; of many, a stretch."""
    if count <= FEW:
        return np.array([pick((False, True)) for _ in range(count)] if count > 1 else [True])
    lengths = (3, 6, FEW, SMALL_ROWS, *(-(-count // share) for share in (256, 64, 16, 4, 2, 1)))
    length = pick(sorted({length for length in lengths if 3 <= length <= count}))
    start = pick((count - length, (count - length) // 2, 0))
    return slice(start, start + length)


def _shorter(problem: Problem, pick: Pick) -> Problem:
    return problem.part(_some(len(problem.X), pick))


def _smaller(problem: Problem, pick: Pick) -> Problem:
    rows, columns = (_some(count, pick) for count in problem.X.shape)
    return problem.part(rows, columns, _some(problem.Y.shape[1], pick))


def _milder(problem: Problem, pick: Pick) -> Problem:
    for name in in_order(regimes_of(problem)):
        problem = BY_NAME[name].soften(problem, pick)
    return problem


def _rounded(values: Numbers, digits: int) -> Numbers:
    flat = [float(f"{value:.{digits}g}") for value in np.ravel(values).astype(float).tolist()]
    return np.reshape(flat, np.shape(values))


def _plainer(problem: Problem, pick: Pick) -> Problem:
    """Each column gets new small numbers, or its own with fewer digits. λ may become 1."""

    def plain(values: Numbers, new: Numbers) -> Numbers:
        rounded = (_rounded(values, 1), np.round(values.astype(float)), _rounded(values, 12))
        return pick([new * decade(values), *rounded, values])

    if problem.X.size > 200:
        return problem
    (X, y), lam = fresh(problem), np.asarray(problem.lam)
    columns = [plain(old, new) for old, new in zip(problem.X.T, X.T, strict=True)]
    arrays = {"X": np.column_stack(columns), "y": plain(problem.y, y)}
    if problem.weights is not None:
        arrays["weights"] = plain(problem.weights, 1 + np.arange(len(y)) % 3)
    return problem.with_values(pick([np.sign(lam), plain(lam, np.sign(lam))]), **arrays)


def _edited(problem: Problem, edit: Edit) -> st.SearchStrategy[Problem]:
    """One byte makes each pick, and any large byte picks the last option.

    So Hypothesis soon draws the problem itself, which fails, and shrinks the bytes from there.
    """
    count = 0

    def last(options: Sequence[T]) -> T:
        nonlocal count
        count += 1
        return options[-1]

    def apply(choices: bytes) -> Problem:
        remaining = iter(choices)
        return edit(problem, lambda options: options[min(next(remaining, 255), len(options) - 1)])

    edit(problem, last)
    return st.binary(min_size=count, max_size=count).map(apply)


def alternatives(support: Support, trial: Trial, regime: str) -> Iterator[Alternative]:
    """The trial's problem with this regime off, in each way that enters no other."""
    for words, problem in BY_NAME[regime].switch_off(trial.problem):
        adapted = support.adapt(problem) if problem.well_formed else None
        if adapted and support.solver.needs(adapted) <= trial.needs - {regime}:
            yield words, adapted


class Shrinker:
    """Unless `keep_kind` is set, leaving a regime is worth a failure that is less clear."""

    def __init__(
        self, support: Support, trial: Trial, failure: Failure, *, keep_kind: bool
    ) -> None:
        self.support, self.keep_kind, self.effort = support, keep_kind, EFFORT
        self.trial, self.failure = trial, failure
        self._tried = {trial.problem.fingerprint: trial}

    def shrink(self) -> None:
        """Leaves the best example so far in `trial` and `failure`, also if it is interrupted."""
        while self.trial.problem.X.size > VAST and self._apply(_shorter, clearly=False):
            pass
        self.effort = EFFORT
        self._switch_off_regimes()
        while self._apply(_smaller):
            self._switch_off_regimes()
        for edit in _milder, _plainer:
            if self._apply(edit):
                self._switch_off_regimes()
        if self._apply(_smaller):
            self._switch_off_regimes()

    def _run(self, problem: Problem) -> Trial | None:
        if problem.fingerprint not in self._tried and self.effort > 0:
            trial = self._tried[problem.fingerprint] = self.support.run(problem)
            self.effort -= COSTS.get(trial.reply.blame or "", 1 + problem.X.size // 500)
        return self._tried.get(problem.fingerprint)

    def _as_clear(self, trial: Trial, failure: Failure) -> bool:
        before = self.failure
        if failure.gravity(trial.problem) < before.gravity(self.trial.problem):
            return False
        if not (failure.comparison and before.comparison):
            return failure.kind == before.kind
        if failure.finite > before.finite:
            return False
        if before.kind == "wrong-result" and failure.error < min(before.error, 0.1):
            return False
        if failure.comparison.supported > max(before.comparison.supported, 1e-3):
            return False
        return failure.comparison.excess >= min(before.comparison.excess, CLEARLY)

    def _switch_off_regimes(self) -> None:
        while any(self._leaves(regime) for regime in reversed(in_order(self.trial.needs))):
            pass

    def _leaves(self, regime: str) -> bool:
        for _, problem in alternatives(self.support, self.trial, regime):
            trial = self._run(problem)
            failure = trial.failure(self.failure.quantity) if trial else None
            if trial and failure:
                enough = failure.comparison is not None and not self.keep_kind
                if enough or self._as_clear(trial, failure):
                    self.trial, self.failure = trial, failure
                    return True
        return False

    def _apply(self, edit: Edit, *, clearly: bool = True) -> bool:
        """Have Hypothesis find the simplest such edit that still fails; False if there is none."""
        start, verdicts = self.trial, dict[tuple[object, ...], tuple[Trial, Failure] | None]()

        def judged(problem: Problem) -> tuple[Trial, Failure] | None:
            adapted = self.support.adapt(problem) if problem.well_formed else None
            if not (adapted and self.support.solver.needs(adapted) <= start.needs):
                return None
            trial = self._run(adapted)
            failure = trial.failure(self.failure.quantity) if trial else None
            if trial is None or failure is None:
                return None
            alike = self._as_clear(trial, failure) if clearly else failure.kind == self.failure.kind
            return (trial, failure) if alike else None

        def fails(problem: Problem) -> bool:
            if problem.X.size and problem.fingerprint not in verdicts:
                verdicts[problem.fingerprint] = judged(problem)
            return verdicts.get(problem.fingerprint) is not None

        settings = quiet_settings(20, [Phase.generate, Phase.shrink])
        with contextlib.suppress(hypothesis.errors.NoSuchExample), np.errstate(all="ignore"):
            edits = _edited(start.problem, edit)
            best = hypothesis.find(edits, fails, settings=settings, random=random.Random(0))
            self.trial, self.failure = verdicts[best.fingerprint] or (start, self.failure)
        return self.trial is not start
