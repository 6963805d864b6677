"""States a theorem, looks for its proof, and writes the Lean file."""

import json
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pyverify.statements import budget
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.lean.instance import Instance
from pyverify.statements.lean.lowering import Lowering
from pyverify.statements.lean.printing import Printer
from pyverify.statements.lean.script import Script
from pyverify.statements.lean.spectral import Spectral
from pyverify.statements.lean.terms import Term, number, parts, propositions, symbol, term
from pyverify.statements.refutation.evaluation import Input
from pyverify.statements.syntax import SIZES, SYMBOLS, Statement

SECONDS = 10.0
"""The CPU time after which the search for a proof is given up."""


@dataclass(frozen=True)
class LeanTheorem:
    name: str
    statement: Statement
    proposition: str
    steps: Sequence[str] = ()
    obstacle: str | None = None
    """Why there is no proof. The text then only defines the proposition."""

    @property
    def text(self) -> str:
        source = _comment(" given ".join([self.statement.text, *self.statement.given]))
        if self.obstacle:
            definition = f"def {self.name} : Prop :=\n    {self.proposition}\n"
            note = _comment(f"Not proved: {self.obstacle}.")
            return f"{source}\n{note}\n{definition if self.proposition else ''}"
        proof = textwrap.indent("\n".join(self.steps).replace("\n    ", "\n  "), "  ")
        head = f"theorem {self.name}" if self.name else "example"
        return f"{source}\n{head} :\n    {self.proposition} := by\n{proof}\n"


class _Claim:
    """A statement's variables, what it supposes and what it concludes."""

    def __init__(self, statement: Statement) -> None:
        self.symbols = statement.symbols
        self.variables = [name for name in self.symbols if name not in SIZES]
        self.positive = [name for name in self.variables if SYMBOLS[name].positive]
        self.hypotheses = propositions(statement.hypotheses)
        self.conclusions = propositions(statement.conclusions)
        self.has_noise = any(x.op == "E" for x in parts(*self.hypotheses, *self.conclusions))

    def text(self) -> str:
        show = Printer()
        binders = (f"({name} : {show.type(SYMBOLS[name].shape)})" for name in self.variables)
        lines = [" ".join(["∀ (n p : ℕ) [NeZero n] [NeZero p]", *binders]) + ","]
        if self.has_noise:
            lines.append(
                "∀ (Ω : Type) [MeasurableSpace Ω] (P : Measure Ω) [IsProbabilityMeasure P]"
                " (ε : Ω → Fin n → ℝ), IsWhiteNoise ε 1 P →"
            )
        lines += (f"0 < {name} →" for name in self.positive)
        lines += (f"{show.proposition(x)} →" for x in self.hypotheses)
        return "\n    ".join([*lines, " ∧\n    ".join(map(show.proposition, self.conclusions))])

    def proof(self) -> list[str]:
        script = Script()
        spectral = Spectral(script, self.symbols)
        lowering = Lowering(script, spectral.prove)
        given = [script.fresh("given") for _ in self.hypotheses]
        # One hypothesis can be what gives another a value, whichever comes first.
        waiting = list(zip(self.hypotheses, given, strict=True))
        for _ in range(2):
            waiting = [pair for pair in waiting if not _supposed(spectral, lowering, *pair)]
        spectral.note_single_sizes()
        proofs = list(map(lowering.prove, self.conclusions))
        names = ["n p _ _", *self.variables, *["Ω _ P _ ε hε"] * self.has_noise]
        names += [*(f"{name}_pos" for name in self.positive), *given]
        whole = f"⟨{', '.join(proofs)}⟩" if len(proofs) > 1 else proofs[0]
        return [f"intro {' '.join(names)}", *script.lines(f"exact {whole}")]

    def refutation(self, at: Input) -> list[str]:
        script = Script({name: at.size(name) for name in SIZES})
        instance = Instance(script, at, self.variables)
        lowering = Lowering(script, instance.prove)
        arguments = [*(str(at.size(name)) for name in SIZES), *self.variables]
        if self.has_noise:
            noise = f"exists_isWhiteNoise (Fin {at.size('n')}) 1"
            script.obtain(["_", "P", "ε", "_", "hε"], noise)
            arguments.append("_ P ε hε")
        for name in self.positive:
            positive = term("<", number(0), symbol(name))
            proof = instance.prove(positive)
            arguments.append(script.have(script.print(positive), proof, name=f"{name}_pos"))
        arguments += (script.have(script.print(x), lowering.prove(x)) for x in self.hypotheses)
        obstacle = StepError("Lean has no rule here for the way in which the statement fails")
        for place, claim in enumerate(self.conclusions):
            try:
                if _is_analytic(claim) or instance.holds(low := lowering.lower(claim).term):
                    continue
                denial = script.have(f"¬({script.print(low)})", instance.refute(low))
            except TooHardError:
                raise
            except StepError as error:
                obstacle = error
                continue
            part = ".2" * place + ".1" * (place + 1 < len(self.conclusions))
            claimed = lowering.transfer(claim, f"(claim {' '.join(arguments)}){part}", 1)
            return ["intro claim", *script.lines(f"exact {denial} {claimed}")]
        raise obstacle


def _is_analytic(claim: Term) -> bool:
    return claim.op in ("exists", "near", "surely", "real power")


def _supposed(spectral: Spectral, lowering: Lowering, claim: Term, proof: str) -> bool:
    """A hypothesis that cannot be used stays in the theorem, and the proof goes without it."""
    with suppress(StepError):
        if not _is_analytic(claim):
            spectral.suppose(lowering.lower(claim).term, lowering.transfer(claim, proof, 1))
        return True
    return False


def _comment(text: str) -> str:
    """It ends at the line's end, and no character of the text can end the line."""
    return f"-- {text}" if text.isprintable() else f"-- {json.dumps(text)}"


def proposition(statement: Statement, *, negated: bool = False) -> str:
    return "¬" * negated + _Claim(statement).text()


def unproved(
    name: str, statement: Statement, obstacle: str, *, negated: bool = False
) -> LeanTheorem:
    stated = ""
    with suppress(TooHardError, RecursionError), budget.limited_to(SECONDS):
        stated = proposition(statement, negated=negated)
    return LeanTheorem(name, statement, stated, obstacle=obstacle)


def theorem(name: str, statement: Statement, counterexample: Input | None = None) -> LeanTheorem:
    """The statement or, if there is a counterexample, its negation."""
    negated = counterexample is not None
    try:
        with budget.limited_to(SECONDS):
            stated, claim = proposition(statement, negated=negated), _Claim(statement)
            steps = claim.refutation(counterexample) if counterexample else claim.proof()
    except StepError as error:
        return unproved(name, statement, str(error), negated=negated)
    except RecursionError:
        return unproved(name, statement, "a formula grew too deep", negated=negated)
    return LeanTheorem(name, statement, stated, steps)
