"""What a run shows besides its findings: the claims, and what was not judged."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from .capabilities import Support
from .findings import Finding
from .judge import OUTPUTS
from .models import PARAMETERS
from .models.model import Model
from .protocol import as_text
from .regimes import for_response, in_order
from .results import ClaimRow, Note
from .trials import Trial

UNJUDGED = "unjudged"  # the entry of a reply that names what its adapter could not expose


def claim_rows(
    model: Model, trials: Sequence[Trial], findings: Sequence[Finding]
) -> Iterator[ClaimRow]:
    causes = defaultdict(list)
    for finding in findings:
        for trial, _ in finding.members:
            causes[trial].append(finding)
    tested, broken = defaultdict(list), defaultdict(list)
    for trial in (trial for trial in trials if trial.judged):
        circumstances = trial.regimes | trial.circumstances
        held = ["answer", "objective"] * (trial.reply.error is None)
        held += [comparison.quantity for comparison in trial.comparisons]
        failed = {model.law(f.quantity, circumstances).claim for f in trial.failures}
        failed |= {finding.claim for finding in causes[trial]}
        for claim in failed.union(model.law(name, circumstances).claim for name in set(held)):
            tested[claim].append(trial)
        for claim in failed:
            broken[claim].append(trial)
    for claim in sorted(tested):
        new = any(finding.reason is None for trial in broken[claim] for finding in causes[trial])
        status = "fails" if new else "known" if broken[claim] else "holds"
        groups = tested[claim], broken[claim]
        regimes, failed_in = (in_order(r for t in group for r in t.regimes) for group in groups)
        yield ClaimRow(claim, status, len(groups[0]), len(groups[1]), regimes, failed_in)


def unjudged_outputs(trials: Sequence[Trial]) -> Iterator[tuple[Note, bool]]:
    """A note for each key that was returned and never judged, and whether it was meant to be."""
    returned = dict.fromkeys(
        key for trial in trials if trial.answer.outputs for key in trial.reply.entries
    )
    judged = {comparison.output for trial in trials for comparison in trial.comparisons}
    for key in returned:
        if key in judged or key in PARAMETERS:
            continue
        if key == UNJUDGED:
            said = next(t.reply.entries[key] for t in trials if key in t.reply.entries)
            yield Note("not judged", as_text(said), "there is no right answer to compare"), False
        elif key in OUTPUTS:
            yield Note("not judged", key, "this model has no right answer for that output"), True
        elif near := difflib.get_close_matches(key.lower(), [*OUTPUTS, *PARAMETERS], 1, 0.75):
            detail = f"no output has that name; did you mean {near[0]}?"
            yield Note("not judged", as_text(key), detail), near[0] not in returned
        else:
            yield Note("not judged", as_text(key), "no output has that name"), False


def coverage_notes(support: Support, trials: Sequence[Trial]) -> Iterator[Note]:
    reasons = {label: probe.excuse for label, probe in support.refused.items()}
    # A capability that is refused in every setting is named once.
    labels = [
        label
        for label in reasons
        if (first := label.split(" + ")[0]) == label
        or first not in reasons
        or any(other.startswith(f"{first} + ") for other in support.offered)
    ]
    for reason in dict.fromkeys(reasons[label] for label in labels):
        yield Note("not tested", ", ".join(n for n in labels if reasons[n] == reason), reason)
    if slow := next((trial for trial in trials if trial.excuse.startswith("too slow")), None):
        yield Note("not tested", "large", slow.excuse)
    if count := support.solver.lone_timeouts:
        detail = "the solver answered when it was asked again, so the run may have been suspended"
        yield Note("not judged", f"{count} time-out{'s' * (count > 1)}", detail)
    visited = {regime for trial in trials if trial.judged for regime in trial.regimes}
    regimes = [regime.name for regime in for_response(support.solver.model.response)]
    if missed := [name for name in regimes if name not in visited and name not in reasons]:
        yield Note(
            "not tested",
            ", ".join(missed),
            "skipped, fixed by an option, not supported or not reached",
        )
    for status in ("refused", "warned"):
        if excused := [trial for trial in trials if trial.status == status]:
            counts = Counter(regime for trial in excused for regime in in_order(trial.needs))
            where = ", ".join(regime for regime, _ in counts.most_common(3))
            yield Note(status, f"{len(excused)} problems, mostly {where}", excused[0].excuse)
    if count := sum(trial.status == "not judged" for trial in trials):
        detail = "a textbook method may lose every digit there, or the minimiser is not unique"
        yield Note("not judged", f"{count} problems", detail)
