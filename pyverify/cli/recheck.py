from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .printing import json_option, print_json, progress

if TYPE_CHECKING:
    from pyverify.certificates import Statement


@click.command("recheck")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
@click.pass_context
def command(ctx: click.Context, file: Path, as_json: bool) -> None:
    """Check a saved certificate with the proved Lean checker.

    The first use builds the checker, which needs Lean but not Mathlib.
    """
    from pyverify.certificates import lean, recheck

    with progress("Checking" if lean.location().exists() else "Building the checker, once"):
        verdict = recheck(file)
    statement = verdict.statement
    if as_json:
        claims = _as_json(statement) if statement else {}
        print_json({"accepted": verdict.accepted, "reason": verdict.reason, **claims})
    else:
        click.echo(_as_text(statement) if statement else f"Rejected: {verdict.reason}.")
    ctx.exit(0 if verdict.accepted else 1)


def _as_json(statement: "Statement") -> dict[str, Any]:
    return {
        name: value.tolist() if hasattr(value, "tolist") else value
        for name, value in vars(statement).items()
    }


def _as_text(statement: "Statement") -> str:
    least, most = float(statement.lam.min()), float(statement.lam.max())
    model = [
        f"λ = {least}" if least == most else f"λ from {least} to {most}",
        "no intercept" if statement.intercept is None else "an intercept",
        *["standardised"] * statement.standardize,
    ]
    return (
        "Accepted by the Lean checker.\n"
        f"  data   {statement.n_rows:,} × {len(statement.coef):,}, "
        f"SHA-256 {statement.data_sha256}\n"
        f"  model  {', '.join(model)}\n"
        f"  bound  {statement.lower} ≤ ‖coef − exact‖ ≤ {statement.upper}\n"
        "Each exact coefficient is in its interval; --json lists them."
    )
