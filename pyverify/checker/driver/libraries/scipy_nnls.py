"""SciPy's non-negative least squares, which returns the coefficients and the residual's length."""

from __future__ import annotations

from typing import Any

from ..adapter import Function, Message
from ..expressions import MODEL, Expression


class Nnls(Function):
    classes = ("scipy.nnls",)
    model = "nonnegative"

    def inspect(self, penalty: str | None) -> None:
        super().inspect("none")

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        return {"coef": MODEL[0]}
