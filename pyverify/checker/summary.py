"""Turns the attempts and causes of a run into its result."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from .attempts import Attempt
from .causes import Cause
from .comparison import Comparison, digits
from .laws import CLAIMS, law_for
from .problem import REGIMES, in_order
from .results import ClaimRow, Finding, Note, Result, Trial
from .script import write_script
from .subject import Subject


def solver_name(subject: Subject) -> str:
    name, version = subject.about.get("name", "the solver"), subject.about.get("version")
    return f"{name} {version}" if version else str(name)


def _values(subject: Subject, example: Attempt, comparison: Comparison) -> dict[str, Any]:
    problem, convention = example.problem, subject.judge.convention
    lam = example.answer.get("lam", problem.lam)
    if "l1" in example.answer or "penalized-intercept" in convention or np.ndim(lam) == 2:
        lam = None
    elif convention:
        lam = problem.penalties(lam, convention)
    one_target = problem.y.ndim == 1 or comparison.target is not None
    pick: Any = (..., 0) if one_target and comparison.exact.shape[-1] == 1 else ...
    return {
        "quantity": comparison.quantity.replace("optimality", "coef"),
        "target": comparison.target,
        "lam": lam,
        "exact": comparison.exact[pick],
        "got": comparison.got[pick],
        "digits_right": round(digits(comparison.error), 1),
        "digits_supported": round(digits(comparison.supported), 1),
    }


def _finding(subject: Subject, cause: Cause, reason: str | None) -> Finding:
    failure, example, diagnosis = cause.failure, cause.example, cause.diagnosis
    law = law_for(failure.quantity, cause.needs | example.circumstances)
    heading = f"{solver_name(subject)}, {cause.id}: {failure.message}. Found by pyverify check."
    values: dict[str, Any] = {"quantity": failure.quantity}
    if failure.comparison:
        values = _values(subject, example, failure.comparison)
    return Finding(
        id=cause.id,
        claim=law.claim,
        law=law.name,
        kind="convention" if diagnosis and diagnosis.convention is not None else failure.kind,
        message=failure.message,
        regimes=in_order(example.labels.union(*(attempt.labels for attempt in cause.members))),
        needs=in_order(cause.needs),
        count=len(cause.members),
        problem=example.problem,
        diagnosis=diagnosis.text if diagnosis else None,
        option=diagnosis.option if diagnosis else None,
        reason=reason,
        script=write_script(subject, cause, heading),
        **values,
    )


def _outcomes(attempt: Attempt) -> dict[str, bool]:
    """Whether each claim that this attempt put to the test held."""
    if attempt.status not in ("passed", "failed"):
        return {}
    circumstances = attempt.problem.regimes | attempt.circumstances
    held = dict.fromkeys(("answer", "objective") if attempt.answer else (), True)
    held |= {comparison.quantity: True for comparison in attempt.verdict.comparisons}
    outcomes = {law_for(quantity, circumstances).claim: True for quantity in held}
    return outcomes | {law_for(f.quantity, circumstances).claim: False for f in attempt.failures}


def _notes(subject: Subject, attempts: list[Attempt], trials: list[Trial]) -> Iterator[Note]:
    for reason in dict.fromkeys(subject.untested.values()):
        names = (name for name, why in subject.untested.items() if why == reason)
        yield Note("not tested", ", ".join(names), reason)
    visited = {regime for trial in trials if trial.claims for regime in trial.regimes}
    if missed := [r for r in REGIMES if r not in visited and r not in subject.untested]:
        yield Note("not tested", ", ".join(missed), "skipped, pinned or not supported")
    for status in ("refused", "warned"):
        if excused := [attempt for attempt in attempts if attempt.status == status]:
            counts = Counter(
                r for attempt in excused for r in in_order(subject.needs(attempt.problem))
            )
            where = ", ".join(regime for regime, _ in counts.most_common(3))
            yield Note(status, f"{len(excused)} problems, mostly {where}", excused[0].note)
    if count := sum(attempt.status == "not judged" for attempt in attempts):
        detail = "a textbook method may lose every digit there, or the minimiser is not unique"
        yield Note("not judged", f"{count} problems", detail)


def summarise(
    subject: Subject, attempts: list[Attempt], causes: list[Cause], known: dict[str, str], seed: int
) -> Result:
    findings = [_finding(subject, cause, known.get(cause.id)) for cause in causes]
    blamed: dict[int, list[Finding]] = {}
    for cause, finding in zip(causes, findings, strict=True):
        for attempt in cause.members:
            blamed.setdefault(id(attempt), []).append(finding)
    trials = []
    for attempt in attempts:
        own = blamed.get(id(attempt), [])
        first = attempt.verdict.broken or next(iter(attempt.verdict.comparisons), None)
        failed = [claim for claim, held in _outcomes(attempt).items() if not held]
        trials.append(
            Trial(
                regimes=in_order(attempt.labels),
                claims=tuple({**_outcomes(attempt), **{f.claim: False for f in own}}),
                status=attempt.status,
                condition=attempt.verdict.condition,
                digits_right=digits(first.error) if first else None,
                digits_supported=digits(first.supported) if first else None,
                broken=tuple(dict.fromkeys([*failed, *(finding.claim for finding in own)])),
                findings=tuple(finding.id for finding in own),
            )
        )
    rows = []
    for claim in CLAIMS:
        broken = [trial for trial in trials if claim in trial.broken]
        new = any(set(trial.findings) - set(known) for trial in broken)
        if count := sum(claim in trial.claims for trial in trials):
            status = "fails" if new else "known" if broken else "holds"
            rows.append(ClaimRow(claim, status, count, len(broken)))
    stale = (key for key in known if all(key != finding.id for finding in findings))
    notes = [
        *_notes(subject, attempts, trials),
        *(Note("not seen", key, known[key]) for key in stale),
    ]
    return Result(
        solver=solver_name(subject),
        seed=seed,
        findings=tuple(finding for finding in findings if finding.reason is None),
        known=tuple(finding for finding in findings if finding.reason is not None),
        claims=tuple(rows),
        notes=tuple(notes),
        trials=tuple(trials),
    )
