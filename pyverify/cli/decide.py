"""`pyverify decide`"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from pyverify.cli.derive import chosen_format, format_options
from pyverify.cli.printing import console, json_option, print_json, printable, progress, table
from pyverify.errors import InputError
from pyverify.output import write_text

_EXIT_STATUS = {"true": 0, "false": 1, "open": 2}
_FILE = click.Path(dir_okay=False, path_type=Path)


# A statement can start with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("statement", required=False)
@click.option("--given", multiple=True, metavar="HYPOTHESIS", help="Suppose this. Can be repeated.")
@click.option("--file", "sheet", type=_FILE, help="Decide each line of this file instead.")
@format_options
@json_option
def command(
    statement: str | None,
    given: tuple[str, ...],
    sheet: Path | None,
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
    if sheet is not None:
        if form or out:
            raise click.UsageError("--format and --out are for one statement, not for --file")
        raise SystemExit(_decide_sheet(sheet, given, as_json))
    from pyverify.statements import decide

    chosen = chosen_format(form, out)
    decision = decide(statement or "", given)
    document = getattr(decision.derivation, chosen)() if decision.derivation else None
    if out and document:
        write_text(out, document)
    elif out:
        click.echo(f"{out} was not written, as there is no derivation", err=True)
    if as_json:
        print_json(decision.as_json() | {"lean": None})
    elif document and out:
        click.echo(f"true: the derivation is in {out}")
    else:
        click.echo(
            (document if document and chosen != "text" else f"{decision}\n").encode(), nl=False
        )
    raise SystemExit(_EXIT_STATUS[decision.verdict])


def _decide_sheet(sheet: Path, given: Sequence[str], as_json: bool) -> int:
    from pyverify.statements import decide
    from pyverify.statements.sheet import read_sheet

    entries, rows = read_sheet(sheet), []
    with progress() as advance:
        for done, (line, statement, own) in enumerate(entries):
            advance(f"line {line}", done, len(entries))
            try:
                row = decide(statement, [*given, *own]).as_json()
            except InputError as error:
                row = {"statement": statement, "given": [*given, *own], "verdict": "open"}
                row |= {"summary": f"not read: {error}", "counterexample": None}
            rows.append({"line": line, **row, "lean": None})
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
    return 1 if counts["false"] else 2 if counts["open"] else 0
