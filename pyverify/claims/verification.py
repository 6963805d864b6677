"""Puts every claim to Lean, SymPy and Hypothesis, and says what really held."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pyverify import properties
from pyverify.claims.registry import Claim, all_claims, theorems_by_claim
from pyverify.derivations import StepError, derive
from pyverify.errors import MissingToolError
from pyverify.proofs import LeanProject, ProofError, Record, Theorem, check_proofs

ProofStatus = Literal["proved", "recorded", "stale", "failed"]


@dataclass(frozen=True)
class Proofs:
    """`proved` only if Lean checked them in this run; `stale` if edited since the record."""

    status: ProofStatus
    record: Record
    explanation: str


@dataclass(frozen=True)
class LawResult:
    name: str
    examples: int
    failure: str | None


@dataclass(frozen=True)
class ClaimStatus:
    """`proof` and `derivation` are None where the claim has none."""

    claim: Claim
    proof: ProofStatus | None
    theorems: tuple[Theorem, ...]
    derivation: Literal["derived", "failed"] | None
    derivation_failure: str | None
    laws: tuple[LawResult, ...]

    @property
    def failures(self) -> list[str]:
        """What went wrong in the derivation and the laws."""
        laws = [f"{law.name}: {law.failure}" for law in self.laws if law.failure]
        return [self.derivation_failure, *laws] if self.derivation_failure else laws

    @property
    def ok(self) -> bool:
        return self.proof not in ("stale", "failed") and not self.failures


@dataclass(frozen=True)
class Verification:
    proofs: Proofs
    verdicts: tuple[ClaimStatus, ...]

    @property
    def ok(self) -> bool:
        return all(verdict.ok for verdict in self.verdicts)

    @property
    def summary(self) -> str:
        held = sum(verdict.ok for verdict in self.verdicts)
        unproved = [verdict.claim.id for verdict in self.verdicts if verdict.proof is None]
        tally = f"{held} of {len(self.verdicts)} claims pass their checks."
        if not unproved:
            return tally
        return f"{tally} Without a Lean proof: {len(unproved)} ({', '.join(unproved)})."


def proof_status(project: LeanProject | None, announce: Callable[[str], object]) -> Proofs:
    record = Record.load()
    if project is None:
        return Proofs("recorded", record, "The Lean sources are not installed with the package.")
    try:
        checked = check_proofs(project, theorems_by_claim(), announce)
    except ProofError as error:
        return Proofs("failed", record, str(error))
    except MissingToolError as error:
        if project.sources_sha256() == record.sources_sha256:
            return Proofs("recorded", record, f"{error}.")
        return Proofs("stale", record, f"The Lean sources have changed since the record. {error}.")
    return Proofs("proved", checked, "Lean built and audited the proofs in this run.")


def _derivation_failure(claim: Claim) -> str | None:
    """What SymPy could not confirm, in the lesson or the formulas that it opens with."""
    try:
        if claim.derivation:
            derive(claim.derivation)
    except StepError as error:
        return str(error)
    return None


def judge_claim(claim: Claim, proofs: Proofs, seed: int) -> ClaimStatus:
    theorems = tuple(proofs.record.claims.get(claim.id, ()))
    recorded = tuple(theorem.name for theorem in theorems) == claim.lean
    proof: ProofStatus = proofs.status if recorded or proofs.status == "failed" else "stale"
    failure = _derivation_failure(claim)
    runs = ((law.name, law.run(seed)) for law in properties.LAWS if law.claim == claim.id)
    return ClaimStatus(
        claim=claim,
        proof=proof if claim.lean else None,
        theorems=theorems,
        derivation=("failed" if failure else "derived") if claim.derivation else None,
        derivation_failure=failure,
        laws=tuple(LawResult(name, run.examples, run.failure) for name, run in runs),
    )


def verify(
    *, seed: int = 0, progress: Callable[[str, float], object] = lambda step, done: None
) -> Verification:
    """`progress` gets the name of each step and the fraction that is done."""
    claims = all_claims()
    proofs = proof_status(LeanProject.beside_package(), lambda step: progress(step, 0))
    verdicts = []
    for done, claim in enumerate(claims):
        progress(claim.id, done / len(claims))
        verdicts.append(judge_claim(claim, proofs, seed))
    return Verification(proofs, tuple(verdicts))
