"""`check`: reach the solver, search for failures, and report them by cause."""

import math
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from hypothesis.database import ExampleDatabase

from pyverify.errors import InputError
from pyverify.models import conventions

from . import memory, summary
from .budget import Standard
from .capabilities import Support
from .causes import Grouping
from .connection import Child, Connection, InProcess
from .drawing import sweep
from .findings import Finding
from .memory import Baseline, Failures, accept_known
from .models import find_model
from .problem import Problem
from .process import split_command
from .regimes import for_response
from .requirements import Offer
from .results import Interrupted, Note, Result
from .script import write_script
from .search import Progress, Search
from .settings import Settings, known_failures, magnitude_range, names, number
from .solver import OutOfTime, Solver
from .strategies import scratch_storage
from .tables import own_problems, tried_on
from .trials import SEVERITIES, Trial

# Of a time limit; the rest is kept for shrinking, once there is a failure to shrink.
SEARCH_SHARE = 0.7


def _connect(solver: object, python: str | Path | None, command: Sequence[str]) -> Connection:
    if (solver is None) == (not command):
        raise InputError("give either a solver or a command")
    if python is not None and not isinstance(solver, str):
        raise InputError("another Python needs the solver's name, as module:name or file.py:name")
    if command:
        return Child(list(command))
    if isinstance(solver, str):
        return Child.python(python or sys.executable, solver)
    return InProcess(solver)


def check(
    solver: object = None,
    *,
    options: Mapping[str, object] | None = None,
    model: str | None = None,
    seed: int = 0,
    skip: str | Iterable[str] = (),
    require: str | Iterable[str] = (),
    magnitudes: tuple[float, float] | None = None,
    convention: str | Iterable[str] = (),
    strict: bool = False,
    accuracy: float | None = None,
    float32: bool = False,
    minimum_norm: bool = False,
    penalty: str | None = None,
    data: object = None,
    fail_on: str = "low",
    known: Mapping[str, str] | str | Path | None = None,
    baseline: str | Path | None = None,
    save_baseline: str | Path | None = None,
    database: str | Path | ExampleDatabase | None = None,
    python: str | Path | None = None,
    command: str | Sequence[str] | None = None,
    timeout: float = 10.0,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Result:
    """Search for inputs on which a solver is wrong.

    solver: a scikit-learn-style class or instance, or a function `f(X, y, lam)` that returns the
        coefficients or `(coef, intercept)` and may take `weights` and `intercept`. Given by name,
        as "module:name" or "file.py:name", it runs in a process of its own.
    options: keyword arguments for the solver. λ and the intercept option vary unless set here.
    model: what it solves, such as "lasso". By default, what its class or its answer shows.
    seed: the same seed repeats a run.
    skip: regimes that the solver does not support.
    require: regimes, capabilities and outputs that it must support.
    magnitudes: the least and greatest size that it supports in X, y, √w and √λ.
    convention: what it means by λ, such as "rows,standardized".
    strict: hold it to what a backward-stable method gets.
    accuracy: the relative residual at which an iterative solver stops.
    float32: it works in single precision, so give it nothing else.
    minimum_norm: it promises the least-norm answer when λ = 0 and columns are dependent.
    penalty: the name of its λ, if that is unusual; "none" for least squares.
    data: a pair (X, y) of your own, to try besides the problems that are drawn.
    fail_on: the least severity that fails the run: "low", "medium", "high" or "critical".
    known: ids of findings that are accepted, each with a reason; or a TOML file of them.
    baseline: a file from `save_baseline`. Only what is new, worse or lost then fails the run.
    save_baseline: where to write the solver's capabilities and findings.
    database: a folder, or a Hypothesis example database, whose saved failures are tried first.
    python: the interpreter of another environment, in which to run a named solver.
    command: instead of `solver`, a program that speaks the JSON-lines protocol.
    timeout: the seconds after which one fit counts as a hang.
    time_limit: the seconds after which the run stops, and reports what it has.
    progress: called with a stage, the steps done and their total.

    On Ctrl-C, the KeyboardInterrupt has the result so far as its `result`.
    """
    if isinstance(seed, bool) or not isinstance(seed, int):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    if not isinstance(options or {}, Mapping):
        raise InputError("options must map the solver's keywords to values")
    if fail_on not in SEVERITIES:
        raise InputError(f"fail_on must be one of {', '.join(SEVERITIES)}, not {fail_on!r}")
    limit = math.inf if time_limit is None else number(time_limit, "the time limit")
    settings = Settings(
        options=dict(options or {}),
        model=None if model is None else find_model(model),
        standard=Standard(
            convention=conventions.parse(convention),
            strict=bool(strict),
            minimum_norm=bool(minimum_norm),
            accuracy=0.0 if accuracy is None else number(accuracy, "accuracy", below=1),
        ),
        skip=frozenset(names(skip)),
        require=names(require),
        magnitudes=magnitude_range(magnitudes),
        float32=bool(float32),
        penalty=penalty,
        command=() if command is None else tuple(split_command(command)),
        timeout=number(timeout, "timeout", below=1e6),
        deadline=time.monotonic() + limit,
    )
    run = _Run(
        seed,
        fail_on,
        known_failures(known),
        None if baseline is None else Baseline.read(baseline),
        [] if data is None else own_problems(data),
        progress or (lambda *_: None),
    )
    with closing(_connect(solver, python, settings.command)) as connection, scratch_storage():
        # This is drawn while another process is still importing the solver.
        likely = settings.model or find_model("ridge")
        sweep(seed, likely.response, likely.share, settings.skip)
        try:
            support = Support(Solver(connection, settings))
        except OutOfTime:
            raise InputError("the time limit came before the solver's first answer") from None
        result = run.result(support, database)
    if run.interrupted:
        raise Interrupted(result)
    if save_baseline is not None:
        if result.stopped:
            return replace(result, undecided="a partial run saves no baseline")
        memory.save_baseline(result, save_baseline)
    return result


@dataclass
class _Run:
    seed: int
    fail_on: str
    known: Mapping[str, str]
    baseline: Baseline | None
    own: list[Problem]
    progress: Progress
    stopped: str | None = None
    interrupted: bool = False
    # The trials of the baseline's inputs by id, and of the database's by their stored form.
    from_baseline: dict[str, Trial | None] = field(default_factory=dict)
    from_database: dict[bytes, Trial | None] = field(default_factory=dict)
    own_trials: list[Trial | None] = field(default_factory=list)

    def result(self, support: Support, database: str | Path | ExampleDatabase | None) -> Result:
        solver, search = support.solver, Search(support, self.progress)
        if self.baseline and self.baseline.model != solver.model.name:
            raise InputError(f"the baseline is for {self.baseline.model}, not {solver.model.name}")
        saved = None if database is None else Failures(database, solver.description.name)
        self._search(search, saved)
        trials = search.trials
        if not self.stopped and not any(trial.judged for trial in trials):
            raise InputError("no answer of this solver could be judged")
        findings = self._findings(support, trials)
        if saved:
            saved.update(self.from_database, findings)
        notes = [*summary.coverage_notes(support, trials), *accept_known(findings, self.known)]
        if self.baseline:
            notes += self.baseline.accept(findings, self.from_baseline, whole=not self.stopped)
        if search.left_out:
            detail = "left out, as the solver hung or died on the like"
            notes.append(Note("not tested", f"{search.left_out} problems", detail))
        caveats = [*summary.unjudged_outputs(trials), *tried_on(self.own_trials)]
        undecided = [f"{note.subject} ({note.detail})" for note, grave in caveats if grave]
        if self.interrupted or (self.stopped and not self._met_each_regime(search)):
            undecided.append("the run stopped too early to pass")
        convention = solver.judge.standard.convention
        meaning = f", with {conventions.describe(convention)}" if convention else ""
        return Result(
            solver=f"{solver.description.name} {solver.description.version}".strip(),
            model=solver.model.name,
            objective=solver.model.objective + meaning,
            seed=self.seed,
            findings=tuple(finding for finding in findings if finding.reason is None),
            known=tuple(finding for finding in findings if finding.reason is not None),
            claims=tuple(summary.claim_rows(solver.model, trials, findings)),
            notes=(*notes, *(note for note, _ in caveats)),
            trials=tuple(trials),
            capabilities=Offer(support, trials, complete=not self.stopped).labels(),
            fail_on=self.fail_on,
            undecided="; ".join(undecided) or None,
            stopped=self.stopped,
        )

    def _search(self, search: Search, saved: Failures | None) -> None:
        solver = search.support.solver
        model, start, deadline = solver.model, time.monotonic(), solver.deadline
        search.shrink_from = start + SEARCH_SHARE * (deadline - start)
        try:
            for entry in self.baseline.entries if self.baseline else ():
                if entry.problem:
                    self.from_baseline[entry.id] = search.attempt(entry.problem)
            for value, problem in saved.problems.items() if saved else ():
                self.from_database[value] = search.attempt(problem)
            for problem in self.own:
                self.progress("Checking your data", len(self.own_trials), len(self.own))
                self.own_trials.append(search.attempt(problem, skippable=False))
            search.cover(sweep(self.seed, model.response, solver.share, solver.settings.skip))
            search.explore(self.seed)
        except OutOfTime:
            self.stopped = f"reached its time limit after {search.done} of {search.total} problems"
        except KeyboardInterrupt:
            self.stopped, self.interrupted = "was interrupted", True
            solver.connection.close()  # it may be in the middle of a fit

    @staticmethod
    def _met_each_regime(search: Search) -> bool:
        """The sweep starts with one ordinary problem, and one in each regime."""
        return search.done > 1 + len(for_response(search.support.solver.model.response))

    def _findings(self, support: Support, trials: list[Trial]) -> list[Finding]:
        solver, entries = support.solver, self.baseline.entries if self.baseline else ()
        settled = {trial: e.needs for e in entries if (trial := self.from_baseline.get(e.id))}
        grouping = Grouping(support, self.progress, may_run=not self.interrupted)
        grouping.interrupted = self.interrupted
        findings = grouping.findings(trials, settled)
        if not grouping.may_run and not self.stopped:
            self.interrupted = grouping.interrupted
            how = "was interrupted" if self.interrupted else "reached its time limit"
            self.stopped = f"{how} while shrinking"
        self.interrupted |= grouping.interrupted
        for finding in findings if not self.interrupted else ():
            finding.reproduction = write_script(solver, finding.example, finding.failure)
        offer = Offer(support, trials, complete=not self.stopped)
        lost = offer.lost(self.baseline.capabilities if self.baseline else ())
        required = offer.unmet(solver.settings.require)
        findings += {finding.id: finding for finding in (*lost, *required)}.values()
        return sorted(findings, key=lambda finding: -SEVERITIES.index(finding.severity))
