"""Writes a finding as a script that needs only NumPy and the solver."""

import os
import pprint
import re
import shutil
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .protocol import Message, as_text, encode
from .solver import Solver
from .trials import Failure, Trial

THROUGH_COMMAND = """\
def numbers(value):
    if isinstance(value, list):
        return [numbers(entry) for entry in value]
    return float.fromhex(value) if "0x" in str(value) else value


requests = {requests!r}
run = subprocess.run(command, cwd=folder, input=requests, stdout=subprocess.PIPE, text=True)
last = [line for line in run.stdout.splitlines() if '"id"' in line][-1]
model = json.loads(last[last.index("{{") :])
assert model["id"] == 1 and "error" not in model, model"""
DENSE = 'def dense(a):\n    return np.array(a.toarray() if hasattr(a, "toarray") else a)\n'
COMPARISON = """\
got = np.array({output}, dtype=float){turned}.squeeze()

# From exact arithmetic on the numbers above.
exact = {exact}
allowed = {allowed}
np.set_printoptions(floatmode="unique")
print("exact   ", exact)
print("returned", got)
assert ((np.abs(got - exact) <= allowed) | np.isinf(allowed)).all()"""


def relative_path(target: str | Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(target, start)).as_posix()
    except ValueError:  # it is on another of Windows' drives
        return Path(target).name


@dataclass(frozen=True)
class Script:
    """It names the solver's files relative to its own place, so it can be passed on."""

    source: tuple[str, ...]  # as in the solver's description
    command: tuple[str, ...]  # or else the program that speaks the protocol
    folder: Path  # in which the check ran
    body: str

    def text(self, heading: str, place: Path | None = None) -> str:
        """For a script saved in the folder `place`; without one, to be run from `folder`."""

        def path(target: str | Path) -> str:
            relative = relative_path(target, (place or self.folder).resolve())
            return (
                f"Path(__file__).resolve().parent / {relative!r}"
                if place
                else f"Path({relative!r})"
            )

        if self.command:
            imports = ["import json", "import subprocess", "import sys", "from pathlib import Path"]
            words = ", ".join(map(self._word, self.command))
            loading = f"folder = {path(self.folder)}\ncommand = [{words}]"
        elif self.source[0].endswith(".py"):
            head, dot, rest = self.source[1].partition(".")
            imports = ["import runpy", "import sys", "from pathlib import Path"]
            loading = (
                f"file = {path(self.source[0])}\nsys.path.insert(0, str(file.parent))\n"
                f"solver = runpy.run_path(str(file))[{head!r}]{dot}{rest}{self.source[2]}"
            )
        else:
            module, name, arguments = self.source
            imports = [f"from {module} import {name.partition('.')[0]}"]
            loading = f"solver = {name}{arguments}"
        if "\ndef " in self.body:  # the annotations of the quoted functions are never evaluated
            imports.insert(0, "from __future__ import annotations\n")
        comment = textwrap.fill(as_text(heading), 96, initial_indent="# ", subsequent_indent="# ")
        return "\n".join([comment, *imports, "import numpy as np\n", loading, self.body, ""])

    def _word(self, word: str) -> str:
        if word == sys.executable:
            return "sys.executable"
        path = Path(word)
        if not path.is_absolute():
            return repr(word)
        if shutil.which(path.name) == word:
            return repr(path.name)
        return repr(f"./{relative_path(word, self.folder)}")


def _literal(value: object) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    dtype = "" if value.dtype == float else f", dtype={value.dtype.name!r}"
    text = pprint.pformat(value.tolist(), width=88, compact=True)
    text = re.sub(r"inf|nan", r"np.\g<0>", text)
    if "\n" in text:
        return f"np.array(\n{textwrap.indent(text, '    ')}{dtype}\n)"
    return f"np.array({text}{dtype})"


def _ending(solver: Solver, trial: Trial, failure: Failure, outputs: Message) -> str:
    comparison = failure.comparison
    if comparison is None:
        # An error may have come from reading the fit.
        return "\n".join(outputs.values()) if trial.reply.error else ""
    turned = ".T" if comparison.output == "coef" and solver.by_target else ""
    if comparison.target is not None:
        turned += f".reshape(-1, {trial.problem.Y.shape[1]})[:, {comparison.target}]"
    exact, allowed = (_literal(a.squeeze()) for a in (comparison.exact, comparison.allowed))
    output = outputs.get(comparison.output, f"model[{comparison.output!r}]")
    output = f"numbers({output})" if solver.settings.command else output
    return COMPARISON.format(output=output, turned=turned, exact=exact, allowed=allowed)


def _python_body(solver: Solver, trial: Trial, failure: Failure) -> str | None:
    request = trial.problem.request()
    asked = {**request, "op": "code", "run": not trial.reply.fatal}
    code = solver.connection.ask(asked, solver.settings.timeout)
    if "fit" not in code:
        return None
    modified = trial.reply.modified if failure.quantity == "inputs" else ()
    lines = [
        *code["before"],
        *(f"{name}_before = dense({name})" for name in modified),
        *code["fit"],
    ]
    lines += [
        f"assert np.array_equal(dense({n}), {n}_before), '{n} was modified'" for n in modified
    ]
    lines.append(_ending(solver, trial, failure, code["outputs"]))
    helpers = code["helpers"] + [DENSE] * bool(modified)
    used = set(re.findall(r"\w+", "\n".join(lines)))
    names = [name for name in (*request["dtypes"], "lam", "intercept") if name in used]
    inputs = "\n".join(f"{name} = {_literal(request[name])}" for name in names)
    return "\n".join([inputs, *(f"\n\n{helper}" for helper in helpers), "", *lines]).rstrip()


def write_script(solver: Solver, trial: Trial, failure: Failure) -> Script | None:
    """None if the solver has no name that a script could import."""
    source, command = solver.description.source, solver.settings.command
    if command:
        messages = enumerate((solver.settings.greeting, trial.problem.request()))
        requests = "".join(f"{encode({'id': i, **message})}\n" for i, message in messages)
        call = THROUGH_COMMAND.format(requests=requests)
        body = f"\n\n{call}\n{_ending(solver, trial, failure, {})}"
        return Script((), command, Path.cwd(), body.rstrip())
    python = _python_body(solver, trial, failure) if source else None
    return Script(source, (), Path.cwd(), python) if python else None
