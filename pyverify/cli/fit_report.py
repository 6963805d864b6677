"""What `fit` prints, as text or as JSON."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from pyverify.certificates.rounding import at_most, supported
from pyverify.cli import fit_output as show
from pyverify.cli.printing import console, table
from pyverify.files import Dataset
from pyverify.lab.ridge import RidgeEstimate
from pyverify.lab.study import Study
from pyverify.output import replacing

if TYPE_CHECKING:
    from pyverify.lab.lasso import LassoEstimate

MAX_PREDICTIONS_SHOWN = 50
_NO_WRAPPING = 10_000
_ASSUMPTIONS = (
    "The intervals are Bayesian credible intervals, not confidence intervals. They assume a linear "
    "model with independent normal errors of variance σ²{weight}, the prior N(0, σ²/λ) on each "
    "penalised coefficient, and the prior 1/σ on σ. They take λ as known{chosen}.{level}"
)


class Report:
    def __init__(self, study: Study, data: Dataset, model: str, new: Dataset | None) -> None:
        self._study, self._data, self._model = study, data, model
        self._estimate = estimate = study.estimate
        self._ridge = estimate if isinstance(estimate, RidgeEstimate) else None
        self._lasso = None if self._ridge else cast("LassoEstimate", estimate)
        self._intervals = study.credible_intervals()
        self._predictions = study.predict(new) if new else None
        self._new_rows = new.row_numbers().tolist() if new else []
        self._fits_intercept = study.plan.intercept and not study.scaling
        self.accuracy = estimate.accuracy
        self._verdict = self.accuracy.sentence(data.names)

    def notes(self) -> list[str]:
        study, notes = self._study, list(self._estimate.notes)
        if study.plan.chooses and self._estimate.choice and self._estimate.choice.edge_note:
            notes.append(self._estimate.choice.edge_note)
        if study.scaling:
            notes.append(
                "z is x scaled on all rows, held-out ones too, with divisor n − 1, and ȳ is the "
                "mean of the fitted rows. The certificate is about the rounded z and y − ȳ."
            )
        if (kind := self._lasso or self._ridge) and kind.certificate.reason:
            notes.append(f"About the certificate: {kind.certificate.reason}.")
        if study.level is not None:
            weight = "/wᵢ, with w = 1 for a new row" * (self._data.weights is not None)
            chosen = ", though these data chose it" * study.plan.chooses
            level = " They take ȳ as known too." * (study.scaling is not None)
            notes.append(_ASSUMPTIONS.format(weight=weight, chosen=chosen, level=level))
        return notes

    def _objective(self) -> str:
        scaled = self._estimate.standardize
        text = show.objective(self._data, intercept=self._fits_intercept, standardize=scaled)
        loss, _, squared = text.partition(" + λ")
        if self._study.scaling:
            loss = loss.replace("xᵢβ", "ȳ − zᵢβ")
        if self._lasso is None:
            return f"{loss} + λ{squared}"
        absolute = " Σ sⱼ|βⱼ|" if scaled else "‖β‖₁"
        return f"{loss} + λ₁{absolute}" + f" + λ₂{squared}" * (self._study.plan.l1_ratio < 1)

    def _by_name(self, values: Iterable[Any]) -> dict[str, Any]:
        return dict(zip(self._data.names, _finite(values), strict=True))

    def fields(self) -> dict[str, object]:
        study, estimate, lam = self._study, self._estimate, self._estimate.fit.lam
        fields: dict[str, object] = {
            "model": self._model,
            "lam": lam,
            "convention_lam": estimate.lam,
            "intercept": float(study.fit.intercept),
            "coef": self._by_name(study.fit.coef),
            "standardized_coef": self._by_name(study.standardized_coef),
            "fit_intercept": study.plan.intercept,
            "objective": self._objective(),
            "rows": self._data.n_rows,
            "r2": show.finite(study.training.r_squared),
            "cv_error": show.finite(estimate.choice.score if estimate.choice else None),
        }
        verdict = show.verdict_fields(self.accuracy, self._data.names, self._verdict)
        if self._ridge:
            fields["df"] = self._ridge.factors.df(lam)
            fields["condition_number"] = show.finite(self._ridge.factors.condition_number(lam))
            bounds = show.certificate_fields(self._ridge.certificate, self._data.names)
            fields["certificate"] = bounds | verdict
        if self._lasso:
            proof = self._lasso.certificate
            fields["lam2"] = self._lasso.fit.lam2
            fields["certificate"] = {
                "objective": _finite(proof.objective),
                "gap": _finite(proof.gap),
                **verdict,
            }
        if study.scaling:
            fields["standardized_intercept"] = study.scaling.level
        if study.test:
            figures = _finite(
                [study.test.mean_square, study.test.standard_error, study.test.r_squared]
            )
            named = dict(zip(("mse", "standard_error", "r2"), figures, strict=True))
            fields["test"] = {"rows": study.test.rows, **named}
        if self._intervals is not None:
            ends = self._by_name(self._intervals)
            fields["intervals"] = {"kind": "credible", "level": study.level, "coef": ends}
        if self._predictions:
            fields["predictions"] = _finite(self._predictions.values)
            fields["prediction_rows"] = self._new_rows
            if self._predictions.intervals is not None:
                fields["prediction_intervals"] = _finite(self._predictions.intervals)
        return fields

    def _facts(self) -> dict[str, str]:
        study, estimate, plan = self._study, self._estimate, self._study.plan
        method = {"loo": "leave-one-out", "gcv": "GCV"}.get(plan.method, f"{plan.folds or 5}-fold")
        how = f", chosen by {method}" if plan.chooses else ""
        how += " and the one-standard-error rule" * plan.one_standard_error
        facts = {"data": show.data_line(self._data), "objective": self._objective()}
        if self._lasso:
            facts["λ₁"] = repr(estimate.fit.lam)
            if plan.l1_ratio < 1:
                facts["λ₂"] = repr(self._lasso.fit.lam2)
        else:
            facts["λ"] = repr(estimate.fit.lam)
        if plan.convention or 0 < plan.l1_ratio < 1:
            facts[f"λ for {plan.convention}" if plan.convention else "λ"] = repr(estimate.lam)
        facts[list(facts)[-1]] += how
        if self._ridge:
            factors, lam = self._ridge.factors, estimate.fit.lam
            facts["df"] = (
                f"{factors.df(lam):.6g}" + ", the intercept included" * self._fits_intercept
            )
            facts["condition number"] = f"{factors.condition_number(lam):.3g}"
        if self._lasso:
            proof = self._lasso.certificate
            facts["not zero"] = f"{np.count_nonzero(estimate.fit.coef):,} of the coefficients"
            facts["certified"] = f"the objective is within {at_most(proof.gap)} of its least value"
        if math.isfinite(study.training.r_squared):
            facts["R²"] = f"{study.training.r_squared:.4f} on the fitted rows"
        if estimate.choice:
            facts["cv error"] = f"{estimate.choice.score:.6g} ({method} mean square)"
        if test := study.test:
            facts["test error"] = f"{test.mean_square:.6g} (mean square on {test.rows:,} rows)"
            if math.isfinite(test.standard_error):
                facts["test error"] += f", with standard error {test.standard_error:.3g}"
            if math.isfinite(test.r_squared):
                facts["test R²"] = f"{test.r_squared:.4f}"
        return facts

    def _coefficient_columns(self) -> dict[str, list[str]]:
        """Each starts with the intercept's entry. They are of the model that was certified."""
        study, fit = self._study, self._estimate.fit
        intercept = study.scaling.level if study.scaling else fit.intercept
        heading = "coefficient of z" if study.scaling else "coefficient"
        columns = {"": ["(intercept)", *self._data.names]}
        columns[heading] = [f"{float(value): }" for value in (intercept, *fit.coef)]
        if (exact := self.accuracy.minimiser) and exact.unique:
            values = np.array([self.accuracy.fit[0], exact.low[0], exact.high[0]])
            ends = np.roll([values.min(axis=0), values.max(axis=0)], 1, axis=1)
            texts = [supported(low, high) for low, high in ends.T]
            if study.scaling:  # ȳ is no unknown of the certified model
                texts[0] = f"{intercept:.12g}"
            columns[heading] = [" " * (text[0] != "-") + text for text in texts]
        if self._ridge:
            proof = self._ridge.certificate
            digits = (proof.intercept_digits, *proof.coef_digits)
            columns["certified digits"] = ["" if count is None else str(count) for count in digits]
        if not study.scaling:
            columns["standardised"] = ["", *(f"{value: .4g}" for value in study.standardized_coef)]
        if self._intervals is not None:
            intervals = self._intervals * (study.deviations[:, None] if study.scaling else 1)
            columns[f"{self._percent()} credible interval"] = ["", *map(_interval, intervals)]
        return columns

    def _percent(self) -> str:
        return f"{100 * (self._study.level or 0):g}%"

    def print(self, notes: list[str], *, with_predictions: bool) -> None:
        show.print_facts(self._facts())
        columns = self._coefficient_columns()
        _print_table(
            list(columns),
            list(zip(*columns.values(), strict=True))[not self._study.plan.intercept :],
        )
        if self._predictions and with_predictions:
            values, intervals = self._predictions
            headers, rows = ["row", "prediction"], []
            headers += [] if intervals is None else [f"{self._percent()} predictive interval"]
            for at, number in enumerate(self._new_rows[:MAX_PREDICTIONS_SHOWN]):
                interval = [] if intervals is None else [_interval(intervals[at])]
                rows.append([str(number), f"{values[at]: .6g}", *interval])
            _print_table(headers, rows)
            if len(values) > len(rows):
                notes = [
                    f"--save-predictions or --json gives all {len(values):,} predictions.",
                    *notes,
                ]
        console().print()
        show.print_notes([*notes, self._verdict])

    def save_predictions(self, path: Path) -> None:
        assert self._predictions is not None
        values, intervals = self._predictions
        columns = {"row": self._new_rows, "prediction": values.tolist()}
        if intervals is not None:
            columns["low"], columns["high"] = intervals.T.tolist()
        with replacing(path) as scratch, scratch.open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(columns)
            writer.writerows(zip(*columns.values(), strict=True))


def _finite(values: Any) -> Any:
    """Numbers or arrays of them for JSON, which has no infinity."""
    return np.where(np.isfinite(values), np.asarray(values, dtype=object), None).tolist()  # type: ignore[call-overload]


def _interval(ends: Sequence[float]) -> str:
    return f"{ends[0]: .5g} to {ends[1]:.5g}"


def _print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    shown = table(*headers)
    for row in rows:
        shown.add_row(*row)
    output = console()
    output.width = _NO_WRAPPING  # a number that is broken over two lines cannot be copied
    output.print("", shown)
