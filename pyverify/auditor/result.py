"""The outcome of an audit, and how it shows itself."""

import html
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from pyverify.certificates.accuracy import INTERCEPT, Accuracy, unjudged
from pyverify.certificates.assessment import AnyCertificate, Assessment, assess
from pyverify.certificates.convex import ConvexCertificate
from pyverify.certificates.objective import Objective
from pyverify.certificates.rounding import at_least, at_most, supported

from .claim import scales_columns
from .explanations import NOTHING_FITS, Case, Explanation, explain
from .local import Local, Shape

HEADINGS = ("", "coefficient", "exact value", "digits by effect")
_MOST_ROWS = 20


class Audit:
    """The verdict on one fit. `ok` is true only if the fit is proved to be right."""

    def __init__(
        self,
        case: Case,
        objective: Objective | None,
        names: Sequence[str],
        classes: Sequence[str] = (),
        *,
        leeway: Literal["lam", "penalty", "model"] = "lam",
    ) -> None:
        """With no `objective`, what `leeway` names is found from the coefficients.

        An unknown "penalty" may be of any kind and differ by column, so it cannot be refuted.
        """
        self._case, self.names, self.classes = case, tuple(names), tuple(classes)
        self.claim, self._refuted = case.claim, False
        self.assessment: Assessment | None = None
        if objective is not None:
            self.assessment = assess(case.observations, objective, case.fit, case.required)
            return
        agreeing = (one for one in self.explanations if self._agrees(one, leeway))
        if found := next(agreeing, None):
            self.assessment, self.claim = found.assessment, found.claim
        elif leeway != "penalty" and case.claim.l1_ratio in (0, 1) and case.required:
            terms, claim = case.claim.convention, case.claim
            shape = Shape(scales_columns(terms), "penalized-intercept" in terms)
            with np.errstate(all="ignore"):
                local = Local(case.observations, claim.loss, case.fit, intercept=claim.intercept)
                self._refuted = local.refutes(
                    shape, lasso=claim.l1_ratio == 1, digits=case.required
                )

    def _agrees(self, explanation: Explanation, leeway: str) -> bool:
        """Whether it is right, and contradicts nothing that was claimed."""
        said, found = self._case.claim, explanation.claim
        kinds = [(c.loss, c.l1_ratio > 0, c.l1_ratio < 1, c.positive) for c in (said, found)]
        any_penalty = leeway == "penalty" or not found.lam
        same_model = kinds[0] == kinds[1] or (said.loss == found.loss and any_penalty)
        scaled = scales_columns(found.convention) or not found.lam
        return (
            explanation.assessment.accuracy.ok
            and explanation.as_given
            and (leeway == "model" or same_model)
            and (scaled or not scales_columns(said.convention))
        )

    @property
    def accuracy(self) -> Accuracy:
        if self.assessment is not None:
            return self.assessment.accuracy
        return unjudged(self._case.fit, self._case.required, refuted=self._refuted)

    @property
    def ok(self) -> bool:
        return self.accuracy.ok

    @property
    def verdict(self) -> str:
        """One of "right", "wrong" and "not judged"."""
        return self.accuracy.verdict

    @property
    def digits(self) -> int:
        """How many are proved right, each coefficient being judged by its effect on the fit."""
        return self.accuracy.digits

    @property
    def certificate(self) -> AnyCertificate | None:
        """None only if λ was not given and none was found."""
        return self.assessment.certificate if self.assessment else None

    @cached_property
    def explanations(self) -> list[Explanation]:
        """What the coefficients do solve, the best first. It is worked out on first use."""
        return [] if self.assessment and self.ok else explain(self._case, self.assessment)

    def __bool__(self) -> bool:
        return self.ok

    def facts(self) -> dict[str, str]:
        observations = self._case.observations
        facts = {"data": f"{observations.n:,} rows × {observations.p:,} features"}
        if self.assessment is None:
            return facts
        objective, certificate, _ = self.assessment
        formula = objective.formula(weighted=observations.weighted)
        facts["objective"] = formula + ", with an offset" * (observations.offset is not None)
        facts["penalty"] = objective.penalties() or "none"
        if certificate.upper < np.inf:
            lower, upper = at_least(certificate.lower, 3), at_most(certificate.upper, 3)
            facts["error"] = f"{lower} ≤ ‖coef − β̂‖ ≤ {upper}"
        elif isinstance(certificate, ConvexCertificate) and certificate.gap < np.inf:
            facts["error"] = (
                f"the objective is within {at_most(certificate.gap)} of its least value"
            )
        return facts

    def table(self, most: int | None = None) -> list[tuple[str, str, str, str]]:
        """A row for each coefficient, or for the `most` worst; none unless they are bounded."""
        accuracy, p = self.accuracy, len(self.names)
        if self.assessment is None or not (accuracy.minimiser and accuracy.minimiser.unique):
            return []
        order = [p] * self.assessment.objective.intercept + list(range(p))
        places = [(k, j) for k in range(len(accuracy.fit)) for j in order]
        if most is not None and len(places) > most:
            places = sorted(places, key=lambda place: accuracy.unknown_digits[place])[:most]
        names, classes = (*self.names, INTERCEPT), [f" for {c}" for c in self.classes] or [""]
        low, high = accuracy.minimiser.low, accuracy.minimiser.high
        return [
            (
                names[j] + classes[k],
                repr(float(accuracy.fit[k, j])),
                supported(low[k, j], high[k, j]),
                str(accuracy.unknown_digits[k, j]),
            )
            for k, j in places
        ]

    def remarks(self) -> list[str]:
        """Why a bound is loose or missing, and the explanations."""
        reason = self.certificate and self.certificate.reason
        texts = [explanation.text for explanation in self.explanations]
        unexplained = not texts and (self.verdict == "wrong" or self.assessment is None)
        return (
            [f"About the certificate: {reason}."] * bool(reason)
            + texts
            + [NOTHING_FITS] * unexplained
        )

    def sentence(self) -> str:
        """The verdict, the worst coefficient and the largest change in a prediction."""
        if self.assessment is None and self._refuted:
            model = "a lasso" if self.claim.l1_ratio else "a ridge"
            return f"The fit is wrong: as it is given, no λ makes it {model} fit of these data."
        if self.assessment is None:
            return "The fit is not judged, since its λ is not known and none was found."
        squared = self.assessment.objective.loss == "squared"
        prediction = "prediction" if squared else "linear predictor"
        return self.accuracy.sentence(self.names, self.classes, prediction)

    def _shortened(self) -> tuple[list[tuple[str, str, str, str]], list[str]]:
        rows, total = self.table(_MOST_ROWS), len(self.names) * len(self.accuracy.fit)
        cut = [f"These are the {_MOST_ROWS} worst coefficients."] * (0 < len(rows) < total)
        return rows, [*cut, *self.remarks()]

    def __repr__(self) -> str:
        rows, remarks = self._shortened()
        parts = [_aligned(list(self.facts().items())), _aligned([HEADINGS, *rows]) * bool(rows)]
        text = "\n\n".join([*filter(None, parts), "\n".join([*remarks, self.sentence()])])
        return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)

    def _repr_html_(self) -> str:
        def line(cells: Sequence[str], tag: str = "td") -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        rows, remarks = self._shortened()
        table = f"<table>{line(HEADINGS, 'th')}{''.join(map(line, rows))}</table>" * bool(rows)
        return (
            f"<div><p><strong>{html.escape(self.sentence())}</strong></p>"
            + "".join(f"<p>{html.escape(remark)}</p>" for remark in remarks)
            + f"<table>{''.join(map(line, self.facts().items()))}</table>{table}</div>"
        )


class Audits:
    """The verdict on a model with several targets, each of which is a fit of its own."""

    def __init__(self, targets: dict[str, Audit]) -> None:
        self.targets = targets
        self._worst = min(targets.values(), key=lambda one: (one.verdict != "wrong", one.digits))
        self.ok, self.verdict = self._worst.ok, self._worst.verdict
        self.digits = min(one.digits for one in targets.values())
        self.certificate = tuple(one.certificate for one in targets.values())

    @property
    def explanations(self) -> list[Explanation]:
        """Of the worst target."""
        return self._worst.explanations

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "\n\n".join(f"Target {name!r}\n{one!r}" for name, one in self.targets.items())

    def _repr_html_(self) -> str:
        parts = self.targets.items()
        return "".join(f"<h4>Target {html.escape(k)}</h4>{one._repr_html_()}" for k, one in parts)


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
