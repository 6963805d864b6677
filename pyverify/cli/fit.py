from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyverify.cli import fit_output as show
from pyverify.cli.data_options import DataOptions, data_options
from pyverify.cli.printing import json_option, print_json
from pyverify.errors import InputError

if TYPE_CHECKING:
    from pyverify import Decomposition, Selection

METHODS = {"loo": "leave-one-out", "gcv": "GCV", "kfold": "K-fold"}


@click.command("fit")
@data_options
@click.option(
    "--lam", type=click.FloatRange(min=0), metavar="X", help="λ. By default it is chosen."
)
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    help="The cross-validation that scores λ: loo, unless an option below needs kfold.",
)
@click.option("--folds", type=click.IntRange(min=2), metavar="K", help="K-fold's K; 5 by default.")
@click.option("--seed", type=click.IntRange(min=0), help="Shuffles the folds; 0 by default.")
@click.option("--no-shuffle", is_flag=True, help="Make folds of consecutive rows.")
@click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the ridge trace and the cross-validation curve to this folder.",
)
@json_option
def command(
    options: DataOptions,
    lam: float | None,
    method: str | None,
    folds: int | None,
    seed: int | None,
    no_shuffle: bool,
    figures: Path | None,
    as_json: bool,
) -> None:
    """Fit ridge regression to a file, and certify the result.

    FILE is CSV, TSV, Parquet, a workbook or .npy.
    """
    from pyverify import certify, decompose
    from pyverify.data import as_number

    about_folds = folds is not None or seed is not None or no_shuffle
    method = method or ("kfold" if about_folds else "loo")
    if about_folds and method != "kfold":
        raise InputError("--folds, --seed and --no-shuffle need --method kfold")
    if no_shuffle and seed is not None:
        raise InputError("--seed shuffles the rows, and --no-shuffle does not; give one of them")
    how: dict[str, Any] = {"method": method, "folds": folds}
    how["seed"] = None if no_shuffle else seed or 0
    has_intercept, chosen = not options.no_intercept, lam is None
    lams = None if chosen else [as_number(lam, "--lam")]
    with options.dataset() as data:
        notes = list(data.notes)
        factors = decompose(data, None, intercept=has_intercept, standardize=options.standardize)
        try:
            selection = factors.select(lams, **how)
            lam, fit, cv_error = selection.lam, selection.fit, selection.score
        except InputError as error:
            if lam is None:
                raise InputError(f"λ cannot be chosen, so give --lam: {error}") from error
            fit, cv_error = factors.fit(lam), None
            notes.append(f"There is no cross-validation error: {error}.")
        if chosen and selection.edge_note:
            notes.append(selection.edge_note)
        intercept = float(fit.intercept) if has_intercept else None
        certificate = certify(
            data, None, lam, fit.coef, intercept=intercept, standardize=options.standardize
        )
        if figures:
            curve = selection if chosen else factors.select(**how)
            _save_figures(figures, factors, curve, lam, options.file)
            notes.append(f"Wrote the figures to {figures}.")
        notes += options.conclude(certificate)

    objective = show.objective(data, intercept=has_intercept, standardize=options.standardize)
    df, condition = factors.df(lam), factors.condition_number(lam)
    if as_json:
        print_json(
            {
                "lam": lam,
                "intercept": float(fit.intercept),
                "coef": dict(zip(data.names, fit.coef.tolist(), strict=True)),
                "fit_intercept": has_intercept,
                "objective": objective,
                "rows": data.n_rows,
                "df": df,
                "condition_number": show.finite(condition),
                "cv_error": show.finite(cv_error),
                "certificate": show.certificate_fields(certificate, data.names),
                "notes": notes,
            }
        )
        return
    facts = {
        "data": show.data_line(data),
        "objective": objective,
        "λ": f"{lam!r}" + (f", chosen by {METHODS[method]}" if chosen else ""),
        "df": f"{df:.6g}" + (", the intercept included" if has_intercept else ""),
        "condition number": f"{condition:.3g}",
    }
    if cv_error is not None:
        facts["cv error"] = f"{cv_error:.6g} ({METHODS[method]} mean square)"
    show.print_facts(facts)
    show.print_coefficients(data.names, fit.coef, intercept, certificate, with_bounds=False)
    show.print_notes(notes)


def _save_figures(
    folder: Path, factors: "Decomposition", selection: "Selection", lam: float, source: Path
) -> None:
    from pyverify import figures
    from pyverify.output import refuse_overwriting, replacing

    trace, curve = figures.new_axes(), figures.new_axes()
    figures.ridge_trace(
        factors.path(selection.lams),
        mark=lam if lam <= 1e3 * selection.lams.max() else None,
        ax=trace,
    )
    figures.cross_validation(selection, ax=curve)
    for name, axes in (("ridge-trace.png", trace), ("cross-validation.png", curve)):
        refuse_overwriting(folder / name, [source])
        with replacing(folder / name) as scratch:
            axes.figure.savefig(scratch, dpi=150)  # type: ignore[union-attr]
