"""The command line. Each module named in COMMANDS defines one click `command`.

Those modules import the library inside the command, so that `--help` stays quick.
"""

import importlib
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from pyverify.errors import PyverifyError

from .interrupts import can_run_apart, run_apart
from .printing import printable

COMMANDS = (
    "verify",
    "claims",
    "prove",
    "derive",
    "exercises",
    "decide",
    "check",
    "fit",
    "certify",
    "recheck",
    "report",
)
_LONG_IN_NATIVE_CODE = ("fit", "certify")


class CouldNotRun(click.ClickException):
    exit_code = 2


class Interrupted(click.ClickException):
    exit_code = 130


class Workbench(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        if cmd_name in _LONG_IN_NATIVE_CODE:
            return _Apart(
                cmd_name,
                callback=command.callback,
                params=command.params,
                help=command.help,
                epilog=command.epilog,
            )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _plain_errors():
                return super().invoke(ctx)
        except KeyboardInterrupt as error:
            raise Interrupted("interrupted") from error


class _Apart(click.Command):
    """A command that spends long in native code, where Python would not notice Ctrl-C."""

    def invoke(self, ctx: click.Context) -> Any:
        if not can_run_apart():
            return super().invoke(ctx)
        status = run_apart(partial(_plain_errors()(super().invoke), ctx))
        if status < 0:
            raise CouldNotRun(f"the system ended the job by signal {-status}; is memory short?")
        raise click.exceptions.Exit(status)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """One line for an error and no library's warnings, unless PYVERIFY_DEBUG is set."""
    debugging = bool(os.environ.get("PYVERIFY_DEBUG"))
    with warnings.catch_warnings():
        if not debugging:
            warnings.simplefilter("ignore")
        try:
            yield
        except (BrokenPipeError, click.exceptions.Exit, click.Abort):
            raise  # click ends quietly when the reader has gone
        except click.ClickException as error:
            vars(error)["message"] = printable(error.message)
            raise
        except (PyverifyError, OSError) as error:
            raise CouldNotRun(printable(str(error))) from error
        except MemoryError as error:
            raise CouldNotRun(f"out of memory: {error}") from error
        except Exception as error:
            if debugging:
                raise
            raise CouldNotRun(
                printable(f"pyverify failed with {type(error).__name__}: {error}\n")
                + "That is a fault of its own. Set PYVERIFY_DEBUG=1 to see where it happened."
            ) from error


@click.group(cls=Workbench, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pyverify")
def main() -> None:
    """Is this ridge regression right? Ask it of the theory, a solver or a single fit.

    Exit status: 0 all holds, 1 something does not hold, 2 the command could not do its job.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has λ
