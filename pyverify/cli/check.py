"""`pyverify check`."""

import contextlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyverify.errors import PyverifyError
from pyverify.output import refuse_overwriting, write_text

from . import printing

if TYPE_CHECKING:
    from pyverify.checker import Finding, Result

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
STYLES = {"holds": "green", "fails": "bold red", "known": "yellow"}
LEAN_SAYS = {
    True: "confirmed that the exact coefficients minimise the objective",
    False: "REJECTED the exact coefficients; please report this as a fault of pyverify",
    None: "can confirm the exact coefficients: add --lean to build its checker once",
}


def _options(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} is not of the form key=JSON")
        try:
            options[key] = json.loads(
                {"True": "true", "False": "false", "None": "null"}.get(text, text)
            )
        except ValueError as error:
            if text.startswith(("[", "{", '"')):
                raise click.BadParameter(f"the value of {key} is not JSON: {error}") from error
            options[key] = text  # the shell has eaten the quotes of a string
    return options


def _confirmed(findings: "tuple[Finding, ...]", lean: bool | None) -> dict[str, bool | None]:
    """Lean's word on each finding that it can speak to; None if its checker is yet to be built."""
    if lean is False or not findings:
        return {}
    from pyverify.certificates.lean import build, is_available, location
    from pyverify.checker.confirmation import confirm, confirmable

    if lean:
        build()
    words = {}
    for finding in filter(confirmable, findings if is_available() else ()):
        with contextlib.suppress(PyverifyError):  # the example is past the checker's limits
            words[finding.id] = confirm(finding) if location().exists() else None
    return words


def _print(result: "Result", remarks: dict[str, list[tuple[str, str]]]) -> None:
    from rich.padding import Padding
    from rich.table import Column, Table
    from rich.text import Text

    console = printing.console()

    def labelled(lines: list[tuple[str, str]]) -> None:
        grid = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
        for label, text in lines:
            grid.add_row(Text(label), Text(text))
        console.print(Padding(grid, (0, 0, 1, 2), expand=False))

    claims = printing.table("claim", "status", "trials", "failures")
    for row in result.claims:
        status = Text(row.status, STYLES[row.status])
        claims.add_row(row.claim, status, str(row.trials), str(row.failures))
    console.print(claims, "")
    for finding in (*result.findings, *result.known):
        title = Text(finding.id, STYLES["known" if finding.reason else "fails"])
        console.print(title, f"({finding.claim}, {finding.kind}): {finding.message}")
        labelled(finding.details() + remarks[finding.id])
    if result.notes:
        console.print("Not findings:")
        labelled([(note.kind, f"{note.subject}: {note.detail}") for note in result.notes])
    console.print(Text(result.summary, STYLES["holds" if result.ok else "fails"]), soft_wrap=True)


@click.command("check")
@click.argument("target", required=False)
@click.option(
    "--set",
    "options",
    multiple=True,
    metavar="KEY=JSON",
    callback=_options,
    help="An option of the solver. λ and the intercept vary unless set.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Repeats a run.")
@click.option("--python", metavar="PATH", help="Run the solver in this Python's environment.")
@click.option("--command", metavar="CMD", help="Check a program that speaks JSON lines instead.")
@click.option("--skip", multiple=True, metavar="REGIMES", help="Regimes to leave out.")
@click.option(
    "--magnitudes", type=float, nargs=2, metavar="LOW HIGH", help="The sizes that it supports."
)
@click.option("--convention", default="", metavar="TERMS", help="What the solver means by λ.")
@click.option("--strict", is_flag=True, help="Demand what a backward-stable method gets.")
@click.option("--accuracy", type=float, help="The relative residual at which the solver stops.")
@click.option("--float32", is_flag=True, help="The solver works in single precision only.")
@click.option("--minimum-norm", is_flag=True, help="It promises the least-norm answer at λ = 0.")
@click.option("--penalty", metavar="NAME", help="The name of its λ, or none for least squares.")
@click.option("--known", type=FILE, help='Accepted findings, in TOML: "id" = "reason".')
@click.option("--timeout", default=10.0, show_default=True, help="Seconds until a fit is a hang.")
@click.option("--save", type=FOLDER, help="Write each finding there as a stand-alone script.")
@click.option("--html", type=FILE, help="Write the findings and a chart of digits as a page.")
@click.option(
    "--lean/--no-lean",
    default=None,
    help="Have Lean confirm exact answers [default: if its checker is built].",
)
@printing.json_option
def command(
    target: str | None,
    skip: tuple[str, ...],
    save: Path | None,
    html: Path | None,
    lean: bool | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Search for inputs on which a solver is wrong.

    TARGET is module:name or file.py:name: a scikit-learn-style class or instance, or a function
    f(X, y, lam) that returns the coefficients or (coef, intercept).
    """
    from pyverify.checker import check

    if html:
        sources = ((target or "").rpartition(":")[0], settings["known"])
        refuse_overwriting(html, map(Path, filter(None, sources)))
    with printing.progress("Starting the solver") as advance:
        regimes = [name for names in skip for name in names.split(",")]
        result = check(target, skip=regimes, progress=advance, **settings)
    findings = (*result.findings, *result.known)
    confirmed = _confirmed(findings, lean)
    remarks: dict[str, list[tuple[str, str]]] = {finding.id: [] for finding in findings}
    for finding in findings:
        if finding.id in confirmed:
            remarks[finding.id].append(("Lean", LEAN_SAYS[confirmed[finding.id]]))
        if save:
            remarks[finding.id].append(("script", str(finding.save(save))))
    if html:
        from pyverify.report import check_page

        write_text(html, check_page(result))
    if as_json:
        report = result.to_json()
        for entry in (*report["findings"], *report["known"]):
            entry["confirmed_by_lean"] = confirmed.get(entry["id"])
        printing.print_json(report)
    else:
        _print(result, remarks)
    raise SystemExit(0 if result.ok else 1)
