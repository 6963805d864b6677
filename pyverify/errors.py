"""Errors that are the user's to mend; the command line prints them and exits with status 2."""


class PyverifyError(Exception):
    """The job could not be done, for the reason in the message."""


class InputError(PyverifyError, ValueError):
    """An argument or a file is wrong, or is past a stated limit."""


class MissingToolError(PyverifyError):
    """A program or an optional package that the job needs is not installed."""


class AccuracyWarning(UserWarning):
    """A result was returned, but its error bound is weaker than usual."""
