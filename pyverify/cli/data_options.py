"""The options with which `fit` and `certify` read a table and state a model."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyverify.cli.printing import progress

if TYPE_CHECKING:
    from pyverify import Certificate
    from pyverify.files import Dataset

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
DECIMAL_MARKS = {"point": ".", "comma": ","}


def _columns(name: str, purpose: str) -> Callable[..., Any]:
    return click.option(name, multiple=True, metavar="COL,COL", help=purpose)


_OPTIONS = (
    click.argument("file", type=INPUT_FILE),
    click.option("--target", required=True, metavar="COL", help="The column to predict."),
    _columns("--features", "The columns to predict from. By default, all the others."),
    _columns("--ignore", "Columns to leave out."),
    _columns("--encode", "Columns to turn into one indicator for each value."),
    click.option("--weights", metavar="COL", help="The column of row weights."),
    click.option("--drop-missing", is_flag=True, help="Leave out rows with a missing value."),
    click.option("--sheet", metavar="NAME", help="The worksheet, if several have the target."),
    click.option(
        "--decimal",
        type=click.Choice(list(DECIMAL_MARKS)),
        help="The decimal mark, if the file leaves it in doubt.",
    ),
    click.option("--no-intercept", is_flag=True, help="The model has no intercept."),
    click.option("--standardize", is_flag=True, help="Penalise standardised columns."),
    click.option(
        "--save",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write the certificate here, for `pyverify recheck`.",
    ),
)


@dataclass(frozen=True)
class DataOptions:
    file: Path
    target: str
    features: tuple[str, ...]
    ignore: tuple[str, ...]
    encode: tuple[str, ...]
    weights: str | None
    drop_missing: bool
    sheet: str | None
    decimal: str | None
    no_intercept: bool
    standardize: bool
    save: Path | None

    @property
    def decimal_mark(self) -> str | None:
        return DECIMAL_MARKS.get(self.decimal or "")

    @contextmanager
    def dataset(self, *other_inputs: Path) -> Iterator["Dataset"]:
        """The table, with a progress bar for each pass over it while the block runs."""
        from pyverify.certificates import refuse_unsavable
        from pyverify.files import Dataset, Roles, open_table
        from pyverify.output import refuse_overwriting

        if self.save:
            refuse_overwriting(self.save, [self.file, *other_inputs])
        roles = Roles(**{field.name: getattr(self, field.name) for field in fields(Roles)})
        with progress("Reading") as advance:
            table = open_table(self.file, self.target, sheet=self.sheet, decimal=self.decimal_mark)
            data = Dataset(table, roles, advance)
            if self.save:
                refuse_unsavable(data.n_rows, data.n_columns)
            yield data

    def conclude(self, certificate: "Certificate") -> list[str]:
        """Save the certificate if that was asked for, and return what to tell the user of it."""
        notes = [f"About the certificate: {certificate.reason}."] if certificate.reason else []
        if self.save:
            certificate.save(self.save)
            notes.append(f"Wrote the certificate to {self.save}.")
        return notes


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them to the command as its first argument."""

    @functools.wraps(command)
    def collect(**options: Any) -> None:
        shared = {field.name: options.pop(field.name) for field in fields(DataOptions)}
        command(DataOptions(**shared), **options)

    for option in reversed(_OPTIONS):
        collect = option(collect)
    return collect
