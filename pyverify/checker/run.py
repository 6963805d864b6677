"""`check`: reach the solver, try the problems, and group what fails."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pyverify.errors import InputError
from pyverify.models import conventions

from .attempts import FATAL, Attempt
from .causes import find_causes
from .connection import Child, Connection, InProcess
from .judge import Judge
from .problem import Problem
from .process import split_command
from .results import Result
from .settings import Scope, known_failures, number
from .strategies import plan
from .subject import Subject
from .summary import summarise

Progress = Callable[[str, int, int], None]

# Each costs a restart, and after a few there is little left to learn.
MOST_FATALITIES = 5


def _connect(
    solver: Any, python: str | Path | None, command: str | Sequence[str] | None
) -> Connection:
    if (solver is None) == (command is None):
        raise InputError("give either a solver or a command")
    if python is not None and not isinstance(solver, str):
        raise InputError("another Python needs the solver's name, as module:name or file.py:name")
    if command is None:
        named = isinstance(solver, str)
        return Child.python(python or sys.executable, solver) if named else InProcess(solver)
    return Child(split_command(command))


def _search(subject: Subject, problems: Sequence[Problem], progress: Progress) -> list[Attempt]:
    attempts: list[Attempt] = []
    fatal: list[frozenset[str]] = []

    def record(new: Iterable[Attempt]) -> None:
        for attempt in new:
            attempts.append(attempt)
            if attempt.reply.get("blame") in FATAL:
                slow = attempt.status == "not tested"
                fatal.append(frozenset({"large"}) if slow else subject.needs(attempt.problem))

    record(subject.take_probes())
    for done, planned in enumerate(problems):
        progress("Checking", done, len(problems))
        if len(fatal) >= MOST_FATALITIES or any(needs <= planned.regimes for needs in fatal):
            subject.untested["some problems"] = "left out, as the solver hung or died on the like"
            continue
        problem = subject.adapt(planned)
        record(subject.take_probes())
        record([subject.attempt(problem)] if problem else [])
    return attempts


def check(
    solver: Any = None,
    *,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    skip: str | Iterable[str] = (),
    magnitudes: tuple[float, float] | None = None,
    convention: str | Iterable[str] = (),
    strict: bool = False,
    accuracy: float | None = None,
    float32: bool = False,
    minimum_norm: bool = False,
    penalty: str | None = None,
    known: Mapping[str, str] | str | Path | None = None,
    python: str | Path | None = None,
    command: str | Sequence[str] | None = None,
    timeout: float = 10.0,
    progress: Progress | None = None,
) -> Result:
    """Search for inputs on which a ridge solver is wrong.

    solver: a scikit-learn-style class or instance, or a function `f(X, y, lam)` that returns the
        coefficients or `(coef, intercept)` and may take `weights` and `intercept`. Given by name,
        as "module:name" or "file.py:name", it runs in a process of its own.
    options: keyword arguments for the solver. λ and the intercept option vary unless set here.
    seed: the same seed repeats a run.
    skip: regimes that the solver does not support.
    magnitudes: the least and greatest size that it supports in X, y, √w and √λ.
    convention: what it means by λ, such as "rows,standardized".
    strict: hold it to what a backward-stable method gets.
    accuracy: the relative residual at which an iterative solver stops.
    float32: it works in single precision, so give it nothing else.
    minimum_norm: it promises the least-norm answer when λ = 0 and columns are dependent.
    penalty: the name of its λ, if that is unusual; "none" for least squares.
    known: ids of findings that are accepted, each with a reason; or a TOML file of them.
    python: the interpreter of another environment, in which to run a named solver.
    command: instead of `solver`, a program that speaks the JSON-lines protocol.
    timeout: the seconds after which one fit counts as a hang.
    progress: called with a stage, the steps done and their total.
    """
    if isinstance(seed, bool) or not isinstance(seed, int):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    if not isinstance(options or {}, Mapping):
        raise InputError("options must map the solver's keywords to values")
    tolerance = 0.0 if accuracy is None else number(accuracy, "accuracy", below=1)
    judge = Judge(conventions.parse(convention), bool(strict), tolerance, bool(minimum_norm))
    scope, reasons = Scope.of(skip, magnitudes), known_failures(known)
    timeout = number(timeout, "timeout", below=1e6)
    greeting = {"op": "describe", "options": dict(options or {}), "penalty": penalty}
    report = progress or (lambda *_: None)
    with closing(_connect(solver, python, command)) as connection:
        problems = plan(seed)  # while another process is still importing the solver
        subject = Subject(connection, greeting, judge, scope, timeout=timeout, single=bool(float32))
        attempts = _search(subject, problems, report)
        if not any(attempt.status in ("passed", "failed") for attempt in attempts):
            raise InputError("no answer of this solver could be judged")
        causes = find_causes(subject, attempts, lambda: report("Shrinking", 0, 0))
        return summarise(subject, attempts, causes, reasons, seed)
