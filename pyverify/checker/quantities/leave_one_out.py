"""Each row's result in a fit without it, and the λ that is chosen by those."""

import numpy as np

from ..answers import Answer, Comparison, Expected, Parameter
from ..problem import Problem
from ..protocol import as_numbers
from .quantity import Context, Law, Quantity, Reference

GRID = Parameter("grid", lambda value, _: as_numbers(value).ravel())

LOO_PREDICTIONS = Quantity(
    "loo_predictions",
    (Law("loo-predictions", "leave-one-out", "loo_predictions", "they equal those of refitting"),),
    lambda problem: problem.Y.shape,
    per_target=True,
)
LOO_LOSSES = Quantity(
    "loo_losses",
    (Law("loo-losses", "leave-one-out", "loo_losses", "they equal those of refitting"),),
    lambda problem: problem.Y.shape,
    per_target=True,
)


class _Choice(Quantity):
    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        """A choice is wrong only if another λ wins whatever the rounding."""
        grid, chosen, kept = answer.get(GRID, np.empty(0)), answer.lam(problem), problem.w > 0
        if not (problem.small and grid.size) or chosen.ndim:
            return None
        scores = []
        for lam in (chosen, *grid):
            rival = context.reference(problem, answer.at(lam))
            losses = rival.expected(LOO_LOSSES.name, answer) if rival else None
            if not isinstance(losses, Expected):
                return None
            scores.append((losses.exact[kept].sum(), losses.allowed[kept].sum()))
        (score, slack), *rivals = scores
        best = int(np.argmin([sum(rival) for rival in rivals]))
        listed = np.isclose(grid, chosen, rtol=1e-6, atol=0).any()
        if listed and not np.isfinite(slack + sum(rivals[best])):
            return None
        wrong = not listed or score - slack > sum(rivals[best])
        remark = f"its leave-one-out loss is {score:.6g}, and the least is {rivals[best][0]:.6g}"
        got, right, excess = chosen[None], grid[best : best + 1], np.inf if wrong else 0.0
        return Comparison("lam", "lam", got, right, right * 1e-6, excess, float(wrong), 0.0, remark)


CHOSEN_PENALTY = _Choice(
    "lam",
    (Law("chosen-penalty", "leave-one-out", "lam", "it has the least leave-one-out loss"),),
    needs=GRID.name,
    parameters=(GRID,),
)
