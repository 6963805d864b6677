"""`pyverify derive`"""

from collections.abc import Callable
from pathlib import Path

import click

from pyverify.derivations import DERIVATIONS, StepError, derive
from pyverify.derivations.example_numbers import NUMBERS
from pyverify.errors import InputError
from pyverify.output import write_text

FORMATS = {".txt": "text", ".tex": "latex", ".md": "markdown", ".ipynb": "ipynb"}


def chosen_format(form: str | None, out: Path | None) -> str:
    """The format that was asked for, or else the one that the output's name promises."""
    suffix = out.suffix.lower() if out else ""
    if suffix == ".pdf":
        raise InputError(f"cannot write a PDF: write {out and out.stem}.tex and run pdflatex on it")
    if form is None and suffix and suffix not in FORMATS:
        raise InputError(
            f"no format has the suffix {suffix}; use one of {', '.join(FORMATS)}, or give --format"
        )
    return form or FORMATS.get(suffix, "text")


def format_options(function: Callable[..., None]) -> Callable[..., None]:
    form = click.option(
        "--format",
        "form",
        type=click.Choice(list(FORMATS.values())),
        help="Default: what the name after --out suggests, or text.",
    )
    path = click.Path(dir_okay=False, path_type=Path)
    return form(
        click.option("--out", type=path, help="Write the derivation to this file.")(function)
    )


def number_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, number in reversed(NUMBERS.items()):
        metavar = ("NUMBER", "VECTOR", "MATRIX")[number.axes]
        function = click.option(f"--{name}", metavar=metavar, help=number.help)(function)
    return function


@click.command()
@click.argument("claim_id", metavar="ID", required=False)
@click.option("--list", "listing", is_flag=True, help="List the derivations.")
@format_options
@number_options
def command(
    claim_id: str | None, listing: bool, form: str | None, out: Path | None, **numbers: str | None
) -> None:
    """Derive a claim step by step, with every step checked by SymPy.

    Give your own numbers to add a worked example in exact fractions:

    \b
      pyverify derive closed-form --X '1,0; 1,1; 1,2' --y 1,2,2 --lam 1/2
      pyverify derive hoerl-kennard --d 2,1/2 --alpha 1,1 --sigma 1
    """
    if listing:
        for name, lesson in DERIVATIONS.items():
            click.echo(f"{name:26}{lesson.title.replace('$', '')}")
        return
    if claim_id is None:
        raise click.UsageError("name a claim, or see them all with --list")
    form = chosen_format(form, out)
    try:
        derivation = derive(claim_id, **{name: numbers[name.lower()] for name in NUMBERS})
    except StepError as error:
        raise click.ClickException(str(error)) from error
    document = getattr(derivation, form)()
    if out:
        write_text(out, document)
    else:
        click.echo(document.encode(), nl=False)
