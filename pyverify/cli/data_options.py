"""The options with which `fit` and `certify` read a table and state a model."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyverify.cli.printing import progress

if TYPE_CHECKING:
    from pyverify.certificates.assessment import AnyCertificate
    from pyverify.files import Coefficients, Dataset, Roles
    from pyverify.files.tables import Table

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
DECIMAL_MARKS = {"point": ".", "comma": ","}


def _columns(name: str, purpose: str) -> Callable[..., Any]:
    return click.option(name, multiple=True, metavar="COL,COL", help=purpose)


_OPTIONS = (
    click.argument("file", type=INPUT_FILE),
    click.option("--target", required=True, metavar="COL", help="The column to predict."),
    _columns("--features", "The columns to predict from. By default, all the others."),
    _columns("--ignore", "Columns to leave out."),
    _columns("--keep", "Columns that are features, though they seem only to number the rows."),
    _columns("--encode", "Columns to turn into one indicator for each value."),
    click.option("--weights", metavar="COL", help="The column of row weights."),
    click.option("--drop-missing", is_flag=True, help="Leave out rows with a missing value."),
    click.option(
        "--missing", multiple=True, metavar="TEXT", help="Another way to write a missing value."
    ),
    click.option(
        "--not-missing", multiple=True, metavar="TEXT", help="A level, such as NA, that is real."
    ),
    click.option(
        "--totals",
        type=click.Choice(["keep", "drop"]),
        help="What to do with a row that may be a total.",
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether a first row of numbers is the header."
    ),
    click.option("--date-format", metavar="FORM", help="The form of the dates, as in %d/%m/%Y."),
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
    keep: tuple[str, ...]
    encode: tuple[str, ...]
    weights: str | None
    drop_missing: bool
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]
    totals: str | None
    header: bool | None
    date_format: str | None
    sheet: str | None
    decimal: str | None
    no_intercept: bool
    standardize: bool
    save: Path | None

    @property
    def roles(self) -> "Roles":
        from pyverify.files import Roles

        names = (field.name for field in fields(Roles) if field.name != "split")
        return Roles(**{name: getattr(self, name) for name in names})

    def table(self, path: Path, column: str) -> "Table":
        """`column` is a name that the file's header has."""
        from pyverify.files import ReadOptions, open_table

        return open_table(path, column, ReadOptions(**self._reading()))

    def _reading(self) -> dict[str, Any]:
        from pyverify.files import ReadOptions

        given = {field.name: getattr(self, field.name) for field in fields(ReadOptions)}
        return given | {"decimal": DECIMAL_MARKS.get(self.decimal or "")}

    @contextmanager
    def dataset(self, *other_inputs: Path, split: str | None = None) -> Iterator["Dataset"]:
        """The table, with a progress bar for each pass over it while the block runs."""
        from pyverify.files import Dataset

        self._refuse_overwriting(*other_inputs)
        with progress("Reading") as advance:
            roles = replace(self.roles, split=split)
            data = Dataset(self.table(self.file, self.target), roles, advance)
            self._refuse_unsavable(data)
            yield data

    @contextmanager
    def model(self, coef: Path) -> Iterator[tuple["Dataset", "Coefficients"]]:
        """As `dataset`, with factors coded as the names in the file `coef` show."""
        from pyverify.files import read_model

        self._refuse_overwriting(coef)
        with progress("Reading") as advance:
            data, fit = read_model(self.table(self.file, self.target), self.roles, coef, advance)
            self._refuse_unsavable(data)
            yield data, fit

    def _refuse_overwriting(self, *other_inputs: Path) -> None:
        from pyverify.output import refuse_overwriting

        if self.save:
            refuse_overwriting(self.save, [self.file, *other_inputs])

    def _refuse_unsavable(self, data: "Dataset") -> None:
        from pyverify.certificates import refuse_unsavable

        if self.save:
            refuse_unsavable(data.n_rows, data.n_columns)

    def keep_certificate(
        self,
        certificate: "AnyCertificate",
        data: "Dataset",
        *,
        digits: int | None = None,
        ones: bool = False,
        rescaled: bool = False,
    ) -> list[str]:
        """Save it if that was asked for, and say so. The options are those of `Description`."""
        if not self.save:
            return []
        from pyverify.certificates.accuracy import INTERCEPT
        from pyverify.files.provenance import describe

        named = describe(data, self._reading() | {"totals": self.totals})
        names = (*named.names, *[INTERCEPT] * ones)
        digits = named.digits if digits is None else digits
        named = replace(named, names=names, digits=digits, ones=ones, rescaled=rescaled)
        certificate.save(self.save, named)
        return [f"Wrote the certificate to {self.save}."]


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them to the command as its first argument."""

    @functools.wraps(command)
    def collect(**options: Any) -> None:
        shared = {field.name: options.pop(field.name) for field in fields(DataOptions)}
        command(DataOptions(**shared), **options)

    for option in reversed(_OPTIONS):
        collect = option(collect)
    return collect
