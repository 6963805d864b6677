"""The options that only `fit` has, and which of them go together."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyverify.cli.data_options import INPUT_FILE, DataOptions
from pyverify.errors import InputError

if TYPE_CHECKING:
    from pyverify.lab.estimate import Plan

_FRACTION = click.FloatRange(0, 1, min_open=True, max_open=True)

_OPTIONS = (
    click.option(
        "--model", type=click.Choice(["ridge", "lasso", "elastic-net"]), default="ridge",
        show_default=True,
    ),
    click.option(
        "--l1-ratio", type=click.FloatRange(0, 1, min_open=True), metavar="R",
        help="The lasso's share of the elastic net's penalty; 0.5 by default.",
    ),
    click.option(
        "--lam", type=click.FloatRange(min=0), metavar="X", help="λ. By default it is chosen."
    ),
    click.option(
        "--df", type=float, metavar="X",
        help="In place of --lam: the degrees of freedom, in which a fitted intercept counts as 1.",
    ),
    click.option(
        "--convention", default="", metavar="NAME,NAME",
        help="Give and show λ as another tool means it: glmnet, statsmodels, lm.ridge, ...",
    ),
    click.option(
        "--method", type=click.Choice(["loo", "gcv", "kfold"]),
        help="The cross-validation that scores λ: loo, unless another option needs kfold.",
    ),
    click.option("--folds", type=click.IntRange(min=2), metavar="K", help="5 by default."),
    click.option(
        "--seed", type=click.IntRange(min=0), metavar="N",
        help="Shuffles the folds and the split; 0 by default.",
    ),
    click.option("--no-shuffle", is_flag=True, help="Fold and split the rows in their order."),
    click.option(
        "--one-standard-error", is_flag=True,
        help="Take the largest λ whose K-fold error is within a standard error of the best.",
    ),
    click.option("--test", type=INPUT_FILE, help="Held-out rows, on which to measure the error."),
    click.option("--test-rows", metavar="COL=VALUE", help="Hold out the rows with this value."),
    click.option("--test-fraction", type=_FRACTION, metavar="X", help="Hold out this share."),
    click.option(
        "--prescale", is_flag=True,
        help="As textbooks do: scale the columns on all rows, and take y's mean as the intercept.",
    ),
    click.option(
        "--intervals", type=_FRACTION, is_flag=False, flag_value=0.95, metavar="[LEVEL]",
        help="Give Bayesian intervals, by default at the level 0.95.",
    ),
    click.option("--predict", type=INPUT_FILE, help="New rows, for which to predict the target."),
    click.option(
        "--save-predictions", type=click.Path(dir_okay=False, path_type=Path),
        help="Write the predictions here, as CSV.",
    ),
    click.option(
        "--figures", type=click.Path(file_okay=False, path_type=Path),
        help="Write the coefficients' trace and the cross-validation curve to this folder.",
    ),
)  # fmt: skip

_EXCLUSIVE = (
    ("lam", "df", "one_standard_error"),
    ("seed", "no_shuffle"),
    ("test", "test_rows", "test_fraction"),
    ("prescale", "standardize"),
    ("prescale", "no_intercept"),
    ("prescale", "save"),
)


def fit_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class FitOptions:
    model: str
    l1_ratio: float | None
    lam: float | None
    df: float | None
    convention: str
    method: str | None
    folds: int | None
    seed: int | None
    no_shuffle: bool
    one_standard_error: bool
    test: Path | None
    test_rows: str | None
    test_fraction: float | None
    prescale: bool
    intervals: float | None
    predict: Path | None
    save_predictions: Path | None
    figures: Path | None

    @property
    def shuffle_seed(self) -> int | None:
        return None if self.no_shuffle else self.seed or 0

    @property
    def split(self) -> tuple[str, str] | None:
        """The column and the value that mark the held-out rows."""
        if self.test_rows is None:
            return None
        column, _, value = self.test_rows.partition("=")
        if not column or not value:
            raise InputError("--test-rows takes a column and a value, as in --test-rows train=F")
        return column, value.strip()

    def plan(self, data: DataOptions) -> "Plan":
        from pyverify.data import as_number
        from pyverify.lab.estimate import Plan
        from pyverify.models import conventions

        values = vars(self) | vars(data)
        given = {name for name, value in values.items() if value is not None and value is not False}
        for name in sorted(given):
            if isinstance(values[name], float):
                as_number(values[name], _flag(name))  # click lets NaN through
        for group in _EXCLUSIVE:
            if len(clash := [name for name in group if name in given]) > 1:
                raise InputError(f"give only one of {' and '.join(map(_flag, clash))}")
        if self.model != "ridge" and (unfit := given & {"df", "intervals", "save"}):
            raise InputError(
                f"{_flag(min(unfit))} is for ridge regression, not --model {self.model}"
            )
        if self.l1_ratio is not None and self.model != "elastic-net":
            raise InputError("--l1-ratio needs --model elastic-net")
        if self.save_predictions and not self.predict:
            raise InputError("--save-predictions needs --predict, with the file of new rows")
        terms = conventions.parse(self.convention)
        if self.prescale and any(conventions.TERMS[term].group == "columns" for term in terms):
            raise InputError("--prescale and this --convention both scale the columns; give one")

        method = self._method(given)
        return Plan(
            intercept=not data.no_intercept,
            standardize=data.standardize,
            convention=self.convention.strip(),
            lam=self.lam,
            df=self.df,
            l1_ratio={"ridge": 0.0, "lasso": 1.0}.get(self.model, self.l1_ratio or 0.5),
            method=method,
            folds=self.folds,
            seed=self.shuffle_seed if method == "kfold" else None,
            one_standard_error=self.one_standard_error,
        )

    def _method(self, given: set[str]) -> str:
        about_folds = {"folds", "one_standard_error"}
        if self.test_fraction is None:
            about_folds |= {"seed", "no_shuffle"}
        needs_folds = list(map(_flag, sorted(given & about_folds)))
        needs_folds += [f"--model {self.model}"] * (self.model != "ridge")
        if needs_folds and self.method not in (None, "kfold"):
            raise InputError(f"{needs_folds[0]} needs --method kfold")
        return self.method or ("kfold" if needs_folds else "loo")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
