from pyverify.errors import PyverifyError


class StepError(PyverifyError):
    """SymPy could not confirm a step of a derivation."""
