from typing import TYPE_CHECKING

import click

from pyverify.cli.printing import console, json_option, print_json, table

if TYPE_CHECKING:
    from pyverify.claims import Claim


@click.command("claims")
@click.argument("claim_id", metavar="[ID]", required=False)
@json_option
def command(claim_id: str | None, as_json: bool) -> None:
    """List the claims, or show one as Lean states it."""
    from pyverify.claims import all_claims, find_claim

    claims = all_claims() if claim_id is None else (find_claim(claim_id),)
    if as_json:
        print_json([{k: v for k, v in vars(claim).items() if k != "wording"} for claim in claims])
    elif claim_id is not None:
        _print_claim(claims[0])
    else:
        shown = table("claim", "about", "Lean", "SymPy", "laws")
        shown.columns[0].no_wrap = True
        for claim in claims:
            counts = (len(claim.lean), int(bool(claim.derivation)), len(claim.laws))
            proofs, *others = (str(count or "-") for count in counts)
            shown.add_row(claim.id, claim.title, proofs if claim.lean else "not proved", *others)
        console().print(shown)


def _print_claim(claim: "Claim") -> None:
    from pyverify.claims.glossary import symbols_in
    from pyverify.claims.registry import NOT_PROVED
    from pyverify.course.syllabus import topic_of
    from pyverify.proofs import Record
    from pyverify.statements.writing.formulas import written_statement

    out = console()
    out.print(f"{claim.id}: {claim.title}\n", style="bold")
    formulas = [formula for prose in claim.wording if prose for formula in prose.formulas]
    for entry in symbols_in(formulas, [topic_of(claim).id]):
        out.print(f"{entry.symbol}: {entry.meaning}", style="dim")
    out.print(f"\n{claim.statement}\n")
    if claim.formulas:
        out.print("What is false" if claim.is_pitfall else "In formulas", style="bold")
        for source, formula in zip(claim.formulas, claim.parsed_formulas, strict=True):
            out.print("\n".join(line.text for line in written_statement(formula)), soft_wrap=True)
            out.print(f"{source}\n", style="dim", soft_wrap=True)
    record = Record.load()
    if theorems := record.claims.get(claim.id):
        out.print("Lean, as recorded", style="bold")
        for theorem in theorems:
            out.print(f"-- {theorem.module}", style="dim")
            out.print(f"theorem {theorem.statement}\n", soft_wrap=True)
        out.print(f"{record.provenance()}\n")
    if not claim.lean:
        out.print(f"{NOT_PROVED}\n", style="bold")
    if claim.derivation:
        out.print(f"Derivation: pyverify derive {claim.derivation}")
    if claim.laws:
        out.print(f"Laws: {', '.join(claim.laws)}")
