"""Guaranteed error bounds for one fit, their file format, and the Lean checker that reads it."""

from .certificate import Certificate, certify
from .files import data_digest, refuse_unsavable
from .lasso import GapCertificate, certify_lasso
from .lean import is_available as lean_is_available
from .verdict import Statement, Verdict, confirm_exact, recheck

__all__ = [
    "Certificate",
    "GapCertificate",
    "Statement",
    "Verdict",
    "certify",
    "certify_lasso",
    "confirm_exact",
    "data_digest",
    "lean_is_available",
    "recheck",
    "refuse_unsavable",
]
