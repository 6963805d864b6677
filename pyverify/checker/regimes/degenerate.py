"""Columns, rows or y are constant, zero or repeated."""

from collections.abc import Iterator

import numpy as np

from ..problem import SMALL_ROWS, Problem
from .regime import Alternative, Draft, Regime, Stage, decade, fresh, with_fresh_numbers


class Degenerate(Regime):
    name = "degenerate"
    variants = (
        *("constant column", "zero column", "equal columns", "repeated rows", "one row"),
        *("constant y", "zero y", "zero row"),
    )
    stage = Stage.DEPENDENCE
    hard = True
    least_columns = 2

    def holds(self, problem: Problem) -> bool:
        data, p = problem.spreads.data, problem.X.shape[1]
        equal_columns = len({column.tobytes() for column in data.T[:p]}) < p
        equal_rows = len(data) <= SMALL_ROWS and len({row.tobytes() for row in data}) < len(data)
        return equal_columns or equal_rows or not problem.spreads.varies.all()

    def transform(self, draft: Draft, variant: str) -> None:
        X, y, (i, j) = draft.X, draft.y, draft.two_columns()
        if variant in ("constant column", "zero column"):
            X[:, j] = 0 if variant == "zero column" else X[0, j] or 1
        elif variant == "equal columns":
            X[:, j] = X[:, i]
        elif variant == "repeated rows":
            X[-1], y[-1] = X[0], y[0]
        elif variant == "zero row":
            X[0], X[:, j] = 0, 0
        elif variant == "one row":
            draft.X, draft.y = X[:1], y[:1]
        else:
            y[:] = 0 if variant == "zero y" else 3.1 if draft.tenths else 4

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words, p = "when nothing is constant or repeated", problem.X.shape[1]
        yield words, problem.part(columns=problem.spreads.varies[:p])
        yield from with_fresh_numbers(problem, words)
        if len(problem.X) == 1:
            taller = problem.part(rows=np.zeros(p + 2, np.intp))
            X, y = fresh(taller)
            yield "with more than one row", taller.with_values(X=X * decade(problem.X, 0), y=y)
