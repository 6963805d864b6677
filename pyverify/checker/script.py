"""Writes a finding as a script that needs only NumPy and the solver."""

import pprint
import textwrap
from typing import Any

import numpy as np

from .causes import Cause
from .connection import Child
from .protocol import encode
from .subject import Subject

THROUGH_COMMAND = """\
import json
import subprocess


def numbers(value):
    if isinstance(value, list):
        return [numbers(entry) for entry in value]
    return float.fromhex(value) if "0x" in str(value) else value


requests = {requests}
output = subprocess.run({command!r}, input=requests, stdout=subprocess.PIPE, text=True).stdout
last = [line for line in output.splitlines() if '"id"' in line][-1]
model = json.loads(last[last.index("{{") :])
assert model["id"] == 1 and "error" not in model, model"""


def _literal(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return repr(np.asarray(value).item())
    dtype = "" if value.dtype == float else f", dtype={value.dtype.name!r}"
    text = pprint.pformat(value.tolist(), width=88, compact=True).replace("inf", "np.inf")
    text = text.replace("nan", "np.nan")
    if "\n" in text:
        return f"np.array(\n{textwrap.indent(text, '    ')}{dtype}\n)"
    return f"np.array({text}{dtype})"


def _comment(text: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.fill(printable, 96, initial_indent="# ", subsequent_indent="# ")


def _python_call(subject: Subject, cause: Cause, later: str) -> str | None:
    about, request = subject.about, cause.example.problem.request()
    code = cause.example.reply.get("code")
    if code is None and about.get("imports"):  # the process did not live to say what it ran
        code = subject.connection.ask({**request, "op": "code"}, subject.timeout).get("code")
    if not (code and about.get("imports")):
        return None
    modified = cause.example.reply.get("modified", ()) if cause.failure.quantity == "inputs" else ()
    names = ("X", "y", "lam", "weights", "intercept", "X_new")
    lines = [
        "import copy\n" * ("copy." in code) + about["imports"],
        f"options = {about['options']}",
        *(f"{name} = {_literal(request[name])}" for name in names if name in code + later),
        *(f"{name}_before = {name}.copy()" for name in modified),
        "",
        code,
    ]
    for name in modified:
        dense = f"{name}.toarray()" if "sparse" in cause.example.labels and name[0] == "X" else name
        lines.append(f"assert np.array_equal({dense}, {name}_before), '{name} was modified'")
    return "\n".join(lines)


def write_script(subject: Subject, cause: Cause, heading: str) -> str | None:
    """None if the solver has no name that a script could import."""
    comparison, reply = cause.failure.comparison, cause.example.reply
    reads = reply.get("reads", {})
    # An error may have come from reading the fit.
    ending = "\n".join(reads.values()) if "error" in reply else ""
    if comparison:
        quantity = "coef" if comparison.quantity == "optimality" else comparison.quantity
        turned = ".T" if quantity == "coef" and subject.by_target else ""
        if comparison.target is not None:
            turned += f".reshape(-1, {cause.example.problem.Y.shape[1]})[:, {comparison.target}]"
        right, allowed = (a.squeeze() for a in (comparison.exact, comparison.allowed))
        ending = (
            f"got = np.array({reads.get(quantity, f'numbers(model[{quantity!r}])')}, dtype=float)"
            f"{turned}.squeeze()\n\n"
            "# From exact rational arithmetic on the numbers above.\n"
            f"exact = {_literal(right)}\nallowed = {_literal(allowed)}\n"
            'print("exact   ", exact)\nprint("returned", got)\n'
            "assert ((np.abs(got - exact) <= allowed) | np.isinf(allowed)).all()"
        )
    if "imports" in subject.about:
        call = _python_call(subject, cause, ending)
    else:
        assert isinstance(subject.connection, Child)
        messages = enumerate((subject.greeting, cause.example.problem.request()))
        requests = "".join(f"{encode({'id': i, **message})}\n" for i, message in messages)
        call = THROUGH_COMMAND.format(requests=repr(requests), command=subject.connection.command)
    return call and f"{_comment(heading)}\nimport numpy as np\n{call}\n{ending}".rstrip() + "\n"
