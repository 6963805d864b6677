"""Groups failures by cause, so that one fault is one finding.

A cause is a quantity and the regimes that its shrunk example still needs. It accounts for every
failure, of that quantity or of one computed from it, that has those regimes.
"""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from .capabilities import Support
from .diagnosis import diagnose
from .findings import Finding
from .regimes import BY_NAME, REGIMES, in_order, is_hard
from .search import Progress
from .shrink import Shrinker, alternatives
from .solver import OutOfTime
from .trials import Failure, Trial

# Past this many causes, further failures are grouped as they stand.
MOST_SHRUNK = 16
# On an easy input, an error this many times a cause's worst has some other cause.
FAR_WORSE = 1e6
# So have failures that are this many times as common.
FAR_COMMONER = 2
WITHOUT_VALUES = ("answer", "inputs")


class Grouping:
    """Once it is out of time or interrupted it runs the solver no more, and groups what it has."""

    def __init__(self, support: Support, progress: Progress, *, may_run: bool) -> None:
        self.support, self.progress, self.may_run = support, progress, may_run
        self.judge, self.model = support.solver.judge, support.solver.model
        self.interrupted = False
        # The largest relative error of each finding, in just the regimes that it needs.
        self._errors: dict[Finding, float] = {}
        # For each set of regimes, whether each trial in just those regimes failed.
        self._outcomes: dict[frozenset[str], list[bool]] = defaultdict(list)

    def findings(
        self, trials: Sequence[Trial], settled: Mapping[Trial, Sequence[str]]
    ) -> list[Finding]:
        """`settled` are trials that an earlier run shrank, with the regimes that they need."""
        found: list[Finding] = []
        for trial in (trial for trial in trials if trial.judged):
            self._outcomes[trial.needs].append(bool(trial.failures))
        failures = [(trial, failure) for trial in trials for failure in trial.failures]
        for trial, failure in sorted(failures, key=lambda f: (f[0] in settled, self._priority(f))):
            owners = (finding for finding in found if self._explains(finding, trial, failure))
            owner = max(owners, key=lambda finding: len(finding.needs), default=None)
            if owner is None:
                self.progress(f"Shrinking failure {len(found) + 1}", 0, 0)
                found.append(owner := self._found(trial, failure, found, settled.get(trial)))
            owner.members.append((trial, failure))
        found = self._absorb(found, self._includes)
        passed = [trial for trial in trials if trial.status == "passed"]
        for finding in found:
            with self._unless_stopped():
                if self._in_fit(finding.failure) and not self.interrupted:
                    members = [trial for trial, _ in finding.members]
                    finding.cause = diagnose(self.judge, members, passed)
        found = self._absorb(found, lambda a, b: a.cause is not None and a.cause == b.cause)
        for done, finding in enumerate(found):
            self.progress("Explaining", done, len(found))
            with self._unless_stopped():
                if self.may_run and finding.kind not in ("convention", "model"):
                    self._show_the_worst(finding)
                    self._repeat_a_death(finding)
                    self._find_remedies(finding)
                    self._try_tighter_tolerance(finding)
        return found

    @contextlib.contextmanager
    def _unless_stopped(self) -> Iterator[None]:
        try:
            yield
        except (OutOfTime, KeyboardInterrupt) as stop:
            self.may_run = False
            self.interrupted |= isinstance(stop, KeyboardInterrupt)

    def _shrunk(self, trial: Trial, failure: Failure, *, keep_kind: bool) -> tuple[Trial, Failure]:
        shrinker = Shrinker(self.support, trial, failure, keep_kind=keep_kind)
        with self._unless_stopped():
            if self.may_run:
                shrinker.shrink()
        return shrinker.trial, shrinker.failure

    def _found(
        self, trial: Trial, failure: Failure, found: list[Finding], needs: Sequence[str] | None
    ) -> Finding:
        example, shrunk = trial, failure
        if needs is None and len(found) < MOST_SHRUNK:
            # Shrinking must not slide into a slighter fault that is already known.
            slighter = any(
                trial.needs.issuperset(f.needs) and self._dwarfs(failure, f) for f in found
            )
            example, shrunk = self._shrunk(trial, failure, keep_kind=slighter)
        finding = Finding(
            self.judge, example, shrunk, in_order(example.needs if needs is None else needs)
        )
        self._errors[finding] = max(
            shrunk.error, failure.error if example.needs == trial.needs else 0
        )
        return finding

    def _priority(self, member: tuple[Trial, Failure]) -> tuple[object, ...]:
        """Failures with the fewest regimes go first, and among them the small and the gross."""
        trial, failure = member
        place = self.model.place(failure.quantity)
        return len(trial.needs), place, not trial.problem.small, -failure.error

    def _in_fit(self, failure: Failure) -> bool:
        return self.model.quantities[failure.quantity].part_of_fit

    def _dwarfs(self, failure: Failure, finding: Finding) -> bool:
        error = min(failure.error, 1)  # no result is worse than one without a right digit
        return failure.kind == "wrong-result" and error > FAR_WORSE * self._errors[finding]

    def _far_commoner(self, trial: Trial, finding: Finding) -> bool:
        """A wrong result that is rare in its own regimes does not explain one that is common."""
        here, there = (self._outcomes[needs] for needs in (trial.needs, frozenset(finding.needs)))
        if finding.failure.kind != "wrong-result" or sum(here) < 3 or len(there) < 10:
            return False
        return sum(here) / len(here) > FAR_COMMONER * (sum(there) + 1) / len(there)

    def _explains(self, finding: Finding, trial: Trial, failure: Failure) -> bool:
        own = finding.failure
        if not trial.needs.issuperset(finding.needs):
            return False
        if own.quantity in WITHOUT_VALUES or failure.quantity in WITHOUT_VALUES:
            return own.kind == failure.kind
        other_cause = self._dwarfs(failure, finding) or self._far_commoner(trial, finding)
        if other_cause and not is_hard(trial.problem):
            return False
        # Lost digits show first in whichever part of the fit has the tightest budget.
        if own.kind == "lost-digits" and self._in_fit(own) and self._in_fit(failure):
            return True
        return self.model.place(own.quantity) <= self.model.place(failure.quantity)

    def _includes(self, finding: Finding, other: Finding) -> bool:
        diverges = self._in_fit(finding.failure) and other.failure.quantity == "objective"
        if finding.id == other.id or (diverges and finding.needs == other.needs):
            return True
        return self._explains(finding, other.example, other.failure)

    def _absorb(
        self, found: list[Finding], same: Callable[[Finding, Finding], bool]
    ) -> list[Finding]:
        def generality(finding: Finding) -> tuple[object, ...]:
            places = [REGIMES.index(regime) for regime in finding.needs]
            return len(places), self.model.place(finding.failure.quantity), places

        kept: list[Finding] = []
        for finding in sorted(found, key=generality):
            if owner := next((earlier for earlier in kept if same(earlier, finding)), None):
                owner.members += finding.members
            else:
                kept.append(finding)
        return kept

    def _show_the_worst(self, finding: Finding) -> None:
        """A loss of digits that becomes a wrong result, or NaN, elsewhere is better shown there."""

        def harm(member: tuple[Trial, Failure]) -> tuple[int, bool]:
            return member[1].gravity(member[0].problem), not member[1].finite

        alike = [m for m in finding.members if m[1].quantity == finding.failure.quantity]
        worst = max(sorted(alike, key=self._priority), key=harm, default=None)
        # A diagnosis was made on easy problems, which show it best, unless the worst is NaN.
        keep = finding.cause is not None and finding.finite
        if worst and not keep and harm(worst) > harm((finding.example, finding.failure)):
            finding.example, finding.failure = self._shrunk(*worst, keep_kind=True)

    def _repeat_a_death(self, finding: Finding) -> None:
        """Corrupted memory can kill a process long after the fit that corrupted it."""
        died = finding.example.reply.blame == "death"
        if died and not self.support.solver.trial(finding.problem).reply.fatal:
            remark = "; it survived this input a second time, so an earlier one may be the cause"
            finding.failure = replace(finding.failure, message=finding.failure.message + remark)

    def _find_remedies(self, finding: Finding) -> None:
        support, example = self.support, finding.example
        for regime in in_order(example.needs) if not example.reply.fatal else ():
            lesser = BY_NAME[regime].lesser_remedies(example.problem)
            tried = itertools.chain(lesser, alternatives(support, example, regime))
            right = (words for words, problem in tried if support.run(problem).status == "passed")
            finding.remedies += tuple(itertools.islice(right, 1))
        finding.remedies = tuple(dict.fromkeys(finding.remedies))

    def _try_tighter_tolerance(self, finding: Finding) -> None:
        """The severity falls only if most of its other failures are mended too."""
        solver = self.support.solver
        if not (solver.description.tolerance and finding.failure.comparison):
            return
        if solver.trial(finding.problem, tighten=True).status == "passed":
            small = [trial.problem for trial, _ in finding.members if trial.problem.small]
            sample = small[:: max(len(small) // 5, 1)][:5]
            unmended = sum(bool(solver.trial(problem, tighten=True).failures) for problem in sample)
            finding.mended_by_tolerance = unmended <= len(sample) / 2
            finding.remedies += (f"with a tighter {solver.description.tolerance}",)
