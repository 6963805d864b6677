from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from pyverify.cli.printing import console, json_option, print_json, progress, table

if TYPE_CHECKING:
    from pyverify.claims import ClaimStatus, Verification

STYLES = {
    "recorded": "cyan",
    "stale": "bold red",
    "failed": "bold red",
    "-": "dim",
    "not proved": "yellow",
}


@click.command("verify")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds the property tests.")
@json_option
@click.pass_context
def command(context: click.Context, seed: int, as_json: bool) -> None:
    """Run every proof, derivation and property.

    Proofs show as `proved` if Lean checked them in this run, which needs Mathlib, and otherwise
    as `recorded`. A claim with no Lean theorem shows as `not proved`.
    """
    from pyverify.claims import verify

    with progress() as advance:
        result = verify(seed=seed, progress=advance)
    if as_json:
        print_json({"ok": result.ok, "claims": list(map(_fields, result.verdicts))})
    else:
        _print(result)
    context.exit(0 if result.ok else 1)


def _fields(verdict: "ClaimStatus") -> dict[str, object]:
    return {
        "id": verdict.claim.id,
        "ok": verdict.ok,
        "proof": verdict.proof,
        "derivation": verdict.derivation,
        "laws": list(map(asdict, verdict.laws)),
        "failures": verdict.failures,
    }


def _laws_cell(verdict: "ClaimStatus") -> str | None:
    if any(law.failure for law in verdict.laws):
        return "failed"
    return f"held on {sum(law.examples for law in verdict.laws)} inputs" if verdict.laws else None


def _print(result: "Verification") -> None:
    from rich.text import Text

    shown = table("claim", "Lean", "SymPy", "Hypothesis")
    for verdict in result.verdicts:
        cells = verdict.proof or "not proved", verdict.derivation or "-", _laws_cell(verdict) or "-"
        shown.add_row(verdict.claim.id, *(Text(c, STYLES.get(c, "green")) for c in cells))
    out = console()
    out.print(shown, "")
    for verdict in result.verdicts:
        for failure in verdict.failures:
            out.print(f"{verdict.claim.id}: {failure}\n", soft_wrap=True)
    for sentence in _what_was_done(result):
        out.print(sentence)
    out.print(result.summary, style="bold")
    if result.ok:
        out.print("To read one, run `pyverify derive closed-form`; for all, `pyverify report`.")


def _what_was_done(result: "Verification") -> Iterator[str]:
    claims = result.verdicts
    recorded = sum(claim.proof == "recorded" for claim in claims)
    if result.proofs.status == "recorded":
        yield (
            "Lean did not run here; `pyverify prove` says what it needs. "
            f"An earlier run checked the proofs of {recorded} claims, which have not changed since."
        )
    else:
        yield result.proofs.explanation
    derived = sum(claim.derivation == "derived" for claim in claims)
    yield f"SymPy confirmed each formula in the derivations of {derived} claims."
    tested = sum(bool(claim.laws) for claim in claims)
    inputs = sum(law.examples for claim in claims for law in claim.laws)
    yield f"Hypothesis tested {tested} claims on the built-in solvers, with {inputs:,} inputs."
