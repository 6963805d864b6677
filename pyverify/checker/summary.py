"""Turns the attempts and causes of a run into its result."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from . import conventions
from .attempts import Attempt
from .causes import Cause
from .laws import LAWS, law_for
from .problem import REGIMES, in_order
from .results import ClaimRow, Finding, Note, Result, Trial
from .script import write_script
from .subject import Subject


def solver_name(subject: Subject) -> str:
    name, version = subject.about.get("name", "the solver"), subject.about.get("version")
    return f"{name} {version}" if version else str(name)


def _regimes(subject: Subject, attempt: Attempt) -> frozenset[str]:
    ordinary = set() if subject.needs(attempt.problem) else {"ordinary"}
    return attempt.problem.regimes | ordinary


def _finding(subject: Subject, cause: Cause, reason: str | None) -> Finding:
    failure, example, diagnosis = cause.failure, cause.example, cause.diagnosis
    law = law_for(failure.quantity, cause.needs | example.circumstances)
    declared = diagnosis and diagnosis.convention
    explanation = option = None
    if diagnosis:
        where = "it is" if declared is not None else "where it fails, it is"
        explanation = f"{where} exactly right for {diagnosis.objective}"
    if declared is not None:
        option = f"--convention {','.join(declared)}" if declared else "leave out --convention"
    values = {}
    if comparison := failure.comparison:
        one_target = example.problem.y.ndim == 1 and comparison.exact.shape[-1] == 1
        pick = (..., 0) if one_target else ...
        lam = example.answer.get("lam", example.problem.lam)
        if subject.judge.convention and np.ndim(lam) < 2:
            lam = conventions.penalties(example.problem, lam, subject.judge.convention)
        values = {
            "lam": lam,
            "exact": comparison.exact[pick],
            "got": comparison.got[pick],
            "digits_right": round(comparison.digits_right, 1),
            "digits_supported": round(comparison.digits_supported, 1),
        }
    heading = f"{solver_name(subject)}, {cause.id}: {failure.message}. Found by pyverify check."
    return Finding(
        id=cause.id,
        claim=law.claim,
        law=law.name,
        kind=failure.kind if declared is None else "convention",
        message=failure.message,
        regimes=in_order(set().union(*(_regimes(subject, a) for a in (example, *cause.members)))),
        needs=in_order(cause.needs),
        count=len(cause.members),
        problem=example.problem,
        quantity=comparison.quantity.replace("optimality", "coef")
        if comparison
        else failure.quantity,
        diagnosis=explanation,
        option=option,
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
    for name, reason in subject.untested.items():
        yield Note("not tested", name, reason)
    visited = {regime for trial in trials if trial.claims for regime in trial.regimes}
    if missed := [r for r in REGIMES if r not in visited and r not in subject.untested]:
        yield Note("not tested", ", ".join(missed), "skipped, pinned or not offered by the solver")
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
                regimes=in_order(_regimes(subject, attempt)),
                claims=tuple({**_outcomes(attempt), **{f.claim: False for f in own}}),
                status=attempt.status,
                condition=attempt.verdict.condition,
                digits_right=first and first.digits_right,
                digits_supported=first and first.digits_supported,
                broken=tuple(dict.fromkeys([*failed, *(finding.claim for finding in own)])),
                findings=tuple(finding.id for finding in own),
            )
        )
    rows = []
    for claim in dict.fromkeys(law.claim for law in LAWS):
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
