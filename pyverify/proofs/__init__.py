"""Runs Lake on the theory, and reads and writes the proof record."""

from pyverify.proofs.project import LeanProject
from pyverify.proofs.prover import ProofError, check_proofs, prove
from pyverify.proofs.record import Dependency, Record, Theorem

__all__ = [
    "Dependency",
    "LeanProject",
    "ProofError",
    "Record",
    "Theorem",
    "check_proofs",
    "prove",
]
