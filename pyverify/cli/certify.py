from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyverify.cli import fit_output as show
from pyverify.cli.data_options import INPUT_FILE, DataOptions, data_options
from pyverify.cli.printing import console, json_option, print_json, table
from pyverify.errors import InputError

if TYPE_CHECKING:
    from pyverify.auditor.result import Audit
    from pyverify.files import Dataset

MODELS = ("ridge", "least-squares", "lasso", "elastic-net", "logistic", "poisson")


@click.command("certify")
@data_options
@click.option(
    "--coef", type=INPUT_FILE, required=True, help="The coefficients, as a table or JSON."
)
@click.option("--model", type=click.Choice(MODELS), help="What was fitted.  [default: ridge]")
@click.option(
    "--lam",
    type=click.FloatRange(min=0),
    metavar="X",
    help="The fit's λ. If it is left out, it is found from the coefficients.",
)
@click.option(
    "--l1-ratio",
    type=click.FloatRange(0, 1),
    metavar="R",
    help="For the elastic net, whose penalty is λ(R‖β‖₁ + (1 − R)‖β‖²).  [default: 0.5]",
)
@click.option(
    "--convention",
    default="",
    metavar="NAME,NAME",
    help="What the tool means by λ: scikit-learn, glmnet, statsmodels, matlab, lm.ridge, C, ...",
)
@click.option(
    "--digits",
    type=click.IntRange(0, 16),
    default=3,
    show_default=True,
    help="How many digits must be right, each coefficient being judged by its effect on the fit.",
)
@json_option
def command(
    options: DataOptions,
    coef: Path,
    model: str | None,
    lam: float | None,
    l1_ratio: float | None,
    convention: str,
    digits: int,
    as_json: bool,
) -> None:
    """Judge a fit that any tool made, and explain it if it is wrong.

    FILE is the data, as for `fit`. The coefficients are matched with its columns by name.
    """
    import numpy as np

    from pyverify.auditor.claim import Claim
    from pyverify.auditor.explanations import Case
    from pyverify.auditor.result import Audit
    from pyverify.certificates.observations import Observations
    from pyverify.data import as_number

    if l1_ratio is not None and model != "elastic-net":
        raise InputError("--l1-ratio is for --model elastic-net")
    if options.save and model not in (None, "ridge", "least-squares"):
        raise InputError("--save is for ridge and least squares only")
    claim = Claim.parse(
        model or "ridge",
        None if lam is None else as_number(lam, "--lam"),
        convention,
        intercept=True,
        standardize=options.standardize,
        l1_ratio=0.5 if l1_ratio is None else as_number(l1_ratio, "--l1-ratio"),
    )
    with options.model(coef) as (data, fit):
        notes = list(data.notes)
        if options.no_intercept and fit.intercept:
            raise InputError(f"--no-intercept, but {coef} has the intercept {fit.intercept}")
        if fit.intercept is None and not options.no_intercept:
            notes.append(f"{coef} has no intercept, so the model is one without.")
        claim = replace(claim, intercept=fit.intercept is not None and not options.no_intercept)
        design, unknowns = Observations(data), np.append(fit.coef, fit.intercept or 0.0)[None]
        objective = None if claim.lam is None else claim.objective(design)
        case = Case(design, unknowns, claim, digits)
        audit = Audit(case, objective, data.names, leeway="lam" if model else "model")
        notes += audit.remarks()
        if options.save and audit.assessment:
            solved, certificate, _ = audit.assessment
            notes += options.keep_certificate(
                certificate, data, digits=digits, ones=bool(solved.intercept_penalty)
            )
        elif options.save:
            notes.append(f"There is no certificate to write to {options.save}.")

    if as_json:
        print_json(_fields(audit, data) | {"notes": notes})
    else:
        _print(audit, data, notes)
    click.get_current_context().exit(audit.accuracy.status)


def _fields(audit: "Audit", data: "Dataset") -> dict[str, object]:
    fields: dict[str, object] = dict.fromkeys(("model", "lam", "objective"))
    if audit.assessment:
        objective, certificate, _ = audit.assessment
        fields = {
            "model": objective.model,
            "lam": objective.lam,
            **({"l1": objective.l1} if objective.l1 else {}),
            "objective": objective.formula(weighted=data.weights is not None),
            **show.certificate_fields(certificate, data.names),
        }
    explanations = [explanation.fields() for explanation in audit.explanations]
    verdict = show.verdict_fields(audit.accuracy, data.names, audit.sentence())
    return fields | verdict | {"explanations": explanations}


def _print(audit: "Audit", data: "Dataset", notes: list[str]) -> None:
    from pyverify.auditor.result import HEADINGS
    from pyverify.models import conventions

    facts, claim = audit.facts() | {"data": show.data_line(data)}, audit.claim
    if audit.assessment and claim.lam and claim.convention not in ((), ("standardized",)):
        facts["penalty"] += (
            f", which is {claim.lam!r} with {conventions.describe(claim.convention)}"
        )
    show.print_facts(facts)
    if rows := audit.table():
        shown = table(*HEADINGS)
        for name, *numbers, digits in rows:
            shown.add_row(name, *(" " * (text[0] != "-") + text for text in numbers), digits)
        console().print("", shown)
    console().print()
    show.print_notes([*notes, audit.sentence()])
