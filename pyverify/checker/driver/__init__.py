"""The solver's side of the protocol: fits what it is sent, and says what happened.

This package also runs in the solver's own environment, so it needs only NumPy and Python 3.8,
and imports nothing from the rest of pyverify.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
import traceback
import warnings
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

import numpy as np

from .adapter import Message
from .expressions import Variables, definitions, evaluate, run
from .libraries import adapter_for
from .targets import load

ABOUT_ACCURACY = re.compile(
    r"accura|conditio|converg|collinear|digits|linalg|numeric|precis|\brank|reliab|singular"
    r"|stab[il]|toleran|iterat",
    re.IGNORECASE,
)
REFUSALS = (ValueError, TypeError, NotImplementedError, FloatingPointError, OverflowError)
SLIPS = (AttributeError, NameError, LookupError, ImportError)
INPUTS = ("X", "y", "weights", "lam", "X_new")


def _values(argument: Any) -> Any:
    return np.array(argument.toarray() if hasattr(argument, "toarray") else argument)


def _inputs(variables: Variables) -> Variables:
    return {name: _values(variables[name]) for name in INPUTS}


def _blame(error: BaseException) -> str:
    """Whether the solver refused the input, NumPy or SciPy broke down on it, or neither."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    place = traceback.extract_tb(error.__traceback__, limit=-1)[0]
    if isinstance(error, np.linalg.LinAlgError) and "linalg" in place.filename:
        return "breakdown"
    # Where there is no source to read, as in compiled code, the error's type has to tell.
    raised = ".pyx" in place.filename or not place.line or re.search(r"\braise\b", place.line)
    meant = isinstance(error, REFUSALS) or (
        not isinstance(error, SLIPS)
        and (type(error).__module__ != "builtins" or ABOUT_ACCURACY.search(str(error)))
    )
    if not (raised and meant):
        return "crash"
    library = frame.f_globals.get("__name__", "").split(".")[0]
    return "breakdown" if library in ("numpy", "scipy") else "refused"


def _plain(value: Any) -> Any:
    """As JSON can carry it: numbers in an array of floats, and anything strange as its type."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        return [_plain(entry) for entry in value]
    try:
        return np.array(_values(value), dtype=float)
    except (TypeError, ValueError):
        return f"a {type(value).__name__}"


class Driver:
    def __init__(self, target: object) -> None:
        self._loaded: Future[tuple[object, Message]] = Future()
        try:
            self._loaded.set_result(load(target))
        except (Exception, SystemExit) as error:
            self._loaded.set_exception(error)

    def answer(self, request: Message) -> Message:
        if request["op"] == "fit":
            return self._fit(request)
        if request["op"] == "code":
            return self._code(request)
        try:
            solver, origin = self._loaded.result()
            choices = request["options"], request["penalty"], request.get("model")
            self.adapter = adapter_for(solver, *choices)
            return {**origin, **self.adapter.describe()}
        except (Exception, SystemExit) as error:
            # The adapters explain their refusals in whole sentences, as ValueErrors.
            kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
            return {"error": f"{kind}{error}"}

    def _variables(self, request: Message) -> Variables:
        lam = np.array(request["lam"]) if np.ndim(request["lam"]) else request["lam"]
        variables = {"solver": self.adapter.solver, "intercept": request["intercept"], "lam": lam}
        for name, dtype in request["dtypes"].items():
            values = request[name]
            variables[name] = None if values is None else np.array(values, dtype, order="C")
        return variables

    def _fit(self, request: Message) -> Message:
        adapter, variables = self.adapter, self._variables(request)
        reply: Message = {}
        before: Variables = {}

        def note(message: object, category: type, *_: object, **__: object) -> None:
            text = f"{category.__name__}: {message}"
            notice = issubclass(category, (DeprecationWarning, FutureWarning))
            if ABOUT_ACCURACY.search(text) and not notice:
                reply["warning"] = text

        with warnings.catch_warnings():
            warnings.simplefilter("always")
            warnings.showwarning = note
            try:
                # An earlier fit may change the inputs too; a container may stand for other values.
                at_first = _inputs(variables) if request["refit"] else {}
                run(adapter.prepare(request), variables)
                before = at_first or _inputs(variables)
                if request.get("labels"):  # y has become the labels by now
                    before["y"] = _values(variables["y"])
                run(adapter.fit(request), variables)
                fitted = variables["model"]
                entries = {**adapter.objective(fitted, request), **adapter.remarks(fitted, request)}
                for name, expression in adapter.outputs(fitted, request).items():
                    entries[name] = evaluate(expression, variables)
                reply.update(_plain({k: v for k, v in entries.items() if v is not None}))
            except (Exception, SystemExit) as error:
                message = traceback.format_exception_only(type(error), error)[-1].strip()
                reply.update(error=message, blame=_blame(error))
        if not adapter.may_overwrite:
            changed = (n for n in before if not np.array_equal(before[n], _values(variables[n])))
            reply["modified"] = list(changed)
        return reply

    def _code(self, request: Message) -> Message:
        """The source of a fit. What it exposes is known only if it is safe to run."""
        before, fit = self.adapter.prepare(request), self.adapter.fit(request)
        outputs = {}
        if request["run"]:
            variables = self._variables(request)
            with warnings.catch_warnings(), contextlib.suppress(Exception, SystemExit):
                warnings.simplefilter("ignore")
                run(before + fit, variables)
                outputs = self.adapter.outputs(variables["model"], request)
        return {
            "helpers": definitions([*before, *fit, *outputs.values()]),
            "before": [str(statement) for statement in before],
            "fit": [str(statement) for statement in fit],
            "outputs": {name: str(expression) for name, expression in outputs.items()},
        }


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
        reply = {**driver.answer(request), "id": request["id"]}
        print(json.dumps(reply, default=lambda array: array.tolist()), file=replies, flush=True)
