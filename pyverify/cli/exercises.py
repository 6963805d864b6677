"""`pyverify exercises`"""

from pathlib import Path

import click

from pyverify import course
from pyverify.cli.derive import chosen_format, deliver, format_options
from pyverify.derivations import StepError
from pyverify.errors import InputError
from pyverify.output import write_text


@click.command()
@click.argument("topics", metavar="TOPIC ...", nargs=-1, required=True)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Picks the exercises and their numbers."
)
@format_options
@click.option(
    "--solutions",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the solutions to this file.",
)
def command(
    topics: tuple[str, ...], seed: int, form: str | None, out: Path | None, solutions: Path | None
) -> None:
    """Set exercises on some topics, with solutions that are computed or decided.

    Each topic gets calculations, a derivation with a step left out, and "true or false"
    statements. `pyverify derive --list-topics` names the topics.

    \b
      pyverify exercises risk --seed 7 --out sheet.tex --solutions answers.tex
    """
    if out and solutions and out.resolve() == solutions.resolve():
        raise InputError("--out and --solutions name the same file")
    forms = chosen_format(form, out), chosen_format(form, solutions)
    try:
        sheet = course.exercises(*topics, seed=seed)
    except StepError as error:
        raise click.ClickException(str(error)) from error
    if solutions:
        write_text(solutions, getattr(sheet.solutions, forms[1])())
    deliver(getattr(sheet.questions, forms[0])(), out)
