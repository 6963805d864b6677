"""Runs the solver under Hypothesis: on given problems, and then on those that Hypothesis draws."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import hypothesis
from hypothesis import Phase

from .capabilities import Support
from .problem import Problem
from .regimes import for_response, regimes_of
from .solver import OutOfTime
from .strategies import mixtures, quiet_settings
from .trials import Trial

Progress = Callable[[str, int, int], None]

DRAWN_PROBLEMS, MOST_REGIMES = 240, 4
# Each costs a restart, and after a few there is little left to learn.
MOST_FATALITIES = 5
NO_PROGRESS = -20.0


class Search:
    """Collects every trial. A failure does not end it, since a solver may have several faults."""

    def __init__(self, support: Support, progress: Progress) -> None:
        self.support, self.progress = support, progress
        self.trials: list[Trial] = support.take_probes()
        self.left_out = 0  # problems like those on which the solver hung or died
        self.done = self.total = 0
        self.shrink_from = math.inf  # the time at which it ends early, if there are failures
        self._fatal = [trial.needs for trial in self.trials if trial.reply.fatal]
        self._tried: dict[tuple[object, ...], Trial | None] = {}

    def attempt(self, problem: Problem) -> Trial | None:
        """The trial of this problem, which is run only once; None if it is out of scope."""
        if problem.fingerprint in self._tried:
            return self._tried[problem.fingerprint]
        regimes = regimes_of(problem)
        if len(self._fatal) >= MOST_FATALITIES or any(needs <= regimes for needs in self._fatal):
            self.left_out += 1
            return None
        trial = self._tried[problem.fingerprint] = self.support.trial(problem)
        for new in (*self.support.take_probes(), *filter(None, [trial])):
            self.trials.append(new)
            if new.reply.fatal:
                self._fatal.append(
                    frozenset({"large"}) if new.status == "not tested" else new.needs
                )
        return trial

    def cover(self, problems: Sequence[Problem]) -> None:
        """Try each of these, as Hypothesis's explicit examples."""
        self.total = self.done + len(problems) + self._drawn_problems

        def test(problem: Problem) -> None:
            self._count()
            if trial := self.attempt(problem):
                trial.swept = True

        self._run(test, [Phase.explicit], problems)

    def explore(self, seed: int) -> None:
        """Let Hypothesis mix regimes, and climb toward the largest error against the budget."""
        failing = {trial.needs for trial in self.trials if trial.failures}

        def test(problem: Problem) -> None:
            self._count()
            trial, score = self.attempt(problem), NO_PROGRESS
            # Where the solver is known to fail there is nothing more to climb to.
            if trial and trial.judged and not any(needs <= trial.needs for needs in failing):
                excess = max((comparison.excess for comparison in trial.comparisons), default=0)
                score = math.log10(min(max(excess, 10**NO_PROGRESS), 10**-NO_PROGRESS))
            hypothesis.target(score, label="error over budget, in digits")

        self._run(test, [Phase.generate, Phase.target], seed=seed)

    @property
    def _drawn_problems(self) -> int:
        return math.ceil(DRAWN_PROBLEMS * self.support.solver.model.share)

    def _count(self) -> None:
        if time.monotonic() > self.shrink_from and any(trial.failures for trial in self.trials):
            raise OutOfTime
        self.progress("Checking", min(self.done, self.total), self.total)
        self.done += 1

    def _run(
        self,
        test: Callable[[Problem], None],
        phases: Iterable[Phase],
        examples: Sequence[Problem] = (),
        seed: int = 0,
    ) -> None:
        solver = self.support.solver
        reached = frozenset().union(*(trial.needs for trial in self.trials if trial.judged))
        candidates = for_response(solver.model.response)
        regimes = [r.name for r in candidates if r.name in reached and not r.costly]
        run: Any = hypothesis.given(problem=mixtures(regimes, MOST_REGIMES))(test)
        for problem in reversed(examples):
            run = hypothesis.example(problem=problem)(run)
        quiet_settings(self._drawn_problems, phases)(hypothesis.seed(seed)(run))()
