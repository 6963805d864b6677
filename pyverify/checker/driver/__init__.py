"""The solver's side of the protocol: fits what it is sent, and says what happened.

This package also runs in the solver's own environment, so it needs only NumPy and Python 3.8,
and imports nothing from the rest of pyverify.
"""

from __future__ import annotations

import copy
import dis
import json
import os
import re
import sys
import traceback
import warnings
from concurrent.futures import Future
from typing import Any

import numpy as np

from .adapters import adapter_for
from .calls import CONTAINERS
from .targets import load

ACCURACY_WARNING = re.compile(
    r"accura|conditio|converg|collinear|digits|linalg|numeric|precis|\brank|reliab|singular"
    r"|stab[il]|toleran|iterat",
    re.IGNORECASE,
)
REFUSALS = (ValueError, TypeError, NotImplementedError, FloatingPointError, OverflowError)
INPUTS = ("X", "y", "weights", "lam", "X_new")


def _values(argument: Any) -> Any:
    return np.array(argument.toarray() if hasattr(argument, "toarray") else argument)


def _blame(error: BaseException) -> str:
    """Whether the solver refused the input, NumPy or SciPy broke down on it, or neither."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    assert last
    frame = last.tb_frame
    if isinstance(error, np.linalg.LinAlgError) and "linalg" in frame.f_code.co_filename:
        return "breakdown"
    code = frame.f_code
    raised = (
        ".pyx" in code.co_filename or dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    )
    meant = (
        isinstance(error, REFUSALS)
        or type(error).__module__ != "builtins"
        or ACCURACY_WARNING.search(str(error))
    )
    if not (raised and meant):
        return "crash"
    library = frame.f_globals.get("__name__", "").split(".")[0]
    return "breakdown" if library in ("numpy", "scipy") else "refused"


class Driver:
    """Answers requests by running a few lines of Python, the same that a saved finding shows."""

    def __init__(self, target: Any) -> None:
        self._loaded: Future[Any] = Future()
        try:
            self._loaded.set_result(load(target))
        except (Exception, SystemExit) as error:
            self._loaded.set_exception(error)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["op"] == "fit":
            return self._fit(request)
        if request["op"] == "code":
            return {"code": self._code(request)}
        try:
            solver, origin = self._loaded.result()
            self.adapter = adapter_for(solver, request["options"], request["penalty"])
        except (Exception, SystemExit) as error:
            return {"error": f"{type(error).__name__}: {error}"}
        return {**origin, **self.adapter.describe()}

    def _code(self, request: dict[str, Any]) -> str:
        earlier, forms = self.adapter.prepare(request), CONTAINERS[request["container"]]
        return "\n".join([*earlier, *forms, *self.adapter.fit(request)])

    def _fit(self, request: dict[str, Any]) -> dict[str, Any]:
        adapter = self.adapter
        names = {
            "np": np,
            "copy": copy,
            "solver": adapter.solver,
            "options": copy.deepcopy(adapter.options),
            "intercept": request["intercept"],
            "lam": np.array(request["lam"]) if np.ndim(request["lam"]) else request["lam"],
        }
        for name, dtype in request["dtypes"].items():
            names[name] = (
                None if request[name] is None else np.array(request[name], dtype, order="C")
            )
        before = {name: _values(names[name]) for name in INPUTS}
        reply: dict[str, Any] = {"code": self._code(request)}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                exec(reply["code"], names)
                reply["reads"] = adapter.reads(names["model"], request)
                for quantity, expression in reply["reads"].items():
                    value = eval(expression, names)
                    if value is not None:
                        reply[quantity] = np.array(value, dtype=float)
                reply.update(adapter.kernel(), **adapter.remarks(names["model"], request))
            except (Exception, SystemExit) as error:
                message = traceback.format_exception_only(type(error), error)[-1].strip()
                reply.update(error=message, blame=_blame(error))
        if not adapter.may_overwrite:
            changed = (n for n in INPUTS if not np.array_equal(before[n], _values(names[n])))
            reply["modified"] = list(changed)
        for warning in caught:
            text = f"{warning.category.__name__}: {warning.message}"
            notice = issubclass(warning.category, (DeprecationWarning, FutureWarning))
            if ACCURACY_WARNING.search(text) and not notice:
                reply["warning"] = text
        return reply


def serve(target: str) -> None:
    """Speak JSON lines on private copies of the standard streams, out of the solver's reach."""
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.argv[1:] = []
    driver = Driver(target)
    for line in requests:
        request = json.loads(line)
        np.random.seed(0)  # noqa: NPY002 - so that a solver which draws from it repeats its run
        reply = {"id": request["id"], **driver.answer(request)}
        print(json.dumps(reply, default=lambda array: array.tolist()), file=replies, flush=True)
