"""`pyverify check`."""

import contextlib
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyverify.errors import InputError, PyverifyError
from pyverify.output import refuse_overwriting, write_text

from . import printing

if TYPE_CHECKING:
    from pyverify.checker import Finding, Result
    from pyverify.files import Dataset

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
STYLES = {"holds": "green", "fails": "bold red", "known": "yellow"}
VERDICTS = {"passed": (0, "green"), "failed": (1, "bold red"), "not judged": (2, "yellow")}
INTERRUPTED = 130
SECONDS_BETWEEN_LINES = 5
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


def _table(path: Path | None, column: str | None, **roles: Any) -> "Dataset | None":
    if (path is None) != (column is None):
        raise InputError("--data FILE and --target COL go together")
    if path is None or column is None:
        return None
    from pyverify.files import Dataset, Roles, open_table

    table = Dataset(open_table(path, column), Roles(column, **roles))
    for note in table.notes:
        printing.console(stderr=True).print(note)
    return table


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; in a log, a line every few seconds."""
    errors, last = printing.console(stderr=True), time.monotonic()

    def log(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            errors.print(f"{stage}: {done} of {total}" if total else stage)

    with printing.progress("Starting the solver") as advance:
        yield advance if errors.is_terminal else log


def _print(result: "Result", remarks: "dict[Finding, list[tuple[str, str]]]") -> None:
    from rich.padding import Padding
    from rich.table import Column, Table
    from rich.text import Text

    console = printing.console()

    def labelled(lines: list[tuple[str, str]]) -> None:
        grid = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
        for label, text in lines:
            grid.add_row(Text(label), Text(text))
        console.print(Padding(grid, (0, 0, 1, 2), expand=False))

    console.print(f"Model: {result.model}. It minimises {result.objective}.\n", soft_wrap=True)
    claims = printing.table("claim", "status", "trials", "failures")
    for row in result.claims:
        status = Text(row.status, STYLES[row.status])
        claims.add_row(row.claim, status, str(row.trials), str(row.failures))
    console.print(claims, "")
    for finding in (*result.findings, *result.known):
        title = Text(finding.id, STYLES["fails" if finding in result.failing else "known"])
        about = f"({finding.severity}, {finding.kind}, {finding.claim}): {finding.message}"
        console.print(title, about, soft_wrap=True)
        labelled(finding.details() + remarks[finding])
    if result.notes:
        console.print("Not findings:")
        labelled([(note.kind, f"{note.subject}: {note.detail}") for note in result.notes])
    console.print(Text(result.summary, VERDICTS[result.verdict][1]), soft_wrap=True)


def _annotations(result: "Result", target: str | None) -> Iterator[str]:
    """GitHub's workflow commands, one for each finding that nobody has accepted."""
    from pyverify.checker.script import relative_path

    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in text)

    source = (target or "").rpartition(":")[0]
    root = Path(os.environ.get("GITHUB_WORKSPACE", "."))
    place = f"file={escaped(relative_path(source, root), ':,')}," if source.endswith(".py") else ""
    for finding in result.findings:
        level = "error" if finding in result.failing else "warning"
        title = escaped(f"pyverify: {finding.id} ({finding.severity})", ":,")
        yield f"::{level} {place}title={title}::{escaped(str(finding))}"
    if result.verdict == "not judged":
        yield f"::error {place}title=pyverify%3A not judged::{escaped(result.summary)}"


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
@click.option("--model", metavar="NAME", help="What it solves: ridge, lasso, least-squares, ...")
@click.option("--seed", type=int, default=0, show_default=True, help="Repeats a run.")
@click.option("--python", metavar="PATH", help="Run the solver in this Python's environment.")
@click.option("--command", metavar="CMD", help="Check a program that speaks JSON lines instead.")
@click.option("--skip", multiple=True, metavar="REGIMES", help="Regimes to leave out.")
@click.option("--require", multiple=True, metavar="WHAT", help="What the solver must support.")
@click.option(
    "--magnitudes", type=float, nargs=2, metavar="LOW HIGH", help="The sizes that it supports."
)
@click.option("--convention", default="", metavar="TERMS", help="What the solver means by λ.")
@click.option("--strict", is_flag=True, help="Demand what a backward-stable method gets.")
@click.option("--accuracy", type=float, help="The relative residual at which the solver stops.")
@click.option("--float32", is_flag=True, help="The solver works in single precision only.")
@click.option("--minimum-norm", is_flag=True, help="It promises the least-norm answer at λ = 0.")
@click.option("--penalty", metavar="NAME", help="The name of its λ, or none for least squares.")
@click.option("--data", type=FILE, help="A table of your own, to try as well.")
@click.option("--target", "column", metavar="COL", help="The column of --data to predict.")
@click.option("--ignore", multiple=True, metavar="COL,COL", help="Its columns to leave out.")
@click.option("--encode", multiple=True, metavar="COL,COL", help="Its columns of categories.")
@click.option("--drop-missing", is_flag=True, help="Leave out its rows with a missing value.")
@click.option(
    "--fail-on",
    type=click.Choice(["low", "medium", "high", "critical"]),
    default="low",
    show_default=True,
    help="The least severity that fails the run.",
)
@click.option("--known", type=FILE, help='Accepted findings, in TOML: "id" = "reason".')
@click.option("--baseline", type=FILE, help="Fail only on what is new, worse or lost since then.")
@click.option("--save-baseline", type=FILE, help="Write the capabilities and findings there.")
@click.option("--database", type=FOLDER, help="Keep failing inputs there, and try them first.")
@click.option("--timeout", default=10.0, show_default=True, help="Seconds until a fit is a hang.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop then, and report so far.")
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
    data: Path | None,
    column: str | None,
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
    from pyverify.checker.results import Interrupted

    inputs = [Path(p) for p in ((target or "").rpartition(":")[0], settings["known"], data) if p]
    if settings["save_baseline"]:
        refuse_overwriting(settings["save_baseline"], inputs)
    if html:
        refuse_overwriting(html, [*inputs, *filter(None, [settings["baseline"]])])
    roles = {name: settings.pop(name) for name in ("ignore", "encode", "drop_missing")}
    table, interrupted = _table(data, column, **roles), False
    try:
        with _progress() as advance:
            result = check(target, data=table, progress=advance, **settings)
    except Interrupted as stop:
        result, interrupted = stop.result, True
    findings = (*result.findings, *result.known)
    confirmed = _confirmed(findings, False if interrupted else lean)
    remarks: dict[Finding, list[tuple[str, str]]] = {finding: [] for finding in findings}
    for finding in findings:
        if finding.id in confirmed:
            remarks[finding].append(("Lean", LEAN_SAYS[confirmed[finding.id]]))
        if save and finding.script:
            remarks[finding].append(("script", str(finding.save(save))))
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
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in _annotations(result, target):
            click.echo(printing.printable(line), err=as_json)
    raise SystemExit(INTERRUPTED if interrupted else VERDICTS[result.verdict][0])
