"""`pyverify derive`"""

from collections.abc import Callable
from pathlib import Path

import click

from pyverify import course
from pyverify.derivations import DERIVATIONS, StepError, derive
from pyverify.derivations.example_numbers import NUMBERS
from pyverify.errors import InputError
from pyverify.output import write_text
from pyverify.statements.catalogue import claim_titles
from pyverify.statements.writing.formats import Writable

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
        type=click.Choice([*FORMATS.values(), "fragment", "beamer"]),
        help="Default: what the name after --out suggests, or text. `fragment` is LaTeX to "
        "include in a document, and `beamer` is LaTeX slides.",
    )
    path = click.Path(dir_okay=False, path_type=Path)
    return form(click.option("--out", type=path, help="Write to this file.")(function))


def number_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, number in reversed(NUMBERS.items()):
        metavar = ("NUMBER", "VECTOR", "MATRIX")[number.axes]
        function = click.option(f"--{name}", metavar=metavar, help=number.help)(function)
    return function


def deliver(document: str, out: Path | None) -> None:
    if out:
        write_text(out, document)
    else:
        click.echo(document.encode(), nl=False)


@click.command()
@click.argument("names", metavar="ID ...", nargs=-1)
@click.option("--list", "listing", is_flag=True, help="List the derivations, in teaching order.")
@click.option("--list-topics", is_flag=True, help="List the topics.")
@format_options
@number_options
def command(
    names: tuple[str, ...],
    listing: bool,
    list_topics: bool,
    form: str | None,
    out: Path | None,
    **numbers: str | None,
) -> None:
    """Derive claims step by step, with every formula checked by SymPy.

    Several ids, or a topic, give one handout with its notation first. Your own numbers add
    worked examples in exact fractions.

    \b
      pyverify derive closed-form --X '1,0; 1,1; 1,2' --y 1,2,2 --lam 1/2
      pyverify derive bias-variance hoerl-kennard --out handout.tex
      pyverify derive risk --format beamer --out slides.tex
    """
    if listing:
        for name in DERIVATIONS:
            click.echo(f"{name:26}{claim_titles()[name]}")
        return
    if list_topics:
        for topic in course.topics():
            click.echo(f"{topic.id:17}{topic.level:14}{topic.title}")
        return
    if not names:
        raise click.UsageError("name a claim or a topic; --list and --list-topics show them")
    form, given = chosen_format(form, out), {name: numbers[name.lower()] for name in NUMBERS}
    document: Writable
    try:
        if len(names) == 1 and names[0] in DERIVATIONS:
            document = derive(names[0], **given)
        else:
            document = handout = course.handout(*names, **given)
            for omission in handout.omissions:
                click.echo(f"No worked example for {omission}", err=True)
    except StepError as error:
        raise click.ClickException(str(error)) from error
    deliver(getattr(document, form)(), out)
