"""Runs the solver under Hypothesis: on given problems, and then on those that Hypothesis draws."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st

from .capabilities import Support
from .problem import Problem
from .regimes import for_response, is_hard, regimes_of
from .solver import OutOfTime
from .strategies import mixtures, quiet_settings
from .trials import FEW_DIGITS, Trial

Progress = Callable[[str, int, int], None]

# Hypothesis draws this many problems for each regime that the solver takes.
DRAWN_PER_REGIME = 15
# The regimes in each. The sweep has covered the pairs, so three are drawn most often.
MIXTURE_SIZES = (3, 4, 3, 2)
# Each costs a restart, and after a few there is little left to learn.
MOST_FATALITIES = 5
NO_PROGRESS = -20.0
# An explicit example costs Hypothesis about as much as a fit, so each holds this many problems.
BATCH = 16
# A solver that falls short of full precision on this share of so many easy problems always does.
ROUTINE_SHARE, STALL_WITNESSES = 0.8, 60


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

    def attempt(self, problem: Problem, *, skippable: bool = True) -> Trial | None:
        """The trial of this problem, which is run only once; None if it is out of scope."""
        if problem.fingerprint in self._tried:
            return self._tried[problem.fingerprint]
        regimes = regimes_of(problem)
        if len(self._fatal) >= MOST_FATALITIES or any(needs <= regimes for needs in self._fatal):
            self.left_out += 1
            return None
        skip = self.support.solver.settings.skip if skippable else frozenset()
        adapted = self.support.adapt(problem, skip)
        trial = self._tried[problem.fingerprint] = self.support.run(adapted) if adapted else None
        for new in (*self.support.take_probes(), *filter(None, [trial])):
            self.trials.append(new)
            if new.reply.fatal:
                self._fatal.append(
                    frozenset({"large"}) if new.status == "not tested" else new.needs
                )
        return trial

    def cover(self, problems: Sequence[Problem]) -> None:
        """Try each of these as an explicit example, for which Hypothesis seeds the generators."""
        self.total = self.done + len(problems)

        def test(start: int) -> None:
            for problem in problems[start : start + BATCH]:
                self._count("Checking")
                if trial := self.attempt(problem):
                    trial.swept = True

        run: Callable[..., None] = hypothesis.given(start=st.integers(0))(test)
        for start in reversed(range(0, len(problems), BATCH)):
            run = hypothesis.example(start=start)(run)
        quiet_settings(1, [Phase.explicit])(run)()
        self._withdraw_routine_excuses()
        self._withdraw_routine_stalls()

    def _withdraw_routine_excuses(self) -> None:
        """A warning cannot excuse a wrong result on most of the easy problems of a regime."""
        solver = self.support.solver
        easy = [t for t in self.trials if t.problem.small and not is_hard(t.problem)]
        for regimes in {t.needs for t in easy if t.status == "warned" and len(t.needs) == 1}:
            alone = [trial for trial in easy if trial.needs == regimes]
            excused = [t.first_failed for t in alone if t.status == "warned"]
            wrong = sum(found.digits_right < FEW_DIGITS for found in excused if found)
            if wrong >= max(3, len(alone) / 2):
                solver.warns_in.append(regimes)
                for trial in easy:
                    if trial.status == "warned" and regimes <= trial.needs:
                        solver.assess(trial)

    def _withdraw_routine_stalls(self) -> None:
        """Newton's method reaches full precision on most easy problems, line search or not."""
        solver = self.support.solver
        if not solver.model.searches_lines:
            return
        judge = replace(solver.judge, standard=replace(solver.judge.standard, may_stall=False))
        passed = (t for t in self.trials if t.status == "passed" and t.problem.small)
        easy = [trial for trial in passed if not is_hard(trial.problem)][:STALL_WITNESSES]
        stalled = sum(any(c.failed for c in judge(t.problem, t.answer)) for t in easy)
        if stalled >= max(ROUTINE_SHARE * len(easy), STALL_WITNESSES / 4):
            solver.judge = judge
            for trial in self.trials:
                if trial.status == "passed":
                    solver.assess(trial)

    def explore(self, seed: int) -> None:
        """Let Hypothesis mix regimes, and climb toward the largest error against the budget."""
        failing = {trial.needs for trial in self.trials if trial.failures}

        def test(problem: Problem) -> None:
            self._count("Searching")
            trial, score = self.attempt(problem), NO_PROGRESS
            # Where the solver is known to fail there is nothing more to climb to.
            if trial and trial.judged and not any(needs <= trial.needs for needs in failing):
                excess = max((comparison.excess for comparison in trial.comparisons), default=0)
                score = math.log10(min(max(excess, 10**NO_PROGRESS), 10**-NO_PROGRESS))
            hypothesis.target(score, label="error over budget, in digits")

        model = self.support.solver.model
        reached = frozenset().union(*(trial.needs for trial in self.trials if trial.judged))
        names = [r.name for r in for_response(model.response) if r.name in reached and not r.costly]
        count = math.ceil(DRAWN_PER_REGIME * (1 + len(names)) * self.support.solver.share)
        self.total += count
        search = hypothesis.given(problem=mixtures(names, MIXTURE_SIZES))(test)
        quiet_settings(count, [Phase.generate, Phase.target])(hypothesis.seed(seed)(search))()

    def _count(self, stage: str) -> None:
        if time.monotonic() > self.shrink_from and any(trial.failures for trial in self.trials):
            raise OutOfTime
        self.progress(stage, min(self.done, self.total), self.total)
        self.done += 1
