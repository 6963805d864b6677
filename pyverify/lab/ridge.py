"""Ridge regression at a given λ or degrees of freedom, or at the best λ."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyverify.certificates.assessment import accuracy_of
from pyverify.certificates.certificate import certify
from pyverify.data import Rows
from pyverify.errors import InputError
from pyverify.lab.estimate import Estimate, Plan
from pyverify.lab.penalties import convert_penalty
from pyverify.models import conventions
from pyverify.solvers.choice import Choice
from pyverify.solvers.decomposition import decompose
from pyverify.solvers.results import Path
from pyverify.solvers.selection import Selection


class RidgeEstimate(Estimate):
    def __init__(self, rows: Rows, plan: Plan) -> None:
        self._plan, self._terms, self.notes = plan, conventions.parse(plan.convention), []
        model = {"intercept": plan.intercept, "standardize": plan.standardize}
        if "reciprocal" in self._terms:
            raise InputError("--convention: fit takes λ, not C; give 1/C as --lam")
        unit = convert_penalty(rows, 1.0, self._terms, **model)
        if unit.on_intercept:
            raise InputError(
                "--convention: fit does not penalise an intercept. "
                "Add a column of ones to the file, and pass --no-intercept"
            )
        self._rate, self.standardize = unit.lam, unit.standardize
        self.factors = decompose(rows, None, intercept=plan.intercept, standardize=self.standardize)

        fit = None
        if plan.lam is not None:
            fit = self.factors.fit(convert_penalty(rows, plan.lam, self._terms, **model).lam)
        elif plan.df is not None:
            fit = self.factors.fit(df=plan.df)
        try:
            selection = self._select(None if fit is None else [fit.lam])
            fit, self.choice = fit or selection.fit, self._in_convention(selection)
        except InputError as error:
            self._cannot_validate(plan, error)
        assert fit is not None
        self.fit = fit
        self.lam = float(self._from_plain(fit.lam)) if plan.lam is None else plan.lam
        intercept = float(fit.intercept) if plan.intercept else None
        self.certificate = certify(
            rows, None, fit.lam, fit.coef, intercept=intercept, standardize=self.standardize
        )
        self.accuracy = accuracy_of(self.certificate, fit.coef, intercept)

    def _select(self, lams: Any) -> Selection:
        plan = self._plan
        return self.factors.select(
            lams,
            method=plan.method,
            folds=plan.folds,
            seed=plan.seed,
            one_standard_error=plan.one_standard_error,
        )

    def _from_plain(self, lams: Any) -> Any:
        lams = lams / self._rate
        return np.sqrt(lams) if "squared" in self._terms else lams

    def _in_convention(self, selection: Selection) -> Choice:
        lam, lams = self._from_plain(selection.lam), self._from_plain(selection.lams)
        return replace(selection, lam=float(lam), lams=lams)

    def curves(self) -> tuple[Path, Choice]:
        choice = self.choice if self._plan.chooses else None
        choice = choice or self._in_convention(self._select(None))
        return replace(self.factors.path(), lams=choice.lams), choice
