"""`pyverify decide`"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyverify.cli.derive import chosen_format, format_options
from pyverify.cli.printing import console, json_option, print_json, printable, progress, table
from pyverify.errors import InputError
from pyverify.output import refuse_overwriting, write_text

if TYPE_CHECKING:
    from pyverify.statements import Decision

_LeanFields = dict[str, str | None]

_NO_LEAN: _LeanFields = {"lean": None, "lean_reason": None}
_EXIT_STATUS = {"true": 0, "false": 1, "open": 2}
_FILE = click.Path(dir_okay=False, path_type=Path)


# A statement can start with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("statement", required=False)
@click.option("--given", multiple=True, metavar="HYPOTHESIS", help="Suppose this. Can be repeated.")
@click.option("--file", "sheet", type=_FILE, help="Decide each line of this file instead.")
@click.option("--lean", type=_FILE, help="Write a Lean theorem to this file, and have it checked.")
@format_options
@json_option
def command(
    statement: str | None,
    given: tuple[str, ...],
    sheet: Path | None,
    lean: Path | None,
    form: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Decide whether a formula holds for all n, p and values.

    \b
      pyverify decide 'inv(A) @ X.T == X.T @ inv(K + lam*I)'
      pyverify decide 'beta_hat == X.T @ y / (1 + lam)' --given 'X.T @ X == I'

    \b
    symbols     X (n × p); y, u (n); beta, v, w (p); lam, mu, sigma, tau > 0; c; n, p
    shorthands  I, A, K, H, beta_hat; A(mu), H(mu), beta_hat(mu)
    operators   @ + - * / ** .T [0]; == != < <= > >=; and
    functions   inv trace det rank norm sqrt abs min max outer diff grad E cov

    Exit status: 0 true, with a derivation; 1 false, with a counterexample; 2 open, or not read.
    """
    if (statement is None) == (sheet is None):
        raise click.UsageError("give one statement in quotes, or --file")
    if lean and out and lean.resolve() == out.resolve():
        raise click.UsageError("--lean and --out need different files")
    if sheet is not None:
        if form or out:
            raise click.UsageError("--format and --out are for one statement, not for --file")
        raise SystemExit(_decide_sheet(sheet, given, lean, as_json))
    from pyverify.statements import decide

    chosen = chosen_format(form, out)
    decision = decide(statement or "", given)
    document = getattr(decision.derivation, chosen)() if decision.derivation else None
    if out and document:
        write_text(out, document)
    elif out:
        click.echo(f"{out} was not written, as there is no derivation", err=True)
    in_lean = _write_lean(lean, {"statement": decision}).get("statement", _NO_LEAN)
    if as_json:
        print_json(decision.as_json() | in_lean)
    elif document and out:
        click.echo(f"true: the derivation is in {out}")
    else:
        click.echo(
            (document if document and chosen != "text" else f"{decision}\n").encode(), nl=False
        )
    if lean and not as_json:
        reason = in_lean["lean_reason"]
        outcome = f"is unchecked: {reason}" if reason else "was checked by Lean, axioms and all"
        click.echo(f"{lean} {outcome}", err=True)
    raise SystemExit(_EXIT_STATUS[decision.verdict])


def _write_lean(path: Path | None, decisions: Mapping[str, "Decision"]) -> dict[str, _LeanFields]:
    """What became of each theorem, as the fields of `--json`."""
    if path is None:
        return {}
    from pyverify.statements.lean.files import lean_file

    with progress("Writing and checking the Lean proofs"):
        source, unchecked = lean_file(decisions)
    write_text(path, source)
    return {
        name: {
            "lean": "unchecked" if name in unchecked else "checked",
            "lean_reason": unchecked.get(name),
        }
        for name in decisions
    }


def _decide_sheet(sheet: Path, given: Sequence[str], lean: Path | None, as_json: bool) -> int:
    from pyverify.statements import decide
    from pyverify.statements.sheet import read_sheet

    entries, rows, decisions = read_sheet(sheet), [], {}
    if lean:
        refuse_overwriting(lean, [sheet])
    with progress() as advance:
        for done, (line, statement, own) in enumerate(entries):
            advance(f"line {line}", done, len(entries))
            try:
                decisions[f"line_{line}"] = decision = decide(statement, [*given, *own])
                row = decision.as_json()
            except InputError as error:
                row = {"statement": statement, "given": [*given, *own], "verdict": "open"}
                row |= {"summary": f"not read: {error}", "counterexample": None}
            rows.append({"line": line, **row})
    in_lean = _write_lean(lean, decisions)
    for row in rows:
        row |= in_lean.get(f"line_{row['line']}", _NO_LEAN)
    counts = Counter(row["verdict"] for row in rows)
    if as_json:
        print_json(rows)
    else:
        shown = table("line", "verdict", "statement", "why")
        for row, entry in zip(rows, entries, strict=True):
            text = printable(" given ".join([entry.statement, *entry.given]))
            shown.add_row(
                str(entry.line), str(row["verdict"]), text, str(row["summary"]).partition("\n")[0]
            )
        console().print(shown)
        click.echo(", ".join(f"{counts[verdict]} {verdict}" for verdict in _EXIT_STATUS))
        if lean:
            _print_lean_summary(lean, rows)
    return 1 if counts["false"] else 2 if counts["open"] else 0


def _print_lean_summary(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    checked = sum(row["lean"] == "checked" for row in rows)
    click.echo(f"Lean checked {checked} of {len(rows)} lines, in {path}")
    for reason in dict.fromkeys(row["lean_reason"] for row in rows if row["lean_reason"]):
        lines = ", ".join(str(row["line"]) for row in rows if row["lean_reason"] == reason)
        click.echo(f"unchecked ({lines}): {reason}")
