"""The cells of a lesson's notebook. They hold the lesson's own code, cut at each step, so a
student who changes a formula has SymPy check the change."""

import ast
import inspect
import linecache
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from types import FunctionType

from pyverify.derivations.numbers import as_literal
from pyverify.derivations.sections import Section
from pyverify.errors import InputError
from pyverify.statements.writing.cells import Cell, code_cell, markdown_cell
from pyverify.statements.writing.formats import Prose


def _source(script: FunctionType) -> tuple[list[str], int]:
    try:
        return inspect.getsourcelines(script)
    except OSError:
        raise InputError(
            "a notebook holds the lesson's code, which cannot be found; put the lesson in a file"
        ) from None


def _home(script: FunctionType, name: str) -> str | None:
    """The module of this package from which a lesson's global name can be imported."""
    value = script.__globals__[name]
    modules = sorted(key for key in sys.modules if key.startswith(f"{__package__}."))
    preferred = [getattr(value, "__module__", ""), script.__module__]
    candidates = (module for module in (*preferred, *modules) if module in modules)
    return next((m for m in candidates if vars(sys.modules[m]).get(name) is value), None)


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _displaying(code: str) -> str:
    """Turn `yield Step(reason, facts…)` into `display(facts…)`, and show any other step's facts."""
    for node in ast.walk(ast.parse(code)):
        if not isinstance(node, ast.Yield | ast.YieldFrom) or node.value is None:
            continue
        whole, step = (ast.get_source_segment(code, part) or "" for part in (node, node.value))
        match node:
            case ast.YieldFrom():
                shown = f"display(*(fact for step in {step} for fact in step.facts))"
            case ast.Yield(value=ast.Call(func=ast.Name(id="Step"), args=[_, *facts])):
                sources = [ast.get_source_segment(code, fact) for fact in facts]
                indent = "\n" + " " * node.col_offset
                lines = "".join(f"{indent}    {source}," for source in sources)
                shown = f"display({lines}{indent})"
            case _:
                shown = f"display(*{step}.facts)"
        return _displaying(code.replace(whole, shown, 1))
    return code


def _setup(script: FunctionType, used: set[str]) -> str:
    """Code that defines these global names of a lesson, without running the lesson's file."""
    if script.__closure__:
        raise InputError("a lesson that is defined within a function cannot be made a notebook")
    imports: dict[str, list[str]] = defaultdict(list)
    copied: dict[int, str] = {}
    pending, done = sorted(used), set()
    while pending:
        name = pending.pop(0)
        if name in done or name not in script.__globals__:
            continue
        done.add(name)
        if home := _home(script, name):
            imports[home].append(name)
            continue
        source = "".join(linecache.getlines(script.__code__.co_filename))
        for statement in ast.parse(source).body:
            if _defines(statement, name):
                copied[statement.lineno] = ast.unparse(statement)
                pending += sorted(_names(statement))
    lines = ["from IPython.display import display", ""]
    for module, names in sorted(imports.items()):
        listed = textwrap.indent(textwrap.fill(", ".join(sorted(names)), 84), "    ")
        lines.append(f"from {module} import (\n{listed}\n)")
    return "\n".join([*lines, *(copied[line] for line in sorted(copied))])


def _defines(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name == name
    return any(
        (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store))
        or (isinstance(node, ast.alias) and name == (node.asname or node.name.partition(".")[0]))
        for node in ast.walk(statement)
    )


def section_cells(section: Section, first_number: int) -> Iterator[Cell]:
    lines, offset = _source(section.script)
    function = ast.parse(textwrap.dedent("".join(lines))).body[0]
    assert isinstance(function, ast.FunctionDef)
    pieces, start = [], function.body[0].lineno - 1
    for statement in function.body:
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(statement)):
            stop = statement.end_lineno or start
            code = textwrap.dedent("".join(lines[start:stop])).strip()
            pieces.append((_displaying(code), range(offset + start, offset + stop)))
            start = stop

    used = set().union(*(_names(ast.parse(code)) for code, _ in pieces))
    local = {*section.script.__code__.co_varnames, *section.script.__code__.co_cellvars}
    setup = [_setup(section.script, used - local)]
    if section.numbers:
        setup += ["from pyverify.derivations.numbers import exact\n"]
        setup += [f'{k} = exact("{k}", {as_literal(k, v)})' for k, v in section.numbers.items()]
    yield code_cell("\n".join(setup))

    numbered = list(enumerate(zip(section.steps, section.lines, strict=True), first_number))
    for code, span in pieces:
        steps = {number: step for number, (step, line) in numbered if line in span}
        for number, step in steps.items():
            note = f" *{Prose(step.note).markdown}*" if step.note else ""
            yield markdown_cell(f"**{number}.** {step.reason.markdown}{note}")
        yield code_cell(code, (fact.written for step in steps.values() for fact in step.facts))
