from pathlib import Path

import click

from pyverify.cli import fit_output as show
from pyverify.cli.data_options import INPUT_FILE, DataOptions, data_options
from pyverify.cli.printing import json_option, print_json
from pyverify.errors import InputError, PyverifyError

OTHER_OBJECTIVE = (
    "If the tool solves another objective, say so with --convention or --standardize; "
    "glmnet's defaults are `--convention glmnet --standardize`."
)


@click.command("certify")
@data_options
@click.option(
    "--lam", type=click.FloatRange(min=0), required=True, metavar="X", help="The fit's λ."
)
@click.option(
    "--coef", type=INPUT_FILE, required=True, help="The coefficients, as a table or JSON."
)
@click.option(
    "--convention",
    default="",
    metavar="NAME,NAME",
    help="What the tool means by λ, as for `pyverify check`: glmnet, statsmodels, lm.ridge, ...",
)
@click.option(
    "--digits",
    type=click.IntRange(0, 16),
    default=1,
    show_default=True,
    help="Exit with status 1 unless this many digits are right.",
)
@json_option
def command(
    options: DataOptions, lam: float, coef: Path, convention: str, digits: int, as_json: bool
) -> None:
    """Bound the error of a fit that any tool made.

    FILE is the data, as for `fit`. The coefficients are matched with its columns by name.
    """
    from pyverify.files import Coefficients
    from pyverify.files.foreign_fit import certify_foreign, convert_penalty, has_digits
    from pyverify.models import conventions

    terms = conventions.parse(convention)
    with options.model(coef) as (data, fit):
        notes = list(data.notes)
        if options.no_intercept:
            if fit.intercept:
                raise InputError(f"--no-intercept, but {coef} has the intercept {fit.intercept}")
            fit = Coefficients(fit.coef, None)
        elif fit.intercept is None:
            notes.append(f"{coef} has no intercept, so the model is one without.")
        has_intercept = fit.intercept is not None
        penalty = convert_penalty(
            data, lam, terms, intercept=has_intercept, standardize=options.standardize
        )
        certificate = certify_foreign(data, fit, penalty)
        ok = certificate.bounded and has_digits(data, fit, certificate, digits)
        if not ok and certificate.reason:
            raise PyverifyError(f"this fit cannot be certified: {certificate.reason}")
        notes += options.conclude(certificate)

    if not ok:
        notes.append(
            f"The fit is not right to {digits} digit{'s' * (digits != 1)}. {OTHER_OBJECTIVE}"
        )
    objective = show.objective(data, intercept=has_intercept, standardize=penalty.standardize)
    objective += " + λb²" * penalty.on_intercept
    if as_json:
        fields = show.certificate_fields(certificate, data.names)
        print_json({"ok": ok, "lam": penalty.lam, "objective": objective, **fields, "notes": notes})
    else:
        origin = f", which is {lam!r} with {conventions.describe(terms)}" if terms else ""
        show.print_facts(
            {
                "data": show.data_line(data),
                "objective": objective,
                "λ": f"{penalty.lam!r}{origin}",
                "error": f"{certificate.lower!r} ≤ ‖coef − β̂‖ ≤ {certificate.upper!r}",
                "correct digits": str(certificate.digits),
            }
        )
        show.print_coefficients(data.names, fit.coef, fit.intercept, certificate, with_bounds=True)
        show.print_notes(notes)
    click.get_current_context().exit(0 if ok else 1)
