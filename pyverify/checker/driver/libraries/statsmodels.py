"""statsmodels' OLS and WLS; the options go to `fit_regularized`."""

from __future__ import annotations

from typing import Any

from ..adapter import Adapter, Message, parameters
from ..expressions import MODEL, SOLVER, Expression, Statement, assign
from .scikit_learn import elastic_net_penalties


class FitRegularized(Adapter):
    classes = ("statsmodels.WLS",)

    def inspect(self, penalty: str | None) -> None:
        self.penalty = "alpha"
        self.weights = "weights" if "weights" in parameters(self.solver.__init__) else None
        self.ratio = float(self.setting("L1_wt", 1.0))
        self.model = {0.0: "ridge", 1.0: "lasso"}.get(self.ratio, "elastic-net")
        self.penalty_forms = () if self.ratio else ("per-column", "zero-penalty")
        self.defaults = {"cnvrg_tol": 1e-10, "maxiter": 50} if self.ratio else {}

    def call(
        self,
        request: Message,
        X: Expression,
        y: Expression,
        lam: Expression,
        weights: Expression | None,
    ) -> list[Statement]:
        data = SOLVER(y, X, weights=weights) if weights else SOLVER(y, X)
        return [assign("model", data.fit_regularized(alpha=lam, **self.keywords(request)))]

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        return {"coef": MODEL.params}

    def objective(self, fitted: Any, request: Message) -> Message:
        return elastic_net_penalties(request, self.ratio)

    def remarks(self, fitted: Any, request: Message) -> Message:
        remarks = {"accuracy": self.setting("cnvrg_tol")} if self.ratio else {}
        converged = getattr(fitted, "converged", True)
        return remarks if converged else {**remarks, "warning": "converged is False"}
