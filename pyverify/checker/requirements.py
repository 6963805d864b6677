"""What a solver was seen to offer, and findings for what it should offer and does not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from .capabilities import Support
from .findings import Finding
from .judge import OUTPUTS
from .regimes import BY_NAME, CAPABILITIES, in_order
from .trials import Failure, Trial

# The trial that shows something to be lacking, and the words for it.
Evidence = tuple[Trial, str]

RETURNS = "returns "


@dataclass(frozen=True)
class Offer:
    support: Support
    trials: Sequence[Trial]
    complete: bool  # only then does the absence of a trial tell anything

    def labels(self) -> tuple[str, ...]:
        """Each capability in each setting, the regimes that were judged alone, and the outputs."""
        support = self.support
        probed = support.offered - set(support.refused)
        labels = {label for label in probed if len(CAPABILITIES.keys() & label.split(" + ")) == 1}
        for trial in (trial for trial in self.trials if trial.comparisons):
            labels.add("intercept" if trial.problem.intercept else "no-intercept")
            labels.update(trial.needs if len(trial.needs) == 1 else ())
        labels.update(RETURNS + output for output in support.solver.first.answer.outputs)
        return tuple(sorted(labels))

    def lost(self, labels: Iterable[str]) -> Iterator[Finding]:
        """For the labels of an earlier run. One that this run has not tried is not lost."""
        kept = set(self.labels())
        return self._missing(
            (name for name in labels if name not in kept), "is in the baseline", self._absent
        )

    def unmet(self, required: Iterable[str]) -> Iterator[Finding]:
        return self._missing(required, "is required", self._incomplete)

    def _missing(
        self, names: Iterable[str], why_owed: str, lack: Callable[[str], Evidence | None]
    ) -> Iterator[Finding]:
        """A finding for each name that is lacking, unless an earlier name is a part of it."""
        lacking: list[set[str]] = []
        for name in names:
            parts, evidence = set(name.split(" + ")), lack(name)
            if evidence and not any(earlier <= parts for earlier in lacking):
                lacking.append(parts)
                (trial, words), name = evidence, name.removeprefix(RETURNS)
                failure = Failure("answer", "missing", f"{name} {why_owed}, but {words}")
                judge = self.support.solver.judge
                yield Finding(judge, trial, failure, in_order(trial.needs), missing=name)

    def _alone(self, regime: str) -> list[Trial]:
        return [trial for trial in self.trials if trial.needs == {regime}]

    def _absent(self, label: str) -> Evidence | None:
        """Evidence that the solver has none of it."""
        solver, name = self.support.solver, label.split(" + ")[0]
        first = solver.first
        if label.startswith(RETURNS):
            returned = label.removeprefix(RETURNS) in first.answer or first.reply.error
            return None if returned else (first, "the solver does not return it")
        if probe := self.support.refused.get(label):
            return probe, f"it is not offered: {probe.excuse}"
        if name in CAPABILITIES and name not in solver.description.takes:
            return None if CAPABILITIES[name].used_by(first.problem) else (first, "it is not taken")
        if label in ("intercept", "no-intercept") and "intercept" in solver.fixed:
            as_fixed = solver.fixed["intercept"] == (label == "intercept")
            return None if as_fixed else (first, "it is not offered")
        alone = self._alone(label)
        if (
            self.complete
            and alone
            and all(trial.status in ("refused", "warned") for trial in alone)
        ):
            return alone[0], f"every problem in it is {alone[0].status}: {alone[0].excuse}"
        return None

    def _incomplete(self, name: str) -> Evidence | None:
        """Evidence that the solver lacks any of it."""
        if name in OUTPUTS and name != "intercept":
            return self._absent(RETURNS + name)
        if evidence := self._absent(name):
            return evidence
        # Of a regime with several forms, such as sparse, only the first form is owed.
        regime = BY_NAME.get(name)
        owed = regime.capabilities[0].name if regime and regime.capabilities else name
        for label, probe in self.support.refused.items():
            capability, *setting = label.split(" + ")
            if capability == owed and not CAPABILITIES.keys() & setting:
                return probe, f"{label} is not offered: {probe.excuse}"
        if regime is None:
            return None
        for trial in self._alone(name):
            if trial.status == "refused" and trial.reply.blame == "refused":
                return trial, f"a problem in that regime alone is refused: {trial.excuse}"
        if self.complete and not any(t.judged and name in t.regimes for t in self.trials):
            return self.support.solver.first, "no problem in that regime could be judged"
        return None
