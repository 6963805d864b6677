"""Reads a solver's answer, and compares each quantity in it with the model's right answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pyverify.errors import InputError

from .answers import ACCURACY, Answer, Comparison, Expected
from .budget import Standard
from .models import PARAMETERS, QUANTITIES
from .models.model import Model
from .problem import Floats, Problem
from .protocol import NotAvailableError, Reply, as_numbers
from .quantities.quantity import Reference

OUTPUTS = {name: quantity.shape for name, quantity in QUANTITIES.items() if quantity.shape}


def _output(name: str, value: object, problem: Problem, *, by_target: bool) -> Floats:
    values, shape = as_numbers(value), OUTPUTS[name](problem)
    if name == "intercept" and values.size == 1:
        return np.full(shape, values.item())
    turned = by_target and name == "coef"
    due = shape[::-1] if turned else shape
    if values.squeeze().shape != tuple(size for size in due if size != 1):
        raise ValueError(f"it has shape {values.shape}, where {due} is due")
    return values.reshape(due).T if turned else values.reshape(due)


def read_answer(problem: Problem, reply: Reply, *, by_target: bool) -> Answer:
    """Raises ValueError if an entry is malformed.

    `by_target` says that the solver gives a row of coefficients for each target.
    """
    outputs, parameters = {}, {}
    for name, value in reply.entries.items():
        try:
            if name in OUTPUTS:
                outputs[name] = _output(name, value, problem, by_target=by_target)
            elif name in PARAMETERS:
                parameters[name] = PARAMETERS[name].read(value, problem)
        except ValueError as error:
            kind = type(error) if isinstance(error, NotAvailableError | InputError) else ValueError
            raise kind(f"{name}: {error}") from error
    return Answer(outputs, parameters, warned=reply.warning is not None)


@dataclass(frozen=True)
class Judge:
    model: Model
    standard: Standard = field(default_factory=Standard)
    solve: Callable[[Problem], Answer | None] = lambda _: None
    lasting: Mapping[str, object] = field(default_factory=dict)  # parameters of the first answer

    def __call__(self, problem: Problem, answer: Answer) -> list[Comparison]:
        """In the order of the quantities; empty if nothing can be judged."""
        chosen_apart = "grid" in answer and answer.lam(problem).ndim == 1
        apart = self.model.one_target or np.ndim(problem.lam) == 2 or chosen_apart
        with np.errstate(all="ignore"):
            if problem.y.ndim == 2 and apart:
                return self._each_target(problem, answer)
            return self._compare(problem, answer)

    def standard_for(self, answer: Answer) -> Standard:
        stated = answer.get(ACCURACY, 0.0)
        accuracy = self.standard.accuracy or (stated if 0 < stated < np.inf else 0.0)
        return replace(self.standard, accuracy=accuracy)

    def reference(self, problem: Problem, answer: Answer) -> Reference | None:
        with np.errstate(all="ignore"):
            return self.model.reference(problem, answer, self.standard_for(answer))

    def owes_answer(self, problem: Problem) -> bool:
        """False where the minimiser is not unique, or a textbook method may lose every digit."""
        lam = np.min(problem.lam) if np.ndim(problem.lam) == 2 else problem.lam
        reference = self.reference(problem, Answer(parameters=self.lasting).at(lam))
        return reference is not None and not reference.hopeless

    def prepare(self, problem: Problem, usual: Answer) -> None:
        with np.errstate(all="ignore"):
            self.model.prepare(problem, usual, self.standard_for(usual))

    def _compare(self, problem: Problem, answer: Answer) -> list[Comparison]:
        reference = self.reference(problem, answer)
        if reference is None:
            return []
        found = [
            replace(comparison, condition=reference.condition)
            for quantity in self.model.quantities.values()
            if (quantity.needs or quantity.name) in answer
            if (comparison := quantity.compare(self, problem, answer, reference))
        ]
        failed = next((comparison for comparison in found if comparison.failed), None)
        if (failed or reference.hopeless) and reference.worse_than_zero(answer):
            found += _worse_than_zero(failed, reference, answer)
        return found

    def _each_target(self, problem: Problem, answer: Answer) -> list[Comparison]:
        found, lam, count = [], answer.lam(problem), problem.y.shape[1]
        per_target = lam.ndim == 2 or lam.shape == (count,)
        sliced = [name for name in answer.outputs if QUANTITIES[name].per_target]
        for j in range(count):
            if ("target", j) not in problem.cache:
                own = float(np.ravel(problem.lam)[j]) if np.ndim(problem.lam) == 2 else problem.lam
                problem.cache["target", j] = replace(problem, y=problem.y[:, j], lam=own)
            outputs = {**answer.outputs, **{name: answer[name][..., j : j + 1] for name in sliced}}
            part = replace(answer, outputs=outputs)
            part = part.at(lam.flat[j]) if per_target and "lam" in answer else part
            found += [replace(c, target=j) for c in self._compare(problem.cache["target", j], part)]
        return sorted(found, key=lambda comparison: self.model.place(comparison.quantity))


def _worse_than_zero(
    failed: Comparison | None, reference: Reference, answer: Answer
) -> list[Comparison]:
    """The objective has no values of its own, so those of another quantity show the failure."""
    if failed is None:
        coef = reference.expected("coef", answer) if "coef" in answer else None
        if not isinstance(coef, Expected):
            return []
        allowed = np.full_like(coef.exact, np.abs(coef.exact).max())
        failed = Comparison("coef", "coef", answer["coef"], coef.exact, allowed, np.inf, 1.0, 1.0)
    return [replace(failed, quantity="objective", remark="the objective is worse than at β = 0")]
