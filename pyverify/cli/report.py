"""`pyverify report`"""

from pathlib import Path

import click

from pyverify.cli.printing import progress


@click.command("report")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder to write into. Other files in it are left alone.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds the property tests.")
@click.pass_context
def command(context: click.Context, out: Path, seed: int) -> None:
    """Verify every claim and write the results as a site that works offline.

    The site is written even if a claim does not hold; the exit status is then 1.
    """
    from pyverify.claims import all_claims, verify
    from pyverify.report import require_free, write_site

    require_free(out, all_claims())
    with progress() as advance:
        result = verify(seed=seed, progress=lambda step, done: advance(step, 0.75 * done))
        advance("Drawing the pages", 0.75)
        index = write_site(result, out)
    click.echo(f"{result.summary} Proofs: {result.proofs.status}.")
    click.echo(f"Open {click.format_filename(index)}")
    context.exit(0 if result.ok else 1)
