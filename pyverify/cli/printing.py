"""Output that the commands share."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

# What a terminal would obey rather than show: control codes, and changes of writing direction.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def printable(text: str) -> str:
    """`text` with each control character but tab and newline spelt out, as in \\x1b."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def console(*, stderr: bool = False) -> "Console":
    """Markup is off, so that users' text stays text; style with `rich.text.Text`."""
    from rich.console import Console
    from rich.segment import Segment
    from rich.text import Text

    class TextConsole(Console):
        def render_str(self, text: str, **options: Any) -> Text:
            return super().render_str(printable(text), **options)  # before columns are measured

        def render(self, renderable: Any, options: Any = None) -> Iterable[Segment]:
            for text, style, control in super().render(renderable, options):
                yield Segment(text if control else printable(text), style, control)

    return TextConsole(stderr=stderr, markup=False, highlight=False, emoji=False)


def table(*headers: str) -> "Table":
    from rich import box
    from rich.table import Column, Table

    columns = (Column(header, overflow="fold") for header in headers)
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


@contextmanager
def progress(first_step: str = "") -> Iterator[Callable[..., None]]:
    """A progress bar on standard error, shown only on a terminal.

    Gives a function to call with each step's name and, if it is known, how much is done.
    """
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    errors = console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(first_step, total=None)

        def advance(step: str, done: float | None = None, total: float = 1) -> None:
            known = done is not None and total > 0
            bar.update(task, description=step, completed=done, total=total if known else None)

        yield advance
