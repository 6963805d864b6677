"""The command line. Each module named in COMMANDS defines one click `command`.

Those modules import the library inside the command, so that `--help` stays quick.
"""

import importlib
import io
import sys
from typing import Any

import click

from pyverify.errors import PyverifyError

COMMANDS = ("verify", "claims", "prove", "derive", "check", "fit", "certify", "recheck", "report")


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
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except (PyverifyError, OSError) as error:
            raise CouldNotRun(str(error)) from error
        except MemoryError as error:
            raise CouldNotRun(f"out of memory: {error}") from error
        except KeyboardInterrupt as error:
            raise Interrupted("interrupted") from error


@click.group(cls=Workbench, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pyverify")
def main() -> None:
    """Is this ridge regression right? Ask it of the theory, a solver or a single fit.

    Exit status: 0 all holds, 1 something does not hold, 2 the command could not do its job.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has λ
