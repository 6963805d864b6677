from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .data_options import INPUT_FILE
from .fit_output import verdict_fields
from .printing import json_option, print_json, printable, progress

if TYPE_CHECKING:
    from pyverify.certificates import Statement
    from pyverify.certificates.description import Description

_NAMES_SHOWN = 12


@click.command("recheck")
@click.argument("file", type=INPUT_FILE)
@click.option("--data", type=INPUT_FILE, help="Say whether the certificate is about this file.")
@click.option("--target", metavar="COL", help="For --data, if the certificate does not name it.")
@click.option(
    "--digits",
    type=click.IntRange(0, 16),
    help="How many digits must be right. By default, as many as when it was saved.",
)
@json_option
@click.pass_context
def command(
    ctx: click.Context,
    file: Path,
    data: Path | None,
    target: str | None,
    digits: int | None,
    as_json: bool,
) -> None:
    """Check a saved certificate with the proved Lean checker, and judge its fit.

    The first use builds the checker, which needs Lean but not Mathlib.
    """
    from pyverify.certificates import lean, recheck

    with progress("Checking" if lean.location().exists() else "Building the checker, once"):
        verdict = recheck(file, digits=digits)
    statement, description, accuracy = verdict.statement, verdict.description, verdict.accuracy
    fields: dict[str, Any] = {"accepted": verdict.accepted, "reason": verdict.reason, "ok": False}
    lines, status = [f"Rejected: {verdict.reason}."], 1
    if statement and description and accuracy:
        names = description.names or [f"column {j + 1}" for j in range(len(statement.coef))]
        sentence, status = accuracy.sentence(names), accuracy.status
        fields |= _as_json(statement) | verdict_fields(accuracy, names, sentence)
        fields["description"] = asdict(description)
        lines = _as_text(statement, description)
        if data:
            from pyverify.files.provenance import difference

            why = difference(data, statement, description, target)
            fields |= {"data_matches": why is None, "data_difference": why}
            lines.append(f"It is not about {data}: {why}." if why else f"It is about {data}.")
            if why:
                fields["ok"], status = False, 1
                sentence = f"For its own data: {sentence}"
        lines.append(sentence)
    if as_json:
        print_json(fields)
    else:
        click.echo(printable("\n".join(lines)))
    ctx.exit(status)


def _as_json(statement: "Statement") -> dict[str, Any]:
    return {
        name: value.tolist() if hasattr(value, "tolist") else value
        for name, value in vars(statement).items()
    }


def _as_text(statement: "Statement", description: "Description") -> list[str]:
    from pyverify.certificates.rounding import at_least, at_most

    least, most = float(statement.lam.min()), float(statement.lam.max())
    intercept = "a penalised intercept" if description.ones else "no intercept"
    model = [
        f"λ = {least}" if least == most else f"λ from {least} to {most}",
        intercept if statement.intercept is None else "an intercept",
        *["standardised"] * statement.standardize,
    ]
    names, dropped = description.names, len(description.dropped_rows)
    shown = ", ".join(map(repr, names[:_NAMES_SHOWN])) + ", …" * (len(names) > _NAMES_SHOWN)
    labels = [
        *[f"y is {description.target!r}"] * bool(description.target),
        *[f"w is {description.weights!r}"] * bool(description.weights),
        *[f"X is {shown}"] * bool(names),
        *[f"{dropped:,} row{'s' * (dropped != 1)} left out"] * bool(dropped),
    ]
    return [
        "The file is sound: the Lean checker confirms its bounds.",
        f"  data   {statement.n_rows:,} × {len(statement.coef):,}, SHA-256 {statement.data_sha256}",
        *[f"  names  {'; '.join(labels)} (as the file says)"] * bool(labels),
        f"  model  {', '.join(model)}",
        f"  bound  {at_least(statement.lower, 3)} ≤ ‖coef − exact‖ ≤ {at_most(statement.upper, 3)}",
    ]
