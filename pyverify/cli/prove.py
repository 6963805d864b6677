from pathlib import Path

import click

from pyverify.cli.printing import progress
from pyverify.errors import MissingToolError


@click.command("prove")
@click.option(
    "--mathlib",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A Mathlib that is already built. Saved for later runs.",
)
def command(mathlib: Path | None) -> None:
    """Check the Lean proofs and refresh the proof record.

    Builds the theory, audits the axioms of every declaration and replays it with leanchecker.
    Needs a checkout of the project, Lean and Mathlib.
    """
    from pyverify.claims import theorems_by_claim
    from pyverify.proofs import LeanProject, ProofError, prove
    from pyverify.proofs.libraries import remember_mathlib

    project = LeanProject.beside_package() or LeanProject.at(Path.cwd())
    if project is None:
        raise MissingToolError(
            "the Lean sources are missing: run this in a checkout that has Lean and Mathlib"
        )
    if mathlib:
        click.echo(f"Saved the setting in {remember_mathlib(project.root, mathlib)}", err=True)
    try:
        with progress() as advance:
            record = prove(project, theorems_by_claim(), advance)
    except ProofError as error:
        raise click.ClickException(f"not proved, so the record is unchanged.\n{error}") from error
    theorems = {theorem.name for claim in record.claims.values() for theorem in claim}
    click.echo(
        f"Proved {len(record.claims)} claims by {len(theorems)} theorems. All "
        f"{record.declarations_audited} declarations rest on Lean's standard axioms alone.\n"
        f"{record.provenance()}\nWrote {project.record_path}"
    )
