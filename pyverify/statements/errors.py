from pyverify.errors import PyverifyError


class StepError(PyverifyError):
    """SymPy could not carry out or confirm a step of a derivation."""


class TooHardError(StepError):
    """The work has used up its time, or a formula has grown past what can be handled."""
