"""Finds out, on benign problems, what a solver offers, and gives it only problems of that kind."""

from collections.abc import Set
from dataclasses import replace

import numpy as np

from .problem import Problem
from .regimes import capabilities_of
from .regimes.regime import Capability
from .solver import Solver, benign
from .trials import Trial

# Beyond it, textbook methods overflow or underflow in single precision.
FLOAT32_RANGE = (1e-13, 1e13)
TAKEN_FOR_ABSENT = "the answer to a benign problem is wrong, so it is taken not to be offered"


class Support:
    """A label names capabilities and their setting, as in "csr + no-intercept".

    Each capability is probed with and without an intercept, and on tall and wide data, since a
    solver may refuse it in one setting and offer it in the next.
    """

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.offered: set[str] = set()
        self.refused: dict[str, Trial] = {}  # each with the probe whose excuse says why
        self._probes = [solver.first]
        self._given = capabilities_of(solver.first.problem)
        self._known: dict[tuple[object, ...], Trial] = {}

    def take_probes(self) -> list[Trial]:
        """The benign problems tried since the last call, which count like any others."""
        taken, self._probes = self._probes, []
        return taken

    def adapt(self, problem: Problem, skip: Set[str] = frozenset()) -> Problem | None:
        """The problem as this solver is to get it, or None if it cannot take it."""
        solver, settings = self.solver, self.solver.settings
        if (settings.float32 or problem.X.dtype == np.float32) and not problem.within(
            *FLOAT32_RANGE
        ):
            return None
        posed = solver.pose(problem)
        if posed is None or self._too_small(posed):
            return None
        if solver.needs(posed) & skip or not posed.within(*settings.magnitudes):
            return None
        wanted = self._wanted(posed)
        if not all(capability.name in solver.description.takes for capability in wanted):
            return None
        return posed if all(self._offers(capability, posed) for capability in wanted) else None

    def run(self, problem: Problem) -> Trial:
        """An error on a mix of capabilities is excused if a benign mix of them meets one too."""
        trial = self.solver.trial(problem)
        if trial.status not in ("passed", "not judged") and not trial.reply.fatal:
            mixed = tuple(
                c for c in self._wanted(problem) if c.name not in ("zero-penalty", "refit")
            )
            if len(mixed) > 1 and any(capability.accidental for capability in mixed):
                probe = self._probe(mixed, problem, _setting(problem))
                if probe.status == "not tested":
                    trial.let_off("not tested", probe.excuse)
        return trial

    def _too_small(self, problem: Problem) -> bool:
        (n, p), (rows, columns) = problem.X.shape, self.solver.description.least
        return bool(n < rows or p < columns)

    def _wanted(self, problem: Problem) -> tuple[Capability, ...]:
        return tuple(c for c in capabilities_of(problem) if c not in self._given)

    def _offers(self, capability: Capability, like: Problem) -> bool:
        plain, setting = self._probe((capability,), like, ()), _setting(like)
        if plain.excuse == TAKEN_FOR_ABSENT or plain.reply.fatal:
            return False
        return self._probe((capability,), like, setting).status != "not tested"

    def _probe(
        self, mixed: tuple[Capability, ...], like: Problem, setting: tuple[str, ...]
    ) -> Trial:
        solver = self.solver
        setting = tuple(
            s for s in setting if s != "no-intercept" or "intercept" not in solver.fixed
        )
        names = [capability.name for capability in mixed]
        typed = {"integer", "small-integer", "bool", "float32"}.intersection(names)
        key = (*names, *setting, *((like.X.dtype, like.y.dtype) if typed else ()))
        if key in self._known:
            return self._known[key]
        problem = benign(wide=True) if "wide" in setting else solver.benign
        problem = replace(problem, intercept="no-intercept" not in setting)
        for capability in mixed:
            problem = capability.equip(problem, like)
        posed = solver.pose(problem)
        # Wide data without a penalty are not benign: the minimiser is not unique.
        if posed is None or self._too_small(posed) or (posed.wide and not np.any(posed.lam)):
            self._known[key] = self._probe(mixed, like, setting[:-1]) if setting else solver.first
            return self._known[key]
        probe = self._known[key] = solver.trial(posed)
        label = " + ".join([*names, *setting])
        if reason := self._why_absent(mixed, like, setting, probe):
            probe.failures, probe.status, probe.excuse = [], "not tested", reason
            self.refused[label] = probe
        else:
            self._probes.append(probe)
            self.offered.update([label] if probe.reply.error is None else [])
        return probe

    def _why_absent(
        self, mixed: tuple[Capability, ...], like: Problem, setting: tuple[str, ...], probe: Trial
    ) -> str | None:
        if probe.reply.error is None:
            alone = len(mixed) == 1 and not setting
            return TAKEN_FOR_ABSENT if alone and self._by_accident(mixed[0].name, probe) else None
        promises = self.solver.description.promises
        unpromised = [capability for capability in mixed if capability.name not in promises]
        # What works in the plain setting, and not by accident, is as good as promised.
        owed = not unpromised or (
            setting
            and not any(capability.accidental for capability in unpromised)
            and self._probe(mixed, like, ()).reply.error is None
        )
        unintended = probe.status == "failed" and probe.reply.blame != "refused"
        return None if probe.reply.fatal or (owed and unintended) else probe.reply.error

    def _by_accident(self, name: str, probe: Trial) -> bool:
        """Whether a wrong answer is of the kind that code gives to input it was not written for."""
        failed, about = probe.first_failed, self.solver.description
        if failed is None or name in about.promises:
            return False
        if name == "per-column":
            return True
        if self.solver.first.first_failed or not about.function:
            return False
        if name == "many-targets" and failed.quantity == "intercept" and "coef" in probe.answer:
            # Code for one target takes y.mean(), which pools them all.
            X, y, answer = probe.problem.X, probe.problem.y, probe.answer
            return bool(
                np.allclose(answer["intercept"] + X.mean(axis=0) @ answer["coef"], y.mean())
            )
        return name in ("list", "frame")


def _setting(problem: Problem) -> tuple[str, ...]:
    return ("no-intercept",) * (not problem.intercept) + ("wide",) * problem.wide
