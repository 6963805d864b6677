"""The code cells of a lesson's notebook. Each holds one formula of a step, as a statement that
the student can change and decide again."""

import ast
import inspect
import linecache
from collections.abc import Callable, Sequence
from types import FunctionType

from pyverify.derivations.numbers import as_literal
from pyverify.derivations.sections import Section
from pyverify.derivations.vocabulary import Vocabulary
from pyverify.errors import InputError
from pyverify.statements.syntax import Statement
from pyverify.statements.writing.blocks import NotebookOnly
from pyverify.statements.writing.cells import Cell, code_cell, markdown_cell

_INSTRUCTIONS = (
    "Each code cell below holds a formula of one step, with the hypotheses that it needs. It is in "
    "the language of `pyverify.decide`, and can use the names of its step and those before. Change "
    "the formula or remove a hypothesis, and run the cell again. The answer is *true*, *false* "
    "with a counterexample, or *open* if neither was shown. Run each lesson's first cell first."
)
HOW_TO = NotebookOnly(lambda: [markdown_cell(_INSTRUCTIONS)])


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _defines(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name == name
    return any(
        (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store))
        or (isinstance(node, ast.alias) and name == (node.asname or node.name.partition(".")[0]))
        for node in ast.walk(statement)
    )


def _own_code(scripts: Sequence[FunctionType]) -> str:
    """What a user's lesson needs of its file, so that the notebook runs without that file."""
    if any("<locals>" in script.__qualname__ for script in scripts):
        raise InputError("a lesson that is defined within a function cannot be made a notebook")
    if not (source := "".join(linecache.getlines(inspect.getfile(scripts[0])))):
        raise InputError(
            "a notebook holds the lesson's code, which cannot be found; put the lesson in a file"
        )
    statements = ast.parse(source).body
    pending, done, needed = [script.__name__ for script in scripts], set(), set()
    while pending:
        done.add(name := pending.pop())
        for statement in (s for s in statements if _defines(s, name)):
            needed.add(statement)
            pending += _names(statement) - done
    return "\n".join(ast.unparse(statement) for statement in statements if statement in needed)


def opening(variable: str, sections: Sequence[Section]) -> list[Cell]:
    """The cell that runs the lesson, and calls the result `variable`."""
    script = sections[0].script
    numbers = [
        f"{k}={as_literal(k, v)}" for section in sections for k, v in section.numbers.items()
    ]
    if script.__module__.startswith(f"{__package__}.lessons."):
        arguments = ", ".join([f'"{script.__name__.replace("_", "-")}"', *numbers])
        return [code_cell(f"import pyverify\n\n{variable} = pyverify.derive({arguments})")]
    code = _own_code([section.script for section in sections])
    return [code_cell(f"{code}\n\n{variable} = {script.__name__}({', '.join(numbers)})")]


def _call(function: str, statement: str, given: Sequence[str], *first: str) -> str:
    arguments = [*first, f'"{statement}"']
    if given:
        arguments.append("given=[{}]".format(", ".join(f'"{text}"' for text in given)))
    if len(inside := ", ".join(arguments)) > 70:
        inside = "".join(f"\n    {argument}," for argument in arguments) + "\n"
    return f"{function}({inside})"


def goal_cells(goals: Sequence[Statement]) -> list[Cell]:
    return [code_cell(_call("pyverify.decide", goal.text, goal.given)) for goal in goals]


def step_cells(variable: str, number: int, vocabulary: Callable[[], Vocabulary]) -> list[Cell]:
    step, function = vocabulary(), f"{variable}.decide"
    return [
        code_cell(_call(function, *statement, str(number)), step.decide(*statement))
        for statement in step.statements
    ]
